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

pub mod gallery;
mod stored;
mod table;

pub use self::stored::*;
pub use self::table::*;

pub type DriverSet = EnumSet<Driver>;

/// The service app has every driver but those that would make it a launcher or the network app.
pub const SERVICE_DRIVERS: DriverSet = {
    const WITHHELD: DriverSet = enum_set!(Driver::Launcher | Driver::Gallery);
    enumset::enum_set_complement!(WITHHELD)
};

/// The network app faces strangers, so it has nothing that a visitor can see, hear or touch.
pub const NETWORK_DRIVERS: DriverSet = {
    use Driver::*;
    enum_set!(Ethernet | Gallery | Alarm | Console | Debug | Rng | Session)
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

pub const SLOT_COUNT: usize = FIRST_SLOTS[FIRST_SLOTS.len() - 1] as usize;

/// For each driver and each kind in turn, the index of its first slot. The total comes last.
const FIRST_SLOTS: [SlotIndex; 3 * Driver::ALL.len() + 1] = {
    let (mut firsts, mut place) = ([0; _], 0);
    while place < Driver::SLOTS.as_flattened().len() {
        firsts[place + 1] = firsts[place] + Driver::SLOTS.as_flattened()[place];
        place += 1;
    }
    firsts
};

impl Driver {
    /// How many slots of this kind the driver has.
    pub fn slots(self, kind: SlotKind) -> u32 {
        Self::SLOTS[self as usize][kind as usize].into()
    }

    /// `None` if the driver has no slot of this kind with that number.
    #[inline]
    pub fn slot_index(self, kind: SlotKind, number: u32) -> Option<SlotIndex> {
        let place = 3 * self as usize + kind as usize;
        let (first, next) = (FIRST_SLOTS[place], FIRST_SLOTS[place + 1]);
        (number < u32::from(next - first)).then(|| first + number as SlotIndex)
    }
}

/// Command 0 of every driver. LED, button and ADC answer it with a count.
pub const EXISTS: u32 = 0;
