//! The drivers of what outlasts a power cut: apps' values, audits and the technician's settings.

/// Tock's key-value driver. An app sees only the keys filed under its name.
///
/// Each command returns at once, or BUSY if the caller's last is not over, and ends with
/// [`UPCALL_DONE`](key_value::UPCALL_DONE). That mostly takes a millisecond or two, but up to three
/// seconds when flash is being erased, so a game must go on with its heartbeat meanwhile.
///
/// | Status | Means |
/// |---|---|
/// | 0 | Done. A change is now safe from a power cut |
/// | NOSUPPORT | No such key; for `ADD`, there is one |
/// | SIZE | The key or value is too long, or the buffer took only the start of the value |
/// | INVAL | The key is empty |
/// | NOMEM | The app's quota is used up |
/// | BUSY | The app has written too much lately. Try again in a minute or more |
/// | FAIL | The flash has failed, or a later release wrote it |
pub mod key_value {
    pub const GET: u32 = 1;
    pub const SET: u32 = 2;
    pub const DELETE: u32 = 3;
    /// Sets a key that has no value.
    pub const ADD: u32 = 4;
    /// Sets a key that has one.
    pub const UPDATE: u32 = 5;
    /// Succeeds with nothing to do: the store collects its own.
    pub const COLLECT_GARBAGE: u32 = 6;

    /// Read-only.
    pub const ALLOW_KEY: u32 = 0;
    /// Read-only.
    pub const ALLOW_VALUE: u32 = 1;
    /// Read-write.
    pub const ALLOW_FOUND: u32 = 0;

    /// `(status, the value's whole length after a get, 0)`.
    pub const UPCALL_DONE: u32 = 0;

    /// If the foreground app has been blocked on a request for this long, its actuators go to rest.
    pub const SLOW_REQUEST_MS: u32 = 100;

    pub const MAX_KEY_BYTES: usize = 64;
    pub const MAX_VALUE_BYTES: usize = 256;
    /// What one app may keep. A key counts as its record's size, and as at least 64.
    pub const QUOTA_BYTES: usize = 2048;
}

/// What a game tells the audits. A demo's reports are accepted, and not counted.
pub mod audit {
    /// Somebody has begun a game.
    pub const PLAY: u32 = 1;
    /// They have walked away from it.
    pub const ABANDON: u32 = 2;
}

/// The technician's hold on the exhibit, for the service app alone. A change applies at once and is
/// saved after half a second with no other. A game is named by its index, as in [`launcher`](super::launcher).
pub mod service {
    use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

    use crate::boot::Cause;
    use crate::manifest::Name;

    /// Copies an [`Entry`] to the buffer. The arguments are its [`kind`] and which of that kind.
    /// INVAL if there is no such entry.
    pub const READ: u32 = 1;
    /// Copies the nth device's [`Item`](crate::menu::Item) to the buffer. INVAL past the last.
    pub const DEVICE: u32 = 2;
    /// Returns the volume and the brightness, as percentages of the exhibit's limits.
    pub const ADJUSTMENTS: u32 = 3;
    /// Sets the volume (0 to 100) and the brightness ([`LEAST_BRIGHTNESS`] to 100).
    pub const ADJUST: u32 = 4;
    /// Keeps a game off the menu if the second argument is 1, and puts it back if 0.
    pub const HIDE: u32 = 5;
    /// Starts a game, hidden or not, when the service app ends.
    pub const START_ON_LEAVING: u32 = 6;
    /// Deletes all that a game has stored, or with [`EVERY_GAME`] all that any has, installed or
    /// not. Ends with [`UPCALL_RESET`]; BUSY until then. Audits stay.
    pub const RESET_SCORES: u32 = 7;
    /// Returns the sum of every entry's [`crashes`](Entry::crashes).
    pub const CRASH_TOTAL: u32 = 9;
    /// Returns the low 32 bits of the microseconds since boot. The alarm is too coarse to time a frame.
    pub const NOW_US: u32 = 10;

    pub const EVERY_GAME: u32 = u32::MAX;
    /// Any dimmer, and the menu that undoes it could not be read.
    pub const LEAST_BRIGHTNESS: u32 = 10;

    /// Read-write.
    pub const ALLOW_ANSWER: u32 = 0;
    /// `(status, 0, 0)`.
    pub const UPCALL_RESET: u32 = 0;

    /// One line of the audits. Kinds and their words are stored in flash, so none may ever change.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
    #[repr(C)]
    pub struct Entry {
        pub kind: u16,
        /// How things stand now. These are not stored.
        pub flags: u16,
        pub name: Name,
        /// The module named for the kind says which is which. Counts stop at `u32::MAX`.
        pub words: [u32; WORDS],
    }

    pub const WORDS: usize = 10;

    impl Entry {
        /// Its part of the board's crash total: an app's crashes, or the kernel's. The crash log
        /// adds nothing, since it only describes the latest of the same crashes.
        pub fn crashes(&self) -> u32 {
            let boots = |cause: Cause| self.words[board::BOOTS + cause as usize];
            match self.kind {
                kind::GAME => self.words[game::CRASHES],
                kind::BOARD => boots(Cause::Panic).saturating_add(boots(Cause::Watchdog)),
                _ => 0,
            }
        }

        /// As the console's `audit` prints it: its words, then a check of them.
        pub fn to_line(self) -> [u32; LINE_WORDS] {
            let mut line = [0; LINE_WORDS];
            let [words @ .., check] = &mut line;
            *words = zerocopy::transmute!(self);
            *check =
                words.iter().fold(0_u32, |check, word| word.wrapping_add(check.wrapping_mul(33)));
            line
        }

        pub fn from_line(line: [u32; LINE_WORDS]) -> Option<Self> {
            let [words @ .., _] = line;
            Some(zerocopy::transmute!(words)).filter(|entry: &Self| entry.to_line() == line)
        }
    }

    pub const LINE_WORDS: usize = size_of::<Entry>() / 4 + 1;

    /// The plays of all games on one local day, which fit in a word.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct DayCount {
        /// Days since 1970 began.
        pub day: u16,
        pub plays: u16,
    }

    impl DayCount {
        /// How many finished days the store keeps. A day with no play takes no room.
        pub const KEPT: usize = 100;

        pub fn from_word(word: u32) -> Option<Self> {
            (word != 0).then_some(Self { day: (word >> 16) as u16, plays: word as u16 })
        }

        pub fn to_word(self) -> u32 {
            u32::from(self.day) << 16 | u32::from(self.plays)
        }
    }

    pub mod kind {
        /// There is one, number 0, with the words in [`board`](super::board).
        pub const BOARD: u16 = 1;
        /// There is one, number 0, with the words in [`settings`](super::settings).
        pub const SETTINGS: u16 = 2;
        /// An app by its index, with the words in [`game`](super::game).
        pub const GAME: u16 = 3;
        /// By its number under the button driver, from 1. Word 0 counts presses.
        pub const BUTTON: u16 = 4;
        /// By its number under the servo driver. Word 0 counts moves.
        pub const SERVO: u16 = 5;
        /// The latest is number 0. It has the words in [`crash`](super::crash), and its app's name.
        pub const CRASH: u16 = 6;
        /// The coin acceptor, number 0, with the words in [`coin`](super::coin). The store uses 7 and 8.
        pub const COIN: u16 = 9;
        /// Ten [`DayCount`](super::DayCount)s, the oldest first, or zeros. The service app
        /// cannot read these, or the kinds below.
        pub const DAYS: u16 = 10;
        /// A copy of an app's high-score table, with the words in [`scores`](super::scores).
        pub const SCORES: u16 = 0x80;
        /// These three have the names in the board's [`Identity`](crate::manifest::Identity).
        pub const EXHIBIT: u16 = 0x81;
        pub const NODE: u16 = 0x82;
        pub const FIRMWARE: u16 = 0x83;
        /// The first three words are the chip's unique id, as they are in its memory.
        pub const BOARD_ID: u16 = 0x84;
    }

    pub mod flag {
        /// The app is installed, or the device is in the exhibit's file.
        pub const PRESENT: u16 = 1 << 0;
        /// The app is the launcher or the service app.
        pub const NOT_A_GAME: u16 = 1 << 1;
        /// The app kept crashing, and is waiting for another try.
        pub const SET_ASIDE: u16 = 1 << 2;
        /// The button is masked.
        pub const STUCK: u16 = 1 << 3;
        /// On the board's entry: the flash has failed, so nothing is being saved.
        pub const STORE_FAILED: u16 = 1 << 4;
        /// On the board's entry: a later release wrote the store, so it is neither read nor changed.
        pub const STORE_IS_NEWER: u16 = 1 << 5;
        /// The app's latest write failed or was refused.
        pub const CANNOT_SAVE: u16 = 1 << 6;
        /// On the board's entry: player 1's X is masked. Its Y is next, and so on to player 4's.
        pub const FIRST_STUCK_STICK: u16 = 1 << 8;
    }

    pub mod board {
        pub const POWERED_S: usize = 0;
        /// Bytes that the kernel has written ahead of its allowance.
        pub const WRITE_DEBT: usize = 1;
        /// The first of the counts of boots, which are in the order of [`CAUSES`].
        pub const BOOTS: usize = 2;
        pub const CAUSES: [&str; 6] =
            ["power-on", "brown-out", "reset pin", "watchdog", "panic", "requested"];
        /// The [`DayCount`](super::DayCount) of the last day that had a play, or 0.
        pub const LAST_DAY: usize = BOOTS + CAUSES.len();
        /// The words from here on are not stored.
        pub const STORED_WORDS: usize = LAST_DAY + 1;
        /// Saves since boot that failed or were refused, the kernel's and the apps'. Retries that
        /// keep failing count once.
        pub const FAILED_SAVES: usize = 9;
    }

    /// Both are in percent below the exhibit's limit.
    pub mod settings {
        pub const QUIETER: usize = 0;
        pub const DIMMER: usize = 1;
    }

    pub mod game {
        pub const PLAYS: usize = 0;
        pub const ABANDONED: usize = 1;
        pub const CRASHES: usize = 2;
        /// The board's powered seconds when it last played, crashed or stored something.
        pub const LAST_USED_S: usize = 3;
        /// 1 if the technician has hidden it.
        pub const HIDDEN: usize = 4;
        /// Bytes that the app has written ahead of its allowance.
        pub const WRITE_DEBT: usize = 5;
    }

    pub mod coin {
        /// All the credits that have been paid for.
        pub const CREDITS: usize = 0;
        /// The pulses that were last stored as paid for and not yet played.
        pub const OWED_PULSES: usize = 1;
        /// Bytes that have been written for the acceptor ahead of its allowance.
        pub const WRITE_DEBT: usize = 2;
    }

    pub mod scores {
        /// The app's key for its table.
        pub const KEY: &[u8] = b"scores";

        /// The length of the value.
        pub const BYTES: usize = 0;
        /// The first of the words that hold as much of the value as fits.
        pub const VALUE: usize = 1;
    }

    pub mod crash {
        /// How many are kept.
        pub const KEPT: u32 = 16;

        /// Counts entries, from 1.
        pub const NUMBER: usize = 0;
        /// Which boot it last happened in, from 1.
        pub const BOOT: usize = 1;
        /// How long after that boot. Not known for the kernel's.
        pub const UPTIME_S: usize = 2;
        /// A place in [`CAUSES`].
        pub const CAUSE: usize = 3;
        /// [`HAS_PC`] and the flags after it.
        pub const DETAILS: usize = 4;
        pub const PC: usize = 5;
        pub const ADDRESS: usize = 6;
        /// The CRC-32 of the app from its 17th byte to its footers or, for a kernel panic, of
        /// [`KERNEL_FLASH`](crate::map::KERNEL_FLASH).
        pub const BUILD: usize = 7;
        /// How many times in a row it happened just so.
        pub const TIMES: usize = 8;
        /// The [`Time`](crate::time::Time) at which it last happened, or 0 if that was not known.
        pub const TIME: usize = 9;

        pub const HAS_PC: u32 = 1 << 0;
        pub const HAS_ADDRESS: u32 = 1 << 1;
        pub const STACK_OVERFLOWED: u32 = 1 << 2;
        pub const STACK_OUTSIDE_RAM: u32 = 1 << 3;

        /// The two causes that are the kernel's. Their entries have no name.
        pub const KERNEL_PANIC: u32 = 0;
        pub const WATCHDOG: u32 = 1;
        pub const CAUSES: [&str; 16] = [
            "kernel panic",
            "watchdog reset",
            "data access violation",
            "instruction access violation",
            "bad stack pointer",
            "bus error",
            "undefined instruction",
            "invalid processor state",
            "floating-point instruction",
            "unaligned access",
            "breakpoint",
            "unknown system call",
            "forced from the console",
            "hard fault",
            "hung",
            "panic",
        ];
    }
}
