//! One board on the bench, and the devices that are wired to it.

mod apply;

use std::time::Duration;

use serde_json::{Map, Value};
use tockade_config::Exhibit;
use tockade_image::Symbols;
use tockade_sound::Card;

pub(crate) use self::apply::{MAX_BACKLOG_BYTES, check_row, find_fallible};
use crate::crashes::Crashes;
use crate::devices::{self, Chip, Inrush};
use crate::emulator::{Input, ResetCause, Signal};
use crate::model::{Description, Device, Devices, I2cPlace, Model, NO_FAULT, Wires};
use crate::scene::Scene;
use crate::transcript::Transcript;
use crate::{Change, Complaint, Picture, ScanFigures, TraceLine, Waves};

/// What the trace and complaints call the board's supply.
const SUPPLY: &str = "power";

pub struct Node {
    pub(crate) devices: Devices,
    pub(crate) symbols: Symbols,
    /// The count of changes to flash when `symbols` last matched it.
    pub(crate) symbols_as_of: u64,
    transcript: Transcript,
    crashes: Crashes,
    /// Text that has yet to go through the transcript.
    printed: Vec<u8>,
    /// What the console's port has sent, and nobody has taken.
    pub(crate) received: Vec<u8>,
    powered: bool,
    pub(crate) chip: Chip,
    supply: Wires,
    inrush: Inrush,
    pub(crate) waves: Option<Waves>,
    /// Whom the chip last called on each I2C bus.
    pub(crate) addressed: Vec<I2cPlace>,
}

impl Node {
    /// `card` is for its MP3 module, if it has one.
    pub(crate) fn new(node: &tockade_config::Node, symbols: Symbols, card: &Card) -> Self {
        let mut chip = Chip::default();
        chip.wires
            .inputs
            .extend(devices::pull_ups(node).map(|pin| (Duration::ZERO, Input::PullUp(pin))));
        let mut node = Self {
            devices: devices::of(node, card),
            symbols,
            symbols_as_of: 0,
            transcript: Transcript::default(),
            crashes: Crashes::default(),
            printed: Vec::new(),
            powered: false,
            received: Vec::new(),
            chip,
            supply: Wires::default(),
            inrush: Inrush::default(),
            waves: None,
            addressed: Vec::new(),
        };
        node.power(Duration::ZERO, true);
        node
    }

    /// Adds the inputs that the exhibit's scene gives it.
    pub(crate) fn in_scene(mut self, exhibit: &Exhibit) -> Self {
        let controls = Scene::controls(exhibit, &self.devices.node).into_iter();
        self.devices.all.extend(controls.map(|(name, knob)| Device::new(name, Box::new(knob))));
        self
    }

    /// An exhibit's nodes with no chips: they say which devices there are, and what each can do.
    pub(crate) fn unwired(exhibit: &Exhibit) -> Vec<Self> {
        let node = |node| Self::new(node, Symbols::default(), &Card::default()).in_scene(exhibit);
        exhibit.nodes.iter().map(node).collect()
    }

    pub fn name(&self) -> &str {
        &self.devices.node
    }

    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    pub fn powered(&self) -> bool {
        self.powered
    }

    /// How often the chip has been reset. Switching it on does not count.
    pub fn resets(&self) -> u32 {
        self.chip.resets
    }

    /// How many of those were the watchdog's.
    pub fn watchdog_resets(&self) -> u32 {
        self.chip.watchdog_resets
    }

    /// Its devices in the order of the exhibit's file, then the Nucleo's own, then the scene's.
    pub fn devices(&self) -> impl Iterator<Item = (&str, &dyn Description)> {
        self.devices.descriptions()
    }

    pub fn device(&self, name: &str) -> Option<&dyn Description> {
        self.devices.description(name)
    }

    /// The fields that its devices add to a scenario's report. Of two with one name, the first counts.
    pub fn report(&self) -> Value {
        let mut report = Map::new();
        for (_, device) in self.devices() {
            for (key, value) in device.report().as_object_mut().into_iter().flatten() {
                report.entry(key).or_insert(value.take());
            }
        }
        report.into()
    }

    /// The ways in which a device can be made to fail, "none" first. Many have no list at all.
    pub fn faults(&self, name: &str) -> Vec<&'static str> {
        self.devices.named(name).map(|device| device.model.faults()).unwrap_or_default()
    }

    /// The fault that a device has now. Some end by themselves.
    pub fn fault(&self, name: &str) -> Option<&'static str> {
        let Device { model, fault, .. } = self.devices.named(name)?;
        Some(if model.is_over(fault) { NO_FAULT } else { fault })
    }

    /// What the node's display shows, if it has one. It is dark with no power.
    pub fn picture(&self) -> Option<&Picture> {
        self.first(Description::picture)
    }

    pub fn scan(&self) -> Option<ScanFigures> {
        self.first(Description::scan)
    }

    /// For a panel that is being scanned: the clocks for which each pixel's red, green and blue
    /// were lit in the last whole refresh, row by row.
    pub fn lit_clocks(&self) -> Option<Vec<[u32; 3]>> {
        self.first(Description::lit_clocks)
    }

    /// What the first device that `fits` gives, as in `node.first(Description::colours)`.
    pub fn first<'a, T>(&'a self, fits: impl Fn(&'a dyn Description) -> Option<T>) -> Option<T> {
        self.devices.first(fits)
    }

    pub(crate) fn shine(&mut self, now: Duration, sensor: &str, extra: i32) {
        if let Some(it) = self.devices.all.iter_mut().find(|device| device.name == sensor) {
            it.model.shine(now, extra, &mut it.wires);
        }
    }

    fn power(&mut self, now: Duration, on: bool) {
        if std::mem::replace(&mut self.powered, on) != on {
            self.supply.changes.push((now, Change::Power { on }));
            self.parts().for_each(|(model, wires)| model.power(now, on, wires));
        }
    }

    pub(crate) fn parts(
        &mut self,
    ) -> impl Iterator<Item = (&mut (dyn Model + 'static), &mut Wires)> {
        self.devices.all.iter_mut().map(|device| (&mut *device.model, &mut device.wires))
    }

    /// Later inputs stay with their models, which may yet take them back.
    pub(crate) fn inputs_before(&mut self, time: Duration) -> Vec<(Duration, Input)> {
        let wired = self.devices.all.iter_mut().map(|device| &mut device.wires);
        let due = wired.chain([&mut self.chip.wires]).flat_map(|wires| {
            let count = wires.inputs.partition_point(|&(at, _)| at < time);
            wires.inputs.drain(..count)
        });
        let due: Vec<_> = due.collect();
        if let Some(waves) = &mut self.waves {
            due.iter().for_each(|&(at, input)| waves.overhear(at, input));
        }
        due
    }

    /// The emulator has already run on to `now`.
    pub(crate) fn sense(&mut self, at: Duration, signal: &Signal, now: Duration) {
        self.chip.sense(at, signal);
        self.waves.iter_mut().for_each(|waves| waves.sense(at, signal));
        match signal {
            Signal::Reached(_) => {}
            Signal::Crashed(crash, dump) => {
                let uncollected: usize = self.parts().map(|(_, wires)| wires.printed.len()).sum();
                let printed = self.transcript.len() + (self.printed.len() + uncollected) as u64;
                self.crashes.keep(printed, *crash, dump.clone());
            }
            Signal::PowerCut => {
                self.power(at, false);
                // A chip with no power cannot tell that these come late.
                let inputs = self.parts().flat_map(|(_, wires)| &mut wires.inputs);
                inputs.for_each(|(due, _)| *due = now.max(*due));
            }
            _ => self.parts().for_each(|(model, wires)| model.sense(at, signal, wires)),
        }
        if matches!(signal, Signal::Reset(cause) if *cause != ResetCause::Requested) {
            // The firmware did not choose the moment, so a pulse that it cut is not its fault.
            self.parts().for_each(|(_, wires)| wires.complaints.retain(|(when, _)| *when != at));
        }
    }

    pub(crate) fn wait(&mut self, now: Duration) {
        self.parts().for_each(|(model, wires)| model.wait(now, wires));
    }

    pub(crate) fn finish(&mut self, now: Duration) {
        self.parts().for_each(|(model, wires)| model.finish(now, wires));
    }

    pub(crate) fn collect(&mut self, trace: &mut Vec<TraceLine>, complaints: &mut Vec<Complaint>) {
        let devices = self.devices.all.iter_mut().map(|it| (it.name.as_str(), &mut it.wires));
        let own = [(SUPPLY, &mut self.supply), (Chip::NAME, &mut self.chip.wires)];
        let earlier_lines = trace.len();
        for (device, wires) in own.into_iter().chain(devices) {
            let node = &self.devices.node;
            trace.extend(wires.changes.drain(..).map(|(at, change)| TraceLine {
                at,
                node: node.clone(),
                device: device.into(),
                change,
            }));
            complaints.extend(wires.complaints.drain(..).map(|(at, message)| Complaint {
                at,
                node: node.clone(),
                device: device.into(),
                message,
                times: 1,
            }));
            self.received.append(&mut wires.received);
            self.printed.append(&mut wires.printed);
        }
        self.inrush.judge(&trace[earlier_lines..], complaints);
    }

    /// Whether the console's next text may need `symbols`.
    pub(crate) fn has_address_to_locate(&self) -> bool {
        self.transcript.may_locate(&self.printed)
    }

    pub(crate) fn take_console(&mut self) -> String {
        let locate = |address| self.symbols.locate(address);
        let explain = |line: &str, printed| self.crashes.backtrace(line, printed, &self.symbols);
        self.printed.drain(..).for_each(|byte| self.transcript.push(byte, locate, explain));
        self.transcript.take()
    }
}

#[cfg(test)]
mod tests {
    use tockade_config::Kind;

    use super::*;

    #[test]
    fn only_a_reset_that_the_firmware_asked_for_is_blamed_for_a_cut_pulse() {
        let exhibit = Exhibit::load("balloons").unwrap();
        let servo = exhibit.main_node().devices.iter().find_map(|device| match &device.kind {
            Kind::Servo(servo) => Some(servo.pin),
            _ => None,
        });
        let at = Duration::from_millis(30);
        for (cause, blamed) in [(ResetCause::Requested, 1), (ResetCause::Watchdog, 0)] {
            let (mut node, mut complaints) = (Node::unwired(&exhibit).remove(0), Vec::new());
            node.sense(at, &Signal::OddPulse { pin: servo.unwrap(), high: at / 100 }, at);
            node.sense(at, &Signal::Reset(cause), at);
            node.collect(&mut Vec::new(), &mut complaints);
            assert_eq!(complaints.len(), blamed, "{complaints:?}");
        }
    }
}
