//! The trace: one line for each change at a device.

use std::fmt;
use std::ops::Index;
use std::time::Duration;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::emulator::ResetCause;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TraceLine {
    #[serde(rename = "ms", serialize_with = "as_millis")]
    pub at: Duration,
    pub node: String,
    /// A device's name, or "power" or "chip" for the node itself.
    pub device: String,
    #[serde(flatten)]
    pub change: Change,
}

/// The named variants are for what many kinds of device can do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Change {
    Power {
        on: bool,
    },
    /// With the count so far.
    Reset {
        resets: u32,
        cause: ResetCause,
    },
    /// A control was moved.
    Input {
        value: i32,
    },
    /// The pitch of a square wave that a device sounds, or 0 for silence.
    Tone {
        hz: u32,
    },
    Fault {
        fault: &'static str,
    },
    /// Bytes whose last has just arrived.
    FromChip {
        #[serde(serialize_with = "as_hex")]
        tx: Vec<u8>,
    },
    /// Bytes that have just been queued.
    ToChip {
        #[serde(serialize_with = "as_hex")]
        rx: Vec<u8>,
    },
    /// The new picture's [hash](crate::Picture::hash).
    Picture {
        #[serde(serialize_with = "as_hash")]
        picture: u32,
    },
    /// A JSON object, whose keys the device's model chooses.
    Readings(Value),
}

/// One of a model's own readings, or null if the line does not have it.
impl Index<&str> for Change {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        if let Self::Readings(readings) = self { &readings[key] } else { &Value::Null }
    }
}

/// Shows a time in milliseconds, to the microsecond.
pub(crate) struct Millis(pub Duration);

impl Millis {
    fn value(&self) -> f64 {
        self.0.as_micros() as f64 / 1e3
    }
}

impl fmt::Display for Millis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}

/// Such as "7E FF 06".
pub(crate) fn spaced_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
}

/// Writes a whole number with no decimal point.
pub(crate) fn number(value: f64) -> Value {
    if value.fract() == 0.0 { (value as i64).into() } else { value.into() }
}

fn as_millis<S: Serializer>(at: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    number(Millis(*at).value()).serialize(serializer)
}

fn as_hex<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&spaced_hex(bytes))
}

fn as_hash<S: Serializer>(hash: &u32, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{hash:08X}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_one_flat_object() {
        let json = |us, device: &str, change| {
            let at = Duration::from_micros(us);
            let line = TraceLine { at, node: "main".into(), device: device.into(), change };
            serde_json::to_string(&line).unwrap()
        };
        assert_eq!(
            json(12_000, "mp3", Change::FromChip { tx: vec![0x7E, 0xFF, 0x06] }),
            r#"{"ms":12,"node":"main","device":"mp3","tx":"7E FF 06"}"#
        );
        let pulse = |us| Change::Readings(serde_json::json!({ "pulse_us": number(us), "a": null }));
        assert!(json(0, "arm", pulse(1250.0)).ends_with(r#""arm","pulse_us":1250,"a":null}"#));
        assert!(json(0, "arm", pulse(604.8)).ends_with(r#""arm","pulse_us":604.8,"a":null}"#));
        assert_eq!(
            json(1_563, "panel", Change::Picture { picture: 0xBEEF }),
            r#"{"ms":1.563,"node":"main","device":"panel","picture":"0000BEEF"}"#
        );
    }
}
