//! Runs on the real images that are too long for every change.

mod boats;
#[path = "../scenarios/smacman/lossy.rs"]
mod lossy;
#[path = "../scenarios/reading.rs"]
#[allow(dead_code, reason = "the scenarios use the rest")]
mod reading;
#[path = "../scenarios/rig.rs"]
#[allow(dead_code, reason = "the scenarios use the rest")]
mod rig;
mod smacman;
