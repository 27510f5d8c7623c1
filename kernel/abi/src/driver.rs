//! Driver numbers, and the commands and slots of each driver.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

macro_rules! drivers {
    ($($variant:ident = $number:literal, $name:literal;)*) => {
        /// A system call driver. Numbers are Tock's; those with bit 31 set are Tockade's own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Driver { $($variant),* }

        impl Driver {
            pub const ALL: &[Driver] = &[$(Driver::$variant),*];

            #[inline]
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

drivers! {
    Alarm = 0x0, "alarm";
    Console = 0x1, "console";
    Led = 0x2, "led";
    Button = 0x3, "button";
    Adc = 0x5, "adc";
    Debug = 0x8, "debug";
    Rng = 0x4_0001, "rng";
    Screen = 0x9_0001, "screen";
    Frames = 0x8000_0000, "frames";
    Gamepad = 0x8000_0001, "gamepad";
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout,
)]
#[repr(transparent)]
pub struct DriverSet(u32);

impl DriverSet {
    /// What an app may use when the exhibit's file does not name it.
    pub const GUEST: Self = {
        use Driver::*;
        Self::of(&[Alarm, Console, Led, Button, Adc, Debug, Rng, Screen, Frames, Gamepad])
    };

    pub const fn of(mut drivers: &[Driver]) -> Self {
        let mut bits = 0;
        while let [driver, rest @ ..] = drivers {
            bits |= 1 << *driver as u32;
            drivers = rest;
        }
        Self(bits)
    }

    pub const fn contains(self, driver: Driver) -> bool {
        self.0 & (1 << driver as u32) != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Driver> {
        Driver::ALL.iter().copied().filter(move |&driver| self.contains(driver))
    }
}

/// Command 0 of every driver. LED, button and ADC answer it with a count.
pub const EXISTS: u32 = 0;

pub mod alarm {
    /// As on Tock's own board. libtock-rs multiplies milliseconds by this in 32 bits, so a
    /// faster clock would cut long sleeps short.
    pub const TICKS_PER_SECOND: u32 = 16_000;

    pub const FREQUENCY: u32 = 1;
    pub const NOW: u32 = 2;
    pub const CANCEL: u32 = 3;
    pub const SET_RELATIVE: u32 = 5;
    pub const SET_ABSOLUTE: u32 = 6;

    pub const UPCALL_FIRED: u32 = 0;
}

pub mod console {
    pub const WRITE: u32 = 1;
    pub const READ: u32 = 2;
    pub const ABORT_READ: u32 = 3;

    pub const ALLOW_OUTPUT: u32 = 1;
    pub const ALLOW_INPUT: u32 = 1;
    pub const UPCALL_WRITTEN: u32 = 1;
    pub const UPCALL_READ: u32 = 2;
}

pub mod led {
    pub const ON: u32 = 1;
    pub const OFF: u32 = 2;
    pub const TOGGLE: u32 = 3;
    pub const STATE: u32 = 4;
}

pub mod button {
    pub const ENABLE_EVENTS: u32 = 1;
    pub const DISABLE_EVENTS: u32 = 2;
    pub const READ: u32 = 3;

    pub const UPCALL_CHANGED: u32 = 0;
}

pub mod adc {
    pub const SAMPLE: u32 = 1;
    pub const SAMPLE_REPEATEDLY: u32 = 2;
    pub const FILL_BUFFER: u32 = 3;
    pub const FILL_BUFFERS_IN_TURN: u32 = 4;
    pub const STOP: u32 = 5;
    pub const RESOLUTION_BITS: u32 = 101;
    pub const REFERENCE_MILLIVOLTS: u32 = 102;
}

pub mod debug {
    pub const ALERT: u32 = 1;
    pub const PRINT_1: u32 = 2;
    pub const PRINT_2: u32 = 3;

    pub const ALERT_PANIC: u32 = 1;
    pub const ALERT_WRONG_LOCATION: u32 = 2;
}

pub mod rng {
    pub const FILL: u32 = 1;

    pub const ALLOW_BUFFER: u32 = 0;
    pub const UPCALL_FILLED: u32 = 0;
}

pub mod screen {
    pub const IS_CONFIGURABLE: u32 = 1;
    pub const SET_POWER: u32 = 2;
    pub const SET_BRIGHTNESS: u32 = 3;
    pub const INVERT_ON: u32 = 4;
    pub const INVERT_OFF: u32 = 5;
    pub const SET_INVERT: u32 = 6;
    pub const COUNT_RESOLUTIONS: u32 = 11;
    pub const NTH_RESOLUTION: u32 = 12;
    pub const COUNT_FORMATS: u32 = 13;
    pub const NTH_FORMAT: u32 = 14;
    pub const ROTATION: u32 = 21;
    pub const SET_ROTATION: u32 = 22;
    pub const RESOLUTION: u32 = 23;
    pub const SET_RESOLUTION: u32 = 24;
    pub const FORMAT: u32 = 25;
    pub const SET_FORMAT: u32 = 26;
    /// `(x << 16) | y`, then `(width << 16) | height`.
    pub const SET_WINDOW: u32 = 100;
    pub const WRITE: u32 = 200;
    pub const FILL: u32 = 300;

    /// Two bytes a pixel, the one with red first. Every process starts in this format.
    pub const FORMAT_RGB565: u32 = 2;
    pub const FORMAT_RGB888: u32 = 3;

    pub const ALLOW_PIXELS: u32 = 0;
    pub const UPCALL_DONE: u32 = 0;
}

/// Whole, paced frames on top of [`screen`].
pub mod frames {
    /// Shows what has been written to the screen; from the first call on, nothing else does.
    /// The first argument is the frame period in microseconds, up to [`MAX_PERIOD_US`].
    pub const SHOW: u32 = 1;
    pub const MAX_PERIOD_US: u32 = 10_000_000;

    /// The frame is lit and its period is over: `(status, whole periods missed, 0)`.
    pub const UPCALL_SHOWN: u32 = 0;
}

/// Each player's controls, whatever hardware is behind them.
pub mod gamepad {
    pub const COUNT_PLAYERS: u32 = 1;
    /// Reads a player, counted from 0. Returns the two words of a [`Reading`].
    pub const READ: u32 = 2;

    pub const A: u8 = 1 << 0;
    pub const B: u8 = 1 << 1;
    pub const START: u8 = 1 << 2;

    #[derive(
        Clone, Copy, Debug, Default, PartialEq, Eq, zerocopy::FromBytes, zerocopy::IntoBytes,
    )]
    #[repr(C)]
    pub struct Reading {
        /// From -2048 (left) to 2047 (right).
        pub x: i16,
        /// From -2048 (up) to 2047 (down).
        pub y: i16,
        /// The buttons that are down now.
        pub held: u8,
        /// The buttons that went down since this process last read this player.
        pub pressed: u8,
        pub reserved: u16,
    }

    impl Reading {
        pub fn to_words(self) -> [u32; 2] {
            zerocopy::transmute!(self)
        }

        pub fn from_words(words: [u32; 2]) -> Self {
            zerocopy::transmute!(words)
        }
    }
}
