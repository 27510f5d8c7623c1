//! Which commands a board obeys, and what the others cost it.

use std::collections::HashSet;

use tockade_abi::driver::alarm;
use tockade_abi::driver::ethernet::{MAX_FRAME_BYTES, UPCALL_NEWS};
use tockade_abi::driver::gallery::{self, LATEST, LATEST_AUTHENTIC};
use tockade_abi::{Driver, ErrorCode};
use tockade_capsules_core::Alarm;
use tockade_gallery_wire::command::{Action, Command, MAX_BYTES, SIGNATURE_BYTES, Verdict};
use tockade_harness::Step;
use tockade_kernel::{Instant, Micros};

use crate::commanding::{cabinet, key, sign};
use crate::rig::{Board, Cabinet, MINUTE_MS, settings};

const QUIET: Action = Action::Volume(10);
/// What the docs allow a slice on the chip.
const SLICE: Micros = Micros::from_millis(1);

fn board() -> Board {
    cabinet().on_with(&["game"])
}

/// Runs `attack`, and checks that nothing which a command can change has changed.
#[track_caller]
fn assert_changes_nothing(board: &Board, attack: impl FnOnce()) {
    let state = || {
        board.advance(3000);
        let status = board.status();
        let is_hidden = board.app("game").record(|game| game.is_hidden());
        let settings = (status.volume_percent, status.brightness_percent, is_hidden);
        (status.ticket, status.state, status.time, settings, board.flash.operations())
    };
    let before = state();
    board.take_notices();
    attack();
    assert_eq!(state(), before);
    assert_eq!(board.take_notices(), [""; 0]);
}

#[test]
fn an_authentic_command_is_obeyed_and_its_outcome_has_the_next_ticket() {
    let board = board();
    assert_eq!(board.call(gallery::OUTCOME, LATEST), Err(ErrorCode::Invalid));
    let used = board.status().ticket;
    assert_eq!(board.order(QUIET), Verdict::Done);
    let status = board.status();
    assert_eq!((status.volume_percent, status.ticket), (10, board.outcome(LATEST).ticket));
    assert_ne!(status.ticket, used);
}

#[test]
fn unsigned_misaddressed_and_forged_commands_change_nothing() {
    let board = board();
    assert_changes_nothing(&board, || {
        let time = Action::SetTime(1_800_000_000);
        for action in [QUIET, time, Action::Sleep, Action::Restart, Action::Hide("game")] {
            let mut unsigned = Vec::new();
            board.addressed(action).encode(&mut unsigned);
            assert_eq!(board.judge(&unsigned), Verdict::Malformed);
            unsigned.extend([0; SIGNATURE_BYTES]);
            assert_eq!(board.judge(&unsigned), Verdict::BadSignature);
            assert_eq!(board.judge(&board.forged(action)), Verdict::BadSignature);
            let for_another = Command { board: *b"another chip", ..board.addressed(action) };
            assert_eq!(board.judge(&sign(for_another, &key())), Verdict::OtherBoard);
        }
    });
    let counters = board.context(|context| context.shared.counters().collect::<Vec<_>>());
    assert_eq!(counters, [("commands with bad signatures", 10)]);
}

#[test]
fn a_command_with_any_bit_altered_or_of_any_other_length_changes_nothing() {
    let board = board();
    let good = board.signed(QUIET);
    assert_changes_nothing(&board, || {
        // With no game to wait for, all these checks end before the ticket expires.
        let game = board.app("game").index();
        board.supervisor(|supervisor| supervisor.terminate(game)).unwrap();
        for bit in 0..8 * good.len() {
            let mut altered = good.clone();
            altered[bit / 8] ^= 1 << (bit % 8);
            let expected: &[_] = match bit / 8 {
                0..4 => &[Verdict::Malformed],
                4..16 => &[Verdict::OtherBoard],
                16..32 => &[Verdict::StaleTicket],
                32 => &[Verdict::Malformed, Verdict::BadSignature],
                _ => &[Verdict::BadSignature],
            };
            assert!(expected.contains(&board.judge(&altered)), "bit {bit}");
        }
        for len in (0..good.len()).chain([good.len() + 1, MAX_BYTES + 1, MAX_FRAME_BYTES]) {
            let mut resized = good.clone();
            resized.resize(len, 0);
            assert_eq!(board.judge(&resized), Verdict::Malformed);
        }
        board.start("game");
    });
    assert_eq!(board.judge(&good), Verdict::Done);
}

#[test]
fn a_replay_changes_nothing_even_after_a_power_cut_or_a_restore() {
    let board = board();
    board.advance(1000);
    let backup = board.flash.mirror(0);
    let recorded = board.signed(QUIET);
    assert_eq!(board.judge(&recorded), Verdict::Done);
    assert_eq!(board.order(Action::Volume(80)), Verdict::Done);
    let replay_to = |board: &Board| {
        assert_changes_nothing(board, || assert_eq!(board.judge(&recorded), Verdict::StaleTicket));
        board.status().volume_percent
    };
    assert_eq!(replay_to(&board), 80);
    let board = board.off().on_with(&["game"]);
    assert_eq!(replay_to(&board), 80);
    let board = Cabinet { store: backup, ..board.off() }.on_with(&["game"]);
    assert_eq!(replay_to(&board), 100);
}

#[test]
fn tickets_differ_from_boot_to_boot_even_if_the_generator_repeats_itself() {
    let ticket_at_boot = |cabinet: Cabinet| {
        let board = Cabinet { entropy: Default::default(), ..cabinet }.on_with(&["game"]);
        board.advance(1000);
        (board.status().ticket, board.off())
    };
    let (first, used) = ticket_at_boot(cabinet());
    assert_eq!(ticket_at_boot(cabinet()).0, first, "the generator does repeat");
    assert_ne!(ticket_at_boot(used).0, first);
}

#[test]
fn a_command_that_was_refused_has_used_its_ticket() {
    let board = board();
    let recorded = board.signed(Action::Hide("game"));
    board.supervisor(|supervisor| supervisor.set_loading(Some(0)));
    assert_eq!(board.judge(&recorded), Verdict::Busy);
    board.supervisor(|supervisor| supervisor.set_loading(None));
    assert_eq!(board.judge(&recorded), Verdict::StaleTicket);
}

#[test]
fn no_ticket_comes_round_again() {
    let (mut cabinet, mut tickets) = (cabinet(), HashSet::new());
    for _ in 0..5 {
        let board = cabinet.on_with(&["game"]);
        for _ in 0..20 {
            assert!(tickets.insert(board.status().ticket));
            board.order(Action::Wake);
        }
        cabinet = board.off();
    }
}

#[test]
fn a_command_that_is_held_back_expires_in_five_minutes_even_under_forgeries() {
    let board = board();
    board.advance(5 * MINUTE_MS - 1000);
    assert_eq!(board.order(Action::Wake), Verdict::Done);
    let withheld = board.signed(QUIET);
    board.advance(5 * MINUTE_MS - 50);
    assert_eq!(board.judge(&board.forged(QUIET)), Verdict::BadSignature);
    assert_eq!(board.judge(&withheld), Verdict::StaleTicket);
    assert_eq!(board.order(QUIET), Verdict::Done);
}

#[test]
fn a_board_with_no_key_obeys_nothing() {
    let board = Cabinet::new(settings()).on_with(&["game"]);
    assert_changes_nothing(&board, || assert_eq!(board.order(QUIET), Verdict::NoKey));
    assert_eq!(board.faults(), [""; 0]);
}

#[test]
fn a_board_with_no_random_numbers_obeys_nothing_and_says_why() {
    let cabinet = cabinet();
    cabinet.entropy.set_broken(true);
    let board = cabinet.on_with(&["game"]);
    assert_changes_nothing(&board, || assert_eq!(board.order(QUIET), Verdict::NoKey));
    assert_eq!(
        board.faults(),
        ["gallery: the chip gave no random numbers, so no command is obeyed"]
    );
}

#[test]
fn the_network_app_cannot_change_a_command_once_it_is_submitted() {
    let board = board();
    let (good, bad) = (board.signed(QUIET), board.forged(Action::Volume(0)));
    for (first, second, verdict) in
        [(&bad, &good, Verdict::BadSignature), (&good, &bad, Verdict::Done)]
    {
        board.submit(first);
        board.network.write(board.buffer.start, second);
        assert_eq!(board.call(gallery::SUBMIT, second.len() as u32), Err(ErrorCode::Busy));
        assert_eq!(board.call(gallery::OUTCOME, LATEST), Err(ErrorCode::Busy));
        assert_eq!(board.await_verdict(), verdict);
    }
    assert_eq!(board.status().volume_percent, 10);
    assert_eq!(board.call(gallery::SUBMIT, u32::MAX), Err(ErrorCode::Size));
}

#[test]
fn a_forgery_does_not_displace_the_outcome_of_the_gallerys_command() {
    let board = board();
    board.judge(&board.forged(QUIET));
    assert_eq!(board.call(gallery::OUTCOME, LATEST_AUTHENTIC), Err(ErrorCode::Invalid));
    let good = board.signed(QUIET);
    board.judge(&good);
    let outcome = board.outcome(LATEST);
    for bytes in [board.forged(QUIET), good, Vec::new()] {
        board.submit(&bytes);
        assert_eq!(board.outcome(LATEST_AUTHENTIC), outcome);
        assert_ne!(board.await_verdict(), Verdict::Done);
        assert_eq!(board.outcome(LATEST_AUTHENTIC), outcome);
    }
}

#[test]
fn a_check_yields_to_a_game_and_more_so_for_a_while_after_a_forgery() {
    let board = Cabinet { service_time: SLICE, ..cabinet() }.on_with(&["game"]);
    let check_ms = || {
        let (bytes, start) = (board.signed(Action::Show("game")), board.now());
        assert_eq!(board.judge(&bytes), Verdict::Done);
        (board.now() - start).millis()
    };
    let during_a_game = check_ms();
    board.judge(&board.forged(QUIET));
    let after_a_forgery = check_ms();
    board.advance(10_000);
    assert_eq!(check_ms(), during_a_game);

    board.judge(&board.forged(QUIET));
    board.context(|context| context.shared.sleep_now(tockade_harness::PROCESS_CONTROL));
    board.advance(10);
    let asleep = check_ms();
    assert!((31..36).contains(&asleep), "{asleep}");
    assert!((120..130).contains(&during_a_game), "{during_a_game}");
    assert!((300..330).contains(&after_a_forgery), "{after_a_forgery}");
}

#[test]
fn a_game_keeps_its_frame_times_under_a_stream_of_forgeries() {
    const FRAME: Micros = Micros::from_millis(20);
    const FRAMES: u64 = 500;
    let cabinet = Cabinet { service_time: SLICE, ..cabinet() };
    let board = cabinet.on(|setup| setup.capsule(Alarm::default()).apps(&["game"]));
    let forgery = board.forged(QUIET);
    board.judge(&forgery);
    board.network.write(board.buffer.start, &forgery);
    board.network.repeat(&[
        Step::command(Driver::Gallery, gallery::SUBMIT, forgery.len() as u32, 0),
        Step::wait_for(Driver::Ethernet, UPCALL_NEWS),
    ]);
    let game = board.awake("game");
    game.repeat(&[]);

    let ticks = |span: Micros| (span.0 * u64::from(alarm::TICKS_PER_SECOND) / 1_000_000) as u32;
    let (start, ran_before) = (board.now(), game.run_time());
    for frame in 1..=FRAMES {
        let due = start + Micros(frame * FRAME.0);
        game.command(Driver::Alarm, alarm::SET_ABSOLUTE, 0, ticks(due - Instant(0))).unwrap();
        game.subscribe(Driver::Alarm, alarm::UPCALL_FIRED);
        // It draws for most of the frame.
        board.advance(18);
        game.wait();
        assert!(board.now() - due <= Micros(2 * SLICE.0), "frame {frame} is late");
    }
    let share = (game.run_time().0 - ran_before.0) as f64 / (FRAMES * FRAME.0) as f64;
    assert!(share > 0.78, "{share}");
    let checked = board.context(|context| context.shared.counters().next().unwrap().1);
    assert!(checked > 25, "{checked}");
}
