//! The referee. It runs matches by itself unless someone is at its keys.

mod orders;
mod roster;

use serde::{Deserialize, Serialize};

use self::orders::{Orders, bit};
pub use self::roster::Roster;
use crate::message::{Address, Air, Heard, MOST_PLAYERS, Message, Node, Order, Team};
use crate::{BEAT_MS, STEP_MS, run_down};

pub const MATCH_MS: u32 = 180_000;
const GOAL_MS: u32 = 30_000;
/// Time to read the result and steer home.
const RESULT_MS: u32 = 15_000;
/// Keys that have led to no match in this long are forgotten, since their players have left.
const PATIENCE_MS: u32 = 60_000;
/// After a key, starting and resetting are left to the referee for this long.
const REFEREE_MS: u32 = 60_000;
/// Long enough for 24 nodes to answer the last message.
const ROUTINE_BEATS: u32 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    Gathering,
    Playing {
        ms_left: u32,
        goal: Team,
    },
    Over {
        ms_left: u32,
    },
}

/// All that the admiral needs to carry on with a match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub phase: Phase,
    /// Red's, then blue's.
    pub scores: [u32; 2],
    pub roster: Roster,
    referee_ms_left: u32,
}

/// What must happen before a match can start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaited {
    /// Neither team has a boat.
    Players,
    /// Only the other team has one.
    Boat(Team),
    /// The referee has this much longer to start it.
    Referee { ms_left: u32 },
}

impl State {
    /// `None` when a match can start.
    pub fn awaited(&self) -> Option<Awaited> {
        match ([Team::Red, Team::Blue].map(|team| self.roster.boats(team)), self.referee_ms_left) {
            ([0, 0], _) => Some(Awaited::Players),
            ([0, _], _) => Some(Awaited::Boat(Team::Red)),
            ([_, 0], _) => Some(Awaited::Boat(Team::Blue)),
            (_, 0) => None,
            (_, ms_left) => Some(Awaited::Referee { ms_left }),
        }
    }

    /// `None` while the scores are level.
    pub fn leader(&self) -> Option<Team> {
        let [red, blue] = self.scores;
        (red != blue).then_some(if red > blue { Team::Red } else { Team::Blue })
    }

    /// For a match that has just ended: it was reset, or nobody scored. Matches end by the clock, so
    /// that is the only sign that the players left.
    pub fn has_no_result(&self) -> bool {
        self.scores == [0; 2]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Admiral {
    pub state: State,
    orders: Orders,
    /// The last key was `d`, so this one is a craft's number.
    is_naming_craft: bool,
    wants_ping: bool,
    /// For how long a key has been held with no match.
    waited_ms: u32,
    beat_ms: u32,
    quiet_beats: u32,
}

impl Admiral {
    pub fn new(state: State) -> Self {
        Self { state, ..Self::default() }
    }

    pub fn hear(&mut self, heard: Heard) {
        self.orders.hear(heard);
        if self.state.roster.hear(heard) && self.orders.is_empty() {
            self.orders.give(Order::HardReset, heard.address, bit(heard.from));
        }
        // After a power cut during the result, the admiral finds the last match's boats still
        // paired and starts a match that their helms cannot join.
        if heard.message == Message::Finished
            && matches!(self.state.phase, Phase::Playing { .. })
            && self.state.roster.has_heard_reset(heard.from)
        {
            self.reset();
        }
    }

    /// `pulses` are those since the last step from the red goal's flow sensor and the blue's.
    pub fn step(&mut self, pulses: [u32; 2], key: Option<u8>, air: &mut impl Air) {
        if let Phase::Playing { goal, .. } = self.state.phase {
            self.state.scores[opponent(goal) as usize] += pulses[goal as usize];
        }
        self.referee();
        if let Some(key) = key {
            self.obey(key.to_ascii_lowercase());
        }
        if run_down(&mut self.beat_ms) {
            self.beat_ms = BEAT_MS;
            if !self.orders.beat(air) {
                self.keep_in_touch(air);
            }
        }
    }

    fn referee(&mut self) {
        let is_alone = run_down(&mut self.state.referee_ms_left);
        let can_start = self.state.awaited().is_none() && self.orders.is_empty();
        let is_waiting = self.state.phase == Phase::Gathering && self.state.roster.has_any_key();
        self.waited_ms = if is_waiting && is_alone { self.waited_ms + STEP_MS } else { 0 };
        match &mut self.state.phase {
            Phase::Gathering if self.waited_ms >= PATIENCE_MS => self.reset(),
            Phase::Gathering if can_start => self.start(),
            Phase::Gathering => {}
            &mut Phase::Playing { ref mut ms_left, goal } => {
                match ms_left.saturating_sub(STEP_MS) {
                    0 => self.end(),
                    left => {
                        *ms_left = left;
                        if left.is_multiple_of(GOAL_MS) {
                            self.open_goal(opponent(goal));
                        }
                    }
                }
            }
            Phase::Over { ms_left } => {
                if run_down(ms_left) && is_alone {
                    self.reset();
                }
            }
        }
    }

    fn obey(&mut self, key: u8) {
        let craft =
            char::from(key).to_digit(u32::from(MOST_PLAYERS) + 1).filter(|&number| number > 0);
        match (core::mem::take(&mut self.is_naming_craft), craft, key) {
            (true, Some(number), _) => {
                let craft = Node::Craft(number as u8);
                self.orders.give(Order::StandDown, craft.into(), bit(craft));
            }
            (true, None, b' ') | (_, _, b'd') => self.is_naming_craft = true,
            (_, _, b's') => self.start(),
            (_, _, b'e') => self.end(),
            (_, _, b'b') => self.open_goal(Team::Blue),
            (_, _, b'r') => self.open_goal(Team::Red),
            (_, _, b'p') => self.wants_ping = true,
            (_, _, b'o') => self.tell_all(Order::SoftReset),
            (_, _, b'h') => self.reset(),
            _ => return,
        }
        self.state.referee_ms_left = REFEREE_MS;
    }

    fn start(&mut self) {
        self.tell_all(Order::Start);
        if self.state.phase == Phase::Gathering {
            self.state.phase = Phase::Playing { ms_left: MATCH_MS, goal: Team::Blue };
            self.open_goal(Team::Blue);
        }
    }

    fn open_goal(&mut self, team: Team) {
        if let Phase::Playing { goal, .. } = &mut self.state.phase {
            *goal = team;
        }
        self.tell_all(goal_order(team));
    }

    fn end(&mut self) {
        self.tell_all(Order::End);
        if let Phase::Playing { .. } = self.state.phase {
            self.state.phase = Phase::Over { ms_left: RESULT_MS };
        }
    }

    fn reset(&mut self) {
        self.orders = Orders::default();
        self.tell_all(Order::HardReset);
        (self.state.phase, self.state.scores) = Default::default();
        self.state.roster.note_reset();
    }

    fn tell_all(&mut self, order: Order) {
        self.orders.give(order, Address::EVERYONE, self.state.roster.present());
    }

    /// With no order to send: finds out who is there, and brings latecomers into the match.
    fn keep_in_touch(&mut self, air: &mut impl Air) {
        self.quiet_beats = self.quiet_beats.wrapping_add(1);
        let (turn, beat) = (self.quiet_beats / ROUTINE_BEATS, self.quiet_beats % ROUTINE_BEATS);
        let is_asked = core::mem::take(&mut self.wants_ping);
        let message = match (self.state.phase, turn % 3) {
            _ if is_asked => Message::Ping,
            _ if beat > 0 => {
                let stranger = self.state.roster.strangers().next();
                return stranger
                    .into_iter()
                    .for_each(|helm| air.send(helm.into(), Message::WhichKey));
            }
            (Phase::Playing { .. }, 1) => Message::Order(Order::Start),
            (Phase::Playing { goal, .. }, 2) => Message::Order(goal_order(goal)),
            (Phase::Over { .. }, 1) => Message::Order(Order::End),
            _ => Message::Ping,
        };
        if message == Message::Ping {
            self.state.roster.note_ping();
        }
        air.send(Address::EVERYONE, message);
    }
}

fn opponent(team: Team) -> Team {
    match team {
        Team::Red => Team::Blue,
        Team::Blue => Team::Red,
    }
}

fn goal_order(team: Team) -> Order {
    match team {
        Team::Red => Order::RedGoal,
        Team::Blue => Order::BlueGoal,
    }
}
