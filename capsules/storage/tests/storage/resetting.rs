//! The console's `reset` saves every count first, but does not wait for ever.

use tockade_abi::driver::service::{board, kind};

use crate::rig::{Board, Cabinet, change_store, nearly_full};

/// Five seconds after a boot, with seven presses that are not due to be saved for minutes.
fn played(cabinet: Cabinet) -> Board {
    let board = cabinet.on();
    board.advance(5050);
    board.context(|context| context.shared.wear.presses[1] = 7);
    board
}

fn stored_seconds_and_presses(cabinet: Cabinet) -> (u32, u32) {
    let board = cabinet.on();
    let seconds = board.entry(kind::BOARD, "").words[board::POWERED_S];
    (seconds, board.entry(kind::BUTTON, "fire").words[0])
}

#[test]
fn a_reset_keeps_the_counts_that_a_power_cut_loses() {
    assert_eq!(stored_seconds_and_presses(played(Cabinet::new(&[])).off()), (0, 0));
    assert_eq!(stored_seconds_and_presses(played(Cabinet::new(&[])).reset_within(10)), (5, 7));
}

#[test]
fn it_keeps_them_while_the_kernel_is_in_debt() {
    let board = played(Cabinet::new(&["fragile"]));
    board.crash_storm("fragile", 300);
    board.context(|context| context.shared.wear.presses[1] = 9);
    assert_eq!(stored_seconds_and_presses(board.reset_within(30)).1, 9);
}

#[test]
fn it_waits_for_the_slowest_erase_of_either_half() {
    for moves_before in [0, 1] {
        let mut cabinet = nearly_full(Cabinet::new(&[]), moves_before);
        change_store(&mut cabinet, |store| store.put(&[0x7F], Some(&[0; 503]))).unwrap();
        let board = played(cabinet);
        let flash = board.flash.clone();
        assert_eq!(flash.erases(), 0);
        assert_eq!(stored_seconds_and_presses(board.reset_within(2100)).1, 7);
        assert!(flash.erases() > 0);
    }
}

#[test]
fn dead_flash_does_not_hold_it_up() {
    let board = played(Cabinet::new(&[]));
    board.flash.cut_at(board.flash.operations(), 0);
    assert_eq!(stored_seconds_and_presses(board.reset_within(10)), (0, 0));
}

#[test]
fn a_save_that_cannot_begin_holds_it_up_for_only_three_seconds() {
    let board = played(Cabinet::new(&[]));
    board.supervisor(|supervisor| supervisor.set_loading(Some(0)));
    assert_eq!(stored_seconds_and_presses(board.reset_within(3010)), (0, 0));
}

#[test]
fn a_script_that_keeps_resetting_the_board_stops_writing() {
    let (mut cabinet, mut words) = (Cabinet::new(&[]), Vec::new());
    for _ in 0..500 {
        let board = cabinet.on();
        let flash = board.flash.clone();
        cabinet = board.reset_within(30);
        words.push(flash.operations());
    }
    assert!(words[0] > 0 && words[490..] == [0; 10], "{words:?}");
}
