//! The running kernel's side of tockloader's serial protocol.
//!
//! The pages that a client writes go into a *draft*: a copy-on-write view of app flash, kept in the
//! staging area in flash bank 2. When the client has finished, the loader validates the draft and
//! then *commits* it by copying it into app flash. A power cut at any moment leaves either the old
//! apps or the new. A restore replaces the stored data in the same commit.
//!
//! `docs/loader.md` has the protocol and the formats.

#![no_std]
#![forbid(unsafe_code)]

mod capsule;
mod commit;
mod draft;
mod halt;
mod line;
mod list;
mod port;
mod reply;
mod review;
mod staging;
mod store;
mod transfer;
pub mod wire;

pub use capsule::{Loader, Parts};
pub use line::Line;
pub use port::{Lent, Port};
pub use store::StoredData;
