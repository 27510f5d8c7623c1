//! Bytes on their way to the module, timed so that it never takes them for its `+++`.

use core::iter;

use heapless::Deque;
use tockade_abi::ErrorCode;
use tockade_hil::Serial;
use tockade_kernel::{Instant, Micros};

use super::port::Port;
use super::setup::GUARD;

/// The module may take this for a guard time, and is sure to take [`LONG_PAUSE`] for one.
const SHORT_PAUSE: Micros = Micros(GUARD.0 / 2);
const LONG_PAUSE: Micros = Micros(GUARD.0 * 2);

#[derive(Default)]
pub struct Outbox {
    bytes: Deque<u8, 256>,
    knock: Knock,
}

impl Outbox {
    /// Takes all or none.
    pub fn push(&mut self, bytes: impl Iterator<Item = u8> + Clone) -> Result<(), ErrorCode> {
        if bytes.clone().count() > self.bytes.capacity() - self.bytes.len() {
            return Err(ErrorCode::Busy);
        }
        self.bytes.extend(bytes);
        Ok(())
    }

    /// Says how many bytes were waiting.
    pub fn clear(&mut self) -> u32 {
        let count = self.bytes.len();
        self.bytes.clear();
        count as u32
    }

    /// Sends what it can, and says when to come back if the port's interrupt will not.
    ///
    /// A pause, `+++` and a pause put the module in command mode. So the wire never falls silent
    /// on a third `+`: that waits for bytes to follow it, or until it is too late to be a third.
    pub fn flush(&mut self, port: &mut Port<impl Serial>, now: Instant) -> Instant {
        let pause = now - port.quiet_from();
        let mut knock = if pause < LONG_PAUSE { self.knock } else { Knock::default() };
        let (ready, mut safe) = (self.bytes.len().min(port.serial.room()), 0);
        for (count, &byte) in (1..=ready).zip(&self.bytes) {
            knock = knock.then(byte, count == 1 && pause >= SHORT_PAUSE);
            if !knock.may_be_whole() {
                (safe, self.knock) = (count, knock);
            }
        }
        for byte in iter::from_fn(|| self.bytes.pop_front()).take(safe) {
            port.write(&[byte], now);
        }
        if safe < ready { port.quiet_from() + LONG_PAUSE } else { Instant::NEVER }
    }
}

/// How much of its `+++` the module may think it has had: bit 0 for one sign, bit 1 for two, and
/// bit 2 for all. Several can be set, since it may or may not have heeded a pause.
#[derive(Clone, Copy, Default)]
struct Knock(u8);

impl Knock {
    fn then(self, byte: u8, is_after_pause: bool) -> Self {
        Self(if byte == b'+' { self.0 << 1 | u8::from(is_after_pause) } else { 0 })
    }

    fn may_be_whole(self) -> bool {
        self.0 & 0b100 != 0
    }
}
