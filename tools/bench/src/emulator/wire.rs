//! The bytes between the bench and the bridge. Numbers are little-endian; times are nanoseconds.

use std::io::{self, ErrorKind, Read};
use std::sync::Arc;
use std::time::Duration;

use tockade_abi::Span;
use tockade_config::Port;

use super::{Event, Input, PortState, Scan, Signal, Uart};

const END: u8 = 0;

pub(super) fn load(flashes: &[&[u8]], kept_zero: Span) -> Vec<u8> {
    let mut request = vec![0];
    put_span(&mut request, kept_zero);
    request.push(flashes.len() as u8);
    for flash in flashes {
        request.extend((flash.len() as u32).to_le_bytes());
        request.extend(*flash);
    }
    request
}

/// `inputs` holds each node's, in order of time.
pub(super) fn run(until: Duration, inputs: &[Vec<(Duration, Input)>]) -> Vec<u8> {
    let mut request = vec![1];
    put_time(&mut request, until);
    for node in inputs {
        for &(at, input) in node {
            let (kind, target, number, value) = match input {
                Input::Power(on) => (1, 0, 0, on.into()),
                Input::Pin { pin, level } => (2, pin.port as u8, pin.number, level as u32),
                Input::Analog { pin, counts } => (3, pin.port as u8, pin.number, counts.into()),
                Input::Uart { uart, byte, baud } => (4, uart.0, byte, baud),
            };
            request.push(kind);
            put_time(&mut request, at);
            request.extend([target, number]);
            request.extend(value.to_le_bytes());
        }
        request.push(END);
    }
    request
}

pub(super) fn read_memory(node: usize, span: Span) -> Vec<u8> {
    let mut request = vec![2, node as u8];
    put_span(&mut request, span);
    request
}

pub(super) fn count_instructions(node: usize) -> [u8; 2] {
    [3, node as u8]
}

fn put_time(request: &mut Vec<u8>, time: Duration) {
    request.extend((time.as_nanos() as u64).to_le_bytes());
}

fn put_span(request: &mut Vec<u8>, span: Span) {
    request.extend([span.start, span.len].map(u32::to_le_bytes).as_flattened());
}

/// Reads the parts of a reply.
pub(super) trait Reply: Read {
    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    fn counted_bytes(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; u32::from_le_bytes(self.array()?) as usize];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    fn time(&mut self) -> io::Result<Duration> {
        self.array().map(u64::from_le_bytes).map(Duration::from_nanos)
    }

    fn port_state(&mut self) -> io::Result<PortState> {
        let [port] = self.array()?;
        let driven = u16::from_le_bytes(self.array()?);
        Ok(PortState { port: port_at(port)?, driven, high: u16::from_le_bytes(self.array()?) })
    }

    /// `previous` is the node's last span, which a repeat stands for.
    fn scan(&mut self, previous: &mut Arc<[u16]>) -> io::Result<Scan> {
        let [port, clock_port, clock_number] = self.array()?;
        let clock = port_at(clock_port).ok().map(|port| port.pin(clock_number));
        let driven = u16::from_le_bytes(self.array()?);
        let start = self.time()?;
        let period_ns = f64::from_le_bytes(self.array()?);
        let bytes = self.counted_bytes()?;
        let repeat = bytes.is_empty();
        if !repeat {
            *previous = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
        }
        let words = Arc::clone(previous);
        Ok(Scan { port: port_at(port)?, driven, clock, start, period_ns, words, repeat })
    }

    /// The next event, or none at the end of the reply. `spans` holds each node's last.
    fn event(&mut self, spans: &mut [Arc<[u16]>]) -> io::Result<Option<Event>> {
        let [kind] = self.array()?;
        if kind == END {
            return Ok(None);
        }
        let [node] = self.array()?.map(usize::from);
        let previous = spans.get_mut(node).ok_or_else(|| unknown("node"))?;
        let at = self.time()?;
        let signal = match kind {
            1 => Signal::Port(self.port_state()?),
            2 => {
                let [uart, byte] = self.array()?;
                Signal::Uart { uart: Uart(uart), byte, baud: u32::from_le_bytes(self.array()?) }
            }
            3 => Signal::Scan(self.scan(previous)?),
            4 => Signal::ScanStopped(self.port_state()?),
            5 => Signal::Reset,
            6 => Signal::Complaint(String::from_utf8_lossy(&self.counted_bytes()?).into_owned()),
            _ => return Err(unknown("event")),
        };
        Ok(Some(Event { at, node, signal }))
    }
}

impl<R: Read> Reply for R {}

fn port_at(index: u8) -> io::Result<Port> {
    Port::ALL.get(usize::from(index)).copied().ok_or_else(|| unknown("port"))
}

fn unknown(what: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("its reply named an unknown {what}"))
}
