//! Gathering tracks, and writing them to a folder.

use std::{collections::BTreeMap, fs, path::Path, thread};

use tempfile::TempDir;
use tockade_config::Sources;
use tockade_sound::{Card, Error, Track};

const BLIP: &str = "voice v square\nv a5";

fn put(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// The card of the apps `one` and `two`, among sources that have these files under `apps`.
fn card(files: &[&str]) -> Result<Card, Error> {
    let root = TempDir::new().unwrap();
    let apps = ["one/src/main.rs", "one/src/bin/extra.rs", "two/src/main.rs", "three/src/main.rs"];
    for file in apps.iter().chain(&["sdk/sounds/01/001-blip.tune"]).chain(files) {
        put(&root.path().join("apps").join(file), BLIP);
    }
    Card::for_apps(&Sources::at(root.path()), ["one", "extra", "two"])
}

fn paths(card: &Card) -> Vec<String> {
    card.tracks().iter().map(Track::path).collect()
}

/// Every file, hidden ones too, and every folder.
fn contents(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let children = |folder: &Path| {
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
    };
    let all = children(root).flat_map(|path| children(&path).chain([path]));
    let name = |path: &Path| path.strip_prefix(root).unwrap().display().to_string();
    all.map(|path| (name(&path), fs::read(&path).unwrap_or_default())).collect()
}

fn written_alone(card: &Card) -> BTreeMap<String, Vec<u8>> {
    let output = TempDir::new().unwrap();
    card.write(output.path()).unwrap();
    contents(output.path())
}

#[test]
fn a_card_has_the_stock_bank_and_the_sounds_of_its_own_apps() {
    let card = card(&[
        "two/Sounds/02/010-bang.tune",
        "one/sounds/4/7 Big Finish.TUNE",
        "one/sounds/4/._7 Big Finish.TUNE",
        "one/sounds/4/008.tune",
        "one/sounds/4/009 ¡Hola, Niño! (v2).tune",
        "one/sounds/4/008.tune~",
        "one/sounds/4/008.tune:Zone.Identifier",
        "one/sounds/4/Thumbs.db",
        "one/sounds/.DS_Store",
        "one/sounds/desktop.ini",
        "one/sounds/__MACOSX/4/._008.tune",
        "three/sounds/05/001-other.tune",
    ]);
    let expected = [
        "01/001-blip.wav",
        "02/010-bang.wav",
        "04/007-big-finish.wav",
        "04/008.wav",
        "04/009-hola-nio-v2.wav",
    ];
    assert_eq!(paths(&card.unwrap()), expected);
}

#[test]
fn an_audio_file_with_any_of_its_extensions_goes_on_the_card_as_a_wav_file() {
    let game = TempDir::new().unwrap();
    fs::create_dir_all(game.path().join("sounds/10")).unwrap();
    let names = ["001-a.WAV", "002-b.Mp3", "003-c.flac", "004-d.ogg", "005-e.oga"];
    for name in names {
        let path = game.path().join("sounds/10").join(name);
        fs::write(path, include_bytes!("files/tone.flac")).unwrap();
    }
    let written = written_alone(&Card::for_game(&Sources::own(), game.path()).unwrap());
    for name in names {
        assert!(written[&format!("10/{}.wav", &name[..5])].starts_with(b"RIFF"), "{name}");
    }
}

#[test]
fn every_file_that_nothing_would_play_is_named() {
    let unused = ["notes.txt", "10/001-a.m4a", "10/002-b.opus", "10/003-c", "10/en/004-d.wav"];
    let paths = unused.map(|name| format!("one/sounds/{name}"));
    let error = card(&paths.each_ref().map(String::as_str)).unwrap_err();
    for name in ["notes.txt", "001-a.m4a", "002-b.opus", "003-c", "10/en"] {
        assert!(matches!(error, Error::Unused(_)) && error.to_string().contains(name), "{error}");
    }
}

#[test]
fn a_card_holds_ninety_minutes() {
    let minute = |number| Track::silence(format!("10/{number}.wav").into(), 60 * 44_100).unwrap();
    assert!(Card::of((1..=90).map(minute).collect()).is_ok());
    let mut unread = 1..=100;
    let outcome = Card::read(unread.by_ref().map(minute).map(Ok));
    assert!(matches!(outcome, Err(Error::TooMuch)));
    assert_eq!(unread.next(), Some(92));
}

#[test]
fn stock_sounds_keep_their_numbers() {
    let card = Card::for_apps(&Sources::own(), []).unwrap();
    let titles = "blip select back bounce click shoot pop coin hit explode power-up win lose \
        countdown go horn menu action";
    let expected = (1..).zip(titles.split(' ')).map(|(n, title)| format!("01/{n:03}-{title}.wav"));
    assert_eq!(paths(&card), expected.collect::<Vec<_>>());
}

#[test]
fn two_claims_to_one_track_are_both_named() {
    let error = card(&["one/sounds/02/003-a.tune", "two/sounds/02/003-b.tune"]).unwrap_err();
    for part in ["003-a.tune", "003-b.tune", "are both track 02/003"] {
        assert!(error.to_string().contains(part), "{error}");
    }
}

#[test]
fn a_tune_that_no_module_could_find_is_refused() {
    for name in ["001-a", "00/001-a", "100/001-a", "02/000-a", "02/256-a", "02/a"] {
        let outcome = card(&[&format!("one/sounds/{name}.tune")]);
        assert!(matches!(outcome, Err(Error::Misnamed(_))), "{name}");
    }
    assert!(matches!(card(&["one/sounds/01/200-a.tune"]), Err(Error::StockFolder(_))));
}

#[test]
fn writing_again_replaces_only_earlier_renderings() {
    let output = TempDir::new().unwrap();
    let at = |name| output.path().join(name);
    let theirs = ["photo.jpg", "02/002-song.mp3", "07/001-song.mp3"];
    theirs.iter().for_each(|name| put(&at(*name), "theirs"));
    card(&["one/sounds/02/001-old.tune"]).unwrap().write(output.path()).unwrap();
    let card = card(&["one/sounds/02/001-new.tune"]).unwrap();
    card.write(output.path()).unwrap();

    assert_eq!(fs::read_dir(at("02")).unwrap().count(), 2);
    assert_eq!(fs::read(at("02/001-new.wav")).unwrap(), card.track(2, 1).unwrap().render());
    for name in theirs {
        assert_eq!(fs::read_to_string(at(name)).unwrap(), "theirs");
    }
}

#[test]
fn one_card_after_another_leaves_the_last_and_the_users_files() {
    let output = TempDir::new().unwrap();
    let at = |name| output.path().join(name);
    let first = ["02/001-a", "02/002-b", "03/001-c", "04/001-d", "04/002-e"];
    let first = first.map(|name| format!("one/sounds/{name}.tune"));
    card(&first.each_ref().map(String::as_str)).unwrap().write(output.path()).unwrap();

    let mut edited = fs::read(at("04/001-d.wav")).unwrap();
    edited[100] ^= 1;
    let copied = fs::read(at("02/002-b.wav")).unwrap();
    let theirs = [("04/001-d.wav", edited), ("04/009-copy.wav", copied)];
    theirs.iter().for_each(|(name, bytes)| fs::write(at(name), bytes).unwrap());
    put(&at("03/.tockade-unfinished"), "a run that was killed");

    let last = card(&["two/sounds/02/001-z.tune"]).unwrap();
    last.write(output.path()).unwrap();
    let mut expected = written_alone(&last);
    expected.extend(theirs.map(|(name, bytes)| (name.to_owned(), bytes)));
    expected.insert("04".into(), Vec::new());
    let found = contents(output.path());
    assert!(found == expected, "{:?}", found.keys());
}

#[test]
fn cards_written_at_once_leave_one_of_them_whole() {
    let cards = [2, 3, 4, 5].map(|folder| {
        let tunes = [2, folder + 1].map(|it| format!("one/sounds/{it}/001-from-{folder}.tune"));
        card(&[&tunes[0], &tunes[1]]).unwrap()
    });
    let alone = cards.each_ref().map(written_alone);
    for _ in 0..5 {
        let output = TempDir::new().unwrap();
        thread::scope(|scope| {
            cards.iter().for_each(|card| _ = scope.spawn(|| card.write(output.path()).unwrap()));
        });
        let found = contents(output.path());
        assert!(alone.contains(&found), "{:?}", found.keys());
    }
}

#[test]
fn a_track_from_before_checksums_is_replaced() {
    let output = TempDir::new().unwrap();
    let sample = |byte: u8| (0..8).flat_map(move |bit| [byte >> bit & 1, 0]);
    let old: Vec<_> = b"some sound, and tockade\x01\x01".iter().copied().flat_map(sample).collect();
    fs::create_dir(output.path().join("01")).unwrap();
    fs::write(output.path().join("01/001-blip.wav"), old).unwrap();
    let card = card(&[]).unwrap();
    card.write(output.path()).unwrap();
    assert!(contents(output.path()) == written_alone(&card));
}

#[test]
fn a_users_file_with_a_tracks_number_stops_the_whole_write() {
    let card = card(&["one/sounds/02/001-tune.tune"]).unwrap();
    let another_track = card.track(1, 1).unwrap().render();
    let mut edited = card.track(2, 1).unwrap().render();
    edited[100] ^= 1;
    for (name, bytes) in [
        ("001-tune.wav", &b"theirs"[..]),
        ("001.mp3", b""),
        ("001-tune.wav", &another_track),
        ("001-tune.wav", &edited),
    ] {
        let output = TempDir::new().unwrap();
        let theirs = output.path().join("02").join(name);
        fs::create_dir(output.path().join("02")).unwrap();
        fs::write(&theirs, bytes).unwrap();
        let outcome = card.write(output.path());
        assert!(matches!(outcome, Err(Error::InTheWay { found, .. }) if found == theirs));
        assert_eq!(fs::read(theirs).unwrap(), bytes);
        assert!(!output.path().join("01").exists());
    }
}
