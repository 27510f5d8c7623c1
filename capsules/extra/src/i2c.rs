//! What every I2C capsule needs: transfers that always end, and news of the device's health.

use core::task::Poll;

use tockade_kernel::hil::I2cDevice;
use tockade_kernel::{Instant, Micros, System};

/// Five times the longest transfer.
const TRANSFER_LIMIT: Micros = Micros::from_millis(10);
/// Long enough for a neighbour to give up on a transfer of its own.
const BUS_LIMIT: Micros = Micros::from_millis(40);
const RETRY_PAUSE: Micros = Micros(500);
const ATTEMPTS: u8 = 2;

/// How long a device needs after power-on.
pub const POWERED: Instant = Instant(2000);

/// What is wrong with a device, in words for the console.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Trouble(pub &'static str);

#[derive(Clone, Copy)]
enum State {
    Idle,
    Queuing { until: Instant },
    Running { until: Instant },
}

pub struct Link<D> {
    device: D,
    name: &'static str,
    state: State,
    failures: u8,
    trouble: Option<Trouble>,
}

impl<D: I2cDevice> Link<D> {
    pub fn new(device: D, name: &'static str) -> Self {
        Self { device, name, state: State::Idle, failures: 0, trouble: None }
    }

    /// Writes and then reads. Call it again at each service, with the same `write`, until it is
    /// ready; it sees to it that there is one.
    pub fn transfer(
        &mut self,
        write: &[u8],
        read: &mut [u8],
        system: &mut System,
    ) -> Poll<Result<(), Trouble>> {
        let now = system.now();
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
                State::Queuing { .. } => return wait_until(now + RETRY_PAUSE, system),
                State::Running { until } => return wait_until(until, system),
            }
        };
        self.state = State::Idle;
        self.failures += 1;
        if !succeeded && self.failures < ATTEMPTS {
            return wait_until(now + RETRY_PAUSE, system);
        }
        self.failures = 0;
        Poll::Ready(succeeded.then_some(()).ok_or(Trouble("not answering")))
    }

    pub fn is_well(&self) -> bool {
        self.trouble.is_none()
    }

    /// Tells the console if this is news.
    pub fn set_trouble(&mut self, trouble: Option<Trouble>, system: &mut System) {
        if core::mem::replace(&mut self.trouble, trouble) != trouble {
            system.announce(self.name, trouble.map_or("working again", |Trouble(news)| news));
        }
    }
}

pub fn wait_until<T>(deadline: Instant, system: &mut System) -> Poll<T> {
    system.wake_at(deadline);
    Poll::Pending
}
