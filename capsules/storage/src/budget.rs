//! How much may be kept and written, which decides how long the flash lasts.
//!
//! The kernel and each app have a write debt of their own: the bytes that they have written, less
//! what powered time has paid off. A writer may write while its debt is under its limit, so in the
//! long run it writes no faster than the debt is paid. Debts are stored, so a reset forgives none.

use tockade_abi::MAX_PROCESSES;
use tockade_abi::driver::key_value::QUOTA_BYTES;
use tockade_abi::driver::service::{WORDS, board};
use tockade_abi::manifest::Name;
use tockade_store::record_bytes;

use crate::tally;

/// What all apps together may keep. The installed apps always fit.
pub const POOL_BYTES: usize = MAX_PROCESSES * QUOTA_BYTES;
/// The least that a key counts as, which limits how many keys there are.
pub const LEAST_KEY_BYTES: usize = 64;

/// Several hundred signed high scores, with no time to pay between them.
pub const APP_DEBT_LIMIT: u32 = 64 * 1024;
/// An app's debt is raised and stored in steps of this size, ahead of the writes that it covers.
pub const APP_DEBT_STEP: u32 = 512;

/// A play or a repeated crash is saved at once while the kernel's debt is under this.
pub const COUNT_DEBT_LIMIT: u32 = 8 * 1024;
/// A boot or a new crash is saved at once under this, so that a flood of counts does not delay one.
pub const CRASH_DEBT_LIMIT: u32 = 12 * 1024;

/// Every count is saved this often, whatever the debt. That leaves time for an erase or an install
/// within the five minutes that a power cut may lose.
pub const SAVE_PERIOD_S: u32 = 285;

/// What the flash can take for ten years, day and night.
pub const BYTES_PER_MINUTE: u32 = 144;

/// How [`BYTES_PER_MINUTE`] is divided.
#[derive(Clone, Copy)]
pub struct Rates {
    /// Enough for the longest brief save in every period, so those never add to the kernel's debt.
    pub kernel: u32,
    /// Shared equally by the installed apps that are in debt.
    pub apps: u32,
}

impl Rates {
    /// For an exhibit with this many buttons and servos.
    pub const fn new(counted_devices: usize) -> Self {
        let board = record_bytes(1, 4 * board::STORED_WORDS);
        let crash = record_bytes(2, 4 * WORDS + Name::MAX_BYTES);
        let tally = record_bytes(1, tally::value_bytes(counted_devices));
        let kernel = ((board + crash + tally) as u32 * 60).div_ceil(SAVE_PERIOD_S);
        Self { kernel, apps: BYTES_PER_MINUTE - kernel }
    }
}
