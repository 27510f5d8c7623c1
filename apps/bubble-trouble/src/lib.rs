//! Split bouncing bubbles with an arrow on a thread.
