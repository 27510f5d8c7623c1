//! Console input for apps. Only the foreground app gets input, and only after `attach`.

use heapless::Deque;
use tockade_abi::driver::console;
use tockade_abi::{Driver, ErrorCode};
use tockade_exhibit::Context;
use tockade_kernel::{Grant, ProcessId};

/// This is Tock's limit too.
const LONGEST_READ: usize = 64;
const TYPE_AHEAD_BYTES: usize = 256;

#[derive(Default)]
pub struct Readers {
    reads: Grant<Option<Read>>,
    typed_ahead: Deque<u8, TYPE_AHEAD_BYTES>,
}

struct Read {
    wanted: usize,
    received: usize,
}

impl Readers {
    pub fn start(
        &mut self,
        process: ProcessId,
        len: usize,
        context: &mut Context,
    ) -> Result<(), ErrorCode> {
        let idle @ None = self.reads.enter(process) else { return Err(ErrorCode::Busy) };
        match len.min(context.read_write(process, Driver::Console, console::ALLOW_INPUT).len()) {
            0 => announce(process, 0, 0, context),
            wanted @ ..=LONGEST_READ => *idle = Some(Read { wanted, received: 0 }),
            _ => return Err(ErrorCode::Invalid),
        }
        Ok(())
    }

    pub fn abort(&mut self, process: ProcessId, context: &mut Context) {
        if let Some(read) = self.reads.enter(process).take() {
            announce(process, ErrorCode::Cancel as u32, read.received, context);
        }
    }

    /// Keeps a byte for the foreground's next read.
    pub fn hold(&mut self, byte: u8) {
        // Drop the byte if the queue is full: the port must keep draining so that Ctrl-] is seen.
        let _ = self.typed_ahead.push_back(byte);
    }

    pub fn discard_held(&mut self) {
        self.typed_ahead.clear();
    }

    pub fn deliver(&mut self, context: &mut Context) {
        let Some(process) = context.shared.foreground() else { return };
        let pending = self.reads.enter(process);
        let Some(read) = pending else { return };

        let buffer = context.read_write(process, Driver::Console, console::ALLOW_INPUT);
        let wanted = read.wanted.min(buffer.len());
        for cell in buffer.get_mut(read.received..wanted).unwrap_or_default() {
            let Some(byte) = self.typed_ahead.pop_front() else { return };
            *cell = byte;
            read.received += 1;
        }
        let status = if wanted < read.wanted { ErrorCode::Size as u32 } else { 0 };
        announce(process, status, wanted, context);
        *pending = None;
    }
}

fn announce(process: ProcessId, status: u32, count: usize, context: &mut Context) {
    context.upcall(process, Driver::Console, console::UPCALL_READ, [status, count as u32, 0]);
}
