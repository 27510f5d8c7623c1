//! A TFT's RAM, and what someone who looks at the glass makes of it.

use std::ops::Range;
use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use crate::model::Wires;
use crate::{Change, Picture};

pub const WIDTH: usize = 480;
pub const HEIGHT: usize = 800;

/// A picture is seen when drawing has paused for this long, or has gone on for a whole refresh.
const PAUSE: Duration = Duration::from_millis(1);
const REFRESH: Duration = Duration::from_millis(17);
/// Less than a frame of any game, so that no animation counts.
const FLICKER_MS: u32 = 10;
const NEVER_WRITTEN: u32 = u32::MAX;

/// A TFT over the whole run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ScreenFigures {
    /// Pictures that differed from the one before.
    pub frames_shown: u64,
    /// How often a pixel that could be seen changed, and changed back within 10 ms.
    pub flickers: u64,
    pub pixels_written: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    Unlit,
    /// Lit from behind, with nothing driving the crystals.
    White,
    Ram {
        inverted: bool,
        swapped: bool,
    },
}

/// Colours are RGB565.
#[derive(Clone, Copy)]
struct Cell {
    colour: u16,
    before: u16,
    changed_ms: u32,
}

pub struct Glass {
    pub picture: Picture,
    pub figures: ScreenFigures,
    cells: Vec<Cell>,
    unwritten: usize,
    look: Look,
    /// The columns of each row in which the picture may be behind.
    stale: Vec<Range<usize>>,
    /// When the changes that have yet to be seen began, and when the latest ended.
    drawing: Option<Range<Duration>>,
    first_flicker: Option<[usize; 2]>,
}

impl Default for Glass {
    fn default() -> Self {
        Self {
            picture: Picture::dark(WIDTH, HEIGHT),
            figures: ScreenFigures::default(),
            cells: Vec::new(),
            unwritten: 0,
            look: Look::Unlit,
            stale: vec![0..0; HEIGHT],
            drawing: None,
            first_flicker: None,
        }
    }
}

impl Glass {
    pub fn scramble(&mut self) {
        let mut noise = fastrand::Rng::with_seed(35510);
        let cell = |_| Cell { colour: noise.u16(..), before: 0, changed_ms: NEVER_WRITTEN };
        self.cells = (0..WIDTH * HEIGHT).map(cell).collect();
        self.unwritten = self.cells.len();
    }

    pub fn shows_junk(&self) -> bool {
        self.unwritten > 0 && matches!(self.look, Look::Ram { .. })
    }

    pub fn set_look(&mut self, at: Duration, look: Look) {
        if std::mem::replace(&mut self.look, look) != look {
            self.stale.fill(0..WIDTH);
            self.drawn(at..at);
        }
    }

    pub fn put(&mut self, ms: u32, [x, y]: [usize; 2], colour: u16) {
        self.figures.pixels_written += 1;
        let cell = &mut self.cells[y * WIDTH + x];
        if cell.changed_ms == NEVER_WRITTEN {
            self.unwritten -= 1;
            cell.colour = colour;
        } else if cell.colour == colour {
            return;
        } else if cell.before == colour
            && ms.wrapping_sub(cell.changed_ms) < FLICKER_MS
            && matches!(self.look, Look::Ram { .. })
        {
            self.figures.flickers += 1;
            self.first_flicker.get_or_insert([x, y]);
        }
        *cell = Cell { colour, before: cell.colour, changed_ms: ms };
        let stale = &mut self.stale[y];
        *stale = if stale.end == 0 { x..x + 1 } else { stale.start.min(x)..stale.end.max(x + 1) };
    }

    /// Call it after each batch of pixels.
    pub fn drawn(&mut self, span: Range<Duration>) {
        self.drawing.get_or_insert(span.clone()).end = span.end;
    }

    pub fn wait(&mut self, now: Duration, wires: &mut Wires) {
        let due =
            self.drawing.as_ref().map(|it| (it.end + PAUSE).min(it.end.max(it.start + REFRESH)));
        if let Some(at) = due.filter(|&at| at <= now) {
            self.show(at, wires);
        }
    }

    pub fn show(&mut self, at: Duration, wires: &mut Wires) {
        self.drawing = None;
        let mut changed = false;
        for (y, columns) in self.stale.iter_mut().map(std::mem::take).enumerate() {
            let span = y * WIDTH + columns.start..y * WIDTH + columns.end;
            for (pixel, cell) in
                self.picture.pixels_mut()[span.clone()].iter_mut().zip(&self.cells[span])
            {
                let seen = self.look.of(cell.colour);
                changed |= std::mem::replace(pixel, seen) != seen;
            }
        }
        if changed {
            self.figures.frames_shown += 1;
            wires.changes.push((at, Change::Picture { picture: self.picture.hash() }));
        }
        if let Some(first) = self.first_flicker.take() {
            wires.trace(at, json!({ "flickers": self.figures.flickers, "first": first }));
        }
    }
}

impl Look {
    fn of(self, colour: u16) -> [u8; 3] {
        match self {
            Self::Unlit => [0; 3],
            Self::White => [u8::MAX; 3],
            Self::Ram { inverted, swapped } => {
                let colour = if inverted { !colour } else { colour };
                let widen = |shift: u16, bits: u16| {
                    let top = ((colour >> shift) << (8 - bits)) as u8;
                    top | top >> bits
                };
                let (first, green, last) = (widen(11, 5), widen(5, 6), widen(0, 5));
                if swapped { [last, green, first] } else { [first, green, last] }
            }
        }
    }
}
