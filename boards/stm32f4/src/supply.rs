//! The power controller: the supply voltage detector (RM0090 section 5.2.3), and the lock on the
//! backup domain.
//!
//! Full speed and word-wide flash writes both need 2.7 V, but the chip runs on down to 1.7 V unless
//! its option bytes say otherwise. `tockade flash` sets those. The kernel leaves them alone: a cut
//! while they are rewritten can lock the chip against a probe until it is wiped.

use tock_registers::interfaces::{ReadWriteable, Readable};
use tock_registers::registers::{ReadOnly, ReadWrite};
use tock_registers::{register_bitfields, register_structs};

use crate::Mmio;
use crate::rcc::Gate;

register_structs! {
    Registers {
        (0x00 => cr: ReadWrite<u32, CR::Register>),
        (0x04 => csr: ReadOnly<u32, CSR::Register>),
        (0x08 => @END),
    }
}

register_bitfields![u32,
    CR [
        PVDE OFFSET(4) NUMBITS(1) [],
        PLS OFFSET(5) NUMBITS(3) [Level5 = 5],
        DBP OFFSET(8) NUMBITS(1) [],
    ],
    CSR [PVDO 2],
];

// SAFETY: RM0090 table 1.
const PWR: Mmio<Registers> = unsafe { Mmio::at(0x4000_7000) };

const GATE: Gate = Gate::Apb1(28);

pub(crate) fn watch() {
    GATE.open();
    PWR.cr.modify(CR::PLS::Level5 + CR::PVDE::SET);
}

/// Allows writes to the real-time clock, which every reset forbids.
pub(crate) fn unprotect_backup_domain() {
    GATE.open();
    PWR.cr.modify(CR::DBP::SET);
    // The write must have crossed the bus before the RCC, which is on a faster one, is written.
    PWR.cr.get();
}

/// Under about 2.8 V.
pub fn is_low() -> bool {
    PWR.csr.is_set(CSR::PVDO)
}
