//! The verbs for any device that has a picture.

use tockade_config::document::{Table, Value};

use super::check;
use crate::Picture;
use crate::model::{Description, Scope};
use crate::scenario::Verb;
use crate::values::{self, Colour, Near};

/// The darkest step of an 8-bit panel is about this far from black, once gamma is undone.
const TOLERANCE: u8 = 16;

pub fn snapshot(value: &Value, _: &mut Table, scope: &Scope) -> Option<Verb> {
    size(value, scope)?;
    Some(Verb::Snapshot(values::path(value, scope.folder, &["png"])?))
}

pub fn expect_pixel(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let colour = Colour::read(keys, TOLERANCE);
    let (width, height) = size(value, scope)?;
    match coordinates(value)?[..] {
        [None, _] | [_, None] => None,
        [Some(x), Some(y)] if x < width && y < height => {
            let colour = colour?;
            expect(move |picture| colour.judge(&format!("pixel [{x}, {y}]"), picture.pixel(x, y)))
        }
        _ => value.must_be(format!("[x, y], from [0, 0] to [{}, {}]", width - 1, height - 1)),
    }
}

pub fn expect_area(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let (rgb, pixels, area) = (values::rgb(keys), keys.optional("pixels"), area(value, scope));
    let count = area.and_then(|[.., width, height]| match pixels {
        Some(pixels) => pixels.integer(0..=width * height),
        None => Some(width * height),
    });
    let wanted = Near::read(keys, count.map(|count| count as f64), 0.0)?;
    let (colour, area @ [x, y, width, height]) = (Colour { rgb: rgb?, within: TOLERANCE }, area?);
    let what = format!("the count of #{} pixels in {area:?}", hex::encode_upper(colour.rgb));
    expect(move |picture| {
        let rows = picture.pixels().chunks(picture.width()).skip(y).take(height);
        let pixels = rows.flat_map(|row| &row[x..x + width]);
        wanted.judge(&what, pixels.filter(|&&pixel| colour.matches(pixel)).count() as f64)
    })
}

fn area(value: &Value, scope: &Scope) -> Option<[usize; 4]> {
    let (across, down) = size(value, scope)?;
    match coordinates(value)?[..] {
        [Some(x), Some(y), Some(width @ 1..), Some(height @ 1..)]
            if x + width <= across && y + height <= down =>
        {
            Some([x, y, width, height])
        }
        ref numbers if numbers.contains(&None) => None,
        _ => value.must_be(format!("[x, y, width, height], within {across} by {down}")),
    }
}

/// None stands for an item whose mistake has been reported.
fn coordinates(value: &Value) -> Option<Vec<Option<usize>>> {
    value.list(|number| Some(number.integer(0..=usize::from(u16::MAX))))
}

fn size(value: &Value, scope: &Scope) -> Option<(usize, usize)> {
    let (_, picture) = scope.find_only(value, "display", Description::picture)?;
    Some((picture.width(), picture.height()))
}

fn expect(judge: impl Fn(&Picture) -> Option<String> + Send + Sync + 'static) -> Option<Verb> {
    check(move |devices| judge(devices.first(Description::picture).expect("checked on reading")))
}
