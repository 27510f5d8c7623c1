//! The banners, as a board and its builds go from state to state.

use tockade_abi::map::{APP_FLASH, SLOTS};
use tockade_abi::tbf;
use tockade_loader::{App, Error};

use super::*;

/// The smallest app that the loader takes: a header with a name, a kernel version and addresses.
fn binary(name: char, version: u8) -> Vec<u8> {
    let (flash, ram) = (SLOTS[0].flash.start, SLOTS[0].ram.start);
    let records: [&[u32]; 5] = [
        &[2 | 60 << 16, 1024, 1, 0],
        &[1 | 12 << 16, 1, 0, 1024],
        &[3 | 1 << 16, name.into()],
        &[5 | 8 << 16, ram, flash + 60],
        &[8 | 4 << 16, 2 | 2 << 16],
    ];
    let mut header = records.concat();
    header[3] = header.iter().fold(0, |sum, word| sum ^ word);
    let mut bytes: Vec<_> = header.into_iter().flat_map(u32::to_le_bytes).collect();
    bytes.resize(1024, version);
    assert!(tbf::Header::parse(&bytes).is_ok_and(|header| header.is_some()));
    bytes
}

fn swap(name: char, version: u8) -> Order {
    let change = Change::Install(App::from_tbf(&binary(name, version)).unwrap());
    Order { node: 0, change, origin: Origin::Save { build_time: Duration::from_secs(1) } }
}

fn from_page(change: Change) -> Order {
    Order { node: 0, change, origin: Origin::Page(None) }
}

/// One node that has room for one app, and watches the games `a` and `b`.
struct Rig {
    jobs: Jobs,
    app_flash: Vec<u8>,
    process: Process,
    console: String,
    now: Duration,
}

impl Rig {
    fn new() -> Self {
        let process = Process {
            name: "a".into(),
            state: "yielded",
            restarts: 0,
            faults: 0,
            syscalls: 0,
            expired_slices: 0,
            dropped_upcalls: 0,
        };
        let (jobs, (app_flash, console, now)) = (Jobs::new(&["main"]), Default::default());
        let mut rig = Self { jobs, app_flash, process, console, now };
        rig.load(binary('a', 0));
        ["a", "b"].into_iter().for_each(|game| rig.jobs.note_build(game.into(), Build::Done));
        rig
    }

    /// As any client of the loader might. Gives the swaps to try again.
    fn load(&mut self, mut app_flash: Vec<u8>) -> Vec<Order> {
        app_flash.resize(APP_FLASH.len as usize, 0xFF);
        (self.app_flash, self.process.faults, self.process.state) = (app_flash, 0, "yielded");
        self.jobs.note_apps(0, &self.app_flash)
    }

    fn finish(&mut self, order: Order, outcome: Result<(), Error>) {
        self.jobs.note_finished(Finished { order, outcome, load_time: Duration::ZERO }, self.now);
    }

    fn swap_in(&mut self, version: u8) {
        self.load(binary('a', version));
        self.finish(swap('a', version), Ok(()));
    }

    fn crash(&mut self, state: &'static str) {
        (self.process.faults, self.process.state) = (self.process.faults + 1, state);
        self.console +=
            &format!("tock$ a faulted: number {}; restarting\r\na fau", self.process.faults);
    }

    fn after(&mut self, seconds: u64) -> Vec<String> {
        self.now += Duration::from_secs(seconds);
        self.showing(true, Vec::new())
    }

    fn showing(&mut self, is_powered: bool, orders: Vec<(&Order, Progress)>) -> Vec<String> {
        let processes = if is_powered { std::slice::from_ref(&self.process) } else { &[] };
        let Self { app_flash, console, .. } = self;
        let board = Board { is_powered, processes, app_flash, console, orders };
        let text = |it: Banner| format!("{:?} {} {}", it.stage, it.summary, it.detail);
        let banners = self.jobs.banners(&[board], self.now).into_iter();
        banners.map(|banner| text(banner).trim_end().into()).collect()
    }
}

const SWAPPED: &str = "Done Swapped a in 1.0 s: 1.0 s to build, 0.0 s to load.";
const NOTHING: [&str; 0] = [];

#[test]
fn one_games_swap_leaves_anothers_errors_until_that_one_builds() {
    let mut rig = Rig::new();
    rig.jobs.note_build("b".into(), Build::Failed("b did not build\n\noops".into()));
    rig.swap_in(1);
    assert_eq!(rig.after(0), ["Failed b did not build oops", SWAPPED]);
    assert_eq!(rig.after(1000), ["Failed b did not build oops"]);
    rig.jobs.note_build("b".into(), Build::Running);
    assert_eq!(rig.after(0), ["Working Building b…"]);
}

#[test]
fn a_crash_takes_the_green_away_and_a_loop_shows_until_it_ends() {
    let mut rig = Rig::new();
    rig.swap_in(1);
    assert_eq!(rig.after(0), [SWAPPED]);
    rig.crash("yielded");
    assert_eq!(rig.after(1), NOTHING);
    rig.crash("yielded");
    assert_eq!(rig.after(1), ["Failed a keeps crashing. a faulted: number 2"]);
    assert_eq!(rig.after(10), NOTHING);
    rig.crash("set-aside");
    assert_eq!(rig.after(50), ["Failed a kept crashing, so it is set aside. a faulted: number 3"]);
    assert_eq!(rig.showing(false, Vec::new()), NOTHING);
    rig.swap_in(2);
    assert_eq!(rig.after(0), [SWAPPED]);
}

#[test]
fn a_crash_is_shown_with_its_own_panics_message_and_its_backtrace() {
    let mut rig = Rig::new();
    rig.swap_in(1);
    rig.crash("faulted");
    let (message, fault) = ("panicked at main.rs:1: no", "a faulted: panic, pc 0x00000008");
    rig.console = format!("{message}\r\n{fault}; stopped\r\n  in f at main.rs:1\r\ntock$ \r\n");
    let shown = format!("Failed a has crashed. {message}\n{fault}\n  in f at main.rs:1");
    assert_eq!(rig.after(0), [shown]);
    rig.console += &format!("{fault}; stopped\r\n");
    assert_eq!(rig.after(0), [format!("Failed a has crashed. {fault}")]);
}

#[test]
fn a_swap_that_crashes_before_the_first_look_is_never_green() {
    let mut rig = Rig::new();
    rig.swap_in(1);
    (0..3).for_each(|_| rig.crash("faulted"));
    assert_eq!(rig.after(0), ["Failed a keeps crashing. a faulted: number 3"]);
}

#[test]
fn a_success_goes_when_the_flash_no_longer_bears_it_out() {
    let mut rig = Rig::new();
    rig.swap_in(1);
    rig.load(binary('a', 2));
    assert_eq!(rig.after(0), NOTHING);

    rig.load(Vec::new());
    rig.finish(from_page(Change::Uninstall("a".into())), Ok(()));
    assert_eq!(rig.after(0), ["Done a is uninstalled."]);
    rig.load(binary('a', 2));
    assert_eq!(rig.after(0), NOTHING);
}

#[test]
fn a_refused_swap_stays_until_the_apps_change_and_is_then_tried_again() {
    let mut rig = Rig::new();
    let no_room = || Err(Error::App { app: String::new(), reason: "no room".into() });
    rig.finish(swap('b', 1), no_room());
    rig.finish(from_page(swap('c', 1).change), no_room());
    let refusals = ["b", "c"].map(|app| format!("Failed {app} was not installed: no room."));
    assert_eq!(rig.after(1), refusals);
    assert_eq!(rig.after(1000), refusals[..1]);

    let again = rig.load(Vec::new());
    assert_eq!(Vec::from_iter(again.iter().map(|order| order.change.app_name())), ["b"]);
    assert_eq!(rig.after(0), NOTHING);
}

#[test]
fn with_the_power_off_no_outcome_is_claimed() {
    let (mut rig, order) = (Rig::new(), swap('a', 1));
    for (progress, expected) in [
        (Progress::Queued, "Waiting a will be installed when the power is on."),
        (Progress::InDoubt, "Waiting The power failed while a was being installed."),
    ] {
        let shown = rig.showing(false, vec![(&order, progress)]);
        assert!(shown.len() == 1 && shown[0].starts_with(expected), "{shown:?}");
    }
}
