//! Messages from later firmware, and messages that no firmware would send.

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use super::desk::{Desk, foyer};
use crate::BrokerAddress;
use crate::board::{MAX_CRASHES, MAX_DAYS, MAX_EVENTS, MAX_NAMES};
use crate::fleet::MAX_BOARDS;
use crate::intake::path;
use crate::simulated::Board;
use crate::view::{Access, Health, Selection};

#[test]
fn later_firmware_is_understood_as_far_as_it_can_be() {
    let (desk, board) = (Desk::new(), foyer());
    let mut status = json!(board.status);
    (status["state"], status["humidity"]) = (json!("dancing"), json!({ "percent": 40 }));
    desk.say("status", &status.to_string());
    desk.say("wear/0", r#"{"name":"lift","kind":"motor","count":3,"installed":true,"hours":1}"#);
    desk.say("weather", "fine");
    desk.say("weather/1/2/3", "fine");
    let reason = "its state is \"dancing\", which only a later tockade knows";
    desk.assert_foyer(Health::Attention, &[reason]);
    assert_eq!((&*desk.foyer().wear[0].kind, desk.fleet.messages().malformed), ("motor", 0));
}

#[test]
fn a_bad_message_is_counted_and_changes_nothing() {
    let (desk, mut board) = (Desk::new(), foyer());
    desk.hear(&board);
    let before = desk.foyer();
    board.app("snake").name = "s".repeat(145);
    let (long_name, too_long) = (json!(board.apps[1]).to_string(), " ".repeat(1020) + "false");
    let bad = [
        ("online", "no"),
        ("online", &too_long),
        ("status", "{}"),
        ("status", &"[".repeat(1000)),
        ("apps/1", &long_name),
        ("apps/256", ""),
        ("apps/01", ""),
        ("days/0", r#"[{"date":"2027-02-30","plays":1}]"#),
        ("days/0", r#"[{"date":"2027-02-03","plays":4294967296}]"#),
        ("days/0", r#"[{"date":"2027-02-03","plays":-1}]"#),
    ];
    bad.iter().for_each(|(topic, payload)| desk.say(topic, payload));
    desk.fleet.take("tockade/foyer/online", b"true", false);
    assert_eq!(desk.fleet.messages().malformed, bad.len() as u64 + 1);
    assert_eq!((desk.foyer(), desk.fleet.ids().len()), (before, 1));
}

#[test]
fn there_is_a_limit_to_boards() {
    let desk = Desk::new();
    for number in 0..=MAX_BOARDS as u32 {
        desk.fleet.take(&path(Board::new(number, "", None).id, "online"), b"false", true);
    }
    let list = desk.fleet.list(None, Access::Open);
    assert_eq!((list.boards.len(), list.problems.len()), (MAX_BOARDS, 1));
    assert_eq!(desk.fleet.messages().turned_away, 1);
}

#[test]
fn there_is_a_limit_to_each_kind_of_row() {
    let mut desk = Desk::new();
    let days: Vec<_> =
        jiff::civil::date(2020, 1, 1).series(jiff::Span::new().days(1)).take(3700).collect();
    for days in days.chunks(20) {
        let days: Value =
            days.iter().map(|day| json!({"date": day.to_string(), "plays": 1})).collect();
        desk.say("days/0", &days.to_string());
    }
    for number in 0..300 {
        let mut board = foyer();
        board.crash(&format!("game {number}"), number);
        board.wear[0].name = format!("button {number}");
        desk.hear(&board);
        desk.hear_will();
    }
    desk.save();
    let desk = desk.restart();
    let (board, kept) = (desk.foyer(), desk.fleet.plays(&Selection::default()));
    assert_eq!(
        [board.apps.len(), board.wear.len(), board.crashes.len(), board.history.len(), kept.len()],
        [MAX_NAMES, MAX_NAMES, MAX_CRASHES, MAX_EVENTS, MAX_DAYS]
    );
    assert_eq!(kept.last().map(|day| day.date.0), days.last().copied());
    assert_eq!(board.summary.games, ["game 299", "snake"]);
}

#[test]
fn a_brokers_address_is_read_as_people_write_it() {
    for (text, user, place) in [
        ("mqtt.example.org", None, "mqtt.example.org:1883"),
        (" MQTT://192.0.2.5:1884/ ", None, "192.0.2.5:1884"),
        ("me@example.org@[2001:db8::5]", Some("me@example.org"), "[2001:db8::5]:1883"),
        ("[::1]:9", None, "[::1]:9"),
    ] {
        let address: BrokerAddress = text.parse().unwrap();
        assert_eq!((address.user.as_deref(), &*address.to_string()), (user, place));
    }
    for text in ["", "a:", "a:0", "a:65536", "::1", "@a", "a b", "mqtts://a", "me:secret@a"] {
        assert!(text.parse::<BrokerAddress>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(tockade_harness::seeded(24))]

    #[test]
    fn whatever_is_taken_can_be_saved_and_read_back(
        edits in prop::collection::vec(
            (any::<Index>(), any::<Index>(), r#"[0-9]{1,10}|4294967295|[-"{}\[\],:\\.e]|\PC|"#, any::<bool>()),
            200,
        )
    ) {
        let (mut desk, mut board) = (Desk::new(), foyer());
        board.play("snake", "2027-05-01", 1);
        board.crash("snake", 8);
        desk.hear(&board);
        let messages = board.retained();
        for (message, place, text, retained) in edits {
            let (path, mut payload) = message.get(&messages).clone();
            let at = place.index(payload.len());
            payload.splice(at..=at, text.bytes());
            desk.fleet.take(&path, &payload, retained);
        }
        desk.hear_will();
        desk.save();
        let before = desk.foyer();
        prop_assert_eq!(desk.restart().foyer(), before);
    }
}
