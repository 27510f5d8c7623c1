//! Timers' outputs, and every way of deforming a pulse.

use std::time::Duration;

use tockade_bench::emulator::{Input, Level, Signal, Wave};
use tockade_config::{Pin, Port};

use crate::firmware::{CYCLES_PER_US, Firmware, op};
use crate::{Run, st, us};

const PIN: Pin = Port::D.pin(12);
const AIRCR: u32 = 0xE000_ED0C;

/// Counts microseconds to 1000, with a preloaded compare of 300, from the end of this code.
fn pulsing(timer: &str, channel: usize, pin: (Pin, u8)) -> Firmware {
    let of = |register: &str| format!("{timer}.{register}");
    let advanced = matches!(timer, "TIM1" | "TIM8");
    let mut firmware = Firmware::at_full_speed();
    firmware.enable(timer).put(&of("PSC"), if advanced { 167 } else { 83 }).put(&of("ARR"), 999);
    let (mode, half) = (of(&format!("CCMR_Output[{}]", channel / 2)), channel % 2);
    firmware.write(&mode, &format!("OCM[{half}]=6 OCPE[{half}]")).write(&of("EGR"), "UG");
    if advanced {
        firmware.write(&of("BDTR"), "MOE");
    }
    firmware.write(&of("CCER"), &format!("CCE[{channel}]")).alternate(pin);
    firmware.put(&of(&format!("CCR[{channel}]")), 300).new_block();
    firmware.write(&of("CR1"), "CEN").write(&of("EGR"), "UG");
    firmware
}

/// TIM4's first channel, some microseconds after its first pulse rose.
fn after(micros: u32) -> Firmware {
    let mut firmware = pulsing("TIM4", 0, (PIN, 2));
    firmware.spin(micros * CYCLES_PER_US + 10);
    firmware
}

/// What follows the start of the pulses, in microseconds from then.
fn story(run: &Run) -> Vec<String> {
    let begins = |signal: &Signal| matches!(signal, Signal::Pwm { wave: Wave::Pulses { .. }, .. });
    let mut events = run.events.iter().skip_while(|event| !begins(&event.signal));
    let origin = events.next().unwrap().at;
    let since = |time: Duration| (time - origin).as_micros();
    let lines = events.filter_map(|event| {
        let what = match event.signal {
            Signal::Pwm { wave: Wave::Steady(level), .. } => format!("{level:?}"),
            Signal::Pwm { wave: Wave::Pulses { first, period, high }, .. } => {
                format!("{} of {} from {}", high.as_micros(), period.as_micros(), since(first))
            }
            Signal::OddPulse { high, .. } => format!("odd {}", high.as_micros()),
            _ => return None,
        };
        Some(format!("{}: {what}", since(event.at)))
    });
    lines.collect()
}

#[track_caller]
fn tells(firmware: &mut Firmware, expected: &[&str]) {
    assert_eq!(story(&Run::clean(firmware, &[])), expected);
}

#[test]
fn every_channel_pulses_on_each_of_its_pins_and_says_so_once() {
    for timer in ["TIM1", "TIM3", "TIM4", "TIM8"] {
        for channel in 0..4 {
            for (pin, function) in st::pins(timer, &format!("CH{}", channel + 1)) {
                let events = Run::clean(&mut pulsing(timer, channel, (pin, function)), &[]).events;
                let first = events.last().unwrap().at;
                let waves = [
                    Wave::Steady(Level::Low),
                    Wave::Pulses { first, period: us(1000), high: us(300) },
                ];
                let signals: Vec<_> = events.into_iter().map(|event| event.signal).collect();
                assert_eq!(signals, waves.map(|wave| Signal::Pwm { pin, wave }));
            }
        }
    }
}

#[test]
fn the_general_timers_have_their_own_interrupts() {
    for timer in ["TIM3", "TIM4"] {
        let of = |register| format!("{timer}.{register}");
        let mut firmware = pulsing(timer, 0, st::pins(timer, "CH1")[0]);
        firmware.put(&of("SR"), 0).write(&of("DIER"), "CCIE[0]").on_interrupt(timer);
        firmware.record(&of("CNT")).put(&of("SR"), 0).emit(&[op::BX_LR]);
        assert_eq!(Run::clean(&mut firmware, &[]).records, [300; 5]);
    }
}

#[test]
fn a_preloaded_compare_waits_for_the_next_period() {
    tells(after(1100).put("TIM4.CCR[0]", 50), &["2000: 50 of 1000 from 2000"]);
    tells(after(100).put("TIM4.CCR[0]", 0), &["1000: Low"]);
    tells(after(100).put("TIM4.CCR[0]", 300), &[]);
    let mut full = after(100);
    full.put("TIM4.CCR[0]", 1000).spin(1000 * CYCLES_PER_US).put("TIM4.CCR[0]", 200);
    tells(&mut full, &["1000: High", "2000: 200 of 1000 from 2000", "2200: odd 1200"]);
}

#[test]
fn an_unbuffered_compare_cuts_stretches_or_doubles_the_pulse() {
    for (at, compare, expected) in [
        (100, 50, &["100: odd 100", "100: 50 of 1000 from 1000"][..]),
        (100, 600, &["100: 600 of 1000 from 1000", "600: odd 600"]),
        (400, 600, &["400: 600 of 1000 from 1000", "600: odd 199"]),
        (700, 600, &["700: 600 of 1000 from 1000"]),
    ] {
        tells(
            after(at).set("TIM4.CCMR_Output[0]", "OCPE[0]=0").put("TIM4.CCR[0]", compare),
            expected,
        );
    }
}

#[test]
fn whatever_else_interferes_with_a_pulse_shows() {
    let released = &["1100: odd 100", "1100: Open"][..];
    for (register, field, expected) in [
        ("TIM4.CCER", "CCE[0]=0", released),
        ("GPIOD.MODER", "MODER[12]=0", released),
        ("GPIOD.AFR[1]", "AFR[4]=3", released),
        ("RCC.APB1RSTR", "TIM4RST", released),
        ("RCC.AHB1RSTR", "GPIODRST", released),
        ("TIM4.CR1", "CEN=0", &["1100: High"]),
        ("RCC.APB1ENR", "TIM4EN=0", &["1100: High"]),
        ("TIM4.CCMR_Output[0]", "OCM[0]=0", &["1100: High"]),
        ("TIM4.CCMR_Output[0]", "OCM[0]=4", &["1100: odd 100", "1100: Low"]),
        ("TIM4.CCER", "CCP[0]", &["1100: odd 100", "1100: 700 of 1000 from 1300"]),
        ("TIM4.EGR", "UG", &["1100: 300 of 1000 from 1100", "1400: odd 400"]),
    ] {
        assert_eq!(story(&Run::clean(after(1100).set(register, field), &[])), expected, "{field}");
    }
    tells(after(1500).set("TIM4.CR1", "CEN=0"), &["1500: Low"]);
    tells(after(1500).set("TIM4.CCER", "CCE[0]=0"), &["1500: Open"]);
}

#[test]
fn a_reset_or_a_loss_of_power_cuts_the_pulse() {
    let reset = story(&Run::clean(after(1100).store(AIRCR, 0x05FA_0004), &[]));
    assert_eq!(reset[..2], ["1100: odd 100", "1100: Open"]);
    let origin = Run::clean(&mut after(0), &[]).events.last().unwrap().at;
    let off = Run::clean(&mut after(0), &[(origin + us(2250) + us(1) / 2, Input::Power(false))]);
    assert_eq!(story(&off), ["2250: odd 250", "2250: Open"]);
}

#[test]
fn an_advanced_timer_needs_its_main_output_enable() {
    for (fields, level) in [("", "500: Open"), ("OSSI", "500: Low")] {
        let mut firmware = pulsing("TIM1", 0, st::pins("TIM1", "CH1")[0]);
        tells(firmware.spin(500 * CYCLES_PER_US + 10).write("TIM1.BDTR", fields), &[level]);
    }
}

#[test]
fn an_output_that_is_not_modelled_says_so() {
    Run::of(after(1).set("GPIOD.OTYPER", "OT[12]"), &[]).complains_only("an open-drain output");
    Run::of(after(1).set("TIM4.CCMR_Output[0]", "OCM[0]=3"), &[]).complains_only("toggled");
}
