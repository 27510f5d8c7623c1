//! Power cuts by the thousand. A booted harness is never freed, so one is kept, and each life of
//! the board is a new loader that is serviced by hand.

use std::cell::RefCell;

use tockade_capsules_loader::{Loader, Parts, Port};
use tockade_harness::fake::Serial;
use tockade_harness::flash::FakeFlash;
use tockade_harness::{Clock, Harness, Setup};
use tockade_kernel::Capsule;

use crate::apps::{Chip, game, slot};
use crate::client::Client;

const APP_BYTES: usize = 512;

pub struct Life<'a> {
    harness: &'a Harness,
    serial: Serial,
    loader: RefCell<Loader<'a, Port<Serial>>>,
    pub flash: &'a FakeFlash,
}

impl Client for Life<'_> {
    fn serial(&self) -> &Serial {
        &self.serial
    }

    fn wait(&self, millis: u32) -> bool {
        self.harness.advance(millis);
        self.harness.context(|context| self.loader.borrow_mut().service(context));
        !self.flash.is_cut()
    }
}

impl Life<'_> {
    /// Until boot has finished any commit.
    pub fn recover(&self) {
        while self.loader.borrow().has_commit_to_finish() && self.wait(500) {}
    }
}

/// One install that replaces a game in each sector of app flash.
pub struct Sweep {
    clock: Clock,
    harness: Harness,
    games: [Vec<u8>; 2],
    pub old: Chip,
    pub new: Vec<u8>,
}

impl Sweep {
    pub fn new() -> Self {
        let clock = Clock::default();
        let [kept, first, second, games @ ..] =
            [("kept", 0), ("first", 1), ("second", 4), ("new-first", 1), ("new-second", 4)]
                .map(|(name, number)| game(name, number, APP_BYTES));
        Self {
            harness: Setup::new(&clock).boot(),
            clock,
            old: Chip::with(&[(slot(0), &kept), (slot(1), &first), (slot(4), &second)]),
            new: Chip::with(&[(slot(0), &kept), (slot(1), &games[0]), (slot(4), &games[1])]).apps,
            games,
        }
    }

    /// Boots `chip`, with the power to be cut at an operation with a seed. Says how many there were.
    pub fn live(&self, chip: &mut Chip, cut: Option<(u64, u8)>, act: impl FnOnce(&Life)) -> u64 {
        let (serial, flash) = (Serial::new(&self.clock, 2048), FakeFlash::new(&self.clock));
        if let Some((operation, seed)) = cut {
            flash.cut_at(operation, seed);
        }
        self.harness.supervisor(|supervisor| {
            supervisor.set_loading(None);
            supervisor.unload_apps(tockade_harness::APP_FLASH_WRITE).copy_from_slice(&chip.apps);
        });
        let port = Port::new(serial.clone());
        let staging = &mut chip.staging;
        let parts = Parts {
            flash: &flash,
            staging,
            attributes: &[0; _],
            is_allowed: true,
            control: tockade_harness::PROCESS_CONTROL,
            flash_write: tockade_harness::APP_FLASH_WRITE,
        };
        let loader = RefCell::new(Loader::new(&port, parts));
        act(&Life { harness: &self.harness, serial, loader, flash: &flash });
        self.harness.apps(|apps| chip.apps.copy_from_slice(apps.processes().app_flash()));
        assert_eq!(flash.stalls(), 0);
        flash.operations()
    }

    /// Goes on until the loader has tidied up after it.
    pub fn install(&self, life: &impl Client) {
        let objects = [(slot(1), &self.games[0][..]), (slot(4), &self.games[1][..])];
        if life.rearrange(&objects, slot(4) + APP_BYTES as u32).is_ok() {
            let verdict = life.exit();
            assert!(verdict == "done" || !life.wait(0), "{verdict}");
            (0..24).all(|_| life.wait(1000));
        }
    }

    pub fn operations(&self) -> u64 {
        self.live(&mut self.old.clone(), None, |life| self.install(life))
    }

    pub fn cut_install(&self, chip: &mut Chip, operation: u64, seed: u8) {
        chip.apps.copy_from_slice(&self.old.apps);
        chip.staging.copy_from_slice(&self.old.staging);
        self.live(chip, Some((operation, seed)), |life| {
            self.install(life);
            assert!(life.flash.is_cut());
        });
    }

    pub fn is_in_pieces(&self, chip: &Chip) -> bool {
        chip.apps != self.old.apps && chip.apps != self.new
    }

    /// Boots, and says whether the apps are then the new ones. If not, they must be the old.
    #[track_caller]
    pub fn recover(&self, chip: &mut Chip, story: impl std::fmt::Debug) -> bool {
        self.live(chip, None, |life| life.recover());
        assert!(!self.is_in_pieces(chip), "neither old nor new after {story:?}");
        chip.apps == self.new
    }

    /// Whichever apps it has, it must take others.
    #[track_caller]
    pub fn assert_loadable(&self, chip: &mut Chip) {
        let third = game("third", 0, APP_BYTES);
        self.live(chip, None, |life| {
            assert_eq!(life.rearrange(&[(slot(0), &third)], slot(0) + APP_BYTES as u32), Ok(()));
            assert_eq!(life.exit(), "done");
        });
        let names =
            self.harness.apps(|apps| Vec::from_iter(apps.iter().map(|it| it.name().to_owned())));
        assert_eq!(names, ["third"]);
    }

    /// Cuts the install at each `stride`th operation, and then the recovery at each of its own.
    /// Says how many pairs that made.
    pub fn cut_twice(&self, first_stride: usize, second_stride: usize) -> usize {
        let (mut chip, mut pairs) = (self.old.clone(), 0);
        for first in (0..self.operations()).step_by(first_stride) {
            self.cut_install(&mut chip, first, first as u8);
            let after_first = chip.clone();
            let operations = self.live(&mut chip, None, |life| life.recover());
            let is_new = chip.apps == self.new;
            // The first few spoil a header and erase.
            for second in (0..operations).filter(|&it| it < 6 || it % second_stride as u64 == 0) {
                chip.apps.copy_from_slice(&after_first.apps);
                chip.staging.copy_from_slice(&after_first.staging);
                self.live(&mut chip, Some((second, (first + second) as u8)), |life| life.recover());
                assert_eq!(self.recover(&mut chip, (first, second)), is_new);
                pairs += 1;
            }
        }
        pairs
    }
}
