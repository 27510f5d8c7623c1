//! The verbs for screens, joypads, buzzers, cards and decoders.

use std::fs;
use std::sync::Arc;

use tockade_config::Sources;
use tockade_config::document::{Table, Value};
use tockade_sound::Card;

use super::moving::near;
use super::{Scope, accepted, colour, device, display, has, switch, track_numbers};
use crate::node::check_image;
use crate::scenario::expect::Expectation;
use crate::scenario::measure::Measure;
use crate::scenario::{Verb, read};
use crate::{Action, PAD_BUTTONS, State};

const MAX_SOUND_MIB: u64 = 64;

pub fn hold(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let bits: Vec<_> = PAD_BUTTONS.into_iter().zip((0..).map(|bit| 1u16 << bit)).collect();
    let held = keys.required("buttons").and_then(|it| it.list(|one| one.choice("button", &bits)));
    let (device, _) = device(value, scope, "a joypad", State::held)?;
    Some(Verb::Do(Action::set(&device, held?.into_iter().fold(0, |all, bit| all | bit))))
}

pub fn insert(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let image = keys.required("image").and_then(|image| {
        let path = read::existing(&image, read::path(&image, scope.folder, &["img"])?)?;
        accepted(&image, check_image(&path)).map(|()| path)
    });
    let (device, _) = device(value, scope, "an SD card", State::blocks_read)?;
    Some(Verb::Do(Action::Insert { device, image: image? }))
}

pub fn expect_area(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let (colour, pixels) = (colour(keys), keys.optional("pixels"));
    let area = display(value, scope).and_then(|picture| {
        let (across, down) = (picture.width(), picture.height());
        match value.list(|number| Some(number.integer(0..=usize::from(u16::MAX))))?[..] {
            [Some(x), Some(y), Some(width @ 1..), Some(height @ 1..)]
                if x + width <= across && y + height <= down =>
            {
                Some([x, y, width, height])
            }
            ref numbers if numbers.contains(&None) => None,
            _ => value.must_be(format!("[x, y, width, height], within {across} by {down}")),
        }
    });
    let wanted = area.and_then(|[.., width, height]| match pixels {
        Some(pixels) => pixels.integer(0..=width * height),
        None => Some(width * height),
    });
    let measure = area.zip(colour).map(|(area, colour)| Measure::Pixels { area, colour });
    near(keys, measure, wanted.map(|count| count as f64), 0.0)
}

pub fn expect_flickers(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    count(value, keys, has(value, scope, "TFT", State::screen).map(|_| Measure::Flickers))
}

pub fn expect_beeps(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    count(value, keys, has(value, scope, "buzzer", State::beeps).map(|_| Measure::Beeps))
}

pub fn expect_tone(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    count(value, keys, has(value, scope, "buzzer", State::hz).map(|_| Measure::ToneHz))
}

pub fn expect_underruns(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    count(value, keys, has(value, scope, "decoder", State::decoding).map(|_| Measure::Underruns))
}

pub fn expect_decoding(value: &Value, _: &mut Table, scope: &Scope) -> Option<Verb> {
    has(value, scope, "decoder", State::decoding)?;
    Some(Verb::Expect(Expectation::Decoding(switch(value)?)))
}

pub fn expect_streamed(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let mut count = 1;
    keys.set("count", &mut count, |count| count.integer(1..=10_000));
    has(value, scope, "decoder", State::decoding)?;
    let name = value.text()?;
    let file = if name.contains('.') { sound_file(value, scope) } else { track(value, scope) };
    Some(Verb::Expect(Expectation::Streamed { name: name.into(), file: Arc::new(file?), count }))
}

fn sound_file(value: &Value, scope: &Scope) -> Option<Vec<u8>> {
    let path = read::existing(value, read::path(value, scope.folder, &["wav", "mp3"])?)?;
    if path.metadata().is_ok_and(|it| it.len() > MAX_SOUND_MIB << 20) {
        return value.must_be(format!("a file of at most {MAX_SOUND_MIB} MiB"));
    }
    fs::read(&path)
        .map_or_else(|error| value.must_be(format!("a file that can be read: {error}")), Some)
}

fn track(value: &Value, scope: &Scope) -> Option<Vec<u8>> {
    let (folder, file) = track_numbers(value)?;
    let card = match scope.cards {
        Some(cards) => Ok(cards.socket.clone()),
        None => Card::for_exhibit(&Sources::own(), scope.exhibit),
    };
    let card = accepted(value, card.map_err(Into::into))?;
    match card.track(folder, file) {
        Some(track) => Some(track.render()),
        None => {
            value.refuse("the card has no such track", "`tockade card` writes those that it has")
        }
    }
}

fn count(value: &Value, keys: &mut Table, what: Option<Measure>) -> Option<Verb> {
    near(keys, what, value.integer(0..=u32::MAX).map(f64::from), 0.0)
}
