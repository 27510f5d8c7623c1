//! What a preview's page makes of the devices that a game declares.

use std::collections::BTreeMap;

use serde::Serialize;
use tockade_abi::need::{Kind, Need};

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
#[error("the game cannot be previewed, since a page has no `{kind}` to be its `{name}`")]
#[diagnostic(help(
    "a preview has pads, buttons and a coin slot to play with; `tockade run` has every device"
))]
pub struct Unplayable {
    name: String,
    kind: &'static str,
}

#[derive(Debug, Default, Serialize)]
pub struct Devices {
    /// The number of each one's driver, by its name.
    drivers: BTreeMap<String, u32>,
    /// The switches that are in no row.
    buttons: Vec<String>,
    /// Those that are.
    wall: Vec<LitButton>,
    coin: Option<String>,
    /// The outputs that the page does not show, with a row under its first and last names.
    #[serde(skip)]
    pub unshown: Vec<String>,
}

#[derive(Debug, Serialize)]
struct LitButton {
    input: String,
    /// Empty if it has none.
    lamp: String,
}

impl Devices {
    pub fn of(needs: &[Need]) -> Result<Self, Unplayable> {
        let mut devices = Self::default();
        // The inputs come first, so a row of lamps finds the first unlit row of as many buttons.
        let mut unlit_rows = Vec::new();
        for need in needs {
            let names = Vec::from_iter(need.names().map(|name| name.to_string()));
            let driver = need.kind.driver().number();
            let is_known = devices.drivers.contains_key(&names[0]);
            devices.drivers.extend(names.iter().map(|name| (name.clone(), driver)));
            let unlit = unlit_rows.iter().position(|&(_, len)| len == names.len());
            match (need.kind, &names[..], unlit) {
                _ if is_known => {}
                (Kind::Switch, [only], _) => devices.buttons.push(only.clone()),
                (Kind::Switch, ..) => {
                    unlit_rows.push((devices.wall.len(), names.len()));
                    let button = |input| LitButton { input, lamp: String::new() };
                    devices.wall.extend(names.into_iter().map(button));
                }
                (Kind::Output, _, Some(row)) => {
                    let buttons = &mut devices.wall[unlit_rows.remove(row).0..];
                    buttons.iter_mut().zip(names).for_each(|(button, lamp)| button.lamp = lamp);
                }
                (Kind::Coin, ..) => _ = devices.coin.get_or_insert(names[0].clone()),
                (Kind::Strip, ..) => {}
                (Kind::Output | Kind::Pwm | Kind::Servo | Kind::Digits | Kind::Buzzer, ..) => {
                    devices.unshown.push(match &names[..] {
                        [first, .., last] => format!("{first} to {last}"),
                        _ => names.concat(),
                    });
                }
                (kind, ..) => {
                    return Err(Unplayable { name: names[0].clone(), kind: kind.names()[0] });
                }
            }
        }
        Ok(devices)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_of_lamps_lights_a_row_of_as_many_buttons_and_other_outputs_are_named() {
        let devices = Devices::of(&[
            Need::new(Kind::Switch, "pick", Some(2)),
            Need::new(Kind::Switch, "hit", Some(3)),
            Need::new(Kind::Servo, "gate", None),
            Need::new(Kind::Output, "lamp", Some(3)),
            Need::new(Kind::Output, "horn", Some(3)),
            Need::new(Kind::Servo, "gate", None),
        ])
        .unwrap();
        let lamps = Vec::from_iter(devices.wall.iter().map(|button| &button.lamp));
        assert_eq!(lamps, ["", "", "lamp1", "lamp2", "lamp3"]);
        assert_eq!(devices.unshown, ["gate", "horn1 to horn3"]);
    }

    #[test]
    fn an_input_that_a_page_lacks_is_refused_by_name() {
        let error = Devices::of(&[Need::new(Kind::Encoder, "crank", None)]).unwrap_err();
        assert!(error.to_string().ends_with("no `encoder` to be its `crank`"), "{error}");
    }
}
