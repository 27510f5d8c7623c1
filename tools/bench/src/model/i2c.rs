//! Parts on an I2C bus, which the chip cannot run on without hearing from.

use std::time::Duration;

use tockade_config::Pin;

use super::Wires;
use crate::emulator::Input;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct I2cPlace {
    pub scl: Pin,
    pub sda: Pin,
    pub address: u8,
}

impl I2cPlace {
    /// The part here loses its place at the start of a byte of zeros, or finds it again.
    pub fn hold_sda(self, at: Duration, holds: bool, wires: &mut Wires) {
        let (scl, sda, clocks) = (self.scl, self.sda, if holds { u8::BITS } else { 0 });
        wires.inputs.push_back((at, Input::HoldSda { scl, sda, clocks }));
    }
}

/// A part is told only of transfers to its own address. True acknowledges.
pub trait I2cTarget {
    fn place(&self) -> I2cPlace;

    /// A START, or a repeated one.
    fn start(&mut self, at: Duration, reading: bool, wires: &mut Wires) -> bool;

    fn write(&mut self, at: Duration, byte: u8, wires: &mut Wires) -> bool;

    fn read(&mut self, at: Duration, wires: &mut Wires) -> u8;

    fn stop(&mut self, at: Duration, wires: &mut Wires);
}
