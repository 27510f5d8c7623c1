//! The pin tables agree with ST's data.

use std::collections::BTreeSet;

use stm32_metapac::metadata::METADATA;
use tockade_config::{Pin, nucleo};

/// Each of these peripherals' signals whose name is `prefix` and a number, by pin.
fn signals(peripherals: &[&str], prefix: &str) -> BTreeSet<(Pin, String, u8)> {
    let chosen = METADATA.peripherals.iter().filter(|it| peripherals.contains(&it.name));
    let signals = chosen.flat_map(|peripheral| {
        peripheral.pins.iter().filter_map(|it| {
            let number = it.signal.strip_prefix(prefix)?.parse().ok()?;
            Some((Pin::parse(it.pin)?, peripheral.name.to_owned(), number))
        })
    });
    signals.collect()
}

#[test]
fn the_pins_are_those_of_the_package() {
    let ours: BTreeSet<_> = Pin::all().map(|pin| pin.to_string()).collect();
    assert_eq!(ours, METADATA.pins.iter().map(|pin| pin.name.to_owned()).collect());
}

#[test]
fn every_analog_pin_has_a_channel_that_reaches_it() {
    let real = signals(&["ADC1", "ADC3"], "IN");
    for pin in Pin::all() {
        match pin.analog() {
            Some((unit, channel)) => {
                assert!(
                    real.contains(&(pin, format!("{unit:?}").to_uppercase(), channel)),
                    "{pin}"
                );
            }
            None => assert!(real.iter().all(|&(other, ..)| other != pin), "{pin}"),
        }
    }
}

#[test]
fn the_panel_clock_pins_are_the_outputs_of_tim1_and_tim8() {
    let ours = Pin::all().filter_map(|pin| {
        pin.pacer().map(|pacer| (pin, format!("TIM{}", pacer.timer()), pacer.channel()))
    });
    assert_eq!(ours.collect::<BTreeSet<_>>(), signals(&["TIM1", "TIM8"], "CH"));
}

#[test]
fn the_console_is_on_usart3() {
    let usart3 = METADATA.peripherals.iter().find(|it| it.name == "USART3").unwrap();
    for (pin, signal) in [(nucleo::CONSOLE_TX, "TX"), (nucleo::CONSOLE_RX, "RX")] {
        assert!(usart3.pins.iter().any(|it| it.pin == pin.to_string() && it.signal == signal));
    }
}

#[test]
fn the_pins_of_the_nucleos_own_parts_are_not_free() {
    let parts = nucleo::LEDS.into_iter().chain([nucleo::USER_BUTTON]).map(|(_, pin)| pin);
    for pin in parts.chain([nucleo::CONSOLE_TX, nucleo::CONSOLE_RX]) {
        assert!(nucleo::use_of(pin).is_some(), "{pin}");
    }
}
