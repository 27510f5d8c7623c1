//! The pond's scene: craft on the water, people or bots at the helms, and the goals' flow sensors.

mod bot;
mod drummer;
mod flow;
#[cfg(test)]
mod tests;
mod water;

use std::time::Duration;

use self::bot::{Bot, Lamps};
use self::drummer::Drummer;
use self::flow::FlowSensor;
use super::{Pond, Team, read};
use crate::{Action, Node, State, key_rom};

const BEAT: Duration = Duration::from_millis(200);
const TEAMS: [Team; 2] = [Team::Red, Team::Blue];
const TEAM_LAMPS: [&str; 2] = ["team-red", "team-blue"];
const GOAL_LAMPS: [&str; 2] = ["goal-red", "goal-blue"];
const FLOW_SENSORS: [&str; 2] = ["flow-red", "flow-blue"];
const PROBE: &str = "key";
/// A bot's key is this plus its helm's number, so odd helms are red.
const BOT_SERIALS: u16 = 0xB000;

pub fn helm_number(node: &str) -> Option<u32> {
    node.strip_prefix("helm")?.parse().ok()
}

/// What a helm and a craft have in common.
struct Seat {
    node: usize,
    number: u32,
    /// By its lamps.
    team: Option<Team>,
    /// The last that it was touched with while it had no team.
    key: Option<[u8; 8]>,
}

impl Seat {
    fn all(nodes: &[Node], prefix: &str) -> Vec<Self> {
        let seats = nodes.iter().enumerate().filter_map(|(node, it)| {
            let number = it.name().strip_prefix(prefix)?.parse().ok()?;
            Some(Self { node, number, team: None, key: None })
        });
        seats.collect()
    }

    /// Says whether it is being given a key.
    fn watch(&mut self, nodes: &[Node]) -> bool {
        self.team = lit(&nodes[self.node], TEAM_LAMPS);
        let key = read(&nodes[self.node], PROBE, State::rom).filter(|_| self.team.is_none());
        self.key = key.or(self.key);
        key.is_some()
    }
}

struct Helm {
    seat: Seat,
    goal: Option<Team>,
    drummers: [Drummer; 2],
    bot: Option<Bot>,
    /// Whose probes the bot has its key on.
    touching: Vec<usize>,
}

pub struct Regatta {
    main: usize,
    helms: Vec<Helm>,
    craft: Vec<Seat>,
    sensors: [FlowSensor; 2],
    pub view: Pond,
}

impl Regatta {
    pub fn new(main: usize, nodes: &[Node]) -> Self {
        let helms = Seat::all(nodes, "helm").into_iter().map(|seat| Helm {
            seat,
            goal: None,
            drummers: [Drummer::new("left", "left-back"), Drummer::new("right", "right-back")],
            bot: None,
            touching: Vec::new(),
        });
        let (helms, craft) = (helms.collect(), Seat::all(nodes, "craft"));
        Self { main, helms, craft, sensors: Default::default(), view: Pond::default() }
    }

    pub fn row(&mut self, node: usize, levels: [i8; 2]) {
        for helm in self.helms.iter_mut().filter(|helm| helm.seat.node == node) {
            helm.row(levels);
        }
    }

    pub fn tick(&mut self, now: Duration, nodes: &mut [Node]) {
        let is_on = |period: Duration| now.as_nanos().is_multiple_of(period.as_nanos());
        if is_on(water::STEP) {
            self.watch_helms(nodes);
            self.sail(nodes);
        }
        if is_on(BEAT) {
            self.pour();
        }
        self.work_sensors(now, &mut nodes[self.main]);
        for helm in &mut self.helms {
            helm.play(now, &self.view, &self.craft, nodes);
        }
    }

    /// A helm may miss a change of goal, so the lamp that lit last is believed.
    fn watch_helms(&mut self, nodes: &[Node]) {
        for helm in &mut self.helms {
            helm.seat.watch(nodes);
            let goal = lit(&nodes[helm.seat.node], GOAL_LAMPS);
            if std::mem::replace(&mut helm.goal, goal) != goal && goal.is_some() {
                self.view.open_goal = goal;
            }
        }
        if !self.helms.iter().any(|helm| helm.goal == self.view.open_goal) {
            self.view.open_goal = self.helms.iter().find_map(|helm| helm.goal);
        }
    }

    fn sail(&mut self, nodes: &[Node]) {
        for craft in &mut self.craft {
            // To touch a key to a craft, someone has to pick it up.
            if craft.watch(nodes) {
                self.view.lift(craft.number);
            }
            let node = &nodes[craft.node];
            if let Some(team) = craft.team {
                self.view.launch(node.name(), craft.number, team);
            }
            let on = |output| read(node, output, State::on);
            let motor =
                |name, back| read(node, name, State::duty) * if on(back) { -1. } else { 1. };
            let outputs = water::Outputs {
                motors: [motor("left", "left-back"), motor("right", "right-back")],
                pump: read(node, "pump", State::duty) > 0.0,
                horn: on("horn"),
                lamp: on("lamp"),
            };
            self.view.drive(craft.number, outputs);
        }
    }

    fn pour(&mut self) {
        let hits = self.view.boats.iter().filter(|boat| boat.on_target).count();
        for (team, sensor) in TEAMS.into_iter().zip(&mut self.sensors) {
            if self.view.open_goal == Some(team) { sensor.pour(hits) } else { sensor.drain() }
        }
    }

    fn work_sensors(&mut self, now: Duration, main: &mut Node) {
        for (name, sensor) in FLOW_SENSORS.into_iter().zip(&mut self.sensors) {
            if let Some(closed) = sensor.tick(now) {
                work(main, now, &Action::set(name, closed.into()));
            }
        }
        [self.view.flow_red, self.view.flow_blue] = self.sensors.each_ref().map(|it| it.pulses);
    }
}

impl Helm {
    fn row(&mut self, levels: [i8; 2]) {
        self.drummers.iter_mut().zip(levels).for_each(|(drummer, level)| drummer.level = level);
    }

    fn play(&mut self, now: Duration, pond: &Pond, craft: &[Seat], nodes: &mut [Node]) {
        let own = self.seat.node;
        let is_bots = read(&nodes[own], Pond::BOT, State::value) != 0;
        let craft = self.partner(craft);
        let wish = if is_bots {
            let lamps = Lamps { helm: self.seat.team, craft: craft.and_then(|it| it.team) };
            let boat = craft.and_then(|it| pond.boat(it.number));
            Some(self.bot.get_or_insert_with(|| Bot::new(now)).think(now, lamps, boat, pond))
        } else {
            self.bot.take().map(|_| bot::Wish::default())
        };
        if let Some(wish) = wish {
            self.row(wish.levels);
            work(&mut nodes[own], now, &Action::set("pump", wish.pump.into()));
            self.hold_key(now, wish.touch, craft, nodes);
        }
        for (button, pressed) in self.drummers.iter_mut().flat_map(|drummer| drummer.tick(now)) {
            work(&mut nodes[own], now, &Action::set(button, pressed.into()));
        }
    }

    /// The craft that shares its key, or else its number.
    fn partner<'a>(&self, craft: &'a [Seat]) -> Option<&'a Seat> {
        let namesake = craft.iter().find(|it| it.number == self.seat.number);
        let shares = |it: &&Seat| it.key.is_some() && it.key == self.seat.key;
        namesake.filter(shares).or(craft.iter().find(shares)).or(namesake)
    }

    fn hold_key(&mut self, now: Duration, touch: bool, craft: Option<&Seat>, nodes: &mut [Node]) {
        let key = |rom| Action::Touch { device: PROBE.into(), rom, bounce: bot::KEY_BOUNCE };
        if !touch {
            self.touching.drain(..).for_each(|node| work(&mut nodes[node], now, &key(None)));
        } else if self.touching.is_empty() {
            let seats = || [Some(&self.seat), craft].into_iter().flatten();
            // If only one of the two has forgotten its key, it needs the same again.
            let known = seats().find_map(|seat| seat.team.and(seat.key));
            let rom = known.unwrap_or(key_rom(BOT_SERIALS | self.seat.number as u16));
            self.touching = seats().filter(|it| it.team.is_none()).map(|it| it.node).collect();
            self.touching.iter().for_each(|&node| work(&mut nodes[node], now, &key(Some(rom))));
        }
    }
}

fn lit(node: &Node, lamps: [&str; 2]) -> Option<Team> {
    TEAMS.into_iter().zip(lamps).find(|(_, lamp)| read(node, lamp, State::on)).map(|(it, _)| it)
}

fn work(node: &mut Node, now: Duration, action: &Action) {
    node.apply(now, action).expect("the exhibit's file was checked for the scene's devices");
}
