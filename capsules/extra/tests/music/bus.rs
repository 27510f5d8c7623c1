//! A two-way SPI bus to a part that answers byte by byte.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use tockade_harness::Clock;
use tockade_hil::{OutputPin, SpiBus};
use tockade_kernel::{Instant, Micros};

pub trait Part {
    fn trade(&mut self, byte: u8, hz: u32) -> u8;
}

pub struct Bus<P> {
    clock: Clock,
    part: Rc<RefCell<P>>,
    buffer: Vec<u8>,
    free_at: Rc<Cell<Instant>>,
    /// The next exchange never ends.
    pub hangs: Rc<Cell<bool>>,
}

impl<P> Bus<P> {
    pub fn new(clock: &Clock, part: &Rc<RefCell<P>>, bytes: usize) -> Self {
        let (clock, part, buffer) = (clock.clone(), part.clone(), vec![0xEE; bytes]);
        Self { clock, part, buffer, free_at: Rc::default(), hangs: Rc::default() }
    }

    /// One of the part's other inputs, which must keep still during an exchange.
    pub fn wire(&self, set: fn(&mut P, bool)) -> Wire<P> {
        Wire {
            clock: self.clock.clone(),
            part: self.part.clone(),
            free_at: self.free_at.clone(),
            set,
        }
    }
}

impl<P: Part> SpiBus for Bus<P> {
    fn buffer(&mut self) -> Option<&mut [u8]> {
        (self.clock.now() >= self.free_at.get()).then_some(&mut self.buffer)
    }

    fn exchange(&mut self, len: usize, most_hz: u32) -> Micros {
        // As the chip divides its clock.
        let hz = (1..=8).map(|halvings| 42_000_000 >> halvings).find(|&hz| hz <= most_hz).unwrap();
        let part = self.part.clone();
        let bytes = &mut self.buffer().expect("the bus is free")[..len];
        bytes.iter_mut().for_each(|byte| *byte = part.borrow_mut().trade(*byte, hz));
        let wire_time = Micros(len as u64 * 8_000_000 / u64::from(hz));
        // Real DMA takes a moment to start.
        let end = self.clock.now() + wire_time + Micros(2);
        self.free_at.set(if self.hangs.take() { Instant::NEVER } else { end });
        wire_time
    }

    fn abort(&mut self) {
        self.free_at.set(self.clock.now());
    }
}

pub struct Wire<P> {
    clock: Clock,
    part: Rc<RefCell<P>>,
    free_at: Rc<Cell<Instant>>,
    set: fn(&mut P, bool),
}

impl<P> OutputPin for Wire<P> {
    fn set_high(&mut self, high: bool) {
        assert!(self.clock.now() >= self.free_at.get(), "a wire moved during an exchange");
        (self.set)(&mut self.part.borrow_mut(), high);
    }
}
