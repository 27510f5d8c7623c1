//! Tells the visitor's laser from room light. The kernel says only which sensors are brighter than
//! usual. One laser also arrives suddenly, is on one sensor at a time, and moves between them.

mod history;

use core::cmp::Reverse;

use tockade_sdk::STEP_MS;
use tockade_sdk::devices::LightSensor;

use self::history::History;

/// A spot that lasts this long is a visit to its sensor. A shorter one is a flicker.
const VISIT_MS: u32 = 100;
/// Until it is this old, a spot does not give way to a weaker one, such as a lamp that comes on.
const FRESH_MS: u32 = 1500;
/// A spot that lasts this long is a sunbeam. The other balloons have landed on any difficulty.
const SUNBEAM_MS: u32 = 40_000;
/// The longest that the laser may take from one sensor to the next.
const LONGEST_MOVE_MS: u32 = 5000;
/// Lamps that blink out of step make some moves by chance, so an overlap outweighs this many.
const MOVES_PER_OVERLAP: u32 = 3;
/// Overlaps are halved this often. They outlast a game, because so does a blinking lamp.
const FORGIVE_MS: u32 = 30_000;

/// Light that came suddenly to one sensor alone, and is still there.
#[derive(Clone, Copy, Debug)]
struct Spot {
    age_ms: u32,
    /// How many counts it added.
    strength: u32,
    /// The highest reading since it came.
    peak: u32,
    source: Source,
    /// The sensors whose visits it has been counted as overlapping.
    has_overlapped: [bool; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    /// The spot is too young to judge, or it faded up. It lifts its balloon, but proves nothing.
    Unknown,
    /// Another sensor brightened at about the same time.
    Room,
    /// The spot is a visit.
    Laser,
}

/// What two sensors have seen of each other.
#[derive(Clone, Copy, Debug, Default)]
struct Pair {
    /// In this game, a spot left one and then visited the other.
    moves: u32,
    /// Both had a spot at once, which one laser cannot do.
    overlaps: u32,
}

#[derive(Clone, Debug)]
pub struct Laser {
    histories: [History; 3],
    spots: [Option<Spot>; 3],
    /// The sensor whose visit ended last, and how many milliseconds ago.
    departure: Option<(usize, u32)>,
    /// Indexed by the sensor that is not in the pair. Each pair is judged alone, so that a lamp
    /// which blinks on one sensor cannot cost a player the prize.
    pairs: [Pair; 3],
    since_forgiven_ms: u32,
}

impl Laser {
    pub fn new(lights: &[LightSensor; 3]) -> Self {
        Self {
            histories: lights.map(|light| History::steady(light.counts)),
            spots: [None; 3],
            departure: None,
            pairs: Default::default(),
            since_forgiven_ms: 0,
        }
    }

    /// The sensor that the laser seems to be on: the strongest fresh spot, or else the newest.
    pub fn target(&self) -> Option<usize> {
        let rank =
            |spot: Spot| ((spot.age_ms < FRESH_MS).then_some(spot.strength), Reverse(spot.age_ms));
        let candidate = |sensor: usize| self.spots[sensor].filter(|it| it.source != Source::Room);
        let ranks = (0..3).filter_map(|sensor| Some((rank(candidate(sensor)?), sensor)));
        ranks.max().map(|(_, sensor)| sensor)
    }

    /// Whether the light has moved as only a laser does, since [`Self::forget_moves`].
    pub fn has_moved(&self) -> bool {
        self.pairs.iter().any(|pair| pair.moves > MOVES_PER_OVERLAP * pair.overlaps)
    }

    pub fn forget_moves(&mut self) {
        self.pairs.iter_mut().for_each(|pair| pair.moves = 0);
        self.departure = None;
    }

    /// Takes one step's readings.
    pub fn watch(&mut self, lights: &[LightSensor; 3]) {
        self.let_time_pass();
        for (history, light) in self.histories.iter_mut().zip(lights) {
            history.push(light.counts);
        }
        for (sensor, light) in lights.iter().enumerate() {
            self.follow_spot(sensor, light);
            self.look_for_spot(sensor, light);
        }
        for sensor in 0..3 {
            if self.spots[sensor].is_some_and(|spot| spot.age_ms == VISIT_MS) {
                self.judge_visit(sensor);
            }
        }
    }

    fn let_time_pass(&mut self) {
        self.departure = self.departure.map(|(sensor, ago_ms)| (sensor, ago_ms + STEP_MS));
        self.departure.take_if(|(_, ago_ms)| *ago_ms > LONGEST_MOVE_MS);
        self.since_forgiven_ms = (self.since_forgiven_ms + STEP_MS) % FORGIVE_MS;
        if self.since_forgiven_ms == 0 {
            self.pairs.iter_mut().for_each(|pair| pair.overlaps /= 2);
        }
    }

    fn follow_spot(&mut self, sensor: usize, light: &LightSensor) {
        let Some(spot) = &mut self.spots[sensor] else { return };
        spot.age_ms += STEP_MS;
        spot.peak = spot.peak.max(light.counts);
        let has_left = spot.peak - light.counts > spot.strength * 2 / 3;
        if has_left && spot.source == Source::Laser {
            self.departure = Some((sensor, 0));
        }
        if has_left || !light.is_lit || spot.age_ms >= SUNBEAM_MS {
            self.spots[sensor] = None;
        }
    }

    fn look_for_spot(&mut self, sensor: usize, light: &LightSensor) {
        let jump = self.histories[sensor].jump();
        // The laser may be only part of the excess, on a sensor that the room lights as well.
        let is_sudden = 4 * jump > light.counts.saturating_sub(light.baseline);
        let is_alone = others(sensor).all(|other| jump > 2 * self.histories[other].jump());
        match &mut self.spots[sensor] {
            Some(arriving) if arriving.age_ms <= VISIT_MS => {
                arriving.strength = arriving.strength.max(jump);
            }
            spot if light.is_lit && is_sudden && is_alone => {
                *spot = Some(Spot {
                    age_ms: 0,
                    strength: jump,
                    peak: light.counts,
                    source: Source::Unknown,
                    has_overlapped: [false; 3],
                });
            }
            _ => {}
        }
    }

    /// Looks back over a spot's arrival, now that a fade or a second lamp has had time to show.
    fn judge_visit(&mut self, sensor: usize) {
        for other in others(sensor) {
            if let Some(spot) = &mut self.spots[other]
                && !core::mem::replace(&mut spot.has_overlapped[sensor], true)
            {
                self.pair(sensor, other).overlaps += 1;
            }
        }

        let rise = self.histories[sensor].rise();
        let source = if others(sensor).any(|other| 2 * self.histories[other].rise() > rise) {
            Source::Room
        } else if self.histories[sensor].rose_in_one_step() {
            Source::Laser
        } else {
            Source::Unknown
        };
        self.spots[sensor].iter_mut().for_each(|spot| spot.source = source);
        if source == Source::Laser
            && let Some((from, _)) = self.departure.take()
            && from != sensor
        {
            self.pair(from, sensor).moves += 1;
        }
    }

    fn pair(&mut self, one: usize, other: usize) -> &mut Pair {
        &mut self.pairs[3 - one - other]
    }
}

fn others(sensor: usize) -> impl Iterator<Item = usize> {
    (0..3).filter(move |&other| other != sensor)
}
