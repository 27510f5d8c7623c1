//! Reads what a step does. The verbs for one kind of device are in that device's own file.

mod display;
mod reading;
mod scenes;

use std::sync::Arc;
use std::time::Duration;

use tockade_abi::status::State as ProcessState;
use tockade_config::document::{Table, Value, mistake};
use tockade_config::names;

use super::expect::Expectation;
use super::{APP_FILES, Verb};
use crate::model::{Check, Description, DeviceVerb, Devices, Scope, VerbReader};
use crate::node::{MAX_BACKLOG_BYTES, find_fallible};
use crate::values::{self, accepted, hex_bytes, switch};
use crate::{Action, Air, devices};

/// Text to look for is kept once for each repetition.
const MAX_TEXT_BYTES: usize = 1024;

const VERBS: &[VerbReader<Verb>] = &[
    ("console", console),
    ("set", set),
    ("inject", inject),
    ("power", power),
    ("install", install),
    ("air", air),
    ("fault", fault),
    ("row", scenes::row),
    ("hold", hold),
    ("snapshot", display::snapshot),
    ("expect_console", |value, _, _| Some(Verb::Expect(Expectation::Console(text(value)?)))),
    ("expect_no_console", |value, _, _| Some(Verb::Expect(Expectation::NoConsole(text(value)?)))),
    ("expect_process", expect_process),
    ("expect_reading", reading::expect_reading),
    ("expect_pixel", display::expect_pixel),
    ("expect_area", display::expect_area),
    ("expect_prizes", scenes::expect_prizes),
    ("expect_boat", scenes::expect_boat),
];

pub fn verb_names() -> impl Iterator<Item = &'static str> {
    VERBS.iter().map(|&(name, _)| name).chain(devices::verbs().map(|(name, _)| name))
}

pub fn read(step: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let found: Vec<_> =
        verb_names().filter_map(|name| Some((name, keys.optional(name)?))).collect();
    match found.as_slice() {
        [(name, value)] => return read_verb(name, value, keys, scope),
        [(_, first), (_, second), ..] => {
            let message = format!("one step has both `{}` and `{}`", first.name(), second.name());
            let help = "give each its own step; steps at the same time happen in the file's order";
            step.report(mistake(second.key_place(), message).with_help(help));
        }
        [] => missing_verb(step),
    }
    keys.ignore_rest();
    None
}

fn read_verb(name: &str, value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    if let Some((_, read)) = VERBS.iter().find(|verb| verb.0 == name) {
        return read(value, keys, scope);
    }
    let (_, read) = devices::verbs().find(|verb| verb.0 == name)?;
    Some(match read(value, keys, scope)? {
        DeviceVerb::Do(operation) => Verb::Do(Action::Operate(operation)),
        DeviceVerb::Expect(check) => Verb::Expect(Expectation::Devices(check)),
    })
}

fn check(judge: impl Fn(&Devices) -> Option<String> + Send + Sync + 'static) -> Option<Verb> {
    Some(Verb::Expect(Expectation::Devices(Check(Arc::new(judge)))))
}

fn missing_verb(step: &Value) {
    let keys = step.entries().unwrap_or_default();
    let misspelt = keys.iter().find(|key| names::nearest(&key.name(), verb_names()).is_some());
    step.report(match misspelt {
        Some(key) => mistake(key.key_place(), format!("unknown verb `{}`", key.name()))
            .with_help(names::suggest(&key.name(), verb_names())),
        None => mistake(step.place(), "this step has no verb")
            .with_help(names::suggest("", verb_names())),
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
    let (device, control) = scope.find(value, "an input", <dyn Description>::input)?;
    let (to, bounce) = match (control.range == (0..=1), bounce) {
        (true, None) => (switch(&to?)?.into(), Duration::ZERO),
        (true, Some(bounce)) => (switch(&to?)?.into(), values::bounce(&bounce)?),
        (false, None) => (to?.integer(control.range)?, Duration::ZERO),
        (false, Some(bounce)) => {
            return bounce.refuse(format!("`{device}` cannot bounce"), "only a button can");
        }
    };
    Some(Verb::Do(Action::Set { device, to, bounce }))
}

/// Sets a control that is a set of buttons, by their names.
fn hold(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let held = keys.required("buttons");
    let (device, buttons) = scope.find(value, "a joypad", |device| {
        Some(device.input()?.buttons).filter(|buttons| !buttons.is_empty())
    })?;
    let bits: Vec<_> = buttons.iter().copied().zip((0..).map(|bit| 1 << bit)).collect();
    let held: Vec<i32> = held?.list(|button| button.choice("button", &bits))?;
    Some(Verb::Do(Action::set(&device, held.into_iter().fold(0, |all, bit| all | bit))))
}

fn inject(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let device = scope.find(value, "a serial device", |it| it.can_send().then_some(()));
    let device = device.map(|(name, ())| name);
    if let Some(count) = keys.optional("random") {
        let (seed, count) = (values::seed(keys), count.integer(1..=MAX_BACKLOG_BYTES));
        return Some(Verb::Noise { device: device?, count: count?, seed });
    }
    let bytes = keys.required("bytes").and_then(|bytes| {
        hex_bytes(bytes.text()?).or_else(|| bytes.must_be("pairs of hex digits, as in \"7E 00\""))
    });
    Some(Verb::Do(Action::Inject { device: device?, bytes: bytes? }))
}

fn install(value: &Value, _: &mut Table, scope: &Scope) -> Option<Verb> {
    let path = values::existing(value, values::path(value, scope.folder, &APP_FILES)?)?;
    match tockade_loader::App::read(&path) {
        Ok(_) => Some(Verb::Install(path)),
        Err(error) => value.refuse(error.to_string(), "`tockade build` makes a game's TAB"),
    }
}

fn power(value: &Value, keys: &mut Table, _: &Scope) -> Option<Verb> {
    let Some(operation) = keys.optional("in_flash_operation") else {
        return Some(Verb::Do(Action::Power(switch(value)?)));
    };
    let (seed, operation) = (values::seed(keys) as u32, operation.integer(1..=u32::MAX));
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
    let (_, faults) = accepted(value, find_fallible(scope.devices, &device))?;
    let faults: Vec<_> = faults.into_iter().map(|name| (name, name)).collect();
    Some(Verb::Do(Action::Fault { device, is: is?.choice("fault", &faults)?.into() }))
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

/// With no CR, like the console text that it is compared with.
fn text(value: &Value) -> Option<String> {
    let text = value.text()?.replace('\r', "");
    if !(1..=MAX_TEXT_BYTES).contains(&text.len()) {
        return value.must_be(format!("1 to {MAX_TEXT_BYTES} bytes of text"));
    }
    Some(text)
}
