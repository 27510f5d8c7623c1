//! Detects that the process which was driving an actuator has lost control of it.

use tockade_exhibit::{Context, Driving};

/// The kernel services every capsule between one foreground process and the next. So a capsule that
/// checks this in each service makes its hardware safe before another process can use it.
#[derive(Default)]
pub struct OwnerWatch(Option<Driving>);

impl OwnerWatch {
    /// True once when the foreground process ends, is replaced, is stopped or asks for rest.
    pub fn has_lost_owner(&mut self, context: &Context) -> bool {
        let owner = context.shared.driving();
        core::mem::replace(&mut self.0, owner).is_some_and(|last| Some(last) != owner)
    }
}
