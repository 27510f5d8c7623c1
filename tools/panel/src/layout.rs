//! What the page shows of an exhibit, and which inputs it may work.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use tockade_config::kinds::{Gamepad, Link};
use tockade_config::{Exhibit, Kind, Node, nucleo};

use crate::protocol::{Addressed, Command};

const FULL_SCALE: u16 = 4095;
/// Long enough for a game to read the stick, or to move by one step.
const STICK_DWELL: Duration = Duration::from_millis(50);
/// Beyond the debounce: the kernel's polling, and one frame of a game that reads levels.
const BUTTON_DWELL: Duration = Duration::from_millis(30);

#[derive(Serialize)]
pub struct Layout {
    title: String,
    pub nodes: Vec<NodeLayout>,
}

#[derive(Serialize)]
pub struct NodeLayout {
    pub name: String,
    /// Each is what the module for its kind in `page/devices` takes.
    devices: Vec<Value>,
    #[serde(skip)]
    pub inputs: Vec<Input>,
}

pub struct Input {
    pub name: String,
    pub max: u16,
    /// The shortest tap that the firmware is sure to notice.
    pub dwell: Duration,
}

impl Layout {
    pub fn of(exhibit: &Exhibit) -> Self {
        let nodes = exhibit.nodes.iter().map(NodeLayout::of).collect();
        Self { title: exhibit.title.clone(), nodes }
    }

    /// Refuses a command that names something which the exhibit lacks.
    pub fn check(&self, Addressed { node, command }: &Addressed) -> Result<(), &'static str> {
        let node = self.nodes.get(*node).ok_or("There is no such node.")?;
        let (name, level) = match command {
            Command::Hold { input, level } | Command::Set { input, level } => (input, *level),
            Command::Release { input } => (input, 0),
            Command::Keys { .. } | Command::Crash { .. } | Command::Power { .. } => return Ok(()),
        };
        match node.inputs.iter().find(|input| input.name == *name) {
            None => Err("There is no such input."),
            Some(input) if level > input.max => Err("That level is out of the input's range."),
            Some(_) => Ok(()),
        }
    }
}

impl NodeLayout {
    fn of(node: &Node) -> Self {
        let mut layout = Self { name: node.name.clone(), devices: Vec::new(), inputs: Vec::new() };
        for (name, _) in nucleo::LEDS {
            layout.show(name, "led", json!({ "colour": name.trim_start_matches("led_") }));
        }
        let (user, _) = nucleo::USER_BUTTON;
        layout.show(user, "button", json!({ "on_board": true }));
        layout.add_button(user, tockade_abi::settings::Button::default().debounce_ms);

        for device in &node.devices {
            let name = &device.name;
            let details = match &device.kind {
                Kind::Analog(_) => {
                    let input = Input { name: name.clone(), max: FULL_SCALE, dwell: STICK_DWELL };
                    layout.inputs.push(input);
                    json!({})
                }
                Kind::Button(button) => {
                    layout.add_button(name, button.settings.debounce_ms);
                    json!({ "on_board": false })
                }
                Kind::Gamepad(pad) => {
                    let [x, y, a, b, start] = links(pad).map(|link| Some(&link?.name));
                    json!({
                        "x": x, "y": y, "a": a, "b": b, "start": start,
                        "invert_x": pad.settings.invert_x, "invert_y": pad.settings.invert_y,
                    })
                }
                Kind::Hub75(panel) => json!({ "width": 64, "height": panel.settings.height }),
            };
            if !is_in_a_gamepad(node, name) {
                layout.show(name, device.kind.name(), details);
            }
        }
        layout
    }

    fn show(&mut self, name: &str, kind: &str, mut details: Value) {
        details["name"] = name.into();
        details["kind"] = kind.into();
        self.devices.push(details);
    }

    fn add_button(&mut self, name: &str, debounce_ms: u8) {
        let dwell = Duration::from_millis(debounce_ms.into()) + BUTTON_DWELL;
        self.inputs.push(Input { name: name.to_owned(), max: 1, dwell });
    }
}

fn links(pad: &Gamepad) -> [Option<&Link>; 5] {
    [&pad.x, &pad.y, &pad.a, &pad.b, &pad.start].map(Option::as_ref)
}

fn is_in_a_gamepad(node: &Node, name: &str) -> bool {
    node.devices.iter().any(|device| match &device.kind {
        Kind::Gamepad(pad) => links(pad).into_iter().flatten().any(|link| link.name == name),
        _ => false,
    })
}
