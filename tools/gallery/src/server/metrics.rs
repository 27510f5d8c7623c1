//! The fleet in Prometheus's text format.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};

use crate::Fleet;
use crate::view::{Details, Health};

pub const MEDIA_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

/// A name, and what it means. A name that ends in `_total` is a counter's.
type Metric = (&'static str, &'static str);
type Labels<'a> = &'a [(&'a str, &'a str)];

const BROKER: Metric = ("gallery_broker_connected", "Whether the gallery has its broker.");
const SAVING: Metric = ("gallery_history_saved", "Whether the last write of the history worked.");
const MESSAGES: Metric = ("gallery_messages_total", "Messages, by what became of them.");
const BOARDS: Metric = ("gallery_boards", "Boards, by health.");
const HEALTH: Metric = ("board_health", "1 for the health that the board has, and 0 for the rest.");
const SINCE: Metric = ("board_since_timestamp_seconds", "When the board came to have its health.");
const SEEN: Metric = ("board_last_seen_timestamp_seconds", "When the board was last heard.");
const CRASHES: Metric = ("board_crashes_total", "Crashes of every app and of the kernel.");
const PLAYS: Metric = ("game_plays_total", "Plays of a game.");
const WEAR: Metric = ("part_uses_total", "A button's presses, a servo's moves or coins' credits.");

/// The format wants each metric's samples together.
#[derive(Default)]
struct Samples(BTreeMap<Metric, String>);

pub fn text(fleet: &Fleet) -> String {
    let (mut samples, messages) = (Samples::default(), fleet.messages());
    samples.add(BROKER, &[], u8::from(fleet.broker().connected));
    samples.add(SAVING, &[], u8::from(fleet.is_saving()));
    samples.add(MESSAGES, &[("fate", "taken")], messages.taken);
    samples.add(MESSAGES, &[("fate", "malformed")], messages.malformed);
    samples.add(MESSAGES, &[("fate", "turned_away")], messages.turned_away);
    let mut healths = Vec::new();
    for board in fleet.ids().into_iter().filter_map(|id| fleet.board(id)) {
        samples.add_board(&board);
        healths.push(board.summary.health);
    }
    for health in Health::ALL {
        let count = healths.iter().filter(|&&it| it == health).count();
        samples.add(BOARDS, &[("health", health.name())], count);
    }
    let family = |((name, help), lines): (Metric, String)| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        format!("# HELP tockade_{name} {help}\n# TYPE tockade_{name} {kind}\n{lines}")
    };
    samples.0.into_iter().map(family).collect()
}

impl Samples {
    fn add_board(&mut self, board @ Details { summary, .. }: &Details) {
        let id = summary.id.to_string();
        let who = [("board", &*id), ("exhibit", &summary.exhibit), ("node", &summary.node)];
        let mut add = |metric, more: Labels, value: &dyn Display| {
            self.add(metric, &[&who, more].concat(), value);
        };
        for health in Health::ALL {
            add(HEALTH, &[("health", health.name())], &u8::from(summary.health == health));
        }
        add(SINCE, &[], &summary.since);
        board.last_seen.iter().for_each(|time| add(SEEN, &[], time));
        add(CRASHES, &[], &board.crash_total);
        for game in board.apps.iter().filter(|app| app.game) {
            add(PLAYS, &[("game", &game.name)], &game.plays);
        }
        for part in &board.wear {
            add(WEAR, &[("kind", &part.kind), ("part", &part.name)], &part.count);
        }
    }

    fn add(&mut self, metric: Metric, labels: Labels, value: impl Display) {
        let escape = |it: &str| it.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        let labels = labels.iter().map(|(name, text)| format!("{name}=\"{}\"", escape(text)));
        let labels = labels.collect::<Vec<_>>().join(",");
        let labels = if labels.is_empty() { labels } else { format!("{{{labels}}}") };
        _ = writeln!(self.0.entry(metric).or_default(), "tockade_{}{labels} {value}", metric.0);
    }
}
