//! Waiting, for a state machine that is polled at each service.

use core::task::Poll;

use tockade_exhibit::Context;
use tockade_kernel::Instant;

pub fn wait_until<T>(deadline: Instant, context: &mut Context) -> Poll<T> {
    context.wake_at(deadline);
    Poll::Pending
}

/// Ready once `time` has come.
pub fn reach(time: Instant, context: &mut Context) -> Poll<()> {
    if context.now() < time { wait_until(time, context) } else { Poll::Ready(()) }
}
