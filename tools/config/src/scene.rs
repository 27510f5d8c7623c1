//! Scenes: the worlds that the bench and the page can put round an exhibit's devices.

use crate::{Node, document::Value, document::mistake, names};

/// A scene finds its devices by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scene {
    Balloons,
    Pond,
}

/// Each kind of device, and the names that must be of that kind.
type Needs = &'static [(&'static str, &'static [&'static str])];

const BALLOONS: Needs = &[
    ("servo", &["balloon1", "balloon2", "balloon3", "prize"]),
    ("light-sensor", &["light1", "light2", "light3"]),
    ("slider", &["slider"]),
    ("beam", &["beam"]),
];
const ADMIRAL: Needs = &[("button", &["flow-red", "flow-blue"])];
const HELM: Needs = &[
    ("ibutton", &["key"]),
    ("button", &["left", "right", "left-back", "right-back", "pump", "horn", "lamp"]),
    ("output", &["team-red", "team-blue", "goal-red", "goal-blue", "stand-down"]),
];
const CRAFT: Needs = &[
    ("ibutton", &["key"]),
    ("pwm", &["left", "right", "pump"]),
    ("output", &["left-back", "right-back", "horn", "lamp", "team-red", "team-blue"]),
];

impl Scene {
    /// Its name in an exhibit's file.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Balloons => "balloons",
            Self::Pond => "pond",
        }
    }

    pub(crate) fn read(value: &Value) -> Option<Self> {
        value.choice("scene", &[Self::Balloons, Self::Pond].map(|scene| (scene.name(), scene)))
    }

    /// Reports, at `value`, what the scene needs and the nodes lack.
    pub(crate) fn check(self, value: &Value, nodes: &[Node]) {
        let lacks = |what: String, help: String| {
            let message = format!("the scene `{}` needs {what}", self.name());
            value.report(mistake(value.place(), message).with_help(help));
        };
        if !nodes.iter().any(|node| node.name == "main") {
            lacks("a node named `main`".into(), "rename the node that has its devices".into());
        }
        for node in nodes {
            for (kind, wanted) in self.needs_of(&node.name) {
                let has = |name| node.device(name).is_some_and(|it| it.kind.name() == *kind);
                let missing = wanted.iter().filter(|name| !has(name));
                let missing = names::all(missing.map(|name| format!("`{name}`")));
                if !missing.is_empty() {
                    let help = format!("add {missing}, of kind `{kind}`");
                    lacks(format!("{missing} on node `{}`", node.name), help);
                }
            }
        }
    }

    fn needs_of(self, node: &str) -> Needs {
        match (self, node, node.trim_end_matches(|each: char| each.is_ascii_digit())) {
            (Self::Balloons, "main", _) => BALLOONS,
            (Self::Pond, "main", _) => ADMIRAL,
            (Self::Pond, _, "helm") => HELM,
            (Self::Pond, _, "craft") => CRAFT,
            _ => &[],
        }
    }
}
