//! Real firmware images running in Renode, seen from their pins.

mod bridge;
mod cable;
mod halt;
mod probe;
mod renode;
mod responder;
mod signal;
mod wire;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tockade_abi::{Span, map, status};
use tockade_image::Toolchain;

pub use cable::{LinkMode, PhyFault};
pub use halt::{Halt, HaltCause, Motion, Resume};
pub use probe::{Counters, Crash, EXCEPTIONS, Hit, Probe};
use renode::Renode;
pub use responder::{I2c, OneWire, Promise, Responder};
pub use signal::{
    Burst, BusRoute, BusRun, BusWrites, Defect, Event, Input, Level, PortState, ResetCause, Scan,
    ScanFault, Signal, Wave,
};
use wire::Reply;

pub const MAX_NODES: usize = 64;

/// The most that one request asks for, so that a silent Renode is known to be stuck.
const LONGEST_STEP: Duration = Duration::from_millis(100);
pub(crate) const FLASH_BYTES: usize = map::FLASH.len as usize;
const FULL_SCALE: u16 = 4095;

/// One Renode process. It holds its nodes in lockstep, and serves one load after another.
///
/// Methods that take a node panic if there is no such node.
pub struct Emulator {
    renode: Renode,
    now: Duration,
    /// Each node's inputs that are still to be delivered, in order of time.
    inputs: Vec<Vec<(Duration, Input)>>,
    /// Each node's last span of scan words.
    spans: Vec<Arc<[u16]>>,
}

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error(transparent)]
    Install(#[from] tockade_image::Error),
    #[error("Renode is missing: there is no {}", .0.display())]
    Missing(PathBuf),
    #[error("cannot compile the bridge for Renode: {0}")]
    Bridge(io::Error),
    #[error("cannot start Renode: {0}")]
    Start(io::Error),
    #[error("Renode stopped: {0}")]
    Lost(String),
    #[error("the emulator holds at most {MAX_NODES} nodes, with {FLASH_BYTES} bytes of flash each")]
    TooBig,
    #[error("{0} is not within the chip's RAM or flash")]
    NotMemory(Span),
}

impl Emulator {
    pub fn start(toolchain: &Toolchain) -> Result<Self, Error> {
        let renode = Renode::start(toolchain)?;
        let mut emulator =
            Self { renode, now: Duration::ZERO, inputs: Vec::new(), spans: Vec::new() };
        emulator.load(&[])?;
        Ok(emulator)
    }

    /// Replaces every node with one for each flash image, and sets the time to zero. The nodes
    /// power up at time zero, with garbage in all their RAM but the status table.
    pub fn load(&mut self, flashes: &[&[u8]]) -> Result<(), Error> {
        if flashes.len() > MAX_NODES || flashes.iter().any(|flash| flash.len() > FLASH_BYTES) {
            return Err(Error::TooBig);
        }
        self.now = Duration::ZERO;
        self.inputs = vec![vec![(Duration::ZERO, Input::Power(true))]; flashes.len()];
        self.spans = vec![Arc::default(); flashes.len()];
        let table = Span::new(status::TABLE_ADDRESS, size_of::<status::Table>() as u32);
        self.renode.exchange(&wire::load(flashes, table), Reply::array::<1>).map(drop)
    }

    /// Virtual time since the load.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Queues an input for a virtual time, or for now if that has passed. Inputs for the same time
    /// keep their order, and all arrive before the next instruction.
    ///
    /// # Panics
    /// If a [`Probe`] names a register or an exception that the chip lacks.
    pub fn send(&mut self, at: Duration, node: usize, mut input: Input) {
        match &mut input {
            Input::Analog { counts, .. } => *counts = FULL_SCALE.min(*counts),
            Input::Probe(Probe::SetRegister { number, .. }) => assert!(*number < 16),
            Input::Probe(Probe::PendAt { exception, .. }) => {
                assert!((2..EXCEPTIONS).contains(&usize::from(*exception)));
            }
            _ => {}
        }
        let (at, queue) = (at.max(self.now), &mut self.inputs[node]);
        queue.insert(queue.partition_point(|&(queued, _)| queued <= at), (at, input));
    }

    /// Runs every node up to `time`, and delivers the inputs for then. The events are in order of
    /// time. Steps of whole milliseconds give the same run whatever their length.
    pub fn run_until(
        &mut self,
        time: Duration,
        responder: &mut dyn Responder,
    ) -> Result<Vec<Event>, Error> {
        let mut events = Vec::new();
        loop {
            let until = time.clamp(self.now, self.now + LONGEST_STEP);
            let due = self.inputs.iter_mut().map(|queue| {
                queue.drain(..queue.partition_point(|&(at, _)| at <= until)).collect()
            });
            self.renode.exchange(&wire::run(until, &due.collect::<Vec<_>>()), |reply| {
                wire::follow_run(reply, &mut self.spans, responder, &mut events)
            })?;
            self.now = until;
            if until >= time {
                events.sort_by_key(|event| event.at);
                return Ok(events);
            }
        }
    }

    /// Reads RAM or flash as a debug probe would. RAM reads as zeros while the node is off.
    pub fn read_memory(&mut self, node: usize, address: u32, len: usize) -> Result<Vec<u8>, Error> {
        let span = Span::new(address, len.try_into().unwrap_or(u32::MAX));
        let request = wire::read_memory(self.loaded(node), span);
        let bytes = self.renode.exchange(&request, Reply::counted_bytes)?;
        if bytes.len() == len { Ok(bytes) } else { Err(Error::NotMemory(span)) }
    }

    /// Counts from the load, through resets.
    pub fn executed_instructions(&mut self, node: usize) -> Result<u64, Error> {
        Ok(self.counters(node)?.instructions)
    }

    pub fn counters(&mut self, node: usize) -> Result<Counters, Error> {
        self.renode.exchange(&wire::read_counters(self.loaded(node)), Reply::counters)
    }

    /// R0 to R15.
    pub fn registers(&mut self, node: usize) -> Result<[u32; 16], Error> {
        let request = wire::read_registers(self.loaded(node));
        self.renode.exchange(&request, |reply| reply.several(Reply::word))
    }

    /// Renode's process id.
    pub fn process_id(&self) -> u32 {
        self.renode.id()
    }

    fn loaded(&self, node: usize) -> usize {
        assert!(node < self.inputs.len(), "node {node} is not loaded");
        node
    }
}
