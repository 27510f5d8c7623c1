//! Notices when whoever was driving an actuator has gone.

use tockade_abi::status::State;
use tockade_kernel::{ProcessId, System};

/// The kernel services every capsule between one foreground process and the next, so a capsule
/// that asks in each service makes its hardware safe before anyone else can touch it.
#[derive(Default)]
pub struct Tenancy(Option<ProcessId>);

impl Tenancy {
    /// True once when the foreground process ends, loses its place or is suspended.
    pub fn has_ended(&mut self, system: &System) -> bool {
        let is_suspended =
            |it: &ProcessId| system.processes()[it.index()].status().state == State::Stopped;
        let tenant = system.foreground().filter(|it| !is_suspended(it));
        core::mem::replace(&mut self.0, tenant).is_some_and(|last| Some(last) != tenant)
    }
}
