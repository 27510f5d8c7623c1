//! The menu's rules: choosing a game, and turning to the demos when nobody does.

use heapless::Vec;
use tockade_sdk::{Button, Input, Pad, STEP_MS, Sound};

use crate::{Entry, Run, paced};

/// One for each slot but the launcher's own.
const MOST_GAMES: usize = 7;
/// With no input for this long, the demos begin.
const PATIENCE_MS: u32 = 15_000;
/// How long the menu shows between two demos.
const INTERLUDE_MS: u32 = 3000;
/// After a game or a demo, so that what was meant for it chooses nothing.
const DEAF_MS: u32 = 500;
/// Long enough for the sound, which stops when the game takes over.
pub(crate) const OPENING_MS: u32 = 400;
const REFUSAL_MS: u32 = 2000;
/// From one icon to the next, in the units of [`Menu::slide`].
pub(crate) const PLACE: i32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    /// Looks like `Choosing`, but does not listen yet.
    Settling,
    Choosing,
    /// Looks like `Choosing`, but is silent: the chosen game's demo is next.
    Attracting,
    /// The chosen icon grows to fill the panel.
    Opening,
    /// The chosen game would not start.
    Refusal,
}

pub struct Menu {
    /// The games on offer, in the kernel's order.
    pub entries: Vec<Entry, MOST_GAMES>,
    /// Some game is installed, but not on offer.
    pub has_withheld: bool,
    pub idle_s: u32,
    /// The launcher itself is on trial for a gallery, perhaps at night.
    pub is_silent: bool,
    pub(crate) chosen: usize,
    pub(crate) screen: Screen,
    /// Since the screen changed or, while choosing, since the last input.
    pub(crate) screen_ms: u32,
    /// How far the row of icons has yet to glide.
    pub(crate) slide: i32,
    /// Steps, for the animations.
    pub(crate) tick: u16,
    /// As last read, for the names of their controls.
    pub(crate) pads: [Pad; 2],
    /// Which way each stick is over, once its pad has been heard.
    leans: [Option<i32>; 2],
    effect: Option<Sound>,
}

impl Menu {
    pub const EMPTY: Self = Self {
        entries: Vec::new(),
        has_withheld: false,
        idle_s: 0,
        is_silent: false,
        chosen: 0,
        screen: Screen::Choosing,
        screen_ms: 0,
        slide: 0,
        tick: 0,
        pads: [Pad::AT_REST; 2],
        leans: [None; 2],
        effect: None,
    };

    pub fn screen(&self) -> Screen {
        self.screen
    }

    pub fn chosen(&self) -> Option<&Entry> {
        self.entries.get(self.chosen)
    }

    pub fn offers(&self, app: u32) -> bool {
        self.place_of(app).is_some()
    }

    /// Adds a game in its place in the row, if there is room. The chosen game stays chosen.
    pub fn offer(&mut self, entry: Entry) {
        let place = self.entries.partition_point(|other| other.app < entry.app);
        let is_before_chosen = place <= self.chosen && !self.entries.is_empty();
        if self.entries.insert(place, entry).is_ok() {
            self.chosen += usize::from(is_before_chosen);
        }
    }

    /// Takes a game out of the row, if it is there. What was about to start it starts no other.
    pub fn withdraw(&mut self, app: u32) {
        let Some(place) = self.place_of(app) else { return };
        self.entries.remove(place);
        let was_chosen = place == self.chosen;
        self.chosen -= usize::from(place < self.chosen);
        if self.chosen == self.entries.len() {
            self.chosen = 0;
        }
        let has_demo = self.chosen().is_some_and(|entry| entry.has_demo);
        match self.screen {
            _ if !was_chosen => {}
            Screen::Attracting if !has_demo => self.turn_to_next_demo(),
            Screen::Attracting => {}
            _ => self.enter(Screen::Settling),
        }
    }

    /// Moves on by one step, and returns what to launch, if it is time to.
    pub fn step(&mut self, input: &Input, was_worked: bool) -> Option<Run> {
        self.tick = self.tick.wrapping_add(1);
        self.screen_ms = self.screen_ms.saturating_add(STEP_MS);
        self.slide = self.slide * 3 / 4;
        self.pads = input.pads;
        self.effect = None;
        let turn = self.flick(0).or(self.flick(1));
        let is_pressed =
            input.pads.iter().any(|pad| pad.pressed(Button::A) || pad.pressed(Button::Start));
        let &Entry { app, has_demo, .. } = self.chosen()?;

        let (screen_ms, idle_s) = (self.screen_ms, self.idle_s);
        match self.screen {
            Screen::Settling if screen_ms >= DEAF_MS => self.enter(Screen::Choosing),
            Screen::Choosing | Screen::Attracting if is_pressed => {
                self.effect = Some(Sound::SELECT);
                self.enter(Screen::Opening);
            }
            Screen::Choosing | Screen::Attracting if was_worked || turn.is_some() => {
                if let Some(turn) = turn.filter(|_| self.entries.len() > 1) {
                    self.effect = Some(Sound::BLIP);
                    self.turn(turn);
                }
                self.enter(Screen::Choosing);
            }
            Screen::Choosing if screen_ms >= paced(PATIENCE_MS, idle_s) => {
                self.enter(Screen::Attracting);
                if has_demo {
                    return Some(Run::demo(app));
                }
                self.turn_to_next_demo();
            }
            Screen::Attracting if has_demo && screen_ms >= paced(INTERLUDE_MS, idle_s) => {
                return Some(Run::demo(app));
            }
            Screen::Opening if screen_ms >= OPENING_MS => return Some(Run::game(app)),
            Screen::Refusal if screen_ms == STEP_MS => self.effect = Some(Sound::BACK),
            Screen::Refusal if screen_ms >= REFUSAL_MS => self.enter(Screen::Choosing),
            _ => {}
        }
        None
    }

    /// Takes over again after a run, when the controls were last worked `idle_ms` ago.
    pub fn resume(&mut self, run: Run, idle_ms: u32) {
        let place = self.place_of(run.app);
        (self.chosen, self.slide, self.leans) = (place.unwrap_or(self.chosen), 0, [None; 2]);
        if run.is_unwatched(idle_ms) {
            self.enter(Screen::Attracting);
            self.turn_to_next_demo();
        } else {
            self.enter(Screen::Settling);
        }
    }

    /// The kernel would not start a run.
    pub fn refuse(&mut self, run: Run) {
        if run.is_demo { self.resume(run, u32::MAX) } else { self.enter(Screen::Refusal) }
    }

    pub fn music(&self) -> Option<Sound> {
        let has_company = matches!(self.screen, Screen::Settling | Screen::Choosing);
        (has_company && !self.is_silent && !self.entries.is_empty()).then_some(Sound::MENU_MUSIC)
    }

    /// What the last step set off.
    pub fn effect(&self) -> Option<Sound> {
        self.effect
    }

    fn place_of(&self, app: u32) -> Option<usize> {
        self.entries.iter().position(|entry| entry.app == app)
    }

    fn enter(&mut self, screen: Screen) {
        (self.screen, self.screen_ms) = (screen, 0);
    }

    fn turn(&mut self, places: i32) {
        self.chosen = (self.chosen as i32 + places).rem_euclid(self.entries.len() as i32) as usize;
        self.slide = (self.slide + places * PLACE).clamp(-PLACE, PLACE);
    }

    fn turn_to_next_demo(&mut self) {
        let count = self.entries.len();
        let has_demo = |ahead: &usize| self.entries[(self.chosen + ahead) % count].has_demo;
        if let Some(ahead) = (1..count).find(has_demo) {
            self.turn(ahead as i32);
        }
    }

    /// The way that a player's stick has just gone over. It has to come well back before it counts
    /// again, so one that is stuck, or trembles at the threshold, turns the menu once at most.
    fn flick(&mut self, player: usize) -> Option<i32> {
        let pad = Some(self.pads[player]).filter(|pad| !pad.is_lost())?;
        let before = self.leans[player];
        let loosely = pad.pushing(pad.x * 3 / 2, 0).dx();
        let lean = if before.is_none_or(|before| before == loosely) { loosely } else { pad.dx() };
        self.leans[player] = Some(lean);
        (lean != 0 && before? != lean).then_some(lean)
    }
}
