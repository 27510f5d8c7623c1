//! `Remote`, against the real gate, tunnel, loader and storage on the harness.

mod board;
mod changes;
mod commands;
mod faults;
mod network;
mod sharing;
mod sweep;
