//! Shares the serial port. The loader sees every byte first, and passes on those for the console.

use core::cell::{Cell, RefCell};

use heapless::Deque;
use tockade_hil::Serial;

use crate::Line;

pub struct Port<S> {
    is_taken: Cell<bool>,
    queue_bytes: usize,
    serial: RefCell<S>,
    /// Bytes for the console. Left in the port's own queue, they would block a client's bytes
    /// whenever an attached app reads nothing.
    typed: RefCell<Deque<u8, 1024>>,
}

impl<S: Serial> Port<S> {
    /// `serial` has nothing queued yet.
    pub fn new(serial: S) -> Self {
        Self {
            queue_bytes: serial.room(),
            serial: RefCell::new(serial),
            typed: RefCell::new(Deque::new()),
            is_taken: Cell::new(false),
        }
    }

    /// Returns the console's view of the port. The console must be serviced after the loader.
    pub fn lend(&self) -> Lent<'_, S> {
        Lent(self)
    }
}

impl<S: Serial> Line for Port<S> {
    fn is_taken(&self) -> bool {
        self.is_taken.get()
    }

    fn set_taken(&self, is_taken: bool) {
        self.is_taken.set(is_taken);
    }

    fn room(&self) -> usize {
        self.serial.borrow().room()
    }

    fn send(&self, bytes: &[u8]) {
        self.serial.borrow_mut().send(bytes);
    }

    fn receive(&self) -> Option<u8> {
        self.serial.borrow_mut().receive()
    }

    /// If the console's queue is full the byte is lost, as in a UART.
    fn pass_on(&self, byte: u8) {
        self.typed.borrow_mut().push_back(byte).ok();
    }
}

/// The port as the console sees it. While a client has the port, the console's output is accepted
/// and discarded, so that no app blocks on a write.
pub struct Lent<'a, S>(&'a Port<S>);

impl<S: Serial> Serial for Lent<'_, S> {
    fn room(&self) -> usize {
        if self.0.is_taken() { self.0.queue_bytes } else { self.0.room() }
    }

    fn send(&mut self, bytes: &[u8]) -> usize {
        if self.0.is_taken() { bytes.len() } else { self.0.serial.borrow_mut().send(bytes) }
    }

    fn is_idle(&self) -> bool {
        self.0.serial.borrow().is_idle()
    }

    fn receive(&mut self) -> Option<u8> {
        self.0.typed.borrow_mut().pop_front()
    }

    fn take_losses(&mut self) -> u32 {
        self.0.serial.borrow_mut().take_losses()
    }

    fn set_baud(&mut self, baud: u32) {
        self.0.serial.borrow_mut().set_baud(baud);
    }
}
