//! A boat.

use serde::{Deserialize, Serialize};

use crate::message::{Air, Heard, Message, Nav, Node, Order, Serial, Standing, Team};
use crate::replies::Replies;
use crate::{BEAT_MS, STAND_DOWN_MS, run_down};

/// Three seconds from when the helm last spoke, which was a frame's journey and up to a step before
/// the craft heard it.
const SILENCE_MS: u32 = 3000 - 60;

/// All that a craft needs to rejoin a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    #[default]
    WaitKey,
    WaitHelm {
        serial: Serial,
    },
    Paired {
        serial: Serial,
        helm: u8,
        stand_down: Option<StandDown>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StandDown {
    ms_left: u32,
    helm_knows: bool,
}

impl State {
    pub fn team(self) -> Option<Team> {
        if let Self::Paired { serial, .. } = self { Some(serial.team()) } else { None }
    }

    fn serial(self) -> Option<Serial> {
        match self {
            Self::WaitKey => None,
            Self::WaitHelm { serial } | Self::Paired { serial, .. } => Some(serial),
        }
    }

    fn standing(self) -> Standing {
        match self {
            Self::WaitKey => Standing::NoKey,
            Self::WaitHelm { .. } => Standing::Unpaired,
            Self::Paired { helm, .. } => Standing::Paired { with: helm },
        }
    }
}

#[derive(Clone, Debug)]
pub struct Craft {
    pub state: State,
    /// What it is doing.
    pub nav: Nav,
    /// The left motor's and the right's, in sixteenths of full power ahead.
    pub thrust: [i8; 2],
    silence_ms_left: u32,
    replies: Replies,
}

impl Craft {
    /// It lies still until its helm next speaks.
    pub fn new(number: u8, state: State) -> Self {
        Self {
            state,
            nav: Nav::default(),
            thrust: [0; 2],
            silence_ms_left: 0,
            replies: Replies::new(Node::Craft(number)),
        }
    }

    /// No key can take a craft from a helm that is steering it.
    pub fn takes_key(&self) -> bool {
        match self.state {
            State::WaitKey | State::WaitHelm { .. } => true,
            State::Paired { stand_down, .. } => stand_down.is_none() && self.silence_ms_left == 0,
        }
    }

    pub fn hear(&mut self, heard: Heard, air: &mut impl Air) {
        self.replies.note(heard);
        match (&mut self.state, heard.from, heard.message) {
            (_, _, Message::Order(Order::HardReset)) => (self.state, self.nav) = Default::default(),
            (_, _, Message::Order(Order::SoftReset)) => self.nav = Nav::default(),
            (&mut State::WaitHelm { serial }, Node::Helm(helm), Message::Key(key))
                if key == serial =>
            {
                self.state = State::Paired { serial, helm, stand_down: None };
                self.silence_ms_left = SILENCE_MS;
                air.send(heard.address, Message::Matched);
            }
            // A helm that still steers it was its partner before it lost power.
            (State::WaitHelm { .. }, _, Message::Nav(_)) => {
                air.send(heard.address, Message::WhichKey)
            }
            (State::Paired { helm, .. }, Node::Helm(sender), _) if sender != *helm => {}
            (State::Paired { serial, .. }, _, Message::Key(key)) if key == *serial => {
                air.send(heard.address, Message::Matched);
            }
            // Its helm has taken another key, which frees this craft.
            (State::Paired { .. }, _, Message::Key(_)) => {
                (self.state, self.nav) = Default::default()
            }
            (State::Paired { stand_down: None, .. }, _, Message::Nav(nav)) => {
                (self.nav, self.silence_ms_left) = (nav, SILENCE_MS);
            }
            (
                State::Paired { stand_down: stand_down @ None, .. },
                _,
                Message::Order(Order::StandDown),
            ) => {
                *stand_down = Some(StandDown { ms_left: STAND_DOWN_MS, helm_knows: false });
                self.nav = Nav::default();
            }
            (State::Paired { stand_down: Some(stand_down), .. }, Node::Helm(_), answer) => {
                stand_down.helm_knows |= answer == Message::StoodDown.ack();
            }
            _ => {}
        }
    }

    pub fn step(&mut self, key: Option<Serial>, air: &mut impl Air) {
        if run_down(&mut self.silence_ms_left) {
            self.nav = Nav::default();
        }
        let wanted = [self.nav.speed + self.nav.direction, self.nav.speed - self.nav.direction];
        for (thrust, wanted) in self.thrust.iter_mut().zip(wanted) {
            // A motor is off for a step before it reverses, which spares its driver.
            *thrust = if thrust.signum() * wanted.signum() < 0 { 0 } else { wanted };
        }
        if let Some(serial) = key
            && self.takes_key()
            && self.state.serial() != Some(serial)
        {
            self.state = State::WaitHelm { serial };
        }
        if let State::Paired { helm, ref mut stand_down, .. } = self.state {
            if stand_down.is_some_and(|it| !it.helm_knows && it.ms_left.is_multiple_of(BEAT_MS)) {
                air.send(Node::Helm(helm).into(), Message::StoodDown);
            }
            stand_down.take_if(|it| run_down(&mut it.ms_left));
        }
        self.replies.step(self.state.standing(), air);
    }
}
