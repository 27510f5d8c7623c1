//! A bad day at a museum. Eight scoring games, on the real SDK and the real storage capsule, meet
//! crash storms, hangs, floods, installs, service visits and power cuts in a seeded order. After
//! every cut, flash must hold what visitors were shown.

mod model;
mod visit;

use std::rc::Rc;

use fastrand::Rng;
use tockade_abi::Driver;
use tockade_abi::driver::service::{self, game, kind};
use tockade_abi::syscall::exit_kind;
use tockade_harness::Tbf;
use tockade_kernel::FaultKind;

use self::model::{Count, Model};
use self::visit::Visit;
use crate::rig::{Board, Cabinet, change_store};

const GAMES: [&str; 8] = ["ants", "bats", "cats", "dogs", "eels", "fleas", "gnus", "hares"];
const DAY_S: u64 = 10 * 60 * 60;

struct Museum {
    board: Rc<Board>,
    installed: Vec<&'static str>,
    model: Model,
    dice: Rng,
    /// Powered time before this boot.
    earlier_s: u64,
    cuts: u32,
}

impl Museum {
    fn open(seed: u64) -> Self {
        let board = Rc::new(
            Cabinet { more_capsules: visit::add_pad_and_screen, ..Cabinet::new(&GAMES) }.on(),
        );
        let (installed, model, dice) = (GAMES.into(), Model::default(), Rng::with_seed(seed));
        let museum = Self { board, installed, model, dice, earlier_s: 0, cuts: 0 };
        museum.end_all_games();
        museum
    }

    fn now_s(&self) -> u64 {
        self.earlier_s + self.board.now().0 / 1_000_000
    }

    fn any_game(&mut self) -> &'static str {
        self.installed[self.dice.usize(..self.installed.len())]
    }

    /// As under a launcher, one game runs at a time.
    fn end_all_games(&self) {
        for index in 0..self.installed.len() {
            self.board.supervisor(|supervisor| supervisor.terminate(index)).ok();
        }
    }

    fn launch(&self, name: &str) -> usize {
        let index = self.board.app(name).index();
        self.board.supervisor(|supervisor| supervisor.boot(index)).unwrap();
        index
    }

    fn next_event(mut self) -> Self {
        match self.dice.u32(..100) {
            0..45 => _ = self.visit(false),
            45..60 => {
                if let Some(name) = self.visit(true) {
                    return self.interrupt(name);
                }
            }
            60..66 => self.crash_storm(),
            66..69 => self.flood(),
            69..72 => self.install(),
            72..75 => self.service_visit(),
            75..79 => return self.cut_power(),
            79..83 => return self.cut_power_during_a_write(),
            _ => self.board.advance(self.dice.u32(..400_000)),
        }
        self.end_all_games();
        self
    }

    /// Returns the game's name if the visit was cut short, which leaves the game running.
    fn visit(&mut self, is_cut_short: bool) -> Option<&'static str> {
        let name = self.any_game();
        self.launch(name);
        // Scores creep up, so that places are earned all day.
        let score = self.dice.u32(1..200) + self.now_s() as u32 / 20;
        let visit = Visit::plan(score, is_cut_short, &mut self.dice);
        let seen = visit.play(&self.board, name);
        self.board.context(|context| context.shared.wear.presses[1] += 1);
        let now_s = self.now_s();
        self.model.count(Count::Presses, 1, now_s);
        self.model.count(Count::Plays(name), seen.plays, now_s);
        self.model.note_visit(name, score, seen);
        is_cut_short.then_some(name)
    }

    fn interrupt(mut self, name: &'static str) -> Self {
        match self.dice.u32(..5) {
            0 => self.crash(name, FaultKind::Hung),
            1 => self.crash(name, FaultKind::Panic),
            2 => self.install(),
            3 => self.service_visit(),
            _ => return self.cut_power(),
        }
        self.end_all_games();
        self
    }

    fn crash(&mut self, name: &'static str, kind: FaultKind) {
        let index = self.board.app(name).index();
        self.board.supervisor(|supervisor| supervisor.fault(index, kind.into())).unwrap();
        self.board.advance(110);
        self.model.count(Count::Crashes(name), 1, self.now_s());
    }

    fn crash_storm(&mut self) {
        let (name, crashes) = (self.any_game(), self.dice.u32(10..120));
        self.board.crash_storm(name, crashes);
        self.model.count(Count::Crashes(name), crashes, self.now_s());
    }

    /// The last game has a fault that makes it write until it is stopped. Only it may suffer.
    fn flood(&mut self) {
        let name = GAMES[7];
        if self.installed.contains(&name) {
            self.launch(name);
            let values = self.board.values(name);
            while values.set("junk", [0; 256]).is_ok() {}
            self.model.excuse(name);
        }
    }

    /// Any of the games may be left out, and they may change places.
    fn install(&mut self) {
        self.installed = GAMES.into();
        self.dice.shuffle(&mut self.installed);
        self.installed.truncate(self.dice.usize(5..=8));
        let apps = Cabinet::new(&self.installed).apps;
        let chain: Vec<_> = apps.iter().flat_map(Tbf::bytes).collect();
        self.board.supervisor(|supervisor| {
            supervisor.set_loading(Some(0));
            let flash = supervisor.unload_apps(tockade_harness::APP_FLASH_WRITE);
            flash.fill(0);
            flash[..chain.len()].copy_from_slice(&chain);
        });
        self.board.advance(8000);
        self.board.supervisor(|supervisor| {
            supervisor.set_loading(None);
            supervisor.load_apps();
        });
        self.board.advance(1);
    }

    fn service_visit(&mut self) {
        assert!(self.board.supervisor(|supervisor| supervisor.open_service()));
        let (menu, name) = (self.board.app("service"), self.any_game());
        menu.command(Driver::Service, service::ADJUST, self.dice.u32(..=100), 100).unwrap();
        if self.dice.bool() {
            let index = self.board.app(name).index() as u32;
            menu.command(Driver::Service, service::RESET_SCORES, index, 0).unwrap();
            assert_eq!(menu.wait_for(Driver::Service, service::UPCALL_RESET), [0; 3]);
            self.model.reset(name);
        }
        self.board.advance(self.dice.u32(..5000));
        menu.exit(exit_kind::TERMINATE, 0);
        self.board.advance(1);
    }

    fn cut_power_during_a_write(mut self) -> Self {
        let flash = &self.board.flash;
        flash.cut_at(flash.operations() + self.dice.u64(..40), self.dice.u8(..));
        while !self.board.flash.is_cut() {
            self.visit(false);
            self.end_all_games();
        }
        self.cut_power()
    }

    fn cut_power(mut self) -> Self {
        (self.earlier_s, self.cuts) = (self.now_s(), self.cuts + 1);
        let board = Rc::into_inner(self.board).expect("no visit is under way");
        let mut cabinet = board.off().with(&self.installed);
        for name in GAMES {
            let key = [&[0x80, name.len() as u8], name.as_bytes(), b"scores"].concat();
            let table = change_store(&mut cabinet, |store| store.get(&key).map(Vec::from));
            self.model.check_table(name, &table.unwrap_or_default());
        }

        self.board = Rc::new(cabinet.on());
        let games = self.board.entries(kind::GAME);
        let word = |name, word: usize| {
            games.iter().find(|it| it.name.as_str() == name).map_or(0, |it| it.words[word])
        };
        self.model.check_counts(self.earlier_s, |count| match count {
            Count::Plays(name) => word(name, game::PLAYS),
            Count::Crashes(name) => word(name, game::CRASHES),
            Count::Presses => self.board.entry(kind::BUTTON, "fire").words[0],
        });
        self.end_all_games();
        self
    }
}

#[test]
fn flash_holds_all_that_visitors_were_shown_and_all_but_five_minutes_of_counts() {
    for seed in 0..3 {
        let mut museum = Museum::open(seed);
        while museum.now_s() < DAY_S {
            museum = museum.next_event();
        }
        let Museum { cuts, model, .. } = museum.cut_power();
        println!("day {seed}: {cuts} cuts, {} places earned", model.places_earned);
        assert!(cuts > 40 && model.places_earned > 200);
    }
}
