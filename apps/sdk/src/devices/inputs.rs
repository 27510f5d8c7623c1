//! The devices that a game reads.

use tockade_platform::{ErrorCode, adc, coin, exhibit};

use super::field::{Sensed, kinds};

kinds! {
    Switch: Switch,
    Encoder: Encoder,
    Analog: Analog,
    LightSensor: LightSensor,
    Slider: Slider,
    CoinSlot: Coin,
    Travel: Servo,
}

/// A `button`, or a `beam`, which is down while it is broken.
///
/// No press is lost. Those made while the SDK shows a page of its own come together in the next
/// update, whose input [`has_resumed`](crate::Input::has_resumed).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Switch {
    is_down: bool,
    presses: u16,
    times_ms: [u32; Self::TIMED_PRESSES],
}

impl Switch {
    /// In one update, the first so many presses have their times. Any more are only counted.
    pub const TIMED_PRESSES: usize = 4;
    /// A switch that was already down, for tests and bots.
    pub const HELD: Self = Self { is_down: true, presses: 0, times_ms: [0; _] };

    /// A switch that has just gone down, for tests and bots.
    pub fn pressed_at(at_ms: u32) -> Self {
        let mut switch = Self::HELD;
        switch.note_press(at_ms);
        switch
    }

    /// Whether it is down, or has been since the last update: no tap is too short.
    pub fn held(&self) -> bool {
        self.is_down || self.pressed()
    }

    /// Whether it went down since the last update.
    pub fn pressed(&self) -> bool {
        self.presses != 0
    }

    /// How many times it did.
    pub fn presses(&self) -> u32 {
        self.presses.into()
    }

    /// When it first did, by the clock of the inputs' `now_ms`.
    pub fn pressed_at_ms(&self) -> Option<u32> {
        self.times_ms().first().copied()
    }

    /// When each press was.
    pub fn times_ms(&self) -> &[u32] {
        &self.times_ms[..usize::from(self.presses).min(Self::TIMED_PRESSES)]
    }
}

impl Sensed for Switch {
    fn sense(&mut self, number: u32) -> Result<(), ErrorCode> {
        self.is_down = exhibit::Switch::at(number).is_down()?;
        Ok(())
    }

    fn note_press(&mut self, at_ms: u32) {
        if let Some(time) = self.times_ms.get_mut(usize::from(self.presses)) {
            *time = at_ms;
        }
        self.presses = self.presses.saturating_add(1);
    }

    fn sustain(&mut self) {
        *self = Self { is_down: self.is_down, ..Self::default() };
    }
}

/// An `encoder`: a spinner, a wheel or a crank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoder {
    counts: i32,
    position: Option<i32>,
}

impl Encoder {
    /// For tests and bots.
    pub fn turned_by(counts: i32) -> Self {
        Self { counts, position: None }
    }

    /// How far it has turned since the last update. Clockwise is positive.
    pub fn counts(&self) -> i32 {
        self.counts
    }
}

impl Sensed for Encoder {
    fn sense(&mut self, number: u32) -> Result<(), ErrorCode> {
        let position = exhibit::Encoder::at(number).position()?;
        let before = self.position.replace(position).unwrap_or(position);
        self.counts = self.counts.saturating_add(position.wrapping_sub(before));
        Ok(())
    }

    fn sustain(&mut self) {
        self.counts = 0;
    }
}

/// An `analog` pin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Analog {
    /// From 0 to 4095, for 0 to 3.3 V.
    pub counts: u32,
}

impl Sensed for Analog {
    fn sense(&mut self, number: u32) -> Result<(), ErrorCode> {
        self.counts = u32::from(adc::sample(number)?) >> 4;
        Ok(())
    }
}

/// A `light-sensor`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LightSensor {
    /// It is brighter than its baseline by the exhibit's `lit_above`.
    pub is_lit: bool,
    /// From 0 to 4095.
    pub counts: u32,
    /// What it reads in the room's own light.
    pub baseline: u32,
}

impl Sensed for LightSensor {
    fn sense(&mut self, number: u32) -> Result<(), ErrorCode> {
        let reading = exhibit::Sensor::at(number).read()?;
        *self =
            Self { is_lit: reading.value != 0, counts: reading.counts, baseline: reading.baseline };
        Ok(())
    }
}

/// A `slider`, or any other potentiometer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slider {
    /// From 0 to 4095. It does not tremble, since it moves only past the exhibit's `dead_band`.
    pub position: u32,
    /// The latest reading, as it came.
    pub counts: u32,
}

impl Sensed for Slider {
    fn sense(&mut self, number: u32) -> Result<(), ErrorCode> {
        let reading = exhibit::Sensor::at(number).read()?;
        *self = Self { position: reading.value, counts: reading.counts };
        Ok(())
    }
}

/// A `coin` acceptor. A game takes its credits with a [`Fare`](super::Fare).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CoinSlot {
    /// Paid for, and not yet spent.
    pub credits: u32,
    /// Its line is stuck, so a coin would buy nothing.
    pub is_stuck: bool,
}

impl CoinSlot {
    /// For tests and bots.
    pub fn with_credits(credits: u32) -> Self {
        Self { credits, is_stuck: false }
    }
}

impl Sensed for CoinSlot {
    fn sense(&mut self, _: u32) -> Result<(), ErrorCode> {
        *self = Self { credits: coin::balance()?.credits, is_stuck: coin::is_stuck()? };
        Ok(())
    }
}

/// The shortest and the longest pulse that the exhibit's file allows a `servo`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Travel {
    pub min_us: u32,
    pub max_us: u32,
}

impl Sensed for Travel {
    fn sense(&mut self, number: u32) -> Result<(), ErrorCode> {
        [self.min_us, self.max_us] = exhibit::Servo::at(number).travel_us()?;
        Ok(())
    }
}
