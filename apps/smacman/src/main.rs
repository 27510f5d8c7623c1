//! Smacman as an app.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![forbid(unsafe_code)]

tockade_sdk::game!(smacman::Smacman);
