//! Reads what a step does. A new verb is a function here and a line in [`VERBS`].

mod media;
mod moving;

use std::path::Path;
use std::time::Duration;

use tockade_abi::status::State as ProcessState;
use tockade_config::document::{Table, Value, mistake};
use tockade_config::{Exhibit, names};

use super::expect::{DEFAULT_TOLERANCE, Expectation, SILENCE};
use super::{Verb, read};
use crate::devices::track_number;
use crate::node::MAX_BACKLOG_BYTES;
use crate::{Action, Air, Cards, Error, Node, Picture, State};

const LONGEST_BOUNCE: Duration = Duration::from_secs(1);
/// Text to look for is kept once for each repetition.
const MAX_TEXT_BYTES: usize = 1024;
const LONGEST_DIGITS: &str = "8.8.:8.8.";

/// What the names and paths in a step refer to.
pub struct Scope<'a> {
    pub node: &'a Node,
    pub exhibit: &'a Exhibit,
    /// Those of a saved run.
    pub cards: Option<&'a Cards>,
    pub folder: &'a Path,
}

/// Takes the verb's own value, and the step's other keys.
type Reader = fn(&Value, &mut Table, &Scope) -> Option<Verb>;

const VERBS: [(&str, Reader); 34] = [
    ("console", console),
    ("set", set),
    ("inject", inject),
    ("power", power),
    ("install", install),
    ("air", air),
    ("fault", fault),
    ("touch", moving::touch),
    ("lift", moving::lift),
    ("row", moving::row),
    ("hold", media::hold),
    ("insert", media::insert),
    ("snapshot", snapshot),
    ("expect_console", |value, _, _| Some(Verb::Expect(Expectation::Console(text(value)?)))),
    ("expect_no_console", |value, _, _| Some(Verb::Expect(Expectation::NoConsole(text(value)?)))),
    ("expect_process", expect_process),
    ("expect_pixel", expect_pixel),
    ("expect_area", media::expect_area),
    ("expect_flickers", media::expect_flickers),
    ("expect_beeps", media::expect_beeps),
    ("expect_tone", media::expect_tone),
    ("expect_decoding", media::expect_decoding),
    ("expect_underruns", media::expect_underruns),
    ("expect_streamed", media::expect_streamed),
    ("expect_led", expect_led),
    ("expect_output", moving::expect_output),
    ("expect_pulse", moving::expect_pulse),
    ("expect_duty", moving::expect_duty),
    ("expect_strip", moving::expect_strip),
    ("expect_prizes", moving::expect_prizes),
    ("expect_boat", moving::expect_boat),
    ("expect_digits", expect_digits),
    ("expect_playing", expect_playing),
    ("expect_played", |value, _, scope| {
        Some(Verb::Expect(Expectation::Played(track(value, scope)?)))
    }),
];

pub fn read(step: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let found = VERBS.iter().filter_map(|&(name, reader)| Some((keys.optional(name)?, reader)));
    match found.collect::<Vec<_>>().as_slice() {
        [(value, reader)] => return reader(value, keys, scope),
        [(first, _), (second, _), ..] => {
            let message = format!("one step has both `{}` and `{}`", first.name(), second.name());
            let help = "give each its own step; steps at the same time happen in the file's order";
            step.report(mistake(second.key_place(), message).with_help(help));
        }
        [] => missing_verb(step),
    }
    keys.ignore_rest();
    None
}

fn missing_verb(step: &Value) {
    let verbs = || VERBS.iter().map(|&(name, _)| name);
    let keys = step.entries().unwrap_or_default();
    let misspelt = keys.iter().find(|key| names::nearest(&key.name(), verbs()).is_some());
    step.report(match misspelt {
        Some(key) => mistake(key.key_place(), format!("unknown verb `{}`", key.name()))
            .with_help(names::suggest(&key.name(), verbs())),
        None => {
            mistake(step.place(), "this step has no verb").with_help(names::suggest("", verbs()))
        }
    });
}

/// A whole line, so Enter is pressed after it.
fn console(value: &Value, _: &mut Table, _: &Scope) -> Option<Verb> {
    let mut line = value.text()?.replace("\r\n", "\r").replace('\n', "\r");
    if !line.ends_with('\r') {
        line.push('\r');
    }
    Some(Verb::Do(Action::console(line)))
}

fn set<'a>(value: &Value, keys: &mut Table, scope: &Scope<'a>) -> Option<Verb> {
    let (to, bounce) = (keys.required("to"), keys.optional("bounce_ms"));
    let input = |state: State<'a>| {
        matches!(state, State::Input { .. } | State::Pad { .. } | State::Tilt { .. })
            .then_some(state)
    };
    let (device, input) = device(value, scope, "an input", input)?;
    let (to, bounce) = match (input.max(), bounce) {
        (Some(1), None) => (switch(&to?)?.into(), Duration::ZERO),
        (Some(1), Some(bounce)) => {
            (switch(&to?)?.into(), read::time_up_to(&bounce, LONGEST_BOUNCE)?)
        }
        (Some(max), None) => (to?.integer(0..=max)?, Duration::ZERO),
        (None, None) => {
            let max = input.max_tilt()?;
            return Some(Verb::Do(Action::Tilt { device, to: to?.integer(-max..=max)? }));
        }
        (_, Some(bounce)) => {
            return bounce.refuse(format!("`{device}` cannot bounce"), "only a button can");
        }
    };
    Some(Verb::Do(Action::Set { device, to, bounce }))
}

fn inject(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let device = device(value, scope, "a serial device", State::serial).map(|(name, ())| name);
    if let Some(count) = keys.optional("random") {
        let (seed, count) = (read::seed(keys), count.integer(1..=MAX_BACKLOG_BYTES));
        return Some(Verb::Noise { device: device?, count: count?, seed });
    }
    let bytes = keys.required("bytes").and_then(|bytes| {
        hex_bytes(bytes.text()?).or_else(|| bytes.must_be("pairs of hex digits, as in \"7E 00\""))
    });
    Some(Verb::Do(Action::Inject { device: device?, bytes: bytes? }))
}

fn install(value: &Value, _: &mut Table, scope: &Scope) -> Option<Verb> {
    let path = read::existing(value, read::path(value, scope.folder, &read::APP_FILES)?)?;
    match tockade_loader::App::read(&path) {
        Ok(_) => Some(Verb::Install(path)),
        Err(error) => value.refuse(error.to_string(), "`tockade build` makes a game's TAB"),
    }
}

fn power(value: &Value, keys: &mut Table, _: &Scope) -> Option<Verb> {
    let Some(operation) = keys.optional("in_flash_operation") else {
        return Some(Verb::Do(Action::Power(switch(value)?)));
    };
    let (seed, operation) = (read::seed(keys) as u32, operation.integer(1..=u32::MAX));
    if switch(value)? {
        return value.must_be("\"off\", to go with `in_flash_operation`");
    }
    Some(Verb::Do(Action::CutPower { operation: operation?, seed }))
}

/// What is left out is 0.
fn air(value: &Value, _: &mut Table, _: &Scope) -> Option<Verb> {
    value.table(|keys| {
        let mut chance = |key| keys.optional(key).map_or(Some(0.0), |it| it.number(0.0..=1.0));
        let [loss, duplication, corruption] =
            ["loss", "duplication", "corruption"].map(&mut chance);
        Some(Verb::Do(Action::Air(Air {
            loss: loss?,
            duplication: duplication?,
            corruption: corruption?,
        })))
    })
}

fn fault(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let (is, device) = (keys.required("is"), names::normal(value.text()?));
    let (_, faults) = accepted(value, scope.node.find_fallible(&device))?;
    let faults: Vec<_> = faults.into_iter().map(|name| (name, name)).collect();
    Some(Verb::Do(Action::Fault { device, is: is?.choice("fault", &faults)?.into() }))
}

fn snapshot(value: &Value, _: &mut Table, scope: &Scope) -> Option<Verb> {
    display(value, scope)?;
    Some(Verb::Snapshot(read::path(value, scope.folder, &["png"])?))
}

fn expect_process(value: &Value, keys: &mut Table, _: &Scope) -> Option<Verb> {
    use ProcessState::{Faulted, Running, SetAside, Stopped, Terminated, Yielded};
    let known = [Running, Yielded, Stopped, Faulted, SetAside, Terminated];
    let known = known.map(|it| (it.name(), it.name()));
    let one = |state: Value| state.choice("state", &known);
    let states = keys.optional("state").and_then(|state| match state.toml().as_array() {
        Some(none) if none.is_empty() => state.must_be("a state, or a list of states"),
        Some(_) => state.list(one),
        None => Some(vec![one(state)?]),
    });
    let mut count = |key| keys.optional(key).and_then(|count| count.integer(0..=u32::MAX));
    let (restarts, faults) = (count("restarts"), count("faults"));
    Some(Verb::Expect(Expectation::Process { name: text(value)?, states, restarts, faults }))
}

fn colour(keys: &mut Table) -> Option<[u8; 3]> {
    let colour = keys.required("colour")?;
    let digits = colour.text()?.trim().trim_start_matches('#');
    hex::FromHex::from_hex(digits).ok().or_else(|| colour.must_be("as in \"#FF8000\""))
}

fn expect_pixel(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let (colour, mut within) = (colour(keys), DEFAULT_TOLERANCE);
    keys.set("within", &mut within, |within| within.integer(0..=255));

    let picture = display(value, scope)?;
    let (width, height) = (picture.width(), picture.height());
    match value.list(|number| Some(number.integer(0..=usize::from(u16::MAX))))?[..] {
        [None, _] | [_, None] => None,
        [Some(x), Some(y)] if x < width && y < height => {
            Some(Verb::Expect(Expectation::Pixel { x, y, colour: colour?, within }))
        }
        _ => value.must_be(format!("[x, y], from [0, 0] to [{}, {}]", width - 1, height - 1)),
    }
}

fn expect_led(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let lit = keys.required("lit").and_then(|lit| switch(&lit));
    let (name, _) = device(value, scope, "an LED", State::lit)?;
    Some(Verb::Expect(Expectation::Led { name, lit: lit? }))
}

fn expect_digits(value: &Value, _: &mut Table, scope: &Scope) -> Option<Verb> {
    has(value, scope, "digits", State::digits)?;
    let text = value.text()?.trim();
    if text.len() > LONGEST_DIGITS.len() {
        return value.must_be(format!("at most as long as \"{LONGEST_DIGITS}\""));
    }
    Some(Verb::Expect(Expectation::Digits(text.into())))
}

fn expect_playing(value: &Value, _: &mut Table, scope: &Scope) -> Option<Verb> {
    let track = if names::normal(value.text()?) == SILENCE {
        has(value, scope, "MP3 module", State::sound)?;
        SILENCE.into()
    } else {
        track(value, scope)?
    };
    Some(Verb::Expect(Expectation::Playing(track)))
}

/// Takes "2/6" too, and gives "02/006".
fn track(value: &Value, scope: &Scope) -> Option<String> {
    has(value, scope, "MP3 module", State::sound)?;
    track_numbers(value).map(|(folder, file)| track_number(folder, file))
}

fn track_numbers(value: &Value) -> Option<(u8, u8)> {
    let number = |digits: &str| digits.trim().parse::<u8>().ok();
    match value.text()?.split_once('/').map(|(folder, file)| (number(folder), number(file))) {
        Some((Some(folder @ 1..=99), Some(file @ 1..))) => Some((folder, file)),
        _ => value.must_be("a folder and a file, as in \"02/006\""),
    }
}

fn device<'a, T>(
    value: &Value,
    scope: &Scope<'a>,
    what: &str,
    fits: fn(State<'a>) -> Option<T>,
) -> Option<(String, T)> {
    let name = names::normal(value.text()?);
    let (_, found) = accepted(value, scope.node.find(what, &name, fits))?;
    Some((name, found))
}

pub fn accepted<T>(value: &Value, outcome: Result<T, Error>) -> Option<T> {
    match outcome {
        Ok(found) => Some(found),
        Err(Error::Refused { message, help }) => value.refuse(message, help),
        Err(other) => value.must_be(other),
    }
}

fn display<'a>(value: &Value, scope: &Scope<'a>) -> Option<&'a Picture> {
    has(value, scope, "display", State::picture)
}

/// For the kinds of device that a node has only one of.
fn has<'a, T>(
    value: &Value,
    scope: &Scope<'a>,
    what: &str,
    fits: fn(State<'a>) -> Option<T>,
) -> Option<T> {
    scope.node.first(fits).or_else(|| {
        let message = format!("node `{}` has no {what}", scope.node.name());
        value.refuse(message, "name one that has with `node`")
    })
}

fn switch(value: &Value) -> Option<bool> {
    let toml = value.toml();
    let word = toml.as_str().or(toml.as_integer().map(|integer| integer.as_str()));
    toml.as_bool().or_else(|| match word.map(names::normal).as_deref() {
        Some("1" | "on" | "true") => Some(true),
        Some("0" | "off" | "false") => Some(false),
        _ => value.must_be("1 or 0, true or false, or \"on\" or \"off\""),
    })
}

/// With no CR, like the console text that it is compared with.
fn text(value: &Value) -> Option<String> {
    let text = value.text()?.replace('\r', "");
    if !(1..=MAX_TEXT_BYTES).contains(&text.len()) {
        return value.must_be(format!("1 to {MAX_TEXT_BYTES} bytes of text"));
    }
    Some(text)
}

/// Takes "7E 00", "7e00", "7E:00" and "0x7E, 0x00".
fn hex_bytes(text: &str) -> Option<Vec<u8>> {
    let text = text.to_lowercase();
    let groups = text.split(|each: char| each.is_whitespace() || ",:".contains(each));
    let groups = groups.map(|group| hex::decode(group.strip_prefix("0x").unwrap_or(group)).ok());
    Some(groups.collect::<Option<Vec<_>>>()?.concat()).filter(|bytes| !bytes.is_empty())
}
