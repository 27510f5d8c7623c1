//! The pond's scene: craft on the water, people or bots at the helms, and the goals' flow sensors.

mod bot;
mod drummer;
mod fleet;
mod flow;
mod hands;
#[cfg(test)]
mod tests;
mod water;

use std::time::Duration;

use self::fleet::{Display, Fleet, Seat};
use self::flow::FlowSensor;
use self::hands::Hands;
use super::{Pond, Team, read};
use crate::devices::{Knob, Output, Probe, Pwm};
use crate::{Action, Node};

const BEAT: Duration = Duration::from_millis(200);
const TEAMS: [Team; 2] = [Team::Red, Team::Blue];
const TEAM_LAMPS: [&str; 2] = ["team-red", "team-blue"];
const GOAL_LAMPS: [&str; 2] = ["goal-red", "goal-blue"];
const FLOW_SENSORS: [&str; 2] = ["flow-red", "flow-blue"];
const PROBE: &str = "key";

pub fn helm_number(node: &str) -> Option<u32> {
    node.strip_prefix("helm")?.parse().ok()
}

pub struct Regatta {
    main: usize,
    fleet: Fleet,
    /// For each of the fleet's helms.
    hands: Vec<Hands>,
    /// The goal lamp that each helm last showed.
    goal_lamps: Vec<Option<Team>>,
    sensors: [FlowSensor; 2],
    pub view: Pond,
}

impl Regatta {
    pub fn new(main: usize, nodes: &[Node]) -> Self {
        let (helms, craft) = (seats(nodes, "helm"), seats(nodes, "craft"));
        Self {
            main,
            hands: helms.iter().map(|_| Hands::new()).collect(),
            goal_lamps: vec![None; helms.len()],
            fleet: Fleet { helms, craft, is_admiral_off: false },
            sensors: Default::default(),
            view: Pond::default(),
        }
    }

    pub fn row(&mut self, node: usize, levels: [i8; 2]) {
        if let Some(helm) = self.fleet.helms.iter().position(|helm| helm.node == node) {
            self.hands[helm].row(levels);
        }
    }

    pub fn tick(&mut self, now: Duration, nodes: &mut [Node]) {
        let is_on = |period: Duration| now.as_nanos().is_multiple_of(period.as_nanos());
        if is_on(water::STEP) {
            self.watch_goal_lamps(nodes);
            self.watch_fleet(nodes);
            self.sail(nodes);
            self.describe_players();
        }
        if is_on(BEAT) {
            self.pour();
        }
        self.work_sensors(now, &mut nodes[self.main]);
        for helm in 0..self.hands.len() {
            if self.hands[helm].play(now, &self.fleet.helms[helm], &self.fleet, &self.view, nodes) {
                // The next bot must see which craft and team this one has just taken.
                self.watch_fleet(nodes);
            }
        }
    }

    /// A helm may miss a change of goal, so the lamp that lit last is believed.
    fn watch_goal_lamps(&mut self, nodes: &[Node]) {
        for (helm, last) in self.fleet.helms.iter().zip(&mut self.goal_lamps) {
            let goal = lit(&nodes[helm.node], GOAL_LAMPS);
            if std::mem::replace(last, goal) != goal && goal.is_some() {
                self.view.open_goal = goal;
            }
        }
        if !self.goal_lamps.contains(&self.view.open_goal) {
            self.view.open_goal = self.goal_lamps.iter().find_map(|&goal| goal);
        }
    }

    fn watch_fleet(&mut self, nodes: &mut [Node]) {
        self.fleet.is_admiral_off = !nodes[self.main].powered();
        for helm in &mut self.fleet.helms {
            let node = &mut nodes[helm.node];
            watch(helm, node);
            helm.is_bots = read(node, Pond::BOT, Knob::value) != 0;
            let lines = node.parts().flat_map(|(model, _)| model.latest_lines());
            let latest = lines.filter_map(|line| Display::in_line(line)).last();
            helm.display =
                if helm.is_off { Display::TouchKey } else { latest.unwrap_or(helm.display) };
        }
        for craft in &mut self.fleet.craft {
            // To touch a key to a craft, someone has to pick it up.
            if watch(craft, &nodes[craft.node]) {
                self.view.lift(craft.number);
            }
        }
    }

    fn describe_players(&mut self) {
        self.view.players = self.fleet.helms.iter().map(|helm| self.fleet.player(helm)).collect();
        self.view.free_boats = self.fleet.free_craft().map(|craft| craft.number).collect();
    }

    fn sail(&mut self, nodes: &[Node]) {
        for craft in &self.fleet.craft {
            let node = &nodes[craft.node];
            if let Some(team) = craft.team {
                self.view.launch(node.name(), craft.number, team);
            }
            let on = |output| read(node, output, Output::is_on);
            let motor = |name, back| read(node, name, Pwm::duty) * if on(back) { -1. } else { 1. };
            let outputs = water::Outputs {
                motors: [motor("left", "left-back"), motor("right", "right-back")],
                pump: read(node, "pump", Pwm::duty) > 0.0,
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
                work(main, now, &Action::set(name, closed));
            }
        }
        [self.view.flow_red, self.view.flow_blue] = self.sensors.each_ref().map(|it| it.pulses);
    }
}

/// The nodes that are called `prefix` and a number.
fn seats(nodes: &[Node], prefix: &str) -> Vec<Seat> {
    let seats = nodes.iter().enumerate().filter_map(|(node, it)| {
        let number = it.name().strip_prefix(prefix)?.parse().ok()?;
        Some(Seat { node, number, ..Seat::default() })
    });
    seats.collect()
}

/// Says whether the node is being given a key.
fn watch(seat: &mut Seat, node: &Node) -> bool {
    (seat.is_off, seat.team) = (!node.powered(), lit(node, TEAM_LAMPS));
    let key = read(node, PROBE, Probe::rom).filter(|_| seat.team.is_none() && !seat.is_off);
    seat.key = key.or(seat.key);
    key.is_some()
}

fn lit(node: &Node, lamps: [&str; 2]) -> Option<Team> {
    TEAMS.into_iter().zip(lamps).find(|(_, lamp)| read(node, lamp, Output::is_on)).map(|(it, _)| it)
}

fn work(node: &mut Node, now: Duration, action: &Action) {
    node.apply(now, action).expect("the exhibit's file was checked for the scene's devices");
}
