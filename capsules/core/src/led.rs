//! The board's own LEDs, which every process shares.

use tockade_abi::driver::{EXISTS, led};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::OutputPin;
use tockade_kernel::{Capsule, Command, Triggers};

pub struct Leds<P, const N: usize> {
    pins: [P; N],
    lit: [bool; N],
}

impl<P: OutputPin, const N: usize> Leds<P, N> {
    /// A high pin lights its LED. All start dark.
    pub fn new(mut pins: [P; N]) -> Self {
        pins.iter_mut().for_each(|pin| pin.set_high(false));
        Self { pins, lit: [false; N] }
    }
}

impl<P: OutputPin, const N: usize> Capsule<Exhibit> for Leds<P, N> {
    fn drivers(&self) -> DriverSet {
        Driver::Led.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::NONE
    }

    fn command(&mut self, command: Command, _: &mut Context) -> Result<Reply, ErrorCode> {
        if command.number == EXISTS {
            return Ok(Reply::One(N as u32));
        }
        let index = command.arguments[0] as usize;
        let is_lit = self.lit.get(index).copied().ok_or(ErrorCode::Invalid);
        let light = match command.number {
            led::STATE => return Ok(Reply::One(is_lit?.into())),
            led::ON => is_lit.and(Ok(true))?,
            led::OFF => is_lit.and(Ok(false))?,
            led::TOGGLE => !is_lit?,
            _ => return Err(ErrorCode::NoSupport),
        };
        self.lit[index] = light;
        self.pins[index].set_high(light);
        Ok(Reply::Done)
    }
}
