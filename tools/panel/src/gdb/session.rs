//! One connection from GDB. Each method that gives `None` has closed it.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use gdbstub::common::Signal;
use gdbstub::stub::state_machine::GdbStubStateMachine as Stub;
use gdbstub::stub::{GdbStub, SingleThreadStopReason as StopReason};
use tockade_bench::emulator::HaltCause;

use super::debuggee::Debuggee;

/// A halt that is shorter than this, as at a breakpoint whose condition is false, goes unannounced.
const PAUSE: Duration = Duration::from_millis(100);
const WRITE_PATIENCE: Duration = Duration::from_secs(5);

pub struct Session {
    stub: Stub<'static, Debuggee, TcpStream>,
    /// The stub's own connection, which it only writes to.
    stream: TcpStream,
    is_interrupted: bool,
}

impl Session {
    pub fn open(stream: TcpStream, debuggee: &mut Debuggee) -> Option<Self> {
        stream.set_read_timeout(Some(PAUSE)).ok()?;
        stream.set_write_timeout(Some(WRITE_PATIENCE)).ok()?;
        let stub = GdbStub::new(stream.try_clone().ok()?).run_state_machine(debuggee).ok()?;
        Some(Self { stub, stream, is_interrupted: false })
    }

    /// Whether GDB has let the game run. At first it has not, since it expects to find it halted.
    pub fn is_running(&self) -> bool {
        matches!(self.stub, Stub::Running(_))
    }

    /// Whether GDB is waiting for a halt. A connection that has said nothing is not.
    pub fn wants_halt(&self) -> bool {
        self.is_interrupted
    }

    /// Takes what has come while the game ran, without waiting.
    pub fn poll(mut self, debuggee: &mut Debuggee) -> Option<Self> {
        self.stream.set_nonblocking(true).ok()?;
        if !self.is_running() {
            self.is_interrupted = first_byte(|byte| self.stream.peek(byte)).ok()?.is_some();
            return Some(self);
        }
        match self.next_byte().ok()? {
            Some(byte) => self.take(byte, debuggee),
            None => Some(self),
        }
    }

    /// Answers GDB until it lets the game run. `keep_waiting` is asked whenever GDB pauses.
    pub fn serve_halt(
        mut self,
        debuggee: &mut Debuggee,
        mut keep_waiting: impl FnMut() -> bool,
    ) -> Option<Self> {
        self.stream.set_nonblocking(false).ok()?;
        if let Stub::Running(stub) = self.stub {
            self.stub = stub.report_stop(debuggee, stop_reason(debuggee.halt.cause)).ok()?;
        }
        while !self.is_running() {
            match self.next_byte().ok()? {
                Some(byte) => self = self.take(byte, debuggee)?,
                None if keep_waiting() => {}
                None => return None,
            }
        }
        self.is_interrupted = false;
        Some(self)
    }

    /// Has GDB print a line, which it does only while the game runs.
    pub fn say(&mut self, line: &str) {
        if self.is_running() {
            let body = format!("O{}", hex::encode(format!("{line}\n")));
            let checksum = body.bytes().fold(0, u8::wrapping_add);
            _ = write!(self.stream, "${body}#{checksum:02x}");
        }
    }

    /// Tells GDB that the process has ended, so that it keeps its breakpoints for the next.
    pub fn end(self, debuggee: &mut Debuggee) {
        if let Stub::Running(stub) = self.stub {
            _ = stub.report_stop(debuggee, StopReason::Exited(0));
        }
    }

    fn next_byte(&mut self) -> io::Result<Option<u8>> {
        first_byte(|byte| self.stream.read(byte))
    }

    fn take(mut self, byte: u8, debuggee: &mut Debuggee) -> Option<Self> {
        let was_running = self.is_running();
        let stub = match self.stub {
            Stub::Idle(stub) => stub.incoming_data(debuggee, byte),
            Stub::Running(stub) => stub.incoming_data(debuggee, byte),
            Stub::CtrlCInterrupt(_) | Stub::Disconnected(_) => return None,
        };
        self.stub = match stub.ok()? {
            Stub::Disconnected(_) => return None,
            Stub::CtrlCInterrupt(stub) => {
                // One that comes between two steps is the answer to the next.
                let reason = (!was_running).then(|| stop_reason(HaltCause::Request));
                self.is_interrupted = true;
                stub.interrupt_handled(debuggee, reason).ok()?
            }
            stub => stub,
        };
        Some(self)
    }
}

/// `None` if nothing has come yet. The end of the stream is an error.
fn first_byte(read: impl FnOnce(&mut [u8]) -> io::Result<usize>) -> io::Result<Option<u8>> {
    let mut byte = [0];
    match read(&mut byte) {
        Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
        Ok(_) => Ok(Some(byte[0])),
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

fn stop_reason(cause: HaltCause) -> StopReason<u32> {
    match cause {
        HaltCause::Request => StopReason::Signal(Signal::SIGINT),
        HaltCause::Breakpoint => StopReason::SwBreak(()),
        HaltCause::Step => StopReason::DoneStep,
        HaltCause::Fault => StopReason::Signal(Signal::SIGSEGV),
        HaltCause::Panic => StopReason::Signal(Signal::SIGABRT),
    }
}
