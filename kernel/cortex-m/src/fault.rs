//! Reads the meaning out of the fault status registers.

use tockade_kernel::{Fault, FaultKind};

const MMFAR_VALID: u32 = 1 << 7;
const BFAR_VALID: u32 = 1 << 15;
const HFSR_DEBUG_EVENT: u32 = 1 << 31;

/// Bits of CFSR. Stacking errors come last: they follow from whatever else is set.
const CAUSES: [(u32, FaultKind); 8] = [
    (1 << 0, FaultKind::InstructionAccess),
    (1 << 1, FaultKind::DataAccess),
    (0b111 << 8, FaultKind::Bus),
    (1 << 16, FaultKind::UndefinedInstruction),
    (0b11 << 17, FaultKind::InvalidState),
    (1 << 19, FaultKind::FloatingPoint),
    (1 << 24, FaultKind::Unaligned),
    (0b11 << 3 | 0b11 << 11, FaultKind::StackPointer),
];

#[derive(Clone, Copy, Debug, Default)]
pub struct FaultStatus {
    pub cfsr: u32,
    pub hfsr: u32,
    pub mmfar: u32,
    pub bfar: u32,
}

impl From<FaultStatus> for Fault {
    fn from(FaultStatus { cfsr, hfsr, mmfar, bfar }: FaultStatus) -> Self {
        let kind = match CAUSES.iter().find(|(bits, _)| cfsr & bits != 0) {
            Some(&(_, kind)) => kind,
            None if hfsr & HFSR_DEBUG_EVENT != 0 => FaultKind::Breakpoint,
            None => FaultKind::Other,
        };
        let address = (cfsr & MMFAR_VALID != 0).then_some(mmfar);
        Self { kind, address: address.or((cfsr & BFAR_VALID != 0).then_some(bfar)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(cfsr: u32, hfsr: u32) -> (FaultKind, Option<u32>) {
        let fault = Fault::from(FaultStatus { cfsr, hfsr, mmfar: 0x1111, bfar: 0x2222 });
        (fault.kind, fault.address)
    }

    #[test]
    fn an_address_is_reported_only_when_marked_valid() {
        assert_eq!(decode(0x82, 0), (FaultKind::DataAccess, Some(0x1111)));
        assert_eq!(decode(0x8200, 0), (FaultKind::Bus, Some(0x2222)));
        assert_eq!(decode(0x01, 0), (FaultKind::InstructionAccess, None));
    }

    #[test]
    fn a_stacking_error_does_not_hide_its_cause() {
        assert_eq!(decode(0x92, 0), (FaultKind::DataAccess, Some(0x1111)));
        assert_eq!(decode(0x1_0010, 0), (FaultKind::UndefinedInstruction, None));
        assert_eq!(decode(0x10, 0), (FaultKind::StackPointer, None));
    }

    #[test]
    fn a_breakpoint_with_no_debugger_is_named() {
        assert_eq!(decode(0, 1 << 31), (FaultKind::Breakpoint, None));
    }
}
