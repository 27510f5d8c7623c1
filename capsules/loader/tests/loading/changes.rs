//! Each of tockloader's commands does what its user meant.

use tockade_abi::map::APP_FLASH;
use tockade_harness::Tbf;

use crate::apps::{FOOTER_BYTES, game, sealed, slot};
use crate::board::{ATTRIBUTES, Board};
use crate::client::{Client, PAGE, padding};

#[test]
fn a_new_game_runs_with_no_reboot_and_only_its_sector_is_erased() {
    let (old, new) = (game("old", 3, 32768), game("new", 4, 16384));
    let board = Board::with(&[(slot(3), &old)]);
    board.rearrange(&[(slot(4), &new)], slot(4) + 16384).unwrap();
    assert!(board.is_loading() && !board.holds(slot(4), &new));

    assert_eq!(board.exit(), "done");
    assert!(board.holds(slot(3), &old) && board.holds(slot(4), &new));
    assert_eq!(board.names(), ["old", "new"]);
    assert!(board.app("new").process(|it| it.is_alive()) && !board.is_loading());
    assert_eq!((board.flash.erases(), board.flash.stalls()), (1, 0));
    assert!(board.console_answers());
}

#[test]
fn pages_of_zeros_that_are_not_sent_become_zeros() {
    let board = Board::with(&[(slot(0), &game("old", 0, 16384))]);
    let new = sealed(Tbf::new("new").in_slot(0), 16384, |bytes| {
        bytes[2000..6000].fill(0);
        bytes[8192..8704].fill(0);
        bytes[10_000..16_000].fill(0);
    });
    board.rearrange(&[(slot(0), &new)], slot(0) + 16384).unwrap();
    assert_eq!(board.exit(), "done");
    assert!(board.holds(slot(0), &new));

    // With no footer, the zeros run to the end.
    let new = Tbf { total_bytes: 16384, ..Tbf::new("newer").in_slot(0) }.bytes();
    board.rearrange(&[(slot(0), &new)], slot(0) + 16384).unwrap();
    assert_eq!(board.exit(), "done");
    assert!(board.holds(slot(0), &new));
}

#[test]
fn a_change_of_flags_keeps_the_code_and_the_hash() {
    let mut app = game("game", 1, 4096);
    let board = Board::with(&[(slot(1), &app)]);
    for (flags, names) in [(0, &[][..]), (2, &[]), (3, &["game"]), (1, &["game"])] {
        app[8] = flags;
        Tbf::seal(&mut app);
        let header = &app[..Tbf::PROTECTED_BYTES as usize];
        board.rearrange(&[(slot(1), header)], slot(1) + 4096).unwrap();
        assert_eq!(board.exit(), "done");
        assert!(board.holds(slot(1), &app));
        assert_eq!(board.names(), names);
    }
}

#[test]
fn uninstall_is_one_page_and_erase_apps_is_one_erase() {
    let board = Board::with(&[(slot(0), &game("a", 0, 4096)), (slot(1), &game("b", 1, 4096))]);
    board.ping().unwrap();
    board.flash_binary(slot(0), &padding(4096)[..16]).unwrap();
    assert_eq!((board.exit(), board.names()), ("done".into(), vec!["b".into()]));

    board.ping().unwrap();
    board.erase_page(APP_FLASH.start).unwrap();
    assert_eq!((board.exit(), board.names()), ("done".into(), vec![]));
}

#[test]
fn position_independent_apps_are_read_back_and_moved() {
    let (small, big) =
        (sealed(Tbf::new("small"), 2048, |_| ()), sealed(Tbf::new("big"), 8192, |_| ()));
    let board = Board::with(&[(slot(0), &small)]);
    board.begin_rearranging().unwrap();
    let moved = board.read(slot(0), 2048).unwrap();
    board.flash_binary(slot(0), &big).unwrap();
    board.flash_binary(slot(0) + 8192, &moved).unwrap();
    board.erase_page(slot(0) + 10_240).unwrap();
    assert_eq!(board.exit(), "done");
    assert!(board.holds(slot(0), &[big, small].concat()));
    assert_eq!(board.names(), ["big", "small"]);
}

#[test]
fn a_bundle_carries_its_own_end_mark() {
    let board = Board::with(&[(slot(0), &sealed(Tbf::new("old"), 8192, |_| ()))]);
    let bundle = [sealed(Tbf::new("new"), 2048, |_| ()), vec![0xFF; 8]].concat();
    board.begin_rearranging().unwrap();
    board.flash_binary(slot(0), &bundle).unwrap();
    assert_eq!((board.exit(), board.names()), ("done".into(), vec!["new".into()]));
}

#[test]
fn all_of_app_flash_can_be_filled_at_once() {
    let apps: Vec<_> = (0..8).map(|number| game(&format!("game{number}"), number, 32768)).collect();
    let objects: Vec<_> = apps.iter().enumerate().map(|(at, app)| (slot(at), &app[..])).collect();
    let board = Board::with(&[]);
    board.rearrange(&objects, APP_FLASH.end()).unwrap();
    assert_eq!(board.exit(), "done");
    assert!(board.holds(slot(0), &apps.concat()));

    board.ping().unwrap();
    assert_eq!(board.read(APP_FLASH.end(), 200), Ok(vec![0xFF; 200]));
}

#[test]
fn an_app_may_lie_across_the_two_sectors() {
    let mut app = sealed(Tbf::new("wide").in_slot(3), 65536, |_| ());
    let board = Board::with(&[]);
    for change in [0, 1] {
        // The second time, only the upper sector differs.
        app[40_000] ^= change;
        Tbf::hash(&mut app, FOOTER_BYTES);
        let objects = [(slot(0), &padding(3 * 32768)[..PAGE]), (slot(3), &app)];
        board.rearrange(&objects, slot(5)).unwrap();
        assert_eq!((board.exit(), board.names()), ("done".into(), vec!["wide".into()]));
        assert!(board.holds(slot(3), &app));
    }
}

#[test]
fn reads_show_every_write_at_once_aligned_or_not() {
    let board = Board::with(&[(slot(1), &game("game", 1, 2048))]);
    let (base, mut expected) = (slot(0) + 1024, vec![0xFF; 2048]);
    board.ping().unwrap();
    for (offset, filler) in [(0, 0x11), (0, 0xFC), (101, 0), (613, 0x33), (512, 0xFF), (1535, 0x44)]
    {
        board
            .flash_binary(base + offset as u32, &[&[1], &[filler; PAGE - 1][..]].concat())
            .unwrap();
        expected[offset..][..PAGE].fill(filler);
        expected[offset] = 1;
        assert_eq!(board.read(base, 2048).unwrap(), expected);
    }
    board.erase_page(base).unwrap();
    expected[..PAGE].fill(0xFF);
    assert_eq!(board.read(base, 2048).unwrap(), expected);
    assert_eq!(board.exit(), "done");
    assert!(board.holds(base, &expected));
}

#[test]
fn sending_what_is_there_already_erases_and_restarts_nothing() {
    let app = game("game", 1, 2048);
    let board = Board::with(&[(slot(1), &app)]);
    let id = board.app("game").id();
    board.rearrange(&[(slot(0), &padding(32768)), (slot(1), &app)], slot(1) + 2048).unwrap();
    assert_eq!(board.exit(), "done");
    assert_eq!((board.flash.erases(), board.app("game").id()), (0, id));
}

#[test]
fn info_gives_all_that_tockloader_needs_and_no_more() {
    let board = Board::with(&[]);
    board.ping().unwrap();
    let attribute = |slot| {
        let raw = board.request(0x14, &[slot], 0x22, 64)?;
        let (key, value) = (&raw[..8], &raw[9..][..raw[8].into()]);
        Ok(String::from_utf8([key, b"=", value].concat()).unwrap().replace('\0', ""))
    };
    let expected = ["board=nucleof4", "arch=cortex-m4", "appaddr=0x08040000", "="];
    assert_eq!([0, 1, 2, 15].map(attribute), expected.map(|it| Ok(it.to_owned())));
    assert_eq!(attribute(16), Err(Some(0x12)));

    let info = board.request(0x03, &[], 0x25, 193).unwrap();
    assert_eq!(&info[1..][..info[0].into()], br#"{"version":"Tockade"}"#);
    assert_eq!(board.read(APP_FLASH.start - 1000, 1000).unwrap(), ATTRIBUTES[..1000]);

    for address in [0, 0x0800_0000, APP_FLASH.start - 8193, APP_FLASH.end() + 512, 0x0810_0000, !0]
    {
        assert_eq!(
            (board.read(address, 4), board.crc(address, 4)),
            (Err(Some(0x12)), Err(Some(0x12)))
        );
    }
    assert_eq!(board.crc(APP_FLASH.start, u32::MAX as usize), Err(Some(0x12)));
    // To change the baud rate, to set an attribute and to set the start address.
    for command in [0x21, 0x13, 0x23] {
        assert_eq!(board.request(command, &[1, 0, 0x10, 0x0E, 0], 0x15, 0), Err(Some(0x16)));
    }
}
