//! The launcher on the host: its entries, its menu, and its watch over a game.

mod entries;
mod menu;
mod runs;

use tockade_platform::abi::label::{self, Label};
use tockade_platform::abi::manifest::Name;
use tockade_platform::launcher::App;

fn app(name: &str, label: Option<Label>) -> App {
    App { name: Name::new(name), label, is_launcher: false, is_resident: false }
}

/// With no icon.
fn label(title: &[u8], flags: u8) -> Label {
    let title = std::array::from_fn(|i| title.get(i).copied().unwrap_or(0));
    Label { magic: label::MAGIC, flags, reserved: [0; _], title, icon: Default::default() }
}
