//! The interface between a device's model and the rest of the bench.
//!
//! A [`Model`] is how a device behaves on its wires, and its [`Description`] is what the tools can
//! see of it and do to it. Nothing here depends on a kind of device.

mod description;
mod devices;
mod i2c;
mod peer;
mod verbs;

use std::time::Duration;

use tockade_config::Pin;
use tockade_sound::Card;

pub(crate) use self::description::track_number;
pub use self::description::{Audio, Channel, Control, Description, Playback, Playing, ScanFigures};
pub use self::devices::Operation;
pub(crate) use self::devices::{Device, Devices};
pub(crate) use self::i2c::{I2cPlace, I2cTarget};
pub(crate) use self::peer::{Edge, Line, OneWireTarget, Peer, spi_objection};
pub(crate) use self::verbs::{Check, DeviceVerb, Scope, VerbReader};
use crate::Error;
use crate::air::Radio;
use crate::emulator::{Level, PortState, Signal};
pub(crate) use crate::wires::Wires;

/// The fault of a part that has none.
pub const NO_FAULT: &str = "none";
/// These strike a part once, and leave it working.
const MOMENTARY_FAULTS: [&str; 4] = ["browned-out", "holds-sda", "scrambled", "test-mode"];

/// None if the pin is on another port.
pub(crate) fn level(pins: &PortState, pin: Pin) -> Option<Level> {
    (pins.port == pin.port).then(|| pins.level(pin.number))
}

/// A part that knows nothing of the chip but its wires.
pub(crate) trait Model: Description + Send {
    /// For a part that talks back: the least time from `now` to any input that it has yet to cause,
    /// whatever the chip does. It is at least 1 ms, and the emulator runs no further in one slice.
    fn reaction(&self, _now: Duration) -> Option<Duration> {
        None
    }

    /// The last few whole lines that a terminal has shown since the node was switched on.
    fn latest_lines(&self) -> &[String] {
        &[]
    }

    fn i2c(&mut self) -> Option<&mut dyn I2cTarget> {
        None
    }

    fn peer(&mut self) -> Option<&mut dyn Peer> {
        None
    }

    fn one_wire(&mut self) -> Option<&mut dyn OneWireTarget> {
        None
    }

    fn radio(&mut self) -> Option<&mut dyn Radio> {
        None
    }

    /// See [`Bench::take_audio`](crate::Bench::take_audio).
    fn take_audio(&mut self) -> Vec<Audio> {
        Vec::new()
    }

    /// Gives a part that the chip reads sounds from the exhibit's card, before the run begins.
    fn load_card(&mut self, _card: &Card) -> Result<(), Error> {
        Ok(())
    }

    /// Lets a network's board reach these ports of this computer's loopback, and no others.
    fn open_ports(&mut self, _ports: &[u16]) {}

    /// The node's supply was switched. It is first switched on at time zero.
    fn power(&mut self, _at: Duration, _on: bool, _wires: &mut Wires) {}

    /// The chip did something, on this part's wires or any others.
    fn sense(&mut self, _at: Duration, _signal: &Signal, _wires: &mut Wires) {}

    /// Every signal up to `now` has been sensed. How often this is called must make no difference.
    fn wait(&mut self, _now: Duration, _wires: &mut Wires) {}

    /// Someone moved the part's [`Control`] to a value within its range.
    fn set(&mut self, _at: Duration, _to: i32, _bounce: Duration, _wires: &mut Wires) {}

    /// A light sensor now gets this many counts more than it was set to.
    fn shine(&mut self, _at: Duration, _extra: i32, _wires: &mut Wires) {}

    /// A part that [can send](Description::can_send) is to send these bytes to the chip.
    fn inject(&mut self, _at: Duration, _bytes: &[u8], _wires: &mut Wires) {}

    /// The names of the ways in which this part can fail, [`NO_FAULT`] first.
    fn faults(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// The part now has the fault at this index in [`faults`](Self::faults), and no other.
    fn fail(&mut self, _at: Duration, _fault: usize, _wires: &mut Wires) {}

    /// Whether the fault that the part was last given has ended, with nobody taking it away.
    fn is_over(&self, fault: &str) -> bool {
        MOMENTARY_FAULTS.contains(&fault)
    }

    /// The chip has been given a fault, so the firmware is not to blame for what it leaves undone.
    fn excuse_chip(&mut self) {}

    /// The run is over: trace what was being held back.
    fn finish(&mut self, _now: Duration, _wires: &mut Wires) {}
}
