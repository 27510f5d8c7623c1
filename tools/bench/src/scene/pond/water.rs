//! How boats move on the pond.

use std::time::Duration;

use crate::{Boat, Pond, Team};

pub const STEP: Duration = Duration::from_millis(20);
/// With both motors full ahead, or full against each other.
pub const TOP_SPEED: f64 = 24.0;
pub const TOP_TURN_DEG: f64 = 240.0;
/// How much of the way to its motors' speed a boat gets in a step.
const EASING: f64 = 1.0 / 25.0;
const AT_REST: f64 = 0.001;
const BERTHS_Y: [f64; 6] = [32.0, 40.0, 24.0, 48.0, 16.0, 56.0];

#[derive(Clone, Copy, Default)]
pub struct Outputs {
    /// Left and right, from -1 for full astern to 1.
    pub motors: [f64; 2],
    pub pump: bool,
    pub horn: bool,
    pub lamp: bool,
}

pub fn distance([ax, ay]: [f64; 2], [bx, by]: [f64; 2]) -> f64 {
    (ax - bx).hypot(ay - by)
}

/// From -180 to 180.
pub fn wrap(degrees: f64) -> f64 {
    (degrees + 180.0).rem_euclid(360.0) - 180.0
}

/// Where its boats start, and their heading.
fn berths(team: Team) -> ([[f64; 2]; 6], f64) {
    let (x, heading_deg) = if team == Team::Red { (16.0, 0.0) } else { (47.0, 180.0) };
    (BERTHS_Y.map(|y| [x, y]), heading_deg)
}

impl Boat {
    pub(super) fn place(&self) -> [f64; 2] {
        [self.x, self.y]
    }

    pub(super) fn towards(&self, heading_deg: f64, length: f64) -> [f64; 2] {
        let (sin, cos) = heading_deg.to_radians().sin_cos();
        [self.x + cos * length, self.y + sin * length]
    }

    pub(super) fn bearing_deg(&self, [x, y]: [f64; 2]) -> f64 {
        (y - self.y).atan2(x - self.x).to_degrees()
    }

    pub(super) fn can_hit(&self, goal: Team) -> bool {
        let off_deg = wrap(self.bearing_deg(goal.goal()) - self.heading_deg);
        distance(self.place(), goal.goal()) <= Self::REACH && off_deg.abs() <= Self::SPREAD_DEG
    }

    fn is_berthed(&self) -> bool {
        let (places, heading_deg) = berths(self.team);
        places.contains(&self.place()) && self.heading_deg == heading_deg
    }
}

impl Pond {
    pub fn boat(&self, number: u32) -> Option<&Boat> {
        self.boats.iter().find(|boat| boat.number == number)
    }

    /// How far this boat would be from the nearest bank, goal or other boat, if it were here.
    pub(super) fn room(&self, number: u32, place @ [x, y]: [f64; 2]) -> f64 {
        let ([left, top], [right, bottom]) = (Self::TOP_LEFT, Self::BOTTOM_RIGHT);
        let banks = [x - left, right - x, y - top, bottom - y];
        let goals =
            [Team::Red, Team::Blue].map(|it| distance(place, it.goal()) - Self::GOAL_RADIUS);
        let others = self.boats.iter().filter(|other| other.number != number);
        let others = others.map(|other| distance(place, other.place()) - Boat::RADIUS);
        banks.into_iter().chain(goals).chain(others).fold(f64::MAX, f64::min) - Boat::RADIUS
    }

    pub(super) fn lift(&mut self, number: u32) {
        self.boats.retain(|boat| boat.number != number);
    }

    /// Puts a craft at a berth, unless it is on the water for that team already, or none is free.
    /// Those that have not left theirs make way, so that the order is that of their numbers.
    pub(super) fn launch(&mut self, node: &str, number: u32, team: Team) {
        if self.boat(number).is_some_and(|boat| boat.team == team) {
            return;
        }
        self.lift(number);
        let (places, heading_deg) = berths(team);
        let waits = |boat: &Boat| boat.team == team && boat.is_berthed();
        let free = |place: &[f64; 2]| {
            let clear = |boat: &Boat| distance(*place, boat.place()) >= 2.0 * Boat::RADIUS;
            self.boats.iter().all(|boat| waits(boat) || clear(boat))
        };
        let places: Vec<_> = places.into_iter().filter(free).collect();
        let Some(&[x, y]) = places.get(self.boats.iter().filter(|it| waits(it)).count()) else {
            return;
        };
        let (speed, pumping, on_target, horn, lamp) = Default::default();
        let node = node.into();
        self.boats.push(Boat {
            node,
            number,
            team,
            x,
            y,
            heading_deg,
            speed,
            pumping,
            on_target,
            horn,
            lamp,
        });
        self.boats.sort_by_key(|boat| boat.number);
        for (boat, place) in self.boats.iter_mut().filter(|it| waits(it)).zip(places) {
            [boat.x, boat.y] = place;
        }
    }

    /// Moves a boat on by one [`STEP`].
    pub(super) fn drive(&mut self, number: u32, outputs: Outputs) {
        let Some(index) = self.boats.iter().position(|boat| boat.number == number) else { return };
        let (boat, [left, right]) = (&mut self.boats[index], outputs.motors);
        let (target, turn_deg) =
            (TOP_SPEED * (left + right) / 2.0, TOP_TURN_DEG * (left - right) / 2.0);
        let gap = target - boat.speed;
        boat.speed = if gap.abs() < AT_REST { target } else { boat.speed + gap * EASING };
        boat.heading_deg = (boat.heading_deg + turn_deg * STEP.as_secs_f64()).rem_euclid(360.0);

        let place = boat.towards(boat.heading_deg, boat.speed * STEP.as_secs_f64());
        let is_free = self.room(number, place) >= 0.0;
        let boat = &mut self.boats[index];
        if is_free {
            [boat.x, boat.y] = place;
        }
        (boat.pumping, boat.horn, boat.lamp) = (outputs.pump, outputs.horn, outputs.lamp);
        boat.on_target = boat.pumping && self.open_goal.is_some_and(|goal| boat.can_hit(goal));
    }
}
