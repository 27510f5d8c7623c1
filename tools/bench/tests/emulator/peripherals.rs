//! The timer, serial port, pins and ADC, used rightly.

use std::time::Duration;

use tockade_bench::emulator::{Input, Level, Signal};
use tockade_config::nucleo::{CONSOLE_RX, CONSOLE_TX};
use tockade_config::{Pin, Port};

use crate::firmware::{CYCLES_PER_US, Firmware, op};
use crate::{Run, st, us};

/// TIM2 counting microseconds, if the core is at full speed.
pub fn start_clock(firmware: &mut Firmware) -> &mut Firmware {
    firmware.enable("TIM2").put("TIM2.PSC", 83).new_block();
    firmware.write("TIM2.EGR", "UG").write("TIM2.CR1", "CEN")
}

/// USART3 at 115200 baud, if the core is at full speed.
pub fn start_console(firmware: &mut Firmware) -> &mut Firmware {
    for signal in ["TX", "RX"] {
        let pins = st::pins("USART3", signal);
        firmware.alternate(pins.into_iter().find(|(pin, _)| pin.port == Port::D).unwrap());
    }
    firmware.enable("USART3").put("USART3.BRR", 365).write("USART3.CR1", "UE TE RE")
}

pub fn typed(at_us: u64, byte: u8) -> (Duration, Input) {
    (us(at_us), Input::Uart { pin: CONSOLE_RX, byte, baud: 115_200 })
}

pub fn start_adc<'a>(firmware: &'a mut Firmware, adc: &str) -> &'a mut Firmware {
    firmware.enable(adc).write("ADC123_COMMON.CCR", "ADCPRE=1");
    firmware.write(&format!("{adc}.CR2"), "ADON").spin(3 * CYCLES_PER_US)
}

pub fn convert<'a>(firmware: &'a mut Firmware, adc: &str, channel: u16) -> &'a mut Firmware {
    firmware.write(&format!("{adc}.SQR3"), &format!("SQ[0]={channel}"));
    firmware.set(&format!("{adc}.CR2"), "SWSTART").wait(&format!("{adc}.SR"), "EOC");
    firmware.record(&format!("{adc}.DR"))
}

fn sent(run: &Run) -> Vec<(Duration, u8, u32)> {
    let bytes = run.events.iter().filter_map(|event| match event.signal {
        Signal::Uart { pin: CONSOLE_TX, byte, baud } => Some((event.at, byte, baud)),
        _ => None,
    });
    bytes.collect()
}

#[test]
fn a_timer_counts_at_the_rate_that_the_clock_tree_gives() {
    for (mut firmware, counts) in [(Firmware::at_full_speed(), 20), (Firmware::new(), 40)] {
        start_clock(&mut firmware).spin(20 * CYCLES_PER_US + 40).record("TIM2.CNT");
        assert_eq!(Run::clean(&mut firmware, &[]).records, [counts]);
    }
}

#[test]
fn a_prescaler_waits_for_an_update() {
    let mut firmware = Firmware::at_full_speed();
    firmware.enable("TIM2").put("TIM2.PSC", 83).new_block().write("TIM2.CR1", "CEN");
    firmware.spin(2000).record("TIM2.CNT");
    assert_eq!(Run::clean(&mut firmware, &[]).records[0] / 10, 100);
}

#[test]
fn a_compare_interrupts_on_time_even_across_the_wrap() {
    for (from, to) in [(0, 1234), (u32::MAX - 500, 700), (u32::MAX - 500, 0)] {
        let mut firmware = Firmware::at_full_speed();
        start_clock(&mut firmware).put("TIM2.CNT", from).put("TIM2.CCR[0]", to);
        firmware.put("TIM2.SR", 0).write("TIM2.DIER", "CCIE[0]").on_interrupt("TIM2");
        firmware.record("TIM2.CNT").put("TIM2.SR", 0).emit(&[op::BX_LR]);
        assert_eq!(Run::clean(&mut firmware, &[]).records, [to]);
    }
}

#[test]
fn a_compare_that_has_slipped_by_interrupts_only_when_forced() {
    for (event, interrupts) in [("", 0), ("CCG[0]", 1)] {
        let mut firmware = Firmware::at_full_speed();
        start_clock(&mut firmware).put("TIM2.CNT", 100).put("TIM2.CCR[0]", 99).put("TIM2.SR", 0);
        firmware.write("TIM2.DIER", "CCIE[0]").write("TIM2.EGR", event).on_interrupt("TIM2");
        firmware.record("TIM2.CNT").put("TIM2.SR", 0).emit(&[op::BX_LR]);
        assert_eq!(Run::clean(&mut firmware, &[]).records.len(), interrupts);
    }
}

#[test]
fn each_advanced_timer_has_its_own_interrupts() {
    for (timer, enable, interrupt, count) in [
        ("TIM1", "UIE", "TIM1_UP_TIM10", 0),
        ("TIM1", "CCIE[3]", "TIM1_CC", 7),
        ("TIM8", "UIE", "TIM8_UP_TIM13", 0),
        ("TIM8", "CCIE[3]", "TIM8_CC", 7),
    ] {
        let of = |register| format!("{timer}.{register}");
        let mut firmware = Firmware::at_full_speed();
        firmware.enable(timer).put(&of("PSC"), 16_799).put(&of("ARR"), 19).put(&of("CCR[3]"), 7);
        firmware.write(&of("CR1"), "URS").write(&of("EGR"), "UG").write(&of("DIER"), enable);
        firmware.set(&of("CR1"), "CEN").on_interrupt(interrupt);
        firmware.record(&of("CNT")).put(&of("SR"), 0).emit(&[op::BX_LR]);
        let periods = if count == 0 { 2 } else { 3 };
        assert_eq!(Run::clean(&mut firmware, &[]).records, vec![count; periods], "{interrupt}");
    }
}

#[test]
fn bytes_leave_at_the_baud_rate_that_the_clock_tree_gives() {
    for (mut firmware, baud) in [(Firmware::at_full_speed(), 115_068), (Firmware::new(), 43_836)] {
        start_console(&mut firmware);
        for byte in *b"abc" {
            firmware.wait("USART3.SR", "TXE").put("USART3.DR", byte.into());
        }
        let sent = sent(&Run::clean(&mut firmware, &[]));
        assert_eq!(
            sent.iter().map(|it| (it.1, it.2)).collect::<Vec<_>>(),
            b"abc".map(|it| (it, baud))
        );
        let two_bytes = (sent[2].0 - sent[0].0).as_secs_f64();
        assert!((two_bytes * f64::from(baud) - 20.0).abs() < 0.001);
    }
}

#[test]
fn a_byte_arrives_at_its_exact_time() {
    let mut firmware = Firmware::at_full_speed();
    start_clock(start_console(&mut firmware)).set("USART3.CR1", "RXNEIE").on_interrupt("USART3");
    firmware.record("TIM2.CNT").record("USART3.DR").emit(&[op::BX_LR]);
    let records = Run::clean(&mut firmware, &[typed(1000, b'x'), typed(3217, b'y')]).records;
    assert_eq!(records[1..], [b'x'.into(), records[0] + 2217, b'y'.into()]);
}

#[test]
fn a_byte_on_top_of_an_unread_one_is_an_overrun() {
    let mut firmware = Firmware::at_full_speed();
    start_console(&mut firmware).wait("USART3.SR", "ORE").record("USART3.DR").record("USART3.SR");
    let run = Run::clean(&mut firmware, &[typed(100, b'x'), typed(187, b'y')]);
    assert_eq!(run.records, [b'x'.into(), st::bits("USART3.SR", "TXE TC")]);
}

#[test]
fn an_open_input_follows_its_pull_and_a_driven_one_does_not() {
    let mut firmware = Firmware::new();
    let wiring = [(1, Level::Open), (2, Level::Open), (1, Level::Low), (2, Level::High)];
    let mut inputs = Vec::new();
    for (number, (pull, level)) in (0..).zip(wiring) {
        firmware.set_pin(Port::F.pin(number), "PUPDR", pull);
        inputs.push((us(0), Input::Pin { pin: Port::F.pin(number), level }));
    }
    firmware.record("GPIOF.IDR").spin(32_000).record("GPIOF.IDR");
    assert_eq!(Run::clean(&mut firmware, &inputs).records, [0b1001; 2]);
}

#[test]
fn every_port_reports_its_outputs() {
    for port in Port::ALL {
        let mut firmware = Firmware::new();
        firmware.set_pin(port.pin(1), "MODER", 1).write(&format!("GPIO{port}.BSRR"), "BS[1] BS[0]");
        firmware.set(&format!("GPIO{port}.OTYPER"), "OT[1]");
        let events = Run::clean(&mut firmware, &[]).events;
        let levels = events.iter().map(|event| match event.signal {
            Signal::Port(state) if state.port == port => [state.level(0), state.level(1)],
            _ => panic!("{event:?}"),
        });
        let expected = [Level::Low, Level::High, Level::Open].map(|level| [Level::Open, level]);
        assert_eq!(levels.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn every_adc_channel_reads_its_own_pin() {
    let counts = |pin: Pin| 1 + 16 * pin.port.index() as u16 + u16::from(pin.number);
    let inputs = Pin::all().map(|pin| (us(0), Input::Analog { pin, counts: counts(pin) }));
    let (mut firmware, mut expected) = (Firmware::at_full_speed(), Vec::new());
    for adc in ["ADC1", "ADC3"] {
        start_adc(&mut firmware, adc);
        for channel in 0..16 {
            let (pin, _) = st::pins(adc, &format!("IN{channel}"))[0];
            convert(firmware.set_pin(pin, "MODER", 3), adc, channel);
            expected.push(u32::from(counts(pin)));
        }
    }
    assert_eq!(Run::clean(&mut firmware, &inputs.collect::<Vec<_>>()).records, expected);
}

#[test]
fn a_conversion_takes_its_sampling_time_and_twelve_clocks() {
    let mut firmware = Firmware::at_full_speed();
    start_adc(&mut firmware, "ADC1").set_pin(Port::A.pin(3), "MODER", 3);
    convert(start_clock(firmware.write("ADC1.SMPR2", "SMP[3]=7")), "ADC1", 3).record("TIM2.CNT");
    assert_eq!(Run::clean(&mut firmware, &[]).records[1], (480 + 12) / 21);
}
