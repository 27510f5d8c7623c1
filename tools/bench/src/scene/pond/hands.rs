//! The hands at one helm: a drummer for each side, and a bot if the helm has been given to one.

use std::time::Duration;

use super::bot::{self, Bot};
use super::drummer::Drummer;
use super::fleet::{Fleet, Seat};
use super::{PROBE, work};
use crate::devices::{key_rom, touch_key};
use crate::{Action, Node, Pond, Team};

const FIRST_BOT_SERIAL: u16 = 0xB000;

pub struct Hands {
    drummers: [Drummer; 2],
    bot: Option<Bot>,
    /// The nodes whose probes the bot has its key on.
    touching: Vec<usize>,
}

impl Hands {
    pub fn new() -> Self {
        let drummers = [Drummer::new("left", "left-back"), Drummer::new("right", "right-back")];
        Self { drummers, bot: None, touching: Vec::new() }
    }

    pub fn row(&mut self, levels: [i8; 2]) {
        self.drummers.iter_mut().zip(levels).for_each(|(drummer, level)| drummer.level = level);
    }

    /// Says whether the bot has just touched its key to anything.
    pub fn play(
        &mut self,
        now: Duration,
        helm: &Seat,
        fleet: &Fleet,
        pond: &Pond,
        nodes: &mut [Node],
    ) -> bool {
        let was_touching = !self.touching.is_empty();
        if helm.is_bots {
            let craft = fleet.craft_for_bot(helm);
            // No match can start with one team, so the bot crosses over.
            let must_cross = pond.open_goal.is_none() && fleet.is_one_sided(helm);
            let is_paired = helm.team.and(craft.and_then(|it| it.team)).is_some() && !must_cross;
            let boat = craft.and_then(|it| pond.boat(it.number));
            let bot = self.bot.get_or_insert_with(|| Bot::new(now));
            let wish = bot.think(now, is_paired, boat, pond);
            if wish.touch && !was_touching {
                let seats = || [Some(helm), craft].into_iter().flatten();
                // If only one of the two has forgotten its key, it needs the same key again.
                let kept = seats().find_map(|seat| seat.team.and(seat.key)).filter(|_| !must_cross);
                let rom = kept.unwrap_or_else(|| bot_key(helm.number, fleet.team_for_bot(helm)));
                let unpaired = seats().filter(|seat| seat.team.is_none() || must_cross);
                self.touching = unpaired.map(|seat| seat.node).collect();
                self.touching.iter().for_each(|&node| touch(&mut nodes[node], now, Some(rom)));
            }
            self.follow(now, wish, helm, nodes);
        } else if self.bot.take().is_some() {
            self.follow(now, bot::Wish::default(), helm, nodes);
        }
        for (button, pressed) in self.drummers.iter_mut().flat_map(|drummer| drummer.tick(now)) {
            work(&mut nodes[helm.node], now, &Action::set(button, pressed));
        }
        !was_touching && !self.touching.is_empty()
    }

    fn follow(&mut self, now: Duration, wish: bot::Wish, helm: &Seat, nodes: &mut [Node]) {
        self.row(wish.levels);
        work(&mut nodes[helm.node], now, &Action::set("pump", wish.pump));
        if !wish.touch {
            self.touching.drain(..).for_each(|node| touch(&mut nodes[node], now, None));
        }
    }
}

/// Each bot has a key of each colour.
fn bot_key(helm: u32, team: Team) -> [u8; 8] {
    key_rom(FIRST_BOT_SERIAL | (helm as u16) << 1 | u16::from(team == Team::Red))
}

fn touch(node: &mut Node, now: Duration, rom: Option<[u8; 8]>) {
    work(node, now, &Action::Operate(touch_key(PROBE, rom, bot::KEY_BOUNCE)));
}
