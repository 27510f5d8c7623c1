//! What can be seen of a scene.

use serde::Serialize;

/// The room with the three balloons. Its controls are inputs of the main node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Balloons {
    /// From 0 for a balloon's floor to 1 for its ceiling.
    pub heights: [f64; 3],
    /// The prize's gate, from 0 for shut to 1 for open.
    pub gate: f64,
    /// How many have dropped.
    pub prizes: u32,
}

impl Balloons {
    /// The input that puts the laser on sensor 1, 2 or 3, or at 0 on none.
    pub const LASER: &str = "laser";
    /// The input for the room's light, in percent of the usual.
    pub const ROOM_LIGHT: &str = "room-light";
}

/// Lengths are in pixels. X is to the right and Y is down.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Pond {
    /// Those on the water, in order of number.
    pub boats: Vec<Boat>,
    /// The goal whose lamp the helms show.
    pub open_goal: Option<Team>,
    /// Pulses of each goal's flow sensor since the run began.
    pub flow_red: u32,
    pub flow_blue: u32,
    /// One for each helm.
    pub players: Vec<Player>,
    /// The numbers of the craft that are switched on and have no helm.
    pub free_boats: Vec<u32>,
}

/// Whoever is at a helm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Player {
    pub helm: u32,
    /// The serial of the last key that the helm took, and that key's team.
    pub key: Option<u16>,
    pub team: Option<Team>,
    /// The craft that has the same key.
    pub boat: Option<u32>,
    pub needs: Need,
}

/// What must happen next for a player to be in a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    HelmPower,
    CraftPower,
    AdmiralPower,
    /// A key must touch the helm.
    Key,
    /// The helm's key must touch a free craft.
    Boat,
    /// The helm has lost the key that its craft still has.
    KeyAgainAtHelm,
    /// The craft has lost the key that its helm still has.
    KeyAgainAtCraft,
    /// The other team has no boat.
    Opponent,
    /// The other team has no boat, but a bot is about to take one.
    Bot,
    Start,
    /// The player is in a match.
    Nothing,
    /// The player is stood down.
    Patience,
    /// The match is over, and the admiral has yet to free the boats.
    Reset,
}

impl Pond {
    /// The input of each helm's node that, at 1, gives the helm to a bot.
    pub const BOT: &str = "bot";
    pub const TOP_LEFT: [f64; 2] = [0.0, 8.0];
    pub const BOTTOM_RIGHT: [f64; 2] = [63.0, 63.0];
    pub const GOAL_RADIUS: f64 = 3.0;
    /// The most that a side can be [rowed](crate::Action::Row), ahead or astern.
    pub const TOP_LEVEL: i8 = 4;
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Boat {
    /// Such as "craft2".
    pub node: String,
    pub number: u32,
    pub team: Team,
    pub x: f64,
    pub y: f64,
    /// Clockwise from the X axis, from 0 to 360.
    pub heading_deg: f64,
    /// Pixels a second, ahead.
    pub speed: f64,
    pub pumping: bool,
    /// Its water is going into the open goal.
    pub on_target: bool,
    pub horn: bool,
    pub lamp: bool,
}

impl Boat {
    pub const RADIUS: f64 = 2.0;
    /// How far its water carries, and how far to each side of the bow.
    pub const REACH: f64 = 10.0;
    pub const SPREAD_DEG: f64 = 30.0;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Team {
    Red,
    Blue,
}

impl Team {
    /// The centre of the goal that it defends.
    pub const fn goal(self) -> [f64; 2] {
        match self {
            Self::Red => [6.0, 36.0],
            Self::Blue => [57.0, 36.0],
        }
    }

    #[must_use]
    pub const fn other(self) -> Self {
        match self {
            Self::Red => Self::Blue,
            Self::Blue => Self::Red,
        }
    }
}
