//! Finds the module, whatever state it is in, and gives it the exhibit's settings.
//!
//! It reads before it writes, and saves only after a difference, so the module's flash is written
//! once in an exhibit's life. From then on the module comes out of a brown-out ready for work.

use core::fmt::Write;
use core::{mem, str};

use heapless::{String, Vec};
use tockade_abi::settings;
use tockade_hil::Serial;
use tockade_kernel::{Instant, Micros};

use super::port::Port;
use crate::health::Trouble;

/// The silence that the module is told to want on each side of `+++`.
pub const GUARD: Micros = Micros::from_millis(20);
const FACTORY_GUARD: Micros = Micros::from_millis(1000);
const GUARD_MARGIN: Micros = Micros::from_millis(15);
const POWER_UP: Micros = Micros::from_millis(100);
const ANSWER_TIME: Micros = Micros::from_millis(100);
const SAVE_TIME: Micros = Micros::from_millis(1000);
const OK: &[u8] = b"OK\r";

/// Where to look for a module that does not answer as the exhibit left it: new from the factory,
/// then as another exhibit left it, then as some other tool did.
const SEARCH: [(u32, Micros); 8] = [
    (9600, FACTORY_GUARD),
    (9600, GUARD),
    (19_200, GUARD),
    (38_400, GUARD),
    (57_600, GUARD),
    (19_200, FACTORY_GUARD),
    (38_400, FACTORY_GUARD),
    (57_600, FACTORY_GUARD),
];
/// Even attempts use the exhibit's own rate and guard, and odd ones work through [`SEARCH`].
const ATTEMPTS: usize = 2 * SEARCH.len();
/// By this one, all the likely places have been tried.
const UNLIKELY_ATTEMPT: usize = 10;
/// A module that loses its supply can garble a byte as it goes.
const MOST_GLITCHES: u32 = 1;

const SILENT: Trouble = Trouble("not answering; check its power and wiring, then its baud rate");
const GARBLED: Trouble = Trouble("its bytes arrive garbled; set its baud rate to 9600");
const REFUSING: Trouble = Trouble("refuses its settings; is it an 802.15.4 module?");
const FORGETFUL: Trouble = Trouble("had lost its settings or its baud rate; check its power");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    /// Keeping the silence before `+++`.
    Hushing,
    Knocking,
    /// The same silence after a knock, which a module with a long guard time may yet answer.
    Lingering,
    /// With the number of the parameter.
    Reading(usize),
    Writing(usize),
    Saving,
    Leaving,
    Done,
}

pub struct Setup {
    settings: settings::Xbee,
    step: Step,
    deadline: Instant,
    attempt: usize,
    is_check: bool,
    has_differed: bool,
    has_saved: bool,
    has_worked: bool,
    /// At the exhibit's rate, since the module last answered.
    garbled_bytes: u32,
    trouble: Option<Trouble>,
    /// What there is so far of the answer.
    line: Vec<u8, 8>,
}

impl Setup {
    pub fn new(settings: settings::Xbee) -> Self {
        Self {
            settings,
            step: Step::Hushing,
            deadline: Instant(0) + POWER_UP,
            attempt: 0,
            is_check: false,
            has_differed: false,
            has_saved: false,
            has_worked: false,
            garbled_bytes: 0,
            trouble: None,
            line: Vec::new(),
        }
    }

    pub fn restart(&mut self, now: Instant) {
        (self.step, self.deadline, self.attempt) = (Step::Hushing, now, 0);
    }

    /// Only knocks and leaves, if the module answers at the exhibit's rate and guard. One that has
    /// lost its settings does not, and is set up afresh.
    pub fn check(&mut self, now: Instant) {
        self.restart(now);
        self.is_check = true;
    }

    pub fn is_done(&self) -> bool {
        self.step == Step::Done
    }

    /// Whether the module has its settings, for all that anyone knows.
    pub fn is_trusted(&self) -> bool {
        self.is_done() || self.is_check
    }

    pub fn trouble(&self) -> Option<Trouble> {
        self.trouble
    }

    /// Counts bytes that arrived garbled. At any rate but the exhibit's, a sound module's do too.
    pub fn note_garbled(&mut self, bytes: u32, baud: u32) {
        if baud == self.settings.baud {
            self.garbled_bytes = self.garbled_bytes.saturating_add(bytes);
        }
    }

    /// Takes a byte from the module. Those that are no part of an answer go to `stray`.
    pub fn hear(
        &mut self,
        byte: u8,
        port: &mut Port<impl Serial>,
        now: Instant,
        stray: &mut dyn FnMut(u8),
    ) {
        let (step, last) = (self.step, self.parameters().len() - 1);
        let next = match step {
            Step::Hushing | Step::Done => return stray(byte),
            Step::Reading(_) if byte != b'\r' => return self.line.push(byte).unwrap_or_else(stray),
            Step::Reading(index) if !self.reads_back(index) => Step::Writing(0),
            Step::Reading(index) if index < last => Step::Reading(index + 1),
            Step::Reading(_) => Step::Leaving,
            _ if !self.completes_ok(byte, stray) => return,
            Step::Knocking if self.is_check => Step::Leaving,
            Step::Knocking | Step::Lingering => Step::Reading(0),
            Step::Writing(index) if index < last => Step::Writing(index + 1),
            Step::Writing(_) if self.has_differed && !self.has_saved => Step::Saving,
            Step::Writing(_) | Step::Saving => Step::Leaving,
            Step::Leaving => Step::Done,
        };
        self.enter(next, port, now);
    }

    /// Moves on if time has run out, and says when it next will.
    pub fn tick(&mut self, port: &mut Port<impl Serial>, now: Instant) -> Instant {
        while now >= self.deadline {
            let hushed = port.quiet_from() + self.place().1 + GUARD_MARGIN;
            match self.step {
                Step::Hushing | Step::Lingering if now < hushed => self.deadline = hushed,
                Step::Hushing | Step::Lingering => self.enter(Step::Knocking, port, now),
                Step::Knocking => self.try_elsewhere(Step::Lingering, port, now),
                _ => {
                    // Or it would be deaf to `+++` until its command mode timed out.
                    port.write(b"ATCN\r", now);
                    self.trouble = Some(REFUSING);
                    self.try_elsewhere(Step::Hushing, port, now);
                }
            }
        }
        self.deadline
    }

    fn try_elsewhere(&mut self, first: Step, port: &mut Port<impl Serial>, now: Instant) {
        self.is_check = false;
        self.attempt = (self.attempt + 1) % ATTEMPTS;
        if self.attempt == UNLIKELY_ATTEMPT {
            let is_garbled = self.garbled_bytes > MOST_GLITCHES;
            self.trouble.get_or_insert(if is_garbled { GARBLED } else { SILENT });
        }
        self.enter(first, port, now);
    }

    fn enter(&mut self, step: Step, port: &mut Port<impl Serial>, now: Instant) {
        self.step = step;
        self.line.clear();
        let mut say = |text: core::fmt::Arguments, patience: Micros| {
            let mut command = String::<16>::new();
            command.write_fmt(text).ok();
            port.write(command.as_bytes(), now);
            port.quiet_from() + patience
        };
        self.deadline = match step {
            Step::Hushing | Step::Lingering => now,
            Step::Knocking => {
                let (baud, guard) = self.place();
                port.set_baud(baud);
                port.write(b"+++", now);
                port.quiet_from() + guard + ANSWER_TIME
            }
            Step::Reading(index) => {
                say(format_args!("AT{}\r", self.parameters()[index].0), ANSWER_TIME)
            }
            Step::Writing(index) => {
                let (name, value) = self.parameters()[index];
                say(format_args!("AT{name}{value:X}\r"), ANSWER_TIME)
            }
            Step::Saving => {
                self.has_saved = true;
                say(format_args!("ATWR\r"), SAVE_TIME)
            }
            Step::Leaving => say(format_args!("ATCN\r"), ANSWER_TIME),
            // The module takes up a new rate once it has answered `ATCN` at the old one.
            Step::Done => {
                port.set_baud(self.settings.baud);
                (self.is_check, self.trouble) = (false, None);
                (self.has_worked, self.garbled_bytes) = (true, 0);
                Instant::NEVER
            }
        };
    }

    /// Bytes from the air may come before `OK`, or between one answer and the next.
    fn completes_ok(&mut self, byte: u8, stray: &mut dyn FnMut(u8)) -> bool {
        self.line.extend([byte]);
        while !OK.starts_with(&self.line) {
            stray(self.line.remove(0));
        }
        self.line == OK
    }

    /// A garbled answer is reason to write, but not to save.
    fn reads_back(&mut self, index: usize) -> bool {
        let line = mem::take(&mut self.line);
        let found = str::from_utf8(&line).ok().and_then(|hex| u32::from_str_radix(hex, 16).ok());
        let wanted = self.parameters()[index].1;
        if found.is_some_and(|found| found != wanted) {
            self.has_differed = true;
            self.trouble = self.trouble.or(self.has_worked.then_some(FORGETFUL));
        }
        found == Some(wanted)
    }

    /// The rate and the guard time of this attempt.
    fn place(&self) -> (u32, Micros) {
        if self.attempt.is_multiple_of(2) {
            (self.settings.baud, GUARD)
        } else {
            SEARCH[self.attempt / 2]
        }
    }

    fn parameters(&self) -> [(&'static str, u32); 9] {
        let settings::Xbee { baud, pan_id, address, destination, channel, mode } = self.settings;
        let rate = match baud {
            9600 => 3,
            19_200 => 4,
            38_400 => 5,
            57_600 => 6,
            other => other,
        };
        [
            ("GT", (GUARD.0 / 1000) as u32),
            // Tenths of a second in command mode, where a reset of this chip may strand it.
            ("CT", 10),
            ("CH", channel.into()),
            ("ID", pan_id.into()),
            ("MY", address.into()),
            ("DH", 0),
            ("DL", destination.into()),
            ("AP", mode as u32),
            ("BD", rate),
        ]
    }
}
