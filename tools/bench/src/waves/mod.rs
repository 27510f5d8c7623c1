//! A logic analyser on one node's wires, for a span of time.

#[cfg(test)]
mod tests;
mod wire;

use std::io::{self, Write};
use std::ops::Range;
use std::time::Duration;

use tockade_config::nucleo;
use vcd::{TimescaleUnit, Value};

use self::wire::{Wire, nanos};
use crate::Error;
use crate::emulator::{Input, Signal};
use crate::model::{Channel, Description, Devices};
use crate::trace::Millis;

/// Each keeps the file to about 50 MB.
const LONGEST_WITH_A_PANEL: Duration = Duration::from_millis(100);
const LONGEST: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct Waves {
    node: String,
    span: Range<u64>,
    wires: Vec<Wire>,
}

impl Waves {
    /// From `from`, and by default for as long as it can within a run that lasts until `until`.
    pub(crate) fn new(
        devices: &Devices,
        from: Duration,
        to: Option<Duration>,
        until: Duration,
    ) -> Result<Self, Error> {
        let has_panel = devices.first(Description::scan).is_some();
        let longest = if has_panel { LONGEST_WITH_A_PANEL } else { LONGEST };
        let to = to.unwrap_or(until.min(from + longest));
        let help = if from >= until || to > until {
            format!("the scenario ends at {} ms", Millis(until))
        } else if from >= to {
            "the span must end after it begins".into()
        } else if to - from > longest {
            format!("the most for node `{}` is {} ms", devices.node, Millis(longest))
        } else {
            let span = nanos(from)..nanos(to);
            return Ok(Self { node: devices.node.clone(), wires: wires(devices, &span), span });
        };
        let message = format!("cannot capture wires from {} to {} ms", Millis(from), Millis(to));
        Err(Error::Refused { message, help })
    }

    pub fn node(&self) -> &str {
        &self.node
    }

    pub(crate) fn sense(&mut self, at: Duration, signal: &Signal) {
        self.wires.iter_mut().for_each(|wire| wire.sense(nanos(at), signal));
    }

    pub(crate) fn overhear(&mut self, at: Duration, input: Input) {
        if let Input::Uart { pin, byte, baud } = input {
            self.sense(at, &Signal::Uart { pin, byte, baud });
        }
    }

    pub(crate) fn finish(&mut self) {
        self.wires.iter_mut().for_each(Wire::finish);
    }

    /// As a Value Change Dump, in nanoseconds of the scenario's own time.
    pub fn write_vcd(&self, file: impl Write) -> io::Result<()> {
        let mut dump = vcd::Writer::new(file);
        dump.timescale(1, TimescaleUnit::NS)?;
        dump.add_module(&identifier(&self.node))?;
        let codes = self.wires.iter().map(|wire| dump.add_wire(1, &identifier(&wire.name)));
        let codes = codes.collect::<io::Result<Vec<_>>>()?;
        dump.upscope()?;
        dump.enddefinitions()?;

        let mut edges: Vec<_> = self.wires.iter().map(|wire| wire.edges().peekable()).collect();
        while let Some(now) = edges.iter_mut().filter_map(|wire| Some(wire.peek()?.0)).min() {
            dump.timestamp(now)?;
            for (wire, &code) in edges.iter_mut().zip(&codes) {
                if let Some((_, value)) = wire.next_if(|&(at, _)| at == now) {
                    dump.change_scalar(code, value)?;
                }
            }
        }
        dump.timestamp(self.span.end)?;
        dump.flush()
    }
}

fn identifier(name: &str) -> String {
    name.replace(|each: char| !each.is_ascii_alphanumeric(), "_")
}

/// The console's wires come first, and then those of the devices in the order of the exhibit's file.
fn wires(devices: &Devices, span: &Range<u64>) -> Vec<Wire> {
    let mut devices: Vec<_> = devices.descriptions().collect();
    devices.sort_by_key(|&(name, _)| name != nucleo::CONSOLE);
    let wire = |device: &str, Channel { suffix, pin, idles_high }| {
        let name = if suffix.is_empty() { device.into() } else { format!("{device}_{suffix}") };
        Wire::new(name, pin, if idles_high { Value::V1 } else { Value::Z }, span)
    };
    let channels = devices.iter().flat_map(|&(name, device)| {
        device.channels().into_iter().map(move |channel| (name, channel))
    });
    channels.map(|(device, channel)| wire(device, channel)).collect()
}
