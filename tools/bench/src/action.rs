//! What can be done to an exhibit from outside.

use std::time::Duration;

use tockade_config::nucleo;

use crate::Air;
use crate::model::Operation;

/// Something that a person, or a scenario, does to a node.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Moves an input. A button's contact chatters for `bounce` before it settles.
    Set {
        device: String,
        to: i32,
        bounce: Duration,
    },
    /// Does something that only one kind of device has.
    Operate(Operation),
    /// Has a helm's drums struck, from now on, so as to keep each side at a level from -4 to 4.
    Row {
        left: i8,
        right: i8,
    },
    /// Gives a device one of its [faults](crate::Node::faults), in place of any other.
    Fault {
        device: String,
        is: String,
    },
    /// Changes the air for every node, whichever is named.
    Air(Air),
    /// Makes a device send bytes to the chip, at its own pace.
    Inject {
        device: String,
        bytes: Vec<u8>,
    },
    Power(bool),
    /// Switches the node off in the middle of a flash operation, of which the next is the first.
    /// `seed` chooses how far it gets and what it leaves.
    CutPower {
        operation: u32,
        seed: u32,
    },
}

impl Action {
    pub fn set(device: &str, to: impl Into<i32>) -> Self {
        Self::Set { device: device.into(), to: to.into(), bounce: Duration::ZERO }
    }

    /// Types exactly these bytes. The Enter key is CR.
    pub fn console(bytes: impl Into<Vec<u8>>) -> Self {
        Self::Inject { device: nucleo::CONSOLE.into(), bytes: bytes.into() }
    }
}
