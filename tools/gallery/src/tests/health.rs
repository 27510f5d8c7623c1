//! Whether a board is up, why not, and since when.

use std::time::Duration;

use tockade_gallery_wire::message::{Fault, State};
use tockade_remote::{Channel, Heard};

use super::desk::{Desk, START, foyer};
use crate::board::health::{COMEBACK_S, SILENCE_S};
use crate::intake::path;
use crate::simulated::Board;
use crate::view::Health::{Asleep, Attention, Down, Unknown, Up};
use crate::view::{Access, Health};

const GONE: &str = "it lost its power or its network";
const SILENT: &str = "it has fallen silent";

fn up() -> (Desk, Board) {
    let (desk, board) = (Desk::new(), foyer());
    desk.hear(&board);
    desk.assert_foyer(Up, &[]);
    (desk, board)
}

fn healths(desk: &Desk) -> Vec<Health> {
    desk.foyer().history.iter().rev().filter_map(|event| event.health).collect()
}

#[test]
fn each_change_is_dated_and_kept() {
    let (mut desk, mut board) = up();
    desk.listen(10);
    board.status.state = State::Asleep;
    desk.hear(&board);
    desk.listen(10);
    desk.hear(&board);
    assert_eq!(desk.foyer().summary.since, START + 10);
    desk.hear_will();
    desk.save();

    desk.skip(1000);
    let desk = desk.restart();
    desk.assert_foyer(Down, &[GONE]);
    assert_eq!(desk.foyer().summary.since, START + 20);
    assert_eq!(healths(&desk), [Up, Asleep, Down]);
}

#[test]
fn a_board_that_stayed_up_while_the_gallery_was_off_keeps_its_date() {
    let (mut desk, board) = up();
    desk.save();
    desk.skip(1000);
    let desk = desk.restart();
    desk.assert_foyer(Unknown, &["waiting to hear from it"]);
    desk.hear(&board);
    assert_eq!((desk.foyer().summary.since, healths(&desk)), (START, vec![Up]));
}

#[test]
fn one_that_started_again_meanwhile_does_not() {
    let (desk, mut board) = up();
    desk.skip(1000);
    board.status.uptime_s = 40;
    desk.say("status", &serde_json::to_string(&board.status).unwrap());
    assert_eq!(desk.foyer().summary.since, START + 960);
    assert_eq!(desk.foyer().history[0].text, "started");
}

#[test]
fn with_no_broker_no_board_is_up_or_down() {
    let (mut desk, board) = up();
    desk.fleet.lose_broker("it hung up".into());
    desk.listen(10 * SILENCE_S);
    desk.assert_foyer(Unknown, &["the gallery has no broker"]);
    desk.connect();
    desk.listen(COMEBACK_S - 1);
    desk.hear(&board);
    assert_eq!((desk.foyer().summary.since, healths(&desk)), (START, vec![Up]));
}

#[test]
fn a_board_that_does_not_come_back_is_down_since_it_was_last_heard() {
    let (mut desk, board) = up();
    desk.listen(30);
    desk.hear(&board);
    desk.fleet.lose_broker("it hung up".into());
    desk.connect();
    desk.listen(COMEBACK_S - 1);
    desk.assert_foyer(Unknown, &["waiting to hear from it"]);
    desk.listen(1);
    desk.assert_foyer(Down, &["it has not come back to the broker"]);
    assert_eq!(desk.foyer().summary.since, START + 30);
}

#[test]
fn the_wills_of_a_broker_that_is_stopping_bring_no_board_down() {
    let (mut desk, board) = up();
    desk.say("online", "false");
    desk.listen(1);
    desk.fleet.lose_broker("it hung up".into());
    desk.connect();
    desk.fleet.take(&path(board.id, "online"), b"false", true);
    desk.listen(20);
    desk.hear(&board);
    assert_eq!((desk.foyer().summary.since, healths(&desk)), (START, vec![Up]));
}

#[test]
fn a_will_from_while_the_gallery_was_off_is_believed() {
    let (mut desk, board) = up();
    desk.save();
    let desk = desk.restart();
    desk.fleet.take(&path(board.id, "online"), b"false", true);
    desk.assert_foyer(Down, &[GONE]);
}

#[test]
fn a_stale_online_is_believed_once_and_not_for_long() {
    let (mut desk, board) = (Desk::new(), foyer());
    desk.recall(&board);
    desk.listen(SILENCE_S - 1);
    desk.assert_foyer(Up, &[]);
    desk.listen(1);
    desk.assert_foyer(Down, &[SILENT]);

    desk.save();
    let desk = desk.restart();
    desk.recall(&board);
    desk.assert_foyer(Down, &[SILENT]);
    desk.hear(&board);
    desk.assert_foyer(Up, &[]);
}

#[test]
fn a_status_each_minute_keeps_a_board_up_even_if_it_is_emulated_slowly() {
    let (desk, board) = up();
    for minute_s in [60, 60, 90, 120, 170] {
        desk.listen(minute_s);
        desk.hear(&board);
    }
    desk.listen(SILENCE_S);
    assert_eq!(healths(&desk), [Up, Down]);
}

#[test]
fn standing_reasons_cannot_be_dismissed_and_clear_by_themselves() {
    let (desk, mut board) = up();
    board.faults.push(Fault { device: "mp3".into(), problem: "no card".into() });
    board.app("snake").set_aside = true;
    board.status.state = State::OutOfOrder;
    desk.hear(&board);
    desk.fleet.dismiss(board.id);
    desk.assert_foyer(Attention, &["out of order", "mp3: no card", "snake is set aside"]);
    desk.hear(&foyer());
    desk.assert_foyer(Up, &[]);
}

#[test]
fn only_new_crashes_and_resets_need_attention_and_only_for_a_day() {
    let (desk, mut board) = (Desk::new(), foyer());
    board.crash("snake", 8);
    board.audits.boots.watchdog = 3;
    desk.hear(&board);
    desk.assert_foyer(Up, &[]);

    board.audits.boots.watchdog += 1;
    board.audits.boots.power_on += 1;
    for _ in 0..50 {
        board.crash("snake", 8);
        desk.hear(&board);
    }
    desk.skip(24 * 60 * 60 - 2);
    desk.listen(1);
    desk.assert_foyer(Attention, &["its watchdog reset it once", "snake crashed 50 times"]);
    desk.listen(1);
    desk.assert_foyer(Up, &[]);
    assert!(desk.foyer().history.len() < 8);
}

#[test]
fn a_dismissed_reason_stays_away_until_there_is_more_to_say() {
    let (mut desk, mut board) = up();
    board.crash("snake", 8);
    board.audits.failed_saves = 2;
    board.status.key = Some("ab".repeat(32));
    desk.hear(&board);
    let reasons = ["saving to flash failed 2 times", "it obeys another gallery's key"];
    desk.assert_foyer(Attention, &["snake crashed once", reasons[0], reasons[1]]);
    assert!(!desk.foyer().summary.obeys);

    desk.fleet.dismiss(board.id);
    desk.save();
    let desk = desk.restart();
    desk.hear(&board);
    desk.assert_foyer(Up, &[]);
    board.crash("snake", 8);
    board.audits.failed_saves = 3;
    desk.hear(&board);
    desk.assert_foyer(Attention, &["snake crashed once", "saving to flash failed 3 times"]);
}

#[test]
fn a_service_menu_needs_attention_once_it_has_been_left_open() {
    let (desk, mut board) = up();
    board.status.state = State::InService;
    desk.hear(&board);
    desk.skip(15 * 60 - 1);
    desk.hear(&board);
    desk.assert_foyer(Up, &[]);
    desk.listen(1);
    desk.assert_foyer(Attention, &["the service menu has been left open"]);
}

#[test]
fn a_game_that_is_withdrawn_keeps_its_plays() {
    let (desk, mut board) = up();
    board.play("snake", "2027-05-01", 4);
    desk.hear(&board);
    desk.say("apps/1", "");
    let summary = desk.foyer().summary;
    assert_eq!((summary.games.len(), summary.plays), (0, 4));
}

#[test]
fn a_list_can_hold_only_what_has_changed() {
    let (desk, _) = up();
    let other = Board::new(2, "Hall", None);
    desk.hear(&other);
    let list = |after| desk.fleet.list(after, Access::Open);
    let first = list(None);
    desk.listen(5);
    desk.hear(&other);
    assert_eq!((first.boards.len(), list(Some(first.revision)).boards.len()), (2, 0));

    desk.hear_will();
    let second = list(Some(first.revision));
    assert_eq!((second.complete, second.boards), (false, vec![desk.foyer().summary]));
    desk.fleet.forget(foyer().id).unwrap();
    for after in [second.revision, 0, u64::MAX] {
        let list = list(Some(after));
        assert_eq!((list.complete, list.boards.len()), (true, 1));
    }
}

#[test]
fn a_forgotten_board_stays_gone_and_its_channel_falls_quiet() {
    let (desk, board) = up();
    desk.hear_will();
    let mut channel = desk.fleet.channel(board.id);
    desk.fleet.forget(board.id).unwrap();
    desk.recall(&board);
    assert_eq!(desk.fleet.ids(), []);
    let wait = Duration::from_millis(5);
    let heard = [(); 3].map(|()| channel.receive(wait));
    assert_eq!(heard, [Some(Heard::Offline), Some(Heard::Offline), None]);
    assert!(channel.now() >= wait);
}

#[test]
fn a_channel_starts_with_the_latest_ticket_and_hears_the_board_go() {
    let (desk, board) = up();
    desk.say("outcome", r#"{"command":"00","verdict":"done","ticket":"next"}"#);
    let mut channel = desk.fleet.channel(board.id);
    let mut next = || channel.receive(Duration::ZERO);
    assert!(matches!(next(), Some(Heard::Status(status)) if status.ticket == "next"));
    desk.recall(&board);
    desk.hear(&Board::new(2, "Hall", None));
    assert_eq!(next(), None);
    desk.say("loader", "\x01\x02");
    desk.fleet.lose_broker("it hung up".into());
    assert_eq!([next(), next()], [Some(Heard::Loader(vec![1, 2])), Some(Heard::Offline)]);
    assert_eq!(desk.fleet.channel(board.id).receive(Duration::ZERO), Some(Heard::Offline));
}
