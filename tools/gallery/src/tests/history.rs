//! The SQLite file.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use rusqlite::Connection;
use tempfile::TempDir;

use super::desk::{Desk, START, foyer};
use crate::Error;
use crate::history::History;
use crate::view::Health;

#[test]
fn a_file_that_this_release_cannot_read_is_refused_and_untouched() {
    let refusal = |sql: &str| {
        let mut desk = Desk::new();
        desk.hear(&foyer());
        desk.save();
        let folder = desk.close();
        let path = folder.path().join("history");
        Connection::open(&path).unwrap().execute_batch(sql).unwrap();
        let before = fs::read(&path).unwrap();
        let error = History::open(&path).err().unwrap();
        assert!(fs::read(&path).unwrap() == before);
        error
    };
    assert!(matches!(refusal("PRAGMA user_version = 2"), Error::NewerHistory(_)));
    assert!(matches!(refusal("PRAGMA application_id = 0"), Error::NotAHistory(_)));
    assert!(matches!(refusal("UPDATE facts SET value = '{'"), Error::NotAHistory(_)));

    let folder = TempDir::new().unwrap();
    let path = folder.path().join("history");
    fs::write(&path, "The museum was founded in 1851.").unwrap();
    assert!(matches!(History::open(&path), Err(Error::History { .. })));
    assert_eq!(fs::read_to_string(&path).unwrap(), "The museum was founded in 1851.");
}

#[test]
fn what_cannot_be_written_is_written_later() {
    let (mut desk, mut board) = (Desk::new(), foyer());
    let other = Connection::open(desk.folder.path().join("history")).unwrap();
    let full = "CREATE TRIGGER full BEFORE INSERT ON facts WHEN NEW.kind = 'wear'
        BEGIN SELECT RAISE(FAIL, 'the disk is full'); END";
    other.execute_batch(full).unwrap();
    board.play("snake", "2027-05-01", 4);
    desk.hear(&board);
    assert!(desk.try_to_save().is_err());
    let plays = || other.query_row("SELECT date, plays FROM plays_by_day", [], |it| it.try_into());
    assert!(plays().is_err());

    other.execute_batch("DROP TRIGGER full").unwrap();
    desk.save();
    assert_eq!(plays(), Ok(("2027-05-01".to_owned(), 4)));
}

#[test]
fn a_forgotten_board_leaves_nothing() {
    let (mut desk, mut board) = (Desk::new(), foyer());
    board.play("snake", "2027-05-01", 4);
    desk.hear(&board);
    desk.save();
    desk.hear_will();
    desk.fleet.forget(board.id).unwrap();
    desk.save();
    assert_eq!(desk.restart().fleet.ids(), []);
}

#[test]
fn a_source_line_is_found_once_and_kept() {
    let (mut desk, mut board) = (Desk::new(), foyer());
    board.crash("snake", 8);
    board.crash("snake", 9);
    desk.hear(&board);
    desk.fleet.add_locator(|crash| (crash.pc == Some(8)).then(|| "src/main.rs:4".into()));
    desk.fleet.locate(|| true);
    desk.save();

    let desk = desk.restart();
    desk.hear(&board);
    desk.fleet.add_locator(|_| Some("src/lib.rs:5".into()));
    desk.fleet.locate(|| true);
    let sources: Vec<_> = desk.foyer().crashes.into_iter().filter_map(|it| it.source).collect();
    assert_eq!(sources, ["src/lib.rs:5", "src/main.rs:4"]);
}

#[test]
fn a_line_that_is_not_found_is_sought_once_a_minute_or_after_a_new_build() {
    let (desk, mut board, lookups) = (Desk::new(), foyer(), Arc::new(AtomicU32::new(0)));
    board.crash("snake", 8);
    desk.hear(&board);
    let counted = lookups.clone();
    desk.fleet.add_locator(move |_| {
        counted.fetch_add(1, Ordering::Relaxed);
        None
    });
    let look_after = |seconds| {
        desk.skip(seconds);
        desk.fleet.locate_again_on(board.id);
        desk.fleet.locate(|| true);
        lookups.load(Ordering::Relaxed)
    };
    assert_eq!([0, 59, 1].map(look_after), [1, 1, 2]);
    desk.fleet.locate_again();
    assert_eq!(look_after(0), 3);
}

/// Every later release must pass this with the file as it is.
#[test]
fn the_first_version_opens_whole() {
    let folder = TempDir::new().unwrap();
    let file = Connection::open(folder.path().join("history")).unwrap();
    file.execute_batch(include_str!("history-1.sql")).unwrap();
    let desk = Desk::in_folder(folder, START + 100);
    let board = desk.foyer();
    let summary = &board.summary;
    assert_eq!(
        (&*summary.exhibit, summary.health, summary.since),
        ("Foyer", Health::Down, START + 9)
    );
    assert_eq!(
        (summary.plays, summary.latest_day.unwrap().plays, board.wear[0].count),
        (12, 12, 12)
    );
    assert_eq!((board.crash_total, board.crashes[0].source.as_deref()), (1, Some("src/main.rs:4")));
    assert_eq!((board.scores[0].rows[0].score, board.history.len()), (9100, 2));

    let mut back = foyer();
    back.play("snake", "2027-05-01", 11);
    desk.hear(&back);
    desk.assert_foyer(Health::Attention, &["snake crashed once"]);
    assert_eq!(desk.foyer().summary.plays, 13);
}
