//! A 4021 shift register, clocked by the CPU.

use tockade_hil::{InputPin, OutputPin, ShiftIn};

use crate::gpio::{Input, Output, Pin, Pull, Speed};
use crate::rcc::CPU_HZ;

/// 3 microseconds. A 4021 needs a third of that at 5 V, and is slower at 3.3 V.
const PULSE_CYCLES: u32 = 3 * (CPU_HZ / 1_000_000);
/// 20 microseconds, in which the chip's 40 kOhm resistor charges a few metres of cable.
const SETTLING_CYCLES: u32 = 20 * (CPU_HZ / 1_000_000);

pub struct ShiftRegister {
    latch: Output,
    clock: Output,
    data: Input,
}

impl ShiftRegister {
    /// With nothing plugged in, every input reads high.
    pub fn new(latch: Pin, clock: Pin, data: Pin) -> Self {
        Self {
            latch: latch.into_output(false, Speed::UpTo2Mhz),
            clock: clock.into_output(true, Speed::UpTo2Mhz),
            data: data.into_input(Pull::Up),
        }
    }
}

impl ShiftIn for ShiftRegister {
    fn read(&mut self) -> u8 {
        pulse(&mut self.latch, true);
        (0..u8::BITS).fold(0, |levels, bit| {
            let level = u8::from(self.data.is_high());
            pulse(&mut self.clock, false);
            levels | level << bit
        })
    }

    /// A 4021 drives its output both ways, so only an open wire follows both of the pin's resistors.
    /// The ninth bit would not tell: it is low on an original joypad, but high on many copies.
    fn is_connected(&mut self) -> bool {
        if !self.data.is_high() {
            return true;
        }
        let [is_driven_high, _] = [Pull::Down, Pull::Up].map(|pull| {
            self.data.set_pull(pull);
            cortex_m::asm::delay(SETTLING_CYCLES);
            self.data.is_high()
        });
        is_driven_high
    }
}

fn pulse(pin: &mut Output, high: bool) {
    for level in [high, !high] {
        pin.set_high(level);
        cortex_m::asm::delay(PULSE_CYCLES);
    }
}
