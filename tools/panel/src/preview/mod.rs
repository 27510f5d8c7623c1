//! A game's preview: one HTML file with the game, its sounds and the front panel's cabinet.

mod devices;
mod sound;

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use tockade_image::Preview;
use tockade_output::Seal;
use tockade_sound::Card;

use self::devices::Devices;
pub use self::devices::Unplayable;
use crate::server::PAGE;

pub const SEAL: Seal = Seal {
    what: "a game's preview",
    is_text: true,
    trailer: |crc| format!("<!-- tockade checksum {crc:08x} -->\n").into(),
};

const MAIN: &str = "preview/main.js";
const STYLES: [&str; 6] =
    ["base.css", "cabinet.css", "controls.css", "gauges.css", "phone.css", "preview/preview.css"];
/// With this, the browser itself refuses any request.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' data:; \
                      style-src 'unsafe-inline'; img-src data:";

pub fn page(preview: &Preview, card: &Card) -> Result<String, Unplayable> {
    let devices = Devices::of(&preview.needs)?;
    let unshown = match html_escape::encode_text(&devices.unshown.join(", ")) {
        names if names.is_empty() => String::new(),
        names => format!(" Not shown: {names}."),
    };
    let mut tracks = BTreeMap::new();
    for track in card.tracks() {
        let number = u16::from_be_bytes([track.folder, track.file]);
        tracks.insert(number, BASE64_STANDARD.encode(sound::pack(&track.samples())));
    }
    // Only numbers, Base64 and devices' plain names, so nothing in it can end its element.
    let game = json!({
        "size": preview.canvas,
        "devices": devices,
        "module": BASE64_STANDARD.encode(&preview.module),
        "sampleRate": sound::SAMPLE_RATE,
        "tracks": tracks,
    });
    let mut modules = BTreeMap::new();
    add_module(MAIN, &mut modules);
    let (imports, title) =
        (json!({ "imports": modules }), html_escape::encode_text(&preview.title));
    let (style, icon) = (STYLES.map(style).concat(), picture("icon.svg"));
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="dark">
<title>{title} · Preview</title>
<link rel="icon" href="{icon}">
<style>{style}</style>
<main>
  <section class="cabinet" aria-label="Cabinet">
    <h1 class="marquee">{title}</h1>
    <button class="mute" id="mute" aria-label="Mute"></button>
    <div class="stage" id="stage"></div>
    <p class="legend" id="legend" role="note" aria-label="Which key is A" hidden></p>
    <div class="deck" id="deck"></div>
    <div class="notice" id="notice" role="alert">To play, open this file in a recent web browser.</div>
  </section>
  <footer>
    <img src="{icon}" alt="Tockade" width="20" height="20">
    <p><b>This is a preview.</b> It runs the same rules and drawing code as the exhibit.{unshown}</p>
    <button id="pads" aria-pressed="false"></button>
  </footer>
</main>
<script type="application/json" id="game">{game}</script>
<script type="importmap">{imports}</script>
<script type="module">import "{MAIN}";</script>
"#
    ))
}

fn text(path: &str) -> &'static str {
    let text = PAGE.get_file(path).and_then(|file| file.contents_utf8());
    text.unwrap_or_else(|| panic!("the page has no {path}"))
}

fn data_url(media_type: &str, text: &str) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(text))
}

fn picture(path: &str) -> String {
    data_url("image/svg+xml", text(path))
}

/// A style sheet, with its pictures inside it.
fn style(path: &str) -> String {
    let inline = |part: &str| if part.ends_with(".svg") { picture(part) } else { part.to_owned() };
    Vec::from_iter(text(path).split('"').map(inline)).join("\"")
}

/// Adds a module and all that it imports to an import map. A module at a `data:` URL has no folder,
/// so each import is changed to name its file from the top of the page.
fn add_module(path: &str, modules: &mut BTreeMap<String, String>) {
    if modules.contains_key(path) {
        return;
    }
    let (mut source, mut imported) = (String::new(), Vec::new());
    for line in text(path).lines() {
        if let Some((names, from)) =
            line.strip_suffix("\";").and_then(|it| it.split_once(" from \""))
        {
            let from = resolve(path, from);
            source += &format!("{names} from \"{from}\";\n");
            imported.push(from);
        } else {
            source += &format!("{line}\n");
        }
    }
    modules.insert(path.to_owned(), data_url("text/javascript", &source));
    imported.iter().for_each(|path| add_module(path, modules));
}

fn resolve(importer: &str, relative: &str) -> String {
    let mut parts = Vec::from_iter(importer.split('/'));
    parts.pop();
    for part in relative.split('/') {
        match part {
            "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
