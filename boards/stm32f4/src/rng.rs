//! The true random number generator (RM0090 section 24).

use tock_registers::interfaces::{Readable, Writeable};
use tock_registers::registers::{ReadOnly, ReadWrite};
use tock_registers::{register_bitfields, register_structs};
use tockade_hil::Entropy;

use crate::Mmio;
use crate::rcc::Gate;

register_structs! {
    Registers {
        (0x00 => cr: ReadWrite<u32, CR::Register>),
        (0x04 => sr: ReadWrite<u32, SR::Register>),
        (0x08 => dr: ReadOnly<u32>),
        (0x0C => @END),
    }
}

register_bitfields![u32,
    CR [RNGEN 2],
    SR [DRDY 0, SEIS 6],
];

// SAFETY: RM0090 table 1.
const RNG: Mmio<Registers> = unsafe { Mmio::at(0x5006_0800) };

pub struct Rng {
    previous: Option<u32>,
}

impl Rng {
    pub fn start() -> Self {
        Gate::Ahb2(6).open();
        RNG.cr.write(CR::RNGEN::SET);
        Self { previous: None }
    }
}

impl Entropy for Rng {
    fn take_word(&mut self) -> Option<u32> {
        let status = RNG.sr.extract();
        if status.is_set(SR::SEIS) {
            // The noise source was stuck. The manual's remedy is to start again.
            RNG.sr.set(0);
            RNG.cr.write(CR::RNGEN::CLEAR);
            *self = Self::start();
            return None;
        }
        let word = status.is_set(SR::DRDY).then(|| RNG.dr.get())?;
        // The manual's health test: the first word is not used, nor any that repeats the last.
        self.previous.replace(word).filter(|&previous| previous != word).and(Some(word))
    }
}
