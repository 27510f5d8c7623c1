//! Real firmware images running in Renode, seen from their pins.

mod signal;

use std::time::Duration;

use tockade_image::Toolchain;

pub use signal::{Event, Input, Level, PortState, Scan, Signal, Uart};

/// One Renode process. It holds any number of nodes in lockstep, and serves one load after another.
pub struct Emulator {
    now: Duration,
}

/// Renode could not be started, or was lost. The text says why.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Emulator {
    pub fn start(_toolchain: &Toolchain) -> Result<Self, Error> {
        Err(Error("the bridge to Renode is not built in".into()))
    }

    /// Replaces every node with one for each flash image, and sets the time to zero. The nodes
    /// power up at time zero, after the inputs that are sent for it.
    pub fn load(&mut self, _flashes: &[&[u8]]) -> Result<(), Error> {
        Ok(())
    }

    /// Virtual time since the load.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Queues an input for a virtual time, or for now if that has passed. Inputs for the same time
    /// keep their order.
    pub fn send(&mut self, _at: Duration, _node: usize, _input: Input) {}

    /// Runs every node up to `time`. The events are in order of time, then of node.
    pub fn run_until(&mut self, _time: Duration) -> Result<Vec<Event>, Error> {
        Ok(Vec::new())
    }

    /// Reads RAM or flash as a debug probe would. RAM reads as zeros while the node is off.
    pub fn read_memory(&mut self, _node: usize, _address: u32, _len: usize) -> Result<Vec<u8>, Error> {
        Ok(Vec::new())
    }

    /// Counts from the load, through resets.
    pub fn executed_instructions(&mut self, _node: usize) -> Result<u64, Error> {
        Ok(0)
    }
}
