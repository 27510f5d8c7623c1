//! The real loader and storage on fake hardware. A booted harness is never freed, so one is kept,
//! and each life of the board is a new pair of capsules that are serviced by hand.

use std::{cell::RefCell, time::Duration};

use tockade_abi::{
    Driver, Span,
    boot::Boot,
    manifest::{Manifest, Name, Policy, Role},
    map::{APP_FLASH, ATTRIBUTES_FLASH, FLASH, STORAGE_FLASH},
    settings,
};
use tockade_capsules_core::Switch;
use tockade_capsules_loader::{self as loader, Loader, Port};
use tockade_capsules_storage::{self as storage, Ledger, Storage};
use tockade_harness::{
    APP_FLASH_WRITE, Clock, Harness, PROCESS_CONTROL, Setup,
    fake::{Pin, Serial},
    flash::FakeFlash,
};
use tockade_hil::{Flash, FlashError, Serial as _};
use tockade_kernel::Capsule;
use tockade_loader::{Cable, Error};

use crate::chip::{Chip, range};

const SERVICE_EVERY_MS: u32 = 5;

/// The writing of one word, or an erase.
pub struct Operation {
    pub span: Span,
    pub word: Option<[u8; 4]>,
}

pub struct Board {
    pub harness: Harness,
    pub is_loading_allowed: bool,
    serial: Serial,
    flash: FakeFlash,
    manifest: Manifest,
}

impl Board {
    pub fn new() -> Self {
        let (clock, mut manifest) = (Clock::default(), Manifest::new(Policy::default()));
        manifest.roles[0] =
            Role { name: Name::new("a1"), driver: Driver::Button.number(), index: 1 };
        manifest.roles[1] =
            Role { name: Name::new("slot"), driver: Driver::Coin.number(), index: 0 };
        Self {
            harness: Setup::new(&clock).boot(),
            is_loading_allowed: true,
            serial: Serial::new(&clock, 256),
            flash: FakeFlash::new(&clock),
            manifest,
        }
    }

    /// Boots `chip` as the Nucleo does, and lets it finish any commit. After `act`, gives storage
    /// the time to save. Returns all that was done to the flash, in order.
    pub fn live(&self, chip: &mut Chip, act: impl FnOnce(&mut Life)) -> Vec<Operation> {
        let apps_on_host = self.harness.supervisor(|supervisor| {
            supervisor.set_loading(None);
            let apps = supervisor.unload_apps(APP_FLASH_WRITE);
            apps.copy_from_slice(&chip.0[range(APP_FLASH)]);
            apps.as_ptr().addr()
        });
        let places = [(apps_on_host, APP_FLASH), (chip.0.as_ptr().addr(), FLASH)];
        let flash = Recorder { flash: &self.flash, places, operations: RefCell::default() };
        let (bank_1, bank_2) = chip.0.split_at_mut(range(STORAGE_FLASH).start);
        let (region, staging) = bank_2.split_at_mut(STORAGE_FLASH.len as usize);

        let parts = storage::Parts {
            flash: &flash,
            region,
            ledger: &mut Ledger::default(),
            manifest: &self.manifest,
            button: &Switch::new(Pin::default(), settings::Button::default()),
            control: PROCESS_CONTROL,
        };
        let storage = Storage::new(parts, Boot::default(), &[]);
        let parts = loader::Parts {
            flash: &flash,
            staging,
            attributes: bank_1[range(ATTRIBUTES_FLASH)].try_into().unwrap(),
            is_allowed: self.is_loading_allowed,
            control: PROCESS_CONTROL,
            flash_write: APP_FLASH_WRITE,
        };
        let port = Port::new(self.serial.clone());
        let mut loader = Loader::new(&port, parts);
        loader.serve_backups_of(&storage);
        if !loader.has_commit_to_finish() {
            self.harness.supervisor(|supervisor| supervisor.load_apps());
        }

        let mut service = || {
            self.harness.context(|context| {
                loader.service(context);
                (&storage).service(context);
                context.shared.is_loading()
            })
        };
        while service() {
            self.harness.advance(250);
        }
        act(&mut Life { board: self, service: &mut service, on_send: Box::new(|_, _| {}) });
        for _ in 0..10 {
            self.harness.advance(100);
            service();
        }
        self.switch_off(chip);
        flash.operations.into_inner()
    }

    fn switch_off(&self, chip: &mut Chip) {
        assert_eq!(self.flash.stalls(), 0, "the CPU waited for an erase");
        while self.flash.is_busy() {
            self.harness.advance(500);
        }
        self.serial.take_output();
        while self.serial.clone().receive().is_some() {}
        let apps = &mut chip.0[range(APP_FLASH)];
        self.harness.apps(|it| apps.copy_from_slice(it.processes().app_flash()));
    }
}

/// Is given each request, which it may change, as the request leaves.
type Interference = Box<dyn FnMut(&mut Vec<u8>, &Harness)>;

/// A board that is switched on, as a client sees it.
pub struct Life<'a> {
    board: &'a Board,
    service: &'a mut dyn FnMut() -> bool,
    pub on_send: Interference,
}

impl Life<'_> {
    pub fn wait(&mut self, millis: u32) {
        for _ in 0..millis / SERVICE_EVERY_MS {
            self.board.harness.advance(SERVICE_EVERY_MS);
            (self.service)();
        }
    }
}

impl Cable for Life<'_> {
    fn send(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let mut bytes = bytes.to_vec();
        if !bytes.is_empty() {
            (self.on_send)(&mut bytes, &self.board.harness);
        }
        self.board.serial.type_in(bytes);
        Ok(())
    }

    fn receive(&mut self, _: Duration) -> Result<Vec<u8>, Error> {
        self.wait(SERVICE_EVERY_MS);
        Ok(self.board.serial.take_output())
    }

    fn now(&self) -> Duration {
        Duration::from_micros(self.board.harness.now().0)
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(20)
    }
}

struct Recorder<'a> {
    flash: &'a FakeFlash,
    /// Where each part of flash is in the host's memory.
    places: [(usize, Span); 2],
    operations: RefCell<Vec<Operation>>,
}

impl Recorder<'_> {
    fn note(&self, target: &[u8], word: Option<[u8; 4]>) {
        let start = self.places.iter().find_map(|&(on_host, part)| {
            let offset = target.as_ptr().addr().wrapping_sub(on_host);
            (offset < part.len as usize).then(|| part.start + offset as u32)
        });
        let span = Span::new(start.unwrap(), target.len() as u32);
        self.operations.borrow_mut().push(Operation { span, word });
    }
}

impl Flash for Recorder<'_> {
    fn program(&self, target: &mut [u8], bytes: &[u8]) -> Result<(), FlashError> {
        for (place, word) in target.chunks(4).zip(bytes.as_chunks().0) {
            self.note(place, Some(*word));
        }
        self.flash.program(target, bytes)
    }

    fn erase(&self, sector: &mut [u8]) {
        self.note(sector, None);
        self.flash.erase(sector);
    }

    fn is_busy(&self) -> bool {
        self.flash.is_busy()
    }
}
