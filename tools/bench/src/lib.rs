//! The emulator link, device models and scenarios.
