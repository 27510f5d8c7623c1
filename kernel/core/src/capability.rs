//! Tokens for the operations that most capsules must not be able to call.
//!
//! As in Tock, making a token takes `unsafe`. Capsules forbid `unsafe`, so a capsule has a token
//! only if the board has handed it one.
#![allow(unsafe_code, reason = "`unsafe` is what keeps a capsule from making its own tokens")]

/// Allows its holder to look at every process, and to start, stop and end processes.
#[derive(Clone, Copy)]
pub struct ProcessControl(());

impl ProcessControl {
    /// # Safety
    /// Only a board may call this, for the capsules that it trusts with other apps' lives.
    pub const unsafe fn new() -> Self {
        Self(())
    }
}

/// Allows its holder to replace the apps in flash.
#[derive(Clone, Copy)]
pub struct AppFlashWrite(());

impl AppFlashWrite {
    /// # Safety
    /// Only a board may call this, for its app loader.
    pub const unsafe fn new() -> Self {
        Self(())
    }
}
