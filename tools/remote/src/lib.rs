//! Signs commands for one board, and installs and backs up through them.
//!
//! Nothing that a board publishes is signed. `docs/loader.md` says what can be trusted all the same.

mod channel;
mod error;
mod key;
mod link;
mod remote;
mod reply;
mod session;

pub use channel::{Channel, Heard};
pub use error::Error;
pub use key::{Key, KeyError};
pub use remote::Remote;
