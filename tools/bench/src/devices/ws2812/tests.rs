//! Two LEDs, fed by SPI with four bits for each of theirs.

use tockade_config::Port;

use super::*;
use crate::devices::testing::{Rig, bytes, ms, us};

const PIN: Pin = Port::B.pin(5);
const BIT_NS: f64 = 300.0;

fn strip() -> Rig<Ws2812> {
    Rig::new(Ws2812::new(PIN, settings::Ws2812 { leds: 2, limit_ma: 62 }))
}

fn encode(grb: &str) -> Vec<u8> {
    let pair = |bits: u8| [0x88, 0x8E, 0xE8, 0xEE][usize::from(bits & 3)];
    bytes(grb).into_iter().flat_map(|byte| [6, 4, 2, 0].map(|shift| pair(byte >> shift))).collect()
}

fn send(rig: &mut Rig<Ws2812>, bit_ns: f64, bytes: Vec<u8>) -> &mut Rig<Ws2812> {
    let burst = Burst { clock: None, data: PIN, mode: 0, start: rig.now, bit_ns, bytes };
    rig.pass(burst.end() - burst.start).sense(Signal::Spi(burst))
}

#[test]
fn it_takes_green_first_and_shows_nothing_until_the_latch() {
    let mut rig = strip();
    send(&mut rig, BIT_NS, encode("010203"));
    send(&mut rig, BIT_NS, encode("0000FF"));
    assert_eq!(send(&mut rig, BIT_NS, vec![0; 115]).part.colours, [[0; 3]; 2]);
    assert_eq!(send(&mut rig, BIT_NS, vec![0; 2]).part.colours, [[2, 1, 3], [0, 0, 255]]);
    let change =
        crate::Change::Readings(json!({ "colours": "1 x #020103, 1 x #0000FF", "milliamps": 23 }));
    assert_eq!(rig.wires.changes, [(rig.now, change)]);
    assert_eq!(rig.complaints(), [""; 0]);
}

#[test]
fn a_bad_frame_is_named() {
    for (bit_ns, bytes, complaint) in [
        (BIT_NS, encode("FFFFFF 000000"), ""),
        (BIT_NS, encode("FFFFFF 000001"), "it draws over 62 mA"),
        (BIT_NS, encode("0000"), "a frame ends in the middle of an LED"),
        (BIT_NS, encode("000000 000000 000000"), "a frame is longer than the strip"),
        (BIT_NS, vec![0xAA; 6], "its bits come too fast"),
        (BIT_NS, vec![0x01], "its wire idles high"),
        (600.0, encode("000000"), "a pulse is neither a 0 nor a 1"),
    ] {
        assert_eq!(send(&mut strip(), bit_ns, bytes).pass(ms(20)).complaints().concat(), complaint);
    }
}

#[test]
fn a_gap_must_be_too_short_or_too_long_to_be_in_doubt() {
    for (gap_us, complaints) in [(3, 0), (6, 1), (270, 1), (290, 0)] {
        let mut rig = strip();
        send(&mut rig, BIT_NS, encode("010101")).pass(us(gap_us));
        send(&mut rig, BIT_NS, encode("020202")).pass(ms(20));
        assert_eq!(rig.complaints().len(), complaints, "{gap_us} us");
        assert_eq!(rig.part.colours[0], [if gap_us > 280 { 2 } else { 1 }; 3]);
    }
}

#[test]
fn a_frame_that_a_reset_cuts_is_forgiven() {
    let mut rig = strip();
    send(&mut rig, BIT_NS, encode("010101 02"))
        .sense(Signal::Reset(crate::emulator::ResetCause::Requested))
        .pass(ms(20));
    assert_eq!((rig.complaints(), rig.part.colours), (vec![], vec![[1; 3], [0; 3]]));
}

#[test]
fn a_dead_led_cuts_off_the_rest_and_a_frame_cures_a_scramble() {
    let mut rig = strip();
    let scrambled = rig.fail("scrambled").part.colours[1];
    assert_ne!(scrambled, [0; 3]);
    send(rig.fail("dead-led"), BIT_NS, encode("010101 020202")).pass(ms(20));
    assert_eq!(rig.part.colours, [[1; 3], scrambled]);
}

#[test]
fn a_strip_that_is_left_without_frames_is_complained_of_once() {
    for (grb, patience_ms) in [("010101 000000", 1000), ("000000 000000", 3000)] {
        let mut rig = strip();
        send(&mut rig, BIT_NS, [encode(grb), vec![0; 120]].concat());
        assert_eq!(rig.pass(ms(patience_ms)).complaints(), [""; 0]);
        let complaint = "it is left unrefreshed, so noise could scramble it for good";
        assert_eq!(rig.pass(ms(1)).pass(ms(5000)).complaints(), [complaint]);
    }
}

#[test]
fn a_scrambled_strip_may_be_over_its_limit_for_a_second_unless_the_chip_was_made_to_hang() {
    let limited = || Rig::new(Ws2812::new(PIN, settings::Ws2812 { leds: 20, limit_ma: 62 }));
    let mut rig = limited();
    assert_eq!(rig.fail("scrambled").pass(ms(1000)).complaints(), [""; 0]);
    assert_eq!(rig.pass(ms(1)).complaints(), ["it is left drawing over 62 mA"]);

    let mut rig = limited();
    rig.fail("scrambled").part.excuse_chip();
    assert_eq!(rig.pass(ms(8000)).complaints(), [""; 0]);
    rig.sense(Signal::Reset(crate::emulator::ResetCause::Watchdog));
    assert_eq!(rig.pass(ms(1001)).complaints().len(), 1);
}
