//! Holds each kind of device to the RAM that `tockade check` allows for it.

use tockade_abi::device_ram::*;
use tockade_capsules_core::Switch;
use tockade_capsules_extra::gamepad::{Gamepads, WiredPad};
use tockade_capsules_extra::nes_pad::{NesPad, NesReader};
use tockade_capsules_extra::radio_pads::{PolledPads, RadioPad, StreamPad};
use tockade_capsules_extra::{
    buzzer, ht16k33, ibutton, matrix, max7219, mma8452q, mp3, nt35510, output, pwm, radio, sd_card,
    sensors, serial, servo, vs1053, ws2812, xbee,
};
use tockade_stm32f4::adc::AnalogPin;
use tockade_stm32f4::fmc::Fmc;
use tockade_stm32f4::gpio::{Input, Output};
use tockade_stm32f4::i2c::{I2cAddress, I2cBus};
use tockade_stm32f4::pwm::{PwmPin, TonePin};
use tockade_stm32f4::scan::Scan;
use tockade_stm32f4::shift::ShiftRegister;
use tockade_stm32f4::spi::{DuplexSpi, Spi};
use tockade_stm32f4::usart::Usart;

/// A value, and the reference to it in one of the wiring's lists.
const fn lent<T>() -> usize {
    size_of::<T>() + size_of::<&dyn Send>()
}

/// A value that is moved into an array, and with that into a capsule. A move may leave its source
/// on the stack.
const fn given<T>() -> usize {
    3 * size_of::<T>()
}

const _: () = {
    let xbee = size_of::<xbee::Xbee<Usart>>();
    assert!(xbee + lent::<radio::Radio<Usart>>() <= XBEE);
    assert!(xbee + lent::<PolledPads<Usart>>() <= XBEE);
    assert!(xbee + lent::<StreamPad<Usart>>() <= XBEE);
    assert!(lent::<matrix::Matrix<Scan>>() <= HUB75);
    assert!(lent::<nt35510::Nt35510<Fmc, Output>>() <= NT35510);
    assert!(lent::<max7219::Max7219<Spi, Output>>() <= MAX7219);
    assert!(lent::<ws2812::Ws2812<Spi>>() <= WS2812);
    assert!(lent::<sd_card::SdCard<DuplexSpi, Output>>() <= SD_CARD);

    let seat = size_of::<Gamepads<1>>();
    assert!(seat + lent::<NesPad>() + lent::<NesReader<ShiftRegister>>() <= NES_PAD);
    assert!(seat + lent::<WiredPad>() <= PLAYER);
    assert!(seat + lent::<RadioPad>() <= PLAYER);

    assert!(lent::<buzzer::Buzzer<TonePin>>() <= SMALL_CAPSULE);
    assert!(lent::<ht16k33::Ht16k33<I2cAddress>>() <= SMALL_CAPSULE);
    assert!(lent::<ibutton::IButton<Usart>>() <= SMALL_CAPSULE);
    assert!(lent::<mma8452q::Mma8452q<I2cAddress>>() <= SMALL_CAPSULE);
    assert!(lent::<mp3::Mp3<Usart>>() <= SMALL_CAPSULE);
    assert!(lent::<serial::SerialPort<Usart>>() <= SMALL_CAPSULE);
    assert!(lent::<vs1053::Vs1053<DuplexSpi, Input, Output>>() <= SMALL_CAPSULE);

    assert!(given::<servo::Servo<PwmPin>>() <= SERVO);
    assert!(given::<sensors::Sensor<AnalogPin>>() <= SENSOR);
    assert!(given::<pwm::PwmOutput<PwmPin>>() <= PWM);
    assert!(lent::<Switch<Input>>() <= BUTTON);
    assert!(lent::<AnalogPin>() <= PIN && lent::<I2cBus>() <= PIN);
    assert!(given::<output::Output<Output>>() <= PIN);
};
