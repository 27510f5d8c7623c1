//! Lamps, horns and relays, behind Tock's GPIO driver. They go off when their process ends.

use tockade_abi::driver::{EXISTS, gpio};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, settings};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::OutputPin;
use tockade_kernel::{Capsule, Command, Triggers};

use crate::owner_watch::OwnerWatch;

pub struct Output<P> {
    pin: P,
    settings: settings::Output,
    is_on: bool,
}

impl<P: OutputPin> Output<P> {
    /// `pin` is already at the level for off.
    pub fn new(pin: P, settings: settings::Output) -> Self {
        Self { pin, settings, is_on: false }
    }

    fn switch(&mut self, on: bool) {
        self.is_on = on;
        self.pin.set_high(on == self.settings.active_high);
    }
}

pub struct Outputs<P, const N: usize> {
    outputs: [Output<P>; N],
    owner_watch: OwnerWatch,
}

impl<P, const N: usize> Outputs<P, N> {
    pub fn new(outputs: [Output<P>; N]) -> Self {
        Self { outputs, owner_watch: OwnerWatch::default() }
    }
}

impl<P: OutputPin, const N: usize> Capsule<Exhibit> for Outputs<P, N> {
    fn drivers(&self) -> DriverSet {
        Driver::Gpio.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::CHANGE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let output = self.outputs.get_mut(command.arguments[0] as usize).ok_or(ErrorCode::Invalid);
        let is_on = output.as_ref().map(|output| output.is_on).map_err(|error| *error);
        let on = match command.number {
            EXISTS => return Ok(Reply::Done),
            gpio::COUNT => return Ok(Reply::One(N as u32)),
            gpio::READ => return Ok(Reply::One(is_on?.into())),
            gpio::MAKE_OUTPUT => is_on?,
            gpio::TOGGLE => !is_on?,
            gpio::SET => true,
            gpio::CLEAR | gpio::DISABLE => false,
            _ => return Err(ErrorCode::NoSupport),
        };
        context.shared.require_foreground(command.caller).and(output)?.switch(on);
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        if self.owner_watch.has_lost_owner(context) {
            self.outputs.iter_mut().for_each(|output| output.switch(false));
        }
    }
}
