//! Scenes: the world round an exhibit's devices. It sees only what they do, and works only their
//! inputs.

mod balloons;
mod pond;
mod view;

use std::time::Duration;

use tockade_config::Exhibit;

use crate::devices::Knob;
use crate::{Description, Node};

pub use view::{Balloons, Boat, Need, Player, Pond, Team};

/// A scene moves on whole multiples of this.
pub(crate) const TICK: Duration = Duration::from_millis(10);

pub(crate) enum Scene {
    Balloons(balloons::Room),
    Pond(Box<pond::Regatta>),
}

impl Scene {
    pub fn of(exhibit: &Exhibit, nodes: &[Node]) -> Option<Self> {
        let main = nodes.iter().position(|node| node.name() == exhibit.main_node().name)?;
        Some(match exhibit.scene? {
            tockade_config::Scene::Balloons => Self::Balloons(balloons::Room::new(main)),
            tockade_config::Scene::Pond => Self::Pond(Box::new(pond::Regatta::new(main, nodes))),
        })
    }

    /// The inputs that a scene adds to a node.
    pub fn controls(exhibit: &Exhibit, node: &str) -> Vec<(&'static str, Knob)> {
        match exhibit.scene {
            Some(tockade_config::Scene::Balloons) if node == exhibit.main_node().name => {
                balloons::CONTROLS.into()
            }
            Some(tockade_config::Scene::Pond) if pond::helm_number(node).is_some() => {
                vec![(Pond::BOT, Knob { value: 0, max: 1 })]
            }
            _ => Vec::new(),
        }
    }

    /// Someone may have moved a control.
    pub fn notice(&mut self, now: Duration, nodes: &mut [Node]) {
        if let Self::Balloons(room) = self {
            room.shine(now, nodes);
        }
    }

    pub fn tick(&mut self, now: Duration, nodes: &mut [Node]) {
        match self {
            Self::Balloons(room) => room.watch(nodes),
            Self::Pond(regatta) => regatta.tick(now, nodes),
        }
    }
}

/// Looks at a device that the exhibit's file was checked for.
fn read<M: Description, T: Default>(node: &Node, device: &str, what: fn(&M) -> T) -> T {
    node.device(device).and_then(<dyn Description>::downcast).map(what).unwrap_or_default()
}
