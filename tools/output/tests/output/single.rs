//! Outputs at a path of the user's choice.

use std::{
    fs::{self, Permissions},
    io::{self, Read, Write},
    os::{
        fd::AsRawFd,
        unix::fs::{PermissionsExt, symlink},
    },
    path::Path,
};

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use tempfile::tempdir;
use tockade_output::{Error, Output, Seal};

use crate::{names_in, read};

const NOTE: Seal =
    Seal { what: "a note", is_text: true, trailer: |crc| format!("# {crc:08x}\n").into() };

fn write(path: &Path, body: &str) -> Result<(), Error> {
    NOTE.claim(path)?.write(&NOTE.apply(body.into()))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_edit_breaks_a_seal(body in prop::collection::vec(any::<u8>(), 0..20_000), at: Index) {
        let (seal, file) = (Seal { is_text: false, ..NOTE }, tempfile::NamedTempFile::new().unwrap());
        let holds = |bytes: &[u8]| fs::write(&file, bytes).and_then(|()| seal.is_on(file.path())).unwrap();
        let mut writer = seal.writer(Vec::new());
        body.chunks(700).for_each(|chunk| writer.write_all(chunk).unwrap());
        let sealed = writer.finish().unwrap();
        prop_assert!(holds(&sealed) && sealed == seal.apply(body));

        let (before, after) = sealed.split_at(at.index(sealed.len()));
        prop_assert!(!holds(before));
        prop_assert!(!holds(&[before, b"\r", after].concat()));
        prop_assert!(!holds(&[before, &[!after[0]], &after[1..]].concat()));
    }
}

#[test]
fn only_an_unedited_output_or_an_empty_file_is_replaced() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("new/note");
    write(&path, "one\n").unwrap();
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    let first = read(&path);
    for replaceable in [first.as_str(), &first.replace('\n', "\r\n"), ""] {
        fs::write(&path, replaceable).unwrap();
        write(&path, "two\n").unwrap();
        assert!(read(&path).starts_with("two\n#"));
    }
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    for theirs in ["fn main() {}", &first.replace("one", "One"), &format!("{first}more\n")] {
        fs::write(&path, theirs).unwrap();
        let error = write(&path, "two\n").unwrap_err();
        assert!(matches!(error, Error::NotOurs { .. }) && error.to_string().contains("new/note"));
        assert_eq!(read(&path), theirs);
    }
    assert_eq!(names_in(folder.path().join("new")), ["note"]);
}

#[test]
fn a_path_that_cannot_be_written_is_refused_by_the_claim() {
    let folder = tempdir().unwrap();
    let at = |name| folder.path().join(name);
    write(&at("locked"), "").unwrap();
    fs::set_permissions(at("locked"), Permissions::from_mode(0o444)).unwrap();
    symlink("circle", at("circle")).unwrap();
    for name in [".", "locked", "locked/inside", "circle"] {
        assert!(matches!(NOTE.claim(&at(name)), Err(Error::Io { .. })), "{name}");
    }
    NOTE.claim(&at("not/yet")).unwrap();
    assert_eq!(names_in(&folder), ["circle", "locked"]);
}

#[test]
fn a_link_is_followed_and_kept() {
    let folder = tempdir().unwrap();
    let (link, file) = (folder.path().join("link"), folder.path().join("runs/file"));
    symlink("runs/file", &link).unwrap();
    let outputs = [&link, &file].map(|path| NOTE.claim(path).unwrap());
    assert!(matches!(Output::check_distinct(&outputs), Err(Error::NamedTwice { .. })));
    for body in ["one", "two"] {
        write(&link, body).unwrap();
        assert!(link.is_symlink() && read(&file).starts_with(body));
    }
    fs::write(&file, "theirs").unwrap();
    assert!(matches!(write(&link, "three"), Err(Error::NotOurs { .. })));
}

#[test]
fn a_pipe_is_written_to() {
    let (mut reader, writer) = io::pipe().unwrap();
    let path = format!("/dev/fd/{}", writer.as_raw_fd());
    let mut output = NOTE.claim(path.as_ref()).unwrap();
    output.write(b"one ").unwrap();
    let mut spool = output.spool().unwrap();
    spool.write_all(b"two").unwrap();
    output.commit(spool).unwrap();
    drop(writer);
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    assert_eq!(text, "one two");
}

#[test]
fn a_failure_half_way_leaves_the_old_file() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("note");
    write(&path, "old").unwrap();
    let mut output = NOTE.claim(&path).unwrap();
    let mut spool = output.spool().unwrap();
    spool.write_all(b"never committed").unwrap();
    let full = |file: &mut fs::File| file.write_all(b"half").and(Err(io::Error::other("full")));
    assert!(output.write_with(full).is_err());
    assert!(read(&path).starts_with("old"));
    assert_eq!(names_in(&folder), ["note"]);
}

#[test]
fn a_file_that_appears_or_changes_after_the_claim_is_kept_and_so_is_the_output() {
    let folder = tempdir().unwrap();
    let at = |name| folder.path().join(name);
    let mut output = NOTE.claim(&at("a.b.txt")).unwrap();
    fs::write(at("a.b.txt"), "theirs").unwrap();
    assert!(matches!(output.write(b"one"), Err(Error::Diverted { .. })));
    output.write(b"two").unwrap();
    assert_eq!([read(at("a.b.txt")), read(at("a.b-2.txt"))], ["theirs", "two"]);

    let mut first = NOTE.claim(&at("shared")).unwrap();
    first.write(&NOTE.apply(b"first".into())).unwrap();
    write(&at("shared"), "second").unwrap();
    assert!(matches!(first.write(b"first again"), Err(Error::Diverted { .. })));
    assert!(read(at("shared")).starts_with("second") && read(first.path()) == "first again");
}

#[test]
fn an_edit_is_refused_if_the_file_is_no_longer_as_it_was_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "one").unwrap();
    Output::edit(file.path(), b"one".into()).unwrap().write(b"two").unwrap();
    assert!(Output::edit(file.path(), b"one".into()).is_err());
    assert_eq!(read(&file), "two");
}
