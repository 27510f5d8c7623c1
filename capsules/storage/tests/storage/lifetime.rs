//! The arithmetic in docs/storage.md, held to the constants and to what the capsule really writes.

use tockade_abi::boot::Cause;
use tockade_abi::driver::audit::PLAY;
use tockade_abi::driver::service::{DayCount, WORDS, crash};
use tockade_abi::manifest::{MAX_DEVICES, Name};
use tockade_abi::map::STORAGE_FLASH;
use tockade_abi::{Driver, MAX_PROCESSES};
use tockade_capsules_storage::LINES;
use tockade_capsules_storage::budget::*;
use tockade_kernel::Micros;
use tockade_store::{MAX_KEYS, bytes_between_erases, record_bytes};

use crate::rig::{Cabinet, MINUTE_MS, change_store, nearly_full};

const DOCS: &str = include_str!("../../../../docs/storage.md");
const ARCADE_BUTTONS: usize = 6;
const RATED_ERASES: usize = 10_000;

#[track_caller]
fn assert_stated(figure: usize, unit: &str) {
    let digits = figure.to_string().into_bytes();
    let groups: Vec<_> = digits.rchunks(3).rev().map(|it| str::from_utf8(it).unwrap()).collect();
    let text = format!("{} {unit}", groups.join(","));
    assert!(DOCS.contains(&format!(" {text}")), "docs/storage.md does not say {text}");
}

#[test]
fn the_flash_lasts_over_ten_years_however_it_is_used() {
    let crashes = crash::KEPT as usize;
    let ledger = crashes * record_bytes(2, 4 * WORDS + Name::MAX_BYTES)
        + (LINES - crashes) * record_bytes(1 + Name::MAX_BYTES, 4 * 6)
        // The finished days, the roster and the tally.
        + record_bytes(1, 4 * DayCount::KEPT)
        + record_bytes(1, 4 * (MAX_PROCESSES + MAX_DEVICES))
        + record_bytes(1, 4 * (1 + 4 * MAX_PROCESSES + MAX_DEVICES));
    let live = ledger + POOL_BYTES;
    // So apps cannot leave the kernel short of room.
    assert!(live <= STORAGE_FLASH.len as usize / 4);
    const { assert!(LINES + 3 + POOL_BYTES / LEAST_KEY_BYTES <= MAX_KEYS) };

    let between = bytes_between_erases(STORAGE_FLASH.len as usize, live);
    let life = 2 * RATED_ERASES * between;
    let score = record_bytes(2 + "bubble-trouble".len() + "scores".len(), 48);
    let scores = 200 * 2 * score * (APP_DEBT_STEP as usize + 48) / APP_DEBT_STEP as usize;
    let busy_day = 10 * 60 * Rates::new(ARCADE_BUTTONS).kernel as usize + scores;
    let abused_day = 24 * 60 * BYTES_PER_MINUTE as usize;
    for bytes in [live, between, score, busy_day, abused_day] {
        assert_stated(bytes, "bytes");
    }
    assert_stated(life / 1_000_000, "MB");
    for day in [busy_day, abused_day] {
        assert!(life / day > 3653);
        assert_stated(life / day * 4 / 1461, "years");
    }
}

#[test]
fn the_fullest_exhibit_keeps_within_that_while_its_apps_write_play_and_crash_all_they_can() {
    let long = |number: usize| &*format!("fragile{number:041}").leak();
    let names: Vec<_> = (0..MAX_PROCESSES).map(long).collect();
    let mut cabinet = Cabinet::new(&names);
    cabinet.devices = (0..MAX_DEVICES).map(|it| (long(it), Driver::Button, it as u32)).collect();
    let board = cabinet.on();
    let abuse = |minutes| {
        for _ in 0..minutes {
            board.context(|context| {
                context.shared.wear.presses.iter_mut().for_each(|count| *count += 1)
            });
            let began = board.now();
            for (index, name) in names.iter().enumerate() {
                board.crash_storm(name, 2);
                let values = board.values(name);
                values.app.command(Driver::Audit, PLAY, 0, 0).unwrap();
                while values.set("key", [0; 256]).is_ok() {}
                board.supervisor(|supervisor| supervisor.terminate(index)).unwrap();
            }
            board.advance_by(began + Micros::from_millis(MINUTE_MS) - board.now());
        }
        (board.flash.operations() as usize * 4, board.flash.erases())
    };
    // The first minutes use up the allowances.
    let (before, erases_before) = abuse(10);
    let (after, erases) = abuse(600);
    // Moves are not charged to anyone: the arithmetic above takes them out of what fits.
    let moved = change_store(&mut board.off(), |store| store.live_bytes(&[]));
    let moves = ((erases - erases_before) as usize * 2).div_ceil(5);
    let rate = (after - before - moves * moved) as f64 / 600.0 / f64::from(BYTES_PER_MINUTE);
    assert!((0.8..1.03).contains(&rate), "{rate}");
}

#[test]
fn a_board_that_keeps_resetting_stops_writing() {
    let (mut cabinet, mut words) = (Cabinet::new(&["game"]), Vec::new());
    for _ in 0..200 {
        let board = cabinet.because(Cause::Watchdog, 0).on();
        let game = board.values("game");
        game.set("boots", [0; 200]).ok();
        board.advance(3000);
        words.push(board.flash.operations());
        cabinet = board.off();
    }
    assert!(words[0] > 0 && words[190..] == [0; 10], "{words:?}");
}

#[test]
fn nor_does_it_begin_an_erase_at_each_boot() {
    let mut cabinet = nearly_full(Cabinet::new(&[]), 0);
    change_store(&mut cabinet, |store| store.put(&[0x7F], Some(&[0; 503]))).unwrap();
    let board = cabinet.on();
    board.advance(9000);
    assert_eq!(board.flash.erases(), 0);
    board.advance(2000);
    assert_eq!(board.flash.erases(), 1);
}
