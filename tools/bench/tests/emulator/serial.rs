//! Every serial port: its pins, senders at the wrong rate, and half-duplex.

use std::time::Duration;

use tockade_bench::emulator::{Input, OneWire, Responder, Signal};
use tockade_config::{Pin, Port};

use crate::firmware::{CYCLES_PER_US, Firmware, op};
use crate::{Run, st, us};

const TX: Pin = Port::D.pin(5);
const RX: Pin = Port::D.pin(6);

fn divider(baud: u32) -> u32 {
    42_000_000 / baud
}

fn usart2(baud: u32) -> Firmware {
    let mut firmware = Firmware::at_full_speed();
    firmware.alternate((TX, 7)).alternate((RX, 7)).enable("USART2");
    firmware.put("USART2.BRR", divider(baud)).write("USART2.CR1", "UE TE RE");
    firmware
}

fn arrives(at_us: u64, byte: u8, baud: u32) -> (Duration, Input) {
    (us(at_us), Input::Uart { pin: RX, byte, baud })
}

/// Each byte that is received from here on, and whether it had a framing error.
fn received(firmware: &mut Firmware, inputs: &[(Duration, Input)]) -> Vec<(u32, bool)> {
    firmware.set("USART2.CR1", "RXNEIE").on_interrupt("USART2");
    firmware.record("USART2.SR").record("USART2.DR").emit(&[op::BX_LR]);
    let records = Run::clean(firmware, inputs).records;
    records.chunks(2).map(|it| (it[1], it[0] & st::bits("USART2.SR", "FE") != 0)).collect()
}

#[test]
fn every_port_talks_on_each_of_its_pins_and_is_deaf_on_the_others() {
    for name in ["USART2", "USART3", "UART4", "UART5", "USART6", "UART7"] {
        let of = |register| format!("{name}.{register}");
        let listeners = st::pins(name, "RX");
        let (baud, noise) = (if name == "USART6" { 200_000 } else { 100_000 }, 0xEE);
        for (tx, &rx) in st::pins(name, "TX").into_iter().zip(&listeners) {
            let mut firmware = Firmware::at_full_speed();
            firmware.alternate(tx).alternate(rx).enable(name).put(&of("BRR"), 420);
            firmware.write(&of("CR1"), "UE TE RE RXNEIE").on_interrupt(name);
            firmware.record(&of("DR")).put(&of("DR"), 0x5A).emit(&[op::BX_LR]);
            let inputs = listeners.iter().map(|&(pin, _)| {
                (us(500), Input::Uart { pin, byte: if pin == rx.0 { 0x42 } else { noise }, baud })
            });
            let run = Run::clean(&mut firmware, &inputs.collect::<Vec<_>>());
            assert_eq!(run.records, [0x42], "{name} on {}", rx.0);
            assert_eq!(run.events[0].signal, Signal::Uart { pin: tx.0, byte: 0x5A, baud });
        }
    }
}

#[test]
fn a_sender_at_another_rate_gives_what_sampling_its_bits_gives() {
    for (byte, baud, expected) in [
        // Each bit is seen twice: 00 11 00 11 00, then 11 00 11 00 11 again from the next fall.
        (0x55, 50_000, &[(0x66, true), (0xE6, false)][..]),
        (0xFF, 25_000, &[(0xF8, false)]),
        (0x00, 25_000, &[(0x00, true)]),
        (0x00, 400_000, &[(0xFE, false)]),
        // Too short for a start bit.
        (0xFF, 400_000, &[]),
    ] {
        assert_eq!(received(&mut usart2(100_000), &[arrives(600, byte, baud)]), expected, "{byte}");
    }
}

#[test]
fn a_fast_senders_bytes_run_together_into_one() {
    let inputs = [arrives(600, 0x00, 200_000), arrives(650, 0xFE, 200_000)];
    assert_eq!(received(&mut usart2(100_000), &inputs), [(0xE8, false)]);
}

#[test]
fn a_new_rate_spoils_the_byte_that_was_arriving_and_holds_from_then_on() {
    let mut firmware = usart2(25_000);
    firmware.put("USART2.DR", 1).wait("USART2.SR", "TC").put("USART2.BRR", divider(100_000));
    firmware.put("USART2.DR", 2);
    let sent = Run::clean(&mut firmware, &[]).events;
    let expected =
        [(1, 25_000), (2, 100_000)].map(|(byte, baud)| Signal::Uart { pin: TX, byte, baud });
    assert_eq!([&sent[0].signal, &sent[1].signal], expected.each_ref());

    let change = sent[0].at.as_micros() as u64;
    let inputs = [arrives(change + 50, 7, 100_000), arrives(change + 150, 8, 100_000)];
    assert_eq!(received(&mut firmware, &inputs), [(7, true), (8, false)]);
}

/// Answers each byte in turn, and notes what it was asked.
struct Key(Vec<Option<u8>>, Vec<OneWire>);

impl Responder for Key {
    fn one_wire(&mut self, frame: OneWire) -> Option<u8> {
        self.1.push(frame);
        self.0.remove(0)
    }
}

fn half_duplex(baud: u32) -> Firmware {
    let mut firmware = usart2(baud);
    firmware.set_pin(RX, "MODER", 0).set("GPIOD.OTYPER", "OT[5]").write("USART2.CR3", "HDSEL");
    firmware
}

#[test]
fn a_single_wire_gives_back_each_byte_as_the_part_leaves_it() {
    let mut firmware = half_duplex(10_000);
    firmware.put("USART2.DR", 0xF0).wait("USART2.SR", "RXNE").record_r1().record("USART2.DR");
    firmware.wait("USART2.SR", "TC").put("USART2.BRR", divider(100_000));
    for byte in [0xFF, 0x00, 0xFF] {
        firmware.put("USART2.DR", byte).wait("USART2.SR", "TC").record_r1().record("USART2.DR");
    }
    let mut key = Key(vec![Some(0xE0), Some(0xFC), Some(0xFF), None], Vec::new());
    let run = Run::answered(&mut firmware, &[], &mut key).without_complaint();

    let [early, done, silent] =
        ["TXE RXNE", "TXE RXNE TC", "TXE TC"].map(|it| st::bits("USART2.SR", it));
    assert_eq!(run.records, [early, 0xE0, done, 0xFC, done, 0x00, silent, 0x00]);
    let asked: Vec<_> = key.1.iter().map(|it| (it.pin, it.byte, it.baud / 1000)).collect();
    assert_eq!(asked, [(TX, 0xF0, 10), (TX, 0xFF, 100), (TX, 0x00, 100), (TX, 0xFF, 100)]);
    assert_eq!((key.1[1].at - key.1[0].at).as_micros(), 1000);
}

#[test]
fn a_port_used_wrongly_draws_a_complaint() {
    let mut hasty = usart2(100_000);
    hasty.put("USART2.DR", 0).spin(50 * CYCLES_PER_US).put("USART2.BRR", 500);
    Run::of(&mut hasty, &[]).complains_only("BRR was changed before TC");
    let mut pushing = half_duplex(100_000);
    pushing.put("GPIOD.OTYPER", 0).put("USART2.DR", 0);
    Run::of(&mut pushing, &[]).complains_only("PD5 is push-pull");
}
