//! The independent watchdog (RM0090 section 21). It has its own oscillator, and nothing stops it.
//!
//! The reload value stays as a reset leaves it, and the prescaler chooses the timeout:
//!
//! | Timeout | At 47 kHz | At 32 kHz | At 17 kHz |
//! |---|---|---|---|
//! | Short | 348 ms | 512 ms | 964 ms |
//! | Long | 5.6 s | 8.2 s | 15.4 s |

use tock_registers::interfaces::{Readable, Writeable};
use tock_registers::registers::{ReadOnly, WriteOnly};
use tock_registers::{register_bitfields, register_structs};
use tockade_hil::{self as hil, Timeout};

use crate::Mmio;
use crate::flash::SLOWEST_ERASE_MS;

const START: u32 = 0xCCCC;
const UNPROTECT: u32 = 0x5555;
const RELOAD: u32 = 0xAAAA;

/// The datasheet's range for the oscillator's 32 kHz.
const SLOWEST_KHZ: u32 = 17;
const FASTEST_KHZ: u32 = 47;
/// From the reload value of 4095 down through zero.
const COUNTS: u32 = 4096;
/// Over 30 ms at full speed. A new prescaler takes up to six counts to reach the counter, which is
/// 23 ms at the slowest. The limit is for a dead oscillator, which no watchdog would rescue.
const MOST_POLLS: u32 = 1_000_000;

/// The oscillator is divided by four times two to this power.
const fn prescaler(timeout: Timeout) -> u32 {
    match timeout {
        Timeout::Short => 0,
        Timeout::Long => 4,
    }
}

const fn timeout_ms(timeout: Timeout, oscillator_khz: u32) -> u32 {
    COUNTS * (4 << prescaler(timeout)) / oscillator_khz
}

const _: () = assert!(timeout_ms(Timeout::Short, SLOWEST_KHZ) < 1000);
const _: () = assert!(timeout_ms(Timeout::Short, FASTEST_KHZ) > 1000 / 3);
// An erase in bank 1 stalls the CPU, and both app sectors may go just as a feed is due.
const _: () = assert!(timeout_ms(Timeout::Long, FASTEST_KHZ) > 1000 + 2 * SLOWEST_ERASE_MS);

register_structs! {
    Registers {
        (0x00 => kr: WriteOnly<u32>),
        (0x04 => pr: WriteOnly<u32>),
        (0x08 => _rlr),
        (0x0C => sr: ReadOnly<u32, SR::Register>),
        (0x10 => @END),
    }
}

register_bitfields![u32, SR [PVU 0]];

// SAFETY: RM0090 table 1.
const IWDG: Mmio<Registers> = unsafe { Mmio::at(0x4000_3000) };

pub struct Watchdog(());

impl Watchdog {
    /// It needs no other clock, so this can come before anything that might hang.
    pub fn start() -> Self {
        IWDG.kr.set(START);
        write_prescaler(Timeout::Long);
        Self(())
    }
}

impl hil::Watchdog for Watchdog {
    fn feed(&mut self) {
        IWDG.kr.set(RELOAD);
    }

    fn set_timeout(&mut self, timeout: Timeout) {
        set_timeout(timeout);
    }
}

/// For a kernel that has panicked, and so no longer has its [`Watchdog`].
pub fn set_timeout(timeout: Timeout) {
    // PR may be written only once its last value has reached the counter.
    wait_for_prescaler();
    write_prescaler(timeout);
    wait_for_prescaler();
    IWDG.kr.set(RELOAD);
}

fn write_prescaler(timeout: Timeout) {
    IWDG.kr.set(UNPROTECT);
    IWDG.pr.set(prescaler(timeout));
    // This protects the prescaler again.
    IWDG.kr.set(RELOAD);
}

fn wait_for_prescaler() {
    (0..MOST_POLLS).find(|_| !IWDG.sr.is_set(SR::PVU));
}
