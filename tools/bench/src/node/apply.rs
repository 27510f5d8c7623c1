//! Takes an action to the device that it names, or says why that cannot be done.

use std::fs;
use std::path::Path;
use std::time::Duration;

use tockade_config::names;

use crate::devices::{Chip, Device, NO_FAULT, State};
use crate::emulator::Input;
use crate::{Action, Change, Error, Node, Pond};

/// The most bytes that may wait to be sent by one device: 91 seconds' worth at the console.
pub(crate) const MAX_BACKLOG_BYTES: usize = 1 << 20;

const MAX_CARD_MIB: u64 = 512;

impl Node {
    pub(crate) fn apply(&mut self, now: Duration, action: &Action) -> Result<(), Error> {
        match *action {
            Action::Power(on) => self.power(now, on),
            Action::CutPower { operation, seed } => {
                self.chip.wires.inputs.push_back((now, Input::CutPower { operation, seed }));
            }
            Action::Set { ref device, to, bounce } => {
                let (index, max) = self.find("an input", device, State::max)?;
                if to > max {
                    let message = format!("`{device}` cannot be set to {to}");
                    return Err(Error::Refused { message, help: format!("use 0 to {max}") });
                }
                let Device { model, wires, .. } = &mut self.devices[index];
                model.set(now, to, bounce, wires);
            }
            Action::Tilt { ref device, to } => {
                let (index, max) = self.find("an accelerometer", device, State::max_tilt)?;
                if !(-max..=max).contains(&to) {
                    let message = format!("`{device}` cannot be set to {to}");
                    return Err(Error::Refused { message, help: format!("use -{max} to {max}") });
                }
                let Device { model, wires, .. } = &mut self.devices[index];
                model.tilt(now, to, wires);
            }
            Action::Fault { ref device, ref is } => {
                let (index, known) = self.find_fallible(device)?;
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
                let Device { model, wires, fault, .. } = &mut self.devices[index];
                *fault = known[place];
                wires.changes.push((now, Change::Fault { fault }));
                model.fail(now, place, wires);
            }
            Action::Touch { ref device, rom, bounce } => {
                let (index, _) = self.find("a probe", device, State::rom)?;
                let Device { model, wires, .. } = &mut self.devices[index];
                model.probe().into_iter().for_each(|probe| probe.touch(now, rom, bounce, wires));
            }
            Action::Insert { ref device, ref image } => {
                let (index, _) = self.find("an SD card", device, State::blocks_read)?;
                check_image(image)?;
                let bytes = fs::read(image).map_err(|error| bad_image(image, &error))?;
                self.devices[index].model.insert(now, bytes);
            }
            // The scene does the drumming.
            Action::Row { left, right } => self.check_row([left, right])?,
            // The air is the bench's.
            Action::Air(_) => {}
            Action::Inject { ref device, ref bytes } => {
                let (index, ()) = self.find("a serial device", device, State::serial)?;
                let Device { model, wires, .. } = &mut self.devices[index];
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

    pub(crate) fn check_row(&self, levels: [i8; 2]) -> Result<(), Error> {
        let (top, name) = (Pond::TOP_LEVEL, &self.name);
        let (message, help) = if self.named(Pond::BOT).is_none() {
            (format!("node `{name}` is not a helm at a pond"), "name one with `node`".into())
        } else if !levels.iter().all(|level| (-top..=top).contains(level)) {
            (format!("`{name}` cannot be rowed at {levels:?}"), format!("use -{top} to {top}"))
        } else {
            return Ok(());
        };
        Err(Error::Refused { message, help })
    }

    /// The place of a device that `fits`, and what that found. `what` says what would fit.
    pub(crate) fn find<'a, T>(
        &'a self,
        what: &str,
        name: &str,
        fits: impl Fn(State<'a>) -> Option<T>,
    ) -> Result<(usize, T), Error> {
        let index = self.devices.iter().position(|device| device.name == name);
        let found = index.and_then(|index| Some((index, fits(self.devices[index].model.state())?)));
        found.ok_or_else(|| {
            let fitting = self.devices().filter(|&(_, state)| fits(state).is_some());
            Error::Refused {
                message: format!("`{name}` is not {what} of node `{}`", self.name),
                help: names::suggest(name, fitting.map(|(name, _)| name)),
            }
        })
    }

    /// The place of a device that can be made to fail, and its faults. The chip has no place.
    pub(crate) fn find_fallible(
        &self,
        name: &str,
    ) -> Result<(Option<usize>, Vec<&'static str>), Error> {
        if name == Chip::NAME {
            return Ok((None, Chip::faults()));
        }
        let fallible = |device: &Device| !device.model.faults().is_empty();
        let index = self.devices.iter().position(|it| it.name == name && fallible(it));
        index.map(|index| (Some(index), self.faults(name))).ok_or_else(|| {
            let fitting = self.devices.iter().filter(|it| fallible(it));
            Error::Refused {
                message: format!("`{name}` is not a device of node `{}` with faults", self.name),
                help: names::suggest(name, fitting.map(|it| it.name.as_str()).chain([Chip::NAME])),
            }
        })
    }
}

/// Whether a file can be a card in the emulator.
pub(crate) fn check_image(path: &Path) -> Result<(), Error> {
    match path.metadata().map_err(|error| bad_image(path, &error))?.len() {
        0 => Err(bad_image(path, &"it is empty")),
        len if len > MAX_CARD_MIB << 20 => {
            Err(bad_image(path, &format!("it is over {MAX_CARD_MIB} MiB")))
        }
        _ => Ok(()),
    }
}

fn bad_image(path: &Path, cause: &dyn std::fmt::Display) -> Error {
    let message = format!("cannot use {} as a card: {cause}", path.display());
    Error::Refused { message, help: "`tockade card` writes an image".into() }
}
