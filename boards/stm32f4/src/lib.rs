//! Register-level drivers for the STM32F429, from its reference manual, RM0090.

#![no_std]
#![allow(unsafe_code)]

pub mod adc;
pub mod clock;
mod dma;
pub mod gpio;
pub mod i2c;
pub mod pwm;
pub mod rcc;
pub mod rng;
pub mod scan;
pub mod spi;
mod timer;
pub mod usart;

/// Runs the handler of interrupt `number`.
#[inline]
pub fn handle_interrupt(number: u16) {
    match number {
        clock::INTERRUPT => clock::on_interrupt(),
        scan::TIM1_STREAM_INTERRUPT => scan::on_interrupt(scan::TIM1_STREAM),
        scan::TIM8_STREAM_INTERRUPT => scan::on_interrupt(scan::TIM8_STREAM),
        _ => {
            let served = usart::on_interrupt(number) || i2c::on_interrupt(number);
            assert!(served, "an interrupt that no driver enabled");
        }
    }
}

/// A block of registers at a fixed address.
struct Mmio<T>(usize, core::marker::PhantomData<T>);

impl<T> Mmio<T> {
    /// # Safety
    /// The chip must have registers laid out as `T` at `address`.
    const unsafe fn at(address: usize) -> Self {
        Self(address, core::marker::PhantomData)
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
        // SAFETY: promised to `at`. Every access through a register type is volatile.
        unsafe { &*core::ptr::with_exposed_provenance(self.0) }
    }
}
