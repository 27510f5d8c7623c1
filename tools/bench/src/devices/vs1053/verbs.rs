//! What a scenario can expect of a decoder.

use std::fs;

use tockade_config::Sources;
use tockade_config::document::{Table, Value};
use tockade_sound::Card;

use super::Vs1053;
use crate::model::{DeviceVerb, Scope, VerbReader};
use crate::values::{self, Near};

const WHAT: &str = "decoder";
const MAX_SOUND_MIB: u64 = 64;

pub const VERBS: &[VerbReader] = &[
    ("expect_decoding", expect_decoding),
    ("expect_underruns", expect_underruns),
    ("expect_streamed", expect_streamed),
];

fn expect_decoding(value: &Value, _: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    let (decoder, wanted) = (scope.only::<Vs1053>(value, WHAT)?, values::switch(value)?);
    let state = if wanted { "playing" } else { "silent" };
    decoder.expect(move |decoder| {
        let is_playing = decoder.player.decoding.playing.is_some();
        (is_playing != wanted).then(|| format!("expected the decoder to be {state}"))
    })
}

fn expect_underruns(value: &Value, keys: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    let (count, decoder) = (Near::count(value, keys), scope.only::<Vs1053>(value, WHAT)?);
    decoder.expect_near(count?, "the count of underruns", |it| it.player.decoding.underruns.into())
}

/// Each of the decoder's last `count` streams was this file.
fn expect_streamed(value: &Value, keys: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    let mut count = 1;
    keys.set("count", &mut count, |count| count.integer(1..=10_000));
    let (decoder, name) = (scope.only::<Vs1053>(value, WHAT)?, value.text()?.to_owned());
    let file = if name.contains('.') { sound_file(value, scope) } else { track(value, scope) }?;
    decoder.expect(move |decoder| {
        let streams = &decoder.player.decoding.streams;
        let Some(first) = streams.len().checked_sub(count) else {
            let ended = streams.len();
            return Some(format!(
                "expected {count} of {name}, but the count of finished streams is {ended}"
            ));
        };
        let other = streams[first..].iter().find(|stream| !stream.is(&file))?;
        Some(format!(
            "expected a stream of {name}, with {} bytes and CRC-32 {:08X}, not {} and {:08X}",
            file.len(),
            crc32fast::hash(&file),
            other.bytes,
            other.crc32,
        ))
    })
}

fn sound_file(value: &Value, scope: &Scope) -> Option<Vec<u8>> {
    let path = values::existing(value, values::path(value, scope.folder, &["wav", "mp3"])?)?;
    if path.metadata().is_ok_and(|it| it.len() > MAX_SOUND_MIB << 20) {
        return value.must_be(format!("a file of at most {MAX_SOUND_MIB} MiB"));
    }
    fs::read(&path)
        .map_or_else(|error| value.must_be(format!("a file that can be read: {error}")), Some)
}

fn track(value: &Value, scope: &Scope) -> Option<Vec<u8>> {
    let (folder, file) = values::track(value)?;
    let card = match scope.saved_card {
        Some(card) => Ok(card.clone()),
        None => Card::for_exhibit(&Sources::own(), scope.exhibit),
    };
    let card = values::accepted(value, card.map_err(Into::into))?;
    match card.track(folder, file) {
        Some(track) => Some(track.render()),
        None => {
            value.refuse("the card has no such track", "`tockade card` writes those that it has")
        }
    }
}
