//! Takes an action to the device that it names, or says why that cannot be done.

use std::time::Duration;

use tockade_config::names;

use crate::devices::Chip;
use crate::emulator::Input;
use crate::model::{Control, Description, Device, Devices, NO_FAULT};
use crate::{Action, Change, Error, Node, Pond};

/// The most bytes that may wait to be sent by one device: 91 seconds' worth at the console.
pub(crate) const MAX_BACKLOG_BYTES: usize = 1 << 20;

impl Node {
    pub(crate) fn apply(&mut self, now: Duration, action: &Action) -> Result<(), Error> {
        match *action {
            Action::Power(on) => self.power(now, on),
            Action::CutPower { operation, seed } => {
                self.chip.wires.inputs.push_back((now, Input::CutPower { operation, seed }));
            }
            Action::Set { ref device, to, bounce } => {
                let (index, Control { range, .. }) =
                    self.devices.find("an input", device, <dyn Description>::input)?;
                if !range.contains(&to) {
                    let message = format!("`{device}` cannot be set to {to}");
                    let help = format!("use {} to {}", range.start(), range.end());
                    return Err(Error::Refused { message, help });
                }
                let Device { model, wires, .. } = &mut self.devices.all[index];
                model.set(now, to, bounce, wires);
            }
            Action::Fault { ref device, ref is } => {
                let (index, known) = find_fallible(&self.devices, device)?;
                let place = known.iter().position(|name| name == is).ok_or_else(|| {
                    let message = format!("`{device}` has no fault `{is}`");
                    Error::Refused { message, help: names::suggest(is, known.iter().copied()) }
                })?;
                let Some(index) = index else {
                    self.chip.fail(now, place);
                    if known[place] != NO_FAULT {
                        self.parts().for_each(|(model, _)| model.excuse_chip());
                    }
                    return Ok(());
                };
                let Device { model, wires, fault, .. } = &mut self.devices.all[index];
                *fault = known[place];
                wires.changes.push((now, Change::Fault { fault }));
                model.fail(now, place, wires);
            }
            Action::Operate(ref operation) => (operation.run)(&mut self.devices, now)?,
            // The scene does the drumming.
            Action::Row { left, right } => check_row(&self.devices, [left, right])?,
            // The air is the bench's.
            Action::Air(_) => {}
            Action::Inject { ref device, ref bytes } => {
                let (index, ()) = self
                    .devices
                    .find("a serial device", device, |it| it.can_send().then_some(()))?;
                let Device { model, wires, .. } = &mut self.devices.all[index];
                if wires.inputs.len() + bytes.len() > MAX_BACKLOG_BYTES {
                    let message = format!("`{device}` has too much waiting to be sent");
                    let help = format!("the most is {MAX_BACKLOG_BYTES} bytes");
                    return Err(Error::Refused { message, help });
                }
                model.inject(now, bytes, wires);
            }
        }
        Ok(())
    }
}

pub(crate) fn check_row(devices: &Devices, levels: [i8; 2]) -> Result<(), Error> {
    let (top, name) = (Pond::TOP_LEVEL, &devices.node);
    let (message, help) = if devices.named(Pond::BOT).is_none() {
        (format!("node `{name}` is not a helm at a pond"), "name one with `node`".into())
    } else if !levels.iter().all(|level| (-top..=top).contains(level)) {
        (format!("`{name}` cannot be rowed at {levels:?}"), format!("use -{top} to {top}"))
    } else {
        return Ok(());
    };
    Err(Error::Refused { message, help })
}

/// The index of a device that can be made to fail, and its faults. The chip has no index.
pub(crate) fn find_fallible(
    devices: &Devices,
    name: &str,
) -> Result<(Option<usize>, Vec<&'static str>), Error> {
    if name == Chip::NAME {
        return Ok((None, Chip::faults()));
    }
    let fallible = |device: &Device| !device.model.faults().is_empty();
    let index = devices.all.iter().position(|it| it.name == name && fallible(it));
    index.map(|index| (Some(index), devices.all[index].model.faults())).ok_or_else(|| {
        let fitting = devices.all.iter().filter(|it| fallible(it));
        Error::Refused {
            message: format!("`{name}` is not a device of node `{}` with faults", devices.node),
            help: names::suggest(name, fitting.map(|it| it.name.as_str()).chain([Chip::NAME])),
        }
    })
}
