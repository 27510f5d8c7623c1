//! The key `saved`: all that a recorded run began from, so that its scenario needs no other file.

use std::collections::BTreeMap;
use std::fmt;

use tockade_abi::driver::sound::MAX_TRACK_S;
use tockade_config::Exhibit;
use tockade_config::document::Value;
use tockade_config::kinds::CardSlot;
use tockade_sound::{Card, SAMPLE_RATE, Track};

use super::Patch;
use crate::Cards;

pub struct Saved {
    pub exhibit: Exhibit,
    /// All of each node's flash: the kernel, its settings, the games and the scores.
    pub flash: Vec<Patch>,
    pub cards: Cards,
}

impl Saved {
    /// `name` is the exhibit's. The inner error is a mistake in the exhibit's own text.
    pub fn read(value: &Value, name: &str) -> Option<Result<Self, tockade_config::Error>> {
        value.table(|keys| {
            let (text, flash) = (keys.required("exhibit"), keys.required("flash"));
            let (modules, socket) = (keys.optional("mp3"), keys.optional("sd_card"));
            let exhibit = match Exhibit::parse_without_apps(name, text?.text()?) {
                Ok(exhibit) => exhibit,
                Err(error) => return Some(Err(error)),
            };
            let flash = whole_flash(&flash?, &exhibit)?;
            let cards = Cards {
                modules: modules.and_then(|it| read_modules(&it, &exhibit)).unwrap_or_default(),
                socket: socket.and_then(|it| read_card(&it)).unwrap_or_default(),
            };
            Some(Ok(Self { exhibit, flash, cards }))
        })
    }
}

fn whole_flash(list: &Value, exhibit: &Exhibit) -> Option<Vec<Patch>> {
    let flash = Patch::read_all(list, exhibit)?;
    match exhibit.nodes.iter().find(|node| !flash.iter().any(|it| it.covers(&node.name))) {
        Some(node) => list.must_be(format!("a list with all of the flash of node `{}`", node.name)),
        None => Some(flash),
    }
}

fn read_modules(table: &Value, exhibit: &Exhibit) -> Option<BTreeMap<String, Card>> {
    let read = |card: Value| {
        if !exhibit.node(&card.name()).is_some_and(|node| node.has_card_slot(CardSlot::Module)) {
            return card.refuse(
                format!("`{}` is not a node with an MP3 module", card.name()),
                "remove it",
            );
        }
        Some((card.name(), read_card(&card)?))
    };
    table.entries()?.into_iter().map(read).collect()
}

fn read_card(table: &Value) -> Option<Card> {
    const HELP: &str = "give each track a name such as \"04/001-title\", and the text of its tune \
        or its length in samples";
    let read = |tune: Value| {
        let source = format!("{}.tune", tune.name()).into();
        let track = match tune.toml().is_str() {
            true => Track::parse(source, tune.text()?.into()),
            false => Track::silence(source, tune.integer(1..=MAX_TRACK_S * SAMPLE_RATE)? as usize),
        };
        track.map_or_else(|error| tune.refuse(error.to_string(), HELP), Some)
    };
    let tracks = table.entries()?.into_iter().map(read).collect::<Option<_>>()?;
    Card::of(tracks).map_or_else(|error| table.refuse(error.to_string(), HELP), Some)
}

/// As dotted keys, so that a key which the user adds after them is still the scenario's own.
impl fmt::Display for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // An escaped CR would be doubled, and so break the TOML, if git gave this file CRLF too.
        let exhibit = self.exhibit.document.text().replace("\r\n", "\n");
        writeln!(f, "saved.exhibit = {}", toml::Value::from(exhibit))?;
        let modules = self.cards.modules.iter().map(|(node, card)| (format!("mp3.{node}"), card));
        for (key, card) in modules.chain([("sd_card".into(), &self.cards.socket)]) {
            for track in card.tracks() {
                // A replay needs only the length of an audio file, which may be far too big to carry.
                let length = || toml::Value::from(track.sample_count() as i64);
                let value = track.text().map_or_else(length, toml::Value::from);
                writeln!(f, "saved.{key}.\"{}\" = {value}", track.name())?;
            }
        }
        writeln!(f, "saved.flash = [")?;
        self.flash.iter().try_for_each(|patch| writeln!(f, "  {patch},"))?;
        writeln!(f, "]")
    }
}
