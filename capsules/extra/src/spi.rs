//! Support for every capsule on a full-duplex SPI bus: exchanges with a timeout.

use core::task::Poll;

use tockade_exhibit::Context;
use tockade_hil::SpiBus;
use tockade_kernel::{Instant, Micros};

use crate::wait::wait_until;

/// How far an exchange may overrun its expected time before it is aborted.
const GRACE: Micros = Micros::from_millis(10);
const RETRY_PAUSE: Micros = Micros(10);

pub struct Link<B> {
    bus: B,
    len: usize,
    due: Instant,
}

impl<B: SpiBus> Link<B> {
    pub fn new(bus: B) -> Self {
        Self { bus, len: 0, due: Instant(0) }
    }

    /// Sends `len` bytes, which `fill` supplies. Call this only when [`poll`](Self::poll) is ready.
    pub fn start(&mut self, len: usize, hz: u32, context: &Context, fill: impl FnOnce(&mut [u8])) {
        if let Some(buffer) = self.bus.buffer() {
            fill(&mut buffer[..len]);
            let wire_time = self.bus.exchange(len, hz);
            (self.len, self.due) = (len, context.now() + wire_time);
        }
    }

    /// Ready when the last exchange has ended, and requests a service for that time. An exchange
    /// that hangs is aborted, and counts as having received nothing.
    pub fn poll(&mut self, context: &mut Context) -> Poll<()> {
        let now = context.now();
        if now < self.due {
            return wait_until(self.due, context);
        }
        if self.bus.buffer().is_none() {
            if now < self.due + GRACE {
                return wait_until(now + RETRY_PAUSE, context);
            }
            self.bus.abort();
            self.len = 0;
        }
        Poll::Ready(())
    }

    /// What came back in the last exchange.
    pub fn heard(&mut self) -> &[u8] {
        self.bus.buffer().map_or(&[], |buffer| &buffer[..self.len])
    }
}
