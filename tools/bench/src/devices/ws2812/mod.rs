//! A strip of WS2812Bs, which reads its bits from how long one wire is high.

#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::{Value as Json, json};
use tockade_abi::settings;
use tockade_config::Pin;
use tockade_config::document::{Table, Value};

use crate::emulator::{Burst, Level, Signal};
use crate::model::{
    Channel, Description, DeviceVerb, Model, NO_FAULT, Scope, VerbReader, Wires, level,
};
use crate::values::Colour;

/// How long the wire is high for each bit, and at least how long it is then low.
const BITS_NS: [(RangeInclusive<f64>, f64); 2] = [(250.0..=550.0, 700.0), (650.0..=950.0, 300.0)];
/// The oldest parts may latch after the first, and the newest not until the second.
const LATCH_NS: RangeInclusive<f64> = 5_000.0..=280_000.0;
/// A burst is told of only when it ends, so one may be under way for this long unheard.
const LONGEST_BURST: Duration = Duration::from_millis(12);
/// Noise can change what a strip shows at any time, and only a new frame mends that.
const LONGEST_LIT: Duration = Duration::from_secs(1);
/// The chip may stall for as long as it takes to erase its flash, but only with the strip dark.
const LONGEST_DARK: Duration = Duration::from_secs(3);
const BITS_PER_LED: usize = 24;
const COLOUR_MA: u32 = 20;
const FAULTS: [&str; 3] = [NO_FAULT, "scrambled", "dead-led"];

/// Since when the wire has been as it is.
#[derive(Clone, Copy)]
enum Wire {
    High { since_ns: f64 },
    Low { since_ns: f64 },
}

pub struct Ws2812 {
    pin: Pin,
    limit_ma: u32,
    powered: bool,
    wire: Wire,
    heard_at: Duration,
    /// Since the last latch.
    bits: Vec<bool>,
    /// To this frame. They are dropped if a reset cuts it short.
    objections: Vec<&'static str>,
    colours: Vec<[u8; 3]>,
    /// How many LEDs the data reaches.
    working: usize,
    /// When it will have waited too long for a frame.
    stale_at: Option<Duration>,
    /// The chip has been made to fail, and has not started again.
    is_chip_excused: bool,
    noise: fastrand::Rng,
}

fn milliamps(colours: &[[u8; 3]]) -> u32 {
    let light: u32 = colours.as_flattened().iter().map(|&channel| u32::from(channel)).sum();
    colours.len() as u32 + (light * COLOUR_MA).div_ceil(255)
}

impl Ws2812 {
    pub fn new(pin: Pin, settings: settings::Ws2812) -> Self {
        Self {
            pin,
            limit_ma: settings.limit_ma.into(),
            powered: false,
            wire: Wire::Low { since_ns: f64::MIN },
            heard_at: Duration::ZERO,
            bits: Vec::new(),
            objections: Vec::new(),
            colours: vec![[0; 3]; settings.leds.into()],
            working: settings.leds.into(),
            stale_at: None,
            is_chip_excused: false,
            noise: fastrand::Rng::with_seed(2812),
        }
    }

    fn listen(&mut self, at: Duration, burst: &Burst, wires: &mut Wires) {
        let time_ns = |index| burst.start.as_nanos() as f64 + index as f64 * burst.bit_ns;
        let count = 8 * burst.bytes.len();
        for index in 0..count {
            let now_ns = time_ns(index);
            match (self.wire, burst.bytes[index / 8] << (index % 8) & 0x80 != 0) {
                (Wire::Low { since_ns }, true) => {
                    self.end_low(at, now_ns - since_ns, wires);
                    self.wire = Wire::High { since_ns: now_ns };
                }
                (Wire::High { since_ns }, false) => {
                    self.end_high(now_ns - since_ns);
                    self.wire = Wire::Low { since_ns: now_ns };
                }
                _ => {}
            }
        }
        self.heard_at = at;
        if matches!(self.wire, Wire::Low { since_ns } if time_ns(count) - since_ns > *LATCH_NS.end())
        {
            self.latch(at, wires);
        }
    }

    fn end_high(&mut self, high_ns: f64) {
        let bit = BITS_NS.iter().position(|(high, _)| high.contains(&high_ns));
        if bit.is_none() {
            self.objections.push("a pulse is neither a 0 nor a 1");
        }
        self.bits.push(bit != Some(0));
    }

    fn end_low(&mut self, at: Duration, low_ns: f64, wires: &mut Wires) {
        if low_ns > *LATCH_NS.end() {
            self.latch(at, wires);
        } else if LATCH_NS.contains(&low_ns) {
            self.objections.push("a gap is long enough to latch some strips, but not all");
        } else if self.bits.last().is_some_and(|&bit| low_ns < BITS_NS[usize::from(bit)].1) {
            self.objections.push("its bits come too fast");
        }
    }

    fn latch(&mut self, at: Duration, wires: &mut Wires) {
        let bits = std::mem::take(&mut self.bits);
        let (leds, rest) = bits.as_chunks::<BITS_PER_LED>();
        if !rest.is_empty() {
            self.objections.push("a frame ends in the middle of an LED");
        }
        if leds.len() > self.colours.len() {
            self.objections.push("a frame is longer than the strip");
        }
        let sent = leds.iter().map(|bits| {
            let [_, green, red, blue] =
                bits.iter().fold(0u32, |word, &bit| word << 1 | u32::from(bit)).to_be_bytes();
            [red, green, blue]
        });
        let mut asked: Vec<_> = sent.collect();
        let mut colours = self.colours.clone();
        colours[..self.working].iter_mut().zip(&asked).for_each(|(old, new)| *old = *new);
        // What a fault has lit is not the firmware's doing.
        asked.resize(colours.len(), [0; 3]);
        if !leds.is_empty() && milliamps(&asked) > self.limit_ma {
            wires.complain(at, format!("it draws over {} mA", self.limit_ma));
        }
        self.objections.dedup();
        self.objections.drain(..).for_each(|message| wires.complain(at, message));
        self.show(at, colours, wires);
        if !leds.is_empty() {
            self.expect_frame(at);
        }
    }

    fn is_lit(&self) -> bool {
        self.colours.iter().any(|&colour| colour != [0; 3])
    }

    fn expect_frame(&mut self, from: Duration) {
        self.stale_at = Some(from + if self.is_lit() { LONGEST_LIT } else { LONGEST_DARK });
    }

    fn complain_of_neglect(&self, at: Duration, wires: &mut Wires) {
        if milliamps(&self.colours) > self.limit_ma {
            wires.complain(at, format!("it is left drawing over {} mA", self.limit_ma));
        } else {
            wires.complain(at, "it is left unrefreshed, so noise could scramble it for good");
        }
    }

    fn show(&mut self, at: Duration, colours: Vec<[u8; 3]>, wires: &mut Wires) {
        if colours != self.colours {
            let runs = colours.chunk_by(PartialEq::eq);
            let runs = runs.map(|run| format!("{} x #{}", run.len(), hex::encode_upper(run[0])));
            let (runs, milliamps) = (runs.collect::<Vec<_>>().join(", "), milliamps(&colours));
            wires.trace(at, json!({ "colours": runs, "milliamps": milliamps }));
            self.colours = colours;
        }
    }

    /// The LEDs that a cut frame reached take their colours.
    fn cut(&mut self, at: Duration, wires: &mut Wires) {
        self.wire = Wire::Low { since_ns: f64::MIN };
        self.bits.truncate(self.bits.len().saturating_sub(1) / BITS_PER_LED * BITS_PER_LED);
        self.objections.clear();
        self.latch(at, wires);
    }
}

impl Description for Ws2812 {
    fn channels(&self) -> Vec<Channel> {
        Channel::only(self.pin)
    }

    fn readings(&self) -> Json {
        json!({ "milliamps": if self.powered { milliamps(&self.colours) } else { 0 } })
    }

    fn colours(&self) -> Option<&[[u8; 3]]> {
        Some(&self.colours)
    }
}

impl Model for Ws2812 {
    fn power(&mut self, at: Duration, on: bool, wires: &mut Wires) {
        self.powered = on;
        self.bits.clear();
        self.cut(at, wires);
        self.show(at, vec![[0; 3]; self.colours.len()], wires);
        (self.stale_at, self.is_chip_excused) = (None, false);
    }

    fn sense(&mut self, at: Duration, signal: &Signal, wires: &mut Wires) {
        self.wait(at, wires);
        match signal {
            _ if !self.powered => {}
            Signal::Spi(burst) if burst.data == self.pin => self.listen(at, burst, wires),
            Signal::Port(pins) if level(pins, self.pin) == Some(Level::High) => {
                wires.complain(at, "its wire idles high");
            }
            Signal::Reset(_) => {
                self.cut(at, wires);
                self.is_chip_excused = false;
                self.expect_frame(at);
            }
            _ => {}
        }
    }

    fn wait(&mut self, now: Duration, wires: &mut Wires) {
        let quiet_at = self.heard_at + LONGEST_BURST;
        if now >= quiet_at && matches!(self.wire, Wire::High { .. }) {
            wires.complain(quiet_at, "its wire idles high");
            self.cut(quiet_at, wires);
        } else if now >= quiet_at && !self.bits.is_empty() {
            self.latch(quiet_at, wires);
        }
        if let Some(at) = self.stale_at.take_if(|at| *at < now)
            && !self.is_chip_excused
        {
            self.complain_of_neglect(at, wires);
        }
    }

    fn excuse_chip(&mut self) {
        self.is_chip_excused = true;
    }

    fn faults(&self) -> Vec<&'static str> {
        FAULTS.into()
    }

    fn fail(&mut self, at: Duration, fault: usize, wires: &mut Wires) {
        let mut colours = self.colours.clone();
        self.working = colours.len();
        match FAULTS[fault] {
            "scrambled" if self.powered => {
                self.noise.fill(colours.as_flattened_mut());
                let limit = at + LONGEST_LIT;
                self.stale_at = Some(self.stale_at.map_or(limit, |due| due.min(limit)));
            }
            "dead-led" => self.working /= 2,
            _ => {}
        }
        self.show(at, colours, wires);
    }
}

pub const VERBS: &[VerbReader] = &[("expect_strip", expect_strip)];

fn expect_strip(value: &Value, keys: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    let (colour, strip) = (Colour::read(keys, 0), scope.only::<Ws2812>(value, "strip")?);
    let (led, colour) = (value.integer(0..=strip.model.colours.len() - 1)?, colour?);
    strip.expect(move |strip| colour.judge(&format!("LED {led} of the strip"), strip.colours[led]))
}
