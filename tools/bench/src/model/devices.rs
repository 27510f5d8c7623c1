//! A node's devices, and how a name in a scenario is matched to one.

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use tockade_config::names;

use super::{Description, Model, NO_FAULT};
use crate::Error;
use crate::wires::Wires;

pub(crate) struct Device {
    pub name: String,
    pub model: Box<dyn Model>,
    pub wires: Wires,
    pub fault: &'static str,
}

impl Device {
    pub fn new(name: &str, model: Box<dyn Model>) -> Self {
        Self { name: name.into(), model, wires: Wires::default(), fault: NO_FAULT }
    }
}

pub(crate) struct Devices {
    /// The node's name.
    pub node: String,
    pub all: Vec<Device>,
}

impl Devices {
    pub fn descriptions(&self) -> impl Iterator<Item = (&str, &dyn Description)> {
        self.all.iter().map(|device| (device.name.as_str(), &*device.model as &dyn Description))
    }

    pub fn named(&self, name: &str) -> Option<&Device> {
        self.all.iter().find(|device| device.name == name)
    }

    pub fn description(&self, name: &str) -> Option<&dyn Description> {
        Some(&*self.named(name)?.model)
    }

    /// What `fits` gives for the first device that it accepts.
    pub fn first<'a, T>(&'a self, fits: impl Fn(&'a dyn Description) -> Option<T>) -> Option<T> {
        self.descriptions().find_map(|(_, device)| fits(device))
    }

    /// The index of the named device, and what `fits` gives for it. `what` names the sort of
    /// device that `fits` accepts, such as "a servo", for the error.
    pub fn find<'a, T>(
        &'a self,
        what: &str,
        name: &str,
        fits: impl Fn(&'a dyn Description) -> Option<T>,
    ) -> Result<(usize, T), Error> {
        let index = self.all.iter().position(|device| device.name == name);
        let found = index.and_then(|index| Some((index, fits(&*self.all[index].model)?)));
        found.ok_or_else(|| {
            let fitting = self.descriptions().filter(|&(_, device)| fits(device).is_some());
            Error::Refused {
                message: format!("`{name}` is not {what} of node `{}`", self.node),
                help: names::suggest(name, fitting.map(|(name, _)| name)),
            }
        })
    }
}

type Run = dyn Fn(&mut Devices, Duration) -> Result<(), Error> + Send + Sync;

/// An action that one kind of device defines for itself, such as touching a key to a probe.
#[derive(Clone)]
pub struct Operation {
    /// The keys of the scenario's step that does the same, for a recording.
    pub(crate) step: String,
    pub(crate) run: Arc<Run>,
}

impl Operation {
    /// `what` is as for [`Devices::find`].
    pub(crate) fn new<M: Model>(
        what: &'static str,
        device: &str,
        step: String,
        run: impl Fn(&mut M, Duration, &mut Wires) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Self {
        let device = device.to_owned();
        let run = move |devices: &mut Devices, now| {
            let (index, _) = devices.find(what, &device, <dyn Description>::downcast::<M>)?;
            let Device { model, wires, .. } = &mut devices.all[index];
            run((&mut **model as &mut dyn Any).downcast_mut().expect("found by type"), now, wires)
        };
        Self { step, run: Arc::new(run) }
    }
}

impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        self.step == other.step
    }
}

impl fmt::Debug for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.step)
    }
}
