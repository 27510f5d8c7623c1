//! Reads the bench's models in the terms of the page.

use std::collections::BTreeMap;

use tockade_bench::{Node, State};

use crate::protocol::{DeviceStatus, Level, Sound, Track};

pub fn levels(node: &Node) -> BTreeMap<&str, Level> {
    let levels = node.devices().filter_map(|(name, state)| match state {
        State::Input { value, .. } => Some((name, value.into())),
        State::Tilt { value, .. } => Some((name, value.into())),
        State::Led { lit: on } | State::Output { on } => Some((name, on.into())),
        State::Servo { position_us, .. } => Some((name, position_us.round() as Level)),
        State::Pwm { duty } => Some((name, (duty * 100.0).round() as Level)),
        State::Probe { rom } => {
            Some((name, rom.map_or(0, |[_, low, high, ..]| u16::from_le_bytes([low, high]).into())))
        }
        State::Display { .. }
        | State::Matrix { .. }
        | State::Strip { .. }
        | State::Digits(_)
        | State::Serial
        | State::Radio(_)
        | State::Sound { .. } => None,
    });
    levels.collect()
}

pub fn devices(node: &Node) -> BTreeMap<String, DeviceStatus> {
    let devices = node.devices().filter_map(|(name, state)| {
        let fault = node.fault(name).filter(|_| !node.faults(name).is_empty());
        let status = DeviceStatus { fault, link: state.link(), digits: state.digits() };
        (status != DeviceStatus::default()).then(|| (name.to_owned(), status))
    });
    devices.collect()
}

/// Nothing if the node has no MP3 module.
pub fn sound(node: &Node) -> Option<Sound> {
    let (playing, volume) = node.first(State::sound)?;
    let track = playing.map(|it| Track {
        folder: it.folder,
        file: it.file,
        title: it.title.clone(),
        since_s: it.since.as_secs_f64(),
        length_s: it.length.as_secs_f64(),
        looping: it.looping,
    });
    Some(Sound { track, volume })
}
