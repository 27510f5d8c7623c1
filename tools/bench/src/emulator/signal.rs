//! What crosses a chip's pins: inputs to it and events from it.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tockade_config::{Pin, Port};
use tockade_image::CoreDump;

use super::{Crash, Hit, LinkMode, PhyFault, Probe};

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
    /// Fits a resistor from the pin to the supply, as an I2C bus has.
    PullUp(Pin),
    /// From now on, reading the pin asks the [`Responder`](super::Responder) for its level.
    Consult(Pin),
    /// From now on, a change at this pin ends no [`Promise`](super::Promise). It only saves questions.
    Overlook(Pin),
    /// An I2C part holds SDA low, from the end of any transfer, until the port has pulled SCL low
    /// so many times or the power goes. No clocks lets go at once.
    HoldSda { scl: Pin, sda: Pin, clocks: u32 },
    /// Replaces what is to befall the scan's DMA stream.
    SpoilScan(Option<ScanFault>),
    /// Replaces the chip's defect. A defect of the clocks or the watchdog shows from the next reset.
    Defect(Option<Defect>),
    /// Resets the chip, as if for this cause.
    Reset(ResetCause),
    /// The core does nothing more until it is reset, as in a loop with interrupts masked.
    Hang,
    /// The next privileged instruction reads as `udf`, until a reset.
    Panic,
    /// Switches the supply off in the middle of a flash operation, of which the next is the first.
    /// `seed` chooses how far it gets and what it leaves. Operation 0 calls the cut off.
    CutPower { operation: u32, seed: u32 },
    /// Plugs in an Ethernet cable whose far end offers this mode and all lesser ones, or pulls it.
    Cable(Option<LinkMode>),
    /// Replaces the PHY's fault.
    Phy(Option<PhyFault>),
    /// More bytes for the next of the two below. [`Input::frame`] and [`Input::flood`] make these.
    FramePiece([u8; 8]),
    /// The last bit of a frame arrives.
    Frame { len: u16 },
    /// A frame arrives back to back from now on.
    Flood { len: u16 },
    /// Replaces the first eight bytes of the chip's unique id.
    UniqueId(u64),
    /// Acts as a debug probe would.
    Probe(Probe),
}

/// Something that stays wrong with a chip or its board, through resets and power cuts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defect {
    /// The chip says that it is revision Y.
    OldRevision = 1,
    /// The chip says that it is an STM32F405.
    OtherChip,
    /// The option bytes are as ST ships them.
    NoBrownOutReset,
    /// The voltage detector has tripped.
    LowSupply,
    /// The ST-LINK's 8 MHz is missing.
    NoClockInput,
    /// The flags that give the cause of a reset cannot be cleared.
    StuckResetFlags,
    DeadWatchdog,
    /// The MPU cannot be switched on.
    NoMpu,
    /// The lowest bit of a word of flash cannot be programmed.
    WornFlash,
    /// The random number generator is never ready.
    DeadRng,
    /// The lowest bit of each random byte is 1.
    BiasedRng,
    /// Each odd bit of a random word is the opposite of the bit below it.
    PatternedRng,
    /// Each instruction takes six cycles.
    Slow,
    /// The real-time clock's crystal does not run.
    DeadCrystal,
}

/// What befalls the next word of a scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanFault {
    /// The stream stops with a transfer error.
    Error = 1,
    /// And does so whenever it is started again.
    ErrorAlways,
    /// The stream stays enabled and moves nothing, until it is disabled.
    Stall,
    /// And does so whenever it is started again, until a reset.
    StallUntilReset,
    /// A request is missed: one word is clocked twice, and all the rest are a clock behind.
    WordLost,
    /// The word misses its clock edge, which takes the one before again. The rest are on time.
    WordLate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ResetCause {
    /// By the firmware.
    Requested,
    Watchdog,
    Pin,
    BrownOut,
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
    /// The FMC's writes paused, a millisecond ended, or a read or a [`Signal::Port`] is to follow.
    Bus(BusWrites),
    /// One pass over a DMA buffer ended, or as much of it as came before something else changed.
    Scan(Scan),
    /// The words ceased, and the port keeps the last of them. A [`Signal::Port`] follows if the
    /// cause was a reset or loss of power.
    ScanStopped(PortState),
    /// The Ethernet link came up in this mode, or went down.
    Link(Option<LinkMode>),
    /// The last bit of an Ethernet frame left. It is padded, and has no CRC.
    Frame(Vec<u8>),
    /// Power-on is not reported.
    Reset(ResetCause),
    /// An [`Input::CutPower`] has switched the supply off.
    PowerCut,
    /// See [`Probe::Watch`].
    Reached(Hit),
    /// A process has crashed, or may be about to be found hung. The dump has its stack.
    Crashed(Crash, Arc<CoreDump>),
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

/// How the FMC reaches a part on its 16-bit bus, whose strobes and data all have their pins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BusRoute {
    /// Low during each cycle.
    pub select: Pin,
    /// Bit `n` of an address is the level of pin `n` here.
    pub address_pins: Vec<Pin>,
    /// How long the strobe is low, and the least for which it is then high.
    pub low: Duration,
    pub high: Duration,
}

impl BusRoute {
    /// Nothing if the pin carries no address line.
    pub fn is_high(&self, address: u32, pin: Pin) -> Option<bool> {
        self.address_pins.iter().position(|it| *it == pin).map(|bit| address >> bit & 1 == 1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BusWrites {
    pub route: BusRoute,
    pub start: Duration,
    /// Never empty.
    pub runs: Vec<BusRun>,
}

/// The same word, written to the same address so many times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BusRun {
    pub address: u32,
    pub word: u16,
    pub count: u32,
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
