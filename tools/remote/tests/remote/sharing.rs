//! The loader serves one client at a time.

use std::cell::Cell;
use std::rc::Rc;

use tockade_abi::map::SLOTS;
use tockade_loader::{Backup, Change};
use tockade_remote::Error;

use crate::board::{Board, Chip, game, install};
use crate::changes::WRITE_PAGE;
use crate::network::Network;

const PING: [u8; 2] = [0xFC, 0x01];
const PONG: [u8; 2] = [0xFC, 0x11];
const OK: [u8; 2] = [0xFC, 0x15];
const FAILED: [u8; 2] = [0xFC, 0x13];

fn say(board: &Board, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    board.serial.take_output();
    board.serial.type_in(bytes);
    board.advance(300);
    board.serial.take_output()
}

/// A request for a page that would restart the board, if the console were to get it.
fn write_page() -> Vec<u8> {
    let (address, page) = (SLOTS[6].flash.start.to_le_bytes(), b"\rreset \r".repeat(64));
    [&[0, 0xFC, 0x05][..], &address, &page, &[0xFC, WRITE_PAGE]].concat()
}

/// Installs a game, and runs `act` when the loader has the first page of it.
fn during_an_install(act: impl FnOnce(&Board) + 'static) {
    let mut network = Network::new(Chip::arcade());
    let (act, change) = (Rc::new(Cell::new(Some(act))), install(&game("pong", 2, 1)));
    let pending = act.clone();
    network.meddle(move |message, board| {
        if message.asks(WRITE_PAGE) && board.is_loading() {
            pending.take().into_iter().for_each(|act| act(board));
        }
        vec![message]
    });
    network.change(change.clone()).unwrap();
    assert!(act.take().is_none());

    let mut undisturbed = Network::new(Chip::arcade());
    undisturbed.change(change).unwrap();
    assert!(network.board.app_flash() == undisturbed.board.app_flash());
    assert_eq!(network.commands, undisturbed.commands);
    assert!(say(&network.board, PING).ends_with(&PONG));
}

#[test]
fn the_console_works_during_the_gallerys_session() {
    during_an_install(|board| {
        let text = String::from_utf8(say(board, "list\r")).unwrap();
        assert!(text.contains("snake") && text.contains("maze"), "{text}");
    });
}

#[test]
fn a_client_on_the_cable_is_told_that_the_gallery_has_the_loader() {
    during_an_install(|mut board| {
        assert!(matches!(Backup::take(&mut board), Err(tockade_loader::Error::BusyWithGallery)));
        // This client takes no notice.
        let reply = say(board, [write_page(), vec![0xFC, 0x22]].concat());
        assert!(reply.starts_with(&FAILED), "{}", reply.escape_ascii());
    });
}

#[test]
fn the_gallery_is_told_that_the_cable_has_the_loader() {
    let mut network = Network::new(Chip::arcade());
    assert!(say(&network.board, PING).ends_with(&PONG));
    assert_eq!(say(&network.board, write_page()), OK);
    assert!(matches!(network.change(Change::Uninstall("maze".into())), Err(Error::Busy)));
    assert_eq!(say(&network.board, write_page()), OK);

    network.settle();
    assert!(network.board.app_flash() == Chip::arcade().apps);
    network.change(Change::Uninstall("maze".into())).unwrap();
}

#[test]
fn a_second_gallery_is_told_so_too() {
    let mut network = Network::new(Chip::arcade());
    network.meddle(|message, _| {
        if message.asks(WRITE_PAGE) {
            std::panic::resume_unwind(Box::new("the first gallery is killed"));
        }
        vec![message]
    });
    let pong = install(&game("pong", 2, 1));
    let first = std::panic::AssertUnwindSafe(|| network.change(pong.clone()));
    assert!(std::panic::catch_unwind(first).is_err());
    assert!(matches!(network.back_up(), Err(Error::Busy)));
    network.settle();
    network.change(pong).unwrap();
}

#[test]
fn a_client_that_paused_to_prompt_cannot_write_over_what_the_gallery_has_changed() {
    let mut network = Network::new(Chip::arcade());
    assert!(say(&network.board, PING).ends_with(&PONG));
    network.settle();
    network.change(install(&game("pong", 6, 1))).unwrap();
    assert!(say(&network.board, write_page()).ends_with(&FAILED));
}
