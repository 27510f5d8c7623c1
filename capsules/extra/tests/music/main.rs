//! The SD card and the VS1053, from system calls to their wires.

mod bus;
mod card;
mod codec;
mod decoder;
mod reading;
mod streaming;

use tockade_abi::{Driver, ErrorCode};
use tockade_harness::{App, Harness, Setup};

/// Boots `other` in the foreground and `player` behind it. Both may use every driver.
fn boot(setup: Setup) -> (Harness, App) {
    let harness = setup.apps(&["other", "player"]).trust("other").trust("player").boot();
    let player = harness.app("player");
    (harness, player)
}

/// Makes a request, waits for it to end, and gives its upcall's second word.
fn request(app: &App, driver: Driver, number: u32, arguments: [u32; 2]) -> Result<u32, ErrorCode> {
    app.command(driver, number, arguments[0], arguments[1])?;
    let [status, value, _] = app.wait_for(driver, 0);
    ErrorCode::from_number(status).map_or(Ok(value), Err)
}
