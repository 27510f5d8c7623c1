//! The real kernel on the host, with scripted processes and fake hardware.
