//! The console: one serial port, shared by apps' output, the kernel's messages and the prompt.
//!
//! The kernel and the apps take turns at output: the kernel, then one app, then the kernel again.
//! Typed bytes are handled only in the kernel's turn, so there is always room for the answer.

mod audit;
mod commands;
mod debug;
mod echo;
mod editor;
mod keys;
mod readers;
mod reports;
mod selftest;
mod shell;
mod terminal;
mod time;
mod writers;

use tockade_abi::driver::{EXISTS, console};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, TOCK_VERSION};
use tockade_exhibit::{Apps, Audits, Context, DeviceCommand, Exhibit, Supervisor};
use tockade_hil::Serial;
use tockade_kernel::{Capsule, Command, Instant, Micros, ProcessControl};

use self::debug::DebugMessages;
use self::readers::Readers;
pub use self::selftest::SelfTest;
use self::shell::{Mode, Shell};
use self::terminal::Terminal;
use self::writers::Writers;

/// No turn starts with more than this left to send, so a kernel message is never delayed for long.
const MAX_BACKLOG_BYTES: usize = 64;
const MESSAGES_PER_TURN: usize = 2;
const RESET_POLL_PERIOD: Micros = Micros::from_millis(1);

pub struct Console<'a, S> {
    kernel_is_next: bool,
    /// The last service ran out of work, and no app has made a request since.
    is_idle: bool,
    audits: Option<&'a dyn Audits>,
    self_test: Option<&'a dyn SelfTest>,
    device_command: Option<&'a dyn DeviceCommand>,
    reset: fn() -> !,
    control: ProcessControl,
    shell: Shell,
    writers: Writers,
    readers: Readers,
    debug: DebugMessages,
    terminal: Terminal<S>,
}

impl<'a, S: Serial> Console<'a, S> {
    /// `serial` has nothing queued yet. `reset` restarts the board.
    // Inlined, this would leave a copy of the terminal in the board's stack frame, which never ends.
    #[inline(never)]
    pub fn new(serial: S, reset: fn() -> !, control: ProcessControl) -> Self {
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
            self_test: None,
            device_command: None,
            reset,
            control,
            kernel_is_next: true,
            is_idle: false,
        }
    }

    /// Gives the `audit` command something to print, and the `reset` command something to save.
    pub fn report_on(&mut self, audits: &'a dyn Audits) {
        self.audits = Some(audits);
    }

    /// Gives the `selftest` command a board to test.
    pub fn test_with(&mut self, board: &'a dyn SelfTest) {
        self.self_test = Some(board);
    }

    pub fn add_command(&mut self, command: &'a dyn DeviceCommand) {
        self.device_command = Some(command);
    }

    /// Runs the kernel's turn, and returns whether it produced any output.
    fn kernel_turn(&mut self, context: &mut Context) -> bool {
        self.shell.take_keys(&mut self.terminal, self.device_command, context, self.control);
        let text = &mut self.terminal.text;
        self.shell.continue_audit(self.audits, text, context);
        self.shell.answer_self_test(self.self_test, text, context);

        let mut count = 0;
        for _ in 0..MESSAGES_PER_TURN {
            count += usize::from(self.debug.print_next(text, Apps::new(context, self.control)));
        }
        let mut supervisor = Supervisor::new(context, self.control);
        for _ in 0..MESSAGES_PER_TURN {
            let Some(notice) = supervisor.take_notice() else { break };
            text.line(format_args!("{notice}"));
            self.shell.want_prompt();
            count += 1;
        }
        if count == 0 {
            self.shell.prompt_if_wanted(text);
        }
        !text.is_empty()
    }

    /// Starts the next turn, and returns false if neither the kernel nor an app has output.
    fn start_turn(&mut self, context: &mut Context) -> bool {
        (0..2).any(|_| {
            self.kernel_is_next = !self.kernel_is_next;
            if self.kernel_is_next {
                self.writers.start_turn(context)
            } else {
                self.kernel_turn(context)
            }
        })
    }

    /// Returns true if no work is left. Otherwise the port's interrupt or a wake-up will follow.
    fn take_turns(&mut self, context: &mut Context) -> bool {
        loop {
            if !self.terminal.flush() || !self.writers.finish_turn(&mut self.terminal, context) {
                return false;
            }
            if let Mode::Saving { .. } | Mode::Resetting = self.shell.mode() {
                self.reset_when_ready(context);
                return false;
            }
            if self.terminal.backlog() > MAX_BACKLOG_BYTES {
                return false;
            }
            let has_output = self.start_turn(context);
            // The kernel's turn may have attached an app, with more keys to come.
            self.shell.forward(&mut self.terminal, &mut self.readers, context);
            if !has_output {
                return true;
            }
        }
    }

    fn reset_when_ready(&mut self, context: &mut Context) {
        self.shell.continue_save(self.audits, context);
        if self.shell.mode() == Mode::Resetting && self.terminal.serial.is_idle() {
            (self.reset)();
        }
        context.wake_at(context.now() + RESET_POLL_PERIOD);
    }
}

impl<S: Serial> Capsule<Exhibit> for Console<'_, S> {
    fn drivers(&self) -> DriverSet {
        Driver::Console | Driver::Debug
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let Command { caller, driver, number, arguments: [len, _] } = command;
        match (driver, number) {
            (_, EXISTS) => return Ok(Reply::Done),
            (Driver::Debug, _) => self.debug.post(command)?,
            (_, console::WRITE) => self.writers.start(caller, len as usize)?,
            (_, console::READ) => self.readers.start(caller, len as usize, context)?,
            (_, console::ABORT_READ) => self.readers.abort(caller, context),
            _ => return Err(ErrorCode::NoSupport),
        }
        self.is_idle = false;
        context.wake_at(Instant(0));
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        self.terminal.listen(context.now());
        self.shell.follow_loader(&mut self.terminal.text, context);
        self.shell.follow_service_app(&mut self.readers, context);
        self.shell.forward(&mut self.terminal, &mut self.readers, context);
        if !self.is_idle
            || context.shared.has_notice()
            || self.shell.wants_turn()
            || self.terminal.has_input()
        {
            self.is_idle = self.take_turns(context);
        }
        if let Some(deadline) = self.terminal.listen_again_at() {
            context.wake_at(deadline);
        }
    }
}
