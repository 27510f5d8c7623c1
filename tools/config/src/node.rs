//! One board of an exhibit: its devices and its apps.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use miette::LabeledSpan;
use tockade_abi::{
    Driver, MAX_PROCESSES, Span,
    driver::{gallery, led},
    manifest::{
        AppSetting, MAX_APP_SETTINGS, MAX_DEVICES, Manifest, Name, NamedPolicy, Policy, Role,
    },
    map::DEVICE_STACK_BYTES,
    menu::{Call, Item, Method},
};

use crate::{
    App, AppSource, Console, Kind, Schedule, Vocabulary,
    claims::Claims,
    document::{Place, Table, Value, mistake},
    kinds::{CardSlot, Objection},
    names, nucleo,
};

const MAX_NAME_BYTES: usize = 32;
const MAX_IDLE_S: u32 = 24 * 60 * 60;

/// One board. It also has the [Nucleo's own parts](nucleo), which are not among its `devices`.
#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    /// How long a game may go with no input before it counts as abandoned, or 0 for ever.
    pub idle_s: u32,
    /// Whether its apps may be changed over the serial port.
    pub loading: bool,
    pub vocabulary: Vocabulary,
    pub schedule: Schedule,
    pub console: Console,
    pub devices: Vec<Device>,
    pub apps: Vec<App>,
    /// Where the exhibit's file names it.
    pub place: Place,
    /// The same for each device, by its name.
    pub device_places: BTreeMap<String, Place>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    pub name: String,
    pub kind: Kind,
}

impl Node {
    /// `house_rules` are the exhibit's, for a node that has none of its own. `folder` is where the
    /// paths of apps start from; with none, the apps are passed over.
    pub(crate) fn read(
        value: &Value,
        house_rules: HouseRules,
        default_pan: u16,
        known_apps: &[AppSource],
        folder: Option<&Path>,
    ) -> Option<Self> {
        let name = plain_name(value);
        value.table(|keys| {
            // Whoever made `value` has dealt with it.
            keys.optional("like");
            let HouseRules { idle_s, loading, vocabulary, schedule } =
                house_rules.overridden_by(keys);
            let devices = entries(keys, "devices", MAX_DEVICES);
            let kinds = devices.iter().map(|it| (it.name(), Kind::peek(it))).collect();
            let mut claims = Claims::new(kinds, default_pan);
            let mut console = Console::ST_LINK;
            keys.set("console", &mut console, |pins| Console::read(pins, &mut claims));
            let device_places = devices.iter().map(|it| (it.name(), it.key_place())).collect();
            let devices = read_devices(&devices, &mut claims);
            let apps = entries(keys, "apps", MAX_PROCESSES);
            let is_networked = network_of(&devices).is_some();
            let apps = folder.map(|it| read_apps(&apps, known_apps, it, is_networked));
            let apps = apps.unwrap_or_default();
            Some(Self {
                name,
                idle_s,
                loading,
                vocabulary,
                schedule,
                console,
                devices,
                apps,
                place: value.key_place(),
                device_places,
            })
        })
    }

    pub fn device(&self, name: &str) -> Option<&Device> {
        self.devices.iter().find(|device| device.name == names::normal(name))
    }

    /// The width and height of its display, if it has one.
    pub fn display(&self) -> Option<[u32; 2]> {
        self.devices.iter().find_map(|device| device.kind.part().resolution())
    }

    /// The parts of app RAM that its devices have.
    pub fn reserved_ram(&self) -> Vec<Span> {
        self.devices.iter().flat_map(|device| device.kind.part().app_ram()).collect()
    }

    /// The settings of a *networked* node: one that names a broker, and so has the network app.
    pub fn network(&self) -> Option<&gallery::Settings> {
        network_of(&self.devices)
    }

    pub fn has_card_slot(&self, slot: CardSlot) -> bool {
        self.devices.iter().any(|device| device.kind.part().card_slot() == Some(slot))
    }

    /// The permissions and settings that this node's kernel reads from flash.
    pub fn manifest(&self) -> Manifest {
        let mut manifest = Manifest::new(Policy::default());
        manifest.idle_s = self.idle_s;
        manifest.wording = self.vocabulary.wording();
        manifest.loading = self.loading.into();
        manifest.hours = self.schedule.stored_hours();
        manifest.time_zone = self.schedule.stored_time_zone();
        for (entry, app) in manifest.apps.iter_mut().zip(&self.apps) {
            *entry = NamedPolicy { name: Name::new(&app.name), policy: app.policy.into() };
        }
        let settings = (0..).zip(&self.apps).flat_map(|(app, App { settings, .. })| {
            settings.iter().map(move |(name, value)| AppSetting {
                app,
                name: Name::new(name),
                value: *value,
            })
        });
        for (entry, setting) in manifest.app_settings.iter_mut().zip(settings) {
            *entry = setting;
        }
        let roles = (0..self.devices.len()).filter_map(|place| self.role(place));
        for (entry, role) in manifest.roles.iter_mut().zip(roles) {
            *entry = role;
        }
        for (entry, item) in manifest.menu.iter_mut().zip(self.menu()) {
            *entry = item;
        }
        for (index, device) in self.devices.iter().enumerate() {
            device.kind.part().store_settings(index, &mut manifest);
        }
        manifest
    }

    /// How apps find the device at this place in the node, if they can find it by name.
    fn role(&self, place: usize) -> Option<Role> {
        let device = &self.devices[place];
        let driver = device.kind.part().role()?;
        let is_peer = |other: &&Device| other.kind.part().role() == Some(driver);
        let earlier = self.devices[..place].iter().filter(is_peer).count() as u32;
        // Button 0 is the Nucleo's own.
        let index = earlier + u32::from(driver == Driver::Button);
        Some(Role { name: Name::new(&device.name), driver: driver.number(), index })
    }

    /// The devices of the service menu. Those that a node has only one of come first, in an order
    /// that does not depend on the file. Then come the named ones, and then the Nucleo's own parts.
    fn menu(&self) -> impl Iterator<Item = Item> {
        let (mut sole, mut named) = (Vec::new(), Vec::new());
        for (place, Device { name, kind }) in self.devices.iter().enumerate() {
            match self.role(place) {
                Some(role) => named.extend(kind.part().menu_item(name, role.index)),
                None => sole.extend(kind.part().menu_item(name, 0)),
            }
        }
        sole.sort_by_key(|&Item { role: Role { driver, .. }, obeys_volume, .. }| {
            Reverse((driver == Driver::Screen.number(), obeys_volume, driver))
        });
        let button = Item::new(nucleo::USER_BUTTON.0, Driver::Button, 0, Method::Switch);
        let leds = (0..).zip(nucleo::LEDS).map(|(number, (name, _))| {
            let [on, off] = [led::ON, led::OFF].map(|command| Call(command, number, 0));
            Item::commands(name, Driver::Led, 1000, [on], off)
        });
        sole.into_iter().chain(named).chain([button]).chain(leds)
    }
}

/// The keys that an exhibit can give for all of its nodes, and a node for itself.
#[derive(Clone)]
pub(crate) struct HouseRules {
    vocabulary: Vocabulary,
    idle_s: u32,
    loading: bool,
    schedule: Schedule,
}

impl Default for HouseRules {
    fn default() -> Self {
        Self {
            idle_s: tockade_abi::manifest::DEFAULT_IDLE_S,
            loading: true,
            vocabulary: Vocabulary::default(),
            schedule: Schedule::default(),
        }
    }
}

impl HouseRules {
    pub(crate) fn overridden_by(mut self, keys: &mut Table) -> Self {
        keys.set("idle_s", &mut self.idle_s, |seconds| seconds.integer(0..=MAX_IDLE_S));
        keys.set("loading", &mut self.loading, |value| value.boolean());
        self.vocabulary.read(keys);
        self.schedule.read(keys);
        self
    }
}

fn network_of(devices: &[Device]) -> Option<&gallery::Settings> {
    devices.iter().find_map(|device| match &device.kind {
        Kind::Ethernet(ethernet) => ethernet.network.as_deref(),
        _ => None,
    })
}

fn read_devices(values: &[Value], claims: &mut Claims) -> Vec<Device> {
    let read = values.iter().filter_map(|value| Some((Device::read(value, claims)?, value)));
    let (devices, values): (Vec<_>, Vec<_>) = read.unzip();

    for (index, (device, value)) in devices.iter().zip(&values).enumerate() {
        let (kind, part) = (device.kind.name(), device.kind.part());
        let twin = devices[..index].iter().position(|other| other.kind.name() == kind);
        let screen = devices[..index].iter().find(|other| other.kind.part().resolution().is_some());
        if let Some(twin) = twin.filter(|_| part.is_sole()) {
            report_second(&format!("device of kind `{kind}`"), value, values[twin]);
        } else if let Some(screen) = screen.filter(|_| part.resolution().is_some()) {
            let message = format!("a node has one screen, and `{}` is this one's", screen.name);
            let help = "put one of them on another node";
            value.report(mistake(value.key_place(), message).with_help(help));
        } else if let Some(Objection { message, help }) = part.objection(index, &devices) {
            value.report(mistake(value.key_place(), message).with_help(help));
        }
    }
    check_ram(&devices, &values);
    devices
}

/// Points at the first device for which the kernel has no RAM left.
fn check_ram(devices: &[Device], values: &[&Value]) {
    let sizes = || devices.iter().map(|device| device.kind.ram_bytes());
    let mut taken = 0;
    let first_over = sizes().position(|bytes| {
        taken += bytes;
        taken > DEVICE_STACK_BYTES
    });
    if let Some(index) = first_over {
        let (name, total) = (&devices[index].name, sizes().sum::<usize>());
        let message = format!(
            "the kernel has no RAM left for `{name}`: this node's devices need {total} bytes, and \
             can have {DEVICE_STACK_BYTES}"
        );
        let help = "put some of them on another node; a radio and a screen need the most";
        values[index].report(mistake(values[index].key_place(), message).with_help(help));
    }
}

fn read_apps(values: &[Value], known: &[AppSource], folder: &Path, is_networked: bool) -> Vec<App> {
    let apps: Vec<_> = values
        .iter()
        .filter_map(|it| Some((App::read(it, known, folder, is_networked)?, it)))
        .collect();
    let mut launchers = apps.iter().filter(|(app, _)| app.is_launcher());
    if let (Some((_, first)), Some((_, second))) = (launchers.next(), launchers.next()) {
        report_second("app with the `launcher` driver", second, first);
    }
    let mut owners = apps.iter().flat_map(|(app, value)| app.settings.iter().map(move |_| value));
    if let Some(value) = owners.nth(MAX_APP_SETTINGS) {
        let message = format!("a node's apps can have {MAX_APP_SETTINGS} settings between them");
        value.report(mistake(value.key_place(), message));
    }
    apps.into_iter().map(|(app, _)| app).collect()
}

fn report_second(what: &str, second: &Value, first: &Value) {
    let mistake = mistake(second.key_place(), format!("a node can have only one {what}"));
    second.report(mistake.and_label(LabeledSpan::at(first.key_place(), "this is the first")));
}

impl Device {
    fn read(value: &Value, claims: &mut Claims) -> Option<Self> {
        let name = plain_name(value);
        if nucleo::has_part(&name) {
            let message = format!("`{name}` is the name of one of the Nucleo's own parts");
            let help = match value.peek("tx") {
                Some(_) if name == nucleo::CONSOLE => "to move it, put `console` beside `devices`",
                _ => "choose another name",
            };
            value.report(mistake(value.key_place(), message).with_help(help));
        }
        claims.claimant.clone_from(&name);
        Some(Self { name, kind: value.table(|keys| Kind::read(keys, claims))? })
    }
}

fn entries<'a>(node: &mut Table<'a>, key: &'static str, limit: usize) -> Vec<Value<'a>> {
    node.optional(key).and_then(|table| at_most(limit, "a node", &table)).unwrap_or_default()
}

pub(crate) fn at_most<'a>(limit: usize, owner: &str, table: &Value<'a>) -> Option<Vec<Value<'a>>> {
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
