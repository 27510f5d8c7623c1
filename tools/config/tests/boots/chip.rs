//! A chip with nothing on its pins, under the names that the board's constructors use.

use tockade_hil::{self as hil, I2cError};
use tockade_kernel::Micros;

const TRANSFER_TIME: Micros = Micros(1000);

/// Any pin or unit that has no buffer.
#[derive(Clone, Copy)]
pub struct Unwired;

/// Any unit that DMA feeds from this buffer.
pub struct Dma<T: 'static>(&'static mut [T]);

pub fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}

#[macro_export]
macro_rules! singleton {
    (: $type:ty = $value:expr) => {
        Some($crate::leak::<$type>($value))
    };
}

/// Declares drivers that ignore their arguments. Each has its own `new`, so each is a type.
macro_rules! drivers {
    ($($name:ident($($argument:ty),*);)*) => {$(
        pub struct $name;

        impl $name {
            pub fn new($(_: $argument),*) -> Self {
                Self
            }
        }
    )*};
}

impl hil::AnalogInput for Unwired {
    fn sample(&self) -> Option<u16> {
        Some(2048)
    }
}

impl hil::QuadratureCounter for Unwired {
    fn count(&self) -> u16 {
        0
    }
}

pub mod ethernet {
    use super::*;

    drivers! { Mac([Unwired; 9], u8, Unwired); }

    /// No PHY answers, so it is never started.
    impl hil::EthernetMac for Mac {
        fn reset(&mut self) {}
        fn has_reset(&self) -> bool {
            true
        }
        fn read_phy(&mut self, _: u8) -> Option<u16> {
            None
        }
        fn write_phy(&mut self, _: u8, _: u16) {}
        fn start(&mut self, _: hil::MacAddress, _: hil::LinkMode) {}
        fn stop(&mut self) {}
        fn has_failed(&self) -> bool {
            false
        }
        fn is_sending(&self) -> bool {
            false
        }
        fn send(&mut self, _: &[u8]) {}
        fn has_received(&self) -> bool {
            false
        }
        fn receive(&mut self, _: &mut [u8]) -> Option<usize> {
            None
        }
        fn discard_received(&mut self) {}
        fn take_losses(&mut self) -> u32 {
            0
        }
    }
}

pub mod identity {
    pub fn unique_id() -> [u8; 12] {
        [0; _]
    }
}

pub mod fmc {
    use super::*;

    pub type Fmc = Dma<u16>;
    type Line = (Unwired, u8);

    impl Fmc {
        pub fn new(_: [Unwired; 18], _: Line, _: Line, buffer: &'static mut [u16]) -> Self {
            Self(buffer)
        }
    }

    impl hil::DisplayBus for Fmc {
        fn buffer(&mut self) -> Option<&mut [u16]> {
            Some(self.0)
        }
        fn command(&mut self, _: u16) {}
        fn write(&mut self, _: u16) {}
        fn read(&mut self) -> u16 {
            0
        }
        fn send(&mut self, len: u16) -> Micros {
            assert!(usize::from(len) <= self.0.len());
            TRANSFER_TIME
        }
        fn repeat(&mut self, _: u16, _: u16) -> Micros {
            TRANSFER_TIME
        }
    }
}

pub mod gpio {
    use super::hil;
    pub use super::{Unwired as Input, Unwired as Output, Unwired as Pin};

    pub enum Pull {
        Down,
    }

    pub enum Speed {
        UpTo2Mhz,
        UpTo25Mhz,
    }

    impl Pin {
        pub fn into_input(self, _: Pull) -> Input {
            self
        }
        pub fn into_output(self, _: bool, _: Speed) -> Output {
            self
        }
    }

    impl hil::InputPin for Input {
        fn is_high(&self) -> bool {
            true
        }
    }

    impl hil::OutputPin for Output {
        fn set_high(&mut self, _: bool) {}
    }
}

pub mod i2c {
    use super::*;
    pub use super::{Unwired as I2cAddress, Unwired as I2cUnit};

    drivers! { I2cBus(I2cUnit, Unwired, Unwired); }

    impl I2cBus {
        pub fn device(&self, _: u8) -> I2cAddress {
            Unwired
        }
    }

    impl hil::I2cDevice for I2cAddress {
        fn start(&mut self, _: &[u8], _: usize) -> bool {
            true
        }
        fn finish(&mut self, _: &mut [u8]) -> Option<Result<(), I2cError>> {
            Some(Err(I2cError::NotAcknowledged))
        }
        fn abort(&mut self) {}
    }
}

pub mod pwm {
    pub use super::Unwired as PwmTimer;
    use super::*;

    drivers! {
        PwmPin(Unwired, PwmTimer, u8, u32);
        TonePin(Unwired, PwmTimer, u8);
    }

    impl hil::PwmPin for PwmPin {
        fn period_ns(&self) -> u32 {
            20_000_000
        }
        fn set_high_ns(&mut self, _: u32) {}
        fn period_ends_in(&self) -> Micros {
            Micros(20_000)
        }
    }

    impl hil::TonePin for TonePin {
        fn play(&mut self, _: u32, _: u32) {}
        fn silence(&mut self) {}
    }
}

pub mod scan {
    pub use super::Unwired as Pacer;
    use super::*;

    pub struct Scan(hil::ScanMemory<'static>);

    impl Scan {
        pub fn new(
            _: &Unwired,
            _: Unwired,
            _: Pacer,
            _: u32,
            memory: hil::ScanMemory<'static>,
        ) -> Self {
            Self(memory)
        }
    }

    impl hil::Scanner for Scan {
        fn stop(&mut self) -> hil::ScanMemory<'_> {
            let frames = self.0.frames.each_mut().map(|frame| &mut **frame);
            hil::ScanMemory { frames, addresses: self.0.addresses }
        }
        fn start(&mut self, _: usize) {}
        fn back_frame(&mut self) -> Option<&mut [u8]> {
            Some(self.0.frames[1])
        }
        fn swap(&mut self) {
            self.0.frames.reverse();
        }
        fn clock_hz(&self) -> u32 {
            10_500_000
        }
        fn position(&self) -> usize {
            0
        }
        fn is_playing(&mut self) -> bool {
            true
        }
        fn restart(&mut self) {}
    }
}

pub mod shift {
    use super::*;

    drivers! { ShiftRegister(Unwired, Unwired, Unwired); }

    impl hil::ShiftIn for ShiftRegister {
        fn read(&mut self) -> u8 {
            u8::MAX
        }
        fn is_connected(&mut self) -> bool {
            false
        }
    }
}

pub mod spi {
    pub use super::Unwired as SpiUnit;
    use super::*;

    pub type Spi = Dma<u8>;
    pub struct DuplexSpi(Spi);

    impl Spi {
        pub fn new(_: SpiUnit, _: Unwired, _: Option<Unwired>, buffer: &'static mut [u8]) -> Self {
            Self(buffer)
        }
    }

    impl DuplexSpi {
        pub fn new(_: SpiUnit, _: [Unwired; 3], buffer: &'static mut [u8]) -> Self {
            Self(Dma(buffer))
        }
    }

    impl hil::SpiOut for Spi {
        fn buffer(&mut self) -> Option<&mut [u8]> {
            Some(self.0)
        }
        fn send(&mut self, len: usize) -> Micros {
            assert!(len <= self.0.len());
            TRANSFER_TIME
        }
    }

    impl hil::SpiBus for DuplexSpi {
        fn buffer(&mut self) -> Option<&mut [u8]> {
            Some(self.0.0)
        }
        fn exchange(&mut self, len: usize, _: u32) -> Micros {
            self.0.0[..len].fill(u8::MAX);
            TRANSFER_TIME
        }
        fn abort(&mut self) {}
    }
}

pub mod usart {
    pub use super::Unwired as Uart;
    use super::*;

    #[expect(dead_code, reason = "nothing is wired, so nothing is queued")]
    pub struct Buffers {
        pub to_send: &'static mut [u8],
        pub received: &'static mut [u8],
    }

    drivers! { Usart(Uart, Unwired, Unwired, u32, Buffers); }

    impl Usart {
        pub fn receiver(_: Uart, _: Unwired, _: u32, _: Buffers) -> Self {
            Self
        }
        pub fn single_wire(_: Uart, _: Unwired, _: u32, _: Buffers) -> Self {
            Self
        }
    }

    impl hil::Serial for Usart {
        fn room(&self) -> usize {
            256
        }
        fn send(&mut self, bytes: &[u8]) -> usize {
            bytes.len()
        }
        fn is_idle(&self) -> bool {
            true
        }
        fn receive(&mut self) -> Option<u8> {
            None
        }
        fn take_losses(&mut self) -> u32 {
            0
        }
        fn set_baud(&mut self, _: u32) {}
    }
}

impl hil::Watchdog for Unwired {
    fn feed(&mut self) {}
    fn set_timeout(&mut self, _: hil::Timeout) {}
}
