//! Reads and writes the values in a scenario's file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tockade_config::document::{Table, Value};
use tockade_config::names;

use crate::Error;

const LONGEST_BOUNCE: Duration = Duration::from_secs(1);

pub fn seed(keys: &mut Table) -> u64 {
    keys.optional("seed").and_then(|seed| seed.integer(0..=u32::MAX)).map_or(0, u64::from)
}

/// Milliseconds, to the nearest nanosecond.
pub fn time_up_to(value: &Value, most: Duration) -> Option<Duration> {
    let ms = value.number(0.0..=most.as_millis() as f64)?;
    Some(Duration::from_nanos((ms * 1e6).round() as u64))
}

/// A path with one of these extensions.
pub fn path(value: &Value, folder: &Path, extensions: &[&str]) -> Option<PathBuf> {
    let path = Path::new(value.text()?);
    let extension = path.extension().unwrap_or_default();
    if !extensions.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted)) {
        let kinds = names::either(extensions.iter().map(|extension| format!(".{extension}")));
        return value.must_be(format!("the name of a {kinds} file"));
    }
    Some(folder.join(path))
}

pub fn existing(value: &Value, path: PathBuf) -> Option<PathBuf> {
    if !path.is_file() {
        let message = format!("there is no file {}", path.display());
        return value.refuse(message, "paths are relative to the scenario");
    }
    Some(path)
}

pub fn bounce(value: &Value) -> Option<Duration> {
    time_up_to(value, LONGEST_BOUNCE)
}

pub fn switch(value: &Value) -> Option<bool> {
    let toml = value.toml();
    let word = toml.as_str().or(toml.as_integer().map(|integer| integer.as_str()));
    toml.as_bool().or_else(|| match word.map(names::normal).as_deref() {
        Some("1" | "on" | "true") => Some(true),
        Some("0" | "off" | "false") => Some(false),
        _ => value.must_be("1 or 0, true or false, or \"on\" or \"off\""),
    })
}

/// Takes "7E 00", "7e00", "7E:00" and "0x7E, 0x00".
pub fn hex_bytes(text: &str) -> Option<Vec<u8>> {
    let text = text.to_lowercase();
    let groups = text.split(|each: char| each.is_whitespace() || ",:".contains(each));
    let groups = groups.map(|group| hex::decode(group.strip_prefix("0x").unwrap_or(group)).ok());
    Some(groups.collect::<Option<Vec<_>>>()?.concat()).filter(|bytes| !bytes.is_empty())
}

/// A folder and a file on a card.
pub fn track(value: &Value) -> Option<(u8, u8)> {
    let number = |digits: &str| digits.trim().parse::<u8>().ok();
    match value.text()?.split_once('/').map(|(folder, file)| (number(folder), number(file))) {
        Some((Some(folder @ 1..=99), Some(file @ 1..))) => Some((folder, file)),
        _ => value.must_be("a folder and a file, as in \"02/006\""),
    }
}

pub fn rgb(keys: &mut Table) -> Option<[u8; 3]> {
    let colour = keys.required("colour")?;
    let digits = colour.text()?.trim().trim_start_matches('#');
    hex::FromHex::from_hex(digits).ok().or_else(|| colour.must_be("as in \"#FF8000\""))
}

/// Reports an error as a mistake in `value`.
pub fn accepted<T>(value: &Value, outcome: Result<T, Error>) -> Option<T> {
    match outcome {
        Ok(found) => Some(found),
        Err(Error::Refused { message, help }) => value.refuse(message, help),
        Err(other) => value.must_be(other),
    }
}

pub fn millis(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

pub fn quoted(text: &str) -> toml::Value {
    text.into()
}

/// An expected number, and how far out it may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Near {
    pub wanted: f64,
    within: f64,
}

impl Near {
    /// Half of the last digit that the trace shows.
    pub const ROUNDING: f64 = 0.005;

    /// The step's key `within`, if it has one, replaces the default that is given here.
    pub fn read(keys: &mut Table, wanted: Option<f64>, mut within: f64) -> Option<Self> {
        keys.set("within", &mut within, |within| within.number(0.0..=20_000.0));
        Some(Self { wanted: wanted?, within })
    }

    /// A whole number, which by default must be exact.
    pub fn count(value: &Value, keys: &mut Table) -> Option<Self> {
        Self::read(keys, value.integer(0..=u32::MAX).map(f64::from), 0.0)
    }

    /// Says what is wrong, if anything.
    pub fn judge(self, what: &str, found: f64) -> Option<String> {
        let Self { wanted, within } = self;
        let shown = (found * 100.0).round() / 100.0;
        let leeway = if within > 0.0 { format!("within {within} of ") } else { String::new() };
        ((found - wanted).abs() > within)
            .then(|| format!("expected {what} to be {leeway}{wanted}, not {shown}"))
    }
}

/// An expected colour, and how far out each channel may be.
#[derive(Clone, Copy)]
pub struct Colour {
    pub rgb: [u8; 3],
    pub within: u8,
}

impl Colour {
    /// The step's key `within`, if it has one, replaces the default that is given here.
    pub fn read(keys: &mut Table, mut within: u8) -> Option<Self> {
        let rgb = rgb(keys);
        keys.set("within", &mut within, |within| within.integer(0..=255));
        Some(Self { rgb: rgb?, within })
    }

    pub fn matches(self, found: [u8; 3]) -> bool {
        found.iter().zip(self.rgb).all(|(found, wanted)| found.abs_diff(wanted) <= self.within)
    }

    /// Says what is wrong, if anything.
    pub fn judge(self, what: &str, found: [u8; 3]) -> Option<String> {
        (!self.matches(found)).then(|| {
            let [wanted, found] = [self.rgb, found].map(hex::encode_upper);
            format!("expected {what} to be #{wanted}, not #{found}")
        })
    }
}
