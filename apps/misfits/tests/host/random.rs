//! Random calls from the suspect, while the bystander checks that nothing of its own is disturbed.

use std::collections::BTreeSet;
use std::fmt;

use misfits::random::{OwnMemory, RandomCalls, WAIT_LIMIT_MS, commands};
use tockade_abi::driver::{SlotKind, alarm, coin, console, key_value};
use tockade_abi::status::State;
use tockade_abi::syscall::{class, variant};
use tockade_abi::time::Time;
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, Span};
use tockade_harness::{App, Step};
use tockade_kernel::{Instant, Micros, Process, TIME_SLICE};

use crate::board::{Board, NAME};

/// Fills the bystander's RAM, and is its stored value.
const SECRET: u8 = 0x5E;
const NAP_MS: u32 = 100;
/// The harness keeps a process's stack below the first, and its break the second below the end.
const MARGINS: [u32; 2] = [128, 128];
/// Tock's highest command number is 300.
const HIGHEST_COMMAND: u32 = 1000;

/// The drivers that the suspect calls but may not use, since they are for privileged apps.
fn privileged() -> DriverSet {
    Driver::Launcher | Driver::Service | Driver::Gallery
}

/// Every command that the suspect could get to succeed, found by asking each capsule.
fn implemented_commands() -> Vec<(Driver, u32)> {
    let board = Board::new();
    // The gallery's capsule answers only the background app, which this board does not have.
    let missing = !board.drivers() - Driver::Gallery;
    assert_eq!(missing, DriverSet::empty(), "board.rs needs a capsule for these drivers");
    let candidates =
        (!privileged()).iter().flat_map(|it| (1..=HIGHEST_COMMAND).map(move |n| (it, n)));
    let is_implemented = |&(driver, number): &(Driver, u32)| {
        board.suspect.command(driver, number, 0, 0) != Err(ErrorCode::NoSupport)
    };
    let implemented = Vec::from_iter(candidates.filter(is_implemented));
    let unlisted = Vec::from_iter(implemented.iter().filter(|(it, n)| !commands(*it).contains(n)));
    assert!(unlisted.is_empty(), "`misfits::random::commands` leaves out {unlisted:?}");
    implemented
}

/// How far the calls got.
#[derive(Default)]
pub struct Reach {
    calls: u32,
    successes: u32,
    restarts: u32,
    check_ups: u32,
    implemented: Vec<(Driver, u32)>,
    commands: BTreeSet<[u32; 2]>,
    upcalls: BTreeSet<u32>,
}

impl Reach {
    /// Those that never succeeded, but for the one that only the service app may give.
    pub fn commands_missed(&self) -> Vec<(Driver, u32)> {
        let all = self.implemented.iter().copied().filter(|&it| it != (Driver::Coin, coin::CLEAR));
        all.filter(|(driver, it)| !self.commands.contains(&[driver.number(), *it])).collect()
    }

    pub fn upcalls_missed(&self) -> Vec<Driver> {
        let with_upcalls = (!privileged()).iter().filter(|it| it.slots(SlotKind::Upcall) > 0);
        with_upcalls.filter(|it| !self.upcalls.contains(&it.number())).collect()
    }
}

impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { calls, successes, restarts, check_ups, .. } = self;
        let (commands, upcalls) = (self.commands_missed(), self.upcalls_missed());
        writeln!(f, "{calls} calls, {successes} commands that succeeded, {restarts} restarts")?;
        writeln!(f, "{check_ups} check-ups of the bystander")?;
        write!(f, "never succeeded: {commands:?}; no upcall from: {upcalls:?}")
    }
}

pub fn call_at_random(count: u32) -> Reach {
    let mut reach = Reach { implemented: implemented_commands(), ..Reach::default() };
    let board = Board::new();
    // Until the board knows the time, asking for the date cannot succeed.
    board.context(|context| context.shared.set_time_quietly(Time::EARLIEST));
    let (suspect, mut bystander) = (&board.suspect, Bystander::new(&board));
    let (ram, flash) = suspect.process(|it| (it.ram(), it.flash()));
    let spare = Span::new(ram.start + MARGINS[0], ram.len - MARGINS[0] - MARGINS[1]);
    let function = suspect.upcall_function(Driver::Alarm);
    let mut calls = RandomCalls::new(1, OwnMemory { ram, spare, flash, function });
    let mut run = None;

    while reach.calls < count {
        if suspect.status().state != State::Running {
            // It has exited, or is waiting for what will never come.
            board.supervisor(|supervisor| supervisor.terminate(0).ok());
            board.supervisor(|supervisor| supervisor.boot(0)).unwrap();
        }
        if run.replace(suspect.id()) != Some(suspect.id()) {
            suspect.write(spare.start, NAME);
        }
        let (class, mut registers) = calls.call();
        if class == class::SUBSCRIBE && registers[2] == function {
            // So that an upcall says where it is from.
            registers[3] = registers[0];
        }
        suspect.begin(Step::Call(class, registers));
        reach.calls += 1;
        if let Some(returned) = suspect.finish_within(Micros::from_millis(2 * WAIT_LIMIT_MS)) {
            let [outcome, .., data] = returned.frame.arguments();
            if returned.frame.pc == function & !1 {
                reach.upcalls.insert(data);
            } else if class == class::COMMAND && outcome >= variant::SUCCESS {
                reach.commands.insert([registers[0], registers[1]]);
                reach.successes += 1;
            }
        }
        board.advance_by(Micros((calls.word() % 400).into()));
        if reach.calls.is_multiple_of(128) {
            board.stir();
        }
        if bystander.check_up_if_awake() {
            reach.check_ups += 1;
        }
    }
    reach.restarts = suspect.status().restarts;
    // With many more, the calls would be too far apart to meet each other's operations in flight.
    assert!((count / 2000..count / 10).contains(&reach.check_ups), "{reach}");
    reach
}

struct Bystander<'a> {
    board: &'a Board,
    app: &'a App,
    secret: Span,
    answer: Span,
    due: Instant,
}

impl<'a> Bystander<'a> {
    const GREETING: &'static [u8] = b"all is well\n";
    const VALUE_BYTES: u32 = 16;

    /// Its key is one that the suspect often uses too.
    fn new(board: &'a Board) -> Self {
        let app = &board.bystander;
        let [key, greeting, secret, answer] =
            [NAME.as_bytes(), Self::GREETING, &[SECRET; 15_000], &[0; 32]].map(|it| app.buffer(it));
        let value = Span { len: Self::VALUE_BYTES, ..secret };
        app.allow_read_only(Driver::Console, console::ALLOW_OUTPUT, greeting);
        app.allow_read_only(Driver::KeyValue, key_value::ALLOW_KEY, key);
        app.allow_read_only(Driver::KeyValue, key_value::ALLOW_VALUE, value);
        app.allow_read_write(Driver::KeyValue, key_value::ALLOW_FOUND, answer);
        let mut bystander = Self { board, app, secret, answer, due: Instant::NEVER };
        assert_eq!(
            bystander.ask(Driver::KeyValue, key_value::SET, 0, key_value::UPCALL_DONE)[0],
            0
        );
        bystander.nap();
        bystander
    }

    fn ask(&self, driver: Driver, command: u32, argument: u32, upcall: u32) -> [u32; 3] {
        assert_eq!(self.app.command(driver, command, argument, 0), Ok(Reply::Done));
        self.app.wait_for(driver, upcall)
    }

    fn nap(&mut self) {
        let ticks = NAP_MS * alarm::TICKS_PER_SECOND / 1000;
        self.app.command(Driver::Alarm, alarm::SET_RELATIVE, ticks, 0).unwrap();
        self.due = self.board.now() + Micros::from_millis(NAP_MS);
        self.app.begin(Step::wait_for(Driver::Alarm, alarm::UPCALL_FIRED));
    }

    fn check_up_if_awake(&mut self) -> bool {
        let (app, latest) = (self.app, self.due + TIME_SLICE + TIME_SLICE);
        let Some(woken) = app.finish_within(Micros(0)) else {
            assert!(self.board.now() < latest, "the bystander has overslept");
            return false;
        };
        assert!((self.due..latest).contains(&woken.at), "{:?}, not {:?}", woken.at, self.due);
        assert_eq!((app.status().restarts, app.process(Process::queued_events)), (0, 0));
        assert!(app.read(self.secret).iter().all(|&byte| byte == SECRET), "its RAM has changed");

        app.write(self.answer.start, [0; 32]);
        let found = self.ask(Driver::KeyValue, key_value::GET, 0, key_value::UPCALL_DONE);
        assert_eq!(found, [0, Self::VALUE_BYTES, 0], "its stored value has changed");
        assert_eq!(app.read(self.answer), [[SECRET; 16], [0; 16]].concat());

        let len = Self::GREETING.len();
        self.ask(Driver::Console, console::WRITE, len as u32, console::UPCALL_WRITTEN);
        // Before the nap: reading takes a turn of the bystander's, which would wait for its alarm.
        let suspects_ram = app.read(self.board.suspect.process(Process::ram));
        self.nap();
        self.board.advance(30);
        let output = self.board.take_output();
        assert!(output.windows(len).any(|bytes| bytes == Self::GREETING), "it was not heard");

        let stolen = [output, suspects_ram].concat();
        assert!(!stolen.windows(8).any(|bytes| bytes == [SECRET; 8]), "its secret is out");
        true
    }
}
