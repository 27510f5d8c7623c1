//! Bytes on their way to the module, timed so that it never takes them for its `+++`.

use heapless::Deque;
use tockade_abi::ErrorCode;
use tockade_kernel::hil::Serial;
use tockade_kernel::{Instant, Micros};

use super::port::Port;
use super::setup::GUARD;

/// The module may take this for a guard time, and is sure to take [`LONG_PAUSE`] for one.
const SHORT_PAUSE: Micros = Micros(GUARD.0 / 2);
const LONG_PAUSE: Micros = Micros(GUARD.0 * 2);

#[derive(Default)]
pub struct Outbox {
    bytes: Deque<u8, 256>,
    /// Whether the wire last carried a pause and then `+`, and whether a pause and then `++`.
    opening: [bool; 2],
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
    /// A pause, `+++` and a pause put the module in command mode. So the third `+` after a pause
    /// waits for a byte to follow it, or until it is too late to belong with the other two.
    pub fn flush(&mut self, port: &mut Port<impl Serial>, now: Instant) -> Instant {
        while let Some(&byte) = self.bytes.front()
            && port.serial.room() > 0
        {
            let (is_plus, [one_plus, two_pluses]) = (byte == b'+', self.opening);
            let pause = now - port.quiet_from();
            if is_plus && two_pluses && self.bytes.len() == 1 && pause < LONG_PAUSE {
                return port.quiet_from() + LONG_PAUSE;
            }
            self.opening = [is_plus && pause >= SHORT_PAUSE, is_plus && one_plus];
            port.write(&[byte], now);
            self.bytes.pop_front();
        }
        Instant::NEVER
    }
}
