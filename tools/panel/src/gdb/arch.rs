//! The Cortex-M's registers, as GDB is told of them.

use gdbstub::arch::{self, Arch};
use tockade_image::CoreDump;

pub enum CortexM {}

impl Arch for CortexM {
    type Usize = u32;
    type Registers = Registers;
    type BreakpointKind = usize;
    type RegId = ();

    fn target_description_xml() -> Option<&'static str> {
        Some(include_str!("cortex-m.xml"))
    }
}

/// R0 to R15, then xPSR.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Registers(pub [u32; 17]);

impl arch::Registers for Registers {
    type ProgramCounter = u32;

    fn pc(&self) -> u32 {
        self.0[CoreDump::PC]
    }

    fn gdb_serialize(&self, write_byte: impl FnMut(Option<u8>)) {
        self.0.into_iter().flat_map(u32::to_le_bytes).map(Some).for_each(write_byte);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        let words: [[u8; 4]; 17] = bytes.as_chunks().0.try_into().map_err(drop)?;
        self.0 = words.map(u32::from_le_bytes);
        Ok(())
    }
}
