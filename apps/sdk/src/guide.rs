//! When to tell a visitor how to start a game, and how to get back to the menu.

use tockade_platform::session::Session;

use crate::notice::Hint;
use crate::{Button, Devices, Game, Input, STEP_MS, WayOut};

/// The way back covers the game's bottom line, so each of them shows for this long in turn.
pub const TURN_MS: u32 = 2500;

/// What the game is showing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Title,
    Play,
    Pause,
    LastScreen,
}

impl Moment {
    pub fn of<C, D: Devices>(game: &impl Game<C, D>) -> Self {
        if game.is_at_title() {
            Self::Title
        } else if game.final_scores().iter().any(Option::is_some) {
            Self::LastScreen
        } else if game.is_paused() {
            Self::Pause
        } else {
            Self::Play
        }
    }

    pub fn is_between_plays(self) -> bool {
        matches!(self, Self::Title | Self::LastScreen)
    }
}

pub struct Guide {
    session: Session,
    moment: Moment,
    /// The game has said that it is at its title. One that never does may have a logo anywhere.
    has_title: bool,
    /// The way back shows during the first of two turns.
    turn_ms: u32,
    /// Goes round once in a turn, from the moment that the way back shows.
    hint_ms: u32,
    way_out: Option<WayOut>,
    has_button_a: bool,
}

impl Guide {
    pub fn new(session: Session) -> Self {
        let moment = Moment::Title;
        Self {
            session,
            moment,
            has_title: false,
            turn_ms: 0,
            hint_ms: 0,
            way_out: None,
            has_button_a: true,
        }
    }

    /// Moves on by one step. `is_signing` is true while the initials or their table are shown.
    pub fn step(&mut self, input: &Input, moment: Moment, is_signing: bool) {
        self.moment = moment;
        self.has_title |= moment == Moment::Title;
        self.has_button_a = input.pads[0].name_of(Button::A) == "A";

        let is_stick_free = moment.is_between_plays() && !is_signing;
        self.way_out = match [input.pads[0].way_out(), input.pads[1].way_out()] {
            [Some(WayOut::HoldStart), _] | [_, Some(WayOut::HoldStart)] => Some(WayOut::HoldStart),
            [first, second] => first.or(second).filter(|_| is_stick_free),
        };

        // A game with no title has the first turn as it starts. No other play is covered.
        let is_starting = !self.has_title && self.turn_ms < TURN_MS;
        let takes_turns = !is_signing && (moment != Moment::Play || is_starting);
        self.turn_ms = if takes_turns { (self.turn_ms + STEP_MS) % (2 * TURN_MS) } else { TURN_MS };
        self.hint_ms = if takes_turns { self.turn_ms } else { self.hint_ms + STEP_MS } % TURN_MS;
    }

    /// Whether the game has left its title for a play. One with no title cannot tell.
    pub fn is_in_a_play(&self) -> bool {
        self.has_title && self.moment == Moment::Play
    }

    pub fn hint_ms(&self) -> u32 {
        self.hint_ms
    }

    /// `has_page` is true if the high scores cover the game.
    pub fn hint(&self, has_page: bool, is_counting_down: bool) -> Option<Hint> {
        if self.session.is_demo {
            let is_over_play = self.is_in_a_play() && !has_page;
            return Some(Hint::Demo { is_over_play, has_button_a: self.has_button_a });
        }
        let is_due = self.session.has_launcher && (self.turn_ms < TURN_MS || is_counting_down);
        self.way_out.filter(|_| is_due).map(Hint::Menu)
    }
}
