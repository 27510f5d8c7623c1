//! Whatever goes wrong, the board keeps its old games or has its new ones, and can be loaded again.

use std::fs;

use tockade_abi::{
    canvas::USUAL,
    map::SLOTS,
    need::{Kind, Need},
};
use tockade_harness::Tbf;
use tockade_loader::Verdict;

use crate::{
    apps::{
        GAME, assert_failed, folder, greeter, greeter_tab, place_of, small_arcade, succeeded, tab,
        tab_of, write,
    },
    board::Board,
    rig::emulator,
};

#[test]
fn bad_tabs_are_refused_with_the_reason_and_the_games_still_run() {
    let (flash, folder, mut emulator) = (small_arcade(), folder(), emulator());
    let mut board = Board::arcade(&mut emulator, &flash);
    let sound = fs::read(tab_of(GAME)).unwrap();
    let oversized = tab([greeter(Tbf { total_bytes: 512 << 10, ..Tbf::new("big").in_slot(4) })]);
    let mut for_risc_v = greeter(Tbf::new("risc").in_slot(4));
    // The entry points of its Main and Program records, which together leave the checksum as it is.
    [20, 36].into_iter().for_each(|at| for_risc_v[at] &= !1);
    let mut damaged = greeter(Tbf::new("damaged").in_slot(2));
    damaged[900] ^= 1;
    let damaged = write(&folder, "damaged.tab", &tab([damaged]));

    for (bytes, reason) in [
        (&sound[..sound.len() / 2], "it is cut short"),
        (&oversized, "it needs 512 KiB of flash, and apps have 256 KiB"),
        (&tab([for_risc_v]), "it is not for a Cortex-M"),
        (&tab([greeter(Tbf::new("squatter").in_slot(1))]), "overlaps that of crazyball"),
        (&fs::read(&damaged).unwrap(), "its SHA-256 does not match"),
    ] {
        assert_failed(board.loader(&["install", &write(&folder, "bad.tab", bytes)]), reason);
    }

    let gate = [Need::new(Kind::Servo, "gate", None)];
    let needy = tab([Tbf::new("needy").in_slot(2).with_label(USUAL, &gate).bytes()]);
    let reason = "it needs `gate`, of kind `servo`, which the node lacks";
    assert_failed(board.loader(&["install", &write(&folder, "needy.tab", &needy)]), reason);
    assert!(board.install(&needy).unwrap().is_err_and(|refusal| refusal.contains(reason)));

    // What tockloader itself does not check, the board does.
    let in_launchers_ram = Tbf::new("thief").fixed_at(SLOTS[2].flash.start, SLOTS[0].ram.start);
    let overlapping = write(&folder, "thief.tab", &tab([greeter(in_launchers_ram)]));
    for (path, reason) in [(damaged, "SHA-256"), (overlapping, "RAM")] {
        board.tockloader(&["install", &path]);
        let verdict = board.console().lines().rfind(|line| line.starts_with("loader: ")).unwrap();
        assert!(verdict.starts_with("loader: refused: ") && verdict.contains(reason), "{verdict}");
    }
    assert!(board.flash().starts_with(&flash));
    board.boot(GAME);
    board.assert_undisturbed();
}

#[test]
fn a_pulled_cable_changes_nothing() {
    let (flash, folder, mut emulator) = (small_arcade(), folder(), emulator());
    let mut board = Board::arcade(&mut emulator, &flash);
    let new = greeter_tab(GAME, 8);
    let path = write(&folder, "new.tab", &new);

    board.writes_until_pull = Some(5);
    assert!(!board.loader(&["install", &path]).status.success());
    assert_eq!(board.await_verdict().0, Verdict::TimedOut);
    assert!(board.flash().starts_with(&flash));
    board.boot(GAME);

    // Its pages of zeros, which tockloader does not send, lie where the old game had code.
    succeeded(board.loader(&["install", &path]));
    assert_eq!(place_of(&new, &board.flash()), Some(SLOTS[1].flash.start));
    assert!(board.boot(GAME).contains("hello from"));
    board.assert_undisturbed();
}
