//! The gallery capsule, as the network app meets it.

mod faults;
mod reports;
mod rig;
mod time;
