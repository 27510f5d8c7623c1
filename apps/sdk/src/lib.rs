//! What a game author sees: implement [`Game`], and name it in [`game!`].
//!
//! The SDK owns the loop. Every [`STEP_MS`] it reads the controls, steps the rules and has the
//! game draw a whole frame. A game makes no system calls, so it is tested like any other code.
//! The SDK also owns the idle countdown, the end of a demo, the way back to the menu, the audits
//! and the heartbeat: a frame that takes over 2 s may be taken for a hang, and the game restarted.
//!
//! ```
//! #![cfg_attr(target_os = "none", no_std, no_main)]
//! use tockade_sdk::{Canvas, Game, Input, Random, Rect, rgb};
//! # use tockade_sdk::Pad;
//!
//! tockade_sdk::game!(Chase);
//!
//! struct Chase { hero: Rect, coin: Rect, score: u32, random: Random }
//!
//! impl Game for Chase {
//!     const TITLE: &str = "Chase";
//!
//!     fn new(random: Random) -> Self {
//!         Self { hero: Rect::new(4, 40, 4, 4), coin: Rect::new(30, 41, 2, 2), score: 0, random }
//!     }
//!
//!     fn update(&mut self, input: &Input) {
//!         self.hero.x = (self.hero.x + input.pads[0].dx()).clamp(0, 60);
//!         if self.hero.overlaps(self.coin) {
//!             self.score += 1;
//!             self.coin.x = self.random.between(0, 62);
//!         }
//!     }
//!
//!     fn draw(&self, canvas: &mut Canvas) {
//!         canvas.fill(self.coin, rgb(0xFFD000));
//!         canvas.fill(self.hero, rgb(0x30D850));
//!         canvas.centred_text(2, rgb(0xFFFFFF), format_args!("SCORE {}", self.score));
//!     }
//! }
//!
//! // A test: hold the stick to the right until the hero meets the coin.
//! let mut game = Chase::new(Random::new(7));
//! for _ in 0..23 {
//!     game.update(&Pad::default().pushing(Pad::FULL, 0).into());
//! }
//! assert_eq!(game.score, 1);
//! ```
//!
//! | For | See |
//! |---|---|
//! | Pictures | [`png!`], [`sprite!`], [`Canvas::sprite`], [`icon!`] |
//! | Text | [`Canvas::text`], [`Canvas::big_text`], [`Canvas::legend`] |
//! | Collisions | [`Rect`], [`Sprite::touches`] |
//! | Controls | [`Pad`], [`EitherPad`] |
//! | Buttons, lamps, servos and other devices | [`devices!`], [`NoDisplay`] |
//! | Settings, and values that outlast a power cut | [`Game::SETTINGS`], [`Game::KEPT`] |
//! | Chance | [`Random`] |
//! | Sound | [`Sound`] |
//! | High scores | [`Game::HIGH_SCORES`] |
//! | A canvas that is not 64x64 | [`CanvasOf`] |
//! | All of a 480x800 TFT | [`WindowedGame`] |
//! | Logging | [`log!`] |
//!
//! [`Canvas`] is also an `embedded-graphics` draw target, for lines, circles and other fonts.
#![no_std]
#![forbid(unsafe_code)]

pub mod cabinet;
mod canvas;
mod colour;
pub mod devices;
pub mod dial;
mod dismissal;
mod either_pad;
mod font;
mod guide;
mod input;
mod kept;
mod label;
mod legend;
mod lettering;
mod marks;
mod marquee;
mod motion;
mod notice;
mod random;
mod rect;
mod runner;
mod scores;
mod sound;
mod speech;
mod sprite;
mod unseen;
mod visit;
#[cfg(target_family = "wasm")]
#[doc(hidden)]
pub mod web;
mod windowed;

pub use canvas::{Canvas, CanvasOf};
pub use colour::{Colour, mix, rgb};
pub use devices::Devices;
pub use either_pad::EitherPad;
pub use embedded_graphics;
pub use font::text_width;
pub use input::{Button, Control, Input, Pad, Switches, WayOut};
pub use kept::Named;
pub use label::{Icon, label_of};
pub use lettering::Ink;
pub use marquee::Marquee;
pub use motion::{hop, scatter, sine, square_root};
pub use random::Random;
pub use rect::Rect;
pub use runner::run;
pub use sound::Sound;
pub use sprite::{Palette, Sprite};
/// Prints a line on the console, like `println!`. The game waits until it has been taken.
///
/// ```
/// tockade_sdk::log!("{} lives left", 2);
/// ```
pub use tockade_platform::println as log;
pub use tockade_platform::words::Language;
pub use unseen::NoDisplay;
pub use windowed::{Easel, Font, Scene, Tone, WindowedGame, run_windowed};

/// The time from one [`Game::update`] to the next.
pub const STEP_MS: u32 = 20;

/// A game: its state, its rules and its picture. All but `new` and `update` may be left out.
///
/// `C` is what it draws on: the 64x64 [`Canvas`], any other [`CanvasOf`], or [`NoDisplay`]. `D` is
/// the inputs of any [`devices!`] that it declares.
pub trait Game<C = Canvas, D: Devices = ()>: Sized + 'static {
    /// Its name in a launcher's menu: up to 16 letters, which may have accents. By default, the
    /// app's name.
    const TITLE: &str = "";

    /// Its picture in the menu, from [`icon!`]. By default, the launcher makes one up.
    const ICON: Icon = Icon::NONE;

    /// A player for the demo that an idle launcher shows, asked before each update. It starts from
    /// [`new`](Self::new), so it has to get past the title too.
    const DEMO: Option<fn(&mut Self) -> Input<D>> = None;

    /// Whether it has a table of the best five [`final_scores`](Self::final_scores). The SDK asks
    /// for initials, keeps the table through power cuts, and shows it in the demo and whenever the
    /// title or the last screen is left alone.
    ///
    /// ```
    /// # use tockade_sdk::{Canvas, Game, Input, Random};
    /// struct Dodge { lives: u32, score: u32 }
    ///
    /// impl Game for Dodge {
    ///     const HIGH_SCORES: bool = true;
    /// #   fn new(_: Random) -> Self { Self { lives: 3, score: 0 } }
    /// #   fn update(&mut self, _: &Input) {}
    /// #   fn draw(&self, _: &mut Canvas) {}
    ///
    ///     fn final_scores(&self) -> [Option<u32>; 2] {
    ///         [(self.lives == 0).then_some(self.score), None]
    ///     }
    /// }
    /// # assert_eq!(Dodge { lives: 0, score: 9 }.final_scores(), [Some(9), None]);
    /// ```
    const HIGH_SCORES: bool = false;

    /// The numbers that an exhibit's file may set, which the SDK writes into each new game. One that
    /// the file leaves out stays as [`new`](Self::new) made it. `Cargo.toml` gives the range of each.
    const SETTINGS: &[Named<Self>] = &[];

    /// Up to eight numbers that outlast a power cut, which the SDK writes into each new game. A
    /// change is stored once the game has been [at its title](Self::is_at_title) for 2 s, or is left,
    /// or else after a minute. Until then a power cut, a crash or the service menu loses it.
    ///
    /// ```
    /// # use tockade_sdk::{Game, Input, Named, Random};
    /// struct Fair { lives: u32, visitors: u32 }
    ///
    /// impl Game for Fair {
    ///     const SETTINGS: &[Named<Self>] = &[("lives", |game| &mut game.lives)];
    ///     const KEPT: &[Named<Self>] = &[("visitors", |game| &mut game.visitors)];
    ///
    ///     fn new(_: Random) -> Self {
    ///         Self { lives: 3, visitors: 0 }
    ///     }
    /// #   fn update(&mut self, _: &Input) {}
    /// }
    /// ```
    const KEPT: &[Named<Self>] = &[];

    /// Up to eight more, such as the best score of the day, which go back to what [`new`](Self::new)
    /// makes them when the local date changes. That waits for the title, or for a new game, unless
    /// the board has only just learnt the time. While it does not know, the date does not change.
    const KEPT_FOR_A_DAY: &[Named<Self>] = &[];

    /// The stack that the game's own calls may use, besides its state.
    const STACK_BYTES: usize = 3 * 1024;

    /// The game as it is at power-on. `random` is seeded afresh for each run.
    fn new(random: Random) -> Self;

    /// Moves the game on by [`STEP_MS`].
    fn update(&mut self, input: &Input<D>);

    /// Draws the game on a black canvas. After a slow frame, some steps are not drawn.
    fn draw(&self, _canvas: &mut C) {}

    /// Sets the game's [devices](devices!), after each update. They all start at rest, as the canvas
    /// starts black.
    fn set_outputs(&self, _outputs: &mut D::Outputs) {}

    /// The devices as [`set_outputs`](Self::set_outputs) sets them, for a test to look at.
    fn outputs(&self) -> D::Outputs {
        let mut outputs = Default::default();
        self.set_outputs(&mut outputs);
        outputs
    }

    /// What should be looping now.
    fn music(&self) -> Option<Sound> {
        None
    }

    /// What the last update set off. It plays once, and then the music comes back.
    fn effect(&self) -> Option<Sound> {
        None
    }

    /// What the last update began to say. It takes the place of any other sound, even an older
    /// voice. Effects are dropped until it ends, and then the music comes back.
    /// [`Input::is_speaking`] tells when that is. A voice that is given in update after update
    /// plays once.
    fn voice(&self) -> Option<Sound> {
        None
    }

    /// The two players' scores, for pads that have digits.
    fn scores(&self) -> Option<[u32; 2]> {
        None
    }

    /// While the game is over, the score of each player who was in it. 0 earns no place, and is
    /// right for a bot. A game that is left while this says nothing is audited as abandoned.
    fn final_scores(&self) -> [Option<u32>; 2] {
        [None; 2]
    }

    /// Whether it is waiting for a new player. With no launcher, there is no idle countdown there.
    fn is_at_title(&self) -> bool {
        false
    }

    /// Whether the play that has just ended was one that its visitor had walked away from, for a game
    /// that can tell so by itself. The audits count those.
    fn is_abandoned(&self) -> bool {
        false
    }

    /// Whether a play has begun but stands still, in a pause or a menu of the game's own. The SDK
    /// shows the way back to the launcher there, as it does at the title and the last screen.
    fn is_paused(&self) -> bool {
        false
    }
}

/// Makes a [`Game`] the binary's `main`, with its label, its canvas and a stack to suit it.
#[macro_export]
macro_rules! game {
    ($game:ty) => {
        const _: () =
            $crate::macro_support::check_settings::<$game, _, _>(option_env!("TOCKADE_SETTINGS"));
        $crate::macro_support::label!(
            $crate::label_of::<$game, _, _, _>(),
            needs = $crate::macro_support::needs::<$game, _, _>()
        );
        #[cfg(target_family = "wasm")]
        $crate::export_preview!($game);
        $crate::macro_support::main!(
            || {
                // Items are not hygienic: these names must not hide the game's.
                use $crate::macro_support as __support;
                type __Canvas = $crate::CanvasOf<
                    { __support::canvas_size::<$game, _, _, _>().0 },
                    { __support::canvas_size::<$game, _, _, _>().1 },
                >;
                // Not on the stack, where the compiler may make a second copy.
                static __CANVAS: __support::ConstStaticCell<__Canvas> =
                    __support::ConstStaticCell::new(__Canvas::BLACK);
                $crate::run::<$game, _, _, _>(
                    __CANVAS.try_take().ok_or(__support::ErrorCode::Already)?,
                )
            },
            stack_bytes = $crate::macro_support::stack_bytes::<$game, _, _>()
        );
    };
}

/// The same for a [`WindowedGame`].
#[macro_export]
macro_rules! windowed_game {
    ($game:ty) => {
        const _: () =
            $crate::macro_support::check_settings::<$game, _, _>(option_env!("TOCKADE_SETTINGS"));
        $crate::macro_support::label!($crate::macro_support::label_with::<$game, _, _>(
            $crate::macro_support::TFT_SIZE
        ));
        $crate::macro_support::main!(
            $crate::macro_support::start_windowed::<$game>,
            stack_bytes =
                $crate::macro_support::stack_bytes::<$game, _, _>() + $crate::Easel::STACK_BYTES
        );
    };
}

#[doc(hidden)]
pub mod macro_support {
    pub use static_cell::ConstStaticCell;
    pub use tockade_platform::abi::need::Need;
    pub use tockade_platform::screen::TFT_SIZE;
    pub use tockade_platform::{ErrorCode, label, main};
    pub use tockade_png::{icon_pixels, sprite_parts};

    pub use crate::devices::field::*;
    pub use crate::label::label_with;
    pub use crate::sprite::{pack, packed_len, palette_of, parse_art};
    use crate::{CanvasOf, Devices, Easel, Game, WindowedGame};

    pub const fn canvas_size<G, D: Devices, const W: usize, const H: usize>() -> (usize, usize)
    where
        G: Game<CanvasOf<W, H>, D>,
    {
        (W, H)
    }

    pub const fn check_settings<G: Game<C, D>, C, D: Devices>(declared: Option<&str>) {
        crate::kept::check_settings(G::SETTINGS, declared);
    }

    pub const fn needs<G: Game<C, D>, C, D: Devices>() -> &'static [Need] {
        D::NEEDS
    }

    pub fn start_windowed<G: WindowedGame>() -> Result<(), ErrorCode> {
        static EASEL: ConstStaticCell<Easel> = ConstStaticCell::new(Easel::new());
        crate::run_windowed::<G>(EASEL.try_take().ok_or(ErrorCode::Already)?)
    }

    /// The state counts twice, since `Game::new` may build it in one place and move it. The
    /// devices' values are also copied on their way to and from the game.
    pub const fn stack_bytes<G: Game<C, D>, C, D: Devices>() -> usize {
        let devices = size_of::<D>() + size_of::<D::Outputs>() + size_of::<D::Ports>();
        // The loop's functions that are not inlined have frames of their own.
        let own = 2 * size_of::<crate::scores::Scores>() + 384;
        2 * size_of::<G>() + 4 * devices + G::STACK_BYTES + own
    }
}
