//! Flash as release 0.1 left it, which every later release must open. Never make the file again.
//!
//! It has been through both halves, and holds every kind of record, one of a kind that no release
//! knows, a deleted key and, at its end, a write that was cut short.

use tockade_abi::ErrorCode;
use tockade_abi::driver::service::kind;
use tockade_exhibit::Adjustments;
use tockade_store::checksum;

use crate::rig::{Board, Cabinet, change_store, nearly_full};

const FLASH: &[u8] = include_bytes!("release-1.bin");

fn assert_is_whole(board: &Board) {
    let snake = board.values("snake");
    assert_eq!(snake.get("scores"), Ok("ADA 9100".into()));
    assert_eq!(snake.get("deleted"), Err(ErrorCode::NoSupport));
    assert_eq!(snake.get("torn"), Err(ErrorCode::NoSupport));
    assert_eq!(board.entry(kind::GAME, "snake").words[..3], [2, 1, 1]);
    assert_eq!(board.entry(kind::BUTTON, "fire").words[0], 5400);
    assert_eq!(board.entry(kind::SERVO, "gate").words[0], 77);
    assert_eq!(board.entry(kind::BOARD, "").words[6], 1);
    assert_eq!(board.entry(kind::CRASH, "").words[..6], [1, 0, 0, 0, 1, 0x0800_1234]);
    assert_eq!(board.entry(kind::CRASH, "snake").words[..4], [2, 1, 12, 6]);
    let adjustments = board.context(|context| context.shared.adjustments());
    board.apps(|apps| {
        assert_eq!(adjustments, Adjustments { volume_percent: 80, brightness_percent: 60 });
        assert!(apps.get(1).unwrap().is_hidden());
    });
}

#[test]
fn it_opens_and_all_of_it_is_carried_through_two_moves() {
    assert_eq!(checksum(FLASH), 0x7E94_1E49, "the file has been changed");
    let board = Cabinet { flash: FLASH.into(), ..Cabinet::new(&["snake", "maze"]) }.on();
    assert_is_whole(&board);

    let mut cabinet = nearly_full(board.off(), 2);
    change_store(&mut cabinet, |store| {
        assert!(store.generation() >= 4);
        assert_eq!(store.get(b"\x70later"), Some(&b"a kind to come"[..]));
    });
    assert_is_whole(&cabinet.on());
}
