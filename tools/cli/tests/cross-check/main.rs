//! Checks by outside tools that many systems lack. `make cross-check` installs those and runs these.

#[path = "../play/played.rs"]
mod played;
mod sigrok;
