//! Register-level drivers for the STM32F429, from its reference manual, RM0090.

#![no_std]
#![allow(unsafe_code)]

pub mod adc;
pub mod clock;
mod dma;
pub mod ethernet;
pub mod flash;
pub mod fmc;
pub mod gpio;
pub mod i2c;
pub mod identity;
pub mod pwm;
pub mod quadrature;
pub mod rcc;
mod ring;
pub mod rng;
pub mod rtc;
pub mod scan;
pub mod shift;
pub mod spi;
pub mod supply;
mod timer;
pub mod usart;
pub mod watchdog;

use tockade_kernel::Interrupts;

/// RM0090 table 62.
pub const INTERRUPTS: usize = 91;

/// Runs the handler of interrupt `number`.
pub fn handle_interrupt(number: u16) {
    match number {
        clock::INTERRUPT => clock::on_interrupt(),
        flash::INTERRUPT => flash::on_interrupt(),
        scan::TIM1_STREAM_INTERRUPT | scan::TIM8_STREAM_INTERRUPT => scan::on_interrupt(),
        _ => {
            let served = usart::on_interrupt(number) || i2c::on_interrupt(number);
            assert!(served, "an interrupt that no driver enabled");
        }
    }
}

/// Darkens the panel, puts every output at rest and ends all pulses, in that order, whatever state
/// the drivers are in. Interrupts must be off, and stay so until a reset.
pub fn make_safe() {
    scan::stop();
    gpio::rest_all();
    pwm::stop_all();
}

/// The flash's bit. The serial ports have [the bits above](usart::Uart::interrupts).
pub const FLASH_INTERRUPTS: Interrupts = Interrupts(1 << 1);
const OTHER_INTERRUPTS: Interrupts = Interrupts(1 << 0);

/// Tells the kernel of news from a device that has no bit of its own.
fn tell_kernel() {
    tockade_cortex_m::wake_kernel(OTHER_INTERRUPTS);
}

/// A block of registers at a fixed address.
struct Mmio<T>(usize, core::marker::PhantomData<fn() -> T>);

impl<T> Mmio<T> {
    /// # Safety
    /// The chip must have registers laid out as `T` at `address`.
    const unsafe fn at(address: usize) -> Self {
        Self(address, core::marker::PhantomData)
    }

    fn block<'a>(self) -> &'a T {
        // SAFETY: promised to `at`. Every access through a register type is volatile.
        unsafe { &*core::ptr::with_exposed_provenance(self.0) }
    }
}

impl<T> Clone for Mmio<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Mmio<T> {}

impl<T> core::ops::Deref for Mmio<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.block()
    }
}
