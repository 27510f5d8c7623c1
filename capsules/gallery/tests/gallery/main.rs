//! The gallery capsule, as the network app meets it.

mod actions;
mod commanding;
mod faults;
mod gate;
mod reports;
mod rig;
mod time;
mod trial;
