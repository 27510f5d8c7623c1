//! What the page shows of an exhibit, and which inputs it may work.

mod gamepad;
mod parts;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use tockade_bench::{Action, Control, Description, Pond};
use tockade_config::{Exhibit, Scene, nucleo};

use self::parts::Parts;
use crate::files::MAX_TAB_BYTES;
use crate::film::LONGEST_GIF;
use crate::protocol::{Addressed, Command, Level};
use crate::sounds::Sounds;
use crate::{players, scene, typist};

/// The page fetches tracks up to this long beforehand, as they could be over before they arrived.
const LONGEST_EFFECT: Duration = Duration::from_secs(2);
/// And audio files up to this long, which may be voices and must not lose their first word.
const LONGEST_VOICE: Duration = Duration::from_secs(20);

#[derive(Serialize)]
pub struct Layout {
    name: String,
    title: String,
    /// The place of the node whose card is open at first.
    pub main: usize,
    pub nodes: Vec<NodeLayout>,
    scene: Option<Value>,
    /// The node whose display a GIF is of: the main one, or else the first that has one.
    #[serde(skip)]
    pub filmed: Option<usize>,
    longest_gif_s: Option<u64>,
    max_tab_bytes: usize,
}

#[derive(Default, Serialize)]
pub struct NodeLayout {
    pub name: String,
    /// Whether it is a radio pad, whose controls are drawn on a case of their own.
    hand_held: bool,
    /// Each is a `Device` of `page/protocol.js`.
    devices: Vec<Value>,
    /// Of each device that can be made to fail.
    faults: BTreeMap<String, Vec<&'static str>>,
    #[serde(skip)]
    pub inputs: Vec<Input>,
    /// The devices of the exhibit's file that can be made to send bytes.
    #[serde(skip)]
    senders: Vec<String>,
}

pub struct Input {
    pub name: String,
    pub rest: Level,
    range: RangeInclusive<Level>,
    /// The shortest tap that the firmware is sure to notice.
    pub dwell: Duration,
}

impl Input {
    /// A control that is a set of buttons gives an input for each, since a tap of one button must
    /// be stretched while another is held.
    fn of(device: &str, Control { value, range, dwell, buttons, .. }: Control) -> Vec<Self> {
        if buttons.is_empty() {
            return vec![Self { name: device.into(), rest: value, range, dwell }];
        }
        let names = buttons.iter().map(|button| format!("{device}.{button}"));
        names.map(|name| Self { name, rest: 0, range: 0..=1, dwell }).collect()
    }

    /// The action that moves an input to a level, which has been checked against its range.
    pub fn action(models: &tockade_bench::Node, input: &str, level: Level) -> Action {
        // No device has a dot in its name.
        let (device, button) = input.split_once('.').unwrap_or((input, ""));
        // Rowing is the one input that has no model.
        let Some(control) = models.device(device).and_then(Description::control) else {
            return scene::row(level);
        };
        let level = match control.buttons.iter().position(|&name| name == button) {
            Some(bit) => control.value & !(1 << bit) | level << bit,
            None => level,
        };
        match control.operation {
            Some(operation) => Action::Operate(operation(device, level)),
            None => Action::set(device, level),
        }
    }
}

impl Layout {
    pub fn of(exhibit: &Exhibit, models: &[tockade_bench::Node], sounds: &Sounds) -> Self {
        let players = players::of(exhibit);
        let nodes = exhibit.nodes.iter().zip(models).enumerate().map(|(place, (node, models))| {
            let own = players.iter().filter(|((at, _), _)| *at == place);
            let players = own.map(|(&(_, device), &player)| (device, player)).collect();
            let effects = sounds.tracks(place).filter(|track| {
                track.duration <= track.text().map_or(LONGEST_VOICE, |_| LONGEST_EFFECT)
            });
            let effects = effects.map(|track| [track.folder, track.file]).collect();
            NodeLayout::of(&Parts { node, models, players, effects }, exhibit.scene)
        });
        let main = exhibit.nodes.iter().position(|node| node.name == exhibit.main_node().name);
        let main = main.unwrap_or(0);
        let scene = exhibit.scene.map(|it| scene::plan(it, &models[main]));
        let filmed =
            [main].into_iter().chain(0..models.len()).find(|&at| models[at].picture().is_some());
        Self {
            name: exhibit.name.clone(),
            title: exhibit.title.clone(),
            main,
            nodes: nodes.collect(),
            scene,
            filmed,
            longest_gif_s: filmed.map(|_| LONGEST_GIF.as_secs()),
            max_tab_bytes: MAX_TAB_BYTES,
        }
    }

    /// Refuses a command that names something which the exhibit lacks.
    pub fn check(&self, Addressed { node, command }: &Addressed) -> Result<(), &'static str> {
        let node = self.nodes.get(*node).ok_or("There is no such node.")?;
        let input = |name: &str| {
            node.inputs.iter().find(|input| input.name == name).ok_or("There is no such input.")
        };
        let (is_sound, refusal) = match command {
            Command::Hold { input: name, level } | Command::Set { input: name, level } => {
                (input(name)?.range.contains(level), "That level is out of the input's range.")
            }
            Command::Release { input: name } => return input(name).map(drop),
            Command::Fault { device, is } => {
                let known = node.faults.get(device).is_some_and(|all| all.contains(&is.as_str()));
                (known, "There is no such fault.")
            }
            Command::AppKeys { text } => (
                text.len() <= typist::MAX_KEYS && text.bytes().all(|it| it.is_ascii_graphic()),
                "Those are not a few plain keys.",
            ),
            Command::Byte { device, .. } => {
                (node.senders.contains(device), "There is no such serial port.")
            }
            Command::Air { percent, .. } => (*percent <= 100, "That chance is over 100 %."),
            Command::Keys { .. }
            | Command::Crash { .. }
            | Command::Boot { .. }
            | Command::Uninstall { .. }
            | Command::Power { .. } => return Ok(()),
        };
        is_sound.then_some(()).ok_or(refusal)
    }
}

impl NodeLayout {
    fn of(parts: &Parts, scene: Option<Scene>) -> Self {
        let hand_held = parts.players.values().any(|player| player.radio.is_some());
        let mut layout = Self { name: parts.node.name.clone(), hand_held, ..Self::default() };
        for (name, _) in nucleo::LEDS {
            layout.show(name, "led", json!({ "colour": name.trim_start_matches("led_") }));
        }
        layout.show(nucleo::USER_BUTTON.0, "button", json!({ "on_board": true }));
        for (index, device) in parts.node.devices.iter().enumerate() {
            if parts.models.device(&device.name).is_some_and(|model| model.can_send()) {
                layout.senders.push(device.name.clone());
            }
            if let Some(details) = parts.details(index, device) {
                layout.show(&device.name, device.kind.name(), details);
            }
        }
        let arrows: BTreeMap<_, _> = parts.arrows().collect();
        if !arrows.is_empty() {
            layout.show("keys", "keys", json!({ "arrows": arrows, "pad": parts.pad_of_arrows() }));
        }
        let lit = parts.lit_buttons().map(|[input, lamp]| json!({ "input": input, "lamp": lamp }));
        if let buttons @ [_, ..] = &Vec::from_iter(lit)[..] {
            layout.show("lit buttons", "lit-buttons", json!({ "buttons": buttons }));
        }
        for (name, model) in parts.models.devices() {
            layout.inputs.extend(model.control().into_iter().flat_map(|it| Input::of(name, it)));
            let faults = parts.models.faults(name);
            if !faults.is_empty() {
                layout.faults.insert(name.to_owned(), faults);
            }
        }
        if scene == Some(Scene::Pond) && parts.models.device(Pond::BOT).is_some() {
            let (name, range) = (scene::ROWING.into(), -scene::TOP_ROWING..=scene::TOP_ROWING);
            layout.inputs.push(Input { name, rest: 0, range, dwell: Control::USUAL_DWELL });
        }
        layout
    }

    fn show(&mut self, name: &str, kind: &str, mut details: Value) {
        details["name"] = name.into();
        details["kind"] = kind.into();
        self.devices.push(details);
    }
}
