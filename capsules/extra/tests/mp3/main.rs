//! The sound driver, through its system calls, against a stand-in for the module.

mod faults;
mod frames;
mod playing;
mod rig;
