//! The kernel for the Nucleo-F429ZI. An exhibit's file supplies the wiring.

#![no_std]
#![no_main]
#![allow(unsafe_code)]

mod board;
mod memory;

use core::fmt::Write;

use cortex_m_rt::{entry, exception};
use tockade_stm32f4::usart::LastWords;

mod wiring {
    #![allow(unused, reason = "no exhibit has every kind of device")]

    use tockade_capsules_extra::gamepad::{Gamepads, WiredPad};
    use tockade_capsules_extra::output::Outputs;
    use tockade_capsules_extra::pwm::PwmOutputs;
    use tockade_capsules_extra::radio::Radio;
    use tockade_capsules_extra::radio_pads::{PolledPads, RadioPad, StreamPad};
    use tockade_capsules_extra::sensors::Sensors;
    use tockade_capsules_extra::servo::Servos;
    use tockade_stm32f4::adc::AdcUnit;
    use tockade_stm32f4::gpio::Pins;
    use tockade_stm32f4::i2c::I2cUnit;
    use tockade_stm32f4::pwm::PwmTimer;
    use tockade_stm32f4::scan::Pacer;
    use tockade_stm32f4::spi::SpiUnit;
    use tockade_stm32f4::usart::Uart;

    use crate::board::Board;

    include!(env!("TOCKADE_WIRING"));

    pub fn start(board: Board, pins: Pins) -> ! {
        run(board, pins)
    }
}

#[entry]
fn main() -> ! {
    // SAFETY: this runs once, straight after reset.
    let (board, pins) = unsafe { board::Board::start() };
    wiring::start(board, pins)
}

#[exception]
unsafe fn DefaultHandler(number: i16) {
    tockade_stm32f4::handle_interrupt(number.cast_unsigned());
}

/// The panel goes on scanning until the reset, which lets go of every pin.
#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    cortex_m::interrupt::disable();
    // The place says enough. Leaving the message out keeps its formatting out of flash.
    if let Some(place) = info.location() {
        write!(
            LastWords(board::CONSOLE_PORT),
            "\r\nkernel panic at {}:{}\r\n",
            place.file(),
            place.line()
        )
        .ok();
    }
    board::reset()
}
