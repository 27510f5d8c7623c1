//! A probe for DS1990A iButtons. A half-duplex UART makes one 1-Wire time slot with each byte that
//! it sends, so the timing does not depend on the CPU.

use crc::{CRC_8_MAXIM_DOW, Crc, NoTable};
use tockade_abi::driver::{EXISTS, ibutton};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::Serial;
use tockade_kernel::{Capsule, Command, Instant, Micros};

use crate::health::{Health, Symptom, Trouble};

pub const RESET_BAUD: u32 = 9600;
const SLOT_BAUD: u32 = 115_200;
/// Low for 520 microseconds. A key answers by pulling some of the upper bits low.
const RESET: u8 = 0xF0;
/// This byte also reads a bit: a key sends a 0 by holding the line low, which changes the echo.
const ONE: u8 = 0xFF;
const ZERO: u8 = 0x00;
const READ_ROM: u8 = 0x33;
const FAMILY: u8 = 0x01;

// Each time is the bytes' time on the wire, plus a margin.
const RESET_TIME: Micros = Micros(1300);
const READ_TIME: Micros = Micros(7000);
const PERIOD: Micros = Micros::from_millis(10);
/// When no app has asked for this long, the probe is only checked, once each [`IDLE_PERIOD`].
const ACTIVE_TIME: Micros = Micros::from_millis(1000);
const IDLE_PERIOD: Micros = Micros::from_millis(250);
/// A key can short the probe or slip for a moment as it is touched, which is not yet a fault.
const CONTACT_GRACE: Micros = Micros::from_millis(1000);

const SHORTED: Trouble = Trouble("the probe is shorted; check it and its wire");
const UNREADABLE: Trouble = Trouble("a key cannot be read; clean the probe, or try another key");

type Rom = [u8; 8];

/// What one read found on the probe.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Found {
    Nothing,
    Short,
    BadKey,
    Key(Rom),
}

#[derive(Clone, Copy)]
enum Step {
    Waiting,
    Resetting,
    Reading,
}

pub struct IButton<S> {
    wire: S,
    step: Step,
    step_ends: Instant,
    read_began: Instant,
    wanted_until: Instant,
    /// The last key, and how many reads in a row have given it.
    key: Option<(Rom, u32)>,
    short: Symptom,
    bad_key: Symptom,
    health: Health,
}

impl<S: Serial> IButton<S> {
    pub fn new(wire: S) -> Self {
        let boot = Instant(0);
        Self {
            wire,
            step: Step::Waiting,
            step_ends: boot,
            read_began: boot,
            wanted_until: boot,
            key: None,
            short: Symptom::default(),
            bad_key: Symptom::default(),
            health: Health::new("ibutton"),
        }
    }

    fn advance(&mut self, now: Instant, context: &mut Context) -> (Step, Instant) {
        match self.step {
            Step::Waiting => {
                // Discard the presence pulse that a key makes when it first touches the probe.
                while self.wire.receive().is_some() {}
                self.wire.set_baud(RESET_BAUD);
                self.wire.send(&[RESET]);
                self.read_began = now;
                (Step::Resetting, now + RESET_TIME)
            }
            Step::Resetting => match self.wire.receive() {
                // A shorted probe gives no echo, or one that is all low.
                None | Some(ZERO) => self.conclude(Found::Short, now, context),
                Some(RESET) => self.conclude(Found::Nothing, now, context),
                Some(_) => {
                    self.ask_for_rom();
                    (Step::Reading, now + READ_TIME)
                }
            },
            Step::Reading => {
                let found = self.read_rom().map_or(Found::BadKey, Found::Key);
                self.conclude(found, now, context)
            }
        }
    }

    fn ask_for_rom(&mut self) {
        self.wire.set_baud(SLOT_BAUD);
        self.wire.send(&core::array::from_fn::<_, 8, _>(|bit| {
            [ZERO, ONE][usize::from(READ_ROM >> bit & 1)]
        }));
        self.wire.send(&[ONE; 8 * size_of::<Rom>()]);
    }

    fn read_rom(&mut self) -> Option<Rom> {
        let mut echo = [0; 1 + size_of::<Rom>()];
        for bit in 0..8 * echo.len() {
            echo[bit / 8] |= u8::from(self.wire.receive()? == ONE) << (bit % 8);
        }
        let [command, rom @ ..] = echo;
        // Eight zeros pass the CRC, so it takes the family code to tell a key from a short.
        let is_sound = Crc::<u8, NoTable>::new(&CRC_8_MAXIM_DOW).checksum(&rom) == 0;
        (command == READ_ROM && rom[0] == FAMILY && is_sound).then_some(rom)
    }

    fn conclude(&mut self, found: Found, now: Instant, context: &mut Context) -> (Step, Instant) {
        let is_wanted = now < self.wanted_until;
        self.key = match (found, self.key) {
            (Found::Key(rom), Some((last, reads))) if is_wanted && rom == last => {
                Some((rom, reads.saturating_add(1)))
            }
            (Found::Key(rom), _) if is_wanted => Some((rom, 1)),
            _ => None,
        };
        self.report(found, now, context);
        (Step::Waiting, self.read_began + if is_wanted { PERIOD } else { IDLE_PERIOD })
    }

    fn report(&mut self, found: Found, now: Instant, context: &mut Context) {
        let is_shorted = self.short.persists(found == Found::Short, CONTACT_GRACE, now);
        let is_unreadable = self.bad_key.persists(found == Found::BadKey, CONTACT_GRACE, now);
        let trouble = match found {
            Found::Short if is_shorted => Some(SHORTED),
            Found::BadKey if is_unreadable => Some(UNREADABLE),
            Found::Short | Found::BadKey => self.health.trouble(),
            // Only a good read shows that keys can be read again.
            Found::Nothing => self.health.trouble().filter(|&trouble| trouble == UNREADABLE),
            Found::Key(_) => None,
        };
        self.health.set(trouble, context);
    }
}

impl<S: Serial> Capsule<Exhibit> for IButton<S> {
    fn drivers(&self) -> DriverSet {
        Driver::IButton.into()
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        match command.number {
            EXISTS => Ok(Reply::Done),
            ibutton::READ => {
                context.shared.require_foreground(command.caller)?;
                let now = context.now();
                self.wanted_until = now + ACTIVE_TIME;
                if let Step::Waiting = self.step {
                    self.step_ends = self.step_ends.min(self.read_began + PERIOD);
                    context.wake_at(self.step_ends);
                }
                let (rom, reads) = self.key.unwrap_or_default();
                let rom = u64::from_le_bytes(rom);
                Ok(Reply::Three(reads, rom as u32, (rom >> 32) as u32))
            }
            _ => Err(ErrorCode::NoSupport),
        }
    }

    fn service(&mut self, context: &mut Context) {
        let now = context.now();
        if now >= self.step_ends {
            (self.step, self.step_ends) = self.advance(now, context);
        }
        context.wake_at(self.step_ends);
    }
}
