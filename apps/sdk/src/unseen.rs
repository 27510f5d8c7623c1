//! A game with no display, which a timer paces in place of the frames.

use tockade_platform::ErrorCode;
use tockade_platform::exhibit::Metronome;

use crate::cabinet::Cabinet;
use crate::runner::{FrameContents, Frontend};
use crate::{CanvasOf, Input, STEP_MS};

/// The canvas of a game that draws nothing: `impl Game<NoDisplay, Inputs>`.
pub type NoDisplay = CanvasOf<0, 0>;

pub struct Unseen {
    cabinet: Cabinet,
    metronome: Metronome,
}

impl<G> Frontend<G> for Unseen {
    type Buffer = ();
    const REQUIREMENTS: &str = "this game needs its devices, and the alarm and session drivers";

    fn open() -> Result<Self, ErrorCode> {
        Ok(Self { cabinet: Cabinet::without_panel(), metronome: Metronome::start(STEP_MS)? })
    }

    fn show(&mut self, (): &mut (), _: FrameContents<G>) -> Result<u32, ErrorCode> {
        self.metronome.wait().and(Ok(1))
    }

    fn read(&mut self) -> Result<(Input, bool), ErrorCode> {
        self.cabinet.read()
    }

    fn cabinet(&mut self) -> &mut Cabinet {
        &mut self.cabinet
    }
}
