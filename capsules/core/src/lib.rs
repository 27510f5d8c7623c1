//! Tock's standard drivers and the process console.
