//! Who is paired with whom, going by the keys that were touched and the lamps that are lit.

use crate::{Need, Player, Team};

/// A helm or a craft.
#[derive(Clone, Default)]
pub struct Seat {
    /// Its place among the bench's nodes.
    pub node: usize,
    pub number: u32,
    pub is_off: bool,
    /// The team whose lamp is lit, which means that the node is paired.
    pub team: Option<Team>,
    /// The last key that was touched to the node while its lamps were dark.
    pub key: Option<[u8; 8]>,
    /// For a helm, whether a bot has it.
    pub is_bots: bool,
    /// For a helm, what its display says.
    pub display: Display,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Display {
    #[default]
    TouchKey,
    Pairing,
    Ready,
    Go,
    Wait,
    GameOver,
}

impl Display {
    /// A helm copies its display to its console, as in `helm: READY 2`.
    pub fn in_line(line: &str) -> Option<Self> {
        let (_, text) = line.rsplit_once("helm: ")?;
        Some(match text.split_whitespace().next()? {
            "TOUCH" => Self::TouchKey,
            "PAIRING" => Self::Pairing,
            "READY" => Self::Ready,
            "GO" => Self::Go,
            "WAIT" => Self::Wait,
            "GAME" => Self::GameOver,
            _ => return None,
        })
    }
}

impl Seat {
    fn serial(&self) -> Option<u16> {
        self.key.map(|[_, low, high, ..]| u16::from_le_bytes([low, high]))
    }

    /// Odd keys are red.
    fn key_team(&self) -> Option<Team> {
        self.serial().map(|serial| team_of(serial.into()))
    }
}

pub fn team_of(number: u32) -> Team {
    if number % 2 == 1 { Team::Red } else { Team::Blue }
}

pub struct Fleet {
    pub helms: Vec<Seat>,
    pub craft: Vec<Seat>,
    pub is_admiral_off: bool,
}

impl Fleet {
    /// The craft that has this helm's key.
    pub fn partner(&self, helm: &Seat) -> Option<&Seat> {
        let sharing = self.craft.iter().filter(|it| it.key.is_some() && it.key == helm.key);
        let craft = sharing.max_by_key(|it| (it.team.is_some(), it.number == helm.number))?;
        // A reset makes both forget the key, and a bot is sure to touch the same one again.
        let is_remembered = craft.team.is_some() || helm.display != Display::TouchKey;
        (is_remembered || helm.is_bots).then_some(craft)
    }

    /// Those that are switched on and have no helm.
    pub fn free_craft(&self) -> impl Iterator<Item = &Seat> {
        let taken = self.helms.iter().filter_map(|helm| self.partner(helm));
        let taken: Vec<_> = taken.map(|craft| craft.node).collect();
        self.craft.iter().filter(move |craft| !craft.is_off && !taken.contains(&craft.node))
    }

    /// A bot keeps the craft that it has. Otherwise it takes a free one, of its number if it can.
    pub fn craft_for_bot(&self, helm: &Seat) -> Option<&Seat> {
        let own = self.partner(helm).filter(|craft| !craft.is_off || helm.team.is_some());
        own.or_else(|| self.free_craft().min_by_key(|craft| craft.number != helm.number))
    }

    /// A bot joins the smaller team. If they are level, odd helms are red.
    pub fn team_for_bot(&self, helm: &Seat) -> Team {
        let usual = team_of(helm.number);
        let size = |team| self.teams_besides(helm).filter(|&other| other == team).count();
        if size(usual) > size(usual.other()) { usual.other() } else { usual }
    }

    /// Whether there are other players, and all of them are on this helm's team.
    pub fn is_one_sided(&self, helm: &Seat) -> bool {
        let mut others = self.teams_besides(helm).peekable();
        others.peek().is_some() && others.all(|team| Some(team) == helm.team)
    }

    /// The teams of the other helms that are paired, or that a bot is pairing.
    fn teams_besides(&self, helm: &Seat) -> impl Iterator<Item = Team> {
        let others = self.helms.iter().filter(|other| other.node != helm.node && !other.is_off);
        others.filter_map(|other| other.team.or(other.key_team().filter(|_| other.is_bots)))
    }

    pub fn player(&self, helm: &Seat) -> Player {
        let craft = self.partner(helm);
        Player {
            helm: helm.number,
            key: helm.serial(),
            team: helm.key_team(),
            boat: craft.map(|craft| craft.number),
            needs: self.need(helm, craft),
        }
    }

    fn need(&self, helm: &Seat, craft: Option<&Seat>) -> Need {
        let is_over = self.helms.iter().any(|it| it.display == Display::GameOver);
        let has_opponent = |team: Team| self.helms.iter().any(|it| it.team == Some(team.other()));
        let is_able_bot = |it: &Seat| it.is_bots && !it.is_off && self.craft_for_bot(it).is_some();
        let is_craft_paired = craft.is_some_and(|craft| craft.team.is_some());
        match helm.display {
            _ if helm.is_off => Need::HelmPower,
            _ if self.is_admiral_off => Need::AdmiralPower,
            _ if is_over => Need::Reset,
            Display::TouchKey if is_craft_paired => Need::KeyAgainAtHelm,
            Display::TouchKey => Need::Key,
            Display::Pairing => Need::Boat,
            _ if craft.is_some_and(|craft| craft.is_off) => Need::CraftPower,
            _ if !is_craft_paired => Need::KeyAgainAtCraft,
            Display::Ready if helm.team.is_some_and(has_opponent) => Need::Start,
            Display::Ready if self.helms.iter().any(is_able_bot) => Need::Bot,
            Display::Ready => Need::Opponent,
            Display::Go => Need::Nothing,
            Display::Wait => Need::Patience,
            Display::GameOver => Need::Reset,
        }
    }
}
