//! What a backup carries, and what a restore refuses, with the power on throughout.

use tockade_abi::map::{APP_FLASH, ETHERNET_RAM, SLOTS, STORAGE_FLASH};
use tockade_abi::tbf;
use tockade_exhibit::Adjustments;
use tockade_harness::Tbf;
use tockade_image::package;
use tockade_loader::{Backup, Error};

use crate::{
    board::{Board, Life},
    chip::{Chip, Contents, OTHERS_HOURS, app, range, sample},
};

const WRITE_PAGE: u8 = 0x07;
const EXIT: u8 = 0x22;
const OPEN_STORE: u8 = 0x80;

fn take(chip: &mut Chip) -> Result<(Backup, Vec<String>), Error> {
    let mut taken = None;
    Board::new().live(chip, |life| taken = Some(Backup::take(life)));
    taken.unwrap()
}

/// The board must be left as it was, with its apps running.
#[track_caller]
fn refusal(board: &Board, mut chip: Chip, prepare: impl FnOnce(&mut Life)) -> String {
    let (old, mut message) = (chip.contents(), String::new());
    board.live(&mut chip, |life| {
        prepare(life);
        message = sample().restore(life).unwrap_err().to_string();
        life.wait(6000);
        assert!(!board.harness.context(|context| context.shared.is_loading()));
    });
    assert!(chip.contents() == old, "{message}");
    message
}

/// Changes the `nth` request, from 0, that has this command.
fn spoil(life: &mut Life, command: u8, nth: usize, change: fn(&mut Vec<u8>)) {
    let mut seen = 0;
    life.on_send = Box::new(move |request, _| {
        seen += usize::from(request.last() == Some(&command));
        if seen == nth + 1 && request.last() == Some(&command) {
            change(request);
        }
    });
}

#[test]
fn a_restored_board_runs_the_backups_apps_and_settings_and_gives_the_same_backup() {
    let (board, backup) = (Board::new(), sample());
    board.live(&mut Chip::other(), |life| {
        board.harness.context(|context| context.shared.wear.presses[1] = 99);
        backup.restore(life).unwrap();
        let names =
            board.harness.apps(|apps| Vec::from_iter(apps.iter().map(|it| it.name().to_owned())));
        assert_eq!(names, backup.summary().apps);
        let adjustments = board.harness.context(|context| context.shared.adjustments());
        assert_eq!(adjustments, Adjustments { volume_percent: 80, brightness_percent: 100 });

        let (again, _) = Backup::take(life).unwrap();
        assert!(Contents::of(&again) == Contents::of(&backup));
        assert!(again.summary().powered_s - backup.summary().powered_s <= 1);
    });
}

#[test]
fn a_backup_has_the_counts_that_were_only_in_ram_and_stops_no_app() {
    let board = Board::new();
    board.live(&mut Chip::other(), |life| {
        life.wait(61_000);
        life.on_send = Box::new(|_, harness| {
            assert!(!harness.context(|context| context.shared.is_loading()));
        });
        let summary = Backup::take(life).unwrap().0.summary();
        assert_eq!(summary.powered_s, OTHERS_HOURS * 3600 + 61);
        assert_eq!(summary.apps, ["launcher", "snake", "maze"]);
    });
}

#[test]
fn the_fullest_store_and_the_emptiest_are_carried_whole() {
    let keys = Vec::from_iter((0..500_u16).map(|count| [0x70, (count >> 8) as u8, count as u8]));
    // Each FC goes over the wire as two.
    let mut full = Chip::blank().with_records(keys.iter().map(|key| (&key[..], &[0xFC; 53][..])));
    let (fullest, _) = take(&mut full).unwrap();
    let (emptiest, _) = Backup::of_flash("Arcade, node main".into(), &[], &[]).unwrap();
    assert_eq!((fullest.records().count(), emptiest.records().count()), (501, 0));

    let mut chip = Chip::other();
    for backup in [fullest, emptiest] {
        Board::new().live(&mut chip, |life| backup.restore(life).unwrap());
        assert!(chip.contents() == Contents::of(&backup));
    }
}

#[test]
fn an_app_that_could_not_be_put_back_is_left_out_and_named() {
    let mut rotten = app("rotten", 1);
    rotten.1[300] ^= 1;
    let tiny = (app("", 2).0, Tbf { total_bytes: 768, ..Tbf::new("odd") }.bytes());
    let mut chip = Chip::other().with_apps(&[app("sound", 0), rotten, tiny]);
    let (backup, left_out) = take(&mut chip).unwrap();
    assert_eq!(backup.summary().apps, ["sound"]);
    assert_eq!(
        left_out,
        [
            r#""rotten" is left out, because it is damaged"#,
            r#""odd" is left out, because it does not fill whole pages of flash"#
        ]
    );
    Board::new().live(&mut chip, |life| backup.restore(life).unwrap());
    assert!(chip.contents() == Contents::of(&backup));
}

#[test]
fn a_read_that_the_line_spoils_is_made_again() {
    const READ: u8 = 0x11;
    let mut chip = Chip::other();
    for nth in [0, 1, 2] {
        let mut taken = None;
        Board::new().live(&mut chip, |life| {
            // The board answers with the bytes from the next address.
            spoil(life, READ, nth, |request| request[3] ^= 1);
            taken = Some(Backup::take(life).unwrap().0);
        });
        let taken = taken.unwrap();
        assert!(Contents::of(&taken) == chip.contents());
        assert_eq!(taken.summary().board, "Arcade, node main");
    }
}

#[test]
fn a_page_that_the_line_spoils_changes_nothing() {
    let board = Board::new();
    // The first page is the store's, and the fourth an app's.
    for nth in [0, 3] {
        let flip = |life: &mut Life| spoil(life, WRITE_PAGE, nth, |request| request[20] ^= 1);
        assert!(refusal(&board, Chip::other(), flip).contains("damaged on the way"));
        let lose = |life: &mut Life| spoil(life, WRITE_PAGE, nth, |request| _ = request.remove(20));
        assert!(refusal(&board, Chip::other(), lose).contains("damaged on the way"));
    }
}

#[test]
fn a_client_that_exits_or_vanishes_part_of_the_way_changes_nothing() {
    for last_words in [&[0xFC, EXIT][..], &[]] {
        let message = refusal(&Board::new(), Chip::other(), |life| {
            let mut has_written = false;
            life.on_send = Box::new(move |request, _| {
                let is_write = request.last() == Some(&WRITE_PAGE);
                if has_written {
                    *request = last_words.into();
                }
                has_written |= is_write;
            });
        });
        assert_eq!(message, "the board does not answer");
    }
}

#[test]
fn a_board_that_the_backup_does_not_suit_is_refused() {
    let mut board = Board::new();
    assert_eq!(
        refusal(&board, Chip::other().named("Arcade", "pad1"), |_| {}),
        r#"the backup is of "Arcade, node main", and this board is "Arcade, node pad1""#
    );
    let as_if_old = |life: &mut Life| spoil(life, OPEN_STORE, 0, |request| request[4] += 1);
    assert!(refusal(&board, Chip::other(), as_if_old).contains("too old for backups"));
    board.is_loading_allowed = false;
    assert!(refusal(&board, Chip::other(), |_| {}).ends_with("loading is switched off"));
}

#[test]
fn a_backup_can_be_given_another_boards_name_and_games() {
    let mut chip = Chip::other().named("Renamed", "main");
    let ((present, _), mut backup) = (take(&mut chip).unwrap(), sample());
    assert!(backup.check_suits(&present).is_err());
    backup.readdress_to(&present);
    backup.replace_apps_with(&present);
    Board::new().live(&mut chip, |life| backup.restore(life).unwrap());
    let own_apps = Vec::from_iter(present.apps());
    let expected = Chip::blank().with_apps(&own_apps).with_records(sample().records());
    assert!(chip.contents() == expected.contents());
}

#[test]
fn a_later_releases_store_is_neither_read_nor_replaced() {
    let mut header = b"TKDS\x02\0\0\0\x09\0\0\0".to_vec();
    header.extend(tockade_store::checksum(&header).to_le_bytes());
    let mut chip = Chip::other();
    chip.0[range(STORAGE_FLASH)][..header.len()].copy_from_slice(&header);
    let before = chip.clone();
    assert!(matches!(take(&mut chip), Err(Error::NewerStore)));
    Board::new().live(&mut chip, |life| assert!(sample().restore(life).is_err()));
    assert!([APP_FLASH, STORAGE_FLASH].iter().all(|&it| chip.0[range(it)] == before.0[range(it)]));
}

#[test]
fn credits_stay_with_the_cabinet_and_a_backup_holds_only_their_audit_count() {
    let (board, mut chip) = (Board::new(), Chip::other());
    let set_owed_and_bought = |owed, bought| {
        board.harness.context(|context| {
            (context.shared.purse.owed, context.shared.wear.credits) = (owed, bought);
        });
    };
    board.live(&mut chip, |life| {
        set_owed_and_bought(5, 5);
        life.wait(200);
        let (backup, _) = Backup::take(life).unwrap();
        assert!(backup.records().any(|record| record == (b"\x09slot", &5_u32.to_le_bytes())));
        set_owed_and_bought(2, 9);
        backup.restore(life).unwrap();
    });
    set_owed_and_bought(0, 0);
    board.live(&mut chip, |life| {
        assert_eq!(board.harness.context(|context| context.shared.purse.owed), 2);
        let (backup, _) = Backup::take(life).unwrap();
        assert!(backup.records().any(|record| record == (b"\x09slot", &5_u32.to_le_bytes())));
    });
}

#[test]
fn an_app_whose_ram_a_device_has_is_moved_or_left_out_and_the_rest_is_restored() {
    let holding = |apps: &[(&str, usize)]| {
        let mut flash = Vec::new();
        for (address, tbf) in apps.iter().map(|&(name, slot)| app(name, slot)) {
            let gap = address - APP_FLASH.start - flash.len() as u32;
            flash.extend(if gap > 0 { tbf::padding(gap).to_vec() } else { Vec::new() });
            flash.resize((address - APP_FLASH.start) as usize, 0xFF);
            flash.extend(tbf);
        }
        flash.resize(APP_FLASH.len as usize, 0xFF);
        let store = &Chip::other().0[range(STORAGE_FLASH)];
        Backup::of_flash(sample().summary().board, &flash, store).unwrap().0
    };
    let present = holding(&[("launcher", 0), ("own", 4)]);
    let relink = |tbf: &package::Tbf| {
        let slots = (1..8).filter(|_| tbf.name == "built");
        slots.map(|slot| package::Tbf::parse(&app("built", slot).1).unwrap()).collect()
    };
    for (name, slot, fate) in [
        ("built", Some(2), "another slot"),
        ("own", Some(4), "own copy"),
        ("lost", None, "its TAB"),
    ] {
        let mut backup = holding(&[("launcher", 0), ("stays", 1), (name, 3), ("last", 7)]);
        let told = backup.make_way_for(vec![ETHERNET_RAM], &present, relink);
        assert!(matches!(&told[..], [it] if it.contains(name) && it.contains(fate)), "{told:?}");
        let slots = [0, 1].into_iter().chain(slot).chain([7]);
        assert!(backup.apps().map(|it| it.0).eq(slots.map(|slot| SLOTS[slot].flash.start)));
        assert!(backup.records().eq(present.records()));
        Board::new().live(&mut Chip::blank(), |life| backup.restore(life).unwrap());
    }
}
