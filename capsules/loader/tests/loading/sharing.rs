//! The port is shared with the console, and flash with storage. Clients come and go as they please.

use crc::{CRC_32_ISO_HDLC, Crc};
use tockade_abi::Driver;
use tockade_abi::driver::console;
use tockade_abi::map::APP_FLASH;
use tockade_hil::Flash;

use crate::apps::{Chip, game, slot};
use crate::board::{Board, Options};
use crate::client::{Client, PAGE, padding};

fn one_game() -> Board {
    Board::with(&[(slot(0), &game("old", 0, 2048))])
}

#[test]
fn listing_silences_a_chatty_game_but_does_not_hold_it_up() {
    let board = one_game();
    let app = board.app("old");
    let text = app.buffer("chatter\n".repeat(500));
    app.allow_read_only(Driver::Console, console::ALLOW_OUTPUT, text);
    let chatter = || app.command(Driver::Console, console::WRITE, text.len, 0).unwrap();
    let is_over = || app.wait_for(Driver::Console, console::UPCALL_WRITTEN)[0] == text.len;
    chatter();
    board.advance(10);
    assert_eq!(board.ping(), Ok(2), "the first pong is lost in the chatter");
    assert!(is_over());

    let began = board.now();
    chatter();
    assert!(is_over() && board.now() == began);
    assert_eq!(board.read(slot(0), 2048).unwrap(), game("old", 0, 2048));
    assert_eq!(board.context(|context| context.shared.foreground()), Some(app.id()));

    board.serial().type_in([0xFC, 0x22]);
    board.advance(100);
    assert_eq!(board.serial().take_text(), "");
    chatter();
    board.advance(100);
    assert!(board.serial().take_text().contains("chatter"));
    assert_eq!(board.flash.operations(), 0);
}

#[test]
fn a_crc_of_all_the_apps_is_worked_out_in_pieces_so_that_the_kernel_goes_on() {
    let board = one_game();
    board.ping().unwrap();
    let (apps, began) = (board.chip().apps, board.now());
    let expected = Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(&apps);
    assert_eq!(board.crc(APP_FLASH.start, apps.len()).unwrap(), expected.to_le_bytes());
    // The harness's CPU takes no time, so this is all pauses between pieces.
    assert!((board.now() - began).millis() >= 15);
}

#[test]
fn a_client_is_heard_past_an_attached_app_that_reads_nothing() {
    let board = one_game();
    board.serial().type_in([&b"attach\r"[..], &[b'x'; 3000]].concat());
    board.advance(500);
    board.serial().take_output();
    assert_eq!(board.ping(), Ok(1));
}

#[test]
fn a_client_need_not_ping() {
    let board = one_game();
    board.serial().type_in([0, 0xFC, 0x05]);
    board.advance(300);
    board.flash_binary(slot(0), &game("new", 0, 2048)).unwrap();
    assert_eq!((board.exit(), board.names()), ("done".into(), vec!["new".into()]));
}

#[test]
fn a_stray_escape_costs_nothing_and_noise_cannot_keep_the_console() {
    let board = one_game();
    board.serial().type_in([0xFC, 0xFC]);
    assert!(board.console_answers());

    board.serial().type_in([0xFC, 0x05]);
    assert!(!board.console_answers());
    for command in [0x41, 0x07].repeat(5) {
        board.serial().type_in([0xFC, command]);
        board.advance(500);
    }
    assert!(board.console_answers());
}

#[test]
fn a_quiet_transfer_times_out_and_cannot_be_resumed() {
    let board = one_game();
    board.begin_rearranging().unwrap();
    board.flash_binary(slot(0), &game("new", 0, 2048)).unwrap();
    let quiet_from = board.now();
    assert_eq!(board.verdict(), "timed out; nothing changed");
    assert!((4900..5100).contains(&(board.now() - quiet_from).millis()));
    assert!(!board.is_loading() && board.console_answers());

    // Alone, this would remove the app.
    assert_eq!(board.erase_page(slot(0)), Err(Some(0x13)));
    assert_eq!(board.exit(), "refused: the transfer was not finished");
    assert_eq!(board.names(), ["old"]);
}

#[test]
fn the_end_of_a_transfer_from_before_a_reset_is_not_taken_for_the_whole() {
    let board = one_game();
    assert_eq!(board.erase_page(slot(0)), Err(Some(0x13)));
    assert_eq!(board.exit(), "refused: the transfer was not finished");
}

#[test]
fn a_client_may_stop_to_ask_its_user_before_it_writes() {
    let board = one_game();
    board.ping().unwrap();
    board.read(slot(0), 200).unwrap();
    board.advance(60_000);
    board.flash_binary(slot(0), &padding(2048)[..16]).unwrap();
    assert_eq!((board.exit(), board.names()), ("done".into(), vec![]));
}

#[test]
fn a_new_client_inherits_nothing_from_one_that_vanished() {
    let (lost, new) = (game("lost", 0, 2048), game("new", 1, 2048));
    for (last_bytes, pings) in
        [(&[1, 2][..], true), (&[0xFC], true), (&[1, 2], false), (&[0xFC], false)]
    {
        let board = one_game();
        // As many times as there are pairs of sectors, and then once more.
        for _ in 0..4 {
            board.begin_rearranging().unwrap();
            board.flash_binary(slot(0), &lost).unwrap();
        }
        board.serial().type_in(last_bytes);
        if pings {
            board.ping().unwrap();
        } else {
            board.serial().type_in([0, 0xFC, 0x05]);
        }
        assert_eq!(board.read(slot(0), PAGE).unwrap(), game("old", 0, 2048)[..PAGE]);
        assert!(!board.is_loading());
        board.flash_binary(slot(0) + 2048, &padding(30_720)[..PAGE]).unwrap();
        board.flash_binary(slot(1), &new).unwrap();
        assert_eq!(board.exit(), "done");
        assert_eq!(board.names(), ["old", "new"]);
    }
}

#[test]
fn background_erases_leave_gaps_in_which_storage_can_use_the_flash() {
    let mut chip = Chip::with(&[(slot(0), &game("old", 0, 2048))]);
    chip.staging[128 * 1024..].fill(0);
    let board = Board::boot(&chip, Options::default());
    // Storage looks every 10 ms.
    let (mut busy_ms, mut longest_ms) = (0, 0);
    for _ in 0..2000 {
        board.advance(10);
        busy_ms = if board.flash.is_busy() { busy_ms + 10 } else { 0 };
        longest_ms = longest_ms.max(busy_ms);
    }
    assert_eq!((board.flash.erases(), longest_ms), (6, 2000));
}
