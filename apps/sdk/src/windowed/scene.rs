//! The list of what is on the screen.

use core::fmt::Display;

use embedded_graphics::pixelcolor::IntoStorage;
use heapless::Vec;
use tockade_platform::abi::text::letter_count;
use tockade_platform::screen::TFT_SIZE;

use super::item::{Item, Line, Shape};
use super::{Font, WindowedGame};
use crate::colour::from_rgb565;
use crate::{Colour, Rect, rgb};

/// Kept for the SDK, so that a game at its limit does not fail only when a visitor walks away.
const NOTICE_ITEMS: usize = 6;
pub(super) const CAPACITY: usize = Scene::MOST_ITEMS + NOTICE_ITEMS;
/// The square of a radius has to fit in 31 bits.
const MOST_RADIUS: i32 = 30_000;

/// What is on a 480x800 screen, from the back to the front. Whatever falls outside is left out.
///
/// Listing more than [`MOST_ITEMS`](Self::MOST_ITEMS) panics.
#[derive(Clone)]
pub struct Scene {
    pub(super) paper: Colour,
    pub(super) items: Vec<Item, CAPACITY>,
    is_notice_allowed: bool,
}

impl Scene {
    pub const AREA: Rect = Rect::new(0, 0, TFT_SIZE[0] as i32, TFT_SIZE[1] as i32);
    /// A banner is two, and anything else is one.
    pub const MOST_ITEMS: usize = 48;

    pub(super) const EMPTY: Self = Self::new(rgb(0));

    pub const fn new(paper: Colour) -> Self {
        Self { paper, items: Vec::new(), is_notice_allowed: false }
    }

    /// A game's picture, for tests.
    pub fn of<G: WindowedGame>(game: &G) -> Self {
        let mut scene = Self::new(G::PAPER);
        game.list(&mut scene);
        scene
    }

    pub fn fill(&mut self, area: Rect, colour: Colour) {
        self.add(area, colour, Shape::Box);
    }

    /// It is `2 * radius + 1` across.
    pub fn disc(&mut self, x: i32, y: i32, radius: i32, colour: Colour) {
        let radius = radius.clamp(-1, MOST_RADIUS);
        let bounds = Rect::new(x, y, 2 * radius + 1, 2 * radius + 1).moved(-radius, -radius);
        self.add(bounds, colour, Shape::Disc);
    }

    /// One line of up to 72 bytes of UTF-8, with its top left at `(x, y)`.
    pub fn text(&mut self, x: i32, y: i32, font: Font, colour: Colour, text: impl Display) {
        self.line(Some(x), y, font, colour, None, &text);
    }

    pub fn centred_text(&mut self, y: i32, font: Font, colour: Colour, text: impl Display) {
        self.line(None, y, font, colour, None, &text);
    }

    /// Centred text in the first colour, on a box of the second that is a little bigger.
    pub fn banner(&mut self, y: i32, font: Font, [ink, plate]: [Colour; 2], text: impl Display) {
        self.line(None, y, font, ink, Some(plate), &text);
    }

    /// Not generic, so that a game has one copy whatever it writes.
    fn line(
        &mut self,
        x: Option<i32>,
        y: i32,
        font: Font,
        ink: Colour,
        plate: Option<Colour>,
        text: &dyn Display,
    ) {
        let line = Line::of(text);
        let width = letter_count(&line.as_str()) as i32 * font.width();
        let bounds =
            Rect::new(x.unwrap_or((Self::AREA.width - width) / 2), y, width, font.height());
        if let Some(plate) = plate {
            let margin = font.height() / 4;
            let (width, height) = (width + 2 * margin, bounds.height + 2 * margin);
            self.fill(Rect { width, height, ..bounds.moved(-margin, -margin) }, plate);
        }
        self.add(bounds, ink, Shape::Text(font, line));
    }

    /// The colour of a pixel, for tests.
    pub fn get(&self, x: i32, y: i32) -> Option<Colour> {
        let (window, mut pixel) = (Self::AREA.intersection(Rect::new(x, y, 1, 1))?, [0]);
        self.render(window, &mut pixel);
        Some(from_rgb565(u16::from_be(pixel[0])))
    }

    /// Each line of text, for tests.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter_map(|item| match &item.shape {
            Shape::Text(_, line) => Some(line.as_str()),
            _ => None,
        })
    }

    /// Fills `pixels` with the rows of `window`, in big-endian RGB565.
    pub fn render(&self, window: Rect, pixels: &mut [u16]) {
        pixels.fill(self.paper.into_storage().to_be());
        self.items.iter().for_each(|item| item.render(window, pixels));
    }

    pub(super) fn clear(&mut self, paper: Colour) {
        (self.paper, self.is_notice_allowed) = (paper, false);
        self.items.clear();
    }

    pub(super) fn allow_notice(&mut self) {
        self.is_notice_allowed = true;
    }

    fn add(&mut self, bounds: Rect, colour: Colour, shape: Shape) {
        if bounds.overlaps(Self::AREA) {
            let has_room = self.items.len() < Self::MOST_ITEMS || self.is_notice_allowed;
            let is_added = has_room && self.items.push(Item { bounds, colour, shape }).is_ok();
            assert!(is_added, "a scene holds up to 48 items");
        }
    }
}
