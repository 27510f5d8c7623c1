//! The network app: it tells an MQTT broker how the exhibit is, carries the gallery's commands to the
//! kernel, and sets the clock. Nothing trusts it, so it checks no command and holds no secret key.
//!
//! It runs in *rounds*. Each takes in one frame, polls every task, sends what is due and then rests.
//! So no task needs a waker, and timers are late by at most [`LONGEST_REST`]. The program that links
//! this library supplies `embassy-time`'s clock, which the MQTT client reads too.
//!
//! All its RAM is stack. Functions with large locals are kept from being inlined, since a caller
//! that never returns would keep their room for good.

#![no_std]
#![forbid(unsafe_code)]

mod backoff;
mod board;
mod broker;
mod commands;
mod device;
mod json;
mod mqtt;
mod notices;
mod reporter;
mod sntp;
mod stack;
mod uptime;
mod walk;

use core::convert::Infallible;
use core::future::poll_fn;
use core::pin::{Pin, pin};
use core::task::{Context, Poll};

use embassy_time::Duration;
use smoltcp::iface::SocketStorage;
use tockade_abi::ErrorCode;

pub use self::board::{Exhibit, Machine};
pub use self::mqtt::MAX_INCOMING_BYTES;
use self::stack::{Buffers, Stack};
pub use self::uptime::Uptime;

pub const LONGEST_REST: Duration = Duration::from_millis(100);

/// Each poll is one round. It ends only if the kernel has no settings or no status for it.
pub async fn run(
    machine: &dyn Machine,
    exhibit: &dyn Exhibit,
    seed: u64,
) -> Result<Infallible, ErrorCode> {
    let (settings, board) = (exhibit.settings()?, exhibit.status()?.board);
    let mut buffers = Buffers::EMPTY;
    let mut sockets = [SocketStorage::EMPTY; _];
    let stack = Stack::new(machine, &settings, seed, &mut buffers, &mut sockets);
    let mut reporting = pin!(broker::stay_connected(&stack, machine, exhibit, &settings, &board));
    let mut timekeeping = pin!(sntp::keep_time(&stack, machine, exhibit, &settings));
    poll_fn(|context| {
        // One frame a round, so that a flood cannot keep the tasks from running.
        let has_received = stack.receive();
        poll_task(reporting.as_mut(), context);
        poll_task(timekeeping.as_mut(), context);
        let idle = stack.transmit().min(LONGEST_REST);
        machine.rest(if has_received { Duration::MIN } else { idle });
        Poll::Pending
    })
    .await
}

#[inline(never)]
fn poll_task(task: Pin<&mut impl Future<Output = Infallible>>, context: &mut Context) {
    let Poll::Pending = task.poll(context);
}

/// Tries once a round, until there is an answer.
fn until<T>(mut attempt: impl FnMut() -> Option<T>) -> impl Future<Output = T> {
    poll_fn(move |_| attempt().map_or(Poll::Pending, Poll::Ready))
}
