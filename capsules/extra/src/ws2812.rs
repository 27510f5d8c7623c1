//! A strip of WS2812B LEDs, sent by SPI and DMA so that no interrupt can put a gap in a frame.
//!
//! Noise can give the LEDs any colours, and so draw any current, and the LEDs cannot be read back.
//! So the frame is resent periodically, even if it is all dark.

use core::mem;

use tockade_abi::driver::{EXISTS, strip};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, settings};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::{SPI_HZ, SpiOut};
use tockade_kernel::{Capsule, Command, Instant, Micros, Triggers};

use crate::owner_watch::OwnerWatch;

const MAX_LEDS: usize = settings::Ws2812::MAX_LEDS as usize;
const DARK_LED_MA: u32 = 1;
const FULL_COLOUR_MA: u32 = 20;

/// The line is low before the first bit, whatever it idled at.
const LEAD_BYTES: usize = 1;
const BYTES_PER_LED: usize = 9;
/// Parts made since 2017 need 280 microseconds of quiet to take a frame.
const LATCH_BYTES: usize = (300 * SPI_HZ).div_ceil(8 * 1_000_000) as usize;
const REFRESH_PERIOD: Micros = Micros::from_millis(250);
const POLL_PERIOD: Micros = Micros::from_millis(1);

pub const fn buffer_bytes(settings: settings::Ws2812) -> usize {
    LEAD_BYTES + BYTES_PER_LED * settings.leds as usize + LATCH_BYTES
}

pub struct Ws2812<S> {
    spi: S,
    settings: settings::Ws2812,
    owner_watch: OwnerWatch,
    /// Red, green and blue, as the app asked for them.
    colours: heapless::Vec<[u8; 3], MAX_LEDS>,
    next_frame: Instant,
}

impl<S: SpiOut> Ws2812<S> {
    /// The first frame is all dark, since a strip powers up with random colours.
    pub fn new(spi: S, settings: settings::Ws2812) -> Self {
        let colours =
            core::iter::repeat_n([0; 3], usize::from(settings.leds).min(MAX_LEDS)).collect();
        Self { spi, settings, owner_watch: OwnerWatch::default(), colours, next_frame: Instant(0) }
    }
}

impl<S: SpiOut> Capsule<Exhibit> for Ws2812<S> {
    fn drivers(&self) -> DriverSet {
        Driver::Strip.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::CHANGE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let shared = context.read_only(command.caller, Driver::Strip, strip::ALLOW_COLOURS);
        let [_, fill @ ..] = command.arguments[0].to_be_bytes();
        let (given, is_repeated): (&[_], _) = match command.number {
            EXISTS => return Ok(Reply::Done),
            strip::COUNT => return Ok(Reply::One(self.colours.len() as u32)),
            strip::SHOW => (shared.as_chunks().0, false),
            strip::REPEAT => (shared.as_chunks().0, true),
            strip::FILL => (&[fill], true),
            _ => return Err(ErrorCode::NoSupport),
        };
        context.shared.require_foreground(command.caller)?;
        let mut given = given.iter().cycle().take(if is_repeated { MAX_LEDS } else { given.len() });
        // A game sets its strip in every step, so only a change starts a frame.
        for colour in &mut self.colours {
            if mem::replace(colour, given.next().copied().unwrap_or_default()) != *colour {
                self.next_frame = Instant(0);
            }
        }
        context.wake_at(self.next_frame);
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        if self.owner_watch.has_lost_owner(context) {
            self.colours.fill([0; 3]);
            self.next_frame = Instant(0);
        }
        let now = context.now();
        if now < self.next_frame {
            return context.wake_at(self.next_frame);
        }
        let Some(buffer) = self.spi.buffer() else {
            return context.wake_at(now + POLL_PERIOD);
        };
        encode(&self.colours, self.settings.limit_ma.into(), buffer);
        self.spi.send(buffer_bytes(self.settings));
        self.next_frame = now + REFRESH_PERIOD;
        context.wake_at(self.next_frame);
    }
}

/// Dims every LED alike if together they would draw more than `limit_ma`.
fn encode(colours: &[[u8; 3]], limit_ma: u32, buffer: &mut [u8]) {
    let asked: u32 = colours.as_flattened().iter().map(|&value| u32::from(value)).sum();
    let allowed =
        limit_ma.saturating_sub(DARK_LED_MA * colours.len() as u32) * 255 / FULL_COLOUR_MA;
    let dim = |value: u8| {
        if asked > allowed { (u32::from(value) * allowed / asked) as u8 } else { value }
    };

    buffer.fill(0);
    let values = colours.iter().flat_map(|&[red, green, blue]| [green, red, blue]);
    for (bytes, value) in buffer[LEAD_BYTES..].as_chunks_mut().0.iter_mut().zip(values) {
        *bytes = pulses(dim(value));
    }
}

/// Each bit becomes three: 100 is a short pulse and 110 a long one.
fn pulses(value: u8) -> [u8; 3] {
    let bits: u32 = (0..8).map(|bit| (0b100 | u32::from(value >> bit & 1) << 1) << (3 * bit)).sum();
    let [_, bytes @ ..] = bits.to_be_bytes();
    bytes
}
