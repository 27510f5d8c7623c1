//! The player, on the real kernel with a stand-in for the card and the decoder.

mod devices;

use std::io::{Cursor, Write};
use std::mem;

use music::{Player, Track};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tockade_platform::abi::driver::EXISTS;
use tockade_platform::{Driver, ErrorCode};
use tockade_sound::Image;
use tockade_testbed::{Config, board};

use self::devices::{Devices, StandIn};

const PLAYING: &str = "playing track 03/001";
/// Where an image has its volume, and that its first FAT.
const VOLUME: usize = 1 << 20;
const FAT: usize = VOLUME + 512;

fn wav(len: usize) -> Vec<u8> {
    let mut file = [b"RIFF", &(len as u32 - 8).to_le_bytes(), b"WAVE"].map(|it| *it).concat();
    file.extend((12..len).map(|at| (at % 251) as u8));
    file
}

fn image(path: &str, contents: &[u8]) -> Image {
    let files = [("02/001-other.wav", &wav(999)[..]), ("03/002.wav", &wav(99)), (path, contents)];
    Image::of(&files.map(|(path, bytes)| (path.to_owned(), bytes.to_vec()))).unwrap()
}

fn healthy() -> Image {
    image("03/001-A long name.wav", &wav(30_001))
}

fn insert(bytes: Vec<u8>) {
    devices::with(|devices| devices.card.bytes = bytes);
}

fn player(card: Vec<u8>) -> Player {
    Config::default().boot_with(|setup| setup.capsule(StandIn));
    devices::with(mem::take);
    insert(card);
    Player::new(Track { folder: 3, file: 1 }).unwrap()
}

/// What three rounds print, and the files that they finish.
fn rounds(player: &mut Player) -> (Vec<String>, Vec<Vec<u8>>) {
    (0..3).for_each(|_| player.round().unwrap());
    let console = board().take_console();
    let lines = console.lines().filter_map(|line| Some(line.strip_prefix("music: ")?.to_owned()));
    (lines.collect(), devices::with(|devices| mem::take(&mut devices.decoder.finished)))
}

/// One line tells of it, nothing is left sounding, and whole files follow the cure.
#[track_caller]
fn assert_survives(line: &str, cause: impl FnOnce(&mut Devices)) {
    let mut player = player(healthy().bytes);
    rounds(&mut player);
    devices::with(cause);
    assert_eq!(rounds(&mut player).0, [format!("track 03/001 {line}")]);
    devices::with(|devices| {
        assert_eq!((devices.decoder.playing.len(), board().now_ms() / 100), (0, 30));
        (devices.card.unreadable, devices.decoder.is_stuck) = (0..0, false);
    });
    insert(healthy().bytes);
    assert_eq!(rounds(&mut player), (vec![PLAYING.into()], vec![wav(30_001); 2]));
}

#[test]
fn the_track_loops_byte_for_byte_and_the_card_is_started_once() {
    assert_eq!(rounds(&mut player(healthy().bytes)), (vec![PLAYING.into()], vec![wav(30_001); 2]));
    assert_eq!(devices::with(|devices| devices.card.opens), 1);
    assert_eq!(board().commands(Driver::Alarm), [[EXISTS, 0, 0]], "the player never sleeps");
}

#[test]
fn mp3_files_play_with_a_tag_with_padding_or_bare() {
    for start in [&b"ID3\x03\0\0\0\0\x01\x02"[..], b"\0\0\0\xFF\xFB\x90", b"\xFF\xF3\x40"] {
        let file = [start, &[7; 5000]].concat();
        assert_eq!(rounds(&mut player(image("03/001.MP3", &file).bytes)).1, vec![file; 2]);
    }
}

/// With a chunk of odd length before its format.
fn wav_of([encoding, channels, bits]: [u16; 3], hz: u32, samples: &[u8]) -> Vec<u8> {
    let mut file = b"RIFF\xFF\xFF\xFF\xFFWAVEJUNK\x03\0\0\0odd\0fmt \x10\0\0\0".to_vec();
    file.extend([encoding, channels].map(u16::to_le_bytes).concat());
    file.extend([hz, 0].map(u32::to_le_bytes).concat());
    file.extend([0, bits].map(u16::to_le_bytes).concat());
    [&file[..], b"data", &(samples.len() as u32).to_le_bytes(), samples].concat()
}

#[test]
fn a_wav_file_plays_only_in_a_format_that_the_decoder_knows() {
    for (format, hz) in [([1, 2, 16], 48_000), ([1, 1, 8], 8000), ([0x11, 1, 4], 22_050)] {
        let file = wav_of(format, hz, &[7; 5000]);
        assert_eq!(rounds(&mut player(image("03/001.wav", &file).bytes)).1, vec![file; 2]);
    }
    let line = "cannot be played: save it as 16-bit PCM, in mono or stereo, at up to 48 kHz";
    for (format, hz) in
        [([1, 2, 24], 44_100), ([1, 1, 16], 96_000), ([3, 2, 32], 44_100), ([1, 6, 16], 44_100)]
    {
        let card = image("03/001.wav", &wav_of(format, hz, &[7; 5000])).bytes;
        assert_survives(line, |devices| devices.card.bytes = card);
    }
}

#[test]
fn a_file_that_is_all_header_is_not_looped() {
    let tag = [&b"ID3\x03\0\0\0\0\x01\x02"[..], &[0; 130]].concat();
    for file in [wav_of([1, 1, 16], 44_100, &[]), tag] {
        let card = image("03/001.wav", &file).bytes;
        assert_survives("has no sound in it", |devices| devices.card.bytes = card);
    }
}

#[test]
fn a_fat32_card_plays_too() {
    let mut card = healthy().bytes;
    card[450] = 0x0C;
    let format = fatfs::FormatVolumeOptions::new().bytes_per_cluster(512);
    fatfs::format_volume(Cursor::new(&mut card[VOLUME..]), format).unwrap();
    {
        let volume = Cursor::new(&mut card[VOLUME..]);
        let system = fatfs::FileSystem::new(volume, fatfs::FsOptions::new()).unwrap();
        assert_eq!(system.fat_type(), fatfs::FatType::Fat32);
        let folder = system.root_dir().create_dir("03").unwrap();
        folder.create_file("._001-mine.wav").unwrap().write_all(b"a desktop's notes").unwrap();
        folder.create_file("001-mine.wav").unwrap().write_all(&wav(9000)).unwrap();
    }
    assert_eq!(rounds(&mut player(card)).1, vec![wav(9000); 2]);
}

#[test]
fn a_missing_card_a_blank_one_and_a_missing_track_are_told_apart() {
    assert_survives("waits for a card", |devices| devices.card.bytes.clear());
    let no_volume = "waits for a card with a FAT16 or FAT32 partition";
    assert_survives(no_volume, |devices| devices.card.bytes[..512].fill(0));
    assert_survives(no_volume, |devices| devices.card.bytes[VOLUME + 13] = 0);
    for path in ["03/011.wav", "04/001.wav"] {
        let card = image(path, &wav(99)).bytes;
        assert_survives("is not on the card", |devices| devices.card.bytes = card);
    }
}

#[test]
fn each_kind_of_damage_is_named_once_though_the_start_of_the_file_plays() {
    let start = healthy().files[2].extent.start;
    assert_survives("is damaged: the card cannot read it", |devices| {
        devices.card.unreadable = start + 20_000..start + 21_000;
    });
    assert_survives("is damaged: it does not begin as a WAV or MP3 file does", |devices| {
        devices.card.bytes[start] ^= 1;
    });
    let cut = image("03/001.wav", &wav(30_001)[..20_000]).bytes;
    assert_survives("is damaged: it is shorter than its header says", |it| it.card.bytes = cut);
    // Free, reserved, outside the volume, bad, and ended early.
    for link in [0_u16, 1, 0x8000, 0xFFF7, 0xFFFF] {
        assert_survives("is damaged: the card's file system has lost part of it", |devices| {
            devices.card.bytes[FAT + 2 * 7..][..2].copy_from_slice(&link.to_le_bytes());
        });
    }
}

#[test]
fn a_stuck_decoder_is_given_the_file_from_its_start_again() {
    assert_survives("waits for the decoder", |devices| devices.decoder.is_stuck = true);
}

#[test]
fn a_folder_with_no_end_is_given_up() {
    let mut card = healthy();
    // Folder 03 is cluster 3, which comes just before the first file. It now leads to itself.
    let folder = card.files[0].extent.start - 8192;
    card.bytes[folder..][..8192].fill(0xE5);
    card.bytes[FAT + 2 * 3..][..2].copy_from_slice(&[3, 0]);
    let line = "is damaged: the card's file system has lost part of it";
    assert_survives(line, |devices| devices.card.bytes = card.bytes);
}

#[test]
fn an_exhibit_without_the_devices_is_told_so() {
    let config = Config { withheld: Driver::Stream.into(), ..Config::default() };
    let board = config.boot_with(|setup| setup.capsule(StandIn));
    assert_eq!(Player::new(Track { folder: 3, file: 1 }).err(), Some(ErrorCode::NoDevice));
    assert!(board.take_console().contains("the stream driver"));
}

#[test]
fn no_damage_to_the_cards_tables_stops_the_player_from_playing_the_next_card() {
    let card = healthy();
    let folder = card.files[0].extent.start - 8192;
    let root = folder - 8192 - 512 * 32;
    assert_eq!(&card.bytes[root..][..7], b"TOCKADE");
    let places = prop_oneof![
        446..462_usize,
        VOLUME + 11..VOLUME + 40,
        FAT..FAT + 24,
        root..root + 192,
        folder..folder + 256
    ];
    let damage =
        prop::collection::vec((places, prop_oneof![Just(0), Just(0xFF), any::<u8>()]), 1..6);
    player(card.bytes);
    let swap =
        |(at, byte): &mut (usize, u8)| devices::with(|it| mem::swap(&mut it.card.bytes[*at], byte));
    let config = ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    proptest!(config, |(mut damage in damage)| {
        let mut player = Player::new(Track { folder: 3, file: 1 }).unwrap();
        damage.iter_mut().for_each(swap);
        player.round().unwrap();
        damage.iter_mut().rev().for_each(swap);
        prop_assert!(rounds(&mut player).1.pop() == Some(wav(30_001)));
    });
}
