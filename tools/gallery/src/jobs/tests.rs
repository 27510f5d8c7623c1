//! Jobs on fake boards, whose time passes only when a worker waits for them.

mod fake;
mod installs;
mod orders;
