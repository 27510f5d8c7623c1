//! `tockade run` as a user meets it: the real command, image and emulator, and a real browser.

mod browser;
mod endings;
mod flash;
mod gallery;
mod networked;
mod rig;
mod saving;
mod server;
mod watch;
