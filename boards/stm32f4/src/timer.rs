//! The registers that the advanced and general-purpose timers share (RM0090 sections 17 and 18).

use tock_registers::registers::{ReadWrite, WriteOnly};
use tock_registers::{register_bitfields, register_structs};

use crate::Mmio;

register_structs! {
    pub(crate) Timer {
        (0x00 => pub cr1: ReadWrite<u32, CR1::Register>),
        (0x04 => _cr2_smcr),
        (0x0C => pub dier: ReadWrite<u32, DIER::Register>),
        (0x10 => pub sr: ReadWrite<u32>),
        (0x14 => pub egr: WriteOnly<u32, EGR::Register>),
        /// A byte for each channel.
        (0x18 => pub ccmr: [ReadWrite<u32>; 2]),
        /// Four bits for each channel.
        (0x20 => pub ccer: ReadWrite<u32>),
        (0x24 => pub cnt: ReadWrite<u32>),
        (0x28 => pub psc: ReadWrite<u32>),
        (0x2C => pub arr: ReadWrite<u32>),
        (0x30 => _rcr),
        (0x34 => pub ccr: [ReadWrite<u32>; 4]),
        /// TIM1 and TIM8 only.
        (0x44 => pub bdtr: ReadWrite<u32, BDTR::Register>),
        (0x48 => @END),
    }
}

register_bitfields![u32,
    pub(crate) CR1 [CEN 0],
    pub(crate) DIER [CC1IE 1, UDE 8],
    pub(crate) EGR [UG 0, CC1G 1],
    pub(crate) BDTR [MOE 15],
];

/// High from each update until the count reaches the compare value.
pub(crate) const CCMR_PWM_MODE_1: u32 = 0b110 << 4;
pub(crate) const CCER_OUTPUT_ENABLE: u32 = 1;

// SAFETY: RM0090 table 1.
pub(crate) const TIM1: Mmio<Timer> = unsafe { Mmio::at(0x4001_0000) };
// SAFETY: RM0090 table 1.
pub(crate) const TIM2: Mmio<Timer> = unsafe { Mmio::at(0x4000_0000) };
// SAFETY: RM0090 table 1.
pub(crate) const TIM8: Mmio<Timer> = unsafe { Mmio::at(0x4001_0400) };
