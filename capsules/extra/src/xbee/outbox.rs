//! Bytes on their way to the module, timed so that data is never mistaken for the `+++` escape.

use core::iter;

use heapless::Deque;
use tockade_abi::ErrorCode;
use tockade_hil::Serial;
use tockade_kernel::{Instant, Micros};

use super::port::Port;
use super::setup::GUARD;

/// The module may treat a pause this long as a guard time. It always treats [`LONG_PAUSE`] as one.
const SHORT_PAUSE: Micros = Micros(GUARD.0 / 2);
const LONG_PAUSE: Micros = Micros(GUARD.0 * 2);

#[derive(Default)]
pub struct Outbox {
    bytes: Deque<u8, 256>,
    escape: EscapeProgress,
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

    /// Sends what it can, and returns when to call again if the port's interrupt will not prompt
    /// that.
    ///
    /// A pause, `+++` and a pause put the module in command mode. So a third `+` is never the last
    /// byte sent. That `+` is held until more bytes follow, or until the escape has timed out.
    pub fn flush(&mut self, port: &mut Port<impl Serial>, now: Instant) -> Instant {
        let pause = now - port.quiet_from();
        let mut escape = if pause < LONG_PAUSE { self.escape } else { EscapeProgress::default() };
        let (ready, mut safe) = (self.bytes.len().min(port.serial.room()), 0);
        for (count, &byte) in (1..=ready).zip(&self.bytes) {
            escape = escape.then(byte, count == 1 && pause >= SHORT_PAUSE);
            if !escape.may_be_whole() {
                (safe, self.escape) = (count, escape);
            }
        }
        for byte in iter::from_fn(|| self.bytes.pop_front()).take(safe) {
            port.write(&[byte], now);
        }
        if safe < ready { port.quiet_from() + LONG_PAUSE } else { Instant::NEVER }
    }
}

/// How much of `+++` the module may have counted: bit 0 for one sign, bit 1 for two, and bit 2 for
/// all three. Several bits can be set, since a short pause may or may not have counted.
#[derive(Clone, Copy, Default)]
struct EscapeProgress(u8);

impl EscapeProgress {
    fn then(self, byte: u8, is_after_pause: bool) -> Self {
        Self(if byte == b'+' { self.0 << 1 | u8::from(is_after_pause) } else { 0 })
    }

    fn may_be_whole(self) -> bool {
        self.0 & 0b100 != 0
    }
}
