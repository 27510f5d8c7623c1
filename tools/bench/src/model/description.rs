//! What a model says about itself. Scenarios, the report, VCD and the page know nothing else of it.

use std::any::Any;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use tockade_abi::settings;
use tockade_config::Pin;

use super::Operation;
use crate::Picture;

/// Every method has a default, so a model implements only those that apply to its device.
pub trait Description: Any {
    /// The wires to draw in a Value Change Dump.
    fn channels(&self) -> Vec<Channel> {
        Vec::new()
    }

    fn control(&self) -> Option<Control> {
        None
    }

    /// Whether the device has a serial port that can be made to send bytes to the chip.
    fn can_send(&self) -> bool {
        false
    }

    /// A JSON object of what can be measured now, for the page and for `expect_reading`. It always
    /// has the same keys. A key ends with its unit, if there is one, as in `pulse_us`.
    fn readings(&self) -> Value {
        json!({})
    }

    /// The readings that only grow. The page is also sent the rate of each, as `KEY_per_second`.
    fn counters(&self) -> &'static [&'static str] {
        &[]
    }

    /// One number that the page animates. It is sent at every step, more often than the readings.
    fn level(&self) -> Option<i32> {
        self.control().map(|control| control.value)
    }

    /// A JSON object of fixed facts that the device's view on the page needs.
    fn details(&self) -> Value {
        json!({})
    }

    /// A JSON object of the fields that the device adds to its node's part of a scenario's report.
    fn report(&self) -> Value {
        json!({})
    }

    /// Whether the device sounds square waves, which it traces as [`Change::Tone`](crate::Change).
    fn plays_tones(&self) -> bool {
        false
    }

    /// For a device that plays tracks from a card.
    fn playback(&self) -> Option<&Playback> {
        None
    }

    /// For a chain of LEDs: the red, green and blue of each, nearest first.
    fn colours(&self) -> Option<&[[u8; 3]]> {
        None
    }

    fn picture(&self) -> Option<&Picture> {
        None
    }

    /// For a display that the chip has to scan.
    fn scan(&self) -> Option<ScanFigures> {
        None
    }

    /// See [`Node::lit_clocks`](crate::Node::lit_clocks).
    fn lit_clocks(&self) -> Option<Vec<[u32; 3]>> {
        None
    }
}

impl dyn Description {
    pub(crate) fn downcast<M: Description>(&self) -> Option<&M> {
        (self as &dyn Any).downcast_ref()
    }

    /// The control, if a scenario's `set` works it.
    pub(crate) fn input(&self) -> Option<Control> {
        self.control().filter(|control| control.operation.is_none())
    }
}

/// One wire of a device, as a channel of a logic analyser.
pub struct Channel {
    /// What follows the device's name, as in `card_sck`. It is empty for a device with one wire.
    pub suffix: &'static str,
    pub pin: Pin,
    /// Whether the wire is high, and not floating, until something drives it.
    pub idles_high: bool,
}

impl Channel {
    pub fn only(pin: Pin) -> Vec<Self> {
        Self::named([("", pin)])
    }

    pub fn named(pins: impl IntoIterator<Item = (&'static str, Pin)>) -> Vec<Self> {
        pins.into_iter().map(|(suffix, pin)| Self { suffix, pin, idles_high: false }).collect()
    }

    pub fn uart(suffix: &'static str, pin: Pin) -> Self {
        Self { suffix, pin, idles_high: true }
    }
}

/// Something that a person can move, as one whole number.
pub struct Control {
    pub value: i32,
    pub range: RangeInclusive<i32>,
    /// The shortest tap that the firmware is sure to notice. The page stretches taps to this.
    pub dwell: Duration,
    /// If the number is a set of buttons, the name of each bit from the lowest.
    pub buttons: &'static [&'static str],
    /// For a control with verbs of its own in place of `set`: moves the named device to a value.
    pub operation: Option<fn(&str, i32) -> Operation>,
}

impl Control {
    /// Long enough for a game to read a stick, or to move by one step.
    pub const USUAL_DWELL: Duration = Duration::from_millis(50);
    /// Beyond the debounce: the kernel's polling, and one frame of a game that reads levels.
    const SWITCH_DWELL: Duration = Duration::from_millis(30);

    pub fn new(value: i32, range: RangeInclusive<i32>) -> Self {
        Self { value, range, dwell: Self::USUAL_DWELL, buttons: &[], operation: None }
    }

    /// A contact that the firmware debounces with these settings.
    pub fn switch(is_closed: bool, settings: settings::Button) -> Self {
        let dwell = Duration::from_millis(settings.debounce_ms.into()) + Self::SWITCH_DWELL;
        Self { dwell, ..Self::new(is_closed.into(), 0..=1) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Playback {
    /// None in silence.
    pub track: Option<Playing>,
    /// From 0 to 30.
    pub volume: u8,
    /// The tracks, such as `04/001`, that it has been asked for and that its card lacks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
}

/// A track that can be heard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Playing {
    pub folder: u8,
    pub file: u8,
    pub title: String,
    /// When its start was heard. A loop does not move this; a pause does.
    #[serde(rename = "since_s", serialize_with = "as_seconds")]
    pub since: Duration,
    #[serde(rename = "length_s", serialize_with = "as_seconds")]
    pub length: Duration,
    pub looping: bool,
}

impl Playing {
    /// Such as "02/006".
    pub fn number(&self) -> String {
        track_number(self.folder, self.file)
    }
}

fn as_seconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(time.as_secs_f64())
}

pub(crate) fn track_number(folder: u8, file: u8) -> String {
    format!("{folder:02}/{file:03}")
}

/// A piece of what a device plays, before its volume.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Audio {
    /// When its first sample sounds, which may be up to 20 ms from now.
    pub at: Duration,
    pub sample_rate: u32,
    pub channels: u8,
    /// With the channels interleaved.
    pub samples: Vec<i16>,
}

/// How well a display was scanned, over the whole run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct ScanFigures {
    /// The mean over whole refreshes.
    pub refresh_hz: f64,
    /// The part of those refreshes for which OE was low.
    pub lit_share: f64,
    /// The longest time between two showings of the same row while powered, from the first
    /// refresh on. A gap that is still open counts.
    pub longest_gap_us: u64,
    /// Pictures that lasted only one refresh.
    pub torn_frames: u64,
    /// Pictures that differed from the one before and lasted at least two refreshes.
    pub frames_shown: u64,
}
