//! Games that use every pixel of a TFT, whose picture does not fit in RAM.

mod easel;
mod font;
mod item;
mod scene;
mod switches;

pub use tockade_platform::Tone;
use tockade_platform::abi::canvas::Misfit;
use tockade_platform::{ErrorCode, screen, serial};

pub use self::easel::Easel;
pub use self::font::Font;
pub use self::scene::Scene;
use self::switches::Bank;
use crate::cabinet::{Cabinet, refuse, steps_due};
use crate::dial::Gesture;
use crate::runner::{FrameContents, Frontend, run_on};
use crate::{Canvas, Colour, Game, Input, Pad, STEP_MS, rgb};

/// A [`Game`] that can also fill a 480x800 TFT. Name it in [`windowed_game!`](crate::windowed_game!).
///
/// In place of drawing, it lists what is on the screen. The SDK compares that with the last frame's
/// list and writes only the windows that differ, each pixel once, so nothing flickers and nothing
/// has to be rubbed out.
///
/// ```
/// # use tockade_sdk::{Canvas, Font, Game, Input, Random, Scene, WindowedGame, rgb};
/// struct Rain { y: i32 }
/// # impl Game for Rain {
/// #     fn new(_: Random) -> Self { Self { y: 0 } }
/// #     fn update(&mut self, _: &Input) { self.y = (self.y + 4) % 800 }
/// #     fn draw(&self, _: &mut Canvas) {}
/// # }
///
/// impl WindowedGame for Rain {
///     fn list(&self, scene: &mut Scene) {
///         scene.centred_text(40, Font::PLAIN.times(3), rgb(0xFFFFFF), "Rain");
///         scene.disc(240, self.y, 8, rgb(0x40C8FF));
///     }
/// }
///
/// let scene = Scene::of(&Rain { y: 300 });
/// assert_eq!(scene.get(240, 305), Some(rgb(0x40C8FF)));
/// assert!(scene.texts().eq(["Rain"]));
/// ```
pub trait WindowedGame: Game {
    /// The colour behind everything.
    const PAPER: Colour = rgb(0);

    /// Up to eight `button`s, by their names in the exhibit's file, that the game is given as
    /// [`Input::switches`] in place of player 1's pad. Each has a job in spelling initials.
    const SWITCHES: &[(&str, Gesture)] = &[];

    /// Lists the picture, from the back to the front. After a slow frame, some steps are not listed.
    fn list(&self, scene: &mut Scene);

    /// The note that the last update started, if any.
    fn tone(&self) -> Option<Tone> {
        None
    }
}

/// As [`run`](crate::run). [`windowed_game!`](crate::windowed_game!) calls this.
pub fn run_windowed<G: WindowedGame>(easel: &mut Easel) -> Result<(), ErrorCode> {
    run_on::<G, Canvas, (), Tft>(easel)
}

struct Tft {
    cabinet: Cabinet,
    switches: Bank,
    /// The display no longer shows what was last painted.
    is_picture_lost: bool,
}

impl<G: WindowedGame> Frontend<G> for Tft {
    type Buffer = Easel;
    const REQUIREMENTS: &str = "this game needs a 480x800 display, any buttons that it names, and the \
        screen, frames and alarm drivers";

    fn open() -> Result<Self, ErrorCode> {
        const { assert!(G::SWITCHES.len() <= Bank::MOST, "a game has up to 8 switches") };
        match screen::set_size(screen::TFT_SIZE) {
            Err(ErrorCode::Invalid) => {
                Err(refuse(Misfit { canvas: screen::TFT_SIZE, display: screen::size()? }))
            }
            outcome => outcome,
        }?;
        let switches = Bank::find(G::SWITCHES)?;
        Ok(Self { cabinet: Cabinet::without_panel(), switches, is_picture_lost: true })
    }

    #[inline(never)] // In the game loop's large stack frame, this takes more flash.
    fn show(&mut self, easel: &mut Easel, contents: FrameContents<G>) -> Result<u32, ErrorCode> {
        if self.is_picture_lost {
            easel.forget();
        }
        easel.paint(G::PAPER, |scene| {
            match contents.scores {
                Some(page) => page.list(scene, G::SWITCHES),
                None => contents.game.list(scene),
            }
            scene.allow_notice();
            if let Some(notice) = contents.notice {
                notice.list(scene);
            }
            if let Some(hint) = contents.hint {
                hint.list(scene);
            }
        })?;
        let paced = screen::pace(STEP_MS * 1000)?;
        self.is_picture_lost = paced.is_picture_lost;
        Ok(steps_due(paced.missed))
    }

    fn read(&mut self) -> Result<(Input, bool), ErrorCode> {
        let (mut input, was_worked) = self.cabinet.read()?;
        // A byte is no sign of a visitor: a loose wire makes them too.
        input.key = serial::read().unwrap_or(None);
        if !G::SWITCHES.is_empty() {
            input.switches = self.switches.read()?;
            input.pads[0] = switches::as_pad(input.switches, G::SWITCHES);
        }
        Ok((input, was_worked || input.switches.pressed != 0))
    }

    fn for_game(mut input: Input) -> Input {
        if !G::SWITCHES.is_empty() {
            input.pads[0] = Pad::default();
        }
        input
    }

    fn play_tone(game: &G) {
        if let Some(tone) = game.tone() {
            tone.play();
        }
    }

    fn cabinet(&mut self) -> &mut Cabinet {
        &mut self.cabinet
    }
}
