//! `expect_reading`, which checks any of the readings that a device's model describes.

use serde_json::Value as Json;
use tockade_config::document::{Table, Value};
use tockade_config::names;

use super::check;
use crate::model::Scope;
use crate::scenario::Verb;
use crate::values::Near;

const LARGEST: f64 = 1e15;

pub fn expect_reading(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let (key, is) = (keys.required("reading"), keys.required("is"));
    let exact = is
        .as_ref()
        .map(|is| is.toml())
        .and_then(|is| is.as_bool().map(Json::from).or(is.as_str().map(Json::from)));
    // Only a number takes `within`.
    let near = exact
        .is_none()
        .then(|| Near::read(keys, is.and_then(|is| is.number(-LARGEST..=LARGEST)), Near::ROUNDING));
    let (device, known) = scope.find(value, "a device with readings", |device| {
        device.readings().as_object().filter(|all| !all.is_empty()).cloned()
    })?;
    let key = key?;
    let name = names::normal(key.text()?);
    if !known.contains_key(&name) {
        let help = names::suggest(&name, known.keys().map(String::as_str));
        return key.refuse(format!("`{device}` has no reading `{name}`"), help);
    }
    let near = near.flatten();
    let wanted = exact.or(near.map(|near| crate::trace::number(near.wanted)))?;
    let what = format!("`{name}` of `{device}`");
    check(move |devices| {
        let found =
            devices.description(&device).expect("checked on reading").readings()[&name].take();
        match near.zip(found.as_f64()) {
            Some((near, found)) => near.judge(&what, found),
            None => {
                (found != wanted).then(|| format!("expected {what} to be {wanted}, not {found}"))
            }
        }
    })
}
