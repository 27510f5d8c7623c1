//! Context switch, MPU and fault capture for ARMv7-M.
