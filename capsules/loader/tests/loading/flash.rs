//! Flash is slow, shared and wears out, and none of that may reach the client or the machinery.

use std::cell::Cell;

use tockade_exhibit::{Context, Exhibit};
use tockade_harness::flash::FakeFlash;
use tockade_hil::{Flash, FlashError};
use tockade_kernel::Capsule;

use crate::apps::{Chip, game, slot};
use crate::board::{Board, Options};
use crate::client::Client;

const SECTOR: usize = 128 * 1024;

/// Every reply must be in time, or the client fails.
fn swap_in(board: &Board, name: &str) -> String {
    let app = game(name, 0, 2048);
    board.rearrange(&[(slot(0), &app)], slot(0) + 2048).unwrap();
    let verdict = board.exit();
    assert_eq!(board.holds(slot(0), &app), verdict == "done");
    verdict
}

#[test]
fn sessions_may_come_back_to_back_and_share_out_the_wear() {
    let board = Board::with(&[]);
    let mut logs = Vec::new();
    for name in ["a", "b", "c", "d", "e", "f"] {
        board.begin_rearranging().unwrap();
        board.flash_binary(slot(0), &game(name, 0, 2048)).unwrap();
        let staging = board.chip().staging;
        logs.extend(staging.chunks(SECTOR).position(|it| it.starts_with(&game(name, 0, 2048))));
        board.erase_page(slot(0) + 2048).unwrap();
        // The next client starts before this one's commit is over.
        board.serial().type_in([0xFC, 0x22]);
    }
    assert_eq!((board.verdict(), board.names()), ("done".into(), vec!["f".into()]));
    assert_eq!(logs, [1, 5, 3, 1, 5, 3]);
    assert_eq!(board.flash.stalls(), 0);
}

#[test]
fn staging_is_erased_ahead_and_not_at_every_boot() {
    let board = Board::with(&[]);
    swap_in(&board, "a");
    let used = board.chip();
    for board in [board, Board::boot(&used, Options::default())] {
        board.advance(10_000);
        let tidy = board.chip();
        assert!(tidy.staging[SECTOR..].iter().all(|&byte| byte == 0xFF));

        let board = Board::boot(&tidy, Options::default());
        board.advance(10_000);
        assert_eq!((board.flash.operations(), board.names()), (0, vec!["a".into()]));
    }
}

#[test]
fn a_client_that_reads_nothing_is_answered_in_time_while_the_log_is_erased() {
    let mut chip = Chip::with(&[]);
    chip.staging[SECTOR..].fill(0);
    let board = Board::boot(&chip, Options::default());
    board.serial().type_in([0, 0xFC, 0x05]);
    board.flash_binary(slot(0), &game("a", 0, 2048)).unwrap();
    assert_eq!((board.exit(), board.names()), ("done".into(), vec!["a".into()]));
}

/// Does something at every service.
struct Neighbour<F>(F);

impl<F: FnMut(&mut Context)> Capsule<Exhibit> for Neighbour<F> {
    fn service(&mut self, context: &mut Context) {
        self.0(context);
    }
}

#[test]
fn replies_are_in_time_though_storage_never_stops_erasing() {
    let options = Options {
        setup: |setup, flash| {
            let (flash, mut sector) = (flash.clone(), vec![0; 64 * 1024]);
            setup.capsule(Neighbour(move |_: &mut Context| {
                if !flash.is_busy() {
                    flash.erase(&mut sector);
                }
            }))
        },
        ..Options::default()
    };
    let board = Board::boot(&Chip::with(&[]), options);
    assert_eq!([swap_in(&board, "a"), swap_in(&board, "b")], ["done"; 2]);
    assert_eq!(board.flash.stalls(), 0);
}

#[test]
fn the_cpu_does_not_stall_until_servos_have_parked() {
    let board = Board::with(&[(slot(0), &game("old", 0, 2048))]);
    board.rearrange(&[(slot(0), &game("new", 0, 2048))], slot(0) + 2048).unwrap();
    assert_eq!(board.context(|context| context.shared.foreground()), None);
    board.serial().type_in([0xFC, 0x22]);
    for _ in 0..400 {
        board.context(|context| context.shared.wear.last_motion = context.now());
        board.advance(20);
    }
    board.advance(250);
    assert_eq!(board.flash.erases(), 0);
    assert_eq!(board.verdict(), "done");
}

#[test]
fn the_cpu_does_not_stall_during_a_coin_unless_that_goes_on_for_five_seconds() {
    for is_line_chattering in [false, true] {
        let board = Board::with(&[(slot(0), &game("old", 0, 2048))]);
        board.rearrange(&[(slot(0), &game("new", 0, 2048))], slot(0) + 2048).unwrap();
        board.context(|context| context.shared.purse.is_coin_arriving = true);
        board.serial().type_in([0xFC, 0x22]);
        board.advance(if is_line_chattering { 4900 } else { 2000 });
        assert_eq!(board.flash.erases(), 0);
        board.context(|context| context.shared.purse.is_coin_arriving = is_line_chattering);
        board.advance(200);
        assert_eq!(board.flash.erases(), 1);
        assert_eq!(board.verdict(), "done");
    }
}

/// Ignores the erases whose numbers, from 0, are in a range, as the chip's driver does when the
/// supply sags.
struct Weak(FakeFlash, std::ops::Range<u32>, Cell<u32>);

impl Flash for Weak {
    fn program(&self, target: &mut [u8], bytes: &[u8]) -> Result<(), FlashError> {
        self.0.program(target, bytes)
    }

    fn erase(&self, sector: &mut [u8]) {
        if !self.1.contains(&self.2.replace(self.2.get() + 1)) {
            self.0.erase(sector);
        }
    }

    fn is_busy(&self) -> bool {
        self.0.is_busy()
    }
}

#[test]
fn a_commit_outlasts_a_sag_and_owns_up_to_flash_that_is_dead() {
    let chip = Chip::with(&[(slot(0), &game("old", 0, 2048))]);
    let sag = Options { wrap: |it| Box::new(Weak(it, 0..5, 0.into())), ..Options::default() };
    assert_eq!(swap_in(&Board::boot(&chip, sag), "new"), "done");

    let dead = Options { wrap: |it| Box::new(Weak(it, 0..999, 0.into())), ..Options::default() };
    let board = Board::boot(&chip, dead);
    assert_eq!(swap_in(&board, "new"), "refused: the flash failed");
    assert!(board.console_answers());
}

#[test]
fn a_worn_staging_sector_costs_one_try() {
    let mut chip = Chip::with(&[]);
    chip.staging[SECTOR] = 0;
    let worn = Options { wrap: |it| Box::new(Weak(it, 0..1, 0.into())), ..Options::default() };
    let board = Board::boot(&chip, worn);
    assert_eq!(board.rearrange(&[(slot(0), &game("a", 0, 2048))], slot(0) + 2048), Err(Some(0x13)));
    assert_eq!(board.exit(), "refused: the flash failed");
    assert_eq!(swap_in(&board, "a"), "done");
}
