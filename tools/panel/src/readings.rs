//! Reads the bench's models in the terms of the page.

use std::collections::BTreeMap;
use std::time::Duration;

use tockade_bench::Node;
use tockade_loader::Layout;

use crate::pace::Rate;
use crate::protocol::{DeviceStatus, InstalledApp, Level};

pub fn levels(node: &Node) -> BTreeMap<&str, Level> {
    node.devices().filter_map(|(name, device)| Some((name, device.level()?))).collect()
}

pub fn apps(app_flash: &[u8]) -> Vec<InstalledApp> {
    let apps = Layout::of(app_flash).apps.into_iter();
    apps.map(|app| InstalledApp { name: app.name, sticky: app.sticky }).collect()
}

/// Keeps the recent values of one node's counters, by device and by key.
#[derive(Clone, Default)]
pub struct Counters(BTreeMap<(String, &'static str), Rate>);

/// Each counter's rate is over the last second of virtual time.
pub fn devices(
    node: &Node,
    now: Duration,
    counters: &mut Counters,
) -> BTreeMap<String, DeviceStatus> {
    let devices = node.devices().map(|(name, device)| {
        let mut readings = device.readings();
        for &key in device.counters() {
            let rate = counters.0.entry((name.to_owned(), key)).or_default();
            let rate = readings[key].as_f64().and_then(|total| rate.sample(now, total));
            readings[format!("{key}_per_second")] = rate.unwrap_or(0.0).into();
        }
        let fault = node.fault(name).filter(|_| !node.faults(name).is_empty());
        (name.to_owned(), DeviceStatus { fault, readings })
    });
    devices.collect()
}
