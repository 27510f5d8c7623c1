//! Brings the display from one scene to the next, by the windows in which they differ.

use embedded_graphics::pixelcolor::IntoStorage;
use heapless::Vec;
use tockade_platform::{ErrorCode, screen};
use zerocopy::IntoBytes;

use super::Scene;
use super::scene::CAPACITY;
use crate::{Colour, Rect};

/// Eight rows of the whole screen.
const STRIP_PIXELS: usize = 8 * Scene::AREA.width as usize;

/// The scene that is on a TFT, and room to make the next.
pub struct Easel {
    scenes: [Scene; 2],
    /// Which of them was listed last.
    latest: usize,
    /// Whether the display shows that one.
    is_shown: bool,
    strip: [u16; STRIP_PIXELS],
}

impl Default for Easel {
    fn default() -> Self {
        Self::new()
    }
}

impl Easel {
    #[doc(hidden)]
    pub const STACK_BYTES: usize = 2 * size_of::<Windows>();

    pub const fn new() -> Self {
        Self { scenes: [Scene::EMPTY; 2], latest: 0, is_shown: false, strip: [0; _] }
    }

    /// Has the next scene painted whole.
    pub fn forget(&mut self) {
        self.is_shown = false;
    }

    /// Shows the scene that `list` makes, on a screen that is at its full size.
    pub fn paint(&mut self, paper: Colour, list: impl FnOnce(&mut Scene)) -> Result<(), ErrorCode> {
        self.latest ^= 1;
        self.scenes[self.latest].clear(paper);
        list(&mut self.scenes[self.latest]);
        self.write_changes()
    }

    #[inline(never)] // In the game loop's large stack frame, this takes more flash.
    fn write_changes(&mut self) -> Result<(), ErrorCode> {
        let (old, new) = (&self.scenes[self.latest ^ 1], &self.scenes[self.latest]);
        let mut windows = Windows::default();
        if self.is_shown && old.paper == new.paper {
            windows.add_differences(old, new);
        } else {
            windows.add(Scene::AREA);
        }
        let mut windows = windows.0.iter().filter(|it| it.width > 0);
        let written = windows.try_for_each(|&it| write(new, it, &mut self.strip));
        self.is_shown = written.is_ok();
        written
    }
}

fn write(scene: &Scene, window: Rect, strip: &mut [u16]) -> Result<(), ErrorCode> {
    let Rect { x, y, width, height } = window;
    screen::set_window(x as u16, y as u16, width as u16, height as u16)?;
    if !scene.items.iter().any(|item| item.bounds.overlaps(window)) {
        return screen::fill(&scene.paper.into_storage().to_be_bytes());
    }
    let rows = strip.len() as i32 / width;
    (y..y + height).step_by(rows as usize).try_for_each(|top| {
        let part = Rect::new(x, top, width, rows.min(y + height - top));
        let pixels = strip.get_mut(..(width * part.height) as usize).unwrap_or_default();
        scene.render(part, pixels);
        screen::write(pixels.as_bytes())
    })
}

/// Parts of the screen, no two of which overlap. Each item of two scenes adds one at most.
#[derive(Default)]
struct Windows(Vec<Rect, { 2 * CAPACITY }>);

impl Windows {
    /// Items that are in both scenes, and in the same order, leave their pixels as they were.
    fn add_differences(&mut self, old: &Scene, new: &Scene) {
        let mut unmatched = old.items.as_slice();
        for item in &new.items {
            match unmatched.iter().position(|it| it == item) {
                Some(gone) => {
                    unmatched.iter().take(gone).for_each(|it| self.add(it.bounds));
                    unmatched = unmatched.get(gone + 1..).unwrap_or_default();
                }
                None => self.add(item.bounds),
            }
        }
        unmatched.iter().for_each(|it| self.add(it.bounds));
    }

    fn add(&mut self, area: Rect) {
        let Some(mut area) = area.intersection(Scene::AREA) else { return };
        // To remove a window would link 600 bytes of `memmove`, so it is left empty.
        while let Some(other) = self.0.iter_mut().find(|it| it.overlaps(area)) {
            area = around(area, *other);
            other.width = 0;
        }
        let _ = self.0.push(area);
    }
}

fn around(one: Rect, other: Rect) -> Rect {
    let (x, y) = (one.x.min(other.x), one.y.min(other.y));
    let (right, bottom) = (one.right().max(other.right()), one.bottom().max(other.bottom()));
    Rect::new(x, y, right - x + 1, bottom - y + 1)
}
