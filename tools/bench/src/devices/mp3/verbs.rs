//! What a scenario can expect of an MP3 module.

use tockade_config::document::{Table, Value};
use tockade_config::names;

use super::Mp3;
use crate::model::{DeviceVerb, Playing, Scope, VerbReader, track_number};
use crate::values;

const WHAT: &str = "MP3 module";
/// In place of a track's number.
const SILENCE: &str = "nothing";

pub const VERBS: &[VerbReader] =
    &[("expect_playing", expect_playing), ("expect_played", expect_played)];

fn expect_playing(value: &Value, _: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    let module = scope.only::<Mp3>(value, WHAT)?;
    let is_silence = names::normal(value.text()?) == SILENCE;
    let wanted = if is_silence { SILENCE.into() } else { track(value)? };
    module.expect(move |module| {
        let found = module.heard.track.as_ref().map_or(SILENCE.into(), Playing::number);
        (found != wanted).then(|| format!("expected {wanted} to be playing, not {found}"))
    })
}

fn expect_played(value: &Value, _: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    let (module, track) = (scope.only::<Mp3>(value, WHAT)?, track(value)?);
    module.expect(move |module| {
        let has_played = module.played.contains_key(&track);
        (!has_played).then(|| format!("expected {track} to have played, but it has not"))
    })
}

/// Takes "2/6" too, and gives "02/006".
fn track(value: &Value) -> Option<String> {
    values::track(value).map(|(folder, file)| track_number(folder, file))
}
