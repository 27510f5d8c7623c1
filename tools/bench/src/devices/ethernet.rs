//! An Ethernet cable, and the switch port at its far end, which leads to a [`Network`].

use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::emulator::{Input, LinkMode, PhyFault, Signal};
use crate::model::{Description, Model, NO_FAULT, Wires};
use crate::network::{self, Network};

/// The network runs at multiples of this, so a run is the same however it is divided.
const TICK_MS: u64 = 5;
const SHORTEST_FRAME_BYTES: usize = 60;
/// The preamble, the CRC and the gap between frames.
const FRAMING_BYTES: usize = 24;

#[derive(Clone, Copy)]
enum Fault {
    None,
    CablePulled,
    OldHub,
    Flood(fn() -> Vec<u8>),
    Phy(PhyFault),
}

const FAULTS: [(&str, Fault); 7] = [
    (NO_FAULT, Fault::None),
    ("cable-pulled", Fault::CablePulled),
    ("old-hub", Fault::OldHub),
    ("flood", Fault::Flood(network::shortest_broadcast)),
    ("flood-long", Fault::Flood(network::longest_broadcast)),
    ("no-clock", Fault::Phy(PhyFault::NoClock)),
    ("no-phy", Fault::Phy(PhyFault::Silent)),
];

impl Fault {
    /// The best mode that the far end offers.
    fn partner(self) -> Option<LinkMode> {
        match self {
            Self::CablePulled => None,
            Self::OldHub => Some(LinkMode::Half10),
            _ => Some(LinkMode::Full100),
        }
    }

    fn of_phy(self) -> Option<PhyFault> {
        if let Self::Phy(fault) = self { Some(fault) } else { None }
    }
}

pub struct Ethernet {
    network: Network,
    fault: Fault,
    link: Option<LinkMode>,
    next_tick: Duration,
    /// When the last frame for the board will have arrived.
    wire_free_at: Duration,
    sent: u64,
    received: u64,
    refused: u64,
}

impl Ethernet {
    pub fn new() -> Self {
        Self {
            network: Network::new(),
            fault: Fault::None,
            link: None,
            next_tick: Duration::ZERO,
            wire_free_at: Duration::ZERO,
            sent: 0,
            received: 0,
            refused: 0,
        }
    }

    fn megabits(&self) -> u32 {
        self.link.map_or(0, LinkMode::megabits)
    }

    fn deliver(&mut self, now: Duration, link: LinkMode, mut frame: Vec<u8>, wires: &mut Wires) {
        frame.resize(frame.len().max(SHORTEST_FRAME_BYTES), 0);
        let bits = 8 * (frame.len() + FRAMING_BYTES) as u32;
        let at = self.wire_free_at.max(now) + Duration::from_micros(1) * bits / link.megabits();
        self.wire_free_at = at;
        self.received += 1;
        wires.inputs.extend(Input::frame(&frame).map(|input| (at, input)));
    }
}

impl Description for Ethernet {
    fn readings(&self) -> Json {
        json!({
            "link_mbit": self.megabits(),
            "address": self.network.lease().map(|address| address.to_string()),
            "sent": self.sent,
            "received": self.received,
            "refused": self.refused,
        })
    }
}

impl Model for Ethernet {
    fn reaction(&self, now: Duration) -> Option<Duration> {
        Some(tick_after(now) - now)
    }

    fn open_ports(&mut self, ports: &[u16]) {
        self.network.open_ports = ports.into();
    }

    fn power(&mut self, at: Duration, on: bool, wires: &mut Wires) {
        wires.inputs.clear();
        if on {
            self.send_fault(at, None, wires);
        }
    }

    fn sense(&mut self, at: Duration, signal: &Signal, wires: &mut Wires) {
        match signal {
            Signal::Link(link) => {
                self.link = *link;
                wires.trace(at, json!({ "link_mbit": self.megabits() }));
            }
            Signal::Frame(frame) => {
                self.sent += 1;
                if let Err(destination) = self.network.accept(at, frame) {
                    self.refused += 1;
                    wires.trace(at, json!({ "refused": destination.to_string() }));
                }
            }
            _ => {}
        }
    }

    fn wait(&mut self, now: Duration, wires: &mut Wires) {
        if now >= self.next_tick {
            self.next_tick = tick_after(now);
            for frame in self.network.poll(now) {
                // A switch has little room for frames that its port is too slow for.
                if let Some(link) = self.link.filter(|_| self.wire_free_at < self.next_tick) {
                    self.deliver(now, link, frame, wires);
                }
            }
        }
    }

    fn faults(&self) -> Vec<&'static str> {
        FAULTS.map(|(name, _)| name).into()
    }

    fn fail(&mut self, at: Duration, fault: usize, wires: &mut Wires) {
        let old = std::mem::replace(&mut self.fault, FAULTS[fault].1);
        self.send_fault(at, Some(old), wires);
    }
}

impl Ethernet {
    /// Tells the board only what differs from `old`, since a cable that is plugged in negotiates.
    fn send_fault(&self, at: Duration, old: Option<Fault>, wires: &mut Wires) {
        let new = self.fault;
        let flood = if let Fault::Flood(frame) = new { frame() } else { Vec::new() };
        let mut inputs: Vec<_> = Input::flood(&flood).collect();
        if old.map(Fault::partner) != Some(new.partner()) {
            inputs.push(Input::Cable(new.partner()));
        }
        if old.map(Fault::of_phy) != Some(new.of_phy()) {
            inputs.push(Input::Phy(new.of_phy()));
        }
        let place = wires.inputs.partition_point(|&(due, _)| due <= at);
        inputs.into_iter().rev().for_each(|input| wires.inputs.insert(place, (at, input)));
    }
}

fn tick_after(time: Duration) -> Duration {
    Duration::from_millis((time.as_millis() as u64 / TICK_MS + 1) * TICK_MS)
}
