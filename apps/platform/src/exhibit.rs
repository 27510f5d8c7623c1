//! An exhibit's devices and settings, by their names in its file. An app in the background gets
//! `Reserve` from any device.

use tockade_abi::driver::button::COUNT_PRESSES;
use tockade_abi::driver::{
    EXISTS, alarm, digits, encoder, gpio, ibutton, pwm, sensors, servo, session, strip,
};
use tockade_abi::{Driver, ErrorCode};

use crate::syscall::{Returned, command, share, share_mut, wait_for};
use crate::{button, println};

pub use tockade_abi::driver::pwm::FULL_DUTY;
pub use tockade_abi::driver::session::RECOVERY_BYTES;

fn ask<T: Returned>(number: u32, given: &[u8]) -> Result<T, ErrorCode> {
    share(Driver::Session, session::ALLOW_GIVEN, given, || command(Driver::Session, number, 0, 0))
}

/// A device's number under its driver. Says on the console what is missing, since only the
/// exhibit's builder can mend that.
pub fn find(name: &str, driver: Driver) -> Result<u32, ErrorCode> {
    match ask::<[u32; 2]>(session::FIND_DEVICE, name.as_bytes()) {
        Ok([number, index]) if number == driver.number() => Ok(index),
        _ => {
            println!("this app needs a device named `{name}`, with the {} driver", driver.name());
            Err(ErrorCode::NoDevice)
        }
    }
}

/// Whether the node has this driver, and gives it to this app.
pub fn has_driver(driver: Driver) -> bool {
    command::<()>(driver, EXISTS, 0, 0) != Err(ErrorCode::NoDevice)
}

/// `None` if the exhibit's file does not set it.
pub fn setting(name: &str) -> Option<u32> {
    ask(session::SETTING, name.as_bytes()).ok()
}

/// Leaves up to [`RECOVERY_BYTES`] for the next run to [`recall`], should this one crash.
pub fn keep(state: &[u8]) -> Result<(), ErrorCode> {
    ask(session::KEEP, state)
}

/// Empty unless the last run crashed.
pub fn recall(buffer: &mut [u8; RECOVERY_BYTES]) -> Result<&[u8], ErrorCode> {
    let recall = || command::<u32>(Driver::Session, session::RECALL, 0, 0);
    let len = share_mut(Driver::Session, session::ALLOW_RECALLED, buffer, recall)?;
    buffer.get(..len as usize).ok_or(ErrorCode::Size)
}

macro_rules! devices {
    ($($(#[$doc:meta])* $device:ident: $driver:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $device(u32);

        impl $device {
            /// The device that has this number under its driver.
            pub fn at(number: u32) -> Self {
                Self(number)
            }

            pub fn find(name: &str) -> Result<Self, ErrorCode> {
                find(name, Driver::$driver).map(Self)
            }

            pub fn find_all<const N: usize>(names: [&str; N]) -> Result<[Self; N], ErrorCode> {
                let mut all = [Self::default(); N];
                for (device, name) in all.iter_mut().zip(names) {
                    *device = Self::find(name)?;
                }
                Ok(all)
            }
        }
    )*};
}

devices! {
    /// A button, or a beam that is down while it is broken.
    Switch: Button,
    /// A lamp, horn or relay.
    Output: Gpio,
    /// A motor or pump.
    Pwm: Pwm,
    Servo: Servo,
    /// A light sensor or a slider.
    Sensor: Sensors,
    /// A spinner, a wheel or a crank.
    Encoder: Encoder,
}

impl Encoder {
    /// Counts since boot, which rise clockwise. They wrap, so compare two with `wrapping_sub`.
    pub fn position(self) -> Result<i32, ErrorCode> {
        command(Driver::Encoder, encoder::POSITION, self.0, 0).map(u32::cast_signed)
    }
}

impl Switch {
    pub fn is_down(self) -> Result<bool, ErrorCode> {
        button::is_down(self.0)
    }

    /// A count that wraps.
    pub fn presses(self) -> Result<u32, ErrorCode> {
        command(Driver::Button, COUNT_PRESSES, self.0, 0)
    }
}

impl Output {
    pub fn set(self, on: bool) -> Result<(), ErrorCode> {
        command(Driver::Gpio, if on { gpio::SET } else { gpio::CLEAR }, self.0, 0)
    }
}

impl Pwm {
    /// From 0 to [`FULL_DUTY`].
    pub fn set(self, duty: u32) -> Result<(), ErrorCode> {
        command(Driver::Pwm, pwm::START, duty.min(FULL_DUTY) << 16 | self.0, 0)
    }
}

impl Servo {
    /// The shortest pulse and the longest.
    pub fn travel_us(self) -> Result<[u32; 2], ErrorCode> {
        command(Driver::Servo, servo::TRAVEL_US, self.0, 0)
    }

    /// From 0 to 180, spread over its travel.
    pub fn set_degrees(self, degrees: u32) -> Result<(), ErrorCode> {
        command(Driver::Servo, servo::SET_DEGREES, self.0, degrees)
    }

    pub fn set_pulse_ns(self, width_ns: u32) -> Result<(), ErrorCode> {
        command(Driver::Servo, servo::SET_PULSE_NS, self.0, width_ns)
    }

    pub fn park(self) -> Result<(), ErrorCode> {
        command(Driver::Servo, servo::PARK, self.0, 0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SensorReading {
    /// 1 for a light sensor that is lit, or where a slider is, from 0 to 4095.
    pub value: u32,
    pub counts: u32,
    pub baseline: u32,
}

impl Sensor {
    pub fn read(self) -> Result<SensorReading, ErrorCode> {
        let [value, counts, baseline] = command(Driver::Sensors, sensors::READ, self.0, 0)?;
        Ok(SensorReading { value, counts, baseline })
    }

    /// Of every light sensor.
    pub fn retake_baselines() -> Result<(), ErrorCode> {
        command(Driver::Sensors, sensors::RETAKE_BASELINES, 0, 0)
    }
}

/// Red, green and blue for each LED from the first, as often as it takes to fill the strip.
pub fn repeat_along_strip(colours: &[[u8; 3]]) -> Result<(), ErrorCode> {
    let repeat = || command(Driver::Strip, strip::REPEAT, 0, 0);
    share(Driver::Strip, strip::ALLOW_COLOURS, colours.as_flattened(), repeat)
}

/// For each digit from the left, segment a is bit 0.
pub fn show_digits(segments: [u8; 4], has_colon: bool) -> Result<(), ErrorCode> {
    command(Driver::Digits, digits::SHOW, u32::from_le_bytes(segments), has_colon.into())
}

/// The iButton on the probe, family code first, and how many reads in a row have found it.
pub fn read_key() -> Result<Option<([u8; 8], u32)>, ErrorCode> {
    let [reads, low, high] = command(Driver::IButton, ibutton::READ, 0, 0)?;
    Ok((reads > 0).then(|| ((u64::from(high) << 32 | u64::from(low)).to_le_bytes(), reads)))
}

/// A steady beat, for an app that no panel paces. It does not drift, and catches up when late.
pub struct Metronome {
    period: u32,
    last_beat: u32,
}

impl Metronome {
    /// After a longer stall, the beats that were missed are let go.
    const LONGEST_CATCH_UP: u32 = alarm::TICKS_PER_SECOND / 10;

    pub fn start(period_ms: u32) -> Result<Self, ErrorCode> {
        Ok(Self {
            period: period_ms * (alarm::TICKS_PER_SECOND / 1000),
            last_beat: crate::alarm::now()?,
        })
    }

    /// False after a stall. If the app was stopped meanwhile, the kernel has turned its devices off.
    pub fn wait(&mut self) -> Result<bool, ErrorCode> {
        command::<u32>(Driver::Alarm, alarm::SET_ABSOLUTE, self.last_beat, self.period)?;
        let [_, due, _] = wait_for(Driver::Alarm, alarm::UPCALL_FIRED);
        let now = crate::alarm::now()?;
        let is_in_time = now.wrapping_sub(due) <= Self::LONGEST_CATCH_UP;
        self.last_beat = if is_in_time { due } else { now };
        Ok(is_in_time)
    }
}
