//! Tock's `ninedof` driver, on an MMA8452Q accelerometer. The bus is quiet until a process reads.

use core::task::{Poll, ready};

use tockade_abi::driver::{EXISTS, ninedof};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::I2cDevice;
use tockade_kernel::{Capsule, Command, Instant, Micros, ProcessId};

use crate::health::Trouble;
use crate::i2c::{Link, POWERED};
use crate::wait::wait_until;

/// The X, Y and Z registers follow this one.
const STATUS: u8 = 0x00;
const WHO_AM_I: u8 = 0x0D;
const XYZ_DATA_CFG: u8 = 0x0E;
const CTRL_REG1: u8 = 0x2A;

const NEW_SAMPLE: u8 = 1 << 3;
const IDENTITY: u8 = 0x2A;
const RANGE_2_G: u8 = 0;
const STANDBY: u8 = 0;
const ACTIVE_AT_100_HZ: u8 = 3 << 3 | 1;

/// The sensor accepts settings only in standby.
const SET_UP: [[u8; 2]; 3] =
    [[CTRL_REG1, STANDBY], [XYZ_DATA_CFG, RANGE_2_G], [CTRL_REG1, ACTIVE_AT_100_HZ]];
/// A working sensor has a new sample within this, even its first.
const SAMPLE_LIMIT: Micros = Micros::from_millis(25);
const RETRY_PERIOD: Micros = Micros::from_millis(250);

#[derive(Clone, Copy)]
enum Stage {
    Identifying { at: Instant },
    SettingUp { step: usize },
    Sampling { at: Instant },
    Idle,
}

pub struct Mma8452q<D> {
    link: Link<D>,
    stage: Stage,
    /// The time by which a working sensor must have a new sample.
    sample_due: Instant,
    reader: Option<ProcessId>,
}

impl<D: I2cDevice> Mma8452q<D> {
    pub fn new(device: D) -> Self {
        let (link, stage) = (Link::new(device, "mma8452q"), Stage::Identifying { at: POWERED });
        Self { link, stage, sample_due: Instant::default(), reader: None }
    }

    /// Advances the read, and returns the three axes in 1024ths of gravity when they are ready.
    fn read(&mut self, context: &mut Context) -> Poll<Result<[i16; 3], Trouble>> {
        let now = context.now();
        loop {
            self.stage = match self.stage {
                Stage::Identifying { at } | Stage::Sampling { at } if now < at => {
                    return wait_until(at, context);
                }
                Stage::Identifying { .. } => {
                    let mut identity = [0];
                    ready!(self.link.transfer(&[WHO_AM_I], &mut identity, context))?;
                    if identity != [IDENTITY] {
                        return Poll::Ready(Err(Trouble("another kind of chip has its address")));
                    }
                    Stage::SettingUp { step: 0 }
                }
                Stage::SettingUp { step } if let Some(write) = SET_UP.get(step) => {
                    ready!(self.link.transfer(write, &mut [], context))?;
                    Stage::SettingUp { step: step + 1 }
                }
                Stage::SettingUp { .. } => {
                    self.sample_due = now + SAMPLE_LIMIT;
                    Stage::Sampling { at: self.sample_due }
                }
                Stage::Sampling { at } => {
                    let mut bytes = [0; 7];
                    ready!(self.link.transfer(&[STATUS], &mut bytes, context))?;
                    if bytes[0] & NEW_SAMPLE != 0 {
                        self.sample_due = now + SAMPLE_LIMIT;
                    } else if at >= self.sample_due {
                        // After a brown-out the sensor still answers, but is in standby.
                        return Poll::Ready(Err(Trouble("stopped measuring")));
                    }
                    let axis = |high| i16::from_be_bytes([bytes[high], bytes[high + 1]]) >> 4;
                    return Poll::Ready(Ok([1usize, 3, 5].map(axis)));
                }
                Stage::Idle if self.reader.is_some() => Stage::Sampling { at: now },
                Stage::Idle => return Poll::Pending,
            };
        }
    }
}

impl<D: I2cDevice> Capsule<Exhibit> for Mma8452q<D> {
    fn drivers(&self) -> DriverSet {
        Driver::Ninedof.into()
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        match command.number {
            EXISTS => {}
            ninedof::READ_ACCELEROMETER => {
                context.shared.require_foreground(command.caller)?;
                if !self.link.health.is_healthy() {
                    return Err(ErrorCode::Off);
                }
                if self.reader.replace(command.caller) == Some(command.caller) {
                    return Err(ErrorCode::Busy);
                }
                context.wake_at(context.now());
            }
            _ => return Err(ErrorCode::NoSupport),
        }
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        let Poll::Ready(reading) = self.read(context) else { return };
        self.link.health.set(reading.err(), context);
        self.stage = if reading.is_ok() {
            Stage::Idle
        } else {
            let at = context.now() + RETRY_PERIOD;
            context.wake_at(at);
            Stage::Identifying { at }
        };
        if let Some(reader) = self.reader.take() {
            // The upcall has no room for an error, and zeros are a pad held level.
            let axes = reading.unwrap_or_default().map(|axis| i32::from(axis).cast_unsigned());
            context.upcall(reader, Driver::Ninedof, ninedof::UPCALL_READING, axes);
        }
    }
}
