//! Apps' output. Each app in turn has the port for one line, even one made of several writes.

use tockade_abi::driver::console;
use tockade_abi::{Driver, ErrorCode};
use tockade_exhibit::Context;
use tockade_hil::Serial;
use tockade_kernel::{Grant, Instant, Micros, ProcessId};

use super::terminal::Terminal;

const TURN_BYTES: usize = 128;
/// How long other writers wait for the rest of a line. The line's writer can be pre-empted twice.
const TURN_TIME: Micros = Micros::from_millis(25);

#[derive(Default)]
pub struct Writers {
    turn: Option<Turn>,
    /// Where in the process table the search for the next writer starts.
    next_index: usize,
    writes: Grant<Option<Write>>,
}

struct Write {
    wanted: usize,
    sent: usize,
}

struct Turn {
    owner: ProcessId,
    bytes_left: usize,
    ends: Instant,
}

impl Writers {
    pub fn start(&mut self, process: ProcessId, wanted: usize) -> Result<(), ErrorCode> {
        let idle @ None = self.writes.enter(process) else { return Err(ErrorCode::Busy) };
        *idle = Some(Write { wanted, sent: 0 });
        Ok(())
    }

    /// Says whether any app has something to write.
    pub fn start_turn(&mut self, context: &mut Context) -> bool {
        let place = |process: ProcessId| process.index().wrapping_sub(self.next_index);
        let mut first = None;
        self.writes.each(context, |process, write, _| {
            if write.is_some() && first.is_none_or(|first| place(process) < place(first)) {
                first = Some(process);
            }
        });
        let Some(owner) = first else { return false };
        self.next_index = owner.index() + 1;
        self.turn = Some(Turn { owner, bytes_left: TURN_BYTES, ends: context.now() + TURN_TIME });
        true
    }

    /// Carries on with the turn that is under way, if any, and says whether the port is free.
    pub fn finish_turn(
        &mut self,
        terminal: &mut Terminal<impl Serial>,
        context: &mut Context,
    ) -> bool {
        if self.turn.as_ref().is_some_and(|turn| !context.is_alive(turn.owner)) {
            self.turn = None;
        }
        let Some(turn) = &mut self.turn else { return true };

        let pending = self.writes.enter(turn.owner);
        if let Some(write) = pending
            && turn.send(write, terminal, context)
        {
            // Tock gives the count first. libtock-c looks for it second.
            let count = write.sent as u32;
            context.upcall(turn.owner, Driver::Console, console::UPCALL_WRITTEN, [count, count, 0]);
            *pending = None;
        }

        if turn.bytes_left == 0 || pending.is_none() && context.now() >= turn.ends {
            self.turn = None;
        } else if pending.is_none() {
            context.wake_at(turn.ends);
        }
        self.turn.is_none()
    }
}

impl Turn {
    /// Returns whether the write is complete. The app may have shrunk its buffer since the start.
    fn send(
        &mut self,
        write: &mut Write,
        terminal: &mut Terminal<impl Serial>,
        context: &Context,
    ) -> bool {
        let buffer = context.read_only(self.owner, Driver::Console, console::ALLOW_OUTPUT);
        let Some(rest @ [_, ..]) = buffer.get(write.sent..write.wanted.min(buffer.len())) else {
            return true;
        };
        let mut piece = &rest[..rest.len().min(self.bytes_left)];
        if let Some(line_end) = piece.iter().position(|&byte| byte == b'\n') {
            piece = &piece[..=line_end];
            self.bytes_left = piece.len();
        }
        let sent = terminal.relay(piece);
        self.bytes_left -= sent;
        write.sent += sent;
        sent == rest.len()
    }
}
