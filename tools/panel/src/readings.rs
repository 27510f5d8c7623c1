//! Reads the bench's models in the terms of the page.

use std::collections::BTreeMap;

use tockade_bench::{Node, State};
use tockade_loader::Layout;

use crate::protocol::{Card, Decoder, DeviceStatus, InstalledApp, Level, Sound, Track};

pub fn levels(node: &Node) -> BTreeMap<&str, Level> {
    let levels = node.devices().filter_map(|(name, state)| match state {
        State::Input { value, .. } => Some((name, value.into())),
        State::Tilt { value, .. } => Some((name, value.into())),
        State::Led { lit: on } | State::Output { on } => Some((name, on.into())),
        State::Servo { position_us, .. } => Some((name, position_us.round() as Level)),
        State::Pwm { duty } => Some((name, (duty * 100.0).round() as Level)),
        State::Pad { held } => Some((name, held.into())),
        State::Buzzer { .. } => Some((name, state.hz()? as Level)),
        State::Probe { rom } => {
            Some((name, rom.map_or(0, |[_, low, high, ..]| u16::from_le_bytes([low, high]).into())))
        }
        State::Display { .. }
        | State::Matrix { .. }
        | State::Screen { .. }
        | State::Card { .. }
        | State::Decoder(_)
        | State::Strip { .. }
        | State::Digits(_)
        | State::Serial
        | State::Radio(_)
        | State::Sound { .. } => None,
    });
    levels.collect()
}

pub fn apps(app_flash: &[u8]) -> Vec<InstalledApp> {
    let apps = Layout::of(app_flash).apps.into_iter();
    apps.map(|app| InstalledApp { name: app.name, sticky: app.sticky }).collect()
}

pub fn devices(node: &Node) -> BTreeMap<String, DeviceStatus> {
    let devices = node.devices().filter_map(|(name, state)| {
        let fault = node.fault(name).filter(|_| !node.faults(name).is_empty());
        let (link, digits) = (state.link(), state.digits());
        let status =
            DeviceStatus { fault, link, digits, card: card(state), decoder: decoder(state) };
        (status != DeviceStatus::default()).then(|| (name.to_owned(), status))
    });
    devices.collect()
}

fn card(state: State) -> Option<Card> {
    let State::Card { inserted, blocks_read } = state else { return None };
    Some(Card { inserted, blocks_read })
}

fn decoder(state: State) -> Option<Decoder> {
    let decoding = state.decoding()?;
    let playing = decoding.playing.as_ref().map(|format| {
        let (codec, khz) = (format.codec.to_uppercase(), f64::from(format.sample_rate) / 1000.0);
        format!("{codec} {khz} kHz {}", if format.channels == 1 { "mono" } else { "stereo" })
    });
    Some(Decoder {
        playing,
        attenuation_db: decoding.attenuation_db,
        underruns: decoding.underruns,
    })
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
