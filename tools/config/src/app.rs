//! An app's entry in an exhibit's file.

use std::path::{Path, PathBuf};

use tockade_abi::{
    Driver, DriverSet,
    manifest::{Name, Policy, Restart},
};

use crate::{
    AppSource, Error,
    document::{Place, Value, mistake},
    metadata::Metadata,
    names,
};

/// The app that comes with the kernel of a [networked](crate::Node::network) node.
pub const NETWORK_APP: &str = "network";

pub const RESTART_POLICIES: [(&str, Restart); 3] =
    [("back-off", Restart::BackOff), ("always", Restart::Always), ("never", Restart::Never)];

#[derive(Clone, Debug)]
pub struct App {
    pub name: String,
    /// The folder of a game of the user's own, or its .tab or .tbf file.
    pub path: Option<PathBuf>,
    pub policy: Policy,
    pub grant: Grant,
    pub settings: Vec<(String, u32)>,
    /// Where the exhibit's file names it.
    pub place: Place,
}

/// How an app's drivers are chosen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grant {
    /// Its entry has no `drivers`, so the build adds those that it declares to its policy.
    AsDeclared,
    /// By the `drivers` list at this place.
    AsListed(Place),
    /// The exhibit's file does not name it, so it gets no more than any guest.
    Guest,
}

impl App {
    pub(crate) fn read(
        value: &Value,
        known: &[AppSource],
        folder: &Path,
        is_networked: bool,
    ) -> Option<Self> {
        let name = manifest_name(value);
        let built_in = known.iter().find(|app| app.name == name);
        if built_in.is_none() && value.peek("path").is_none() {
            let help = names::suggest(&name, known.iter().map(|app| app.name.as_str()));
            let message = format!("unknown app `{name}`");
            value.report(mistake(value.key_place(), message).with_help(help));
        }
        if name == NETWORK_APP && (is_networked || value.peek("path").is_none()) {
            let message = format!("`{name}` is the name of an app that comes with the kernel");
            let help = "a node has that app, unlisted, if its `ethernet` device names a `broker`";
            value.report(mistake(value.key_place(), message).with_help(help));
        }
        value.table(|keys| {
            let mut policy = Policy::default();
            if name == Driver::Launcher.name() {
                let drivers: Vec<_> = policy.drivers.iter().chain([Driver::Launcher]).collect();
                policy.drivers = drivers.into_iter().collect();
            }
            let mut grant = Grant::AsDeclared;
            keys.set("drivers", &mut policy.drivers, |list| {
                grant = Grant::AsListed(list.key_place());
                Some(DriverSet::from_iter(list.list(|it| read_driver(&it, is_networked))?))
            });
            keys.set("restart", &mut policy.restart, |restart| {
                restart.choice("restart policy", &RESTART_POLICIES)
            });
            let path = keys.optional("path").and_then(|path| read_path(&path, folder));
            let source = path.as_ref().or(built_in.map(|app| &app.folder));
            let settings = keys.optional("settings").zip(source);
            let settings =
                settings.and_then(|(table, source)| read_settings(&table, &name, source));
            Some(Self {
                name,
                path,
                policy,
                grant,
                settings: settings.unwrap_or_default(),
                place: value.key_place(),
            })
        })
    }

    /// What it declares in its Cargo.toml or its TAB.
    pub fn metadata(&self, known: &[AppSource]) -> Result<Metadata, Error> {
        let built_in = known.iter().find(|app| app.name == self.name).map(|app| &app.folder);
        self.path.as_ref().or(built_in).map_or(Ok(Metadata::default()), |it| Metadata::read(it))
    }

    /// A launcher alone starts at boot, and runs the node's other apps one at a time.
    pub fn is_launcher(&self) -> bool {
        self.policy.drivers.contains(Driver::Launcher)
    }
}

fn read_driver(value: &Value, is_networked: bool) -> Option<Driver> {
    let all: Vec<_> = Driver::ALL.iter().map(|&driver| (driver.name(), driver)).collect();
    match value.choice("driver", &all)? {
        Driver::Gallery => value.refuse(
            "only the network app can have the `gallery` driver",
            "a node has that app if its `ethernet` device names a `broker`",
        ),
        Driver::Ethernet if is_networked => value.refuse(
            "the network app has this node's `ethernet` driver, which serves one app",
            "take it off this list, or take `broker` off the device",
        ),
        driver => Some(driver),
    }
}

fn read_path(value: &Value, folder: &Path) -> Option<PathBuf> {
    let path = folder.join(value.text()?);
    path.canonicalize().ok().or_else(|| {
        let help = "name a game's folder, or its .tab file, from the folder of this file";
        value.refuse(format!("there is no {}", path.display()), help)
    })
}

fn read_settings(table: &Value, app: &str, source: &Path) -> Option<Vec<(String, u32)>> {
    // A mistake in the app's own file is reported there, once this one has been read.
    let declared = Metadata::read(source).ok()?.settings;
    let read = |value: Value| match declared.get(&value.name()) {
        Some(&[least, most]) => Some((value.name(), value.integer(least..=most)?)),
        None => {
            let message = format!("`{app}` has no setting `{}`", value.name());
            let known = names::suggest(&value.name(), declared.keys().map(String::as_str));
            let new = "give its range under `[package.metadata.tockade.settings]` in the app's \
                       Cargo.toml";
            let help = match (declared.is_empty(), source.is_dir()) {
                (false, true) if known.starts_with("use ") => format!("{known}, or {new}"),
                (false, _) => known,
                (true, true) => new.into(),
                (true, false) => "this file declares none; a .tab from `tockade build` has those \
                                  of its Cargo.toml"
                    .into(),
            };
            value.report(mistake(value.key_place(), message).with_help(help));
            None
        }
    };
    Some(table.entries()?.into_iter().filter_map(read).collect())
}

/// The kernel finds an app's permissions and settings by name, so the manifest must hold it whole.
pub(crate) fn manifest_name(value: &Value) -> String {
    let name = value.name();
    if name.len() > Name::MAX_BYTES {
        let message = format!("this name can have {} bytes, not {}", Name::MAX_BYTES, name.len());
        value.report(mistake(value.key_place(), message));
    }
    name
}
