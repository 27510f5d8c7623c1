//! The system call drivers, and the numbering of their slots. `table.rs` lists the drivers.

use enumset::{EnumSet, enum_set};

macro_rules! drivers {
    ($($variant:ident = $number:literal, $name:literal, $slots:expr;)*) => {
        /// A system call driver. Numbers are Tock's; those with bit 31 set are Tockade's own.
        #[derive(Debug, EnumSetType)]
        #[enumset(repr = "u64")]
        pub enum Driver { $($variant),* }

        impl Driver {
            pub const ALL: &[Driver] = &[$(Driver::$variant),*];
            /// For each driver, how many slots it has of each [`SlotKind`].
            pub(super) const SLOTS: [[u8; 3]; Self::ALL.len()] = [$($slots),*];

            pub const fn from_number(number: u32) -> Option<Self> {
                match number { $($number => Some(Self::$variant),)* _ => None }
            }

            pub const fn number(self) -> u32 {
                match self { $(Self::$variant => $number),* }
            }

            /// The driver's name in an exhibit's file.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }
    };
}

mod stored;
mod table;

pub use self::stored::*;
pub use self::table::*;

pub type DriverSet = EnumSet<Driver>;

/// The service app has every driver but the one that would make it a launcher.
pub const SERVICE_DRIVERS: DriverSet = {
    const LAUNCHER: DriverSet = enum_set!(Driver::Launcher);
    enumset::enum_set_complement!(LAUNCHER)
};

/// A *slot* is where a process puts one upcall function or one shared buffer for a driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotKind {
    Upcall,
    ReadOnly,
    ReadWrite,
}

/// A slot's place among all the slots of all drivers. It is less than [`SLOT_COUNT`].
pub type SlotIndex = u8;

pub const SLOT_COUNT: usize = FIRST_SLOTS.1 as usize;

/// The index of the first slot of each driver and kind, and the total.
const FIRST_SLOTS: ([[SlotIndex; 3]; Driver::ALL.len()], SlotIndex) = {
    let (mut firsts, mut total, mut place) = (Driver::SLOTS, 0, 0);
    let entries = firsts.as_flattened_mut();
    while place < entries.len() {
        let count = entries[place];
        entries[place] = total;
        (total, place) = (total + count, place + 1);
    }
    (firsts, total)
};

impl Driver {
    /// How many slots of this kind the driver has.
    pub fn slots(self, kind: SlotKind) -> u32 {
        Self::SLOTS[self as usize][kind as usize].into()
    }

    /// `None` if the driver has no slot of this kind with that number.
    pub fn slot_index(self, kind: SlotKind, number: u32) -> Option<SlotIndex> {
        let first = FIRST_SLOTS.0[self as usize][kind as usize];
        (number < self.slots(kind)).then(|| first + number as SlotIndex)
    }
}

/// Command 0 of every driver. LED, button and ADC answer it with a count.
pub const EXISTS: u32 = 0;
