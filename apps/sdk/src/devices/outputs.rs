//! The devices that a game sets. The default of each is its state of rest.
//!
//! Most are sent after every update, changed or not. So they come back after the kernel has put
//! them to rest, and a motor never meets its timeout.

use core::fmt::{Display, Write};

use heapless::String;
use tockade_platform::abi::need::Kind;
use tockade_platform::{ErrorCode, Tone, coin, exhibit};

use super::field::{Device, Driven, Port, kinds};
use crate::Marquee;

kinds! {
    Lamp: Output,
    Relay: Output,
    Motor: Pwm,
    Servo: Servo,
    Digits: Digits,
    Sign: Sign,
    Buzzer: Buzzer,
    Fare: Coin,
    Baselines: LightSensor,
}

/// An `output` that gives light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lamp {
    #[default]
    Off,
    On,
}

impl Lamp {
    pub fn on_if(is_on: bool) -> Self {
        if is_on { Self::On } else { Self::Off }
    }
}

impl Driven for Lamp {
    fn drive(&self, port: &mut Port) -> Result<(), ErrorCode> {
        exhibit::Output::at(port.number.into()).set(*self == Self::On)
    }

    fn is_for_demos(&self) -> bool {
        true
    }
}

/// An `output` that does something: a solenoid, a horn or a dispenser.
///
/// If it is on when the game is interrupted, it goes off, and stays off until the game has itself
/// turned it off and on again. So one win never drops two prizes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Relay {
    #[default]
    Off,
    On,
}

impl Relay {
    pub fn on_if(is_on: bool) -> Self {
        if is_on { Self::On } else { Self::Off }
    }
}

impl Driven for Relay {
    fn drive(&self, port: &mut Port) -> Result<(), ErrorCode> {
        let is_on = *self == Self::On;
        if is_on != (port.level != 0) {
            exhibit::Output::at(port.number.into()).set(is_on)?;
        }
        port.level = if is_on { port.level.saturating_add(1) } else { 0 };
        Ok(())
    }
}

/// A `pwm`: a motor, a pump or a dimmed lamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Motor {
    #[default]
    Off,
    /// Up to 100, which is the exhibit's `max_duty_percent`.
    Percent(u32),
}

impl Driven for Motor {
    fn drive(&self, port: &mut Port) -> Result<(), ErrorCode> {
        let percent = if let Self::Percent(percent) = *self { percent.min(100) } else { 0 };
        exhibit::Pwm::at(port.number.into()).set(percent * exhibit::FULL_DUTY / 100)
    }
}

/// Where a `servo` is to go. The kernel keeps it within the exhibit's travel and speed.
///
/// It parks when the game is interrupted. If the game goes on asking for the same position, the
/// servo stays parked for up to 10 s, so that a prize gate does not open twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Servo {
    /// At its `park_us`.
    #[default]
    Parked,
    /// From 0 at its `min_us` to 180 at its `max_us`.
    Degrees(u32),
    PulseNs(u32),
}

impl Driven for Servo {
    fn drive(&self, port: &mut Port) -> Result<(), ErrorCode> {
        let servo = exhibit::Servo::at(port.number.into());
        match *self {
            Self::Parked => servo.park(),
            Self::Degrees(degrees) => servo.set_degrees(degrees.min(180)),
            Self::PulseNs(width_ns) => servo.set_pulse_ns(width_ns),
        }
    }
}

/// A `ws2812` strip: `0xRRGGBB` for each LED from the first. A longer strip repeats them, so a
/// `Strip<1>` is one colour for all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strip<const N: usize>(pub [u32; N]);

impl<const N: usize> Default for Strip<N> {
    fn default() -> Self {
        Self([0; N])
    }
}

impl<const N: usize> Device for Strip<N> {
    const KIND: Kind = Kind::Strip;
}

impl<const N: usize> Driven for Strip<N> {
    fn drive(&self, _: &mut Port) -> Result<(), ErrorCode> {
        exhibit::repeat_along_strip(&self.0.map(|colour| {
            let [_, channels @ ..] = colour.to_be_bytes();
            channels
        }))
    }

    fn is_for_demos(&self) -> bool {
        true
    }
}

/// What the four digits of an `ht16k33` show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Digits {
    #[default]
    Blank,
    /// Against the right edge. A number over 9999 shows as 9999.
    Number(u32),
    /// Two numbers up to 99, with the colon between: a time, or two scores.
    Pair(u32, u32),
    /// For each digit from the left, segment a in bit 0 to the point in bit 7.
    Segments([u8; 4]),
}

impl Digits {
    const NUMERALS: [u8; 10] = [0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F];

    fn segments(self) -> [u8; 4] {
        // Leading zeros are dark, down to the place that always shows.
        let spell = |number: u32, always_shown: u32| {
            [1000, 100, 10, 1].map(|place| match place <= number.max(always_shown) {
                true => Self::NUMERALS[(number / place % 10) as usize],
                false => 0,
            })
        };
        match self {
            Self::Blank => [0; 4],
            Self::Number(number) => spell(number.min(9999), 1),
            Self::Pair(left, right) => spell(100 * left.min(99) + right.min(99), 100),
            Self::Segments(segments) => segments,
        }
    }
}

impl Driven for Digits {
    fn drive(&self, _: &mut Port) -> Result<(), ErrorCode> {
        exhibit::show_digits(self.segments(), matches!(self, Self::Pair(..)))
    }

    fn is_for_demos(&self) -> bool {
        true
    }
}

/// The line of text on a `max7219`, against its right edge. Each module holds two characters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sign(String<48>);

impl Sign {
    /// Whatever is past the first 48 bytes is left out.
    pub fn of(text: impl Display) -> Self {
        let mut sign = Self::default();
        // It fails where the sign is full.
        let _ = write!(Filler(&mut sign.0), "{text}");
        sign
    }

    pub fn text(&self) -> &str {
        &self.0
    }
}

/// Keeps as much of a piece of text as fits, where a `String` would refuse all of it.
struct Filler<'a>(&'a mut String<48>);

impl Write for Filler<'_> {
    fn write_str(&mut self, piece: &str) -> core::fmt::Result {
        piece.chars().try_for_each(|character| self.0.write_char(character))
    }
}

impl Driven for Sign {
    fn drive(&self, _: &mut Port) -> Result<(), ErrorCode> {
        Marquee::show(self.text())
    }

    fn is_for_demos(&self) -> bool {
        true
    }
}

/// The note that the last update started on the `buzzer`. An exhibit without one stays silent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buzzer(pub Option<Tone>);

impl Driven for Buzzer {
    fn drive(&self, _: &mut Port) -> Result<(), ErrorCode> {
        self.0.into_iter().for_each(Tone::play);
        Ok(())
    }
}

/// The price in credits of the play that is going on, or 0 between plays.
///
/// The credits are taken from the [`CoinSlot`](super::CoinSlot) whenever this rises. The visitor gets
/// the last of them back if the game crashes before it is 0 again, so set it to 0 as the prize is given.
///
/// A game that raises it without the credits panics, so that nobody plays for a prize unpaid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fare(pub u32);

impl Driven for Fare {
    fn drive(&self, port: &mut Port) -> Result<(), ErrorCode> {
        if self.0 > port.level {
            let is_paid = coin::spend(self.0 - port.level)?;
            assert!(is_paid, "the game's `Fare` is more than its `CoinSlot`'s credits");
            port.level = self.0;
        } else if self.0 == 0 && port.level != 0 {
            coin::finish()?;
            port.level = 0;
        }
        Ok(())
    }
}

/// The baselines of all of the node's light sensors. Its field names any one of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Baselines {
    /// They follow the room's light by themselves.
    #[default]
    Automatic,
    /// Each sensor takes what it sees now as dark.
    Retake,
}

impl Driven for Baselines {
    fn drive(&self, _: &mut Port) -> Result<(), ErrorCode> {
        if *self == Self::Retake { exhibit::Sensor::retake_baselines() } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_drop_leading_zeros_and_stop_at_the_most_that_fits() {
        let [zero, _, two, _, _, five, _, _, _, nine] = Digits::NUMERALS;
        for (digits, segments) in [
            (Digits::Number(0), [0, 0, 0, zero]),
            (Digits::Number(205), [0, two, zero, five]),
            (Digits::Number(u32::MAX), [nine; 4]),
            (Digits::Pair(0, 5), [0, zero, zero, five]),
            (Digits::Pair(20, 100), [two, zero, nine, nine]),
        ] {
            assert_eq!(digits.segments(), segments, "{digits:?}");
        }
    }
}
