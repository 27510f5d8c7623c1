//! A row of MAX7219 8x8 modules, behind Tock's screen driver.
//!
//! The modules lose their settings to noise or a dip in their supply, and cannot be read back. So
//! every refresh sends every register, and a refresh is sent at least once a second.

use tockade_abi::driver::{EXISTS, screen};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, settings};
use tockade_exhibit::{Banner, Context, Exhibit};
use tockade_hil::{OutputPin, SpiOut};
use tockade_kernel::{Capsule, Command, Grant, Instant, Micros, Triggers};

use crate::display::banner;
use crate::display::screen::confirm_rotation_query;

const SIDE: usize = 8;
const MAX_MODULES: usize = settings::Max7219::MAX_MODULES as usize;
const REWRITE_PERIOD: Micros = Micros::from_millis(1000);
const POLL_PERIOD: Micros = Micros(10);

const FIRST_ROW: u8 = 0x01;
const LAST_ROW: u8 = 0x08;
const DECODE: u8 = 0x09;
const INTENSITY: u8 = 0x0A;
const SCAN_LIMIT: u8 = 0x0B;
const RUN: u8 = 0x0C;
const TEST: u8 = 0x0F;
/// In this order, a module that has just powered up never shows its random rows or overloads.
const REFRESH: [u8; 13] = [TEST, SCAN_LIMIT, DECODE, INTENSITY, 1, 2, 3, 4, 5, 6, 7, 8, RUN];

/// The SPI buffer holds a register number and a value for each module.
pub const fn buffer_bytes(settings: settings::Max7219) -> usize {
    2 * settings.modules as usize
}

/// Everything that a refresh sends to the modules.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Picture {
    rows: [[u8; MAX_MODULES]; SIDE],
    intensity: u8,
    is_on: bool,
}

impl Picture {
    fn value(&self, register: u8, module: usize) -> u8 {
        match register {
            FIRST_ROW..=LAST_ROW => self.rows[usize::from(register - FIRST_ROW)][module],
            INTENSITY => self.intensity,
            SCAN_LIMIT => SIDE as u8 - 1,
            RUN => self.is_on.into(),
            _ => 0,
        }
    }
}

/// What a process has drawn and set.
#[derive(Default)]
struct Client {
    rows: [[u8; MAX_MODULES]; SIDE],
    /// Left, top, width and height. `None` for all of the display.
    window: Option<[usize; 4]>,
    dimmed_percent: u8,
    is_off: bool,
}

impl Client {
    /// Fills the window from its top left, for as long as `pixels` lasts.
    fn draw(&mut self, display_width: usize, pixels: impl Iterator<Item = bool>) {
        let [left, top, width, height] = self.window.unwrap_or([0, 0, display_width, SIDE]);
        for (at, lit) in (0..width * height).zip(pixels) {
            let x = left + at % width;
            let (byte, bit) = (&mut self.rows[top + at / width][x / SIDE], 0x80 >> (x % SIDE));
            *byte = if lit { *byte | bit } else { *byte & !bit };
        }
    }
}

pub struct Max7219<S, P> {
    spi: S,
    load: P,
    settings: settings::Max7219,
    clients: Grant<Client>,
    wanted: Picture,
    /// What the present refresh is sending, or the last one sent.
    sent: Picture,
    /// The index in [`REFRESH`] of the register that is being sent.
    sending: Option<usize>,
    next_rewrite: Instant,
}

impl<S: SpiOut, P: OutputPin> Max7219<S, P> {
    /// The `load` pin must start low.
    pub fn new(spi: S, load: P, settings: settings::Max7219) -> Self {
        let blank = Picture { intensity: settings.brightness, is_on: true, ..Picture::default() };
        let clients = Grant::default();
        Self {
            spi,
            load,
            settings,
            clients,
            wanted: blank,
            sent: blank,
            sending: None,
            next_rewrite: Instant(0),
        }
    }

    /// The app's picture, or else a banner one line at a time, at the technician's brightness.
    fn picture(&self, now: Instant, context: &Context) -> Picture {
        let mut picture = self.wanted;
        if let Some(banner) = context.shared.banner() {
            let is_upper = banner == Banner::OutOfOrder && (now - Instant(0)).seconds() & 1 == 0;
            let line = banner::lines(banner, context.shared.banner_words())[usize::from(!is_upper)];
            let rows = line.map(|row| (u64::from(row) << 32).to_be_bytes());
            picture = Picture { rows, intensity: self.settings.brightness, is_on: true };
        }
        let percent = u32::from(context.shared.adjustments().brightness_percent.min(100));
        Picture { intensity: (u32::from(picture.intensity) * percent / 100) as u8, ..picture }
    }

    fn change(
        &mut self,
        command: Command,
        width: usize,
        context: &Context,
    ) -> Result<(), ErrorCode> {
        let client = self.clients.enter(command.caller);
        let [first, second] = command.arguments.map(|argument| argument as usize);
        let bytes = context.read_only(command.caller, Driver::Screen, screen::ALLOW_PIXELS);
        let bits = bytes.iter().flat_map(|byte| (0..8).map(move |bit| byte << bit & 0x80 != 0));
        let require = |valid: bool| if valid { Ok(()) } else { Err(ErrorCode::Invalid) };
        match command.number {
            screen::WRITE | screen::FILL if bytes.is_empty() => return Err(ErrorCode::NoMemory),
            screen::WRITE => client.draw(width, bits.take(first.saturating_mul(8))),
            screen::FILL => client.draw(width, bits.take(1).cycle()),
            screen::SET_POWER => client.is_off = first == 0,
            screen::SET_BRIGHTNESS => client.dimmed_percent = 100 - first.min(100) as u8,
            screen::SET_WINDOW => {
                let window @ [x, y, w, h] =
                    [first >> 16, first & 0xFFFF, second >> 16, second & 0xFFFF];
                require(w > 0 && h > 0 && x + w <= width && y + h <= SIDE)?;
                client.window = Some(window);
                return Ok(());
            }
            screen::SET_FORMAT => return require(first == screen::FORMAT_MONO as usize),
            _ => return Err(ErrorCode::NoSupport),
        }
        let percent = u32::from(100 - client.dimmed_percent);
        let intensity = (u32::from(self.settings.brightness) * percent / 100) as u8;
        self.wanted =
            Picture { rows: client.rows, intensity, is_on: !client.is_off && percent > 0 };
        Ok(())
    }
}

impl<S: SpiOut, P: OutputPin> Capsule<Exhibit> for Max7219<S, P> {
    fn drivers(&self) -> DriverSet {
        Driver::Screen.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::CHANGE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let width = SIDE * usize::from(self.settings.modules).min(MAX_MODULES);
        Ok(match command.number {
            EXISTS => Reply::Done,
            screen::IS_CONFIGURABLE => Reply::One(0),
            screen::ROTATION => {
                confirm_rotation_query(command.caller, context);
                Reply::One(0)
            }
            screen::RESOLUTION => Reply::Two(width as u32, SIDE as u32),
            screen::FORMAT => Reply::One(screen::FORMAT_MONO),
            _ => {
                context.shared.require_foreground(command.caller)?;
                self.change(command, width, context)?;
                context.upcall(command.caller, Driver::Screen, screen::UPCALL_DONE, [0; 3]);
                context.wake_at(context.now());
                Reply::Done
            }
        })
    }

    fn service(&mut self, context: &mut Context) {
        let now = context.now();
        let picture = self.picture(now, context);
        let Some(buffer) = self.spi.buffer() else { return context.wake_at(now + POLL_PERIOD) };
        let step = match self.sending.take() {
            Some(step) => {
                // The rising edge has every module act on the word that it holds.
                self.load.set_high(true);
                step + 1
            }
            None => {
                if picture == self.sent && now < self.next_rewrite {
                    return context.wake_at(self.next_rewrite);
                }
                (self.sent, self.next_rewrite) = (picture, now + REWRITE_PERIOD);
                0
            }
        };
        let Some(&register) = REFRESH.get(step) else { return context.wake_at(now) };

        // The first word travels furthest, to the leftmost module. Building the words takes longer
        // than the 50 ns for which LOAD must stay high, so no delay is needed.
        let words = buffer.as_chunks_mut().0.iter_mut().take(MAX_MODULES);
        words
            .enumerate()
            .for_each(|(module, word)| *word = [register, self.sent.value(register, module)]);
        self.load.set_high(false);
        let duration = self.spi.send(buffer_bytes(self.settings));
        self.sending = Some(step);
        context.wake_at(context.now() + duration);
    }
}
