//! Runs an app's code on the host, against the real kernel and capsules on fake hardware.
//!
//! [`Config::boot`] starts a [`Board`], and makes the test's thread a process on that board. Time
//! passes only while the app waits, or when the test calls [`Board::stall`].
//!
//! ```
//! use tockade_platform::{alarm, println};
//! use tockade_testbed::Config;
//!
//! let board = Config::default().boot();
//! alarm::sleep_ms(250).unwrap();
//! assert_eq!(board.now_ms(), 250);
//! println!("{} lives", 3);
//! assert_eq!(board.take_console(), "3 lives\r\n");
//! ```
//!
//! A test that builds a board of its own on `tockade-harness` needs only a [`Bridge`].

mod board;
mod bridge;
mod config;
mod hardware;

pub use board::{Board, TftFrame, board};
pub use bridge::Bridge;
pub use config::{Config, Display};
pub use hardware::FakePad;
