//! What is checked and chosen on the computer. `tools/cli/tests/loading` has the real board.

mod apps;
mod install;
mod needs;
mod places;

use tockade_harness::Tbf;
use tockade_image::package;
use tockade_loader::App;

const KIB: u32 = 1024;
const SHA_256_FOOTER_BYTES: u32 = 40;

fn hashed(tbf: Tbf) -> Vec<u8> {
    let mut bytes = Tbf { footer_bytes: SHA_256_FOOTER_BYTES, ..tbf }.bytes();
    Tbf::hash(&mut bytes, SHA_256_FOOTER_BYTES as usize);
    bytes
}

fn tab(architecture: &str, binaries: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (number, bytes) in binaries.into_iter().enumerate() {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, format!("{architecture}.{number}.tbf"), &bytes[..]).unwrap();
    }
    tar.into_inner().unwrap()
}

fn app(variants: impl IntoIterator<Item = Tbf>) -> Result<App, String> {
    App::from_tab(&tab("cortex-m4", variants.into_iter().map(hashed))).map_err(|it| it.to_string())
}

/// Linked for every slot, the launcher's too.
fn game(name: &str) -> App {
    app((0..8).map(|slot| Tbf::new(name).in_slot(slot))).unwrap()
}

fn binaries(app: &App) -> Vec<package::Tbf> {
    package::unpack(&app.to_tab()).unwrap()
}
