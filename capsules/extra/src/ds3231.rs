//! A DS3231, whose battery keeps the time through a power cut. Apps do not see it.
//!
//! The chip is the most accurate clock that an exhibit has, so the exhibit's time follows it. The
//! chip is written when somebody sets the time, and when it has lost a time that the exhibit knows.

use core::mem;
use core::task::{Poll, ready};

use tockade_abi::time::Time;
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::I2cDevice;
use tockade_kernel::{Capsule, Instant, Micros};

use crate::health::Trouble;
use crate::i2c::Link;

pub const ADDRESS: u8 = 0x68;

const SECONDS: u8 = 0x00;
const CONTROL: u8 = 0x0E;
const STATUS: u8 = 0x0F;
/// In CONTROL: no square wave and no alarms, and the oscillator runs on from the battery.
const KEEP_TIME_ONLY: u8 = 0x1C;
/// In STATUS: the oscillator has stopped at some time, so the time is wrong.
const OSCILLATOR_STOPPED: u8 = 0x80;

/// The chip's longest recovery after its supply comes on.
const POWERED: Instant = Instant(300_000);
const READ_PERIOD: Micros = Micros::from_millis(60_000);
const RETRY_PERIOD: Micros = Micros::from_millis(1000);

const LOST: Trouble =
    Trouble("it does not know the time; set it, and if it was set, change the battery");

#[derive(Clone, Copy)]
enum Step {
    Wait {
        until: Instant,
    },
    /// I2C has no checksum, so a reading that would change the time is only `proposed` to the next.
    Read {
        proposed: Option<Time>,
    },
    Write {
        time: Time,
        revision: u32,
    },
    /// This comes after the time is written, so a power cut cannot leave a wrong time looking right.
    ClearStopFlag {
        revision: u32,
    },
}

pub struct Ds3231<D> {
    link: Link<D>,
    step: Step,
    /// The [revision](Exhibit::time_revision) of the exhibit's time at the last service.
    revision: u32,
    /// The time has been set since the chip was last written.
    is_superseded: bool,
    /// Whoever sets the time is told of a trouble, even one that is old news.
    owes_report: bool,
    has_lost_time: bool,
}

impl<D: I2cDevice> Ds3231<D> {
    pub fn new(device: D) -> Self {
        let (link, step) = (Link::new(device, "ds3231"), Step::Wait { until: POWERED });
        Self {
            link,
            step,
            revision: 0,
            is_superseded: false,
            owes_report: false,
            has_lost_time: false,
        }
    }

    /// Finishes the present step, and gives the next.
    fn advance(&mut self, context: &mut Context) -> Poll<Result<Step, Trouble>> {
        let now = context.now();
        Poll::Ready(Ok(match self.step {
            Step::Wait { until } => {
                let exhibit = &context.shared;
                let is_urgent = self.is_superseded && now >= POWERED && !self.has_bus_trouble();
                if now < until && !is_urgent {
                    context.wake_at(until);
                    return Poll::Pending;
                }
                match exhibit.time().filter(|_| self.has_lost_time || self.is_superseded) {
                    Some(time) => Step::Write { time, revision: self.revision },
                    None => Step::Read { proposed: None },
                }
            }
            Step::Read { proposed } => {
                let mut registers = [0; STATUS as usize + 1];
                ready!(self.link.transfer(&[SECONDS], &mut registers, context))?;
                self.follow(decode(registers), proposed, context)
            }
            Step::Write { time, revision } => {
                let ([year, month, day, hour, minute, second], weekday) =
                    (time.to_bcd(), time.weekday());
                let write = [SECONDS, second, minute, hour, weekday as u8 + 1, day, month, year];
                ready!(self.link.transfer(&write, &mut [], context))?;
                Step::ClearStopFlag { revision }
            }
            Step::ClearStopFlag { revision } => {
                ready!(self.link.transfer(&[CONTROL, KEEP_TIME_ONLY, 0], &mut [], context))?;
                self.is_superseded = self.revision != revision;
                // A chip whose oscillator is dead sets the flag again, which the reading shows.
                Step::Read { proposed: None }
            }
        }))
    }

    fn has_bus_trouble(&self) -> bool {
        self.link.health.trouble().is_some_and(|trouble| trouble != LOST)
    }

    fn follow(
        &mut self,
        reading: Option<Time>,
        proposed: Option<Time>,
        context: &mut Context,
    ) -> Step {
        self.has_lost_time = reading.is_none();
        self.report(self.has_lost_time.then_some(LOST), context);
        let now = context.now();
        let (exhibit, retry) = (&mut context.shared, Step::Wait { until: now + RETRY_PERIOD });
        let Some(time) = reading else { return retry };
        // Somebody may have set the time during the transfer.
        if !self.is_superseded && !exhibit.agrees_with(time) {
            let Some(first) = proposed else { return Step::Read { proposed: reading } };
            // The chip may tick between the two.
            if time != first && time != first.plus_seconds(1) {
                return retry;
            }
            exhibit.set_time(time);
            self.revision = exhibit.time_revision();
        }
        Step::Wait { until: now + READ_PERIOD }
    }

    fn report(&mut self, trouble: Option<Trouble>, context: &mut Context) {
        if mem::take(&mut self.owes_report) {
            self.link.health.set_and_repeat(trouble, context);
        } else {
            self.link.health.set(trouble, context);
        }
    }
}

/// A chip that other firmware left in 12-hour mode, or in the next century, has bits set that make
/// no valid time.
fn decode(registers: [u8; STATUS as usize + 1]) -> Option<Time> {
    let [second, minute, hour, _, day, month, year, .., status] = registers;
    Time::from_bcd([year, month, day, hour, minute, second])
        .filter(|_| status & OSCILLATOR_STOPPED == 0)
}

impl<D: I2cDevice> Capsule<Exhibit> for Ds3231<D> {
    fn service(&mut self, context: &mut Context) {
        let revision = context.shared.time_revision();
        if mem::replace(&mut self.revision, revision) != revision {
            self.is_superseded = true;
            self.owes_report |= !context.shared.was_time_set_quietly();
        }
        while let Poll::Ready(outcome) = self.advance(context) {
            self.step = outcome.unwrap_or_else(|trouble| {
                self.report(Some(trouble), context);
                Step::Wait { until: context.now() + RETRY_PERIOD }
            });
        }
    }
}
