//! Which chip this is (RM0090 sections 38.6.1 and 39.1).

use tock_registers::interfaces::Readable;
use tock_registers::registers::ReadOnly;

use crate::Mmio;

// SAFETY: RM0090 section 38.6.1. Software can read it with no debugger attached.
const DBGMCU_IDCODE: Mmio<ReadOnly<u32>> = unsafe { Mmio::at(0xE004_2000) };
// SAFETY: RM0090 section 39.1.
const UNIQUE_ID: Mmio<[ReadOnly<u32>; 3]> = unsafe { Mmio::at(0x1FFF_7A10) };

/// The revision is in the top half, and the device in the low twelve bits.
pub fn idcode() -> u32 {
    DBGMCU_IDCODE.get()
}

/// No other chip has the same.
pub fn unique_id() -> [u8; 12] {
    core::array::from_fn(|index| UNIQUE_ID[index / 4].get().to_le_bytes()[index % 4])
}
