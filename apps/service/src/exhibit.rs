//! What the menu can learn of an exhibit, and do to it.

use core::fmt::{Arguments, Write};

use heapless::String;
use tockade_platform::abi::driver::service::{Entry, LEAST_BRIGHTNESS, board, kind};
use tockade_platform::abi::menu::{Call, Item, Method};
use tockade_platform::{Driver, ErrorCode, coin, gamepad};

/// Printable ASCII.
pub type Text = String<32>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    pub name: Text,
    pub driver: Driver,
    /// The device's number under that driver.
    pub index: u32,
    pub method: Method,
    /// The device's place among the manifest's menu items.
    pub item: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Volume,
    Brightness,
}

impl Level {
    pub fn name(self) -> &'static str {
        ["volume", "brightness"][self as usize]
    }

    pub fn least(self) -> u32 {
        [0, LEAST_BRIGHTNESS][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Switch {
        is_down: bool,
    },
    Counts {
        counts: i32,
        is_lit: bool,
    },
    /// An encoder's counts.
    Position(i32),
    Credits(coin::Balance),
    Pad(gamepad::Reading),
    /// The low bytes of an iButton's serial number.
    Key(Option<u16>),
    /// The kernel is ignoring the input, because it has stuck.
    Stuck,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The volume and the brightness.
    Adjust([u32; 2]),
    Hide {
        game: u32,
        is_hidden: bool,
    },
    StartOnLeaving(u32),
    ResetScores(u32),
    ClearCredits,
    /// One step of an output's test.
    Send(Driver, Call),
    /// Puts an output back at rest, where it may be already.
    Rest(Driver, Call),
    /// Fills a one-colour display with this byte of pixels. `None` brings back the title.
    Fill(Option<u8>),
    PlayJingle,
}

pub trait Exhibit {
    fn devices(&self) -> &[Device];
    /// The whole description of a device. The app has too little RAM to keep one for every device.
    fn item(&self, device: &Device) -> Option<Item>;
    fn entry(&self, kind: u16, number: u32) -> Option<Entry>;
    /// Every crash that the board has counted: the kernel's, and those of apps that have gone too.
    fn crash_total(&self) -> u32;
    /// The volume and the brightness, in percent.
    fn levels(&self) -> [u32; 2];
    fn sense(&self, device: &Device) -> Reading;
    /// Where a servo is, and the two ends of its travel.
    fn servo_ns(&self, index: u32) -> [u32; 3];
    fn obey(&mut self, order: Order) -> Result<(), ErrorCode>;

    /// How many saves have failed since boot.
    fn failed_saves(&self) -> u32 {
        self.entry(kind::BOARD, 0).map_or(0, |entry| entry.words[board::FAILED_SAVES])
    }

    /// Whether any device obeys the level.
    fn obeys(&self, level: Level) -> bool;
}

/// As much as fits, with `?` for whatever could upset a terminal: an app's name may be anything.
pub fn printable(text: Arguments) -> Text {
    struct Sieve(Text);
    impl Write for Sieve {
        fn write_str(&mut self, piece: &str) -> core::fmt::Result {
            for letter in piece.chars() {
                let _ = self.0.push(if matches!(letter, ' '..='~') { letter } else { '?' });
            }
            Ok(())
        }
    }
    let mut sieve = Sieve(Text::new());
    let _ = sieve.write_fmt(text);
    sieve.0
}
