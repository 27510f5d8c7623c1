//! The air that all the radios share.

use serde::Serialize;

/// How bad the air is. Each is the chance, from 0 to 1, that it befalls a packet at a receiver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Air {
    pub loss: f64,
    pub duplication: f64,
    pub corruption: f64,
}
