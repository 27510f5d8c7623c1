//! Radio pads, as a game sees them through the gamepad driver.

use proptest::prelude::RngExt;
use tockade_abi::Driver::Gamepad;
use tockade_abi::driver::gamepad::{A, READ, Reading, SHOW_SCORES, STICK_X, TILT};
use tockade_abi::settings::XbeeMode::Transparent;
use tockade_abi::{ErrorCode, Reply, settings};
use tockade_capsules_extra::gamepad::{Gamepads, Pad};
use tockade_capsules_extra::radio_pads::{PolledPads, RadioPad, StreamPad};
use tockade_capsules_extra::xbee::{Xbee, tally};
use tockade_harness::{App, Harness, Setup};
use tockade_kernel::{Capsule, Instant, Micros};
use tockade_pad_wire::polled::Seat::{self, Blue, Green};
use tockade_pad_wire::polled::{Message, PRESS_REPEAT_MS};

use crate::module::Module;
use crate::rig::{configured, flood, random, settings, tally, wake_other};

struct Main {
    harness: Harness,
    module: Module,
    game: App,
}

impl Main {
    fn new<C: Capsule<tockade_exhibit::Exhibit> + 'static>(
        baud: u32,
        pad: fn() -> RadioPad,
        link: fn(Xbee<Module>, &'static [&'static RadioPad; 2]) -> C,
    ) -> Self {
        let mut flash = configured(Transparent);
        flash.insert("BD", 3 + (baud / 9600).ilog2());
        let (module, settings) =
            (Module::new(flash), settings::Xbee { baud, ..settings(Transparent) });
        let pads = leak([leak(pad()), leak(pad())]);
        let harness = Setup::new(&module.clock)
            .capsule(link(Xbee::new(module.clone(), settings), pads))
            .capsule(Gamepads::new(leak(pads.map(|pad| pad as &dyn Pad))))
            .apps(&["game", "other"])
            .boot();
        harness.app("other").park();
        harness.advance(200);
        Self { game: harness.app("game"), harness, module }
    }

    fn polled() -> Self {
        Self::polled_at(38_400)
    }

    fn polled_at(baud: u32) -> Self {
        Self::new(baud, RadioPad::polled, |xbee, pads| PolledPads::new(xbee, pads))
    }

    fn stream() -> Self {
        Self::new(38_400, RadioPad::stream, |xbee, pads| StreamPad::new(xbee, pads[0]))
    }

    /// Whose pad has been streaming, at rest.
    fn streaming() -> Self {
        let main = Self::stream();
        (0..5).for_each(|_| main.hear([0x3E]));
        main
    }

    fn read(&self, player: usize) -> Reading {
        match self.game.command(Gamepad, READ, player as u32, 0) {
            Ok(Reply::Two(first, second)) => Reading::from_words([first, second]),
            other => panic!("{other:?} is no reading"),
        }
    }

    /// Returns as the seat's slot begins.
    fn next_poll(&self, seat: Seat) -> Vec<u8> {
        loop {
            self.module.take_sent();
            let has_sent = || self.module.state().sent.len() == 5;
            self.harness.run_until(Micros::from_millis(26), has_sent);
            let poll = self.module.take_sent();
            if poll.len() == 5 && poll[1] >> 6 == seat as u8 {
                return poll;
            }
        }
    }

    fn hear(&self, bytes: impl AsRef<[u8]>) {
        self.module.say(bytes);
        self.harness.advance(5);
    }

    fn answer(&self, from: Seat, tilt: i16, pressed: bool) {
        self.next_poll(from);
        self.hear(Message::Reply { from, tilt, pressed }.encode());
    }

    fn last_input(&self) -> Instant {
        self.harness.context(|context| context.shared.inputs.latest())
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

#[test]
fn a_pad_is_lost_until_it_is_first_heard() {
    let lost = |fitted| Reading { fitted, lost: 1, ..Reading::default() };
    assert_eq!(Main::polled().read(1), lost(STICK_X | TILT | A));
    assert_eq!(Main::stream().read(0), lost(STICK_X | A));
}

#[test]
fn polls_alternate_every_25_ms_from_blue_on_with_nobody_answering() {
    let main = Main::polled();
    main.harness.advance(1500);
    let sent = main.module.state().sent.clone();
    assert!(sent.len() >= 300);
    for (slot, poll) in (0..).zip(sent.chunks(5)) {
        assert_eq!(poll[0].0 - sent[0].0, Micros::from_millis(25 * slot));
        assert_eq!(poll[1].1, [0x90, 0xD0][slot as usize % 2]);
    }
}

#[test]
fn polls_carry_the_foregrounds_scores_capped_until_it_ends() {
    let main = Main::polled();
    main.game.command(Gamepad, SHOW_SCORES, 12, 34).unwrap();
    assert_eq!(main.next_poll(Green), [0xDE, 0xD0, 0xD2, 0x04, 0xAD]);
    main.game.command(Gamepad, SHOW_SCORES, 100, 34).unwrap();
    let other = wake_other(&main.harness);
    assert_eq!(other.command(Gamepad, SHOW_SCORES, 1, 1), Err(ErrorCode::Reserve));
    assert_eq!(main.next_poll(Blue)[2..4], 9934u16.to_le_bytes());
    main.game.crash();
    assert_eq!(main.next_poll(Blue)[2..4], [0, 0]);
}

#[test]
fn tilt_arrives_over_its_whole_range() {
    let main = Main::polled();
    for tilt in [600, -595, 1500, 2047, -2048] {
        main.answer(Blue, tilt, false);
        main.answer(Green, !tilt, false);
        assert_eq!(
            [0, 1].map(|it| main.read(it)).map(|it| (it.x, it.lost)),
            [(tilt, 0), (!tilt, 0)]
        );
    }
}

#[test]
fn a_reply_that_cannot_be_right_is_dropped_and_the_next_is_found() {
    let main = Main::polled();
    // Role 0, type 3, spare bits, the wrong sender, a poll, 13 bits of tilt, a wrong stop.
    let headers = [0x44, 0x24, 0x6C, 0x65, 0x74, 0x90].map(|header| [0xDE, header, 1, 0, 0xAD]);
    let others = [[0xDE, 0x64, 1, 0x10, 0xAD], [0xDE, 0x64, 1, 0, 0xAE]];
    for bad in headers.into_iter().chain(others) {
        main.next_poll(Blue);
        main.hear(bad);
        assert_eq!([main.read(0).lost, main.read(1).lost], [1, 1]);
    }
    main.harness.advance(20);
    assert_eq!(tally(&main.harness, tally::STRAY), 40);
    for cut in 0..5 {
        main.next_poll(Blue);
        main.hear([&[0xDE, 0x68, 9, 0][..cut], &[0xDE, 0x64, cut as u8, 1, 0xAD]].concat());
        assert_eq!((main.read(0).pressed, main.read(0).x), (0, 256 + cut as i16));
    }
}

#[test]
fn a_reply_is_expected_when_it_can_arrive_at_each_rate() {
    for baud in [9600, 19_200, 38_400] {
        let main = Main::polled_at(baud);
        main.next_poll(Blue);
        main.harness.advance(2 + 26 * 10_000 / baud);
        main.module.have_said(&[0xDE, 0x74, 1, 0, 0xAD, 0xDE, 0x64, 0x58, 0x02, 0xAD]);
        main.harness.advance(1);
        assert_eq!([main.read(0).x, main.read(1).x], [600, 0], "at {baud} baud");
    }
}

#[test]
fn a_late_byte_aborts_a_reply() {
    for (gap_ms, x) in [(14, 600), (16, 0)] {
        let main = Main::polled();
        main.next_poll(Blue);
        main.module.have_said(&[0xDE, 0x64, 0x58]);
        main.harness.advance(gap_ms);
        main.hear([0x02, 0xAD]);
        assert_eq!(main.read(0).x, x);
    }
}

#[test]
fn a_polled_pad_is_centred_and_lost_after_500_ms_and_can_come_back() {
    let main = Main::polled();
    let state = || (main.read(0).x, main.read(0).lost);
    main.answer(Blue, 600, false);
    main.harness.advance(500);
    assert_eq!(state(), (600, 0));
    main.harness.advance(21);
    assert_eq!(state(), (0, 1));
    main.answer(Blue, -600, false);
    assert_eq!(state(), (-600, 0));
}

#[test]
fn a_press_within_400_ms_of_the_last_is_ignored() {
    let main = Main::polled();
    let presses = (0..20).filter(|_| {
        main.answer(Green, 0, true);
        main.read(1).pressed == A
    });
    assert_eq!(presses.collect::<Vec<_>>(), [0, 8, 16]);
}

#[test]
fn with_a_fifth_of_packets_lost_a_pad_stays_and_each_press_counts_once() {
    let (main, mut random) = (Main::polled(), random());
    main.answer(Blue, 0, false);
    for _ in 0..100 {
        let (mut presses, mut first_asked) = (0, None);
        for ms in (0..1000).step_by(50) {
            main.next_poll(Blue);
            if random.random_bool(0.8) {
                let pressed = ms - *first_asked.get_or_insert(ms) < PRESS_REPEAT_MS;
                let reply = Message::Reply { from: Blue, tilt: 0, pressed }.encode();
                // Some of those that arrive do so twice.
                main.hear(reply.repeat([0, 1, 1, 1, 2][random.random_range(0..5)]));
            }
            let reading = main.read(0);
            assert_eq!(reading.lost, 0);
            presses += reading.pressed;
        }
        assert_eq!(presses, 1);
    }
}

#[test]
fn the_latest_byte_gives_the_stick_and_fire_in_any_byte_counts() {
    let main = Main::streaming();
    for (bytes, x, held, pressed) in [
        (&[0x00, 0xFD, 0x3E][..], 0, A, A),
        (&[0x7F], 2047, 0, 0),
        (&[0x80, 0x80], -2048, A, A),
        (&[0x80, 0x3E], 0, A, 0),
        (&[], 0, 0, 0),
    ] {
        main.hear(bytes);
        assert_eq!(main.read(0), Reading { x, held, pressed, fitted: STICK_X | A, y: 0, lost: 0 });
    }
}

#[test]
fn a_stream_pad_is_at_rest_and_lost_after_200_ms_but_its_press_is_kept() {
    for (silence_ms, x, held, lost) in [(194, 2047, A, 0), (196, 0, 0, 1)] {
        let main = Main::streaming();
        main.hear([0xFD]);
        main.harness.advance(silence_ms);
        assert_eq!(main.read(0), Reading { x, held, lost, pressed: A, fitted: STICK_X | A, y: 0 });
    }
}

#[test]
fn what_a_pads_search_for_its_radio_puts_on_the_air_is_neither_a_press_nor_a_push() {
    for junk in [&b"+++"[..], &[0xFF; 3], &[0x80, 0x00, 0x80, 0xF8, 0x00, 0xE6]] {
        let main = Main::streaming();
        let before = main.last_input();
        for silence_ms in [30, 110, 110] {
            main.harness.advance(silence_ms);
            main.hear(junk);
            let Reading { x, held, pressed, .. } = main.read(0);
            assert_eq!((x, held, pressed), (0, 0, 0), "{junk:02X?}");
        }
        main.harness.advance(110);
        (0..10).for_each(|_| main.hear([0x3E]));
        assert_eq!((main.read(0).pressed, main.last_input()), (0, before));
    }
}

#[test]
fn a_stream_that_loses_nine_bytes_in_ten_still_carries_a_press() {
    let main = Main::streaming();
    for byte in [0x3E, 0xBE, 0x3E] {
        main.harness.advance(45);
        main.hear([byte]);
    }
    assert_eq!(main.read(0).pressed, A);
}

#[test]
fn a_tap_at_the_very_start_of_a_stream_counts_once_the_stream_has_gone_on() {
    let main = Main::streaming();
    main.harness.advance(70);
    main.hear([0xBE, 0xBE, 0x3E]);
    assert_eq!(main.read(0).pressed, 0);
    (0..4).for_each(|_| main.hear([0x3E]));
    assert_eq!(main.read(0).pressed, A);
}

#[test]
fn tilting_and_pressing_are_input_but_coming_and_going_are_not() {
    let main = Main::polled();
    let is_input = |tilt, pressed| {
        let before = main.last_input();
        (0..4).for_each(|_| main.answer(Blue, tilt, pressed));
        main.last_input() > before
    };
    assert!(!is_input(900, false));
    main.harness.advance(1000);
    assert!(!is_input(900, false));
    assert!(is_input(300, false) && is_input(300, true));
}

#[test]
fn a_tilt_that_jumps_faster_than_hands_can_is_masked_and_one_that_is_rocked_is_not() {
    for (polls_each_way, is_masked) in [(5, false), (1, true)] {
        let main = Main::polled();
        for poll in 0..200 {
            main.answer(Blue, if poll / polls_each_way % 2 == 0 { -700 } else { 700 }, false);
            main.read(0);
        }
        assert_eq!(main.read(0).x == 0, is_masked);
    }
}

#[test]
fn after_a_megabyte_of_noise_the_next_reply_is_understood() {
    let main = Main::polled();
    flood(&main.harness, &main.module, || assert_eq!(main.read(0).lost, 1));
    main.answer(Green, -595, true);
    assert_eq!((main.read(1).pressed, main.read(1).x), (A, -595));
}

#[test]
fn after_a_megabyte_of_noise_the_next_stream_byte_is_understood() {
    let main = Main::stream();
    flood(&main.harness, &main.module, || {});
    (0..5).for_each(|_| main.hear([0x00]));
    main.read(0);
    main.hear([0x80]);
    assert_eq!(main.read(0).pressed, A);
    // The noise shook the stick as a loose wiper would, so the stick is masked until it has settled.
    (0..420).for_each(|_| main.hear([0x00]));
    assert_eq!(main.read(0).x, -2048);
}

#[test]
fn a_pad_that_stays_silent_is_reported_once_unless_the_main_radio_is_to_blame() {
    let unheard = |pad| format!("{pad}: not heard; check the pad's power, its radio and its range");
    let main = Main::stream();
    main.harness.advance(9000);
    assert_eq!(main.harness.take_device_news(), [""; 0]);
    main.harness.advance(60_000);
    assert_eq!(main.harness.take_device_news(), [unheard("radio-pad")]);
    (0..5).for_each(|_| main.hear([0x3E]));
    assert_eq!(main.harness.take_device_news(), ["radio-pad: working again"]);

    main.module.state().is_dead = true;
    main.harness.advance(60_000);
    let notices = main.harness.take_device_news();
    assert!(
        matches!(&notices[..], [line] if line.starts_with("xbee: not answering")),
        "{notices:?}"
    );

    let main = Main::polled();
    main.harness.advance(11_000);
    assert_eq!(main.harness.take_device_news(), ["radio-pad 1", "radio-pad 2"].map(unheard));
}
