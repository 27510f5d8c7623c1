//! Describes the mistakes in an exhibit's file, for tests to compare.

use tockade_config::{Error, Exhibit};

/// Each mistake as "line:marked text ... | message | help".
pub fn mistakes(text: &str) -> Vec<String> {
    let Err(Error::Mistakes(found)) = Exhibit::parse("test", text) else { return Vec::new() };
    let described = found.all.into_iter().map(|mistake| {
        let places = mistake.labels.iter().flatten().map(|label| {
            let line = 1 + text[..label.offset()].matches('\n').count();
            format!("{line}:{}", &text[label.offset()..][..label.len()])
        });
        let places = places.collect::<Vec<_>>().join(" ");
        [places, mistake.message].into_iter().chain(mistake.help).collect::<Vec<_>>().join(" | ")
    });
    described.collect()
}

/// The devices start on line 2.
pub fn in_devices(devices: &[&str]) -> Vec<String> {
    mistakes(&format!("[nodes.main.devices]\n{}", devices.join("\n")))
}

pub const PANEL: &str = r#"panel = { kind = "hub75", port = "E", clock = "PC6" }"#;
