//! The network app's view of the exhibit. No other app may use this driver.
//!
//! The driver borrows the buffer and the upcall of [`ethernet`](super::ethernet), since each slot
//! costs RAM in every kernel. The upcall comes when a command has an outcome, or the loader a reply.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::manifest::{Identity, Name};

/// Copies the [`Settings`] to the buffer.
pub const SETTINGS: u32 = 1;
/// Copies the [`Status`] to the buffer.
pub const STATUS: u32 = 2;
/// Copies the first [`Entry`](super::service::Entry) of the audits at or after a place, and returns
/// its place. INVAL if there is none, and BUSY while it is in flash that is being erased.
pub const ENTRY: u32 = 3;
/// Copies the nth standing [`Fault`]. INVAL past the last.
pub const FAULT: u32 = 4;
/// Sets the clock from a time server's seconds since 1970. NOSUPPORT unless the exhibit's file
/// names a time server, INVAL for a time out of range, and BUSY if the clock may not be moved yet.
pub const SET_TIME: u32 = 5;
/// Hands over the first so many bytes of the buffer as a signed command. BUSY until the last one
/// has its outcome.
pub const SUBMIT: u32 = 6;
/// Copies the [`Outcome`] of the [`LATEST`] or the [`LATEST_AUTHENTIC`] command. INVAL if there has
/// been no such command.
pub const OUTCOME: u32 = 7;
/// Moves the next message for the `loader` topic to the buffer, and returns its length, or 0.
pub const LOADER_REPLY: u32 = 8;

/// The last command that was submitted. [`OUTCOME`] is BUSY until it has been judged.
pub const LATEST: u32 = 0;
/// The last command that was the gallery's, so that no forgery can displace its outcome.
pub const LATEST_AUTHENTIC: u32 = 1;

pub const MAX_LOADER_REPLY_BYTES: usize = 640;

/// From the exhibit's file. An empty name, or an address of zeros, was not given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Settings {
    /// A host's name, or an IPv4 address as text.
    pub broker: Name,
    pub username: Name,
    pub password: Name,
    /// As `broker`.
    pub time_server: Name,
    pub broker_port: u16,
    pub time_server_port: u16,
    /// Without it, this and the next three come by DHCP.
    pub address: [u8; 4],
    pub prefix_bits: u32,
    pub router: [u8; 4],
    pub dns: [u8; 4],
    /// The public half of the gallery's key, or zeros.
    pub key: [u8; 32],
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Status {
    pub identity: Identity,
    /// The foreground app's name, or empty.
    pub app: Name,
    pub board: [u8; 12],
    pub ticket: [u8; 16],
    /// Seconds since 1970, or 0 if the board does not know.
    pub time: u32,
    pub uptime_s: u32,
    /// One of [`state`].
    pub state: u8,
    /// 1 or 0.
    pub visitor_playing: u8,
    pub volume_percent: u8,
    pub brightness_percent: u8,
}

pub mod state {
    pub const AWAKE: u8 = 0;
    pub const ASLEEP: u8 = 1;
    pub const IN_SERVICE: u8 = 2;
    pub const LOADING: u8 = 3;
    pub const OUT_OF_ORDER: u8 = 4;
}

/// Something that is wrong now, in words for the technician.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Fault {
    pub device: Name,
    /// UTF-8, padded with zeros.
    pub problem: [u8; 96],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Outcome {
    /// The first bytes of the command's signature.
    pub command: [u8; 8],
    /// For the next command.
    pub ticket: [u8; 16],
    /// The number of a `tockade_gallery_wire::command::Verdict`.
    pub verdict: u32,
}
