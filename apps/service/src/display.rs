//! The node's panel or TFT, and its pads.

use service::Menu;
use tockade_platform::abi::canvas::{USUAL, fit};
use tockade_platform::{ErrorCode, screen};
use tockade_sdk::cabinet::{Cabinet, show_tiled};
use tockade_sdk::{Canvas, Input};

pub struct Display {
    /// `None` if the menu does not fit, where a pad could only work it blind.
    cabinet: Option<Cabinet>,
    /// A test pattern has been drawn outside the menu's canvas too.
    has_pattern: bool,
}

impl Display {
    pub fn open() -> Result<Self, ErrorCode> {
        let cabinet = fit(USUAL, screen::size()?).ok().map(|_| Cabinet::open()).transpose()?;
        Ok(Self { cabinet, has_pattern: false })
    }

    /// Shows one frame, waits out its time, and reads the pads.
    #[inline(never)] // In the main loop's large stack frame, this takes more flash.
    pub fn show(&mut self, canvas: &mut Canvas, menu: &Menu) -> Result<Input, ErrorCode> {
        match &self.cabinet {
            Some(cabinet) if !self.has_pattern && !menu.is_testing_display() => {
                cabinet.show(canvas, |canvas| menu.draw(canvas))?;
            }
            Some(_) if !menu.is_testing_display() => {
                show_tiled(canvas, |_, _| {})?;
                *self = Self::open()?;
            }
            _ => {
                show_tiled(canvas, |canvas, display| menu.draw_across(canvas, display))?;
                self.has_pattern = true;
            }
        }
        self.cabinet.as_mut().map_or(Ok(Input::default()), |cabinet| Ok(cabinet.read()?.0))
    }
}
