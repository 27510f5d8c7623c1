//! Split bouncing bubbles with an arrow on a thread.
#![no_std]
