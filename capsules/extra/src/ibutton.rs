//! A probe for DS1990A iButtons. A half-duplex UART makes the 1-Wire slots, one for each byte that
//! it sends, so their timing owes nothing to the CPU.

use crc::{CRC_8_MAXIM_DOW, Crc, NoTable};
use tockade_abi::driver::{EXISTS, ibutton};
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_kernel::hil::Serial;
use tockade_kernel::{Capsule, Command, Instant, Interface, Micros, System};

pub const RESET_BAUD: u32 = 9600;
const SLOT_BAUD: u32 = 115_200;
/// Low for 520 microseconds. A key answers by pulling some of the upper bits low.
const RESET: u8 = 0xF0;
/// Also the slot for reading a bit: a key sends a 0 by spoiling it.
const ONE: u8 = 0xFF;
const ZERO: u8 = 0x00;
const READ_ROM: u8 = 0x33;
const FAMILY: u8 = 0x01;

// Each is the bytes' time on the wire, and some to spare.
const RESET_TIME: Micros = Micros(1300);
const READ_TIME: Micros = Micros(7000);
const PERIOD: Micros = Micros::from_millis(10);
/// The probe rests when no app has asked about it for this long.
const INTEREST: Micros = Micros::from_millis(1000);

type Rom = [u8; 8];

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
    next_read: Instant,
    wanted_until: Instant,
    /// The last key, and how many reads in a row have given it.
    key: Option<(Rom, u32)>,
}

impl<S: Serial> IButton<S> {
    pub fn new(wire: S) -> Self {
        let boot = Instant(0);
        Self {
            wire,
            step: Step::Waiting,
            step_ends: boot,
            next_read: boot,
            wanted_until: boot,
            key: None,
        }
    }

    fn advance(&mut self, now: Instant) -> (Step, Instant) {
        match self.step {
            Step::Waiting if now >= self.wanted_until => {
                self.key = None;
                (Step::Waiting, Instant::NEVER)
            }
            Step::Waiting => {
                // A key that has just touched makes a pulse of its own.
                while self.wire.receive().is_some() {}
                self.wire.set_baud(RESET_BAUD);
                self.wire.send(&[RESET]);
                self.next_read = now + PERIOD;
                (Step::Resetting, now + RESET_TIME)
            }
            // A shorted probe gives no echo, or one that is all low.
            Step::Resetting if matches!(self.wire.receive(), None | Some(RESET | ZERO)) => {
                self.conclude(None)
            }
            Step::Resetting => {
                self.wire.set_baud(SLOT_BAUD);
                self.wire.send(&core::array::from_fn::<_, 8, _>(|bit| {
                    [ZERO, ONE][usize::from(READ_ROM >> bit & 1)]
                }));
                self.wire.send(&[ONE; 8 * size_of::<Rom>()]);
                (Step::Reading, now + READ_TIME)
            }
            Step::Reading => {
                let rom = self.read_rom();
                self.conclude(rom)
            }
        }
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

    fn conclude(&mut self, rom: Option<Rom>) -> (Step, Instant) {
        let reads = self.key.filter(|&(last, _)| Some(last) == rom).map_or(0, |(_, reads)| reads);
        self.key = rom.map(|rom| (rom, reads.saturating_add(1)));
        (Step::Waiting, self.next_read)
    }
}

impl<S: Serial> Capsule for IButton<S> {
    fn interfaces(&self) -> &'static [Interface] {
        const { &[Interface::new(Driver::IButton)] }
    }

    fn command(&mut self, command: Command, system: &mut System) -> Result<Reply, ErrorCode> {
        match command.number {
            EXISTS => Ok(Reply::Done),
            ibutton::READ => {
                system.require_foreground(command.caller)?;
                let now = system.now();
                self.wanted_until = now + INTEREST;
                if self.step_ends == Instant::NEVER {
                    self.step_ends = now;
                    system.wake_at(now);
                }
                let (rom, reads) = self.key.unwrap_or_default();
                let rom = u64::from_le_bytes(rom);
                Ok(Reply::Three(reads, rom as u32, (rom >> 32) as u32))
            }
            _ => Err(ErrorCode::NoSupport),
        }
    }

    fn service(&mut self, system: &mut System) {
        let now = system.now();
        if now >= self.step_ends {
            (self.step, self.step_ends) = self.advance(now);
        }
        system.wake_at(self.step_ends);
    }
}
