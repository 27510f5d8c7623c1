//! The hardware interface layer (HIL): the traits through which capsules use a chip's peripherals.
//!
//! No method waits for the outside world, and hardware never calls back. A peripheral that has news
//! interrupts, the kernel [services](tockade_kernel::Capsule::service) the capsules that may own it,
//! and each asks its own peripherals what has happened.

#![no_std]
#![forbid(unsafe_code)]

use tockade_abi::time::Time;
use tockade_kernel::Micros;

pub trait InputPin {
    fn is_high(&self) -> bool;
}

pub trait OutputPin {
    fn set_high(&mut self, high: bool);
}

/// Pulses at a fixed rate, made by a timer. It starts with none.
pub trait PwmPin {
    fn period_ns(&self) -> u32;

    /// Takes effect when the next period begins, so no pulse is ever cut or stretched. Zero holds
    /// the pin low, and a whole period holds it high.
    fn set_high_ns(&mut self, high_ns: u32);

    /// How long until the next period begins.
    fn period_ends_in(&self) -> Micros;
}

/// A note, made by a timer. It starts silent.
pub trait TonePin {
    /// `hz` is from 20 to 20,000. A `duty_percent` of 50 is the loudest.
    fn play(&mut self, hz: u32, duty_percent: u32);

    /// Holds the pin low.
    fn silence(&mut self);
}

/// Counts every edge of two signals in quadrature, with no help from the CPU. Does not interrupt.
pub trait QuadratureCounter {
    /// Rises while A leads B, falls while B leads A, and wraps.
    fn count(&self) -> u16;
}

/// A shift register with eight inputs, such as a 4021.
pub trait ShiftIn {
    /// Latches the inputs and gives their levels, the first out in bit 0. It is done on return,
    /// in some 50 microseconds.
    fn read(&mut self) -> u8;

    /// Whether anything drives the data wire. It takes up to 40 microseconds.
    fn is_connected(&mut self) -> bool;
}

/// Sends bytes with no gap between them and no help from the CPU, most significant bit first, at
/// [`SPI_HZ`]. Does not interrupt.
pub trait SpiOut {
    /// `None` until the last bit of the last send has left.
    fn buffer(&mut self) -> Option<&mut [u8]>;

    /// Sends the first `len` bytes of the buffer, and says how long that will take.
    fn send(&mut self, len: usize) -> Micros;
}

/// Three bits at this rate make one of a WS2812B's.
pub const SPI_HZ: u32 = 2_625_000;

/// Trades bytes with one device, with no help from the CPU: mode 0, most significant bit first.
/// Does not interrupt.
pub trait SpiBus {
    /// `None` until the last exchange has ended.
    fn buffer(&mut self) -> Option<&mut [u8]>;

    /// Sends the first `len` bytes of the buffer at no more than `hz`, and puts what comes back in
    /// their place. Says how long that will take.
    fn exchange(&mut self, len: usize, hz: u32) -> Micros;

    /// Gives up on an exchange that has not ended.
    fn abort(&mut self);
}

/// A display controller's 16-bit bus, of the 8080 kind. Does not interrupt.
pub trait DisplayBus {
    /// `None` until the last run of data has left. No other method may be called until then.
    fn buffer(&mut self) -> Option<&mut [u16]>;

    fn command(&mut self, command: u16);

    fn write(&mut self, data: u16);

    fn read(&mut self) -> u16;

    /// Writes the first `len` words of the buffer, and says how long that will take at least.
    fn send(&mut self, len: u16) -> Micros;

    /// Writes one word `count` times, and says how long that will take at least.
    fn repeat(&mut self, data: u16, count: u16) -> Micros;
}

pub trait AnalogInput {
    /// A 12-bit sample, or `None` if the converter is dead. A conversion is over in a few
    /// microseconds, about what an interrupt for it would cost.
    fn sample(&self) -> Option<u16>;
}

/// A serial port with a queue each way. Interrupts when a byte arrives and when it runs out of
/// bytes to send.
pub trait Serial {
    /// How many bytes [`send`](Self::send) would take now.
    fn room(&self) -> usize;

    /// Queues as many of `bytes` as there is room for, and says how many.
    fn send(&mut self, bytes: &[u8]) -> usize;

    /// Whether every queued byte has left the wire. Does not interrupt.
    fn is_idle(&self) -> bool;

    fn receive(&mut self) -> Option<u8>;

    /// How many arriving bytes have been lost or garbled since the last call.
    fn take_losses(&mut self) -> u32;

    /// What the receiver has made of the line since the last call. A port that cannot tell has
    /// nothing to report.
    fn take_reception(&mut self) -> Reception {
        Reception::default()
    }

    /// Garbles any byte that is on the wire.
    fn set_baud(&mut self, baud: u32);
}

/// Counts of arriving bytes, whether or not there was room to keep them.
#[derive(Clone, Copy, Default)]
pub struct Reception {
    pub clean: u32,
    /// With a framing error or noise, as many are when the sender has another baud rate.
    pub garbled: u32,
}

/// One device on a shared I2C bus.
pub trait I2cDevice {
    /// Begins to write `bytes` and then, after a repeated start, to read `read_len`. Each is at
    /// most [`I2C_MAX_BYTES`]. False while the bus is taken, which is worth trying again within a
    /// millisecond. Interrupts when the transfer ends.
    fn start(&mut self, bytes: &[u8], read_len: usize) -> bool;

    /// Once the transfer has ended: fills `read`, says how it went, and lets go of the bus.
    fn finish(&mut self, read: &mut [u8]) -> Option<Result<(), I2cError>>;

    /// Gives up on a transfer that has not ended, and lets go of the bus.
    fn abort(&mut self);
}

pub const I2C_MAX_BYTES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum I2cError {
    NotAcknowledged,
    Bus,
}

/// A calendar with a crystal of its own, which runs on through a reset. Does not interrupt.
pub trait RealTimeClock {
    /// `None` unless it has been set, and its crystal has run since the last call or reset.
    fn read(&mut self) -> Option<Time>;

    /// False if its crystal has not started, or has not run since the last call of either method.
    /// It is done on return, in some 60 microseconds.
    fn set(&mut self, time: Time) -> bool;
}

/// An Ethernet controller, and its wires to one PHY. It receives only broadcasts and the frames for
/// its own address, and drops those that it has no buffer for. Does not interrupt.
///
/// The methods from [`stop`](Self::stop) on may be called only while it is started.
pub trait EthernetMac {
    /// Begins a reset, which cannot end while the PHY gives no clock.
    fn reset(&mut self);

    /// No other method may be called until this is true.
    fn has_reset(&self) -> bool;

    /// `None` if no PHY answers. This and a write are done on return, in some 50 microseconds.
    fn read_phy(&mut self, register: u8) -> Option<u16>;

    fn write_phy(&mut self, register: u8, value: u16);

    /// Each start needs a reset of its own.
    fn start(&mut self, address: MacAddress, mode: LinkMode);

    /// A frame that is on its way may take another two milliseconds.
    fn stop(&mut self);

    /// Whether a bus error has stopped it.
    fn has_failed(&self) -> bool;

    fn is_sending(&self) -> bool;

    /// It must not be sending. It pads the frame if need be, and adds the CRC.
    fn send(&mut self, frame: &[u8]);

    fn has_received(&self) -> bool;

    /// Takes the oldest frame, and gives its length. `None` if there is none, or if that one was
    /// damaged or does not fit.
    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize>;

    fn discard_received(&mut self);

    /// How many arriving frames have been lost since the last call.
    fn take_losses(&mut self) -> u32;
}

pub type MacAddress = [u8; 6];

/// What a PHY has agreed with the other end of its cable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkMode {
    /// Or else 10 Mbit/s.
    pub is_100_mbit: bool,
    pub is_full_duplex: bool,
}

pub trait Entropy {
    /// `None` until fresh bits are ready, which takes about a microsecond. Does not interrupt.
    fn take_word(&mut self) -> Option<u32>;
}

/// Plays one of two frames of words to a port, round and round, with no help from the CPU. Each
/// word goes out with one pulse of a clock.
///
/// A word is two bytes, for the whole port, or else one, for the port's upper half. In that case
/// the lower half plays a list of addresses, which is the same for both frames.
pub trait Scanner {
    /// Darkens the panel, and lends all of the scan's memory.
    fn stop(&mut self) -> ScanMemory<'_>;

    /// Plays so many words of the front frame in each pass. They are a multiple of four.
    fn start(&mut self, words: usize);

    /// The frame that is not being played, or `None` while a swap is under way.
    fn back_frame(&mut self) -> Option<&mut [u8]>;

    /// Plays the back frame from the start of the next pass. Interrupts when
    /// [`back_frame`](Self::back_frame) is worth asking for again.
    fn swap(&mut self);

    fn clock_hz(&self) -> u32;

    /// How many words of this pass have gone out.
    fn position(&self) -> usize;

    /// Whether words are going out.
    fn is_playing(&mut self) -> bool;

    /// Whether the list of addresses, if there is one, is still in step with the words.
    fn is_in_step(&self) -> bool {
        true
    }

    /// How many bus errors have stopped the scan since the last call. The scanner may have
    /// restarted itself after each. One that cannot tell has none to report.
    fn take_errors(&mut self) -> u32 {
        0
    }

    /// Plays the front frame again from its start, whatever state the hardware was left in.
    fn restart(&mut self);
}

pub struct ScanMemory<'a> {
    pub frames: [&'a mut [u8]; 2],
    /// Each lasts [`CLOCKS_PER_ADDRESS_STEP`]. There are none if a word is two bytes.
    pub addresses: &'a mut [u8],
}

pub const CLOCKS_PER_ADDRESS_STEP: usize = 36;

impl<'a> ScanMemory<'a> {
    /// Enough for any display that an exhibit's file can describe.
    pub const BYTES: usize = 76_288;

    /// Divides [`BYTES`](Self::BYTES) bytes, so that each part starts on a word if they do.
    pub fn divide(memory: &'a mut [u8], has_addresses: bool) -> Self {
        let steps = Self::BYTES / (2 * CLOCKS_PER_ADDRESS_STEP + 1);
        let frame_bytes =
            if has_addresses { steps * CLOCKS_PER_ADDRESS_STEP } else { Self::BYTES / 2 };
        let (front, rest) = memory.split_at_mut(frame_bytes);
        let (back, addresses) = rest.split_at_mut(frame_bytes);
        Self { frames: [front, back], addresses }
    }
}

/// The chip's flash. Its parts are owned as slices and read as memory, but change only through this.
pub trait Flash {
    /// Clears the bits of `target` that are clear in `bytes`, and checks the result. Both are the
    /// same whole, aligned words. It is done on return, at 16 microseconds a word.
    fn program(&self, target: &mut [u8], bytes: &[u8]) -> Result<(), FlashError>;

    /// Sets every bit of exactly one sector. Returns at once, and interrupts when it is done. A worn
    /// sector may not come out blank.
    fn erase(&self, sector: &mut [u8]);

    /// Someone's erase is under way. Until it ends, which can take 2 s, the other methods stall the
    /// CPU, and so does reading the same bank.
    fn is_busy(&self) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlashError;

/// Resets the board unless it is fed in time. It starts with the long timeout.
pub trait Watchdog {
    fn feed(&mut self);

    /// Also feeds it. The new timeout is in force on return, which can take 25 milliseconds.
    fn set_timeout(&mut self, timeout: Timeout);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timeout {
    /// Under a second, but over a third of one.
    Short,
    /// Over five seconds, which outlasts any flash operation that stalls the CPU.
    Long,
}
