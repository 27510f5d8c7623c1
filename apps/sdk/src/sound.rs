//! The names of sounds.

use tockade_platform::sound::STOCK_FOLDER;

/// `tockade` sets this as it builds a game. Each audio file in the game's `sounds/` has four hex
/// digits for its track, and four for its length in tenths of a second.
const LENGTHS_TEXT: &str = match option_env!("TOCKADE_SOUND_LENGTHS") {
    Some(text) => text,
    None => "",
};
static LENGTHS: [[u16; 2]; LENGTHS_TEXT.len() / 8] = parse_lengths(LENGTHS_TEXT);

/// A file on the sound module's card. The constants are on every card.
///
/// A game says what should be heard, in [`music`](crate::Game::music),
/// [`effect`](crate::Game::effect) and [`voice`](crate::Game::voice), and the SDK plays it.
///
/// ```
/// # use tockade_sdk::{Button, Canvas, Game, Input, Pad, Random, Sound};
/// struct Zap { has_fired: bool }
///
/// impl Game for Zap {
/// #   fn new(_: Random) -> Self { Self { has_fired: false } }
/// #   fn draw(&self, _: &mut Canvas) {}
///     fn update(&mut self, input: &Input) {
///         self.has_fired = input.pads[0].pressed(Button::A);
///     }
///
///     fn music(&self) -> Option<Sound> {
///         Some(Sound::ACTION_MUSIC)
///     }
///
///     fn effect(&self) -> Option<Sound> {
///         self.has_fired.then_some(Sound::SHOOT)
///     }
/// }
///
/// let mut game = Zap::new(Random::new(0));
/// game.update(&Pad::default().pressing(Button::A).into());
/// assert_eq!(game.effect(), Some(Sound::SHOOT));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sound {
    pub(crate) track: u16,
    pub(crate) length_ms: u16,
}

impl Sound {
    pub const BLIP: Self = Self::new(STOCK_FOLDER, 1);
    pub const SELECT: Self = Self::new(STOCK_FOLDER, 2);
    pub const BACK: Self = Self::new(STOCK_FOLDER, 3);
    pub const BOUNCE: Self = Self::new(STOCK_FOLDER, 4);
    pub const CLICK: Self = Self::new(STOCK_FOLDER, 5);
    pub const SHOOT: Self = Self::new(STOCK_FOLDER, 6);
    pub const POP: Self = Self::new(STOCK_FOLDER, 7);
    pub const COIN: Self = Self::new(STOCK_FOLDER, 8);
    pub const HIT: Self = Self::new(STOCK_FOLDER, 9);
    pub const EXPLODE: Self = Self::new(STOCK_FOLDER, 10);
    pub const POWER_UP: Self = Self::new(STOCK_FOLDER, 11);
    pub const WIN: Self = Self::new(STOCK_FOLDER, 12);
    pub const LOSE: Self = Self::new(STOCK_FOLDER, 13);
    pub const COUNTDOWN: Self = Self::new(STOCK_FOLDER, 14);
    pub const GO: Self = Self::new(STOCK_FOLDER, 15);
    pub const HORN: Self = Self::new(STOCK_FOLDER, 16);
    pub const MENU_MUSIC: Self = Self::new(STOCK_FOLDER, 17);
    pub const ACTION_MUSIC: Self = Self::new(STOCK_FOLDER, 18);

    /// A game's own sound: `Sound::new(2, 6)` is its `sounds/02/006-pop.tune`, or `.wav`, `.mp3`,
    /// `.flac` or `.ogg`.
    ///
    /// # Panics
    ///
    /// Unless the folder is from 1 to 99 and the file from 1 to 255.
    pub const fn new(folder: u8, file: u8) -> Self {
        assert!(matches!((folder, file), (1..=99, 1..)), "folders are 1 to 99, and files 1 to 255");
        Self { track: u16::from_be_bytes([folder, file]), length_ms: 0 }
    }

    /// As an effect, gives way to the music after this long, rather than when it ends.
    ///
    /// As a voice, lasts this long where no module can tell when it ends. An audio file needs no
    /// such help, since its length is built into the game.
    pub const fn lasting_ms(self, length_ms: u16) -> Self {
        Self { length_ms, ..self }
    }

    /// Plays it as an effect, for an app that is not a [`Game`](crate::Game). With no player,
    /// nothing happens.
    pub fn play(self) {
        tockade_platform::sound::play_effect(self.track, self.length_ms).ok();
    }

    /// Its length as a voice, or 0 if that is not known.
    pub(crate) fn spoken_ms(self) -> u32 {
        match LENGTHS.iter().find(|[track, _]| *track == self.track) {
            Some(&[_, tenths]) if self.length_ms == 0 => u32::from(tenths) * 100,
            _ => self.length_ms.into(),
        }
    }
}

const fn parse_lengths<const N: usize>(mut text: &str) -> [[u16; 2]; N] {
    let (mut table, mut index) = ([[0; 2]; N], 0);
    while let Some((digits, rest)) = text.split_at_checked(4) {
        let Ok(number) = u16::from_str_radix(digits, 16) else { panic!("lengths are in hex") };
        table[index / 2][index % 2] = number;
        (text, index) = (rest, index + 1);
    }
    table
}
