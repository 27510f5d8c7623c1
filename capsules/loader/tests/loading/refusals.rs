//! What is unsound or unfinished is refused with its reason, and the installed games go on.

use tockade_abi::manifest::Policy;
use tockade_abi::map::{APP_FLASH, SLOTS};
use tockade_abi::{Driver, DriverSet};
use tockade_harness::Tbf;

use crate::apps::{Chip, game, sealed, slot};
use crate::board::{Board, Options};
use crate::client::{Client, Outcome, PAGE, padding};

const FAILED: Outcome = Err(Some(0x13));
const UNFINISHED: &str = "the transfer was not finished";
const OVERLAP: &str = "apps overlap, or one is out of place";

fn two_games() -> Chip {
    Chip::with(&[(slot(0), &game("a", 0, 32768)), (slot(1), &game("b", 1, 32768))])
}

#[track_caller]
fn assert_refused_on(board: &Board, reason: &str, act: impl FnOnce(&Board)) {
    let ids = || board.apps(|apps| apps.iter().map(|it| it.id()).collect::<Vec<_>>());
    let (before, running) = (board.chip().apps, ids());
    act(board);
    assert_eq!(board.exit(), format!("refused: {reason}"));
    assert!(board.chip().apps == before && ids() == running);
    assert!(!board.is_loading() && board.console_answers());
}

#[track_caller]
fn assert_refused(reason: &str, act: impl FnOnce(&Board)) {
    assert_refused_on(&Board::boot(&two_games(), Options::default()), reason, act);
}

/// tockloader itself must see the failure.
#[track_caller]
fn assert_unfit(app: &[u8], total_bytes: u32, reason: &str) {
    assert_refused(&format!("the app at 0x08050000: {reason}"), |board| {
        assert_eq!(board.rearrange(&[(slot(2), app)], slot(2) + total_bytes), FAILED);
    });
}

#[test]
fn an_app_that_is_cut_anywhere() {
    for len in [100, 512, 3000, 3800] {
        assert_unfit(&game("c", 2, 4096)[..len], 4096, "it is cut short");
    }
}

#[test]
fn an_app_that_the_kernel_would_not_run() {
    let mut damaged = game("c", 2, 4096);
    damaged[2000] ^= 1;
    assert_unfit(&damaged, 4096, "it fails its SHA-256");
    assert_unfit(&game("c", 3, 4096), 4096, "its code was linked for 0x08058100");

    let riscv = sealed(Tbf::new("c").in_slot(2), 4096, |bytes| {
        // The entry point, in the Program record.
        bytes[36] &= !1;
        Tbf::seal(bytes);
    });
    assert_unfit(&riscv, 4096, "it is not for a Cortex-M");

    let mut padding = padding(4096);
    padding[5] ^= 0x30;
    assert_unfit(&padding, 4096, "its header's checksum is wrong");
}

#[test]
fn an_installed_app_that_is_copied_to_the_wrong_place() {
    assert_unfit(&game("b", 1, 32768), 32768, "its code was linked for 0x08048100");
}

#[test]
fn an_app_too_big_for_what_is_left() {
    let app = Tbf { total_bytes: 256 * 1024, ..Tbf::new("c").in_slot(2) }.bytes();
    assert_refused("a write was outside the app area", |board| {
        assert_eq!(board.rearrange(&[(slot(2), &app)], slot(2) + 256 * 1024), Err(Some(0x12)));
    });
    assert_unfit(&app, 4096, "its size does not fit the app area");
}

#[test]
fn an_app_over_or_inside_another_or_past_the_end() {
    let (small, wide) =
        (sealed(Tbf::new("c"), 2048, |_| ()), sealed(Tbf::new("d"), 40_960, |_| ()));
    for (address, app) in
        [(slot(0) + 8192, &small), (slot(0), &wide), (slot(0), &small), (slot(5), &small)]
    {
        assert_refused(OVERLAP, |board| {
            board.ping().unwrap();
            board.flash_binary(address, app).unwrap();
        });
    }
}

#[test]
fn an_app_in_the_launchers_ram() {
    let options = Options {
        setup: |setup, _| {
            let drivers = DriverSet::only(Driver::Launcher);
            setup.policy("a", Policy { drivers, ..Policy::default() })
        },
        ..Options::default()
    };
    let board = Board::boot(&two_games(), options);
    let app = Tbf::new("c").fixed_at(slot(2), SLOTS[0].ram.start).bytes();
    assert_refused_on(&board, "the app at 0x08050000: its RAM overlaps the launcher's", |board| {
        assert_eq!(board.rearrange(&[(slot(2), &app)], slot(2) + 2048), FAILED);
    });

    let launcher = game("a", 0, 2048);
    board.rearrange(&[(slot(0), &launcher)], slot(0) + 2048).unwrap();
    assert_eq!(board.exit(), "done");
}

#[test]
fn a_ninth_app() {
    let apps = sealed(Tbf::new("c").with_ram(1000), 1024, |_| ()).repeat(7);
    assert_refused("more than 8 apps", |board| {
        assert_eq!(board.rearrange(&[(slot(2), &apps)], slot(2) + 7 * 1024), FAILED);
    });
}

#[test]
fn a_write_outside_the_app_area_spoils_the_whole_transfer() {
    let (start, end) = (APP_FLASH.start, APP_FLASH.end());
    for address in [0, 0x0800_0000, start - 1, end - 511, end, 0x0810_0000, u32::MAX] {
        assert_refused("a write was outside the app area", |board| {
            board.ping().unwrap();
            board.flash_binary(slot(1), &padding(32768)[..16]).unwrap();
            assert_eq!(board.write_page(address, &[1; PAGE]), Err(Some(0x12)));
            assert_eq!(board.erase_page(slot(1)), Err(Some(0x12)));
        });
    }
    for address in [start - 512, start + 1, end + 512] {
        assert_refused("a write was outside the app area", |board| {
            board.ping().unwrap();
            assert_eq!(board.erase_page(address), Err(Some(0x12)));
        });
    }
}

#[test]
fn ctrl_c_at_any_point_of_an_install() {
    let app = game("b", 2, 2048);
    // The old one is gone, which is a sound list, and the new one has yet to come.
    assert_refused(UNFINISHED, |board| {
        board.begin_rearranging().unwrap();
        board.flash_binary(slot(1), &padding(32768)).unwrap();
    });
    assert_refused(UNFINISHED, |board| {
        board.begin_rearranging().unwrap();
        board.flash_binary(slot(2), &app).unwrap();
    });
    assert_refused(UNFINISHED, |board| {
        board.ping().unwrap();
        board.write_page(slot(2), &app[..PAGE]).unwrap();
        board.serial().type_in(&app[PAGE..][..100]);
    });
}

#[test]
fn a_page_that_lost_a_byte() {
    assert_refused("a request was garbled", |board| {
        board.ping().unwrap();
        board.flash_binary(slot(1), &padding(32768)[..16]).unwrap();
        assert_eq!(board.write_page(slot(2), &[1; PAGE - 1]), Err(Some(0x14)));
    });
}

#[test]
fn more_pages_than_the_log_holds() {
    assert_refused("over 256 KiB was sent", |board| {
        board.ping().unwrap();
        (0..512).for_each(|_| board.write_page(slot(2), &[1; PAGE]).unwrap());
        assert_eq!(board.write_page(slot(2), &[1; PAGE]), FAILED);
    });
}

#[test]
fn any_write_when_loading_is_off() {
    let board = Board::boot(&two_games(), Options { is_allowed: false, ..Options::default() });
    assert_refused_on(&board, "loading is switched off", |board| {
        assert_eq!(board.rearrange(&[(slot(2), &game("c", 2, 2048))], slot(2) + 2048), FAILED);
        assert_eq!(board.erase_page(slot(0)), FAILED);
        assert!(!board.is_loading());
    });
    assert_eq!(board.flash.operations(), 0);
}

#[test]
fn a_bad_app_that_is_installed_already_bars_nothing() {
    let mut bad = sealed(Tbf::new("bad"), 2048, |_| ());
    bad[1500] ^= 1;
    let [big, small] =
        [("big", 4096), ("small", 1024)].map(|it| sealed(Tbf::new(it.0), it.1, |_| ()));
    let board = Board::with(&[(slot(0), &bad)]);

    board.rearrange(&[(slot(0) + 2048, &small)], slot(0) + 3072).unwrap();
    assert_eq!((board.exit(), board.names()), ("done".into(), vec!["small".into()]));
    // Nor when tockloader moves it.
    board.rearrange(&[(slot(0), &big), (slot(0) + 4096, &bad)], slot(0) + 6144).unwrap();
    assert_eq!((board.exit(), board.names()), ("done".into(), vec!["big".into()]));
}
