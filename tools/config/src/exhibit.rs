//! An exhibit: its nodes, and what must hold between them.

use std::path::{Path, PathBuf};

use miette::LabeledSpan;

use crate::{
    Error, Kind, Node, Scene, Sources,
    document::{Document, Value, mistake},
    join, launcher, names,
    node::{HouseRules, at_most},
    pan,
};

const MAX_NODES: usize = 32;

/// A checked exhibit. Names are in lower case, and everything is in the file's order.
#[derive(Clone, Debug)]
pub struct Exhibit {
    /// The file's name, less its extension.
    pub name: String,
    pub title: String,
    pub scene: Option<Scene>,
    pub nodes: Vec<Node>,
    pub document: Document,
}

impl Exhibit {
    /// Takes a built-in exhibit's name, or the path of a file.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_from(&Sources::own(), name_or_path.as_ref())
    }

    pub fn load_from(sources: &Sources, name_or_path: &Path) -> Result<Self, Error> {
        let path = Self::find(sources, name_or_path)?;
        Self::read_as(sources, &path, Document::read(&path)?)
    }

    /// As [`load`](Self::load), but in the gallery that has this broker and key. The main node gains
    /// an `ethernet` device if it has none, and no node keeps the network settings of the file.
    pub fn load_joined(name_or_path: &Path, broker: &str, key: &str) -> Result<Self, Error> {
        let sources = Sources::own();
        let path = Self::find(&sources, name_or_path)?;
        let text = join::text_of(&Self::load(name_or_path)?, broker, key);
        let name = format!("{}, with Ethernet added,", path.display());
        Self::read_as(&sources, &path, Document::new(&name, &text))
    }

    fn find(sources: &Sources, name_or_path: &Path) -> Result<PathBuf, Error> {
        let built_in = sources.exhibits();
        let wanted = names::normal(&name_or_path.to_string_lossy());
        match built_in.iter().find(|(name, _)| *name == wanted) {
            Some((_, path)) => Ok(path.clone()),
            None if wanted.contains(['.', '/']) || name_or_path.is_file() => {
                Ok(name_or_path.into())
            }
            None => {
                let file = name_or_path.with_extension("toml");
                let help = match file.is_file() {
                    true => format!("did you mean the file `{}`?", file.display()),
                    false => names::suggest(&wanted, built_in.iter().map(|(name, _)| &**name)),
                };
                Err(Error::UnknownExhibit { name: wanted, help })
            }
        }
    }

    /// Reads `document` as if it were the file at `path`.
    fn read_as(sources: &Sources, path: &Path, document: Document) -> Result<Self, Error> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::read(sources, &name, document, Some(path.parent().unwrap_or(path)))
    }

    /// Reads `text` as if it were the file `<name>.toml`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::read(
            &Sources::own(),
            name,
            Document::new(&format!("{name}.toml"), text),
            Some(".".as_ref()),
        )
    }

    /// The same, for a run whose flash is already made. The nodes have no apps, so no game's folder
    /// need exist.
    pub fn parse_without_apps(name: &str, text: &str) -> Result<Self, Error> {
        Self::read(&Sources::own(), name, Document::new(&format!("{name}.toml"), text), None)
    }

    fn read(
        sources: &Sources,
        name: &str,
        document: Document,
        folder: Option<&Path>,
    ) -> Result<Self, Error> {
        let apps = sources.apps();
        let (title, scene, nodes) = document.parse(|keys| {
            let title = keys.optional("title").and_then(|title| title.text()).unwrap_or(name);
            let scene =
                keys.optional("scene").and_then(|value| Some((Scene::read(&value)?, value)));
            let copy = keys.optional("copy");
            let number = copy.as_ref().and_then(|copy| copy.integer(pan::COPIES)).unwrap_or(1);
            let default_pan = pan::default_for(title, number);
            let house_rules = HouseRules::default().overridden_by(keys);

            let table = keys.required("nodes")?;
            let values = with_inheritance(at_most(MAX_NODES, "an exhibit", &table)?);
            if table.toml().as_table().is_some_and(|nodes| nodes.is_empty()) {
                return table.refuse("there are no nodes", "add `[nodes.main.devices]`");
            }
            let nodes: Vec<_> = values
                .iter()
                .filter_map(|node| {
                    Node::read(node, house_rules.clone(), default_pan, &apps, folder)
                })
                .collect();
            // A device with a mistake in it would seem to be missing, or to have its defaults.
            if !table.has_mistakes() {
                check_addresses(&table, &nodes);
                check_hours(&values, &nodes);
                nodes.iter().for_each(|node| launcher::check(&table, node));
                copy.iter().for_each(|copy| check_copy(copy, default_pan, &nodes));
                scene.iter().for_each(|(scene, value)| scene.check(value, &nodes));
            }
            Some((title.to_owned(), scene.map(|(scene, _)| scene), nodes))
        })?;
        for app in nodes.iter().flat_map(|node: &Node| &node.apps) {
            app.metadata(&apps)?;
        }
        Ok(Self { name: name.to_owned(), title, scene, nodes, document })
    }

    pub fn node(&self, name: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.name == names::normal(name))
    }

    /// The node named `main`, or else the first.
    pub fn main_node(&self) -> &Node {
        self.node("main").unwrap_or(&self.nodes[0])
    }
}

/// Lays each node that has a `like` over the node that it names.
fn with_inheritance(nodes: Vec<Value>) -> Vec<Value> {
    let mut done: Vec<Value> = Vec::new();
    for node in nodes {
        let Some(like) = node.peek("like") else {
            done.push(node);
            continue;
        };
        let model = like.text().and_then(|name| {
            done.iter().find(|other| other.name() == names::normal(name)).or_else(|| {
                let above: Vec<_> = done.iter().map(Value::name).collect();
                let help = names::suggest(name, above.iter().map(String::as_str));
                like.refuse(format!("there is no node named `{name}` above this one"), help)
            })
        });
        // Without its model, a node's own keys make no sense.
        done.extend(model.map(|model| node.over(model)));
    }
    done
}

/// Whoever numbers a copy is relying on it not to hear the others.
fn check_copy(copy: &Value, default_pan: u16, nodes: &[Node]) {
    let pans: Vec<_> = nodes.iter().filter_map(Node::radio).map(|radio| radio.pan_id).collect();
    if !pans.is_empty() && !pans.contains(&default_pan) {
        let message = "`copy` changes nothing, since every radio has a `pan_id`";
        let help = "take the `pan_id` keys out, or give this copy other values of them";
        copy.report(mistake(copy.place(), message).with_help(help));
    }
}

/// A node with no controls cannot tell that somebody is playing at another, so it would sleep in
/// mid-play. With `hours` of its own, that is meant.
fn check_hours(values: &[Value], nodes: &[Node]) {
    let has_controls = |node: &Node| {
        use Kind::{Beam, Button, Coin, Encoder, Gamepad, LightSensor, NesPad, RadioPad, Slider};
        node.devices.iter().any(|device| {
            matches!(
                device.kind,
                Beam(_)
                    | Button(_)
                    | Coin(_)
                    | Encoder(_)
                    | Gamepad(_)
                    | LightSensor(_)
                    | NesPad(_)
                    | RadioPad(_)
                    | Slider(_)
            )
        })
    };
    for (value, node) in values.iter().zip(nodes).filter(|_| nodes.len() > 1) {
        if node.schedule.has_hours() && value.peek("hours").is_none() && !has_controls(node) {
            let message = format!("`{}` has no controls, so it could sleep in mid-play", node.name);
            let help = "give it `hours` of its own: ones that close later, or \"00:00-24:00\"";
            value.report(mistake(value.key_place(), message).with_help(help));
        }
    }
}

/// Radios that can hear each other need an address each.
fn check_addresses(file: &Value, nodes: &[Node]) {
    let on_air = |node: &Node| node.radio().map(|it| (it.channel, it.pan_id, it.address));
    for (index, node) in nodes.iter().enumerate() {
        if let Some(own @ (.., address)) = on_air(node)
            && let Some(twin) = nodes[..index].iter().find(|other| on_air(other) == Some(own))
        {
            let message = format!(
                "the radios of `{}` and `{}` both have address {address:#06X}",
                twin.name, node.name
            );
            file.report(
                mistake(node.place.clone(), message)
                    .and_label(LabeledSpan::at(twin.place.clone(), "this is the first"))
                    .with_help("give each radio an `address` of its own"),
            );
        }
    }
}
