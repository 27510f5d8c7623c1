//! The words that visitors see from the SDK, the launcher and the kernel.
//!
//! An app carries the English of the words that it shows, and asks the session driver for the
//! exhibit's own. TABs depend on each word's number, so a new word goes at the end.

/// The most bytes of UTF-8 in one word.
pub const MAX_BYTES: usize = 72;

/// A phrase, or several lines of one with `\n` between them.
///
/// Its number and its English are one string, so that it takes an app little more flash than the
/// English alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word(&'static str);

impl Word {
    pub fn number(self) -> usize {
        self.0.bytes().next().unwrap_or_default().into()
    }

    pub fn english(self) -> &'static str {
        self.0.get(1..).unwrap_or_default()
    }
}

/// What the tools know of a word.
pub struct Entry {
    /// In lower case, this is its key in an exhibit's file.
    pub name: &'static str,
    pub word: Word,
    /// How many fit on each of its lines.
    pub letters: usize,
}

macro_rules! words {
    ($($number:literal $name:ident: $letters:literal = $english:literal,)*) => {
        $(pub const $name: Word = Word(concat!($number, $english));)*

        /// In the order of their numbers.
        pub const ALL: &[Entry] =
            &[$(Entry { name: stringify!($name), word: $name, letters: $letters }),*];
    };
}

// Its number, its name, the letters on a line, and its English.
words! {
    // The kernel's banners.
    '\x00' OUT_OF_ORDER: 8 = "OUT OF\nORDER",
    '\x01' LOADING: 8 = "LOADING",

    // The launcher.
    '\x02' PRESS_A: 12 = "PRESS A",
    '\x03' PRESS_BUTTON: 12 = "PRESS BUTTON",
    '\x04' NO_PAD_SIGNAL: 16 = "NO PAD SIGNAL",
    '\x05' CANNOT_START: 16 = "CANNOT START",
    '\x06' NO_GAMES: 7 = "NO\nGAMES",
    '\x07' NO_GAMES_ADVICE: 16 = "INSTALL ONE",
    '\x08' BACK_SOON: 7 = "BACK\nSOON",
    '\x09' BACK_SOON_ADVICE: 16 = "NO GAME IS ON",

    // Over a game on a panel.
    '\x0A' HOLD_FOR_MENU: 13 = "HOLD FOR MENU",
    '\x0B' STILL_THERE: 13 = "STILL THERE?",
    '\x0C' MOVE_TO_STAY: 13 = "MOVE TO STAY",
    '\x0D' DEMO_PRESS_A: 16 = "DEMO: PRESS A",
    '\x0E' DEMO_ANY_BUTTON: 16 = "DEMO: ANY BUTTON",
    '\x0F' HOLD_START: 16 = "HOLD START: MENU",
    '\x10' HOLD_LEFT: 16 = "HOLD LEFT: MENU",

    // High scores on a panel.
    '\x11' HIGH_SCORES: 16 = "HIGH SCORES",
    '\x12' HIGH_SCORE: 16 = "HIGH SCORE!",
    '\x13' HIGH_SCORE_1: 16 = "P1 HIGH SCORE!",
    '\x14' HIGH_SCORE_2: 16 = "P2 HIGH SCORE!",
    '\x15' YOUR_INITIALS: 16 = "YOUR INITIALS",
    '\x16' STICK_TO_PICK: 16 = "STICK TO PICK",
    '\x17' TILT_TO_PICK: 16 = "TILT TO PICK",
    '\x18' TAP_TO_PICK: 16 = "TAP TO PICK",
    '\x19' PRESS_A_TO_KEEP: 16 = "PRESS A TO KEEP",
    '\x1A' PRESS_TO_KEEP: 16 = "PRESS TO KEEP",
    '\x1B' HOLD_TO_KEEP: 16 = "HOLD TO KEEP",

    // The same pages on a canvas under 64x32. A hint shows its lines in turn.
    '\x1C' SMALL_MENU: 8 = "MENU",
    '\x1D' SMALL_STAY: 5 = "STAY?",
    '\x1E' SMALL_DEMO_PRESS_A: 8 = "DEMO\nPRESS A\nTO PLAY",
    '\x1F' SMALL_DEMO_ANY_BUTTON: 8 = "DEMO\nPRESS\nTO PLAY",
    '\x20' SMALL_HOLD_START: 8 = "HOLD\nSTART\nFOR MENU",
    '\x21' SMALL_HOLD_LEFT: 8 = "HOLD\nLEFT\nFOR MENU",
    '\x22' SMALL_NAME: 8 = "NAME?",
    '\x23' SMALL_NAME_1: 8 = "P1 NAME?",
    '\x24' SMALL_NAME_2: 8 = "P2 NAME?",

    // The same pages on a TFT.
    '\x25' TFT_HOLD_FOR_MENU: 18 = "Hold for menu",
    '\x26' TFT_STILL_THERE: 18 = "Still there?",
    '\x27' TFT_PRESS_TO_STAY: 36 = "Press a key to stay",
    '\x28' TFT_DEMO: 46 = "DEMO: press any button to play",
    '\x29' TFT_HOLD_START: 46 = "Hold Start for the menu",
    '\x2A' TFT_HOLD_LEFT: 46 = "Hold left for the menu",
    '\x2B' TFT_HIGH_SCORES: 21 = "High scores",
    '\x2C' TFT_HIGH_SCORE: 21 = "High score!",
    '\x2D' TFT_HIGH_SCORE_1: 21 = "P1 high score!",
    '\x2E' TFT_HIGH_SCORE_2: 21 = "P2 high score!",
    '\x2F' TFT_YOUR_INITIALS: 21 = "Your initials",
    '\x30' TFT_UP: 12 = "UP",
    '\x31' TFT_DOWN: 12 = "DOWN",
    '\x32' TFT_LEFT: 12 = "LEFT",
    '\x33' TFT_RIGHT: 12 = "RIGHT",
    '\x34' TFT_LETTER_ABOVE: 23 = "Letter above",
    '\x35' TFT_LETTER_BELOW: 23 = "Letter below",
    '\x36' TFT_PREVIOUS_LETTER: 23 = "Previous letter",
    '\x37' TFT_NEXT_LETTER: 23 = "Next letter",
    '\x38' TFT_KEEP: 23 = "Keep, and go right",
    '\x39' TFT_GO_BACK: 23 = "Go back left",
}
