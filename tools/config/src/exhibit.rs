//! An exhibit: its nodes, and each node's devices and apps.

use std::path::Path;

use tockade_abi::{
    Driver, DriverSet, MAX_PROCESSES,
    manifest::{MAX_DEVICES, Manifest, Name, NamedPolicy, Policy, Restart},
};

use crate::{
    AppSource, Error, Kind, Sources,
    claims::Claims,
    document::{Document, Place, Table, Value, mistake},
    names, nucleo,
};

const MAX_NODES: usize = 32;
const MAX_NAME_BYTES: usize = 32;

pub const RESTART_POLICIES: [(&str, Restart); 3] =
    [("back-off", Restart::BackOff), ("always", Restart::Always), ("never", Restart::Never)];

/// A checked exhibit. Names are in lower case, and everything is in the file's order.
#[derive(Clone, Debug)]
pub struct Exhibit {
    /// The file's name, less its extension.
    pub name: String,
    pub title: String,
    pub nodes: Vec<Node>,
    pub document: Document,
}

/// One board. It also has the [Nucleo's own parts](nucleo), which are not among its `devices`.
#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub devices: Vec<Device>,
    pub apps: Vec<App>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub struct App {
    pub name: String,
    pub policy: Policy,
    /// Where the exhibit's file names it.
    pub place: Place,
}

impl Exhibit {
    /// Takes a built-in exhibit's name, or the path of a file.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_from(&Sources::own(), name_or_path.as_ref())
    }

    pub fn load_from(sources: &Sources, name_or_path: &Path) -> Result<Self, Error> {
        let built_in = sources.exhibits();
        let wanted = names::normal(&name_or_path.to_string_lossy());
        let path = match built_in.iter().find(|(name, _)| *name == wanted) {
            Some((_, path)) => path,
            None if wanted.contains(['.', '/']) || name_or_path.is_file() => name_or_path,
            None => {
                let help = names::suggest(&wanted, built_in.iter().map(|(name, _)| name.as_str()));
                return Err(Error::UnknownExhibit { name: wanted, help });
            }
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::read(sources, &name, Document::read(path)?)
    }

    /// Reads `text` as if it were the file `<name>.toml`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::read(&Sources::own(), name, Document::new(&format!("{name}.toml"), text))
    }

    fn read(sources: &Sources, name: &str, document: Document) -> Result<Self, Error> {
        let apps = sources.apps();
        let (title, nodes) = document.parse(|keys| {
            let title = keys.optional("title").and_then(|title| title.text()).unwrap_or(name);
            let table = keys.required("nodes")?;
            let nodes = at_most(MAX_NODES, "an exhibit", &table)?;
            if nodes.is_empty() {
                return table.refuse("there are no nodes", "add `[nodes.main.devices]`");
            }
            let nodes = nodes.iter().filter_map(|node| Node::read(node, &apps));
            Some((title.to_owned(), nodes.collect()))
        })?;
        Ok(Self { name: name.to_owned(), title, nodes, document })
    }

    pub fn node(&self, name: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.name == names::normal(name))
    }

    /// The node named `main`, or else the first.
    pub fn main_node(&self) -> &Node {
        self.node("main").unwrap_or(&self.nodes[0])
    }
}

impl Node {
    fn read(value: &Value, known_apps: &[AppSource]) -> Option<Self> {
        let name = plain_name(value);
        value.table(|keys| {
            let devices = entries(keys, "devices", MAX_DEVICES);
            let apps = entries(keys, "apps", MAX_PROCESSES);
            let kinds = devices.iter().map(|device| (device.name(), Kind::peek(device)));
            let mut claims = Claims::new(kinds.collect());
            Some(Self {
                name,
                devices: devices.iter().filter_map(|it| Device::read(it, &mut claims)).collect(),
                apps: apps.iter().filter_map(|app| App::read(app, known_apps)).collect(),
            })
        })
    }

    pub fn device(&self, name: &str) -> Option<&Device> {
        self.devices.iter().find(|device| device.name == names::normal(name))
    }

    /// The permissions and settings that this node's kernel reads from flash.
    pub fn manifest(&self) -> Manifest {
        let mut manifest = Manifest::new(Policy::default());
        for (entry, app) in manifest.apps.iter_mut().zip(&self.apps) {
            *entry = NamedPolicy { name: Name::new(&app.name), policy: app.policy };
        }
        for (index, device) in self.devices.iter().enumerate() {
            device.kind.part().store_settings(index, &mut manifest);
        }
        manifest
    }
}

impl Device {
    fn read(value: &Value, claims: &mut Claims) -> Option<Self> {
        let name = plain_name(value);
        if nucleo::has_part(&name) {
            let message = format!("`{name}` is the name of one of the Nucleo's own parts");
            value.report(mistake(value.key_place(), message).with_help("choose another name"));
        }
        claims.claimant.clone_from(&name);
        Some(Self { name, kind: value.table(|keys| Kind::read(keys, claims))? })
    }
}

impl App {
    fn read(value: &Value, known: &[AppSource]) -> Option<Self> {
        let name = value.name();
        if !known.iter().any(|app| app.name == name) {
            let help = names::suggest(&name, known.iter().map(|app| app.name.as_str()));
            let message = format!("unknown app `{name}`");
            value.report(mistake(value.key_place(), message).with_help(help));
        }
        value.table(|keys| {
            let all: Vec<_> = Driver::ALL.iter().map(|&driver| (driver.name(), driver)).collect();
            let mut policy = Policy::default();
            keys.set("drivers", &mut policy.drivers, |list| {
                Some(DriverSet::of(&list.list(|driver| driver.choice("driver", &all))?))
            });
            keys.set("restart", &mut policy.restart, |restart| {
                restart.choice("restart policy", &RESTART_POLICIES)
            });
            Some(Self { name, policy, place: value.key_place() })
        })
    }
}

fn entries<'a>(node: &mut Table<'a>, key: &'static str, limit: usize) -> Vec<Value<'a>> {
    node.optional(key).and_then(|table| at_most(limit, "a node", &table)).unwrap_or_default()
}

fn at_most<'a>(limit: usize, owner: &str, table: &Value<'a>) -> Option<Vec<Value<'a>>> {
    let entries = table.entries()?;
    if let Some(extra) = entries.get(limit) {
        let message = format!("{owner} can have {limit} {}, not {}", table.name(), entries.len());
        table.report(mistake(extra.key_place(), message));
        return None;
    }
    Some(entries)
}

/// Nodes and devices lend their names to files, emulator commands and the page.
fn plain_name(value: &Value) -> String {
    let name = value.name();
    let plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|each| each.is_ascii_alphanumeric() || "-_".contains(each))
        && name.len() <= MAX_NAME_BYTES;
    if !plain {
        let help =
            format!("start with a letter, and use up to {MAX_NAME_BYTES} of a-z, 0-9, `-` and `_`");
        let message = format!("`{}` cannot be a name", name.escape_debug());
        value.report(mistake(value.key_place(), message).with_help(help));
    }
    name
}
