//! Notices when whoever was driving an actuator has gone.

use tockade_exhibit::{Context, Driving};

/// The kernel services every capsule between one foreground process and the next, so a capsule
/// that asks in each service makes its hardware safe before anyone else can touch it.
#[derive(Default)]
pub struct Tenancy(Option<Driving>);

impl Tenancy {
    /// True once when the foreground process ends, loses its place, is stopped or asks for rest.
    pub fn has_ended(&mut self, context: &Context) -> bool {
        let tenant = context.shared.driving();
        core::mem::replace(&mut self.0, tenant).is_some_and(|last| Some(last) != tenant)
    }
}
