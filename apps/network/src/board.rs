//! What the app needs of its board. `main.rs` answers with system calls, and tests with stand-ins.

use core::fmt;

use embassy_time::Duration;
use tockade_abi::ErrorCode;
use tockade_abi::driver::ethernet::MAX_FRAME_BYTES;
use tockade_abi::driver::gallery::{Fault, Outcome, Settings, Status};
use tockade_abi::driver::service::Entry;

/// The Ethernet port, the console and the scheduler.
pub trait Machine {
    fn mac_address(&self) -> [u8; 6];
    fn has_link(&self) -> bool;
    fn receive<'a>(&self, buffer: &'a mut [u8; MAX_FRAME_BYTES]) -> Option<&'a [u8]>;
    /// A frame that cannot be sent is lost, as it might be on the cable.
    fn send(&self, frame: &mut [u8]);
    fn say(&self, line: fmt::Arguments);
    /// Ends a round. It returns early if a frame, an outcome or a reply of the loader has come.
    fn rest(&self, at_most: Duration);
}

/// The [`gallery` driver](tockade_abi::driver::gallery), whose commands have the same names.
pub trait Exhibit {
    fn settings(&self) -> Result<Settings, ErrorCode>;
    fn status(&self) -> Result<Status, ErrorCode>;
    fn entry(&self, from_place: u32) -> Result<(u32, Entry), ErrorCode>;
    fn fault(&self, nth: u32) -> Result<Fault, ErrorCode>;
    fn set_time(&self, seconds: u32) -> Result<(), ErrorCode>;
    fn submit(&self, command: &[u8]) -> Result<(), ErrorCode>;
    fn outcome(&self, which: u32) -> Result<Outcome, ErrorCode>;
    fn loader_reply(&self, buffer: &mut [u8]) -> Result<usize, ErrorCode>;
}
