//! Touching a key to a probe and lifting it, in a scenario or from the page.

use std::time::Duration;

use tockade_config::document::{Table, Value};

use super::Probe;
use crate::model::{DeviceVerb, Operation, Scope, VerbReader};
use crate::trace::spaced_hex;
use crate::values::{self, millis, quoted};

const WHAT: &str = "a probe";

pub const VERBS: &[VerbReader] = &[("touch", read_touch), ("lift", read_lift)];

/// Holds a key to a probe, or with None lifts it. A new key slips at first, for `bounce`.
pub fn touch(device: &str, rom: Option<[u8; 8]>, bounce: Duration) -> Operation {
    let name = quoted(device);
    let step = match rom.map(|rom| spaced_hex(&rom)) {
        Some(rom) => format!("touch = {name}, rom = \"{rom}\", bounce_ms = {}", millis(bounce)),
        None => format!("lift = {name}"),
    };
    Operation::new(WHAT, device, step, move |probe: &mut Probe, at, wires| {
        probe.touch(at, rom, bounce, wires);
        Ok(())
    })
}

fn read_touch(value: &Value, keys: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    let rom = keys.required("rom").and_then(|rom| {
        let bytes = values::hex_bytes(rom.text()?).and_then(|bytes| bytes.try_into().ok());
        bytes.or_else(|| rom.must_be("eight hex bytes, as in \"01 35 12 00 00 00 00 C4\""))
    });
    let bounce = keys.optional("bounce_ms").map_or(Some(Duration::ZERO), |it| values::bounce(&it));
    let probe = scope.named::<Probe>(value, WHAT)?;
    Some(DeviceVerb::Do(touch(&probe.name, Some(rom?), bounce?)))
}

fn read_lift(value: &Value, _: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    Some(DeviceVerb::Do(touch(&scope.named::<Probe>(value, WHAT)?.name, None, Duration::ZERO)))
}
