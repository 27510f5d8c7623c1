//! The credits that coins have bought. The kernel holds them, so they outlast any app, and a
//! power cut.

use tockade_abi::driver::coin;
use tockade_abi::{Driver, ErrorCode};

use crate::syscall::command;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Balance {
    pub credits: u32,
    /// Paid towards the next credit.
    pub pulses: u32,
    pub pulses_per_credit: u32,
}

pub fn balance() -> Result<Balance, ErrorCode> {
    let [credits, pulses, pulses_per_credit] = command(Driver::Coin, coin::CREDITS, 0, 0)?;
    Ok(Balance { credits, pulses, pulses_per_credit })
}

/// Takes the price of a play, and says whether there were enough credits. They come back if the app
/// crashes, or the power fails, before it calls [`finish`] or spends again.
pub fn spend(credits: u32) -> Result<bool, ErrorCode> {
    match command(Driver::Coin, coin::SPEND, credits, 0) {
        Ok(()) => Ok(true),
        Err(ErrorCode::Size) => Ok(false),
        Err(error) => Err(error),
    }
}

/// The visitor has had their play. Call this before giving a prize. It waits until the flash has
/// that on record: a few milliseconds, or up to 3 s during an erase, which does not count as a hang.
pub fn finish() -> Result<(), ErrorCode> {
    loop {
        match command(Driver::Coin, coin::FINISH, 0, 0) {
            Err(ErrorCode::Busy) => {}
            outcome => return outcome,
        }
    }
}

/// Whether the acceptor's line is stuck, so that a coin would buy nothing.
pub fn is_stuck() -> Result<bool, ErrorCode> {
    command::<u32>(Driver::Coin, coin::IS_STUCK, 0, 0).map(|stuck| stuck != 0)
}
