//! The pin tables agree with ST's data.

use std::collections::BTreeSet;

use stm32_metapac::metadata::METADATA;
use tockade_config::{Pin, fmc, nucleo};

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

/// Each pin that has `signal` of a unit under the function number that the kernel selects for it.
fn functions(signal: &str, units: &[(&str, u8)]) -> BTreeSet<(Pin, u8)> {
    let pins = units.iter().flat_map(|&(name, function)| {
        let unit = METADATA.peripherals.iter().find(|it| it.name == name).unwrap();
        let number = name.bytes().last().unwrap() - b'0';
        let pins =
            unit.pins.iter().filter(move |it| it.signal == signal && it.af == Some(function));
        pins.filter_map(move |it| Some((Pin::parse(it.pin)?, number)))
    });
    pins.collect()
}

fn table(unit: impl Fn(Pin) -> Option<u8>) -> BTreeSet<(Pin, u8)> {
    Pin::all().filter_map(|pin| Some((pin, unit(pin)?))).collect()
}

#[test]
fn the_pins_of_each_bus_are_the_chips() {
    let uarts = [("USART2", 7), ("UART4", 8), ("UART5", 8), ("USART6", 8), ("UART7", 8)];
    assert_eq!(table(Pin::uart_tx), functions("TX", &uarts));
    assert_eq!(table(Pin::uart_rx), functions("RX", &uarts));
    let (i2c, spi) = ([("I2C1", 4), ("I2C2", 4)], [("SPI2", 5), ("SPI3", 6)]);
    assert_eq!(table(Pin::i2c_clock), functions("SCL", &i2c));
    assert_eq!(table(Pin::i2c_data), functions("SDA", &i2c));
    assert_eq!(table(Pin::spi_data), functions("MOSI", &spi));
    assert_eq!(table(Pin::spi_clock), functions("SCK", &spi));
    assert_eq!(table(Pin::spi_input), functions("MISO", &spi));
    let console = [("USART3", 7)];
    assert_eq!(table(|pin| pin.is_console_tx().then_some(3)), functions("TX", &console));
    assert_eq!(table(|pin| pin.is_console_rx().then_some(3)), functions("RX", &console));
}

#[test]
fn the_parallel_bus_is_on_the_fmcs_pins() {
    let real = |prefix, most| {
        let all = signals(&["FMC"], prefix).into_iter().map(|(pin, _, number)| (pin, number));
        all.filter(|&(_, number)| number <= most).collect::<BTreeSet<_>>()
    };
    assert_eq!(fmc::DATA.into_iter().zip(0..).collect::<BTreeSet<_>>(), real("D", 15));
    assert_eq!(table(fmc::address_line), real("A", 24));
    assert_eq!(table(fmc::bank), real("NE", 4));
    let unit = METADATA.peripherals.iter().find(|it| it.name == "FMC").unwrap();
    for (pin, signal) in [(fmc::READ, "NOE"), (fmc::WRITE, "NWE")] {
        assert!(unit.pins.iter().any(|it| it.pin == pin.to_string() && it.signal == signal));
    }
}

#[test]
fn the_pulse_pins_are_the_outputs_of_four_timers() {
    let timers = [("TIM1", 1), ("TIM3", 2), ("TIM4", 2), ("TIM8", 3)];
    for channel in 1..=4 {
        let ours = Pin::all().flat_map(|pin| {
            pin.timers().filter(move |it| it.1 == channel).map(move |(timer, _)| (pin, timer))
        });
        assert_eq!(ours.collect::<BTreeSet<_>>(), functions(&format!("CH{channel}"), &timers));
    }
}

#[test]
fn the_console_is_on_usart3() {
    let usart3 = METADATA.peripherals.iter().find(|it| it.name == "USART3").unwrap();
    for (pin, signal) in [(nucleo::CONSOLE_TX, "TX"), (nucleo::CONSOLE_RX, "RX")] {
        assert!(usart3.pins.iter().any(|it| it.pin == pin.to_string() && it.signal == signal));
    }
}

#[test]
fn the_phy_is_on_the_pins_of_rmii() {
    let eth = METADATA.peripherals.iter().find(|it| it.name == "ETH").unwrap();
    let signals = "REF_CLK MDIO MDC CRS_DV RXD0 RXD1 TX_EN TXD0 TXD1".split(' ');
    for (pin, signal) in nucleo::ETHERNET.into_iter().zip(signals) {
        assert!(eth.pins.iter().any(|it| it.pin == pin.to_string() && it.signal == signal));
    }
}

#[test]
fn the_pins_of_the_nucleos_own_parts_are_not_free() {
    let parts = nucleo::LEDS.into_iter().chain([nucleo::USER_BUTTON]).map(|(_, pin)| pin);
    for pin in parts.chain([nucleo::CONSOLE_TX, nucleo::CONSOLE_RX]) {
        assert!(nucleo::use_of(pin).is_some(), "{pin}");
    }
}
