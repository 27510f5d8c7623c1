//! High scores round a game that asks for them: who has earned a place, their initials, when the
//! table is shown, and getting it stored.
//!
//! A score is stored unsigned as soon as the game ends, and again with its initials. The table is
//! shown only while flash has all of it.

mod draw;
mod entry;
mod list;
mod small;
mod table;

use tockade_platform::abi::driver::alarm::TICKS_PER_SECOND;
use tockade_platform::abi::driver::key_value::SLOW_REQUEST_MS;
use tockade_platform::{ErrorCode, alarm, session};

use self::entry::Entry;
use self::table::{PLACES, Table, UNSIGNED};
use crate::dial::Gesture;
use crate::{CanvasOf, Input, STEP_MS, Scene, Sound};

/// How long the game's own last screen shows first.
const ENDING_MS: u32 = 2000;
const TABLE_MS: u32 = 4000;
/// After the initials, the table can be dismissed from this time on.
const TABLE_DEAF_MS: u32 = 1000;
/// How long a quiet title, or a demo, shows between two sights of the table.
const TITLE_MS: u32 = 6000;
const DEMO_MS: u32 = 16_000;
const RETRY_MS: u32 = 5000;
/// The store may have to erase a sector, or wait for the loader's.
const STORE_MS: u32 = 20_000;

enum Stage {
    /// The game has the controls.
    Game,
    /// It is over and a place has been earned. It runs on, but hears nothing.
    Ending,
    Entry(Entry),
    Table,
}

/// What the game is to be given in a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Input,
    NoInput,
    NoStep,
}

pub struct Scores {
    is_demo: bool,
    table: Table,
    /// `table` has changes that the store has not yet taken.
    is_unsaved: bool,
    retry_ms: u32,
    /// The store has kept the game waiting for so long that the kernel has rested its actuators.
    was_held_up: bool,
    stage: Stage,
    /// Since the stage began or, in `Game`, since the title was last disturbed.
    stage_ms: u32,
    was_over: bool,
    /// The place that each player has earned, until they have signed it.
    to_sign: [Option<usize>; 2],
    has_two_players: bool,
    /// A bit for each place that this game has earned.
    new_places: u8,
    tick: u16,
    effect: Option<Sound>,
}

/// The initials that are being spelt, or else the table.
#[derive(Clone, Copy)]
pub struct Page<'a>(&'a Scores);

impl Page<'_> {
    pub fn draw<const W: usize, const H: usize>(self, canvas: &mut CanvasOf<W, H>) {
        let Scores { stage, table, has_two_players, new_places, tick, .. } = self.0;
        let (featured, tick) = (self.0.featured_place(), i32::from(*tick));
        match (stage, CanvasOf::<W, H>::IS_SMALL) {
            (Stage::Entry(entry), false) => draw::entry(canvas, entry, *has_two_players, tick),
            (Stage::Entry(entry), true) => small::entry(canvas, entry, *has_two_players),
            (_, false) => draw::table(canvas, table, *new_places, featured, tick),
            (_, true) => small::place(canvas, table, featured),
        }
    }

    pub fn list(self, scene: &mut Scene, switches: &[(&str, Gesture)]) {
        let Scores { stage, table, has_two_players, new_places, .. } = self.0;
        match stage {
            Stage::Entry(entry) => list::entry(scene, entry, *has_two_players, switches),
            _ => list::table(scene, table, *new_places),
        }
    }
}

impl Scores {
    pub fn load(is_demo: bool) -> Self {
        Self {
            is_demo,
            table: with_promise(Table::load).0.unwrap_or_default(),
            is_unsaved: false,
            retry_ms: 0,
            was_held_up: false,
            stage: Stage::Game,
            stage_ms: 0,
            was_over: false,
            to_sign: [None; 2],
            has_two_players: false,
            new_places: 0,
            tick: 0,
            effect: None,
        }
    }

    /// Moves on by one step. `finals` is what the game says, and `is_quiet` that it is between
    /// plays and nobody is touching it.
    #[inline(never)] // In the game loop's large stack frame, this takes more flash.
    pub fn step(&mut self, input: &Input, finals: [Option<u32>; 2], is_quiet: bool) -> Turn {
        (self.tick, self.effect) = (self.tick.wrapping_add(1), None);
        self.stage_ms = self.stage_ms.wrapping_add(STEP_MS);
        self.retry_ms = self.retry_ms.saturating_sub(STEP_MS);
        let is_over = finals != [None; 2] && !self.is_demo;
        let has_ended = !core::mem::replace(&mut self.was_over, is_over) && is_over;
        let is_pressed = input.pressed_any();

        match &mut self.stage {
            Stage::Game if has_ended => self.record(finals),
            Stage::Game if !is_quiet && !self.is_demo => self.stage_ms = 0,
            // Not during play, which a write might hold up.
            Stage::Game if self.is_unsaved && self.retry_ms == 0 => self.save(),
            Stage::Ending if self.stage_ms >= ENDING_MS => self.call_next(),
            Stage::Entry(entry) => {
                self.effect = entry.step(input, self.has_two_players);
                if entry.is_done() {
                    self.call_next();
                    // The press that ended the initials is not for the game.
                    return Turn::NoStep;
                }
            }
            Stage::Table if self.stage_ms >= if is_pressed { TABLE_DEAF_MS } else { TABLE_MS } => {
                self.finish();
                return Turn::NoInput;
            }
            _ => {}
        }
        match self.stage {
            // A skipped step is how the game learns that it has been suspended.
            _ if core::mem::take(&mut self.was_held_up) => Turn::NoStep,
            Stage::Game => Turn::Input,
            Stage::Ending => Turn::NoInput,
            Stage::Entry(_) | Stage::Table => Turn::NoStep,
        }
    }

    /// The page to show in place of the game, if one is due.
    pub fn page(&self) -> Option<Page<'_>> {
        let is_due = self.table_ms().is_some() && !self.table.is_empty();
        match self.stage {
            Stage::Entry(_) | Stage::Table => Some(Page(self)),
            Stage::Game => (is_due && !self.is_unsaved).then_some(Page(self)),
            Stage::Ending => None,
        }
    }

    /// For how long it has been the table's turn to be shown, if it is.
    fn table_ms(&self) -> Option<u32> {
        let pause_ms = match self.stage {
            Stage::Table => 0,
            _ if self.is_demo => DEMO_MS,
            _ => TITLE_MS,
        };
        (self.stage_ms % (pause_ms + TABLE_MS)).checked_sub(pause_ms)
    }

    /// The place to show, where there is no room for all five. The places that have just been
    /// earned take turns, or else all that hold a score.
    fn featured_place(&self) -> usize {
        let is_featured = |place: &usize| match self.new_places {
            0 => self.table.records[*place].score != 0,
            new_places => new_places >> place & 1 != 0,
        };
        let mut places = (0..PLACES).filter(is_featured);
        let turn =
            self.table_ms().unwrap_or(0) as usize * places.clone().count() / TABLE_MS as usize;
        places.nth(turn).unwrap_or(0)
    }

    pub fn effect(&self) -> Option<Sound> {
        self.effect
    }

    /// Keeps whatever initials have been spelt, and gives the controls back to the game.
    pub fn finish(&mut self) {
        self.sign();
        if self.is_unsaved {
            self.save();
        }
        (self.to_sign, self.new_places) = ([None; 2], 0);
        self.enter(Stage::Game);
    }

    /// Stores the scores of a game that has just ended, if they earn places.
    fn record(&mut self, finals: [Option<u32>; 2]) {
        self.enter(Stage::Game);
        if !self.is_unsaved {
            let (loaded, was_slow) = with_promise(Table::load);
            self.was_held_up |= was_slow;
            match loaded {
                Ok(table) => self.table = table,
                Err(ErrorCode::NoDevice) => {}
                // A table that cannot be read must not be written over.
                Err(_) => return,
            }
        }
        self.has_two_players = finals[1].is_some();
        // The better score goes in first, so that the other does not move it.
        for player in if finals[1] > finals[0] { [1, 0] } else { [0, 1] } {
            self.to_sign[player] = self.table.insert(finals[player].unwrap_or(0));
        }
        self.new_places = self.to_sign.iter().flatten().map(|place| 1 << place).sum();
        if self.new_places != 0 {
            self.save();
            self.enter(Stage::Ending);
        }
    }

    /// Stores the initials so far, and turns to the best place that is still to be signed.
    fn call_next(&mut self) {
        self.sign();
        self.effect = Some(Sound::POWER_UP);
        let places = self.to_sign.iter().enumerate();
        match places.filter_map(|(player, place)| Some(((*place)?, player))).min() {
            Some((place, player)) => {
                let score = self.table.records[place].score.get();
                self.enter(Stage::Entry(Entry::new(player, score)));
            }
            None if self.is_unsaved => self.finish(),
            None => self.enter(Stage::Table),
        }
    }

    fn sign(&mut self) {
        if let Stage::Entry(entry) = &self.stage
            && let Some(place) = self.to_sign[entry.player].take()
            && entry.signature() != UNSIGNED
        {
            self.table.records[place].initials = entry.signature();
            self.save();
        }
    }

    fn save(&mut self) {
        self.retry_ms = RETRY_MS;
        // An exhibit that withholds the store from a game has chosen a table that lives in RAM.
        let (outcome, was_slow) = with_promise(|| self.table.save());
        self.was_held_up |= was_slow;
        self.is_unsaved = !matches!(outcome, Ok(()) | Err(ErrorCode::NoDevice));
    }

    fn enter(&mut self, stage: Stage) {
        (self.stage, self.stage_ms) = (stage, 0);
    }
}

/// Tells the kernel that the game has not hung while it waits for the store. Also returns whether
/// the wait was a slow one.
pub fn with_promise<T>(request: impl FnOnce() -> T) -> (T, bool) {
    let now = || alarm::now().unwrap_or_default();
    session::promise(STORE_MS);
    let (began, outcome) = (now(), request());
    session::heartbeat();
    (outcome, now().wrapping_sub(began) >= SLOW_REQUEST_MS * TICKS_PER_SECOND / 1000)
}
