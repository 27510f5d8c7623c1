//! Shares the serial port. The loader sees every byte first, and passes on those for the console.

use core::cell::{Cell, RefCell};
use core::fmt;

use heapless::Deque;
use tockade_hil::Serial;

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

    pub(crate) fn is_taken(&self) -> bool {
        self.is_taken.get()
    }

    pub(crate) fn set_taken(&self, is_taken: bool) {
        self.is_taken.set(is_taken);
    }

    pub(crate) fn room(&self) -> usize {
        self.serial.borrow().room()
    }

    pub(crate) fn send(&self, bytes: &[u8]) -> usize {
        self.serial.borrow_mut().send(bytes)
    }

    pub(crate) fn receive(&self) -> Option<u8> {
        self.serial.borrow_mut().receive()
    }

    /// Queues a byte for the console. If the queue is full the byte is lost, as in a UART.
    pub(crate) fn pass_on(&self, byte: u8) {
        self.typed.borrow_mut().push_back(byte).ok();
    }
}

impl<S: Serial> fmt::Write for &Port<S> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.send(text.as_bytes());
        Ok(())
    }

    /// The loader prints only ASCII, so no UTF-8 encoding is needed.
    fn write_char(&mut self, character: char) -> fmt::Result {
        self.send(&[character as u8]);
        Ok(())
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
        if self.0.is_taken() { bytes.len() } else { self.0.send(bytes) }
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
