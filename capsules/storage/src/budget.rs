//! The limits on stored bytes and on write rates, which decide how long the flash lasts.
//!
//! Writes are rationed by a leaky bucket. The kernel, each app and a coin acceptor have a *write
//! debt*: the bytes that the writer has written, less an allowance for each powered minute. A writer
//! may write while its debt is under a limit. Debts are stored, so a reset does not clear them.

use tockade_abi::MAX_PROCESSES;
use tockade_abi::driver::key_value::QUOTA_BYTES;
use tockade_abi::driver::service::{WORDS, board};
use tockade_abi::manifest::Name;
use tockade_store::record_bytes;

use crate::tally;

/// The bytes that all apps together may store. The installed apps' quotas always fit.
pub const POOL_BYTES: usize = MAX_PROCESSES * QUOTA_BYTES;
/// The fewest bytes that a key is charged, which limits the number of keys.
pub const LEAST_KEY_BYTES: usize = 64;

/// Enough for several hundred high scores with initials, saved one straight after another.
pub const APP_DEBT_LIMIT: u32 = 64 * 1024;
/// An app's debt is raised and stored in steps of this size, ahead of the writes that it covers.
pub const APP_DEBT_STEP: u32 = 512;

/// A play or a repeated crash is saved at once while the kernel's debt is under this.
pub const COUNT_DEBT_LIMIT: u32 = 8 * 1024;
/// The same limit for a setting that the gallery changes. It is higher, so plays cannot delay that.
pub const SETTING_DEBT_LIMIT: u32 = 10 * 1024;
/// The same for a boot or a new crash, which neither plays nor settings can delay.
pub const CRASH_DEBT_LIMIT: u32 = 12 * 1024;
/// The same for the console's `reset`, which must be able to save after a flood of crashes too.
pub const RESET_DEBT_LIMIT: u32 = 16 * 1024;

/// Every count is saved this often, whatever the debt. That leaves time for an erase or an install
/// within the five minutes that a power cut may lose.
pub const SAVE_PERIOD_S: u32 = 285;

/// The write rate that the flash can sustain for ten years, day and night.
pub const BYTES_PER_MINUTE: u32 = 144;

/// How [`BYTES_PER_MINUTE`] is divided.
#[derive(Clone, Copy)]
pub struct Rates {
    /// Enough for the longest brief save in every period, so those never add to the kernel's debt.
    pub kernel: u32,
    /// Shared equally by the installed apps, and the coin acceptor, that are in debt.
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
