//! What a device's file needs in order to add verbs of its own to scenarios.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use tockade_config::document::{Table, Value};
use tockade_config::{Exhibit, names};
use tockade_sound::Card;

use super::{Description, Devices, Operation};
use crate::values::{Near, accepted};

/// A verb's name, and a function that reads the verb's value and the step's other keys. Any key
/// that the function has not asked for is reported as unknown, so it reads them all before `?`.
pub type VerbReader<V = DeviceVerb> = (&'static str, fn(&Value, &mut Table, &Scope) -> Option<V>);

pub enum DeviceVerb {
    Do(Operation),
    Expect(Check),
}

type Judge = dyn Fn(&Devices) -> Option<String> + Send + Sync;

/// An expectation of a node's devices. It gives a message if it does not hold.
#[derive(Clone)]
pub struct Check(pub Arc<Judge>);

impl PartialEq for Check {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Check")
    }
}

/// What the names and paths in a step refer to.
pub struct Scope<'a> {
    /// Those of the step's node, before the run.
    pub devices: &'a Devices,
    pub exhibit: &'a Exhibit,
    /// The SD card of a saved run.
    pub saved_card: Option<&'a Card>,
    pub folder: &'a Path,
}

impl<'a> Scope<'a> {
    /// The device that `value` names, and what `fits` gives for it. See [`Devices::find`].
    pub fn find<T>(
        &self,
        value: &Value,
        what: &str,
        fits: impl Fn(&'a dyn Description) -> Option<T>,
    ) -> Option<(String, T)> {
        let name = names::normal(value.text()?);
        let (_, found) = accepted(value, self.devices.find(what, &name, fits))?;
        Some((name, found))
    }

    /// As [`find`](Self::find), for a sort of device that a node has only one of.
    pub fn find_only<T>(
        &self,
        value: &Value,
        what: &str,
        fits: impl Fn(&'a dyn Description) -> Option<T>,
    ) -> Option<(String, T)> {
        let found =
            self.devices.descriptions().find_map(|(name, it)| Some((name.into(), fits(it)?)));
        found.or_else(|| {
            let message = format!("node `{}` has no {what}", self.devices.node);
            value.refuse(message, "name one that has with `node`")
        })
    }

    /// The `M` that `value` names. `what` is such as "a servo".
    pub fn named<M: Description>(&self, value: &Value, what: &str) -> Option<Target<'a, M>> {
        let (name, model) = self.find(value, what, <dyn Description>::downcast)?;
        Some(Target { name, model })
    }

    /// The node's one `M`. `what` is such as "decoder".
    pub fn only<M: Description>(&self, value: &Value, what: &str) -> Option<Target<'a, M>> {
        let (name, model) = self.find_only(value, what, <dyn Description>::downcast)?;
        Some(Target { name, model })
    }
}

/// The device that a step is about.
pub struct Target<'a, M> {
    pub name: String,
    /// As it is before the run.
    pub model: &'a M,
}

impl<M: Description> Target<'_, M> {
    /// `judge` is given the model at the step's time, and says what is wrong, if anything.
    pub fn expect(
        &self,
        judge: impl Fn(&M) -> Option<String> + Send + Sync + 'static,
    ) -> Option<DeviceVerb> {
        let name = self.name.clone();
        let check = move |devices: &Devices| {
            let model = devices.description(&name).and_then(<dyn Description>::downcast);
            judge(model.expect("checked on reading"))
        };
        Some(DeviceVerb::Expect(Check(Arc::new(check))))
    }

    /// Expects a number. `what` names it in the message, as in "the count of flickers".
    pub fn expect_near(
        &self,
        wanted: Near,
        what: impl Into<String>,
        measure: fn(&M) -> f64,
    ) -> Option<DeviceVerb> {
        let what = what.into();
        self.expect(move |model| wanted.judge(&what, measure(model)))
    }
}
