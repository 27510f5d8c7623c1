//! Capsules for exhibit devices.
