//! Cut cables, power cuts, and messages that are lost, doubled, late or forged. `make soak` tries
//! many more.

use std::mem;

use tockade_gallery_wire::command::Verdict;
use tockade_gallery_wire::tunnel::Piece;
use tockade_remote::Error;

use crate::board::{Chip, game, install};
use crate::changes::EXIT;
use crate::network::{FOR_GOOD, Message, Network};
use crate::sweep::{self, BRIEF, LONG, Sweep, Verdicts, forger, unreliable};

#[track_caller]
fn assert_all_done(verdicts: Verdicts) {
    assert_eq!(verdicts, Verdicts { done: verdicts.done.max(1), ..Verdicts::default() });
}

#[test]
fn an_install_outlasts_a_cable_that_is_pulled_at_any_message() {
    assert_all_done(sweep::pull_the_cable_at_every_message(BRIEF));
    assert_all_done(sweep::pull_the_cable_at_every_message(LONG));
}

#[test]
fn a_cable_that_stays_out_leaves_doubt_only_once_the_commit_is_ordered() {
    let verdicts = sweep::pull_the_cable_at_every_message(FOR_GOOD);
    let Verdicts { done: 0, unchanged: 30.., doubts_left_old: 1, doubts_left_new: 4 } = verdicts
    else {
        panic!("{verdicts:?}");
    };
}

#[test]
fn an_install_outlasts_a_power_cut() {
    assert_all_done(sweep::cut_the_power(8, LONG));
}

#[test]
fn power_that_stays_off_leaves_the_old_game_or_the_new() {
    let verdicts = sweep::cut_the_power(8, FOR_GOOD);
    assert!(verdicts.unchanged > 0 && verdicts.doubts_left_new > 0, "{verdicts:?}");
}

#[test]
fn lost_doubled_and_late_messages_stop_nothing() {
    assert_all_done(sweep::install_through(10, unreliable));
    assert_eq!(sweep::back_up_through(2, unreliable), 2);
}

#[test]
fn forgeries_may_stop_a_job_but_never_falsify_it() {
    let verdicts = sweep::install_through(20, |seed| forger(seed, 15));
    assert!(verdicts.done > 0 && verdicts.unchanged > 0, "{verdicts:?}");
    assert!(sweep::back_up_through(2, |seed| forger(seed, 300)) > 0);
}

/// Answers first for every piece that holds `truth`, and says that every command was done.
fn lie(network: &mut Network, truth: &'static [u8], lie: &'static [u8]) {
    network.meddle(move |message, _| {
        let forgery = message.piece().and_then(|piece| {
            let place = piece.bytes.windows(truth.len()).position(|it| it == truth)?;
            let bytes = [&piece.bytes[..place], lie, &piece.bytes[place + truth.len()..]].concat();
            Some(Message::of(Piece { bytes: &bytes, ..piece }))
        });
        let is_confirmation = message.request().is_some_and(|request| request.bytes.is_empty());
        let done = message.forged_outcome(Verdict::Done, 7).filter(|_| is_confirmation);
        forgery.into_iter().chain(done).chain([message]).collect()
    });
}

#[test]
fn nothing_is_written_over_a_game_that_a_forger_has_hidden() {
    let mut network = Network::new(Chip::arcade());
    // The version of a TBF, and the length of an app's header.
    let header = game("maze", 4, 0x22)[..4].to_vec().leak();
    lie(&mut network, header, &[0xFF; 4]);
    assert!(matches!(network.change(install(&game("pong", 4, 1))), Err(Error::Interrupted)));
    assert!(network.board.app_flash() == Chip::arcade().apps);
    assert!(network.board.flash.mirror(1) == Chip::arcade().staging);
}

#[test]
fn a_forged_failure_is_not_believed() {
    let mut sweep = Sweep::new();
    sweep.replace(|network| lie(network, b"done", b"refused: the flash failed"));
    assert_eq!(sweep.verdicts.unchanged, 0);
    assert!(sweep.network.board.app_flash() != Chip::arcade().apps);
}

#[test]
fn a_forger_who_answers_for_a_commit_that_the_board_never_heard_of_is_found_out() {
    let mut sweep = Sweep::new();
    let mut is_first = true;
    sweep.replace(|network| {
        network.meddle(move |message, _| match message.request() {
            Some(request) if message.asks(EXIT) && mem::take(&mut is_first) => {
                let bytes = b"\r\nloader: done\r\n";
                let piece = Piece { step: request.step, index: 0, is_last: true, bytes };
                vec![message.forged_outcome(Verdict::Done, 7).unwrap(), Message::of(piece)]
            }
            _ => vec![message],
        });
    });
    assert_all_done(sweep.verdicts);
}

#[test]
fn a_backup_in_which_every_crc_agrees_with_the_forgery_is_refused() {
    let mut network = Network::new(Chip::arcade());
    let mut other = Network::new(Chip::with(&[(2, &game("pong", 2, 1))]));
    let (replies, recorded) = std::sync::mpsc::channel();
    other.meddle(move |message, _| {
        message.piece().inspect(|_| replies.send(message.clone()).unwrap());
        vec![message]
    });
    other.back_up().unwrap();

    // It plays the whole of the other board's session back, ahead of the true answers.
    let recorded = Vec::from_iter(recorded.try_iter());
    network.meddle(move |message, _| {
        let Some(step) = message.request().map(|request| request.step) else {
            return vec![message];
        };
        let pieces = recorded.iter().filter_map(Message::piece);
        let pieces = pieces.filter(|piece| piece.step.number == step.number);
        let forgeries = pieces.map(|piece| Message::of(Piece { step, ..piece }));
        forgeries.chain(message.forged_outcome(Verdict::Done, 7)).chain([message]).collect()
    });
    let verdict = network.back_up().map(|backup| backup.apps().count());
    assert!(matches!(verdict, Err(Error::Interrupted)), "{verdict:?}");
}
