//! A player's controller.

use core::fmt;

use serde::{Deserialize, Serialize};

use crate::message::{Address, Air, Heard, Message, Nav, Node, Order, Serial, Standing, Team};
use crate::replies::Replies;
use crate::{BEAT_MS, STAND_DOWN_MS, STEP_MS, run_down};

const PUMP_MS: u32 = 10_000;
const STRIKE_MS: u32 = 1000;
const MOST_STRIKES: usize = 4;
const FULL_WATER: u8 = 15;

#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    pub key: Option<Serial>,
    /// Left, then right.
    pub drums: [bool; 2],
    pub backs: [bool; 2],
    pub pump: bool,
    pub horn: bool,
    pub lamp: bool,
}

/// All that a helm needs to rejoin a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    #[default]
    WaitKey,
    WaitPair {
        serial: Serial,
    },
    Paired {
        serial: Serial,
        craft: u8,
        goal: Option<Team>,
        stage: Stage,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    WaitStart,
    Playing { pump_ms: u32 },
    StoodDown { ms_left: u32 },
    Ended,
}

impl State {
    pub fn stage(self) -> Option<Stage> {
        if let Self::Paired { stage, .. } = self { Some(stage) } else { None }
    }

    /// A player may change keys, and so teams, until the match starts.
    pub fn takes_key(self) -> bool {
        matches!(self.stage(), None | Some(Stage::WaitStart))
    }

    pub fn is_in_match(self) -> bool {
        matches!(self.stage(), Some(Stage::Playing { .. } | Stage::StoodDown { .. }))
    }

    /// The lamps for its team, for the open goal, and for a stand-down.
    pub fn lamps(self) -> (Option<Team>, Option<Team>, bool) {
        let Self::Paired { serial, goal, stage, .. } = self else { return (None, None, false) };
        let is_stood_down = matches!(stage, Stage::StoodDown { .. });
        (Some(serial.team()), goal.filter(|_| self.is_in_match()), is_stood_down)
    }

    fn serial(self) -> Option<Serial> {
        match self {
            Self::WaitKey => None,
            Self::WaitPair { serial } | Self::Paired { serial, .. } => Some(serial),
        }
    }

    fn standing(self) -> Standing {
        match self {
            Self::WaitKey => Standing::NoKey,
            Self::WaitPair { .. } => Standing::Unpaired,
            Self::Paired { craft, .. } => Standing::Paired { with: craft },
        }
    }
}

/// What its display says.
impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::WaitKey => f.write_str("TOUCH KEY"),
            Self::WaitPair { .. } => f.write_str("PAIRING"),
            Self::Paired { craft, stage, .. } => match stage {
                Stage::WaitStart => write!(f, "READY {craft}"),
                Stage::Playing { .. } => write!(f, "GO {craft}"),
                Stage::StoodDown { ms_left } => write!(f, "WAIT {}", ms_left.div_ceil(1000)),
                Stage::Ended => f.write_str("GAME OVER"),
            },
        }
    }
}

#[derive(Clone, Debug)]
pub struct Helm {
    pub state: State,
    replies: Replies,
    controls: Controls,
    /// For each drum, how much longer each of its latest strikes counts.
    strikes_ms: [[u32; MOST_STRIKES]; 2],
    beat_ms: u32,
}

impl Helm {
    pub fn new(number: u8, state: State) -> Self {
        let (replies, controls) = (Replies::new(Node::Helm(number)), Controls::default());
        // Helms that are switched on together should not all speak at once.
        let beat_ms = u32::from(number) * STEP_MS % BEAT_MS;
        Self { state, replies, controls, strikes_ms: Default::default(), beat_ms }
    }

    pub fn hear(&mut self, heard: Heard, air: &mut impl Air) {
        self.replies.note(heard);
        match (&mut self.state, heard.from, heard.message) {
            (state, _, Message::Order(Order::HardReset)) => *state = State::WaitKey,
            (&mut State::WaitPair { serial }, Node::Craft(craft), Message::Matched) => {
                self.state = State::Paired { serial, craft, goal: None, stage: Stage::WaitStart };
            }
            (State::Paired { craft, .. }, Node::Craft(sender), _) if sender != *craft => {}
            (State::Paired { serial, .. }, _, Message::WhichKey) => {
                air.send(heard.address, Message::Key(*serial))
            }
            (State::Paired { stage, .. }, _, Message::StoodDown) => {
                air.send(heard.address, heard.message.ack());
                if let Stage::Playing { .. } = stage {
                    *stage = Stage::StoodDown { ms_left: STAND_DOWN_MS };
                }
            }
            (State::Paired { stage, goal, .. }, _, Message::Order(order)) => {
                match (order, *stage) {
                    (Order::Start, Stage::WaitStart) => *stage = Stage::Playing { pump_ms: 0 },
                    (Order::Start, Stage::Ended) => air.send(heard.address, Message::Finished),
                    (Order::End, Stage::Playing { .. } | Stage::StoodDown { .. }) => {
                        *stage = Stage::Ended
                    }
                    (Order::BlueGoal, _) => *goal = Some(Team::Blue),
                    (Order::RedGoal, _) => *goal = Some(Team::Red),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    pub fn step(&mut self, controls: Controls, air: &mut impl Air) {
        let before = core::mem::replace(&mut self.controls, controls);
        for (side, strikes_ms) in self.strikes_ms.iter_mut().enumerate() {
            *strikes_ms = strikes_ms.map(|ms| ms.saturating_sub(STEP_MS));
            if controls.drums[side] && !before.drums[side] {
                strikes_ms.rotate_right(1);
                strikes_ms[0] = STRIKE_MS;
            }
        }

        if let Some(serial) = controls.key
            && self.state.takes_key()
            && self.state.serial() != Some(serial)
        {
            self.state = State::WaitPair { serial };
        }
        match &mut self.state {
            State::Paired { stage: Stage::Playing { pump_ms }, .. } => {
                let is_press = controls.pump && !before.pump;
                *pump_ms = if is_press { PUMP_MS } else { pump_ms.saturating_sub(STEP_MS) };
            }
            State::Paired { stage, .. } => {
                if let Stage::StoodDown { ms_left } = stage
                    && run_down(ms_left)
                {
                    *stage = Stage::Playing { pump_ms: 0 };
                }
            }
            State::WaitKey | State::WaitPair { .. } => {}
        }

        self.replies.step(self.state.standing(), air);
        if run_down(&mut self.beat_ms) {
            self.beat_ms = BEAT_MS;
            self.beat(air);
        }
    }

    fn beat(&self, air: &mut impl Air) {
        match self.state {
            State::WaitKey => {}
            State::WaitPair { serial } => air.send(Address::EVERYONE, Message::Key(serial)),
            State::Paired { craft, stage, .. } => {
                air.send(Node::Craft(craft).into(), Message::Nav(self.nav(stage)))
            }
        }
    }

    fn nav(&self, stage: Stage) -> Nav {
        let [left, right] = [0, 1].map(|side| {
            let level = self.strikes_ms[side].iter().filter(|&&ms| ms > 0).count() as i8;
            if self.controls.backs[side] { -level } else { level }
        });
        let rowing = Nav { speed: left + right, direction: left - right, ..Nav::default() };
        let Controls { horn, lamp, .. } = self.controls;
        match stage {
            Stage::WaitStart | Stage::StoodDown { .. } => Nav::default(),
            Stage::Playing { pump_ms } => {
                Nav { water: if pump_ms > 0 { FULL_WATER } else { 0 }, horn, lamp, ..rowing }
            }
            Stage::Ended => rowing,
        }
    }
}
