//! Hands out one node's pins, timers and DMA to its devices, each thing once.

use std::fmt;

use miette::LabeledSpan;

use crate::{
    Pin,
    document::{Place, Value, mistake},
    kinds::Link,
    names, nucleo,
};

/// Something that only one device can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resource {
    Pin(Pin),
    Timer(u8),
    /// The whole controller: sharing it is reported to corrupt transfers to GPIO.
    Dma2,
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pin(pin) => pin.fmt(f),
            Self::Timer(number) => write!(f, "timer TIM{number}"),
            Self::Dma2 => f.write_str("DMA2"),
        }
    }
}

struct Claim {
    resource: Resource,
    device: String,
    place: Place,
}

pub(crate) struct Claims {
    /// Every device's name and kind, known in advance so that a link can point down the file.
    devices: Vec<(String, Option<&'static str>)>,
    /// The name of the device being read.
    pub claimant: String,
    taken: Vec<Claim>,
}

impl Claims {
    pub fn new(devices: Vec<(String, Option<&'static str>)>) -> Self {
        Self { devices, claimant: String::new(), taken: Vec::new() }
    }

    /// Takes all of `resources` for the value that asks for them. The first clash is a mistake.
    pub fn take(&mut self, value: &Value, resources: &[Resource]) -> Option<()> {
        if let Some(first) = self.taken.iter().find(|claim| resources.contains(&claim.resource)) {
            let label = |device: &str| Some(format!("by `{device}`"));
            value.report(
                mistake(value.place(), format!("{} is used twice", first.resource)).with_labels([
                    LabeledSpan::new_primary_with_span(label(&self.claimant), value.place()),
                    LabeledSpan::new_with_span(label(&first.device), first.place.clone()),
                ]),
            );
            return None;
        }
        self.taken.extend(resources.iter().map(|&resource| Claim {
            resource,
            device: self.claimant.clone(),
            place: value.place(),
        }));
        Some(())
    }

    /// Takes the pin that `value` names, for plain input or output.
    pub fn pin(&mut self, value: &Value) -> Option<Pin> {
        self.pin_that_can(value, "be an input or output", |_| Some(())).map(|(pin, ())| pin)
    }

    /// Takes the pin that `value` names, if `function` finds a way for it to do `job`.
    pub fn pin_that_can<T>(
        &mut self,
        value: &Value,
        job: &str,
        function: impl Fn(Pin) -> Option<T>,
    ) -> Option<(Pin, T)> {
        let text = value.text()?;
        let fault = match Pin::parse(text) {
            None => format!("there is no pin `{text}`"),
            Some(pin) => match (nucleo::use_of(pin), function(pin)) {
                (Some(purpose), _) => format!("the Nucleo uses {pin} for {purpose}"),
                (None, None) => format!("{pin} cannot {job}"),
                (None, Some(way)) => {
                    return self.take(value, &[Resource::Pin(pin)]).map(|()| (pin, way));
                }
            },
        };
        value.refuse(fault, self.offer(|pin| function(pin).is_some()))
    }

    fn offer(&self, able: impl Fn(Pin) -> bool) -> String {
        const MOST: usize = 20;
        let taken = |pin| self.taken.iter().any(|claim| claim.resource == Resource::Pin(pin));
        let free = |&pin: &Pin| nucleo::use_of(pin).is_none() && !taken(pin) && able(pin);
        let pins: Vec<_> = Pin::all().filter(free).collect();
        match pins.len() {
            0 => "every pin that can do this is taken".to_owned(),
            1..=MOST => format!("use {}", names::either(pins)),
            _ => {
                let handy = pins.into_iter().filter(|&pin| nucleo::socket(pin).is_some());
                format!("use a free pin, such as {}", names::either(handy.take(6)))
            }
        }
    }

    /// Finds the device that `value` names, which must be of this `kind`.
    pub fn link(&self, value: &Value, kind: &str) -> Option<Link> {
        let name = names::normal(value.text()?);
        let suitable = self.devices.iter().filter(|(_, other)| *other == Some(kind));
        let help = match suitable.map(|(name, _)| name.as_str()).collect::<Vec<_>>() {
            none if none.is_empty() => format!("add a device of kind `{kind}`, and name it here"),
            suitable => names::suggest(&name, suitable),
        };
        let fault = match self.devices.iter().position(|(other, _)| *other == name) {
            None if nucleo::has_part(&name) => format!("the Nucleo's `{name}` cannot be used here"),
            None => format!("this node has no device named `{name}`"),
            Some(index) => match self.devices[index].1 {
                Some(other) if other != kind => {
                    format!("`{name}` is of kind `{other}`, not `{kind}`")
                }
                // A device of no known kind is reported where it stands.
                _ => return Some(Link { name, index }),
            },
        };
        value.refuse(fault, help)
    }
}
