//! What a game author sees.
#![no_std]
