//! Joins a game's declared devices to the board's.

use core::fmt::Write;
use core::iter::zip;

use heapless::String;
use tockade_platform::abi::need::{DeviceName, Kind, Need};
use tockade_platform::{ErrorCode, button, exhibit, println, session};

use super::Devices;

/// A relay that is on for longer than these 5 s is not timing anything.
const LONGEST_PULSE_STEPS: u32 = 5000 / crate::STEP_MS;

pub struct Rig<D: Devices> {
    ports: D::Ports,
    /// All that has happened since the game was last told.
    inputs: D,
    is_demo: bool,
}

impl<D: Devices> Rig<D> {
    /// A constant, so that a game with no devices carries none of this.
    const IS_EMPTY: bool = D::NEEDS.is_empty();

    /// Whether the game reads a pin that the kernel does not count as a control.
    pub const HAS_RAW_INPUT: bool = {
        let mut needs = D::NEEDS;
        while let [need, rest @ ..] = needs
            && !matches!(need.kind, Kind::Analog)
        {
            needs = rest;
        }
        !needs.is_empty()
    };

    /// Says on the console which devices are missing or withheld, and then fails with `NoDevice`.
    pub fn open(is_demo: bool) -> Result<Self, ErrorCode> {
        let mut rig = Self { ports: D::PORTS, inputs: D::default(), is_demo };
        if Self::IS_EMPTY {
            return Ok(rig);
        }
        let devices = D::NEEDS.iter().flat_map(|need| need.names().map(|name| (need.kind, name)));
        let mut outcome = Ok(());
        for (port, (kind, name)) in zip(rig.ports.as_mut(), devices) {
            match find(kind, name) {
                Ok(number) => (port.kind, port.number) = (kind, number as u8),
                Err(error) => outcome = Err(error),
            }
        }
        outcome.map(|()| rig)
    }

    /// Reads every input. What has happened adds up until it is [taken](Self::take).
    pub fn sense(&mut self) -> Result<(), ErrorCode> {
        if Self::IS_EMPTY {
            return Ok(());
        }
        let ports = &*self.ports.as_mut();
        for (input, port) in zip(self.inputs.inputs(), ports) {
            input.sense(port.number.into())?;
        }
        // The presses come second, so a switch is never seen down before its press is.
        let has_switches = ports.iter().any(|port| port.kind == Kind::Switch);
        while has_switches && let Some(press) = button::next_press()? {
            for (input, port) in zip(self.inputs.inputs(), ports) {
                if port.kind == Kind::Switch && u32::from(port.number) == press.button {
                    input.note_press(press.at_ms);
                }
            }
        }
        // The clock comes last, so no press is later than it.
        self.inputs.set_clock(session::now_ms()?);
        Ok(())
    }

    /// The inputs for one update.
    pub fn take(&mut self) -> D {
        let taken = self.inputs;
        self.inputs.inputs().for_each(|input| input.sustain());
        taken
    }

    /// Whether a `Relay` has lately gone on. Neither catching up nor a slow save may cut that short.
    pub fn is_in_a_pulse(&mut self) -> bool {
        self.ports.as_mut().iter().any(|port| {
            port.kind == Kind::Output && (1..=LONGEST_PULSE_STEPS).contains(&port.level)
        })
    }

    pub fn drive(&mut self, outputs: &D::Outputs) -> Result<(), ErrorCode> {
        let ports = &mut self.ports.as_mut()[self.inputs.inputs().count()..];
        // The fare goes first, so that the end of a play is in flash before its prize drops.
        for is_fare in [true, false] {
            for (output, port) in zip(D::outputs(outputs), &mut *ports) {
                let is_allowed = !self.is_demo || output.is_for_demos();
                if is_allowed && (port.kind == Kind::Coin) == is_fare {
                    output.drive(port)?;
                }
            }
        }
        Ok(())
    }
}

/// The device's number under its driver.
fn find(kind: Kind, name: DeviceName) -> Result<u32, ErrorCode> {
    let (driver, mut text) = (kind.driver(), String::<{ Need::MAX_NAME_BYTES }>::new());
    write!(text, "{name}").or(Err(ErrorCode::Size))?;
    let number = if kind.is_sole() { 0 } else { exhibit::find(&text, driver)? };
    if kind.is_optional() || exhibit::has_driver(driver) {
        return Ok(number);
    }
    let [name, driver] = [&text, driver.name()];
    println!(
        "this app needs the {driver} driver for `{name}`, and the exhibit does not give it that"
    );
    Err(ErrorCode::NoDevice)
}
