//! No count is lost or doubled, whatever befalls a board, its broker or the gallery.

use std::collections::{BTreeMap, BTreeSet};

use jiff::ToSpan;
use jiff::civil::{Date, date};
use proptest::prelude::*;
use proptest::sample::Index;
use tockade_gallery_wire::message::State;

use super::desk::{Desk, foyer};
use crate::simulated::Board;
use crate::view::Selection;

const GAMES: [&str; 2] = ["snake", "pong"];

type Retained = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Debug)]
enum Step {
    Play {
        game: usize,
        plays: u32,
    },
    Crash,
    /// With a play on each, so that the days fill several topics.
    DaysPass(u32),
    /// The board publishes everything, with or without the gallery's hearing it.
    Publish {
        is_heard: bool,
    },
    /// The broker comes back with what it had at some earlier time.
    BrokerRestarts(Index),
    GalleryRestarts {
        has_saved: bool,
    },
    /// The board keeps its counts as they are now, in flash or in a backup.
    Keep,
    PowerCut,
    Restore(Index),
    /// The board drops its oldest days and crashes, so the rest move to other topics.
    Drop(usize),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        // In twos, since a backup that is one play ahead of a board cannot be told from a play.
        6 => (0..GAMES.len(), 1..4_u32).prop_map(|(game, n)| Step::Play { game, plays: 2 * n }),
        2 => Just(Step::Crash),
        1 => (1..15_u32).prop_map(Step::DaysPass),
        4 => any::<bool>().prop_map(|is_heard| Step::Publish { is_heard }),
        2 => any::<Index>().prop_map(Step::BrokerRestarts),
        1 => any::<bool>().prop_map(|has_saved| Step::GalleryRestarts { has_saved }),
        2 => Just(Step::Keep),
        2 => Just(Step::PowerCut),
        2 => any::<Index>().prop_map(Step::Restore),
        1 => (1..8_usize).prop_map(Step::Drop),
    ]
}

/// What really happened.
#[derive(Debug, Default, PartialEq)]
struct Truth {
    by_game: BTreeMap<String, u64>,
    by_day: BTreeMap<String, u64>,
    presses: u64,
    crashes: u64,
    crash_addresses: BTreeSet<u32>,
}

struct Museum {
    desk: Desk,
    board: Board,
    today: Date,
    flash: Board,
    backups: Vec<Board>,
    /// All that the broker has ever held. The last is what it holds now.
    broker: Vec<Retained>,
    truth: Truth,
}

impl Museum {
    fn new() -> Self {
        let mut board = foyer();
        board.app("pong");
        Self {
            desk: Desk::new(),
            today: date(2027, 5, 1),
            flash: board.clone(),
            backups: vec![board.clone()],
            board,
            broker: vec![Retained::new()],
            truth: Truth::default(),
        }
    }

    fn take(mut self, step: Step) -> Self {
        match step {
            Step::Play { game, plays } => {
                // A board reports a day's first play by itself.
                let is_new_day = self.board.days.iter().all(|it| it.date != self.today.to_string());
                self.play(GAMES[game], 1);
                if is_new_day {
                    self.catch_up();
                }
                self.play(GAMES[game], plays - 1);
            }
            Step::Crash => {
                let pc = self.truth.crash_addresses.len() as u32;
                (0..2).for_each(|_| self.board.crash("snake", pc));
                self.truth.crashes += 2;
                self.truth.crash_addresses.insert(pc);
            }
            Step::DaysPass(days) => {
                self.catch_up();
                for _ in 0..days {
                    self.today += 1.day();
                    self.play("snake", 2);
                }
            }
            Step::Publish { is_heard } => self.publish(is_heard),
            Step::BrokerRestarts(index) => {
                self.broker.push(index.get(&self.broker).clone());
                self.desk.fleet.lose_broker("it restarted".into());
                self.desk.connect();
                self.subscribe();
            }
            Step::GalleryRestarts { has_saved } => {
                if has_saved {
                    self.desk.save();
                }
                self.desk = self.desk.restart();
                self.subscribe();
            }
            Step::Keep => {
                self.flash = self.board.clone();
                self.backups.push(self.board.clone());
            }
            // Nobody can know of counts that a board loses before it has reported them.
            Step::PowerCut => {
                self.catch_up();
                self.desk.hear_will();
                self.board = self.flash.clone();
                self.catch_up();
            }
            Step::Restore(index) => {
                self.catch_up();
                self.board.status.state = State::Loading;
                self.publish(true);
                self.board = index.get(&self.backups).clone();
                self.flash = self.board.clone();
                self.catch_up();
                self.desk.skip(60);
            }
            Step::Drop(count) => {
                self.catch_up();
                self.board.days.drain(..count.min(self.board.days.len().saturating_sub(1)));
                self.board.crashes.drain(..count.min(self.board.crashes.len().saturating_sub(1)));
                self.board.apps.rotate_left(1);
            }
        }
        self
    }

    fn play(&mut self, game: &str, plays: u32) {
        self.board.play(game, &self.today.to_string(), plays);
        *self.truth.by_game.entry(game.into()).or_default() += u64::from(plays);
        *self.truth.by_day.entry(self.today.to_string()).or_default() += u64::from(plays);
        self.truth.presses += u64::from(plays);
    }

    fn publish(&mut self, is_heard: bool) {
        let messages = self.board.retained();
        self.broker.push(messages.iter().cloned().collect());
        if is_heard {
            self.desk.hear(&self.board);
            let used = messages.iter().filter(|(path, _)| path.contains("/days/")).count();
            (used..6).for_each(|slot| self.desk.say(&format!("days/{slot}"), ""));
        }
    }

    fn catch_up(&mut self) {
        self.publish(true);
        self.desk.save();
    }

    fn subscribe(&self) {
        for (path, payload) in self.broker.last().unwrap() {
            self.desk.fleet.take(path, payload, true);
        }
    }

    fn as_shown(&self) -> Truth {
        let (board, days) = (self.desk.foyer(), self.desk.fleet.plays(&Selection::default()));
        let played = board.apps.iter().filter(|app| app.plays > 0);
        assert_eq!(board.apps.iter().map(|app| app.crashes).sum::<u64>(), board.crash_total);
        assert_eq!(board.crashes.iter().map(|crash| crash.times).sum::<u64>(), board.crash_total);
        Truth {
            by_game: played.map(|app| (app.name.clone(), app.plays)).collect(),
            by_day: days.iter().map(|day| (day.date.to_string(), day.plays)).collect(),
            presses: board.wear[0].count,
            crashes: board.crash_total,
            crash_addresses: board.crashes.iter().filter_map(|crash| crash.pc).collect(),
        }
    }
}

proptest! {
    #![proptest_config(tockade_harness::seeded(64))]

    #[test]
    fn the_gallery_counts_what_happened(steps in prop::collection::vec(step(), 1..50)) {
        let mut museum = steps.into_iter().fold(Museum::new(), Museum::take);
        museum.catch_up();
        prop_assert_eq!(&museum.as_shown(), &museum.truth);
        museum.desk = museum.desk.restart();
        prop_assert_eq!(&museum.as_shown(), &museum.truth);
    }
}

#[test]
fn plays_that_only_the_broker_heard_are_counted() {
    let (desk, mut board) = (Desk::new(), foyer());
    board.play("snake", "2027-05-01", 5);
    desk.hear(&board);
    board.play("snake", "2027-05-01", 3);
    desk.recall(&board);
    let summary = desk.foyer().summary;
    assert_eq!((summary.plays, summary.latest_day.unwrap().plays), (8, 8));
}

#[test]
fn a_play_straight_after_a_restore_is_counted() {
    let (desk, mut board) = (Desk::new(), foyer());
    board.play("snake", "2027-05-01", 9);
    board.status.state = State::Loading;
    desk.hear(&board);
    let mut restored = foyer();
    desk.hear(&restored);
    restored.play("snake", "2027-05-02", 1);
    desk.hear(&restored);
    assert_eq!(desk.foyer().summary.plays, 10);
}

#[test]
fn a_selection_adds_up_its_boards_once_each() {
    let desk = Desk::new();
    let boards = [1, 2, 4].map(|number| {
        let mut board = Board::new(number, "", None);
        board.play("snake", "2027-05-01", 100);
        board.play("snake", "2027-05-02", number);
        desk.hear(&board);
        board.id
    });
    let from = Some("2027-05-02".parse().unwrap());
    let days =
        desk.fleet.plays(&Selection { boards: Some([0, 2, 0].map(|it| boards[it]).into()), from });
    assert_eq!(serde_json::to_string(&days).unwrap(), r#"[{"date":"2027-05-02","plays":5}]"#);
}
