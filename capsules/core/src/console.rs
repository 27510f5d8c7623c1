//! The one serial port, shared by apps, the kernel's messages and whoever is typing.
//!
//! Output goes in turns: the kernel's, then one app's, then the kernel's again. Typed bytes wait
//! in the port's queue for the kernel's turn, so there is always room for their answer.

mod audit;
mod commands;
mod debug;
mod echo;
mod editor;
mod keys;
mod readers;
mod reports;
mod shell;
mod terminal;
mod writers;

use tockade_abi::driver::{EXISTS, console};
use tockade_abi::{Driver, ErrorCode, Reply, TOCK_VERSION};
use tockade_kernel::hil::Serial;
use tockade_kernel::{Capsule, Command, Instant, Interface, Micros, System};

pub use self::audit::Audits;
use self::debug::DebugMessages;
use self::readers::Readers;
use self::shell::{Mode, Shell};
use self::terminal::Terminal;
use self::writers::Writers;

/// No turn starts with more than this still to send, so that a notice is never far from the wire.
const MOST_BACKLOG_BYTES: usize = 64;
const MESSAGES_PER_TURN: usize = 2;
const DRAIN_POLL_PERIOD: Micros = Micros::from_millis(1);

#[repr(C)] // Small fields first, where short instructions reach them.
pub struct Console<'a, S> {
    kernel_is_next: bool,
    /// It was left with nothing to do, and no app has asked for anything since.
    is_idle: bool,
    audits: Option<&'a dyn Audits>,
    reset: fn() -> !,
    shell: Shell,
    writers: Writers,
    readers: Readers,
    debug: DebugMessages,
    terminal: Terminal<S>,
}

impl<'a, S: Serial> Console<'a, S> {
    /// `serial` has nothing queued yet. `reset` restarts the board.
    #[inline(never)]
    pub fn new(serial: S, reset: fn() -> !) -> Self {
        let mut terminal = Terminal::new(serial);
        let (major, minor) = &TOCK_VERSION;
        terminal.text.line(format_args!(
            "Tockade {}, for Tock {major}.{minor} apps. Type help for the commands.",
            env!("CARGO_PKG_VERSION")
        ));
        Self {
            terminal,
            shell: Shell::default(),
            readers: Readers::default(),
            writers: Writers::default(),
            debug: DebugMessages::default(),
            audits: None,
            reset,
            kernel_is_next: true,
            is_idle: false,
        }
    }

    /// Gives the `audit` command something to print.
    pub fn report_on(&mut self, audits: &'a dyn Audits) {
        self.audits = Some(audits);
    }

    /// Says whether the kernel had anything to do.
    #[inline(never)]
    fn kernel_turn(&mut self, system: &mut System) -> bool {
        self.shell.take_keys(&mut self.terminal, system);
        let text = &mut self.terminal.text;
        self.shell.go_on_with_audit(self.audits, text, system);

        let mut count = 0;
        for _ in 0..MESSAGES_PER_TURN {
            count += usize::from(self.debug.print_next(text, system));
        }
        for _ in 0..MESSAGES_PER_TURN {
            let Some(notice) = system.take_notice() else { break };
            text.line(format_args!("{notice}"));
            self.shell.want_prompt();
            count += 1;
        }
        if count == 0 {
            self.shell.prompt_if_wanted(text);
        }
        !text.is_empty()
    }

    /// Says whether anybody wanted one.
    fn start_turn(&mut self, system: &mut System) -> bool {
        (0..2).any(|_| {
            self.kernel_is_next = !self.kernel_is_next;
            if self.kernel_is_next {
                self.writers.start_turn(system)
            } else {
                self.kernel_turn(system)
            }
        })
    }

    /// Says whether it ran out of work. Otherwise the port's interrupt or a wake-up follows.
    #[inline(never)]
    fn take_turns(&mut self, system: &mut System) -> bool {
        self.shell.follow_loader(&mut self.terminal.text, system);
        self.shell.follow_service_app(&mut self.readers, system);
        loop {
            if self.shell.mode() == Mode::Attached {
                self.shell.forward(&mut self.terminal, &mut self.readers, system);
            }
            if !self.terminal.flush() || !self.writers.finish_turn(&mut self.terminal, system) {
                return false;
            }
            if self.shell.mode() == Mode::Resetting {
                self.reset_when_drained(system);
                return false;
            }
            if self.terminal.backlog() > MOST_BACKLOG_BYTES {
                return false;
            }
            if !self.start_turn(system) {
                return true;
            }
        }
    }

    fn reset_when_drained(&self, system: &mut System) {
        if self.terminal.serial.is_idle() {
            (self.reset)();
        }
        system.wake_at(system.now() + DRAIN_POLL_PERIOD);
    }
}

impl<S: Serial> Capsule for Console<'_, S> {
    fn interfaces(&self) -> &'static [Interface] {
        // As in Tock, slot 0 of each kind exists and is unused.
        const STREAMS: Interface = Interface {
            upcalls: 3,
            read_only: 2,
            read_write: 2,
            ..Interface::new(Driver::Console)
        };
        const { &[STREAMS, Interface::new(Driver::Debug)] }
    }

    fn command(&mut self, command: Command, system: &mut System) -> Result<Reply, ErrorCode> {
        let Command { caller, driver, number, arguments: [len, _] } = command;
        match (driver, number) {
            (_, EXISTS) => return Ok(Reply::Done),
            (Driver::Debug, _) => self.debug.post(command)?,
            (_, console::WRITE) => self.writers.start(caller, len as usize)?,
            (_, console::READ) => self.readers.start(caller, len as usize, system)?,
            (_, console::ABORT_READ) => self.readers.abort(caller, system),
            _ => return Err(ErrorCode::NoSupport),
        }
        self.is_idle = false;
        system.wake_at(Instant(0));
        Ok(Reply::Done)
    }

    fn can_wait_for_restart(&self) -> bool {
        true
    }

    fn service(&mut self, system: &mut System) {
        self.terminal.listen(system.round_began());
        if !self.is_idle
            || system.has_notice()
            || self.shell.has_news(system)
            || self.terminal.has_input()
        {
            self.is_idle = self.take_turns(system) && self.shell.mode() == Mode::Prompt;
        }
        if let Some(deadline) = self.terminal.listen_again_at() {
            system.wake_at(deadline);
        }
    }
}
