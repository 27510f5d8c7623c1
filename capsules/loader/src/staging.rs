//! The staging area: seven sectors of bank 2, which hold the journal and then three pairs. A
//! transfer uses one pair for its log of pages and the next pair for its image. The following
//! transfer starts with the third pair, which spreads the wear.

use core::ops::Range;

use tockade_abi::map::APP_FLASH;
use tockade_hil::Flash;

use crate::halt::{Halt, Step};
use crate::list::words;

pub const SECTOR_BYTES: usize = 128 * 1024;
/// The size of app flash, which is also the size of a pair of sectors.
pub const AREA_BYTES: usize = APP_FLASH.len as usize;
const PAIRS: usize = 3;
const SECTORS: usize = 1 + 2 * PAIRS;
const _: () = assert!(AREA_BYTES == 2 * SECTOR_BYTES);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sector {
    Unknown,
    Erasing,
    /// The sector was blank, and holds only what this transfer has written.
    Ready,
    Worn,
}

pub struct Staging<'a> {
    pub flash: &'a dyn Flash,
    memory: &'a mut [u8],
    sectors: [Sector; SECTORS],
    /// Counts transfers, and so selects the pairs that the current transfer uses.
    pub turn: usize,
}

impl<'a> Staging<'a> {
    pub fn new(flash: &'a dyn Flash, memory: &'a mut [u8]) -> Self {
        Self { flash, memory, sectors: [Sector::Unknown; _], turn: 0 }
    }

    pub fn next_turn(&mut self) {
        self.turn = (self.turn + 1) % PAIRS;
        self.sectors = [Sector::Unknown; _];
    }

    pub fn log_start(&self) -> usize {
        self.pair_start(0)
    }

    pub fn image_start(&self) -> usize {
        self.pair_start(1)
    }

    fn pair_start(&self, nth: usize) -> usize {
        SECTOR_BYTES + (2 * (self.turn % PAIRS) + nth) % PAIRS * AREA_BYTES
    }

    /// Touching the bank during an erase, even to read it, would stall the CPU.
    pub fn wait_until_free(&self) -> Step {
        if self.flash.is_busy() { Err(Halt::Wait) } else { Ok(()) }
    }

    pub fn bytes(&self, start: usize, len: usize) -> &[u8] {
        self.memory.get(start..start + len).unwrap_or_default()
    }

    pub fn image(&self, part: Range<usize>) -> &[u8] {
        self.bytes(self.image_start() + part.start, part.len())
    }

    /// A quick check for use at boot. Any used sector that it misses is erased when a client comes.
    pub fn looks_used(&self) -> bool {
        (1..SECTORS).any(|sector| !is_blank(self.bytes(sector * SECTOR_BYTES, 4)))
    }

    /// Makes the sector that holds `offset` ready for writing, with an erase if it is not blank.
    pub fn prepare(&mut self, offset: usize) -> Step {
        let sector = offset / SECTOR_BYTES;
        if let Sector::Unknown | Sector::Erasing = self.sectors[sector] {
            self.wait_until_free()?;
            let bytes = &mut self.memory[sector * SECTOR_BYTES..][..SECTOR_BYTES];
            self.sectors[sector] = match self.sectors[sector] {
                _ if is_blank(bytes) => Sector::Ready,
                Sector::Erasing => Sector::Worn,
                _ => {
                    self.flash.erase(bytes);
                    Sector::Erasing
                }
            };
        }
        match self.sectors[sector] {
            Sector::Ready => Ok(()),
            Sector::Worn => Err(Halt::Flash),
            _ => Err(Halt::Wait),
        }
    }

    /// Takes one step towards having `pairs` pairs ready, in the order in which they will be
    /// needed. Each call reads at most one sector, so that no game is delayed for long.
    pub fn prepare_ahead(&mut self, pairs: usize) -> Step {
        for nth in 0..2 * pairs {
            let offset = self.pair_start(nth / 2) + nth % 2 * SECTOR_BYTES;
            if let Sector::Unknown | Sector::Erasing = self.sectors[offset / SECTOR_BYTES] {
                // A worn sector matters only to the transfer that comes to need it.
                self.prepare(offset).ok();
                return Err(Halt::Wait);
            }
        }
        Ok(())
    }

    pub fn prepare_all(&mut self) -> Step {
        self.prepare_ahead(PAIRS)
    }

    /// Writes to the log or the image, after preparing the sector.
    pub fn put(&mut self, offset: usize, bytes: &[u8]) -> Step {
        self.prepare(offset)?;
        self.program(offset, bytes)
    }

    pub fn program(&mut self, offset: usize, bytes: &[u8]) -> Step {
        program(self.flash, self.memory, offset, bytes)
    }
}

/// Programs `bytes`, unless they are all FF, which erased flash already holds.
pub fn program(flash: &dyn Flash, memory: &mut [u8], offset: usize, bytes: &[u8]) -> Step {
    if !is_blank(bytes) {
        flash.program(memory.get_mut(offset..offset + bytes.len()).ok_or(Halt::Flash)?, bytes)?;
    }
    Ok(())
}

/// The length of `bytes` must be a whole number of words.
pub fn is_blank(bytes: &[u8]) -> bool {
    is_all(bytes, u32::MAX)
}

pub fn is_all(bytes: &[u8], expected: u32) -> bool {
    words(bytes).all(|word| word == expected)
}
