//! Checks by outside tools that many systems lack. `make cross-check` installs those and runs these.

mod gdb;
mod openocd;
#[path = "../play/played.rs"]
mod played;
#[path = "../scenarios/proofs"]
#[allow(dead_code, reason = "the scenarios use the rest")]
mod proofs {
    pub mod drive;
    pub mod misfit;
}
mod qemu;
#[path = "../scenarios/rig.rs"]
#[allow(dead_code, reason = "the scenarios use the rest")]
mod rig;
#[path = "../run/rig.rs"]
#[allow(dead_code, reason = "the tests of `tockade run` use the rest")]
mod run;
mod sigrok;
