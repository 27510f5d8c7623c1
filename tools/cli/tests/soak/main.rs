//! Runs on the real images that are too long for every change.

mod boats;
mod dist;
mod gallery;
mod gallery_cuts;
mod generated;
#[path = "../run/networked/hall.rs"]
#[allow(dead_code, reason = "the tests of `run` use the rest")]
mod hall;
mod isolation;
#[path = "../scenarios/limits.rs"]
mod limits;
#[path = "../scenarios/music/looping.rs"]
mod looping;
#[path = "../scenarios/smacman/lossy.rs"]
mod lossy;
#[path = "../scenarios/proofs/mod.rs"]
#[allow(dead_code, reason = "the scenarios use the rest")]
mod proofs;
#[path = "../scenarios/reading.rs"]
#[allow(dead_code, reason = "the scenarios use the rest")]
mod reading;
#[path = "../scenarios/rig.rs"]
#[allow(dead_code, reason = "the scenarios use the rest")]
mod rig;
mod sabotage;
mod smacman;
mod swaps;
