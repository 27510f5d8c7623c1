//! Scenes: the world round an exhibit's devices.

mod view;

pub use view::{Balloons, Boat, Pond, Team};
