//! Two modules, driven as the datasheet says and as it does not.

use tockade_abi::settings;
use tockade_config::{Pin, Port};

use super::*;
use crate::devices::testing::{Rig, bytes, us};
use crate::emulator::PortState;

const DATA: Pin = Port::B.pin(15);
const CLOCK: Pin = Port::D.pin(3);

fn chain() -> Rig<Max7219> {
    let settings = settings::Max7219 { modules: 2, brightness: 7 };
    let load = Port::D.pin(0);
    Rig::new(Max7219::new(&kinds::Max7219 { spi: 2, data: DATA, clock: CLOCK, load, settings }))
}

fn load(high: u16) -> Signal {
    Signal::Port(PortState { port: Port::D, driven: 1, high })
}

fn burst(start: Duration, text: &str) -> Burst {
    Burst { clock: Some(CLOCK), data: DATA, mode: 0, start, bit_ns: 400.0, bytes: bytes(text) }
}

fn send(rig: &mut Rig<Max7219>, text: &str) {
    let burst = burst(rig.now, text);
    rig.sense(load(0)).pass(us(50)).sense(Signal::Spi(burst)).sense(load(1)).pass(PERSISTENCE);
}

fn set_up(rig: &mut Rig<Max7219>) {
    let rows = (1..=8).map(|row| format!("0{row}00"));
    for word in ["0F00", "0B07", "0900", "0A07"].map(String::from).into_iter().chain(rows) {
        send(rig, &word.repeat(2));
    }
    send(rig, "0C01 0C01");
}

fn lit(rig: &Rig<Max7219>) -> Vec<(usize, usize)> {
    let pixels = rig.part.picture.pixels().iter().enumerate();
    pixels.filter(|(_, it)| it[0] != 0).map(|(index, _)| (index % 16, index / 16)).collect()
}

#[test]
fn the_first_word_is_leftmost_and_register_one_is_the_top_row() {
    let mut rig = chain();
    set_up(&mut rig);
    send(&mut rig, "0180 0801");
    send(&mut rig, "0000 0240");
    assert_eq!(lit(&rig), [(0, 0), (9, 1), (15, 7)]);
    assert_eq!(rig.complaints(), [""; 0]);
    assert_eq!(lit(rig.power(false)), []);
}

#[test]
fn it_powers_up_dark_and_full_of_junk() {
    let mut rig = chain();
    send(&mut rig, "0B07 0B07");
    assert_eq!(lit(&rig), []);
    send(&mut rig, "0C01 0000");
    assert!((16..48).contains(&lit(&rig).len()));
    assert_eq!(rig.complaints(), ["it is switched on over junk"]);
}

#[test]
fn bad_words_and_part_loads_are_named() {
    for (words, complaint) in [
        ("0A08 0000", "brighter"),
        ("0B02 0000", "overloads"),
        ("09FF 0000", "decode"),
        ("0D00 0000", "no register"),
        ("0100", "after 2 bytes, not 4"),
    ] {
        let mut rig = chain();
        set_up(&mut rig);
        send(&mut rig, words);
        assert!(rig.complaints().concat().contains(complaint), "{words}");
    }
}

#[test]
fn bad_timing_is_named() {
    let good = burst(us(10), "00");
    for (burst, complaint) in [
        (Burst { mode: 1, ..good.clone() }, "clock rises"),
        (Burst { bit_ns: 95.0, ..good.clone() }, "10 MHz"),
        (Burst { start: us(9), ..good }, "on its way"),
    ] {
        let mut rig = chain();
        rig.pass(us(10)).sense(load(1)).pass(us(10)).sense(Signal::Spi(burst));
        assert!(rig.complaints().concat().contains(complaint), "{complaint}");
    }
}

#[test]
fn a_fault_lasts_until_the_settings_are_written_again() {
    for (fault, count) in [("browned-out", 0), ("test-mode", 128)] {
        let mut rig = chain();
        set_up(&mut rig);
        send(rig.fail(fault), "0180 0000");
        assert_eq!(lit(&rig).len(), count);
        send(&mut rig, "0C01 0C01");
        set_up(&mut rig);
        send(&mut rig, "0180 0000");
        assert_eq!((lit(&rig), rig.complaints()), (vec![(0, 0)], vec![]));
    }
}
