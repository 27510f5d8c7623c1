//! Counts boots, powered time, plays, crashes, button presses, servo moves and credits.

use core::mem;

use tockade_abi::boot::{Boot, Cause};
use tockade_abi::driver::audit;
use tockade_abi::driver::service::{Entry, WORDS, board, crash, flag, game, kind};
use tockade_abi::manifest::{Name, Role};
use tockade_abi::status::State;
use tockade_abi::tbf::{self, BASE_HEADER_BYTES, Header};
use tockade_abi::{Driver, ErrorCode};
use tockade_exhibit::{App, Apps, Context, Inputs, Supervisor};
use tockade_kernel::{Command, FaultKind, FaultReport, ProcessTable, Stack};
use tockade_store::checksum;
use zerocopy::FromZeros;

use crate::Inner;
use crate::budget::{COUNT_DEBT_LIMIT, CRASH_DEBT_LIMIT};
use crate::ledger::{Ledger, Line};

/// What is known of the faults of the app at one index in the process table.
#[derive(Clone, Copy, Default)]
pub struct FaultHistory {
    faults: u32,
    /// The checksum of the app's code. It is 0 until it has been worked out.
    build: u32,
}

impl Ledger {
    /// Returns whether the boot follows a crash.
    pub(crate) fn note_boot(&mut self, boot: Boot, kernel_flash: &[u8]) -> bool {
        let mut words = [0; WORDS];
        (words[crash::BOOT], words[crash::TIMES]) = (self.boots(), 1);
        match boot.cause {
            Cause::Panic => {
                (words[crash::CAUSE], words[crash::DETAILS]) = (crash::KERNEL_PANIC, crash::HAS_PC);
                (words[crash::PC], words[crash::BUILD]) = (boot.pc, checksum(kernel_flash));
            }
            _ => words[crash::CAUSE] = crash::WATCHDOG,
        }
        let is_crash = matches!(boot.cause, Cause::Panic | Cause::Watchdog);
        if is_crash {
            self.log_crash(&Name::new_zeroed(), words, false);
        }
        self.board().add(board::BOOTS + boot.cause as usize, 1);
        is_crash
    }
}

impl Inner<'_> {
    /// Gives each installed app a line. Call this when the table changes, before any app runs.
    pub fn register_apps(&mut self, context: &mut Context) {
        self.ledger.lines().iter_mut().for_each(|line| line.entry.flags = 0);
        // An app that is disabled or cannot run is still installed, and must lose nothing.
        let mut chain = context.processes(self.control).app_flash();
        while let Ok((entry, rest)) = tbf::split_first(chain) {
            if let Ok(Some(header)) = &Header::parse(entry)
                && !header.name.is_empty()
                && let Some(line) = self.ledger.named(kind::GAME, &Name::new(header.name))
            {
                line.entry.flags = flag::PRESENT;
            }
            chain = rest;
        }
        for index in 0..Apps::new(context, self.control).count() {
            let Some(process) = Apps::new(context, self.control).get(index) else { break };
            if let Some(fault_history) = self.fault_history.get_mut(index) {
                // The background app is big, never changes, and crashes while a game is running.
                // So its checksum is worked out once, at boot. Other apps' wait for a crash.
                let build = match fault_history.build {
                    _ if !process.is_background() => 0,
                    0 => build_of(process, context.processes(self.control)),
                    known => known,
                };
                *fault_history = FaultHistory { faults: process.status().faults, build };
            }
            let line = self.app_line(process);
            let is_hidden = line.is_some_and(|it| it.entry.words[game::HIDDEN] != 0);
            Supervisor::new(context, self.control).set_hidden(index, is_hidden);
        }
        self.gather_wear(context);
    }

    pub fn audit_command(&mut self, command: Command, context: &Context) -> Result<(), ErrorCode> {
        let word = match command.number {
            audit::PLAY => game::PLAYS,
            audit::ABANDON => game::ABANDONED,
            _ => return Err(ErrorCode::NoSupport),
        };
        if let Some(game) =
            Apps::new(context, self.control).get(command.caller.index()).filter(|it| !it.is_demo())
        {
            self.count(game, word, 1);
            if word == game::PLAYS {
                self.count_play_of_the_day(context);
            }
            self.request_save(COUNT_DEBT_LIMIT);
        }
        Ok(())
    }

    /// A crash of the kernel is logged at boot, before the real-time clock has been read.
    pub fn date_kernel_crash(&mut self, context: &Context) {
        if mem::take(&mut self.has_undated_crash)
            && let Some((time, line)) = context.shared.time().zip(self.ledger.crash(0))
        {
            line.set(crash::TIME, time.0);
        }
    }

    pub fn note_crashes(&mut self, context: &Context) {
        for (index, process) in Apps::new(context, self.control).iter().enumerate() {
            let Some(fault_history) = self.fault_history.get_mut(index) else { break };
            let times = process.status().faults.wrapping_sub(fault_history.faults);
            let Some(report) = process.last_fault().filter(|_| times > 0) else { continue };
            fault_history.faults = process.status().faults;
            if fault_history.build == 0 && !process.is_background() {
                fault_history.build = build_of(process, context.processes(self.control));
            }
            let mut words = details(report);
            (words[crash::BUILD], words[crash::TIMES]) = (fault_history.build, times);
            (words[crash::BOOT], words[crash::UPTIME_S]) = (self.ledger.boots(), self.uptime_s);
            words[crash::TIME] = context.shared.time().map_or(0, |time| time.0);
            // Strangers may be able to crash the background app at will. So its crashes in a row
            // share one line of the log, and wait for the next routine save.
            let is_background = process.is_background();
            let is_new = self.ledger.log_crash(&process.status().name, words, is_background);
            self.count(process, game::CRASHES, times);
            if !is_background {
                self.request_save(if is_new { CRASH_DEBT_LIMIT } else { COUNT_DEBT_LIMIT });
            }
        }
    }

    /// Adds the presses, moves and credits since the last call to the ledger.
    pub fn gather_wear(&mut self, context: &mut Context) {
        let (wear, stuck) = (&context.shared.wear, context.shared.inputs.stuck());
        for role in &self.manifest.roles {
            let Some(kind) = counted_as(role) else { continue };
            let counts: &[u32] = match kind {
                kind::BUTTON => &wear.presses,
                kind::SERVO => &wear.moves,
                _ => core::slice::from_ref(&wear.credits),
            };
            let (Some(&count), Some(line)) =
                (counts.get(role.index as usize), self.ledger.named(kind, &role.name))
            else {
                continue;
            };
            line.add(0, count.wrapping_sub(line.since_boot));
            line.since_boot = count;
            let is_stuck = kind == kind::BUTTON && stuck.unbounded_shr(role.index) & 1 != 0;
            line.entry.flags = flag::PRESENT | if is_stuck { flag::STUCK } else { 0 };
        }
    }

    /// Brings every entry's counts and flags up to date, for a reader.
    pub fn refresh(&mut self, context: &mut Context) {
        self.gather_wear(context);
        for process in Apps::new(context, self.control).iter() {
            self.app_line(process);
        }
        let sticks = u16::from((context.shared.inputs.stuck() >> Inputs::FIRST_STICK_BIT) as u8);
        let store = match self.store.state() {
            tockade_store::State::Failed => flag::STORE_FAILED,
            tockade_store::State::Newer => flag::STORE_IS_NEWER,
            _ => 0,
        };
        self.ledger.board().entry.flags = store | (sticks * flag::FIRST_STUCK_STICK);
    }

    pub fn app_line(&mut self, process: App) -> Option<&mut Line> {
        let line = self.ledger.named(kind::GAME, &process.status().name)?;
        let Entry { flags, .. } = &mut line.entry;
        *flags = flag::PRESENT | if line.cannot_save { flag::CANNOT_SAVE } else { 0 };
        if process.is_launcher() || !process.is_installed() {
            *flags |= flag::NOT_A_GAME;
        }
        if process.status().state == State::SetAside {
            *flags |= flag::SET_ASIDE;
        }
        Some(line)
    }

    /// Adds `more` to one of an app's counts, and marks the app as used now.
    pub fn count(&mut self, process: App, word: usize, more: u32) {
        let powered_s = self.ledger.board().entry.words[board::POWERED_S];
        if let Some(line) = self.app_line(process) {
            line.add(word, more);
            line.set(game::LAST_USED_S, powered_s);
        }
    }
}

pub fn counted_as(role: &Role) -> Option<u16> {
    match role.driver {
        driver if driver == Driver::Button.number() => Some(kind::BUTTON),
        driver if driver == Driver::Servo.number() => Some(kind::SERVO),
        driver if driver == Driver::Coin.number() => Some(kind::COIN),
        _ => None,
    }
}

/// The checksum of an app's code, without the base header and the footers, which a loader may change.
fn build_of(process: App, table: &ProcessTable) -> u32 {
    let entry = table.bytes(process.flash());
    let Ok(Some(header)) = &Header::parse(entry) else { return 0 };
    entry.get(BASE_HEADER_BYTES..header.binary_end as usize).map_or(0, checksum)
}

fn details(FaultReport { fault, pc, stack }: FaultReport) -> [u32; WORDS] {
    let mut words = [0; WORDS];
    // These indices into `crash::CAUSES` are stored in flash, so they must not follow the enum.
    words[crash::CAUSE] = match fault.kind {
        FaultKind::DataAccess => 2,
        FaultKind::InstructionAccess => 3,
        FaultKind::StackPointer => 4,
        FaultKind::Bus => 5,
        FaultKind::UndefinedInstruction => 6,
        FaultKind::InvalidState => 7,
        FaultKind::FloatingPoint => 8,
        FaultKind::Unaligned => 9,
        FaultKind::Breakpoint => 10,
        FaultKind::UnknownSystemCall => 11,
        FaultKind::Forced => 12,
        FaultKind::Other => 13,
        FaultKind::Hung => 14,
        FaultKind::Panic => 15,
    };
    words[crash::DETAILS] = pc.map_or(0, |_| crash::HAS_PC)
        | fault.address.map_or(0, |_| crash::HAS_ADDRESS)
        | match stack {
            Stack::Ok => 0,
            Stack::Overflowed => crash::STACK_OVERFLOWED,
            Stack::OutsideRam => crash::STACK_OUTSIDE_RAM,
        };
    (words[crash::PC], words[crash::ADDRESS]) = (pc.unwrap_or(0), fault.address.unwrap_or(0));
    words
}
