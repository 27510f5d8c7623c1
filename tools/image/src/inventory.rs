//! What a node has for its apps: its devices, and the drivers that each app may use.
//!
//! An image holds this as TOML, for an installer to read over the console. The kernel takes no
//! notice of it. The manifest has the same facts, but in a layout that changes with each release.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tockade_abi::{
    Driver, DriverSet, Span,
    manifest::{Manifest, Policy},
    map::ATTRIBUTES_FLASH,
};
use tockade_config::{App, Grant, Node, kinds::PlayerInput};

use crate::nameplate;

/// The room for it. The kernel's [attributes](crate::attributes) say how much is used.
pub const FLASH: Span =
    Span::new(ATTRIBUTES_FLASH.start, nameplate::FLASH.start - ATTRIBUTES_FLASH.start);

/// Boards keep this for years, so a release may add keys but must not change these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inventory {
    pub(crate) has_display: bool,
    pub(crate) has_pad: bool,
    guest: DriverNames,
    /// The kind of each, by its name.
    pub(crate) devices: BTreeMap<String, String>,
    /// Those that the exhibit's file lists.
    apps: BTreeMap<String, DriverNames>,
}

impl Inventory {
    pub fn of(node: &Node, manifest: &Manifest) -> Self {
        let listed = node.apps.iter().filter(|app| app.grant != Grant::Guest);
        let entry = |app: &App| {
            let named = manifest.apps.iter().find(|it| it.name.as_str() == app.name)?;
            Some((app.name.clone(), DriverNames::of(named.policy.into())))
        };
        let mut inputs = node.devices.iter().filter_map(|device| device.kind.player_input());
        let devices = node.devices.iter().map(|it| (it.name.clone(), it.kind.name().to_owned()));
        Self {
            has_display: node.display().is_some(),
            has_pad: inputs.any(|input| input != PlayerInput::Tilt),
            guest: DriverNames::of(manifest.guest.into()),
            devices: devices.collect(),
            apps: listed.filter_map(entry).collect(),
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        toml::to_string(self).expect("TOML holds any text").into()
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        toml::from_slice(bytes).ok()
    }

    pub(crate) fn lists(&self, app: &str) -> bool {
        self.apps.contains_key(app)
    }

    pub(crate) fn drivers_of(&self, app: &str) -> DriverSet {
        let DriverNames(names) = self.apps.get(app).unwrap_or(&self.guest);
        let is_named = |driver: &Driver| names.split(' ').any(|name| name == driver.name());
        Driver::ALL.iter().copied().filter(is_named).collect()
    }
}

/// With a space between each and the next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct DriverNames(String);

impl DriverNames {
    fn of(policy: Policy) -> Self {
        Self(Vec::from_iter(policy.drivers.iter().map(Driver::name)).join(" "))
    }
}

#[cfg(test)]
mod tests {
    use tockade_abi::{
        MAX_PROCESSES,
        manifest::{MAX_DEVICES, Name},
        need::Need,
    };
    use tockade_config::Kind;

    use super::*;

    #[test]
    fn the_largest_inventory_fits_its_flash_and_is_read_back() {
        let all = DriverNames::of(Policy { drivers: DriverSet::all(), ..Policy::default() });
        let kind = Kind::names().max_by_key(|name| name.len()).unwrap();
        let device = |it| (format!("{it:00$}", Need::MAX_NAME_BYTES), kind.to_owned());
        let app = |it| (format!("{it:\"<0$}", Name::MAX_BYTES), all.clone());
        let inventory = Inventory {
            has_display: false,
            has_pad: false,
            guest: all.clone(),
            devices: (0..MAX_DEVICES).map(device).collect(),
            apps: (0..MAX_PROCESSES).map(app).collect(),
        };
        let bytes = inventory.encode();
        assert!(bytes.len() <= FLASH.len as usize, "{}", bytes.len());
        assert_eq!(Inventory::decode(&bytes), Some(inventory));
    }

    #[test]
    fn keys_kinds_and_drivers_of_a_later_release_are_passed_over() {
        let text = "has_display = true\nhas_pad = false\nguest = 'alarm laser'\nhas_moat = true\n\
                    devices = { smoke = 'fogger' }\napps = { wall = 'laser servo' }";
        let inventory = Inventory::decode(text.as_bytes()).unwrap();
        assert_eq!(inventory.drivers_of("wall"), Driver::Servo);
        assert_eq!(inventory.drivers_of("other"), Driver::Alarm);
    }
}
