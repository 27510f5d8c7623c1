//! The clock tree (RM0090 section 6).

use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::ReadWrite;
use tock_registers::{register_bitfields, register_structs};
use tockade_abi::boot::Cause;

use crate::{Mmio, flash};

pub const CPU_HZ: u32 = 168_000_000;
pub(crate) const APB1_HZ: u32 = CPU_HZ / 4;
pub(crate) const APB2_HZ: u32 = CPU_HZ / 2;
pub(crate) const APB1_TIMER_HZ: u32 = 2 * APB1_HZ;
pub(crate) const APB2_TIMER_HZ: u32 = 2 * APB2_HZ;

const INTERNAL_HZ: u32 = 16_000_000;
/// The PLL input with the least jitter.
const PLL_INPUT_HZ: u32 = 2_000_000;
/// Halved for the CPU, and divided by seven for the RNG's 48 MHz.
const VCO_HZ: u32 = 2 * CPU_HZ;
/// Tens of milliseconds on the internal oscillator.
const EXTERNAL_CLOCK_POLLS: u32 = 100_000;

register_structs! {
    Rcc {
        (0x00 => cr: ReadWrite<u32, CR::Register>),
        (0x04 => pllcfgr: ReadWrite<u32, PLLCFGR::Register>),
        (0x08 => cfgr: ReadWrite<u32, CFGR::Register>),
        (0x0C => _reserved),
        (0x30 => enr: [ReadWrite<u32>; 6]),
        (0x48 => _sleep),
        (0x70 => bdcr: ReadWrite<u32, BDCR::Register>),
        (0x74 => csr: ReadWrite<u32, CSR::Register>),
        (0x78 => @END),
    }
}

register_bitfields![u32,
    CR [HSEON 16, HSERDY 17, HSEBYP 18, PLLON 24, PLLRDY 25],
    PLLCFGR [
        PLLM OFFSET(0) NUMBITS(6) [],
        PLLN OFFSET(6) NUMBITS(9) [],
        PLLP OFFSET(16) NUMBITS(2) [Div2 = 0],
        PLLSRC_HSE OFFSET(22) NUMBITS(1) [],
        PLLQ OFFSET(24) NUMBITS(4) [],
    ],
    CFGR [
        SW OFFSET(0) NUMBITS(2) [Pll = 2],
        SWS OFFSET(2) NUMBITS(2) [Pll = 2],
        PPRE1 OFFSET(10) NUMBITS(3) [Div4 = 0b101],
        PPRE2 OFFSET(13) NUMBITS(3) [Div2 = 0b100],
    ],
    BDCR [
        LSEON OFFSET(0) NUMBITS(1) [],
        LSERDY OFFSET(1) NUMBITS(1) [],
        RTCSEL OFFSET(8) NUMBITS(2) [Lse = 1],
        RTCEN OFFSET(15) NUMBITS(1) [],
        BDRST OFFSET(16) NUMBITS(1) [],
    ],
    CSR [RMVF 24, BORRSTF 25, PORRSTF 27, SFTRSTF 28, IWDGRSTF 29],
];

// SAFETY: RM0090 table 1.
const RCC: Mmio<Rcc> = unsafe { Mmio::at(0x4002_3800) };

/// Runs the chip at [`CPU_HZ`] from a clock signal on OSC_IN, or from the internal oscillator if
/// there is none: on a Nucleo the signal comes from the ST-LINK, which may be unpowered.
pub fn start(external_hz: u32) {
    RCC.cr.modify(CR::HSEBYP::SET);
    RCC.cr.modify(CR::HSEON::SET);
    let external = (0..EXTERNAL_CLOCK_POLLS).any(|_| RCC.cr.is_set(CR::HSERDY));
    let source_hz = if external { external_hz } else { INTERNAL_HZ };

    RCC.pllcfgr.modify(
        PLLCFGR::PLLSRC_HSE.val(external.into())
            + PLLCFGR::PLLM.val(source_hz / PLL_INPUT_HZ)
            + PLLCFGR::PLLN.val(VCO_HZ / PLL_INPUT_HZ)
            + PLLCFGR::PLLP::Div2
            + PLLCFGR::PLLQ.val(7),
    );
    RCC.cr.modify(CR::PLLON::SET);
    while !RCC.cr.is_set(CR::PLLRDY) {}

    // Flash and the buses must be slowed before the CPU speeds up.
    flash::prepare_for_full_speed();
    RCC.cfgr.modify(CFGR::PPRE1::Div4 + CFGR::PPRE2::Div2);
    RCC.cfgr.modify(CFGR::SW::Pll);
    while !RCC.cfgr.matches_all(CFGR::SWS::Pll) {}
}

/// Whether [`start`] found the clock signal.
pub fn is_clock_external() -> bool {
    RCC.pllcfgr.is_set(PLLCFGR::PLLSRC_HSE)
}

/// Clears the real-time clock, which is the only way to change its source, and starts its crystal.
pub(crate) fn restart_backup_domain() {
    RCC.bdcr.write(BDCR::BDRST::SET);
    // Reading back lets the reset reach the domain before it is released.
    RCC.bdcr.get();
    RCC.bdcr.write(BDCR::BDRST::CLEAR);
    RCC.bdcr.write(BDCR::LSEON::SET);
}

pub(crate) fn put_rtc_on_crystal_if_ready() {
    if RCC.bdcr.is_set(BDCR::LSERDY) {
        RCC.bdcr.modify(BDCR::RTCSEL::Lse);
        RCC.bdcr.modify(BDCR::RTCEN::SET);
    }
}

pub(crate) fn is_rtc_on_crystal() -> bool {
    RCC.bdcr.matches_all(BDCR::LSEON::SET + BDCR::RTCSEL::Lse + BDCR::RTCEN::SET)
}

/// Why the chip was last reset. The flags pile up until they are cleared, which this does.
pub fn take_reset_cause() -> Cause {
    let flags = RCC.csr.extract();
    RCC.csr.modify(CSR::RMVF::SET);
    // Power-on sets the brown-out flag too, and every reset sets the pin's.
    match () {
        () if flags.is_set(CSR::PORRSTF) => Cause::PowerOn,
        () if flags.is_set(CSR::BORRSTF) => Cause::BrownOut,
        () if flags.is_set(CSR::IWDGRSTF) => Cause::Watchdog,
        () if flags.is_set(CSR::SFTRSTF) => Cause::Requested,
        () => Cause::ResetPin,
    }
}

/// A peripheral's clock gate: a bus, and a bit of its enable register. All of them stay open in
/// sleep, which is how the chip resets, so DMA runs on through `wfi`.
#[derive(Clone, Copy)]
pub(crate) enum Gate {
    Ahb1(u8),
    Ahb2(u8),
    Ahb3(u8),
    Apb1(u8),
    Apb2(u8),
}

impl Gate {
    pub fn open(self) {
        let (bus, bit) = match self {
            Self::Ahb1(bit) => (0, bit),
            Self::Ahb2(bit) => (1, bit),
            Self::Ahb3(bit) => (2, bit),
            Self::Apb1(bit) => (4, bit),
            Self::Apb2(bit) => (5, bit),
        };
        let register = &RCC.enr[bus];
        register.set(register.get() | 1 << bit);
        // A peripheral misses writes for a few cycles after this (ES0206). Reading back covers them.
        register.get();
    }
}
