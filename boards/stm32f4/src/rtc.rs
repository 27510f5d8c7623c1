//! The real-time clock (RM0090 section 26), on the 32,768 Hz crystal.
//!
//! The clock is in the backup domain, which a reset leaves alone. The Nucleo feeds that domain from
//! its own supply and not from a battery, so a power cut clears the clock.

use tock_registers::interfaces::{Readable, Writeable};
use tock_registers::registers::{ReadWrite, WriteOnly};
use tock_registers::{register_bitfields, register_structs};
use tockade_abi::time::Time;
use tockade_hil::RealTimeClock;

use crate::{Mmio, rcc, supply};

const UNLOCK: [u32; 2] = [0xCA, 0x53];
const LOCK: u32 = 0xFF;
/// A backup register holds this while the calendar is one that this driver has set. Other firmware
/// may have left a calendar that runs on another oscillator, or in local time.
const MARK: u32 = u32::from_be_bytes(*b"TKDC");
/// Over 200 microseconds at full speed. The calendar takes two periods of the crystal to stop,
/// which is 61.
const MOST_POLLS: u32 = 10_000;
const WEEKDAY_SHIFT: u32 = 13;
const MONTH_MASK: u8 = 0x1F;

register_structs! {
    Registers {
        (0x00 => tr: ReadWrite<u32>),
        (0x04 => dr: ReadWrite<u32>),
        (0x08 => _cr),
        (0x0C => isr: ReadWrite<u32, ISR::Register>),
        (0x10 => prer: ReadWrite<u32, PRER::Register>),
        (0x14 => _alarms),
        (0x24 => wpr: WriteOnly<u32>),
        (0x28 => _timestamps),
        (0x50 => bkp0r: ReadWrite<u32>),
        (0x54 => @END),
    }
}

register_bitfields![u32,
    ISR [RSF 5, INITF 6, INIT 7],
    PRER [
        PREDIV_S OFFSET(0) NUMBITS(15) [Div256 = 255],
        PREDIV_A OFFSET(16) NUMBITS(7) [Div128 = 127],
    ],
];

// SAFETY: RM0090 table 1.
const RTC: Mmio<Registers> = unsafe { Mmio::at(0x4000_2800) };

pub struct Rtc(());

impl Rtc {
    /// Starts the crystal unless it is running, and does not wait for it.
    pub fn start() -> Self {
        supply::unprotect_backup_domain();
        if !(rcc::is_rtc_on_crystal() && RTC.bkp0r.get() == MARK) {
            rcc::restart_backup_domain();
        }
        Self(())
    }

    /// The hardware sets RSF each time that it copies the calendar to where the bus can read it. A
    /// reset clears the flag, so with a stopped crystal the flag stays clear.
    fn has_ticked(&self) -> bool {
        rcc::is_rtc_on_crystal() && RTC.isr.is_set(ISR::RSF)
    }
}

impl RealTimeClock for Rtc {
    fn read(&mut self) -> Option<Time> {
        if RTC.bkp0r.get() != MARK {
            return None;
        }
        if !self.has_ticked() {
            // If the crystal starts again, the calendar will be behind.
            RTC.bkp0r.set(0);
            return None;
        }
        // Reading TR should freeze DR, but can fail to. Two readings that agree are safe, and a
        // second can end during only one of two pairs.
        let read = || [RTC.tr.get(), RTC.dr.get()];
        let [tr, dr] = (0..2).find_map(|_| Some(read()).filter(|first| *first == read()))?;
        unlocked(|| RTC.isr.write(ISR::RSF::CLEAR));
        let ([_, year, month, day], [_, hour, minute, second]) =
            (dr.to_be_bytes(), tr.to_be_bytes());
        Time::from_bcd([year, month & MONTH_MASK, day, hour, minute, second])
    }

    fn set(&mut self, time: Time) -> bool {
        rcc::put_rtc_on_crystal_if_ready();
        if !rcc::is_rtc_on_crystal() {
            return false;
        }
        // Whatever stops this from finishing, the next boot must not believe the old time.
        RTC.bkp0r.set(0);
        // Waiting for a tick also keeps two initialisations apart, as they must be.
        self.has_ticked() && unlocked(|| initialise(time))
    }
}

fn initialise(time: Time) -> bool {
    RTC.isr.write(ISR::INIT::SET);
    let has_stopped = (0..MOST_POLLS).any(|_| RTC.isr.is_set(ISR::INITF));
    if has_stopped {
        // The manual asks for two writes, even of the values that the register already has.
        RTC.prer.write(PRER::PREDIV_S::Div256 + PRER::PREDIV_A::Div128);
        RTC.prer.write(PRER::PREDIV_S::Div256 + PRER::PREDIV_A::Div128);
        let [year, month, day, hour, minute, second] = time.to_bcd();
        RTC.tr.set(u32::from_be_bytes([0, hour, minute, second]));
        RTC.dr
            .set(u32::from_be_bytes([0, year, month, day]) | (time.weekday() + 1) << WEEKDAY_SHIFT);
    }
    RTC.isr.write(ISR::INIT::CLEAR);
    if has_stopped {
        RTC.bkp0r.set(MARK);
    }
    has_stopped
}

fn unlocked<T>(change: impl FnOnce() -> T) -> T {
    UNLOCK.into_iter().for_each(|key| RTC.wpr.set(key));
    let outcome = change();
    RTC.wpr.set(LOCK);
    outcome
}
