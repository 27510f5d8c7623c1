//! The kernel for the Nucleo-F429ZI.
