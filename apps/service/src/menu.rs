//! The model: which page is open, and what a gesture or a typed line does to it.

use core::fmt::Arguments;

use heapless::Vec;
use tockade_sdk::dial::{Dial, Gesture};
use tockade_sdk::{Pad, STEP_MS};

use crate::command::{Parser, Step};
use crate::pages::Sheet;
use crate::row::Action;
use crate::trial::Trial;
use crate::{Exhibit, Level, Order, Page, Reading, Row, Text, printable};

/// A menu that is left open keeps the exhibit shut, so it closes itself.
pub(crate) const IDLE_MS: u32 = 180_000;
/// Every control is under test among the inputs, so only a hold this long leaves them.
pub(crate) const LEAVE_MS: u32 = 2000;
/// A tap or a bounce must not erase anything, so the button has to be held for this long.
pub(crate) const CONFIRM_MS: u32 = 3000;
const NOTICE_MS: u32 = 2000;
/// How long the inputs stay on one that changed, and then on each of the others.
const LINGER_MS: u32 = 4000;
const ROLL_MS: u32 = 600;
const ECHO_MS: u32 = 200;
const SAVE_CHECK_MS: u32 = 500;
const LEVEL_STEP: u32 = 10;

/// The pages that led to the one that is open, each with its cursor.
pub(crate) type Trail = Vec<(Page, usize), 4>;

pub struct Menu {
    pub(crate) page: Page,
    pub(crate) sheet: Sheet,
    pub(crate) cursor: usize,
    /// Since the cursor moved.
    pub(crate) cursor_ms: u32,
    trail: Trail,
    pub(crate) levels: [u32; 2],
    pub(crate) trial: Option<Trial>,
    /// What was last done, and for how long the panel is still to say so.
    pub(crate) notice: Text,
    pub(crate) notice_ms: u32,
    /// Each is set for the console, which clears it when it has caught up.
    pub(crate) has_new_page: bool,
    pub(crate) has_new_notice: bool,
    pub(crate) idle_ms: u32,
    pub(crate) held_ms: u32,
    /// The player who is holding a button to confirm the chosen row.
    pub(crate) confirmer: Option<usize>,
    pub(crate) pads: [Pad; 2],
    dials: [Dial; 2],
    roll_in_ms: u32,
    /// As many as the technician has been told of.
    failed_saves: u32,
    check_saves_in_ms: u32,
    /// `tockade selftest` has the person work every control, so none may work the menu.
    is_held_for_test: bool,
    is_open: bool,
}

impl Menu {
    /// It has no page until it is [opened](Self::open).
    pub const fn closed() -> Self {
        Self {
            page: Page::Top,
            sheet: Sheet { title: Text::new(), rows: Vec::new() },
            cursor: 0,
            cursor_ms: 0,
            trail: Vec::new(),
            levels: [0; 2],
            trial: None,
            notice: Text::new(),
            notice_ms: 0,
            has_new_page: false,
            has_new_notice: false,
            idle_ms: 0,
            held_ms: 0,
            confirmer: None,
            pads: [Pad::AT_REST; 2],
            dials: [Dial::NEW; 2],
            roll_in_ms: 0,
            failed_saves: 0,
            check_saves_in_ms: 0,
            is_held_for_test: false,
            is_open: false,
        }
    }

    pub fn open(&mut self, exhibit: &dyn Exhibit) {
        (self.is_open, self.failed_saves) = (true, exhibit.failed_saves());
        self.go_to_top(exhibit);
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn page(&self) -> Page {
        self.page
    }

    pub fn rows(&self) -> &[Row] {
        &self.sheet.rows
    }

    pub fn chosen(&self) -> &Row {
        &self.sheet.rows[self.cursor]
    }

    /// Moves on by one step.
    #[inline(never)] // As `Display::show`.
    pub fn step(&mut self, pads: [Pad; 2], exhibit: &mut dyn Exhibit) {
        self.pads = pads;
        self.idle_ms += STEP_MS;
        self.cursor_ms = self.cursor_ms.wrapping_add(STEP_MS);
        self.notice_ms = self.notice_ms.saturating_sub(STEP_MS);
        let [first, second] = [0, 1].map(|player| self.dials[player].step(pads[player]));
        if let Some(gesture) = first.or(second) {
            self.idle_ms = 0;
            self.heed(gesture, usize::from(first.is_none()), exhibit);
        }
        if let Some(player) = self.confirmer {
            self.confirm(pads[player], exhibit);
        }
        if self.page == Page::Inputs {
            self.watch(exhibit);
        }
        if let Some(trial) = &mut self.trial {
            let (is_over, order) = (trial.is_over(), trial.step(STEP_MS));
            if is_over || order.is_some_and(|order| !self.order(order, exhibit)) {
                self.end_trial(exhibit);
            }
        }
        self.check_saves(exhibit);
        if self.idle_ms >= IDLE_MS {
            self.act(Action::Exit, exhibit);
        }
    }

    /// Does all that a line says or, if any of it means nothing, none of it.
    pub(crate) fn obey(&mut self, line: &str, exhibit: &mut dyn Exhibit) {
        self.end_trial(exhibit);
        let (page, trail) = (Some(self.page), self.trail.clone());
        let steps = Parser { page, trail, sheet: &mut self.sheet, exhibit }.parse(line);
        self.sheet.fill(self.page, exhibit);
        self.point_at(self.cursor.min(self.sheet.rows.len() - 1));
        match steps {
            Ok(steps) => steps.into_iter().for_each(|step| self.take(step, exhibit)),
            Err(mistake) => self.say(format_args!("{mistake}")),
        }
    }

    /// Stops any output's test, and goes to the top page without printing it.
    pub(crate) fn hold_for_test(&mut self, exhibit: &mut dyn Exhibit) {
        self.end_trial(exhibit);
        self.go_to_top(exhibit);
        (self.is_held_for_test, self.has_new_page, self.idle_ms) = (true, false, 0);
    }

    fn take(&mut self, step: Step, exhibit: &mut dyn Exhibit) {
        self.idle_ms = 0;
        match step {
            Step::GoToTop => self.go_to_top(exhibit),
            Step::Choose { row, action } => {
                self.point_at(row.min(self.sheet.rows.len() - 1));
                self.act(action, exhibit);
            }
            Step::Set { level, percent } => {
                self.adjust(level, percent, exhibit);
                self.act(Action::Back, exhibit);
            }
        }
    }

    fn go_to_top(&mut self, exhibit: &dyn Exhibit) {
        self.trail.clear();
        self.show(Page::Top, 0, exhibit);
    }

    /// A change that is made in the menu is saved later, so a failure can come at any time.
    fn check_saves(&mut self, exhibit: &dyn Exhibit) {
        self.check_saves_in_ms = self.check_saves_in_ms.saturating_sub(STEP_MS);
        if self.check_saves_in_ms > 0 {
            return;
        }
        self.check_saves_in_ms = SAVE_CHECK_MS;
        let count = exhibit.failed_saves();
        if core::mem::replace(&mut self.failed_saves, count) != count {
            if self.page == Page::Top {
                self.go_to_top(exhibit);
            }
            self.say(format_args!("a save failed"));
        }
    }

    fn heed(&mut self, gesture: Gesture, player: usize, exhibit: &mut dyn Exhibit) {
        let last = self.sheet.rows.len() - 1;
        match (self.page, gesture) {
            _ if self.trial.is_some() => self.end_trial(exhibit),
            _ if self.is_held_for_test => {}
            (Page::Inputs, _) => {}
            (Page::Top, Gesture::Back) => self.point_at(last),
            (_, Gesture::Back) => self.act(Action::Back, exhibit),
            (_, Gesture::Choose) if matches!(self.chosen().action, Action::Reset(_)) => {
                (self.confirmer, self.held_ms) = (Some(player), 0);
            }
            (_, Gesture::Choose) => self.act(self.chosen().action, exhibit),
            (Page::Level(level), _) => {
                let percent = match (gesture, self.levels[level as usize]) {
                    // With nothing but taps, the way down is round the top.
                    (Gesture::Tap, 100) => 0,
                    (Gesture::Left | Gesture::Down, now) => now.saturating_sub(LEVEL_STEP),
                    (_, now) => now + LEVEL_STEP,
                };
                self.adjust(level, percent.clamp(level.least(), 100), exhibit);
            }
            _ if gesture.places() < 0 => self.point_at(self.cursor.checked_sub(1).unwrap_or(last)),
            _ => self.point_at((self.cursor + 1) % (last + 1)),
        }
    }

    fn confirm(&mut self, pad: Pad, exhibit: &mut dyn Exhibit) {
        self.held_ms += STEP_MS;
        if pad.is_lost() || !pad.held(Dial::chooser(pad)) {
            self.confirmer = None;
        } else if self.held_ms >= CONFIRM_MS {
            self.act(self.chosen().action, exhibit);
        }
    }

    fn act(&mut self, action: Action, exhibit: &mut dyn Exhibit) {
        match action {
            Action::None | Action::Watch(..) => {}
            Action::Open(page) => {
                let _ = self.trail.push((self.page, self.cursor));
                self.show(page, 0, exhibit);
            }
            Action::Back => {
                let (page, cursor) = self.trail.pop().unwrap_or((Page::Top, 0));
                self.show(page, cursor, exhibit);
            }
            Action::Exit => self.is_open = false,
            Action::Hide { game, is_hidden } => {
                self.order(Order::Hide { game, is_hidden }, exhibit);
                self.show(self.page, self.cursor, exhibit);
            }
            Action::Start(game) => self.is_open = !self.order(Order::StartOnLeaving(game), exhibit),
            Action::Reset(game) => {
                if self.order(Order::ResetScores(game), exhibit) {
                    self.say(format_args!("scores erased"));
                }
                self.act(Action::Back, exhibit);
            }
            Action::ClearCredits => {
                self.order(Order::ClearCredits, exhibit);
                self.show(self.page, 0, exhibit);
            }
            Action::Try(device) => {
                let device = &exhibit.devices()[device];
                self.trial = Trial::new(device, exhibit);
                self.say(format_args!("testing {}", device.name));
                self.notice_ms = 0;
            }
        }
    }

    /// Keeps the inputs live. The cursor goes to one that changes, or else rolls through them all.
    fn watch(&mut self, exhibit: &mut dyn Exhibit) {
        self.sheet.rows.iter_mut().for_each(|row| row.follow(exhibit));
        self.roll_in_ms = self.roll_in_ms.saturating_sub(STEP_MS);
        let news = self.sheet.rows.iter().position(|row| row.is_news);
        if let Some(place) = news {
            // A wired pad's row changes just after that of the part that was worked.
            let is_pad = matches!(self.sheet.rows[place].action, Action::Watch(_, Reading::Pad(_)));
            let is_echo = is_pad && self.roll_in_ms > LINGER_MS - ECHO_MS;
            self.point_at(if is_echo { self.cursor } else { place });
            self.roll_in_ms = LINGER_MS;
        } else if self.roll_in_ms == 0 {
            self.point_at((self.cursor + 1) % (self.sheet.rows.len() - 1).max(1));
            self.roll_in_ms = ROLL_MS;
        }
        let is_held = |pad: &Pad| Dial::is_held(*pad) && !pad.pressed_any();
        let is_leaving = !self.is_held_for_test && self.pads.iter().any(is_held);
        self.held_ms = if is_leaving { self.held_ms + STEP_MS } else { 0 };
        if self.held_ms >= LEAVE_MS {
            self.act(Action::Back, exhibit);
        }
    }

    fn adjust(&mut self, level: Level, percent: u32, exhibit: &mut dyn Exhibit) {
        self.levels[level as usize] = percent;
        self.order(Order::Adjust(self.levels), exhibit);
        self.levels = exhibit.levels();
    }

    fn end_trial(&mut self, exhibit: &mut dyn Exhibit) {
        if let Some(order) = self.trial.take().and_then(|trial| trial.last_order()) {
            self.order(order, exhibit);
        }
    }

    fn order(&mut self, order: Order, exhibit: &mut dyn Exhibit) -> bool {
        exhibit.obey(order).map_err(|error| self.say(format_args!("failed: {error:?}"))).is_ok()
    }

    pub(crate) fn say(&mut self, notice: Arguments) {
        (self.notice, self.notice_ms, self.has_new_notice) = (printable(notice), NOTICE_MS, true);
    }

    pub(crate) fn show(&mut self, page: Page, cursor: usize, exhibit: &dyn Exhibit) {
        self.sheet.fill(page, exhibit);
        (self.page, self.levels, self.has_new_page) = (page, exhibit.levels(), true);
        (self.held_ms, self.roll_in_ms) = (0, LINGER_MS / 2);
        // A stick that is still over, perhaps for good, must not move a new page's cursor to `yes`.
        self.dials = [Dial::NEW; 2];
        self.point_at(cursor.min(self.sheet.rows.len() - 1));
    }

    fn point_at(&mut self, row: usize) {
        (self.cursor, self.cursor_ms, self.confirmer) = (row, 0, None);
    }
}
