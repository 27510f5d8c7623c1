//! `tockade check`: says whether an exhibit can be built.

use tockade_abi::{
    Span,
    map::{SLOTS, Slot},
};
use tockade_bench::Cards;
use tockade_config::{Exhibit, names};
use tockade_image::{Builder, Toolchain, kib};

pub fn report(exhibit: &Exhibit) -> miette::Result<String> {
    Cards::read(exhibit)?;
    if exhibit.nodes.iter().any(|node| !node.apps.is_empty()) {
        Builder::new(&Toolchain::find()?).check(exhibit)?;
    }
    let mut report = String::new();
    for node in &exhibit.nodes {
        let devices = count(node.devices.len(), "device");
        report += &format!("{}: {devices}, {}\n", node.name, count(node.apps.len(), "app"));
        if let Some(left) = ram_left(&node.reserved_ram()) {
            report += &format!("{}: {left}\n", node.name);
        }
    }
    Ok(report + "No mistakes found\n")
}

/// What apps can still have in the slots whose RAM a device has taken some of.
fn ram_left(reserved: &[Span]) -> Option<String> {
    let room = |slot: &Slot| {
        let taken = reserved.iter().find(|taken| taken.overlaps(slot.ram))?;
        // An app's block is a power of two.
        Some(1 << (taken.start - slot.ram.start).checked_ilog2()?)
    };
    let slots = SLOTS.iter().enumerate().filter(|(_, slot)| room(slot).is_some());
    let left = SLOTS.iter().filter_map(room).min()?;
    Some(format!(
        "Ethernet takes {} of app RAM, so an app in slot {} must need under {}",
        kib(reserved.iter().map(|taken| taken.len).sum()),
        names::either(slots.map(|(number, _)| number)),
        kib(left)
    ))
}

fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_with_ethernet_is_told_what_ram_is_left() {
        let exhibit = Exhibit::parse("test", "nodes.main.devices.net.kind = 'ethernet'").unwrap();
        let left =
            "Ethernet takes 8 KiB of app RAM, so an app in slot 3 or 6 must need under 16 KiB";
        assert!(report(&exhibit).unwrap().contains(&format!("\nmain: {left}\n")));
        assert_eq!(ram_left(&[]), None);

        let networked = "nodes.main.devices.net = { kind = 'ethernet', broker = 'hub' }";
        let report = report(&Exhibit::parse("test", networked).unwrap()).unwrap();
        let left = "32 KiB of app RAM, so an app in slot 2, 3, 5 or 6 must need under 16 KiB";
        assert!(report.contains(left), "{report}");
    }
}
