//! Support for every I2C capsule: transfers with a timeout, and reports of the device's health.

use core::task::Poll;

use tockade_exhibit::Context;
use tockade_hil::I2cDevice;
use tockade_kernel::{Instant, Micros};

use crate::health::{Health, Trouble};
use crate::wait::wait_until;

/// Five times the longest transfer.
const TRANSFER_LIMIT: Micros = Micros::from_millis(10);
/// Long enough for another device on the bus to time out on a transfer of its own.
const BUS_LIMIT: Micros = Micros::from_millis(40);
const RETRY_PAUSE: Micros = Micros(500);
const ATTEMPTS: u8 = 2;

/// The time after power-on from which a device can be addressed.
pub const POWERED: Instant = Instant(2000);

#[derive(Clone, Copy)]
enum State {
    Idle,
    Queuing { until: Instant },
    Running { until: Instant },
}

pub struct Link<D> {
    device: D,
    state: State,
    failures: u8,
    pub health: Health,
}

impl<D: I2cDevice> Link<D> {
    pub fn new(device: D, name: &'static str) -> Self {
        Self { device, state: State::Idle, failures: 0, health: Health::new(name) }
    }

    /// Writes and then reads. Call this at each service, with the same `write`, until the result is
    /// ready. The method requests the next service itself.
    pub fn transfer(
        &mut self,
        write: &[u8],
        read: &mut [u8],
        context: &mut Context,
    ) -> Poll<Result<(), Trouble>> {
        let now = context.now();
        let succeeded = loop {
            match self.state {
                State::Idle => self.state = State::Queuing { until: now + BUS_LIMIT },
                State::Queuing { .. } if self.device.start(write, read.len()) => {
                    self.state = State::Running { until: now + TRANSFER_LIMIT };
                }
                State::Running { .. } if let Some(outcome) = self.device.finish(read) => {
                    break outcome.is_ok();
                }
                State::Queuing { until } | State::Running { until } if now >= until => {
                    self.device.abort();
                    break false;
                }
                State::Queuing { .. } => return wait_until(now + RETRY_PAUSE, context),
                State::Running { until } => return wait_until(until, context),
            }
        };
        self.state = State::Idle;
        self.failures += 1;
        if !succeeded && self.failures < ATTEMPTS {
            return wait_until(now + RETRY_PAUSE, context);
        }
        self.failures = 0;
        Poll::Ready(succeeded.then_some(()).ok_or(Trouble("not answering")))
    }
}
