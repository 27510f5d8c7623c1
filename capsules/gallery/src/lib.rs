//! Reports to a gallery, and obeys its signed commands.

#![no_std]
#![forbid(unsafe_code)]
