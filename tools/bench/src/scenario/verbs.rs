//! Reads what a step does. A new verb is a function here and a line in [`VERBS`].

use std::path::Path;
use std::time::Duration;

use tockade_abi::status::State as ProcessState;
use tockade_config::document::{Table, Value, mistake};
use tockade_config::names;

use super::expect::Expectation;
use super::{Verb, read};
use crate::{Action, Error, Node, Picture, State};

const LONGEST_BOUNCE: Duration = Duration::from_secs(1);
/// Text to look for is kept once for each repetition.
const MAX_TEXT_BYTES: usize = 1024;
/// The darkest step of an 8-bit panel is about this far from black, once gamma is undone.
const DEFAULT_TOLERANCE: u8 = 16;

/// What the names and paths in a step refer to.
pub struct Scope<'a> {
    pub node: &'a Node,
    pub folder: &'a Path,
}

/// Takes the verb's own value, and the step's other keys.
type Reader = fn(&Value, &mut Table, &Scope) -> Option<Verb>;

const VERBS: [(&str, Reader); 10] = [
    ("console", console),
    ("set", set),
    ("inject", inject),
    ("power", |value, _, _| Some(Verb::Do(Action::Power(switch(value)?)))),
    ("snapshot", snapshot),
    ("expect_console", |value, _, _| Some(Verb::Expect(Expectation::Console(text(value)?)))),
    ("expect_no_console", |value, _, _| Some(Verb::Expect(Expectation::NoConsole(text(value)?)))),
    ("expect_process", expect_process),
    ("expect_pixel", expect_pixel),
    ("expect_led", expect_led),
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

fn set(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let (to, bounce) = (keys.required("to"), keys.optional("bounce_ms"));
    let (device, max) = device(value, scope, "an input", State::max)?;
    let (to, bounce) = match (max, bounce) {
        (1, None) => (switch(&to?)?.into(), Duration::ZERO),
        (1, Some(bounce)) => (switch(&to?)?.into(), read::time_up_to(&bounce, LONGEST_BOUNCE)?),
        (_, None) => (to?.integer(0..=max)?, Duration::ZERO),
        (_, Some(bounce)) => {
            return bounce.refuse(format!("`{device}` cannot bounce"), "only a button can");
        }
    };
    Some(Verb::Do(Action::Set { device, to, bounce }))
}

fn inject(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let bytes = keys.required("bytes").and_then(|bytes| {
        hex_bytes(bytes.text()?).or_else(|| bytes.must_be("pairs of hex digits, as in \"7E 00\""))
    });
    let (device, ()) = device(value, scope, "a serial device", State::serial)?;
    Some(Verb::Do(Action::Inject { device, bytes: bytes? }))
}

fn snapshot(value: &Value, _: &mut Table, scope: &Scope) -> Option<Verb> {
    display(value, scope)?;
    Some(Verb::Snapshot(read::path(value, scope.folder, &["png"])?))
}

fn expect_process(value: &Value, keys: &mut Table, _: &Scope) -> Option<Verb> {
    use ProcessState::{Faulted, Running, Stopped, Terminated, Yielded};
    let known = [Running, Yielded, Stopped, Faulted, Terminated].map(|it| (it.name(), it.name()));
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

fn expect_pixel(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let colour = keys.required("colour").and_then(|colour| {
        let digits = colour.text()?.trim().trim_start_matches('#');
        hex::FromHex::from_hex(digits).ok().or_else(|| colour.must_be("as in \"#FF8000\""))
    });
    let mut within = DEFAULT_TOLERANCE;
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

fn device<'a, T>(
    value: &Value,
    scope: &Scope<'a>,
    what: &str,
    fits: fn(State<'a>) -> Option<T>,
) -> Option<(String, T)> {
    let name = names::normal(value.text()?);
    match scope.node.find(what, &name, fits) {
        Ok((_, found)) => Some((name, found)),
        Err(Error::Refused { message, help }) => value.refuse(message, help),
        Err(other) => value.must_be(other),
    }
}

fn display<'a>(value: &Value, scope: &Scope<'a>) -> Option<&'a Picture> {
    scope.node.picture().or_else(|| {
        let message = format!("node `{}` has no display", scope.node.name());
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
