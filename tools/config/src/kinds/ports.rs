//! What several kinds of device have in common: a serial port, an SPI port, an ADC channel.

use crate::{
    AdcUnit, Pin,
    claims::{Claims, Resource},
    code::take,
    document::{Table, Value},
};

/// Takes the pin that a UART sends on, and the UART.
pub fn uart_tx(value: &Value, claims: &mut Claims) -> Option<(Pin, u8)> {
    claims.pin_and_unit(value, "send serial data", Pin::uart_tx, Resource::Uart)
}

/// The same, for a device that only listens.
pub fn uart_rx(value: &Value, claims: &mut Claims) -> Option<(Pin, u8)> {
    claims.pin_and_unit(value, "receive serial data", Pin::uart_rx, Resource::Uart)
}

/// Reads `tx` and `rx`. Gives the UART's number, then those pins.
pub fn serial(keys: &mut Table, claims: &mut Claims) -> Option<(u8, Pin, Pin)> {
    let tx = keys.required("tx").and_then(|tx| uart_tx(&tx, claims));
    let rx = claims.partner(&keys.required("rx")?, "receive serial data", Pin::uart_rx, tx);
    let (tx, uart) = tx?;
    Some((uart, tx, rx?))
}

/// The board's name for a UART. Those that can also make a clock are USARTs.
pub fn uart_variant(uart: u8) -> String {
    format!("chip::usart::Uart::{}{uart}", if matches!(uart, 1..=3 | 6) { "Usart" } else { "Uart" })
}

pub fn spi_variant(spi: u8) -> String {
    format!("chip::spi::SpiUnit::Spi{spi}")
}

pub fn timer_variant(timer: u8) -> String {
    format!("chip::pwm::PwmTimer::Tim{timer}")
}

/// The expression that makes an analog input.
pub fn analog_pin(pin: Pin, unit: AdcUnit, channel: u8) -> String {
    format!("chip::adc::AnalogPin::new({}, chip::adc::AdcUnit::{unit:?}, {channel})", take(pin))
}

/// Takes the pin that an SPI unit sends on, and the unit, which has a DMA stream to itself.
pub fn spi_data(value: &Value, claims: &mut Claims) -> Option<(Pin, u8)> {
    claims.pin_and_unit(value, "send SPI data", Pin::spi_data, Resource::Spi)
}

/// Reads `sck`, `miso` and `mosi`. Gives the SPI unit's number, and those pins.
pub fn spi(keys: &mut Table, claims: &mut Claims) -> Option<(u8, [Pin; 3])> {
    let mosi = keys.required("mosi").and_then(|mosi| spi_data(&mosi, claims));
    let mut partner =
        |key, job, function| claims.partner(&keys.required(key)?, job, function, mosi);
    let sck = partner("sck", "clock SPI data", Pin::spi_clock);
    let miso = partner("miso", "receive SPI data", Pin::spi_input);
    let (mosi, unit) = mosi?;
    Some((unit, [sck?, miso?, mosi]))
}

/// Reads `pin`.
pub fn adc(keys: &mut Table, claims: &mut Claims) -> Option<(Pin, (AdcUnit, u8))> {
    claims.pin_that_can(&keys.required("pin")?, "measure a voltage", Pin::analog)
}

/// Whether `active` is "high".
pub fn level(value: &Value) -> Option<bool> {
    value.choice("level", &[("low", false), ("high", true)])
}
