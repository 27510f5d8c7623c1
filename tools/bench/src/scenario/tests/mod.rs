//! The scenario format as people write it, and as the recorder does.

mod expecting;
mod reading;
mod recording;

use std::fs;

use super::*;
use crate::Air;

const TWO_NODES: &str = r#"
[nodes.pad.devices]
fire = { kind = "button", pin = "PF13" }
i2c = { kind = "i2c", scl = "PB8", sda = "PB9" }
tilt = { kind = "mma8452q", bus = "i2c" }
digits = { kind = "ht16k33", bus = "i2c" }
[nodes.main.devices]
panel = { kind = "hub75", port = "E", clock = "PC6", size = "64x32" }
i2c = { kind = "i2c", scl = "PB8", sda = "PB9" }
tilt = { kind = "mma8452q", bus = "i2c" }
"#;

fn ms(ms: u64) -> Duration {
    Duration::from_millis(ms)
}

/// Holds the files that the scenarios below name.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("two.toml", TWO_NODES),
        ("mine.tab", "x"),
        ("old.bin", "xy"),
        ("0.bin", ""),
        ("0.img", ""),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}
