//! A probe, read by a half-duplex serial port.

use tockade_config::Port;

use super::*;
use crate::devices::serial::byte_time;
use crate::devices::testing::{Rig, bytes, ms};

const PIN: Pin = Port::G.pin(14);
const REAL_KEY: [u8; 8] = [0x01, 0x7B, 0x0A, 0x8E, 0xE8, 0x00, 0x00, 0xCE];

impl Rig<Probe> {
    fn touch(&mut self, rom: Option<[u8; 8]>, bounce: Duration) -> &mut Self {
        self.part.touch(self.now, rom, bounce, &mut self.wires);
        self
    }

    fn echo(&mut self, byte: u8, baud: u32) -> Option<u8> {
        let frame = OneWire { at: self.now, node: 0, pin: PIN, byte, baud };
        self.now += byte_time(baud);
        self.part.carry(frame, &mut self.wires)
    }

    fn exchange(&mut self, byte: u8) -> u8 {
        let mut slot = |one| self.echo(if one { 0xFF } else { 0x00 }, 115_200) == Some(0xFF);
        (0..8).map(|bit| u8::from(slot(byte >> bit & 1 != 0)) << bit).sum()
    }

    fn read(&mut self) -> Option<[u8; 8]> {
        self.echo(0xF0, 9600).filter(|&echo| echo != 0xF0)?;
        self.exchange(0x33);
        Some([0xFF; 8].map(|byte| self.exchange(byte)))
    }
}

fn touched() -> Rig<Probe> {
    let mut rig = Rig::new(Probe::new(PIN));
    rig.touch(Some(REAL_KEY), Duration::ZERO);
    rig
}

#[test]
fn a_key_is_read_until_it_is_lifted() {
    let mut rig = touched();
    assert_eq!([rig.read(), rig.read()], [Some(REAL_KEY); 2]);
    assert_eq!(rig.echo(0xF0, 9600), Some(0xE0));
    assert_eq!([rig.exchange(0x33), rig.exchange(0xFF)], [0x33, 0x01]);
    assert_eq!(rig.touch(None, Duration::ZERO).exchange(0xFF), 0xFF);
    assert_eq!((rig.read(), rig.complaints()), (None, vec![]));
}

#[test]
fn a_bouncing_key_reads_wrongly_until_it_settles() {
    let (mut rig, rom) = (touched(), Some(key_rom(0x1235)));
    rig.touch(rom, ms(50));
    assert!((0..5).any(|_| rig.read() != rom));
    assert_eq!((rig.pass(ms(50)).read(), rig.complaints()), (rom, vec![]));
}

#[test]
fn faults_spoil_the_sum_or_the_whole_wire() {
    let read = touched().fail("bad-crc").read().unwrap();
    assert_eq!((&read[..7], read[7]), (&REAL_KEY[..7], 0x4E));
    assert_eq!(touched().fail("shorted").echo(0xF0, 9600), None);
}

#[test]
fn bad_timing_and_unknown_commands_are_named() {
    for (frames, complaint) in [
        (&[(0xF0, 19_200)][..], "no reset, and no slot"),
        (&[(0xFF, 57_600)], "no reset, and no slot"),
        (&[(0x55, 115_200)], "no reset, and no slot"),
        (&[(0x00, 9600), (0xFF, 115_200)], "too soon"),
        (&[(0xFF, 230_400), (0xFF, 230_400)], "too soon"),
    ] {
        let mut rig = touched();
        frames.iter().for_each(|&(byte, baud)| _ = rig.echo(byte, baud));
        assert!(rig.complaints().concat().contains(complaint), "{frames:?}");
    }
    let mut rig = touched();
    rig.echo(0xF0, 9600);
    rig.exchange(0xCC);
    assert_eq!(rig.complaints(), ["it has no command CC"]);
}

#[test]
fn a_made_key_has_its_sum() {
    assert_eq!(key_rom(0x1235)[..], bytes("01 35 12 00 00 00 00 C4"));
}
