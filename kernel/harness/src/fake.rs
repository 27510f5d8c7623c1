//! Fake hardware. Clones are the same part, so a test keeps one and gives the capsule another.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use tockade_hil as hil;
use tockade_kernel::{Instant, Micros};

use crate::{Clock, InterruptLine};

/// Starts low.
#[derive(Clone, Default)]
pub struct Pin(Rc<Cell<bool>>);

impl Pin {
    pub fn set(&self, high: bool) {
        self.0.set(high);
    }

    pub fn get(&self) -> bool {
        self.0.get()
    }
}

impl hil::InputPin for Pin {
    fn is_high(&self) -> bool {
        self.get()
    }
}

impl hil::OutputPin for Pin {
    fn set_high(&mut self, high: bool) {
        self.set(high);
    }
}

/// Starts as a dead converter.
#[derive(Clone, Default)]
pub struct Analog {
    counts: Rc<Cell<Option<u16>>>,
    conversions: Rc<Cell<usize>>,
}

impl Analog {
    pub fn set(&self, counts: impl Into<Option<u16>>) {
        self.counts.set(counts.into());
    }

    pub fn conversions(&self) -> usize {
        self.conversions.get()
    }
}

impl hil::AnalogInput for Analog {
    fn sample(&self) -> Option<u16> {
        self.conversions.update(|count| count + 1);
        self.counts.get()
    }
}

/// Gives the bytes 1 to 255 over and over, so that a test can see each one's place, and is ready
/// at every other poll.
#[derive(Clone, Default)]
pub struct Entropy {
    polls: Rc<Cell<usize>>,
    broken: Rc<Cell<bool>>,
}

impl Entropy {
    pub fn polls(&self) -> usize {
        self.polls.get()
    }

    pub fn set_broken(&self, broken: bool) {
        self.broken.set(broken);
    }
}

impl hil::Entropy for Entropy {
    fn take_word(&mut self) -> Option<u32> {
        let poll = self.polls.replace(self.polls() + 1);
        let bytes = [0, 1, 2, 3].map(|byte| ((poll / 2 * 4 + byte) % 255 + 1) as u8);
        (poll % 2 == 1 && !self.broken.get()).then(|| u32::from_le_bytes(bytes))
    }
}

/// What a Linux serial port sends back by default, with ECHO, ICRNL, ONLCR and ECHOCTL set.
pub fn linux_echo(received: &[u8]) -> Vec<u8> {
    let echo = |&byte: &u8| match byte {
        b'\r' | b'\n' => b"\r\n".to_vec(),
        _ if byte.is_ascii_control() && byte != b'\t' => vec![b'^', byte ^ 0x40],
        _ => vec![byte],
    };
    received.iter().flat_map(echo).collect()
}

/// A port at 115200 baud. It interrupts only when [`hil::Serial`] promises to.
#[derive(Clone)]
pub struct Serial {
    clock: Clock,
    send_queue_bytes: usize,
    drained: InterruptLine,
    arrived: InterruptLine,
    sending: Rc<RefCell<Wire>>,
    receiving: Rc<RefCell<Wire>>,
    reception: Rc<Cell<hil::Reception>>,
}

/// Bytes, each with the time at which it has crossed.
#[derive(Default)]
struct Wire(VecDeque<(Instant, u8)>);

impl Wire {
    fn put(&mut self, byte: u8, now: Instant) -> Instant {
        let free = self.0.back().map_or(now, |&(crossed, _)| crossed.max(now));
        self.0.push_back((free + Serial::BYTE_TIME, byte));
        free + Serial::BYTE_TIME
    }

    fn take(&mut self, now: Instant) -> Option<u8> {
        self.0.pop_front_if(|(crossed, _)| *crossed <= now).map(|(_, byte)| byte)
    }

    fn waiting_after(&self, when: Instant) -> usize {
        self.0.len() - self.0.partition_point(|&(crossed, _)| crossed <= when)
    }
}

impl Serial {
    pub const BYTE_TIME: Micros = Micros(87);

    pub fn new(clock: &Clock, send_queue_bytes: usize) -> Self {
        Self {
            clock: clock.clone(),
            send_queue_bytes,
            drained: clock.interrupt_line(),
            arrived: clock.interrupt_line(),
            sending: Rc::default(),
            receiving: Rc::default(),
            reception: Rc::default(),
        }
    }

    /// The bytes arrive back to back, as time passes.
    pub fn type_in(&self, bytes: impl AsRef<[u8]>) {
        for &byte in bytes.as_ref() {
            self.arrived.raise_at(self.receiving.borrow_mut().put(byte, self.clock.now()));
        }
    }

    /// The receiver has just made this of the line.
    pub fn note_reception(&self, reception: hil::Reception) {
        self.reception.set(reception);
        self.arrived.raise_at(self.clock.now());
    }

    /// What has crossed the wire since the last call.
    pub fn take_output(&self) -> Vec<u8> {
        std::iter::from_fn(|| self.sending.borrow_mut().take(self.clock.now())).collect()
    }

    pub fn take_text(&self) -> String {
        String::from_utf8_lossy(&self.take_output()).into_owned()
    }
}

impl hil::Serial for Serial {
    fn room(&self) -> usize {
        // The byte in the shift register has left the queue.
        let queued = self.sending.borrow().waiting_after(self.clock.now() + Self::BYTE_TIME);
        self.send_queue_bytes - queued
    }

    fn send(&mut self, bytes: &[u8]) -> usize {
        let taken = &bytes[..bytes.len().min(self.room())];
        let mut wire = self.sending.borrow_mut();
        if let Some(done) = taken.iter().map(|&byte| wire.put(byte, self.clock.now())).max() {
            self.drained.cancel();
            self.drained.raise_at(Instant(done.0 - Self::BYTE_TIME.0));
        }
        taken.len()
    }

    fn is_idle(&self) -> bool {
        self.sending.borrow().waiting_after(self.clock.now()) == 0
    }

    fn receive(&mut self) -> Option<u8> {
        self.receiving.borrow_mut().take(self.clock.now())
    }

    fn take_losses(&mut self) -> u32 {
        0
    }

    fn take_reception(&mut self) -> hil::Reception {
        self.reception.take()
    }

    fn set_baud(&mut self, _baud: u32) {}
}
