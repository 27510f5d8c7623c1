//! What the page is told once about each device, and how buttons and sticks are grouped into pads.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tockade_bench::Description;
use tockade_config::kinds::{Gamepad, Link, Protocol};
use tockade_config::{Device, Kind, Node};

use crate::players::Player;

/// All that is known of one node.
pub struct Parts<'a> {
    pub node: &'a Node,
    pub models: &'a tockade_bench::Node,
    /// By the place of the gamepad.
    pub players: BTreeMap<usize, Player>,
    /// As folder and file.
    pub effects: Vec<[u8; 2]>,
}

impl Parts<'_> {
    /// None for a device that is not drawn by itself, such as a bus or a gamepad's button.
    pub fn details(&self, index: usize, Device { name, kind }: &Device) -> Option<Value> {
        if self.is_in_a_gamepad(name) || self.arrows().any(|(_, button)| button == name) {
            return None;
        }
        let player = self.players.get(&index);
        let mut details = match kind {
            // A gamepad is a role that other devices play, so it has no model.
            Kind::Gamepad(pad) if !self.is_all_arrows(pad) => self.gamepad(pad, *player?),
            _ => self.describe(self.models.device(name)?),
        };
        if let Some(player) = player {
            details["player"] = player.number.into();
        }
        Some(details)
    }

    /// As `Device` in `page/protocol.js`.
    fn describe(&self, model: &dyn Description) -> Value {
        let mut details = model.details();
        details["readings"] =
            model.readings().as_object().into_iter().flat_map(|it| it.keys().cloned()).collect();
        details["plays_tones"] = model.plays_tones().into();
        if let Some(control) = model.control() {
            (details["min"], details["max"]) =
                (json!(control.range.start()), json!(control.range.end()));
            details["bits"] = control.buttons.into();
        }
        if let Some(picture) = model.picture() {
            (details["width"], details["height"]) =
                (picture.width().into(), picture.height().into());
        }
        if let Some(colours) = model.colours() {
            details["leds"] = colours.len().into();
        }
        if model.playback().is_some() {
            details["effects"] = json!(self.effects);
        }
        details
    }

    fn gamepad(&self, pad: &Gamepad, player: Player) -> Value {
        let [x, y, a, b, start] = links(pad).map(|link| Some(&link?.name));
        json!({
            "tilt": self.tilt_of(player), "x": x, "y": y, "a": a, "b": b, "start": start,
            "invert_x": pad.settings.invert_x, "invert_y": pad.settings.invert_y,
        })
    }

    /// The accelerometer that a polled pad has in place of a stick.
    fn tilt_of(&self, player: Player) -> Option<&str> {
        let sensor = self.node.devices.iter().find(|it| matches!(it.kind, Kind::Mma8452q(_)))?;
        (player.radio == Some(Protocol::Polled)).then_some(&sensor.name)
    }

    /// Each arrow that presses a button, and that button's name.
    pub fn arrows(&self) -> impl Iterator<Item = (&str, &str)> {
        self.node.devices.iter().filter_map(|device| match device.kind {
            Kind::Button(button) => Some((button.arrow?, device.name.as_str())),
            _ => None,
        })
    }

    /// The buttons behind A, B and Start, of a gamepad that is drawn as the cross of keys.
    pub fn pad_of_arrows(&self) -> BTreeMap<&str, &str> {
        let pad = self.node.devices.iter().find_map(|device| match &device.kind {
            Kind::Gamepad(pad) if self.is_all_arrows(pad) => Some(pad),
            _ => None,
        });
        let roles =
            pad.into_iter().flat_map(|it| [("a", &it.a), ("b", &it.b), ("start", &it.start)]);
        roles.filter_map(|(role, link)| Some((role, link.as_ref()?.name.as_str()))).collect()
    }

    fn is_all_arrows(&self, pad: &Gamepad) -> bool {
        let has_arrow = |link: &Link| self.arrows().any(|(_, name)| name == link.name);
        let mut links = links(pad).into_iter().flatten().peekable();
        links.peek().is_some() && links.all(has_arrow)
    }

    fn is_in_a_gamepad(&self, name: &str) -> bool {
        self.players.values().any(|&player| self.tilt_of(player) == Some(name))
            || self.node.devices.iter().any(|device| match &device.kind {
                Kind::Gamepad(pad) => links(pad).into_iter().flatten().any(|it| it.name == name),
                _ => false,
            })
    }
}

fn links(pad: &Gamepad) -> [Option<&Link>; 5] {
    [&pad.x, &pad.y, &pad.a, &pad.b, &pad.start].map(Option::as_ref)
}
