//! How a game is being run, and the heartbeats which show that it has not hung.

use tockade_abi::driver::session::*;
use tockade_abi::{Driver, ErrorCode};

use crate::syscall::command;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Session {
    /// The game is to play itself, and to exit at any input.
    pub is_demo: bool,
    /// Exiting leads back to a menu.
    pub has_launcher: bool,
    /// With no input for this long, a game is abandoned. 0 is never.
    pub idle_s: u32,
}

pub fn describe() -> Result<Session, ErrorCode> {
    let [flags, idle_s] = command(Driver::Session, DESCRIBE, 0, 0)?;
    Ok(Session { is_demo: flags & DEMO != 0, has_launcher: flags & HAS_LAUNCHER != 0, idle_s })
}

/// Says that the app is making progress, and will again within 3 s. From the first on, an app
/// that is late has hung, and is restarted. With no session driver, nothing happens.
pub fn heartbeat() {
    promise(0);
}

/// A heartbeat before slow work, which promises the next within this long: a minute at most.
pub fn promise(within_ms: u32) {
    let _ = command::<()>(Driver::Session, HEARTBEAT, within_ms, 0);
}

/// Parks the servos and turns off the motors, outputs, strip and tones, as when the app ends. In the
/// background, or with no session driver, nothing happens.
pub fn rest_actuators() {
    let _ = command::<()>(Driver::Session, REST, 0, 0);
}

/// A number that changes whenever someone works any of the exhibit's controls. With no session
/// driver, it never does.
pub fn last_input() -> u32 {
    command(Driver::Session, LAST_INPUT, 0, 0).unwrap_or(0)
}

/// Says that someone is playing by a means that the kernel cannot see, such as a raw radio. That
/// holds off sleep and a gallery's installs for 10 s, so say it all through the play. It counts for
/// an hour at most, and never in a demo or the background.
pub fn say_in_use() {
    let _ = command::<()>(Driver::Session, IN_USE, 0, 0);
}

/// The milliseconds since boot, which wrap after 49 days.
pub fn now_ms() -> Result<u32, ErrorCode> {
    command(Driver::Session, NOW_MS, 0, 0)
}

/// The local date, as days since 1970 began. `None` if the board does not know the time.
pub fn today() -> Option<u32> {
    command(Driver::Session, TODAY, 0, 0).ok()
}

/// Heartbeats for a quick loop, which has no need of a system call in every round.
#[derive(Debug, Default)]
pub struct Heart {
    due_in_ms: u32,
}

impl Heart {
    pub const PERIOD_MS: u32 = 400;

    /// Call it for each round of the loop, with the time that one takes. The first beats.
    pub fn advance(&mut self, round_ms: u32) {
        self.due_in_ms = self.due_in_ms.saturating_sub(round_ms);
        if self.due_in_ms == 0 {
            self.due_in_ms = Self::PERIOD_MS;
            heartbeat();
        }
    }
}
