//! The module as a chip sees it.

use tockade_config::Port;

use super::*;
use crate::Change;
use crate::devices::testing::{self, bytes, ms};
use crate::emulator::Input;

const TX: Pin = Port::G.pin(14);
const RX: Pin = Port::G.pin(9);
const PLAY: u8 = 0x0F;
const VOLUME: u8 = 0x06;

struct Rig {
    mp3: Mp3,
    wires: Wires,
    now: Duration,
}

impl Rig {
    /// Its card has 01/001, 01/002 and 02/001, of one, two and three seconds.
    fn cold(module: Mp3Module) -> Self {
        let tracks =
            [(1, 1, 1000), (1, 2, 2000), (2, 1, 3000)].map(|(folder, file, length)| Playing {
                folder,
                file,
                title: "tune".into(),
                since: Duration::ZERO,
                length: ms(length),
                looping: false,
            });
        let settings = settings::Mp3 { volume: 20, module };
        let mp3 = Mp3::new(TX, RX, settings, Deck::with_tracks(tracks.into()));
        let mut rig = Self { mp3, wires: Wires::default(), now: Duration::ZERO };
        rig.mp3.power(rig.now, true, &mut rig.wires);
        rig
    }

    fn ready(module: Mp3Module) -> Self {
        let mut rig = Self::cold(module);
        rig.wait(3300);
        rig.ask(VOLUME, 20);
        rig
    }

    fn send(&mut self, line: &[u8], baud: u32) {
        for &byte in line {
            self.now += self.mp3.port.byte_time();
            self.mp3.sense(self.now, &Signal::Uart { pin: TX, byte, baud }, &mut self.wires);
        }
    }

    /// Gives the code and value of each message that arrives meanwhile.
    fn wait(&mut self, pause_ms: u64) -> Vec<(u8, u16)> {
        self.now += ms(pause_ms);
        self.mp3.wait(self.now, &mut self.wires);
        let arrived = self.wires.inputs.partition_point(|&(at, _)| at <= self.now) / 10 * 10;
        let line = self.wires.inputs.drain(..arrived).map(|(_, input)| match input {
            Input::Uart { pin: RX, byte, baud: BAUD } => byte,
            other => panic!("the module gave {other:?}"),
        });
        let line: Vec<_> = line.collect();
        let frames = line.chunks(10).map(|bytes| frame::decode(bytes).unwrap().unwrap());
        frames.map(|frame| (frame.code, frame.value)).collect()
    }

    fn ask(&mut self, code: u8, value: u16) -> Vec<(u8, u16)> {
        self.send(&frame::encode(code, value), BAUD);
        self.wait(50)
    }

    fn fail(&mut self, fault: &str) {
        testing::fail(&mut self.mp3, self.now, fault, &mut self.wires);
    }

    fn playing(&self) -> Option<String> {
        self.mp3.heard.track.as_ref().map(Playing::number)
    }

    fn complaints(&mut self) -> Vec<String> {
        testing::complaints(&mut self.wires)
    }
}

#[test]
fn it_is_deaf_while_it_starts_then_busy_and_then_ready() {
    for (module, start_ms) in [(Mp3Module::Yx5300, 1500), (Mp3Module::DfPlayer, 3000)] {
        let mut rig = Rig::cold(module);
        assert_eq!(rig.ask(PLAY, 0x0101), []);
        assert_eq!(rig.complaints(), ["it was told to play before it was ready"]);
        assert_eq!(rig.wait(start_ms - 61), []);
        assert_eq!(rig.wait(50), [(READY, 2)]);
        assert_eq!(rig.ask(0x43, 0), [(ERROR, 1)]);
        rig.wait(100);
        assert_eq!(rig.ask(0x43, 0), [(0x43, 30)]);

        assert_eq!((rig.ask(RESET, 0), rig.wait(750)), (vec![], vec![]));
        assert_eq!(rig.wait(300), [(READY, 2)]);
        assert_eq!((rig.ask(SELECT_SOURCE, 2), rig.ask(VOLUME, 1)), (vec![], vec![(ERROR, 1)]));
    }
}

#[test]
fn a_track_plays_by_name_for_its_length_and_ends_under_its_copy_order_index() {
    let mut rig = Rig::ready(Mp3Module::Yx5300);
    rig.wires.changes.clear();
    rig.send(&bytes("7E FF 06 0F 01 01 01 EF"), BAUD);
    let asked = rig.now;
    assert_eq!((rig.wait(99), rig.playing()), (vec![(ACK, 0)], None));
    assert_eq!((rig.wait(1000), rig.playing()), (vec![], Some("01/001".into())));
    assert_eq!((rig.wait(40), rig.playing()), (vec![(TRACK_ENDED, 3)], None));

    rig.wires.changes.retain(|(_, change)| !matches!(change, Change::ToChip { .. }));
    let started = Change::Readings(json!({ "playing": "01/001", "title": "tune" }));
    assert_eq!(
        rig.wires.changes,
        [
            (asked, Change::FromChip { tx: bytes("7E FF 06 0F 01 01 01 EF") }),
            (asked + ms(100), started),
            (asked + ms(1100), Change::Readings(json!({ "playing": null }))),
        ]
    );
    rig.ask(0x03, 1);
    rig.wait(100);
    assert_eq!(rig.playing().unwrap(), "02/001");
    assert_eq!((rig.ask(PLAY, 0x0909), rig.playing()), (vec![(ERROR, 6)], None));
    assert_eq!(rig.complaints(), [""; 0]);
}

#[test]
fn repeat_lasts_until_the_next_track_and_a_pause_puts_off_the_end() {
    let mut rig = Rig::ready(Mp3Module::DfPlayer);
    rig.ask(PLAY, 0x0101);
    rig.ask(0x19, 0);
    assert_eq!(rig.wait(2500), [(TRACK_ENDED, 3); 2]);
    assert!(rig.mp3.heard.track.as_ref().unwrap().looping);

    rig.ask(PLAY, 0x0101);
    rig.wait(500);
    rig.ask(0x0E, 0);
    assert_eq!((rig.wait(5000), rig.ask(0x42, 0)), (vec![], vec![(0x42, 0x0202)]));
    rig.ask(0x0D, 0);
    assert_eq!((rig.wait(450), rig.wait(5000)), (vec![], vec![(TRACK_ENDED, 3)]));
}

#[test]
fn the_two_modules_take_a_folder_to_loop_in_different_bytes() {
    for (module, right, wrong) in [(Mp3Module::Yx5300, 0x0100, 1), (Mp3Module::DfPlayer, 1, 0x0100)]
    {
        let mut rig = Rig::ready(module);
        assert_eq!(rig.ask(0x17, wrong), [(ERROR, 6)]);
        rig.ask(0x17, right);
        assert_eq!(rig.wait(5500), [2, 3, 2].map(|index| (TRACK_ENDED, index)));
    }
}

#[test]
fn queries_are_answered_after_their_ack_and_only_while_awake() {
    let mut rig = Rig::ready(Mp3Module::Yx5300);
    rig.send(&bytes("7E FF 06 48 01 00 00 EF"), BAUD);
    assert_eq!(rig.wait(50), [(ACK, 0), (0x48, 3)]);
    assert_eq!([rig.ask(0x4E, 1), rig.ask(0x4F, 0)], [[(0x4E, 2)], [(0x4F, 2)]]);
    rig.ask(0x0A, 0);
    assert_eq!(rig.ask(0x43, 0), [(ERROR, 2)]);
    rig.ask(WAKE, 0);
    assert_eq!(rig.ask(0x43, 0), [(0x43, 20)]);
}

#[test]
fn what_would_confuse_or_harm_it_draws_a_complaint() {
    let hurried = [frame::encode(VOLUME, 1), frame::encode(VOLUME, 2)].concat();
    for (line, baud, replies, volume, complaint) in [
        (hurried, BAUD, &[][..], 1, "a command came under 10ms after the last, and was lost"),
        (
            bytes("7E FF 06 06 00 00 0F FE E7 EF"),
            BAUD,
            &[(ERROR, 4)],
            20,
            "a frame from the chip has a bad sum",
        ),
        (bytes("7E 00"), BAUD, &[(ERROR, 3)], 20, "the chip sent bytes that make no frame"),
        (
            bytes("7E FF 06 12 00 00 01 EF"),
            BAUD,
            &[(ERROR, 3)],
            20,
            "this module knows no command 12",
        ),
        (bytes("7E FF 06 06 00 00 1F EF"), BAUD, &[], 30, "volume 31 is over 30"),
        (bytes("7E"), 38_400, &[], 20, "the chip sends at 38400 baud, not 9600"),
        (
            bytes("7E FF 06 22 00 15 01 EF"),
            BAUD,
            &[],
            21,
            "it plays at volume 21, over the exhibit's 20",
        ),
    ] {
        let mut rig = Rig::ready(Mp3Module::Yx5300);
        rig.send(&line, baud);
        assert_eq!((rig.wait(200).as_slice(), rig.mp3.volume), (replies, volume), "{complaint}");
        assert_eq!(rig.complaints(), [complaint]);
    }
}

#[test]
fn each_field_fault_shows_on_the_wire() {
    let mut rig = Rig::ready(Mp3Module::Yx5300);
    rig.fail("double-end");
    rig.ask(PLAY, 0x0101);
    assert_eq!(rig.wait(1200), [(TRACK_ENDED, 3); 2]);

    rig.fail("no-acks");
    rig.send(&bytes("7E FF 06 0F 01 02 01 EF"), BAUD);
    assert_eq!((rig.wait(200), rig.playing()), (vec![], Some("02/001".into())));

    rig.fail("no-card");
    assert_eq!((rig.wait(50), rig.playing()), (vec![(CARD_OUT, 2)], None));
    assert_eq!(rig.ask(PLAY, 0x0101), [(ERROR, 1)]);
    rig.fail("no-ready");
    assert_eq!(rig.wait(50), [(CARD_IN, 2)]);
    rig.ask(RESET, 0);
    assert_eq!(rig.wait(2000), [(ERROR, 3)]);

    rig.fail("dead");
    assert_eq!((rig.ask(RESET, 0), rig.wait(5000)), (vec![], vec![]));
    rig.fail("none");
    assert_eq!(rig.wait(2000), [(READY, 2)]);

    rig.ask(VOLUME, 5);
    rig.fail("browned-out");
    assert_eq!((rig.wait(12_000), rig.mp3.volume), (vec![(READY, 2)], 30));

    rig.ask(VOLUME, 5);
    rig.fail("resets");
    assert_eq!(rig.ask(PLAY, 0x0101), []);
    assert_eq!((rig.wait(12_000), rig.mp3.volume), (vec![(READY, 2); 2], 30));
    assert_eq!(rig.complaints(), [""; 0]);
}

impl Rig {
    fn swapped_for(clone: &str) -> Self {
        let mut rig = Self::ready(Mp3Module::Yx5300);
        rig.fail(clone);
        rig.wait(2000);
        rig
    }
}

#[test]
fn a_slow_clone_drops_a_command_that_follows_within_350_ms_and_answers_late() {
    for (pause_ms, volume) in [(349, 5), (350, 6)] {
        let mut rig = Rig::swapped_for("slow");
        rig.send(&frame::encode(VOLUME, 5), BAUD);
        rig.wait(pause_ms);
        rig.ask(VOLUME, 6);
        rig.wait(300);
        assert_eq!((rig.ask(0x43, 0), rig.wait(300)), (vec![], vec![(0x43, volume)]));
        assert_eq!(rig.complaints(), [""; 0]);
    }
}

#[test]
fn a_clone_that_never_answers_plays_all_the_same() {
    let mut rig = Rig::swapped_for("never-answers");
    for (code, value) in [(0x48, 0), (VOLUME, 5), (PLAY, 0x0101)] {
        assert_eq!((rig.ask(code, value), rig.wait(400)), (vec![], vec![]));
    }
    assert_eq!((rig.playing(), rig.wait(2000)), (Some("01/001".into()), vec![]));
}

#[test]
fn a_new_dfplayer_counts_no_files_until_it_has_had_two_other_commands() {
    let mut rig = Rig::swapped_for("zero-files");
    for files in [0, 0, 3] {
        assert_eq!([rig.ask(0x48, 0), rig.ask(0x48, 0)], [[(0x48, files)]; 2]);
        rig.ask(VOLUME, 5);
    }
    rig.ask(RESET, 0);
    rig.wait(2000);
    assert_eq!(rig.ask(0x48, 0), [(0x48, 0)]);
}

#[test]
fn a_track_that_the_card_lacks_is_named_once_even_by_a_clone_that_never_answers() {
    let mut rig = Rig::cold(Mp3Module::Yx5300);
    rig.fail("never-answers");
    for track in [0x0A01, 0x0A01, 0x0102] {
        rig.wait(2000);
        assert_eq!(rig.ask(PLAY, track), []);
    }
    assert_eq!(rig.mp3.report()["sound"]["missing"], json!(["10/001"]));
}
