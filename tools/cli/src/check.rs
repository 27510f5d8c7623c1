//! `tockade check`: says whether an exhibit can be built.

use tockade_bench::Cards;
use tockade_config::Exhibit;
use tockade_image::{Builder, Toolchain};

pub fn report(exhibit: &Exhibit) -> miette::Result<String> {
    Cards::read(exhibit)?;
    if exhibit.nodes.iter().any(|node| !node.apps.is_empty()) {
        Builder::new(&Toolchain::find()?).check(exhibit)?;
    }
    let mut report = String::new();
    for node in &exhibit.nodes {
        let devices = count(node.devices.len(), "device");
        report += &format!("{}: {devices}, {}\n", node.name, count(node.apps.len(), "app"));
    }
    Ok(report + "No mistakes found\n")
}

fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
