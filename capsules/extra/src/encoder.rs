//! Rotary encoders: spinners, wheels and cranks. A timer counts each, so a busy kernel loses nothing.

use core::cell::Cell;

use tockade_abi::driver::{EXISTS, encoder};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, settings};
use tockade_exhibit::{Context, Control, Exhibit};
use tockade_hil::QuadratureCounter;
use tockade_kernel::{Capsule, Command, Instant, Micros, Triggers};

use crate::gamepad::Axis;

const SAMPLES_PER_SECOND: u32 = 100;
const SAMPLE_PERIOD: Micros = Micros::from_millis(1000 / SAMPLES_PER_SECOND);
/// The speed is averaged over about this many samples, since a slow encoder has no count in most.
const AVERAGED_SAMPLES: i32 = 10;
/// One cycle of both signals. Vibration, or a broken wire, rocks the count by less.
const LEAST_MOVE: u32 = 4;
const FULL_LEAN: i32 = 2047;

pub struct Encoder<C> {
    counter: C,
    settings: settings::Encoder,
    /// At the last sample. Its low 16 bits are what the counter had then.
    sampled: Cell<i32>,
    /// Where a player last moved it to.
    rest: Cell<i32>,
    /// Its recent speed, as a stick's position.
    lean: Cell<i16>,
    /// 1 if a count upwards has been held back from `lean`, as by backlash in a gear.
    slack: Cell<u8>,
}

impl<C: QuadratureCounter> Encoder<C> {
    pub fn new(counter: C, settings: settings::Encoder) -> Self {
        let (sampled, rest, lean, slack) = Default::default();
        Self { counter, settings, sampled, rest, lean, slack }
    }

    /// Right as long as there were under 32,768 counts since the last sample.
    fn counts(&self) -> i32 {
        let moved = self.counter.count().wrapping_sub(self.sampled.get() as u16).cast_signed();
        self.sampled.get().wrapping_add(moved.into())
    }

    /// Returns whether a player has moved the encoder.
    fn sample(&self) -> bool {
        const GAIN: i32 = FULL_LEAN * SAMPLES_PER_SECOND as i32 / AVERAGED_SAMPLES;
        let counts = self.counts();
        // A shaft that rests on an edge rocks by one count, which must not push the stick.
        let travel =
            counts.wrapping_sub(self.sampled.replace(counts)) + i32::from(self.slack.get());
        self.slack.set((travel > 0).into());
        let moved = travel - i32::from(self.slack.get());
        let kept = i32::from(self.lean.get()) * (AVERAGED_SAMPLES - 1) / AVERAGED_SAMPLES;
        let added = moved * GAIN / i32::from(self.settings.full_counts_per_s.max(1));
        self.lean.set((kept + added).clamp(-FULL_LEAN, FULL_LEAN) as i16);

        let has_moved = counts.wrapping_sub(self.rest.get()).unsigned_abs() >= LEAST_MOVE;
        if has_moved {
            self.rest.set(counts);
        }
        has_moved
    }
}

/// The faster the encoder turns, the further the stick is over.
impl<C> Axis for Encoder<C> {
    fn position(&self) -> i16 {
        self.lean.get()
    }

    /// A crank may be turned one way for minutes, and an encoder that jams is at rest.
    fn is_watched(&self) -> bool {
        true
    }
}

pub struct Encoders<'a, C> {
    encoders: &'a [&'a Encoder<C>],
    next_sample: Instant,
}

impl<'a, C> Encoders<'a, C> {
    pub fn new(encoders: &'a [&'a Encoder<C>]) -> Self {
        Self { encoders, next_sample: Instant(0) }
    }
}

impl<C: QuadratureCounter> Capsule<Exhibit> for Encoders<'_, C> {
    fn drivers(&self) -> DriverSet {
        Driver::Encoder.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::NONE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        match command.number {
            EXISTS => Ok(Reply::Done),
            encoder::COUNT => Ok(Reply::One(self.encoders.len() as u32)),
            encoder::POSITION => {
                let encoder = self.encoders.get(command.arguments[0] as usize);
                let encoder = encoder.ok_or(ErrorCode::Invalid)?;
                context.shared.require_foreground(command.caller)?;
                Ok(Reply::One(encoder.counts().cast_unsigned()))
            }
            _ => Err(ErrorCode::NoSupport),
        }
    }

    fn service(&mut self, context: &mut Context) {
        let now = context.now();
        if now >= self.next_sample {
            self.next_sample = now + SAMPLE_PERIOD;
            for encoder in self.encoders {
                if encoder.sample() {
                    context.shared.inputs.note(Control::Other, now);
                }
            }
        }
        context.wake_at(self.next_sample);
    }
}
