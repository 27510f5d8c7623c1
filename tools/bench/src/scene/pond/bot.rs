//! A player who pairs a helm and a craft, rows to the other team's goal, and pumps while it is open.

use std::time::Duration;

use super::water::{distance, wrap};
use crate::{Boat, Pond};

pub const KEY_BOUNCE: Duration = Duration::from_millis(30);
/// While it is unpaired it waits, in case a node is only restarting, and then holds its key.
const PATIENCE: Duration = Duration::from_secs(1);
const KEY_HELD: Duration = Duration::from_millis(800);
const PUMP_HELD: Duration = Duration::from_millis(100);
const PUMP_AGAIN: Duration = Duration::from_secs(2);
const GLANCE: Duration = Duration::from_millis(100);

/// It makes for a place this far from the goal, but stops rowing once it is in reach.
const STATION: f64 = 8.0;
const IN_REACH: f64 = Boat::REACH - 0.3;
/// About how long a boat goes on turning, and on moving, when the drumming stops.
const TURN_LAG_S: f64 = 0.7;
const DRIFT_S: f64 = 1.0;
const LOOKOUT: f64 = 9.0;
const LEFT_TURN_COST: f64 = 1.5;
/// The room that it likes to pass with.
const WIDE_BERTH: f64 = 0.5;

#[derive(Clone, Copy, Default)]
pub struct Wish {
    pub touch: bool,
    pub levels: [i8; 2],
    pub pump: bool,
}

pub struct Bot {
    paired_at: Duration,
    pumped_at: Option<Duration>,
    /// When it last looked, and at what heading.
    glance: Option<(Duration, f64)>,
    levels: [i8; 2],
}

impl Bot {
    pub fn new(now: Duration) -> Self {
        Self { paired_at: now, pumped_at: None, glance: None, levels: [0; 2] }
    }

    pub fn think(
        &mut self,
        now: Duration,
        is_paired: bool,
        boat: Option<&Boat>,
        pond: &Pond,
    ) -> Wish {
        if !is_paired {
            let turn = (now - self.paired_at).as_millis() % (PATIENCE + KEY_HELD).as_millis();
            return Wish { touch: turn >= PATIENCE.as_millis(), ..Wish::default() };
        }
        self.paired_at = now;
        let (Some(boat), Some(open)) = (boat, pond.open_goal) else { return Wish::default() };

        let (then, heading_deg) = *self.glance.get_or_insert((now, boat.heading_deg));
        if now - then >= GLANCE {
            let turn_deg = wrap(boat.heading_deg - heading_deg) / (now - then).as_secs_f64();
            self.levels = steer(boat, boat.heading_deg + turn_deg * TURN_LAG_S, pond);
            self.glance = Some((now, boat.heading_deg));
        }
        let can_score = open != boat.team && boat.can_hit(open);
        if can_score && !boat.pumping && self.pumped_at.is_none_or(|at| now - at >= PUMP_AGAIN) {
            self.pumped_at = Some(now);
        }
        let pump = self.pumped_at.is_some_and(|at| now - at < PUMP_HELD);
        Wish { touch: false, levels: self.levels, pump }
    }
}

/// Each side's level, for a boat that will end up at this heading if it is left alone.
fn steer(boat: &Boat, heading_deg: f64, pond: &Pond) -> [i8; 2] {
    let goal = boat.team.other().goal();
    let (course_deg, to_go) = if distance(boat.place(), goal) < IN_REACH {
        (boat.bearing_deg(goal), 0.0)
    } else {
        let station = station(boat, pond);
        (course(boat, station, pond), distance(boat.place(), station))
    };
    let off_deg = wrap(course_deg - heading_deg);
    let is_aground = to_go > 0.0 && pond.room(boat.number, boat.towards(heading_deg, 0.3)) < 0.0;
    let turn =
        if is_aground { off_deg.signum() } else { (off_deg / 30.0).round().clamp(-2.0, 2.0) };
    let turn = turn as i8;
    let is_on_course = wrap(course_deg - boat.heading_deg).abs().max(off_deg.abs()) <= 40.0;
    let ahead = ((to_go - boat.speed * DRIFT_S) / 6.0).ceil().clamp(0.0, 2.0) as i8;
    let ahead = if is_on_course { ahead } else { 0 };
    [ahead + turn, ahead - turn]
}

/// The nearest free place to pump from.
fn station(boat: &Boat, pond: &Pond) -> [f64; 2] {
    let goal @ [x, y] = boat.team.other().goal();
    let ring = (0..36).map(|step| (10.0 * f64::from(step)).to_radians().sin_cos());
    let ring = ring.map(|(sin, cos)| [x + STATION * cos, y + STATION * sin]);
    let free = ring.filter(|&place| pond.room(boat.number, place) >= WIDE_BERTH);
    cheapest(free, |place| distance(boat.place(), place)).unwrap_or(goal)
}

/// The clear heading that is nearest to a place's bearing. Boats that meet both keep to the right.
fn course(boat: &Boat, to: [f64; 2], pond: &Pond) -> f64 {
    let (bearing_deg, room) = (boat.bearing_deg(to), pond.room(boat.number, boat.place()));
    let lookout = distance(boat.place(), to).min(LOOKOUT);
    // From a tight spot, a clear heading is one that opens up.
    let is_clear = |heading_deg: &f64| {
        (1..=8).map(|eighth| lookout * f64::from(eighth) / 8.0).all(|length| {
            let wanted = (room + length / 4.0).min(WIDE_BERTH);
            pond.room(boat.number, boat.towards(*heading_deg, length)) >= wanted
        })
    };
    let headings = (0..36).map(|step| bearing_deg + 10.0 * f64::from(step));
    // It holds to the side that it has turned to, so as not to dither before an obstacle.
    let cost = |heading_deg| {
        let detour = wrap(heading_deg - bearing_deg);
        detour.max(-LEFT_TURN_COST * detour) + 0.6 * wrap(heading_deg - boat.heading_deg).abs()
    };
    cheapest(headings.filter(is_clear), cost).unwrap_or(bearing_deg)
}

fn cheapest<T: Copy>(choices: impl Iterator<Item = T>, cost: impl Fn(T) -> f64) -> Option<T> {
    choices.min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
}
