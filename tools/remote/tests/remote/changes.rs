//! Installs, removals and backups, on a network that does its job.

use tockade_abi::map::{APP_FLASH, SLOTS};
use tockade_exhibit::{Banner, Control};
use tockade_gallery_wire::command::Action;
use tockade_harness::{Clock, PROCESS_CONTROL, Tbf, flash::FakeFlash};
use tockade_loader::Change;
use tockade_remote::Error;
use tockade_store::Store;

use crate::board::{Board, Chip, game, install, offset_of};
use crate::network::Network;

pub const WRITE_PAGE: u8 = 0x07;
pub const EXIT: u8 = 0x22;

fn play(board: &Board) {
    board.context(|context| {
        let now = context.now();
        context.shared.inputs.note(Control::Button(1), now);
        assert!(context.shared.is_visitor_playing());
    });
}

#[track_caller]
fn assert_rises_to_100(percents: &[u8]) {
    assert!(percents.len() > 5 && percents.is_sorted_by(|a, b| a < b), "{percents:?}");
    assert_eq!(percents.last(), Some(&100));
}

#[test]
fn a_game_is_installed_replaced_and_removed() {
    let mut network = Network::new(Chip::arcade());
    let mut percents = Vec::new();
    let first = install(&game("pong", 2, 1));
    network.job(|remote| remote.change(first, |percent| percents.push(percent))).unwrap();
    assert_eq!(network.board.installed(), ["snake", "pong", "maze"]);
    assert_rises_to_100(&percents);

    // Every byte of this filler is escaped, so its page takes two commands.
    let second = game("pong", 2, 0xFC);
    network.change(install(&second)).unwrap();
    assert!(network.board.app_flash()[offset_of(2)..].starts_with(&second));

    network.change(Change::Uninstall("snake".into())).unwrap();
    assert_eq!(network.board.installed(), ["pong", "maze"]);
    assert!(!network.board.is_loading());
    assert_eq!(network.board.flash.stalls(), 0);
}

#[test]
fn an_install_takes_a_command_for_each_page_of_code_and_few_more() {
    let mut network = Network::new(Chip::with(&[]));
    let mut tbf = Tbf { total_bytes: SLOTS[7].flash.len, ..Tbf::new("last") }.in_slot(7).bytes();
    tbf[2048..].fill(0);
    tbf[2048..10 * 1024].fill(0x5A);
    network.change(install(&tbf)).unwrap();
    assert!(network.board.app_flash()[offset_of(7)..].starts_with(&tbf));
    // Neither the zeros that pad the game, nor the empty slots before it, are sent.
    assert!((20..=32).contains(&network.commands), "{}", network.commands);
}

#[test]
fn a_backup_is_what_the_board_holds_and_restores_another() {
    let mut chip = Chip::arcade();
    let flash = FakeFlash::new(&Clock::default());
    let record = (&b"\x80\x05snakescores"[..], &[0xFC; 250][..]);
    Store::mount(&flash, &mut chip.store).put(record.0, Some(record.1)).unwrap();
    let mut network = Network::new(chip);
    let mut percents = Vec::new();
    let (backup, left_out) = network.job(|remote| remote.back_up(|it| percents.push(it))).unwrap();
    assert_eq!((&backup, left_out.len()), (&network.board.contents(), 0));
    assert_rises_to_100(&percents);

    let spare = Board::boot(Chip::with(&[]));
    backup.restore(&mut &spare).unwrap();
    assert_eq!(spare.installed(), ["snake", "maze"]);
    assert!(spare.contents().records().any(|it| it == record));
}

#[test]
fn a_backup_takes_no_game_from_its_visitor() {
    let mut network = Network::new(Chip::arcade());
    let run = network.board.app("snake").id();
    network.meddle(move |message, board| {
        play(board);
        assert_eq!(board.context(|context| context.shared.foreground()), Some(run));
        vec![message]
    });
    network.back_up().unwrap();
}

#[test]
fn a_visitor_who_starts_just_before_the_first_write_plays_on() {
    let mut network = Network::new(Chip::arcade());
    let run = network.board.app("snake").id();
    network.meddle(|message, board| {
        if message.asks(WRITE_PAGE) {
            play(board);
        }
        assert!(!board.is_loading());
        vec![message]
    });
    let pong = install(&game("pong", 2, 1));
    assert!(matches!(network.change(pong.clone()), Err(Error::VisitorPlaying)));
    assert_eq!(network.board.app("snake").id(), run);
    assert!(network.board.app_flash() == Chip::arcade().apps);

    network.settle();
    while network.board.status().visitor_playing {
        network.board.advance(10_000);
    }
    network.change(pong).unwrap();
}

#[test]
fn a_client_on_the_cable_need_not_wait_for_a_visitor() {
    let board = Board::boot(Chip::arcade());
    play(&board);
    Board::boot(Chip::with(&[(2, &game("pong", 2, 1))])).contents().restore(&mut &board).unwrap();
    assert_eq!(board.installed(), ["pong"]);
}

#[test]
fn nothing_is_written_while_the_service_menu_is_open() {
    let mut network = Network::new(Chip::arcade());
    assert!(network.board.supervisor(|supervisor| supervisor.open_service()));
    assert!(matches!(network.change(Change::Uninstall("maze".into())), Err(Error::Busy)));
    assert!(network.board.context(|context| context.shared.is_in_service()));
    assert!(network.board.app_flash() == Chip::arcade().apps);
}

#[test]
fn a_board_with_loading_off_gives_a_backup_but_takes_no_game() {
    let mut network = Network::new(Chip { is_loading_allowed: false, ..Chip::arcade() });
    let error = network.change(install(&game("pong", 2, 1))).unwrap_err();
    assert_eq!(error.to_string(), "the board refused: loading is switched off");
    assert_eq!(network.back_up().unwrap().apps().count(), 2);
}

#[test]
fn a_change_that_does_not_suit_the_board_is_explained() {
    let mut network = Network::new(Chip::arcade());
    let error = network.change(install(&game("pong", 4, 1))).unwrap_err();
    assert!(matches!(error, Error::Loader(tockade_loader::Error::App { .. })), "{error}");
    let error = network.change(Change::Uninstall("pong".into())).unwrap_err();
    assert_eq!(error.to_string(), "cannot uninstall pong: the board has no app of that name");
}

#[test]
fn a_game_with_the_network_apps_name_is_refused() {
    let mut network = Network::new(Chip::arcade());
    let error = network.change(install(&game("network", 2, 1))).unwrap_err().to_string();
    assert!(error.ends_with("a built-in app has its name; rename it"), "{error}");
    assert!(network.board.app_flash() == Chip::arcade().apps);
}

#[test]
fn a_sleeping_exhibit_sleeps_on_and_wakes_with_its_new_game() {
    let mut network = Network::new(Chip::arcade());
    network.board.context(|context| context.shared.sleep_now(PROCESS_CONTROL));
    network.change(install(&game("snake", 1, 9))).unwrap();
    assert_eq!(network.board.context(|context| context.shared.banner()), Some(Banner::Asleep));
    assert_eq!(network.board.context(|context| context.shared.foreground()), None);

    network.command(Action::Wake).unwrap();
    let snake = network.board.app("snake").id();
    assert_eq!(network.board.context(|context| context.shared.foreground()), Some(snake));
}

#[test]
fn a_board_at_a_thirtieth_of_its_speed_is_waited_for() {
    let mut network = Network::new(Chip::arcade());
    network.slowness = 30;
    let maze = game("maze", 4, 9);
    network.change(install(&maze)).unwrap();
    let backup = network.back_up().unwrap();
    assert_eq!(backup.apps().last(), Some((APP_FLASH.start + offset_of(4) as u32, &maze[..])));
}
