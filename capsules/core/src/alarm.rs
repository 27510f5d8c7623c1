//! One alarm for each process, on a 32-bit counter derived from the kernel's clock.

use tockade_abi::driver::{EXISTS, alarm};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Context, Exhibit};
use tockade_kernel::{Capsule, Command, Grant, Instant, Micros, Triggers};

const TICKS_PER_MILLI: u64 = alarm::TICKS_PER_SECOND as u64 / 1000;
const _: () = assert!(alarm::TICKS_PER_SECOND.is_multiple_of(1000));

#[derive(Default)]
pub struct Alarm {
    armed: Grant<Option<Armed>>,
}

struct Armed {
    /// The expiry on the kernel's clock, which unlike the apps' counter never wraps.
    due: Instant,
    expiry: u32,
}

impl Capsule<Exhibit> for Alarm {
    fn drivers(&self) -> DriverSet {
        Driver::Alarm.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::NONE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        if command.number == EXISTS {
            return Ok(Reply::Done);
        }
        let now = context.now();
        let counter = ticks_at(now);
        let armed = self.armed.enter(command.caller);
        let (due, expiry) = match (command.number, command.arguments) {
            (alarm::FREQUENCY, _) => return Ok(Reply::One(alarm::TICKS_PER_SECOND)),
            (alarm::NOW, _) => return Ok(Reply::One(counter as u32)),
            (alarm::CANCEL, _) => {
                return armed.take().map(|_| Reply::Done).ok_or(ErrorCode::Already);
            }
            // Timed from now, not from the last tick, which would cut the wait short.
            (alarm::SET_RELATIVE, [interval, _]) => {
                (now + span_of(interval.into()), interval.wrapping_add(counter as u32))
            }
            (alarm::SET_ABSOLUTE, [reference, interval]) => {
                let left = interval.saturating_sub((counter as u32).wrapping_sub(reference));
                (Instant(0) + span_of(counter + u64::from(left)), reference.wrapping_add(interval))
            }
            _ => return Err(ErrorCode::NoSupport),
        };
        *armed = Some(Armed { due, expiry });
        context.wake_at(due);
        Ok(Reply::One(expiry))
    }

    fn service(&mut self, context: &mut Context) {
        self.armed.each(context, |process, armed, context| {
            let Some(Armed { due, expiry }) = *armed else { return };
            let now = context.now();
            if now < due {
                return context.wake_at(due);
            }
            *armed = None;
            let arguments = [ticks_at(now) as u32, expiry, 0];
            context.upcall(process, Driver::Alarm, alarm::UPCALL_FIRED, arguments);
        });
    }
}

fn ticks_at(instant: Instant) -> u64 {
    instant.0 * TICKS_PER_MILLI / 1000
}

/// Rounded up, so that no alarm is early.
fn span_of(ticks: u64) -> Micros {
    Micros((ticks * 1000).div_ceil(TICKS_PER_MILLI))
}
