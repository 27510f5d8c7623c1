//! The system call drivers: one table of them all, and a module of commands for each.

mod own;
mod standard;
mod stored;

use enumset::{EnumSet, EnumSetType, enum_set};

pub use self::own::*;
pub use self::standard::*;
pub use self::stored::*;

macro_rules! drivers {
    ($($variant:ident = $number:literal, $name:literal, $slots:expr;)*) => {
        /// A system call driver. Numbers are Tock's; those with bit 31 set are Tockade's own.
        #[derive(Debug, EnumSetType)]
        #[enumset(repr = "u64")]
        pub enum Driver { $($variant),* }

        impl Driver {
            pub const ALL: &[Driver] = &[$(Driver::$variant),*];
            /// For each driver, how many slots it has of each [`SlotKind`].
            const SLOTS: [[u8; 3]; Self::ALL.len()] = [$($slots),*];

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

// The last column counts the driver's slots: for upcalls, for read-only buffers and for read-write
// buffers. There is room for 64 drivers.
drivers! {
    Alarm = 0x0, "alarm", [1, 0, 0];
    Console = 0x1, "console", [3, 2, 2];
    Led = 0x2, "led", [0, 0, 0];
    Button = 0x3, "button", [1, 0, 0];
    Gpio = 0x4, "gpio", [0, 0, 0];
    Adc = 0x5, "adc", [2, 0, 2];
    Debug = 0x8, "debug", [0, 0, 0];
    Pwm = 0x10, "pwm", [0, 0, 0];
    Rng = 0x4_0001, "rng", [1, 0, 1];
    KeyValue = 0x5_0003, "key-value", [1, 2, 1];
    Ninedof = 0x6_0004, "ninedof", [1, 0, 0];
    Screen = 0x9_0001, "screen", [1, 1, 0];
    Servo = 0x9_0009, "servo", [0, 0, 0];
    Frames = 0x8000_0000, "frames", [1, 0, 0];
    Gamepad = 0x8000_0001, "gamepad", [0, 0, 0];
    Session = 0x8000_0002, "session", [0, 1, 1];
    Launcher = 0x8000_0003, "launcher", [1, 0, 1];
    Sound = 0x8000_0004, "sound", [0, 0, 0];
    Radio = 0x8000_0005, "radio", [2, 1, 1];
    Digits = 0x8000_0006, "digits", [0, 0, 0];
    Sensors = 0x8000_0007, "sensors", [1, 0, 0];
    Strip = 0x8000_0008, "strip", [0, 1, 0];
    IButton = 0x8000_0009, "ibutton", [0, 0, 0];
    Audit = 0x8000_000A, "audit", [0, 0, 0];
    Service = 0x8000_000B, "service", [1, 0, 1];
    Serial = 0x8000_000C, "serial", [1, 0, 0];
    Card = 0x8000_000D, "card", [1, 0, 1];
    Stream = 0x8000_000E, "stream", [1, 1, 0];
    Buzzer = 0x9_0000, "buzzer", [1, 0, 0];
}

pub type DriverSet = EnumSet<Driver>;

/// What an app may use when the exhibit's file does not name it.
pub const GUEST_DRIVERS: DriverSet = {
    use Driver::*;
    enum_set!(
        Alarm
            | Console
            | Led
            | Button
            | Adc
            | Debug
            | Rng
            | Screen
            | Frames
            | Gamepad
            | Session
            | Sound
            | KeyValue
            | Audit
            | Buzzer
    )
};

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
