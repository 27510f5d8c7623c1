//! Register-level drivers for the STM32F429.
