//! `tockade check`: says whether an exhibit can be built.

use tockade_abi::{Span, map::SLOTS};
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
        if let Some(left) = ram_left(node.reserved_ram()) {
            report += &format!("{}: {left}\n", node.name);
        }
    }
    Ok(report + "No mistakes found\n")
}

/// What apps can still have in the slots whose RAM a device has taken some of.
fn ram_left(reserved: Span) -> Option<String> {
    let slots = || SLOTS.iter().enumerate().filter(|(_, slot)| slot.ram.overlaps(reserved));
    // An app's block is a power of two.
    let left = 1 << (reserved.start - slots().next()?.1.ram.start).checked_ilog2()?;
    Some(format!(
        "Ethernet takes {} of app RAM, so an app in slot {} must need under {}",
        kib(reserved.len),
        names::either(slots().map(|(number, _)| number)),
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
        assert_eq!(ram_left(Span::default()), None);
    }
}
