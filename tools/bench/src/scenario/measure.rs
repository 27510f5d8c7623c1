//! What a scenario can expect of things that move: a number, give or take.

use std::fmt;

use crate::{Balloons, Node, Pond, State};

#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    /// No pulses is a width of 0.
    PulseUs(String),
    DutyPercent(String),
    Prizes,
    /// From the node's boat to this place.
    BoatDistance([f64; 2]),
}

impl Measure {
    /// None for a boat that is not on the water.
    pub fn take(
        &self,
        node: &Node,
        balloons: Option<&Balloons>,
        pond: Option<&Pond>,
    ) -> Option<f64> {
        Some(match self {
            Self::PulseUs(servo) => {
                node.device(servo).and_then(State::pulse)?.unwrap_or_default().as_nanos() as f64
                    / 1e3
            }
            Self::DutyPercent(motor) => 100.0 * node.device(motor).and_then(State::duty)?,
            Self::Prizes => balloons?.prizes.into(),
            Self::BoatDistance([x, y]) => {
                let boat = pond?.boats.iter().find(|boat| boat.node == node.name())?;
                (boat.x - x).hypot(boat.y - y)
            }
        })
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PulseUs(servo) => write!(f, "the pulse of `{servo}` in us"),
            Self::DutyPercent(motor) => write!(f, "the duty of `{motor}` in percent"),
            Self::Prizes => write!(f, "the count of prizes"),
            Self::BoatDistance([x, y]) => write!(f, "the boat's distance from [{x}, {y}]"),
        }
    }
}
