//! The sound driver, through its system calls, against a stand-in for the module.

mod clones;
mod faults;
mod frames;
mod playing;
mod rig;
mod voices;
