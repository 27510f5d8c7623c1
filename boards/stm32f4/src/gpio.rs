//! Pins (RM0090 section 8).

use core::sync::atomic::{AtomicU32, Ordering};

use tock_registers::interfaces::{Readable, Writeable};
use tock_registers::register_structs;
use tock_registers::registers::{ReadOnly, ReadWrite, WriteOnly};
use tockade_hil::{InputPin, OutputPin};

use crate::Mmio;
use crate::rcc::Gate;

register_structs! {
    Port {
        (0x00 => moder: ReadWrite<u32>),
        (0x04 => otyper: ReadWrite<u32>),
        (0x08 => ospeedr: ReadWrite<u32>),
        (0x0C => pupdr: ReadWrite<u32>),
        (0x10 => idr: ReadOnly<u32>),
        (0x14 => odr: ReadWrite<u32>),
        (0x18 => bsrr: WriteOnly<u32>),
        (0x1C => _lckr),
        (0x20 => afr: [ReadWrite<u32>; 2]),
        (0x28 => @END),
    }
}

/// For each port, the word for BSRR that puts its outputs back as they were set up.
static AT_REST: [AtomicU32; 7] = [const { AtomicU32::new(0) }; _];

enum Mode {
    Input,
    Output,
    Alternate,
    Analog,
}

#[derive(Clone, Copy)]
pub enum Pull {
    None,
    Up,
    Down,
}

/// How sharp an output's edges are. Sharper ones ring on a cable.
#[derive(Clone, Copy)]
pub enum Speed {
    UpTo2Mhz,
    UpTo25Mhz,
    UpTo50Mhz,
}

/// There is one `Pin` for each pin, and a driver takes its pins by value, so none is used twice.
pub struct Pin {
    /// Sixteen to a port, from PA0.
    index: u8,
}

impl Pin {
    pub fn into_input(self, pull: Pull) -> Input {
        self.configure(Mode::Input, pull, Speed::UpTo2Mhz);
        Input(self)
    }

    /// The pin goes from floating straight to the level given, which must be its safe one.
    pub fn into_output(self, high: bool, speed: Speed) -> Output {
        Gate::Ahb1(self.port_index()).open();
        let mut output = Output(self);
        output.set_high(high);
        AT_REST[usize::from(output.0.port_index())]
            .fetch_or(output.bsrr_word(high), Ordering::Relaxed);
        output.0.configure(Mode::Output, Pull::None, speed);
        output
    }

    pub(crate) fn into_alternate(self, function: u32, pull: Pull, speed: Speed) {
        self.set_alternate(function, pull, speed);
    }

    pub(crate) fn set_alternate(&self, function: u32, pull: Pull, speed: Speed) {
        Gate::Ahb1(self.port_index()).open();
        set_field(&self.port().afr[usize::from(self.number() / 8)], self.number() % 8, 4, function);
        self.configure(Mode::Alternate, pull, speed);
    }

    /// For a wire that several parts pull low.
    pub(crate) fn open_drain(self) -> Self {
        Gate::Ahb1(self.port_index()).open();
        set_field(&self.port().otyper, self.number(), 1, 1);
        self
    }

    /// For an alternate function's pin: takes it away to pull it low, or gives it back.
    pub(crate) fn hold_low(&self, held: bool) {
        self.port().bsrr.set(1 << 16 << self.number());
        let mode = if held { Mode::Output } else { Mode::Alternate };
        set_field(&self.port().moder, self.number(), 2, mode as u32);
    }

    pub(crate) fn is_high(&self) -> bool {
        self.port().idr.get() >> self.number() & 1 != 0
    }

    pub(crate) fn into_analog(self) {
        self.configure(Mode::Analog, Pull::None, Speed::UpTo2Mhz);
    }

    fn configure(&self, mode: Mode, pull: Pull, speed: Speed) {
        Gate::Ahb1(self.port_index()).open();
        let port = self.port();
        set_field(&port.pupdr, self.number(), 2, pull as u32);
        set_field(&port.ospeedr, self.number(), 2, speed as u32);
        set_field(&port.moder, self.number(), 2, mode as u32);
    }

    const fn take(next: &mut u8) -> Self {
        *next += 1;
        Self { index: *next - 1 }
    }

    fn port_index(&self) -> u8 {
        self.index / 16
    }

    fn number(&self) -> u8 {
        self.index % 16
    }

    fn port(&self) -> Mmio<Port> {
        port(self.port_index())
    }
}

fn port(index: u8) -> Mmio<Port> {
    // SAFETY: RM0090 table 1. Only `Pins` makes pins, and only on ports A to G.
    unsafe { Mmio::at(0x4002_0000 + 0x400 * usize::from(index)) }
}

/// A port that DMA drives as a whole.
#[derive(Clone, Copy)]
pub(crate) struct Bus(u8);

impl Bus {
    /// Where DMA writes to drive every output.
    pub fn data_address(self) -> u32 {
        (&raw const port(self.0).odr).addr() as u32
    }

    /// Puts its outputs back at the levels that they were set up with.
    pub fn rest(self) {
        // A port with no outputs may have no clock.
        if let word @ 1.. = AT_REST[usize::from(self.0)].load(Ordering::Relaxed) {
            // The high ones go first, so that a panel is dark before its address changes.
            port(self.0).bsrr.set(word & 0xFFFF);
            port(self.0).bsrr.set(word);
        }
    }
}

pub(crate) fn rest_all() {
    (0..AT_REST.len() as u8).map(Bus).for_each(Bus::rest);
}

fn set_field(register: &ReadWrite<u32>, index: u8, width: u8, value: u32) {
    let (shift, mask) = (index * width, (1 << width) - 1);
    register.set(register.get() & !(mask << shift) | value << shift);
}

pub struct Input(Pin);

impl Input {
    pub(crate) fn set_pull(&mut self, pull: Pull) {
        set_field(&self.0.port().pupdr, self.0.number(), 2, pull as u32);
    }
}

impl InputPin for Input {
    fn is_high(&self) -> bool {
        self.0.is_high()
    }
}

pub struct Output(Pin);

impl Output {
    pub(crate) fn bus(&self) -> Bus {
        Bus(self.0.port_index())
    }

    fn bsrr_word(&self, high: bool) -> u32 {
        (if high { 1 } else { 1 << 16 }) << self.0.number()
    }
}

impl OutputPin for Output {
    fn set_high(&mut self, high: bool) {
        self.0.port().bsrr.set(self.bsrr_word(high));
    }
}

macro_rules! pins {
    ($($($name:ident)*;)*) => {
        /// Every pin of the 144-pin package.
        pub struct Pins { $($(pub $name: Pin,)*)* }

        impl Pins {
            /// Returns `None` after the first call, so that each pin has one owner.
            pub fn take() -> Option<Self> {
                cortex_m::singleton!(: () = ())?;
                Some(const {
                    let mut next = 0;
                    Self { $($($name: Pin::take(&mut next),)*)* }
                })
            }
        }
    };
}

pins! {
    pa0 pa1 pa2 pa3 pa4 pa5 pa6 pa7 pa8 pa9 pa10 pa11 pa12 pa13 pa14 pa15;
    pb0 pb1 pb2 pb3 pb4 pb5 pb6 pb7 pb8 pb9 pb10 pb11 pb12 pb13 pb14 pb15;
    pc0 pc1 pc2 pc3 pc4 pc5 pc6 pc7 pc8 pc9 pc10 pc11 pc12 pc13 pc14 pc15;
    pd0 pd1 pd2 pd3 pd4 pd5 pd6 pd7 pd8 pd9 pd10 pd11 pd12 pd13 pd14 pd15;
    pe0 pe1 pe2 pe3 pe4 pe5 pe6 pe7 pe8 pe9 pe10 pe11 pe12 pe13 pe14 pe15;
    pf0 pf1 pf2 pf3 pf4 pf5 pf6 pf7 pf8 pf9 pf10 pf11 pf12 pf13 pf14 pf15;
    pg0 pg1 pg2 pg3 pg4 pg5 pg6 pg7 pg8 pg9 pg10 pg11 pg12 pg13 pg14 pg15;
}
