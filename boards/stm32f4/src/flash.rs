//! Programming and erasing the flash, a word wide (RM0090 section 3).
//!
//! The controller is locked except during an operation, so that a stray store changes nothing.

use core::sync::atomic::{Ordering, compiler_fence};

use tock_registers::fields::FieldValue;
use tock_registers::interfaces::{Readable, Writeable};
use tock_registers::registers::{ReadWrite, WriteOnly};
use tock_registers::{register_bitfields, register_structs};
use tockade_abi::{Span, map};
use tockade_cortex_m::enable_interrupt;
use tockade_hil::{self as hil, FlashError};

use crate::{Mmio, supply, tell_kernel};

pub(crate) const INTERRUPT: u16 = 4;
/// Of a 128 KiB sector, at the end of its life.
pub(crate) const SLOWEST_ERASE_MS: u32 = 2000;

const KEYS: [u32; 2] = [0x4567_0123, 0xCDEF_89AB];
/// For 168 MHz at 2.7 V or more.
const WAIT_STATES: u32 = 5;
const SECTORS_IN_A_BANK: u8 = 12;
/// The controller numbers the second bank's sectors from 16.
const BANK_2_GAP: u8 = 4;

register_structs! {
    Registers {
        (0x00 => acr: ReadWrite<u32, ACR::Register>),
        (0x04 => keyr: WriteOnly<u32>),
        (0x08 => _optkeyr),
        (0x0C => sr: ReadWrite<u32, SR::Register>),
        (0x10 => cr: ReadWrite<u32, CR::Register>),
        (0x14 => @END),
    }
}

register_bitfields![u32,
    ACR [
        LATENCY OFFSET(0) NUMBITS(4) [],
        PRFTEN OFFSET(8) NUMBITS(1) [],
        ICEN OFFSET(9) NUMBITS(1) [],
        DCEN OFFSET(10) NUMBITS(1) [],
        ICRST OFFSET(11) NUMBITS(1) [],
        DCRST OFFSET(12) NUMBITS(1) [],
    ],
    SR [
        EOP OFFSET(0) NUMBITS(1) [],
        OPERR OFFSET(1) NUMBITS(1) [],
        /// Write protection, alignment, width and sequence.
        ERRORS OFFSET(4) NUMBITS(4) [],
        BSY OFFSET(16) NUMBITS(1) [],
    ],
    CR [
        PG OFFSET(0) NUMBITS(1) [],
        SER OFFSET(1) NUMBITS(1) [],
        SNB OFFSET(3) NUMBITS(5) [],
        PSIZE OFFSET(8) NUMBITS(2) [Word = 2],
        STRT OFFSET(16) NUMBITS(1) [],
        EOPIE OFFSET(24) NUMBITS(1) [],
        ERRIE OFFSET(25) NUMBITS(1) [],
        LOCK OFFSET(31) NUMBITS(1) [],
    ],
];

// SAFETY: RM0090 table 1.
const FLASH: Mmio<Registers> = unsafe { Mmio::at(0x4002_3C00) };

/// Copies are the same controller. Who may change what is settled by who holds which slice.
#[derive(Clone, Copy)]
pub struct Flash(());

impl Flash {
    pub fn start() -> Self {
        supply::watch();
        // A probe or a bootloader may have left it unlocked.
        if !FLASH.cr.is_set(CR::LOCK) {
            end();
        }
        enable_interrupt(INTERRUPT);
        Self(())
    }
}

impl hil::Flash for Flash {
    fn program(&self, target: &mut [u8], bytes: &[u8]) -> Result<(), FlashError> {
        let (span, (words, rest)) = (span_of(target), bytes.as_chunks());
        let is_whole = span.start.is_multiple_of(4) && rest.is_empty();
        if !is_whole || target.len() != bytes.len() || !map::FLASH.contains(span) {
            return Err(FlashError);
        }
        let start = target.as_mut_ptr().cast::<u32>();
        let words = || words.iter().map(|&word| u32::from_ne_bytes(word)).enumerate();

        begin(CR::PG::SET);
        let is_written = words().all(|(index, word)| {
            if supply::is_low() {
                return false;
            }
            // SAFETY: the word is aligned and within `target`, which is ours alone.
            unsafe { start.add(index).write_volatile(word) };
            // The controller is not busy until the store has left the core's write buffer.
            cortex_m::asm::dsb();
            while FLASH.sr.is_set(SR::BSY) {}
            FLASH.sr.read(SR::ERRORS) == 0
        });
        end();

        // SAFETY: as above. The read is volatile because flash need not hold what was stored.
        let holds = |(index, word)| unsafe { start.add(index).read_volatile() } == word;
        if is_written && words().all(holds) { Ok(()) } else { Err(FlashError) }
    }

    fn erase(&self, sector: &mut [u8]) {
        let span = span_of(sector);
        match map::sector(span.start) {
            Some((number, whole)) if whole == span && !supply::is_low() => {
                let number = if number < SECTORS_IN_A_BANK { number } else { number + BANK_2_GAP };
                let erase = CR::SER::SET + CR::SNB.val(number.into());
                let erase = erase + CR::EOPIE::SET + CR::ERRIE::SET;
                begin(erase);
                FLASH.cr.write(erase + CR::PSIZE::Word + CR::STRT::SET);
                // The sector changes behind the compiler's back.
                core::hint::black_box(sector);
                cortex_m::asm::dsb();
            }
            // The caller will find that it is not blank.
            _ => tell_kernel(),
        }
    }

    /// An erase is over only once its interrupt has reset the caches.
    fn is_busy(&self) -> bool {
        !FLASH.cr.is_set(CR::LOCK)
    }
}

fn span_of(bytes: &mut [u8]) -> Span {
    Span::new(bytes.as_mut_ptr().expose_provenance() as u32, bytes.len() as u32)
}

fn begin(operation: FieldValue<u32, CR::Register>) {
    // Waits out any erase. Giving the keys a second time would lock the controller until a reset.
    while !FLASH.cr.is_set(CR::LOCK) {}
    // Reading one bank while the other is written can corrupt the data cache (ES0206).
    set_caches(ACR::ICEN::SET);
    FLASH.keyr.set(KEYS[0]);
    FLASH.keyr.set(KEYS[1]);
    clear_flags();
    FLASH.cr.write(operation + CR::PSIZE::Word);
}

fn end() {
    clear_flags();
    FLASH.cr.write(CR::LOCK::SET);
    // Both may hold what was there before, and can be reset only while they are off.
    set_caches(ACR::ICEN::CLEAR);
    set_caches(ACR::ICRST::SET + ACR::DCRST::SET);
    set_caches(ACR::ICEN::CLEAR);
    set_caches(ACR::ICEN::SET + ACR::DCEN::SET);
    compiler_fence(Ordering::SeqCst);
}

fn clear_flags() {
    FLASH.sr.write(SR::EOP::SET + SR::OPERR::SET + SR::ERRORS::SET);
}

fn set_caches(caches: FieldValue<u32, ACR::Register>) {
    FLASH.acr.write(caches + ACR::LATENCY.val(WAIT_STATES) + ACR::PRFTEN::SET);
}

/// Must come before the CPU speeds up.
pub(crate) fn prepare_for_full_speed() {
    set_caches(ACR::ICEN::SET + ACR::DCEN::SET);
    while FLASH.acr.read(ACR::LATENCY) != WAIT_STATES {}
}

/// An erase has ended, or has been refused.
pub(crate) fn on_interrupt() {
    // Writing CR during the next operation would stall the bus for all of it.
    if !FLASH.sr.is_set(SR::BSY) && FLASH.cr.is_set(CR::SER) {
        end();
        tell_kernel();
    }
}
