//! A visitor's money outlasts a power cut, and is never given twice. A credit is two pulses here.

use tockade_abi::driver::coin::{CLEAR, CREDITS, FINISH, SPEND};
use tockade_abi::driver::service::{coin, kind};
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_capsules_storage::budget::{APP_DEBT_LIMIT, Rates};
use tockade_kernel::Micros;
use zerocopy::IntoBytes;

use crate::rig::{Board, Cabinet, MINUTE_MS, change_store, nearly_full};

const RECORD_BYTES: u32 = 28;

/// Its acceptor's record holds these words.
fn cabinet(words: &[u32]) -> Cabinet {
    let mut cabinet = Cabinet::new(&["game", "fragile"]);
    cabinet.devices.push(("slot", Driver::Coin, 0));
    change_store(&mut cabinet, |store| store.put(b"\x09slot", Some(words.as_bytes()))).unwrap();
    cabinet
}

fn with_three_credits() -> Cabinet {
    cabinet(&[3, 6])
}

/// Its next write must wait for an erase.
fn filled(cabinet: Cabinet) -> Cabinet {
    let mut cabinet = nearly_full(cabinet, 0);
    change_store(&mut cabinet, |store| store.put(&[0x7F], Some(&[0; 503]))).unwrap();
    cabinet
}

fn ready(cabinet: Cabinet) -> Board {
    let board = cabinet.on();
    board.advance(1100);
    board
}

fn put_in(board: &Board, pulses: u32) {
    for is_high in [true, false].repeat(pulses as usize) {
        board.slot.set(is_high);
        board.advance(100);
    }
    board.advance(330);
}

fn spend(board: &Board, credits: u32) {
    board.app("game").command(Driver::Coin, SPEND, credits, 0).unwrap();
}

fn play(board: &Board, credits: u32) {
    spend(board, credits);
    let is_finished = |_| {
        let is_busy = board.app("game").command(Driver::Coin, FINISH, 0, 0) == Err(ErrorCode::Busy);
        if is_busy {
            board.advance(1);
        }
        !is_busy
    };
    assert!((0..10_000).any(is_finished));
}

fn pulses_after_a_cut(board: Board) -> u32 {
    match board.off().on().app("game").command(Driver::Coin, CREDITS, 0, 0) {
        Ok(Reply::Three(credits, pulses, 2)) => 2 * credits + pulses,
        other => panic!("{other:?} is no balance"),
    }
}

#[test]
fn a_coin_is_one_write_that_holds_its_pulses_and_its_audit_count() {
    let board = ready(cabinet(&[]));
    let before = board.flash.operations();
    put_in(&board, 7);
    assert_eq!(4 * (board.flash.operations() - before), RECORD_BYTES.into());
    let board = ready(board.off());
    put_in(&board, 1);
    assert_eq!(board.entry(kind::COIN, "slot").words[..3], [4, 8, 2 * RECORD_BYTES]);
    assert_eq!(pulses_after_a_cut(board), 8);
}

#[test]
fn a_cut_gives_back_only_a_play_that_was_under_way() {
    type Ending = fn(&Board);
    let endings: [(Ending, u32); _] = [
        (|_| {}, 6),
        (|board| board.app("game").crash(), 6),
        (|board| board.app("game").exit(0, 0), 2),
        (|board| spend(board, 1), 2),
        (|board| play(board, 1), 0),
    ];
    for (end, expected) in endings {
        let board = ready(with_three_credits());
        spend(&board, 2);
        end(&board);
        board.advance(2);
        assert_eq!(pulses_after_a_cut(board), expected);
    }
}

#[test]
fn a_cut_at_any_operation_leaves_the_old_amount_or_the_new_and_a_finished_play_stays_paid() {
    let coin = |board: &Board| {
        put_in(board, 1);
        board.advance(2500);
    };
    type Change = fn(&Board);
    let changes: [(Change, u32); _] = [(coin, 7), (|board| play(board, 2), 2)];
    for cabinet in [with_three_credits(), filled(with_three_credits())] {
        for (change, new) in changes {
            for operation in 0.. {
                let board = ready(cabinet.clone());
                board.flash.cut_at(board.flash.operations() + operation, operation as u8);
                change(&board);
                let (was_cut, found) = (board.flash.is_cut(), pulses_after_a_cut(board));
                assert!(found == new || (was_cut && found == 6), "{found} at {operation}");
                if !was_cut {
                    assert!(operation >= (RECORD_BYTES / 4).into());
                    break;
                }
            }
        }
    }
}

#[test]
fn finishing_takes_milliseconds_and_a_wait_for_an_erase_is_no_hang_but_rests_the_actuators() {
    for (cabinet, is_slow) in [(with_three_credits(), false), (filled(with_three_credits()), true)]
    {
        let (board, heartbeat) = (ready(cabinet), Micros::from_millis(200));
        let driving = || board.context(|context| context.shared.driving());
        let (game, began, driving_before) = (board.app("game").id(), board.now(), driving());
        board.context(|context| context.shared.heartbeat(game, heartbeat));
        play(&board, 1);
        let wait = board.now() - began;
        assert!(if is_slow { wait > heartbeat } else { wait <= Micros::from_millis(5) });
        assert_eq!((board.app("game").status().faults, driving() != driving_before), (0, is_slow));
    }
}

#[test]
fn credits_are_saved_while_the_kernel_is_in_debt() {
    let board = ready(with_three_credits());
    board.crash_storm("fragile", 300);
    put_in(&board, 2);
    assert_eq!(pulses_after_a_cut(board), 8);
}

#[test]
fn beyond_its_debt_the_acceptor_stops_writing_but_gives_no_play_twice() {
    let board = ready(cabinet(&[3, 6, APP_DEBT_LIMIT]));
    let before = board.flash.operations();
    play(&board, 1);
    for _ in 0..20 {
        put_in(&board, 4);
        play(&board, 1);
    }
    assert_eq!(4 * (board.flash.operations() - before), RECORD_BYTES.into());
    assert_eq!(pulses_after_a_cut(board), 0);
}

#[test]
fn its_debt_is_paid_at_the_apps_rate_and_then_it_catches_up() {
    let rate = Rates::new(3).apps;
    let board = ready(cabinet(&[3, 6, APP_DEBT_LIMIT + rate]));
    put_in(&board, 2);
    for expected in [6, 8] {
        board.advance(MINUTE_MS);
        assert_eq!(board.entry(kind::COIN, "slot").words[coin::OWED_PULSES], expected);
    }
    assert_eq!(pulses_after_a_cut(board), 8);
}

#[test]
fn only_a_technician_clears_them_and_the_audit_count_stays() {
    let board = ready(cabinet(&[3, 7]));
    assert_eq!(board.app("game").command(Driver::Coin, CLEAR, 0, 0), Err(ErrorCode::Reserve));
    spend(&board, 1);
    assert!(board.supervisor(|supervisor| supervisor.open_service()));
    assert_eq!(board.app("service").command(Driver::Coin, CLEAR, 0, 0), Ok(Reply::Done));
    board.advance(2);
    assert_eq!(board.entry(kind::COIN, "slot").words[coin::CREDITS], 3);
    assert_eq!(pulses_after_a_cut(board), 0);
}

#[test]
fn dead_flash_stops_no_play_and_is_reported() {
    let board = ready(with_three_credits());
    board.flash.cut_at(board.flash.operations(), 0);
    play(&board, 1);
    board.advance(300);
    assert!(board.serial.take_text().contains("storage: cannot save"));
}

#[test]
fn a_coin_that_is_taken_during_an_install_is_stored_when_that_ends() {
    let board = ready(with_three_credits());
    board.supervisor(|supervisor| supervisor.set_loading(Some(0)));
    put_in(&board, 2);
    board.supervisor(|supervisor| {
        supervisor.load_apps();
        supervisor.set_loading(None);
    });
    board.advance(200);
    assert_eq!(pulses_after_a_cut(board), 8);
}
