//! Laser Balloons as an app.
#![cfg_attr(target_os = "none", no_std, no_main)]

tockade_sdk::game!(balloons::Booth);
