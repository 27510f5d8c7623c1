//! Exhibit files: reading, checking and wiring.
