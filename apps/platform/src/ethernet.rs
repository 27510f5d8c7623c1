//! Ethernet frames, each from its destination's address to the end of its payload.

pub use tockade_abi::driver::ethernet::MAX_FRAME_BYTES;
use tockade_abi::driver::ethernet::*;
use tockade_abi::{Driver::Ethernet, ErrorCode};

use crate::syscall::{command, share_mut};

/// The board's MAC address, which comes from its chip's unique id.
pub fn address() -> Result<[u8; 6], ErrorCode> {
    let halves: [u32; 2] = command(Ethernet, ADDRESS, 0, 0)?;
    let [[a, b, c, d], [e, f, ..]] = halves.map(u32::to_le_bytes);
    Ok([a, b, c, d, e, f])
}

pub fn has_link() -> Result<bool, ErrorCode> {
    command::<u32>(Ethernet, SPEED, 0, 0).map(|megabits| megabits != 0)
}

/// Fails with `Off` while there is no link. `Busy` is worth trying again in a millisecond.
pub fn send(frame: &mut [u8]) -> Result<(), ErrorCode> {
    let len = frame.len() as u32;
    share_mut(Ethernet, ALLOW_FRAME, frame, || command(Ethernet, SEND, len, 0))
}

/// The oldest frame, if one can be had now.
pub fn receive(buffer: &mut [u8; MAX_FRAME_BYTES]) -> Result<Option<&[u8]>, ErrorCode> {
    let len: u32 = share_mut(Ethernet, ALLOW_FRAME, buffer, || command(Ethernet, RECEIVE, 0, 0))?;
    Ok(buffer.get(..len as usize).filter(|frame| !frame.is_empty()))
}
