//! What crosses a chip's pins: inputs to it and events from it.

use std::sync::Arc;
use std::time::Duration;

use tockade_config::{Pin, Port};

/// What one side does to a wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    Low,
    High,
    /// Not driven, so pull resistors decide.
    Open,
}

/// Something that the outside world does to a node. Levels and voltages hold until they are
/// changed, through resets and power cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// Switches the supply on or off.
    Power(bool),
    /// A pin named here counts as wired: reading it draws a complaint if it is not an input, or
    /// is open with no pull.
    Pin { pin: Pin, level: Level },
    /// A voltage, from 0 for ground to 4095 for the supply.
    Analog { pin: Pin, counts: u16 },
    /// A byte whose stop bit ends now. The sender spaces its bytes by the baud rate: one that
    /// arrives before the last was read is an overrun, and is lost. At a rate that the
    /// port is not set to, the chip gets what its receiver would make of the bits.
    Uart { pin: Pin, byte: u8, baud: u32 },
}

/// Something that a node did.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// Virtual time since [`load`](super::Emulator::load).
    pub at: Duration,
    /// The node's place in the list that was loaded.
    pub node: usize,
    pub signal: Signal,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    /// The chip changed how it drives some pin of a port. Changes made by a running scan are in
    /// [`Signal::Scan`] alone. Every pin is undriven at power-on, after a reset and while off.
    Port(PortState),
    /// A byte's stop bit ended. The rate is what the clock tree and the divider really give.
    Uart { pin: Pin, byte: u8, baud: u32 },
    /// What a timer does to a pin from now on. Every pin starts as `Steady(Open)`, and is that
    /// again once no timer drives it. A running scan's clock is in [`Signal::Scan`] alone.
    Pwm { pin: Pin, wave: Wave },
    /// A timer's pin fell after being high for a time that no [`Wave::Pulses`] had promised:
    /// a pulse was cut or stretched, or a steady high ended.
    OddPulse { pin: Pin, high: Duration },
    /// An SPI master fell idle, or a [`Signal::Port`] is about to follow.
    Spi(Burst),
    /// One pass over a DMA buffer ended, or as much of it as came before something else changed.
    Scan(Scan),
    /// The words ceased, and the port keeps the last of them. A [`Signal::Port`] follows if the
    /// cause was a reset or loss of power.
    ScanStopped(PortState),
    /// The firmware reset the chip. Power-on is not reported.
    Reset,
    /// The firmware did something that would go wrong on silicon. Each text comes once a load.
    Complaint(String),
}

/// A port's sixteen outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PortState {
    pub port: Port,
    /// The pins that the output register drives.
    pub driven: u16,
    /// Those of them that are high.
    pub high: u16,
}

impl PortState {
    pub fn level(self, number: u8) -> Level {
        match (self.driven >> number & 1, self.high >> number & 1) {
            (0, _) => Level::Open,
            (_, 0) => Level::Low,
            _ => Level::High,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wave {
    Steady(Level),
    /// The first whole pulse rises at `first`, which is now or within a period.
    Pulses {
        first: Duration,
        period: Duration,
        high: Duration,
    },
}

/// Whole bytes that an SPI master sent with no gap, highest bit first.
///
/// A change at any port divides a burst. The rest then has a `start` equal to this part's
/// [`end`](Self::end), and before that change if a byte was on its way.
#[derive(Clone, Debug, PartialEq)]
pub struct Burst {
    /// None if no pin carries the clock, as for a strip of LEDs.
    pub clock: Option<Pin>,
    pub data: Pin,
    /// 0 to 3: twice CPOL, plus CPHA.
    pub mode: u8,
    pub start: Duration,
    pub bit_ns: f64,
    /// Never empty.
    pub bytes: Vec<u8>,
}

impl Burst {
    /// When the last bit ended, to within a nanosecond.
    pub fn end(&self) -> Duration {
        self.start + Duration::from_nanos((8.0 * self.bytes.len() as f64 * self.bit_ns) as u64)
    }
}

/// Words that a timer paced to a port. Word `n` is on the pins for one period from
/// `start + n * period`, and the clock's rising edge at the end of that period samples it.
#[derive(Clone, Debug, PartialEq)]
pub struct Scan {
    pub port: Port,
    /// The bits of each word that reach a pin.
    pub driven: u16,
    /// The pin that carries the pacing timer's clock. With none, the emulator has complained.
    pub clock: Option<Pin>,
    pub start: Duration,
    pub period_ns: f64,
    /// Never empty.
    pub words: Arc<[u16]>,
    /// The words equal those of this node's previous span, and share their allocation.
    pub repeat: bool,
}

impl Scan {
    /// When word `index` reached the pins.
    pub fn time_of(&self, index: usize) -> Duration {
        self.start + Duration::from_nanos((index as f64 * self.period_ns).round() as u64)
    }
}
