//! The XBee, the radio driver and the radio pads, through system calls and a scripted module.

mod codec;
mod driver;
mod module;
mod pads;
mod rig;
mod setup;
