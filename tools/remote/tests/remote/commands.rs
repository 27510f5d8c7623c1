//! Single commands, and the tickets that they need.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use tockade_gallery_wire::command::{Action, Command, Verdict};
use tockade_remote::{Channel, Error, Heard, Key};

use crate::board::{BOARD_ID, Board, Chip, game, install, key};
use crate::network::{FOR_GOOD, Message, Network};

/// As another program with the same key would sign it.
fn rivals(action: Action, board: &Board) -> Message {
    let ticket = hex::FromHex::from_hex(board.status().ticket).unwrap();
    Message::Command(key().sign(&Command { board: BOARD_ID, ticket, action }))
}

#[test]
fn a_command_is_obeyed_or_its_refusal_is_explained() {
    let mut network = Network::new(Chip::arcade());
    network.command(Action::Volume(40)).unwrap();
    assert_eq!((network.board.status().volume_percent, network.commands), (40, 1));
    let error = network.command(Action::Hide("pong")).unwrap_err();
    assert_eq!(error.to_string(), "the board refused: it has no game of that name");
}

#[test]
fn a_board_with_no_key_is_told_from_one_with_another() {
    let mut keyless = Network::new(Chip { key: [0; _], ..Chip::arcade() });
    assert!(matches!(keyless.command(Action::Wake), Err(Error::NoKey)));
    assert!(matches!(keyless.back_up(), Err(Error::NoKey)));
    let mut other = Network::new(Chip { key: Key::from_secret([2; _]).public(), ..Chip::arcade() });
    assert!(matches!(other.command(Action::Restart), Err(Error::OtherKey)));
    assert!(matches!(other.change(install(&game("pong", 2, 1))), Err(Error::OtherKey)));
}

#[test]
fn a_board_that_is_offline_is_lost_at_once_and_one_that_leaves_is_in_doubt() {
    let mut network = Network::new(Chip::arcade());
    (network.pull_at, network.outage) = (Some(1), FOR_GOOD);
    assert!(matches!(network.command(Action::Volume(40)), Err(Error::InDoubt)));
    let before = network.now();
    assert!(before < Duration::from_secs(60));
    assert!(matches!(network.command(Action::Wake), Err(Error::Lost)));
    assert_eq!((network.now(), network.commands), (before, 0));
}

#[test]
fn a_program_that_takes_every_other_ticket_stops_nothing() {
    let mut network = Network::new(Chip::arcade());
    let mut is_its_turn = false;
    network.meddle(move |message, board| {
        is_its_turn ^= message.action().is_some();
        let is_first = is_its_turn && message.action().is_some();
        is_first.then(|| rivals(Action::Wake, board)).into_iter().chain([message]).collect()
    });
    network.command(Action::Volume(40)).unwrap();
    assert_eq!((network.board.status().volume_percent, network.commands), (40, 2));
    network.change(install(&game("pong", 2, 1))).unwrap();
    assert_eq!(network.board.installed(), ["snake", "pong", "maze"]);
}

#[test]
fn forged_refusals_statuses_and_wills_stop_nothing() {
    let mut network = Network::new(Chip::arcade());
    network.meddle(|message, board| {
        let Some(refusal) = message.forged_outcome(Verdict::BadSignature, 7) else {
            return vec![message];
        };
        let mut status = board.status();
        (status.key, status.ticket) = (None, hex::encode([board.now().0 as u8; 16]));
        let [status, will] = [Heard::Status(status), Heard::Offline].map(Message::Heard);
        vec![refusal, status, will, message]
    });
    network.command(Action::Volume(40)).unwrap();
    assert_eq!(network.board.status().volume_percent, 40);
}

#[test]
fn a_restart_whose_outcome_is_lost_is_not_done_twice() {
    let mut network = Network::new(Chip::arcade());
    network.board.advance(60_000);
    let has_lost_one = Rc::new(Cell::new(false));
    let is_lost = has_lost_one.clone();
    network.meddle(move |message, board| {
        let loses = message.is_outcome() && board.is_about_to_restart();
        is_lost.update(|so_far| so_far || loses);
        if loses { vec![] } else { vec![message] }
    });
    network.command(Action::Restart).unwrap();
    network.settle();
    assert!(has_lost_one.get());
    assert_eq!(network.board.chip().boots, 2);
}

#[test]
fn a_restart_that_loses_its_ticket_is_not_signed_again() {
    let mut network = Network::new(Chip::arcade());
    network.meddle(|message, board| match message.action() {
        Some(Action::Restart) => vec![rivals(Action::Wake, board), message],
        _ => vec![message],
    });
    assert!(matches!(network.command(Action::Restart), Err(Error::InDoubt)));
    assert_eq!(network.commands, 2);
}
