//! A game in a browser, for `tockade build --web`. The page owns the loop, and calls in here for
//! each step and each frame. With no launcher and no next visitor, there is no idle countdown.

use tockade_platform::{ErrorCode, browser};
use zerocopy::IntoBytes;

use crate::cabinet::Cabinet;
use crate::devices::Rig;
use crate::dismissal::Dismissal;
use crate::guide::Moment;
use crate::scores::{Scores, Turn};
use crate::speech::Speech;
use crate::{CanvasOf, Devices, Game, Random};

/// Gives the page its three calls, and the tools a section by which they know a preview.
#[doc(hidden)]
#[macro_export]
macro_rules! export_preview {
    ($game:ty) => {
        const _: () = {
            #[used]
            #[unsafe(link_section = ".preview")]
            static __MARK: u8 = 1;

            #[unsafe(no_mangle)]
            extern "C" fn tockade_start(seed: u64) -> &'static mut $crate::web::Handle {
                $crate::web::start::<$game, _, _, _>(seed)
            }

            #[unsafe(no_mangle)]
            extern "C" fn tockade_step(preview: &mut $crate::web::Handle) {
                preview.step().expect("the page has every driver that a step uses");
            }

            #[unsafe(no_mangle)]
            extern "C" fn tockade_draw(preview: &mut $crate::web::Handle) {
                preview.draw();
            }
        };
    };
}

/// A trait object, since the macro cannot name the type of a game's devices.
pub type Handle = &'static mut dyn Playable;

pub trait Playable {
    fn step(&mut self) -> Result<(), ErrorCode>;
    fn draw(&mut self);
}

pub fn start<G, D: Devices, const W: usize, const H: usize>(seed: u64) -> &'static mut Handle
where
    G: Game<CanvasOf<W, H>, D>,
{
    let preview: Handle = browser::leak(Preview {
        game: G::new(Random::new(seed)),
        canvas: CanvasOf::BLACK,
        cabinet: Cabinet::without_panel(),
        rig: Rig::open(false).expect("the page has every device that the game declares"),
        scores: G::HIGH_SCORES.then(|| Scores::load(false)),
        dismissal: Dismissal::default(),
        speech: Speech::default(),
        is_suspended: false,
    });
    browser::leak(preview)
}

struct Preview<G, D: Devices, const W: usize, const H: usize> {
    game: G,
    canvas: CanvasOf<W, H>,
    cabinet: Cabinet,
    rig: Rig<D>,
    /// The table lasts until the page is closed.
    scores: Option<Scores>,
    dismissal: Dismissal,
    speech: Speech,
    is_suspended: bool,
}

impl<G, D: Devices, const W: usize, const H: usize> Playable for Preview<G, D, W, H>
where
    G: Game<CanvasOf<W, H>, D>,
{
    fn step(&mut self) -> Result<(), ErrorCode> {
        let Self { game, cabinet, rig, scores, dismissal, speech, is_suspended, .. } = self;
        let (input, was_worked) = cabinet.read()?;
        rig.sense()?;

        let (mut turn, mut effect) = (Turn::Input, None);
        if let Some(scores) = scores {
            if was_worked && scores.page().is_some() {
                dismissal.begin();
            }
            let is_quiet = Moment::of(game).is_between_plays() && !was_worked;
            turn = scores.step(&input, game.final_scores(), is_quiet);
            effect = scores.effect();
        }
        let filtered = dismissal.filter(input);

        let was_suspended = core::mem::replace(is_suspended, turn == Turn::NoStep);
        if *is_suspended {
            rig.drive(&Default::default())?;
        } else {
            let mut own = if turn == Turn::Input { filtered } else { input.at_rest() };
            (own.has_resumed, own.is_speaking) = (was_suspended, speech.step());
            game.update(&own.with(rig.take()));
            rig.drive(&game.outputs())?;
            speech.say(game.voice(), false);
            effect = game.effect().or(effect);
        }
        cabinet.play(game.music(), effect);
        Ok(())
    }

    fn draw(&mut self) {
        self.canvas.begin(false);
        match self.scores.as_ref().and_then(Scores::page) {
            Some(page) => page.draw(&mut self.canvas),
            None => self.game.draw(&mut self.canvas),
        }
        browser::show(self.canvas.finish().as_bytes());
    }
}
