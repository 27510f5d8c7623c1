//! A VS1053's wires: its registers, its data input and DREQ.
//!
//! DREQ is polled. It rises whenever the decoder's 2048-byte FIFO has room for 32 bytes, so an
//! interrupt would come for every 32 bytes, whereas an occasional poll finds room for hundreds.

use core::task::{Poll, ready};

use tockade_exhibit::Context;
use tockade_hil::{InputPin, OutputPin, SpiBus};
use tockade_kernel::{Instant, Micros};

use crate::spi::Link;
use crate::wait::{reach, wait_until};

/// What the decoder has room for while DREQ is high.
pub const CHUNK_BYTES: usize = 32;

// A seventh and a quarter of the crystal's rate, which are safe even after a brown-out.
const REGISTER_HZ: u32 = 1_750_000;
const DATA_HZ: u32 = 3_000_000;

const WRITE: u8 = 2;
const READ: u8 = 3;

/// The FIFO lasts 10 ms at 48 kHz in 16-bit stereo.
const LOOK_PERIOD: Micros = Micros::from_millis(4);
/// From the start of a write to a register until DREQ has surely fallen, if it is going to.
const WRITE_TIME: Micros = Micros(100);
const LONGEST_BUSY: Micros = Micros::from_millis(1000);

#[derive(Clone, Copy)]
pub enum Register {
    Mode = 0x0,
    Status = 0x1,
    Clock = 0x3,
    Memory = 0x6,
    MemoryAddress = 0x7,
    /// This register reads zero until the decoder has found audio in a file.
    Format = 0x9,
    Volume = 0xB,
}

/// The outputs are active low.
pub struct Pins<I, O> {
    pub xcs: O,
    pub xdcs: O,
    pub dreq: I,
    pub reset: O,
}

pub struct Stuck;

pub struct Port<B, I, O> {
    link: Link<B>,
    pins: Pins<I, O>,
    next_look: Instant,
    busy_since: Option<Instant>,
}

impl<B: SpiBus, I: InputPin, O: OutputPin> Port<B, I, O> {
    pub fn new(bus: B, pins: Pins<I, O>) -> Self {
        Self { link: Link::new(bus), pins, next_look: Instant(0), busy_since: None }
    }

    /// Ready when the last exchange and any pause are over.
    pub fn poll_idle(&mut self, context: &mut Context) -> Poll<()> {
        ready!(reach(self.next_look, context));
        ready!(self.link.poll(context));
        self.pins.xcs.set_high(true);
        self.pins.xdcs.set_high(true);
        Poll::Ready(())
    }

    /// Ready when the decoder can take a register access or a chunk of data. The port must be idle.
    pub fn poll_request(&mut self, context: &mut Context) -> Poll<Result<(), Stuck>> {
        if self.is_requesting() {
            self.busy_since = None;
            return Poll::Ready(Ok(()));
        }
        let now = context.now();
        if now - *self.busy_since.get_or_insert(now) >= LONGEST_BUSY {
            return Poll::Ready(Err(Stuck));
        }
        self.pause(LOOK_PERIOD, context);
        wait_until(self.next_look, context)
    }

    pub fn is_requesting(&self) -> bool {
        self.pins.dreq.is_high()
    }

    pub fn pause(&mut self, length: Micros, context: &Context) {
        self.next_look = context.now() + length;
    }

    pub fn hold_in_reset(&mut self, is_held: bool) {
        self.pins.reset.set_high(!is_held);
        self.busy_since = None;
    }

    pub fn write(&mut self, register: Register, value: u16, context: &Context) {
        self.access(WRITE, register, value, context);
        self.pause(WRITE_TIME, context);
    }

    /// Starts reading a register. The [`answer`](Self::answer) is valid when the port is next idle.
    pub fn ask(&mut self, register: Register, context: &Context) {
        self.access(READ, register, 0, context);
    }

    pub fn answer(&mut self) -> u16 {
        self.link.heard().last_chunk().map_or(0, |&bytes| u16::from_be_bytes(bytes))
    }

    /// At most [`CHUNK_BYTES`].
    pub fn send(&mut self, data: &[u8], context: &Context) {
        self.pins.xdcs.set_high(false);
        self.link.start(data.len(), DATA_HZ, context, |bytes| bytes.copy_from_slice(data));
    }

    fn access(&mut self, operation: u8, register: Register, value: u16, context: &Context) {
        let [high, low] = value.to_be_bytes();
        let message = [operation, register as u8, high, low];
        self.pins.xcs.set_high(false);
        self.link
            .start(message.len(), REGISTER_HZ, context, |bytes| bytes.copy_from_slice(&message));
    }
}
