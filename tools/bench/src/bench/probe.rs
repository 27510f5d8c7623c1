//! The bench's debug probe: it reads and writes a chip from outside, and costs the firmware nothing.

use serde::Serialize;
use tockade_abi::{Span, map, status};
use zerocopy::TryFromBytes;

use super::Bench;
use crate::emulator::{Counters, Hit, Input, Probe};
use crate::{Error, ScoreTables, Waves, scores};

/// A row of the kernel's [process table](status::Status).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Process {
    pub name: String,
    /// One of the names of [`status::State`].
    pub state: &'static str,
    pub restarts: u32,
    pub faults: u32,
    pub syscalls: u32,
    pub expired_slices: u32,
    pub dropped_upcalls: u32,
}

impl Bench<'_> {
    /// A node's processes in flash order, read as a debug probe would. None while it is off.
    pub fn processes(&mut self, node: &str) -> Result<Vec<Process>, Error> {
        let index = self.index_of(node)?;
        if !self.nodes[index].powered() {
            return Ok(Vec::new());
        }
        let len = size_of::<status::Table>();
        let table = self.emulator.read_memory(index, status::TABLE_ADDRESS, len)?;
        let rows = table.chunks(size_of::<status::Status>());
        let rows = rows.filter_map(|row| status::Status::try_read_from_bytes(row).ok());
        let process = |row: status::Status| Process {
            name: row.name.as_str().into(),
            state: row.state.name(),
            restarts: row.restarts,
            faults: row.faults,
            syscalls: row.syscalls,
            expired_slices: row.expired_slices,
            dropped_upcalls: row.dropped_upcalls,
        };
        Ok(rows.filter(|row| row.state != status::State::Absent).map(process).collect())
    }

    /// Both banks, whether the node is on or off. An operation under way reads as done.
    pub fn flash(&mut self, node: &str) -> Result<Vec<u8>, Error> {
        self.read_memory(node, map::FLASH)
    }

    /// The high-score tables in a node's flash, whether the node is on or off.
    pub fn scores(&mut self, node: &str) -> Result<ScoreTables, Error> {
        self.read_memory(node, map::STORAGE_FLASH).map(scores::stored_tables)
    }

    /// RAM or flash. RAM reads as zeros while the node is off.
    pub fn read_memory(&mut self, node: &str, span: Span) -> Result<Vec<u8>, Error> {
        Ok(self.emulator.read_memory(self.index_of(node)?, span.start, span.len as usize)?)
    }

    /// R0 to R15.
    pub fn registers(&mut self, node: &str) -> Result<[u32; 16], Error> {
        Ok(self.emulator.registers(self.index_of(node)?)?)
    }

    pub fn counters(&mut self, node: &str) -> Result<Counters, Error> {
        Ok(self.emulator.counters(self.index_of(node)?)?)
    }

    pub fn executed_instructions(&mut self, node: &str) -> Result<u64, Error> {
        Ok(self.counters(node)?.instructions)
    }

    /// Words programmed and sectors erased so far.
    pub fn flash_operations(&mut self, node: &str) -> Result<u64, Error> {
        Ok(self.counters(node)?.flash_operations)
    }

    /// Takes effect before the next instruction, and so shows only once time has passed.
    pub fn probe(&mut self, node: &str, probe: Probe) -> Result<(), Error> {
        self.emulator.send(self.now(), self.index_of(node)?, Input::Probe(probe));
        Ok(())
    }

    /// Watches these code addresses from now on, in place of any others.
    pub fn watch(&mut self, node: &str, addresses: &[u32]) -> Result<(), Error> {
        self.probe(node, Probe::Unwatch)?;
        addresses.iter().try_for_each(|&address| self.probe(node, Probe::Watch(address)))
    }

    /// Only before any time has passed.
    pub(crate) fn capture(&mut self, waves: Waves) -> Result<(), Error> {
        let index = self.index_of(waves.node())?;
        self.nodes[index].waves = Some(waves);
        Ok(())
    }

    pub(crate) fn take_waves(&mut self) -> Option<Waves> {
        let mut waves = self.nodes.iter_mut().find_map(|node| node.waves.take())?;
        waves.finish();
        Some(waves)
    }

    /// The watched instructions that have run since the last call, in order.
    pub fn take_hits(&mut self, node: &str) -> Result<Vec<Hit>, Error> {
        let index = self.index_of(node)?;
        Ok(std::mem::take(&mut self.nodes[index].chip.hits))
    }
}
