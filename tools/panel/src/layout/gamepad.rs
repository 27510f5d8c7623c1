//! How buttons and sticks are grouped on the page: as gamepads, as a cross of keys, or as a wall of
//! lit buttons.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tockade_config::kinds::{Axis, Gamepad, Link, PlayerInput, Protocol};
use tockade_config::{Device, Kind};

use super::parts::Parts;
use crate::players::Player;

impl Parts<'_> {
    /// A gamepad is a role that other devices play, so it has no model to describe it.
    pub fn gamepad(&self, device: &Device, player: Player) -> Option<Value> {
        let pad = as_gamepad(device).filter(|pad| !self.is_all_arrows(pad))?;
        let [x, y] = pad.analog_axes().map(|link| Some(&link?.name));
        let [a, b, start] = [&pad.a, &pad.b, &pad.start].map(|link| Some(&link.as_ref()?.name));
        let directions: BTreeMap<_, _> =
            pad.directions().map(|(way, it)| (way, &it.name)).collect();
        Some(json!({
            "tilt": self.tilt_of(player), "x": x, "y": y, "a": a, "b": b, "start": start,
            "directions": directions,
            "invert_x": pad.settings.invert_x, "invert_y": pad.settings.invert_y,
        }))
    }

    /// An encoder keeps its own view even as a gamepad's axis, and takes that axis's keys.
    pub fn axis_steered_by(&self, encoder: usize) -> Option<Value> {
        let is_it =
            |it: &Option<Axis>| matches!(it, Some(Axis::Encoder(it)) if it.index == encoder);
        self.players.iter().find_map(|(&place, player)| {
            let Gamepad { x, y, settings, .. } = as_gamepad(&self.node.devices[place])?;
            let axes = [("x", x, settings.invert_x), ("y", y, settings.invert_y)];
            let (axis, _, inverted) = axes.into_iter().find(|(_, it, _)| is_it(it))?;
            Some(json!({ "player": player.number, "axis": axis, "inverted": inverted }))
        })
    }

    /// The accelerometer that a polled pad has in place of a stick.
    fn tilt_of(&self, player: Player) -> Option<&str> {
        let is_tilt = |it: &&Device| it.kind.player_input() == Some(PlayerInput::Tilt);
        let sensor = self.node.devices.iter().find(is_tilt)?;
        (player.radio == Some(Protocol::Polled)).then_some(&sensor.name)
    }

    /// Each arrow that presses a button, and that button's name.
    pub fn arrows(&self) -> impl Iterator<Item = (&str, &str)> {
        self.node.devices.iter().filter_map(|device| match &device.kind {
            Kind::Button(button) => Some((button.arrow?, device.name.as_str())),
            _ => None,
        })
    }

    /// The buttons behind A, B and Start, of a gamepad that is drawn as the cross of keys.
    pub fn pad_of_arrows(&self) -> BTreeMap<&str, &str> {
        let pad = self.gamepads().find(|pad| self.is_all_arrows(pad));
        let roles =
            pad.into_iter().flat_map(|it| [("a", &it.a), ("b", &it.b), ("start", &it.start)]);
        roles.filter_map(|(role, link)| Some((role, link.as_ref()?.name.as_str()))).collect()
    }

    fn is_all_arrows(&self, pad: &Gamepad) -> bool {
        let has_arrow = |link: &Link| self.arrows().any(|(_, name)| name == link.name);
        let mut links = links(pad).peekable();
        links.peek().is_some() && links.all(has_arrow)
    }

    /// The name of each button that has a lamp and no other place on the page, and of its lamp.
    pub fn lit_buttons(&self) -> impl Iterator<Item = [&str; 2]> {
        let buttons = self.node.devices.iter().filter_map(|device| match &device.kind {
            Kind::Button(button) => Some([device.name.as_str(), &button.lamp.as_ref()?.name]),
            _ => None,
        });
        buttons.filter(|[button, _]| !self.belongs_to_a_player(button))
    }

    /// Whether a device is drawn as part of some group.
    pub fn is_grouped(&self, name: &str) -> bool {
        self.belongs_to_a_player(name) || self.lit_buttons().any(|names| names.contains(&name))
    }

    fn belongs_to_a_player(&self, name: &str) -> bool {
        self.players.values().any(|&player| self.tilt_of(player) == Some(name))
            || self.gamepads().flat_map(links).any(|link| link.name == name)
            || self.arrows().any(|(_, button)| button == name)
    }

    fn gamepads(&self) -> impl Iterator<Item = &Gamepad> {
        self.node.devices.iter().filter_map(as_gamepad)
    }
}

fn links(pad: &Gamepad) -> impl Iterator<Item = &Link> {
    let buttons = [&pad.a, &pad.b, &pad.start].map(Option::as_ref);
    let directions = pad.directions().map(|(_, link)| link);
    pad.analog_axes().into_iter().chain(buttons).flatten().chain(directions)
}

fn as_gamepad(device: &Device) -> Option<&Gamepad> {
    if let Kind::Gamepad(pad) = &device.kind { Some(pad) } else { None }
}
