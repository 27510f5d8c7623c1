//! What is saved after a storm of crashes has used up the kernel's allowance.

use tockade_abi::Driver;
use tockade_abi::driver::audit::PLAY;
use tockade_abi::driver::service::{board, crash, game, kind};
use tockade_capsules_storage::budget::{CRASH_DEBT_LIMIT, SAVE_PERIOD_S};
use tockade_store::checksum;

use crate::rig::{Board, Cabinet, MINUTE_MS, change_store};

/// So deep in debt that no full save is made for hours.
fn in_debt(apps: &[&str]) -> Board {
    let mut cabinet = Cabinet::new(apps);
    let words = [0, 4 * CRASH_DEBT_LIMIT].map(u32::to_le_bytes);
    change_store(&mut cabinet, |it| it.put(&[kind::BOARD as u8], Some(words.as_flattened())))
        .unwrap();
    cabinet.on()
}

fn play(board: &Board, app: &str) {
    board.app(app).command(Driver::Audit, PLAY, 0, 0).unwrap();
    board.context(|context| context.shared.wear.presses[1] += 10);
}

fn plays_and_presses(board: &Board, app: &str) -> [u32; 2] {
    [board.entry(kind::GAME, app).words[game::PLAYS], board.entry(kind::BUTTON, "fire").words[0]]
}

#[test]
fn the_breaker_loses_under_five_minutes_of_counts_and_not_the_latest_crashes() {
    for minutes in [6, 9, 20] {
        let board = Cabinet::new(&["fragile", "game"]).on();
        board.crash_storm("fragile", 300);
        assert!(board.entry(kind::BOARD, "").words[board::WRITE_DEBT] >= CRASH_DEBT_LIMIT);
        for _ in 0..minutes {
            play(&board, "game");
            board.advance(MINUTE_MS);
        }
        let board = board.off().on();
        let [plays, presses] = plays_and_presses(&board, "game");
        assert!(plays >= minutes - 5 && presses == 10 * plays, "{plays} of {minutes}");
        assert_eq!(board.entry(kind::GAME, "fragile").words[game::CRASHES], 300);
        let latest = board.entries(kind::CRASH).iter().map(|it| it.words[crash::ADDRESS]).max();
        assert_eq!(latest, Some(299));
    }
}

#[test]
fn a_cut_anywhere_in_the_first_save_after_an_install_loses_no_count_that_was_saved() {
    let board = in_debt(&["old", "kept"]);
    for app in ["old", "kept", "kept"] {
        play(&board, app);
    }
    board.advance(5 * MINUTE_MS);
    let mut cabinet = board.off().with(&["kept", "new"]);
    cabinet.devices.reverse();

    for cut_at in 0.. {
        let board = cabinet.clone().on();
        play(&board, "new");
        board.flash.cut_at(cut_at, cut_at as u8);
        board.advance(1000 * (SAVE_PERIOD_S + 1));
        let was_cut = board.flash.is_cut();

        let board = board.off().on();
        let [old, kept, new] = ["old", "kept", "new"].map(|app| plays_and_presses(&board, app));
        assert!(old[0] == 1 && kept[0] == 2 && [30, 40].contains(&old[1]), "{cut_at}");
        if !was_cut {
            assert!(new == [1, 40] && cut_at > 30);
            break;
        }
    }
}

#[test]
fn a_tally_as_boards_in_the_field_hold_it_opens() {
    let bytes = |words: &[u32]| words.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let roster =
        bytes(&[checksum(b"\x03gone") | 1, checksum(b"\x03game") | 1, checksum(b"\x04fire") & !1]);
    let tally = bytes(&[checksum(&roster), 9, 9, 9, 9, 5, 1, 2, 70, 4000]);
    let mut cabinet = Cabinet::new(&["game"]);
    let records: [(&[u8], _); 4] =
        [(b"\x03game", bytes(&[3, 0, 6])), (b"\x04fire", vec![]), (&[7], roster), (&[8], tally)];
    for (key, value) in records {
        change_store(&mut cabinet, |store| store.put(key, Some(&value))).unwrap();
    }
    let board = cabinet.on();
    assert_eq!(board.entry(kind::GAME, "game").words[..4], [5, 1, 6, 70]);
    assert_eq!(board.entry(kind::BUTTON, "fire").words[0], 4000);
}
