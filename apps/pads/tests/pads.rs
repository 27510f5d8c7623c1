//! Both pads' decisions, on a clock that is about to wrap.

use pads::polled::{Controller, Polled};
use pads::stream::{PERIOD, byte_for, latest_beat};
use tockade_pad_wire::polled::{Message, Seat};
use tockade_platform::gamepad::{A, B, Reading};

const POLL_BLUE: [u8; 5] = [0xDE, 0x90, 0xD2, 0x04, 0xAD];
const POLL_GREEN: [u8; 5] = [0xDE, 0xD0, 0xD2, 0x04, 0xAD];

fn at(ms: u32) -> u32 {
    (ms * 16).wrapping_sub(1600)
}

fn hear(pad: &mut Controller, bytes: &[u8], ms: u32) -> Vec<Polled> {
    bytes.iter().filter_map(|&byte| pad.hear(byte, at(ms))).collect()
}

/// The tilt and the press in Blue's reply to a poll.
fn ask(pad: &mut Controller, ms: u32, was_pressed: bool) -> (i16, bool) {
    assert!(hear(pad, &POLL_BLUE, ms)[0].is_mine);
    match Message::decode(pad.reply(was_pressed)) {
        Some(Message::Reply { from: Seat::Blue, tilt, pressed }) => (tilt, pressed),
        other => panic!("{other:?} is not Blue's reply"),
    }
}

#[test]
fn only_its_own_polls_are_a_pads_to_answer() {
    let air = [POLL_BLUE, [0xDE, 0x64, 0x58, 0x02, 0xAD], POLL_GREEN].concat();
    for (seat, expected) in [(Seat::Blue, [true, false]), (Seat::Green, [false, true])] {
        let polls = hear(&mut Controller::new(seat), &air, 0);
        assert_eq!(polls.iter().map(|poll| poll.is_mine).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_late_byte_aborts_a_poll() {
    for (gap_ms, polls) in [(15, 1), (16, 0)] {
        let mut pad = Controller::new(Seat::Blue);
        hear(&mut pad, &POLL_BLUE[..3], 90);
        assert_eq!(hear(&mut pad, &POLL_BLUE[3..], 90 + gap_ms).len(), polls);
        assert_eq!(hear(&mut pad, &POLL_BLUE, 110).len(), 1);
    }
}

#[test]
fn the_scores_are_drawn_only_when_they_change() {
    let air = [POLL_BLUE, POLL_GREEN, [0xDE, 0x90, 0x05, 0x00, 0xAD]].concat();
    let polls = hear(&mut Controller::new(Seat::Blue), &air, 0);
    let drawn: Vec<_> = polls.iter().map(|poll| poll.redraw.map(u32::to_le_bytes)).collect();
    assert_eq!(drawn, [Some([0x06, 0x5B, 0x4F, 0x66]), None, Some([0x3F, 0x3F, 0x3F, 0x6D])]);
}

#[test]
fn the_latest_tilt_goes_out_until_the_sensor_has_been_dead_for_a_while() {
    let mut pad = Controller::new(Seat::Blue);
    assert_eq!(ask(&mut pad, 0, false), (0, false));
    pad.sense(600);
    pad.sense(-70_000);
    assert_eq!(ask(&mut pad, 250, false), (-2048, false));
    assert_eq!(ask(&mut pad, 300, true), (0, true));
}

#[test]
fn a_press_is_repeated_for_a_while_and_another_within_400_ms_is_ignored() {
    let mut pad = Controller::new(Seat::Blue);
    let replies: String = (0..20)
        .map(|poll| ask(&mut pad, poll * 50, [1, 4, 8, 9].contains(&poll)).1)
        .map(|pressed| if pressed { '#' } else { '.' })
        .collect();
    assert_eq!(replies, ".#######.#######....");
}

#[test]
fn a_press_does_not_come_round_again_with_the_clock() {
    let mut pad = Controller::new(Seat::Blue);
    let pressed = [(0, true), (1000, false), (0, false)].map(|(ms, it)| ask(&mut pad, ms, it).1);
    assert_eq!(pressed, [true, false, false]);
}

#[test]
fn the_stream_carries_a_held_button_and_a_tap_alike() {
    let byte = |x, held, pressed| byte_for(Reading { x, held, pressed, ..Reading::default() });
    assert_eq!([byte(0, B, B), byte(2047, A, 0), byte(-2048, 0, A)], [0x3E, 0xFD, 0x80]);
}

#[test]
fn the_stream_neither_drifts_nor_hurries_to_catch_up() {
    let due = u32::MAX - 10;
    assert_eq!(latest_beat(due, due.wrapping_add(PERIOD - 1)), due);
    assert_eq!(
        latest_beat(due, due.wrapping_add(100 * PERIOD + 7)),
        due.wrapping_add(100 * PERIOD)
    );
}
