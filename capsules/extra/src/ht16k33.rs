//! The `digits` driver, on an HT16K33 backpack.
//!
//! After a brown-out the chip still answers but stays dark, and that state cannot be read back. So
//! every update repeats the whole start-up, and an update is sent at least once a second.

use core::task::{Poll, ready};

use tockade_abi::driver::{EXISTS, digits};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, settings};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::I2cDevice;
use tockade_kernel::{Capsule, Command, Instant, Micros, ProcessId};

use crate::health::Trouble;
use crate::i2c::{Link, POWERED};
use crate::wait::wait_until;

const OSCILLATOR_ON: u8 = 0x21;
const DISPLAY_ON: u8 = 0x81;
const DIMMING: u8 = 0xE0;
const MAX_BRIGHTNESS: u8 = 15;
const RAM_START: u8 = 0x00;
const COLON: u8 = 0x02;

const REFRESH_PERIOD: Micros = Micros::from_millis(1000);
/// Leaves the bus to others, however often a process changes the digits.
const SHORTEST_PERIOD: Micros = Micros::from_millis(20);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Face {
    segments: [u8; 4],
    has_colon: bool,
}

impl Face {
    /// Writes all sixteen bytes of RAM, which powers up random. The colon is the middle digit.
    fn ram_write(self) -> [u8; 17] {
        let [a, b, c, d] = self.segments;
        let colon = if self.has_colon { COLON } else { 0 };
        [RAM_START, a, 0, b, 0, colon, 0, c, 0, d, 0, 0, 0, 0, 0, 0, 0]
    }
}

pub struct Ht16k33<D> {
    link: Link<D>,
    brightness: u8,
    wanted: Option<(ProcessId, Face)>,
    /// What the latest update shows, when the update began, and the next write if any is left.
    face: Face,
    began: Instant,
    step: Option<usize>,
}

impl<D: I2cDevice> Ht16k33<D> {
    pub fn new(device: D, settings: settings::Ht16k33) -> Self {
        Self {
            link: Link::new(device, "ht16k33"),
            brightness: settings.brightness.min(MAX_BRIGHTNESS),
            wanted: None,
            face: Face::default(),
            began: POWERED,
            step: Some(0),
        }
    }

    fn update(&mut self, context: &mut Context) -> Poll<Result<(), Trouble>> {
        if context.now() < self.began {
            return wait_until(self.began, context);
        }
        // The RAM cannot be written in standby, and the display must stay off until it is written.
        let (ram, dimming) = (self.face.ram_write(), [DIMMING | self.brightness]);
        let writes: [&[u8]; _] = [&[OSCILLATOR_ON], &ram, &dimming, &[DISPLAY_ON]];
        while let Some(step) = &mut self.step
            && let Some(write) = writes.get(*step)
        {
            ready!(self.link.transfer(write, &mut [], context))?;
            *step += 1;
        }
        Poll::Ready(Ok(()))
    }
}

impl<D: I2cDevice> Capsule<Exhibit> for Ht16k33<D> {
    fn drivers(&self) -> DriverSet {
        Driver::Digits.into()
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let Command { caller, number, arguments: [segments, colon], .. } = command;
        match number {
            EXISTS => {}
            digits::SHOW => {
                context.shared.require_foreground(caller)?;
                let face = Face { segments: segments.to_le_bytes(), has_colon: colon == 1 };
                self.wanted = Some((caller, face));
                context.wake_at(context.now());
            }
            _ => return Err(ErrorCode::NoSupport),
        }
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        self.wanted.take_if(|(owner, _)| context.shared.foreground() != Some(*owner));
        let wanted = self.wanted.map(|(_, face)| face).unwrap_or_default();
        loop {
            if self.step.is_some() {
                let Poll::Ready(outcome) = self.update(context) else { return };
                self.link.health.set(outcome.err(), context);
                self.step = None;
            }
            let period = if wanted == self.face { REFRESH_PERIOD } else { SHORTEST_PERIOD };
            if context.now() < self.began + period {
                return context.wake_at(self.began + period);
            }
            (self.face, self.began, self.step) = (wanted, context.now(), Some(0));
        }
    }
}
