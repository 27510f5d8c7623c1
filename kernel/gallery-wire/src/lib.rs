//! What a board and its gallery say to each other through an MQTT broker.
//!
//! A board publishes JSON, which anyone may read. The gallery publishes signed [commands](command).
//! `docs/gallery-messages.md` describes both for other programs.

#![no_std]
#![forbid(unsafe_code)]

pub mod command;
#[cfg(feature = "messages")]
pub mod message;
pub mod topic;
pub mod tunnel;
