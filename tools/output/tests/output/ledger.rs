//! Folders of built files.

use std::{fs, path::Path, thread};

use tempfile::tempdir;
use tockade_output::{Error, Ledger, OnEdit};

use crate::{names_in, read};

fn build(folder: impl AsRef<Path>, on_edit: OnEdit, text: &str) -> Result<(), Error> {
    let files = ["a.bin", "b.bin"].map(|name| (name.to_owned(), text.into()));
    Ledger::open(folder.as_ref(), on_edit)?.write(&files)
}

#[test]
fn an_edited_file_stops_the_whole_write_until_it_is_moved() {
    let folder = tempdir().unwrap();
    let at = |name| folder.path().join(name);
    build(&folder, OnEdit::Refuse, "one").unwrap();
    build(&folder, OnEdit::Refuse, "two").unwrap();
    fs::write(at("b.bin"), "edited").unwrap();

    let checked = Ledger::open(folder.path(), OnEdit::Refuse).unwrap().check(["a.bin", "b.bin"]);
    for outcome in [checked, build(&folder, OnEdit::Refuse, "three")] {
        assert!(matches!(outcome, Err(Error::NotOurs { path, .. }) if path == at("b.bin")));
    }
    assert_eq!([read(at("a.bin")), read(at("b.bin"))], ["two", "edited"]);
    fs::rename(at("b.bin"), at("mine.bin")).unwrap();
    build(&folder, OnEdit::Refuse, "three").unwrap();
    assert_eq!(names_in(&folder), [".tockade-outputs", "a.bin", "b.bin", "mine.bin"]);
}

#[test]
fn files_are_set_aside_on_request_or_if_the_folder_has_no_ledger() {
    let folder = tempdir().unwrap();
    let at = |name| folder.path().join(name);
    fs::write(at("a.bin"), "from an older release").unwrap();
    build(&folder, OnEdit::Refuse, "one").unwrap();
    fs::write(at("a.bin"), "edited").unwrap();
    build(&folder, OnEdit::SetAside, "two").unwrap();
    fs::write(at("b.bin"), "edited too").unwrap();
    for name in ["a.bin", "b.bin"] {
        Ledger::open(folder.path(), OnEdit::SetAside).unwrap().remove(name).unwrap();
    }
    assert_eq!(names_in(&folder), [".set-aside", ".tockade-outputs"]);
    let kept = names_in(at(".set-aside")).into_iter().map(|name| read(at(".set-aside").join(name)));
    assert_eq!(kept.collect::<Vec<_>>(), ["edited", "from an older release", "edited too"]);
}

#[test]
fn builds_at_once_take_turns() {
    let folder = tempdir().unwrap();
    thread::scope(|scope| {
        for text in ["1", "2", "3", "4", "5", "6"] {
            scope.spawn(|| build(&folder, OnEdit::Refuse, text).unwrap());
        }
    });
    assert_eq!(read(folder.path().join("a.bin")), read(folder.path().join("b.bin")));
    assert_eq!(names_in(&folder), [".tockade-outputs", "a.bin", "b.bin"]);
}
