//! The water, the hands and the bot, with no chip between them.

use super::bot::Bot;
use super::drummer::Drummer;
use super::fleet::team_of;
use super::water::{Outputs, STEP};
use super::*;
use crate::Need;
use crate::devices::key_rom;
use crate::devices::testing::ms;
use crate::scene::TICK;

fn pond(numbers: impl IntoIterator<Item = u32>) -> Pond {
    let mut pond = Pond::default();
    numbers.into_iter().for_each(|number| pond.launch("craft", number, team_of(number)));
    pond
}

/// What a craft does for these levels at its helm.
fn rowing([left, right]: [i8; 2]) -> Outputs {
    let [speed, direction] = [left + right, left - right].map(|it| f64::from(it.min(7)));
    let motors = [(speed + direction) / 16.0, (speed - direction) / 16.0];
    Outputs { motors, ..Outputs::default() }
}

fn drive(pond: &mut Pond, outputs: Outputs, steps: u32) -> &crate::Boat {
    (0..steps).for_each(|_| pond.drive(1, outputs));
    &pond.boats[0]
}

fn ticks(seconds: u32) -> impl Iterator<Item = Duration> {
    (0..100 * seconds).map(|tick| TICK * tick)
}

#[test]
fn boats_start_in_order_of_number_whoever_pairs_first_and_six_to_a_side() {
    let places: Vec<_> = pond([5, 2, 1, 3]).boats.iter().map(|it| it.place()).collect();
    assert_eq!(places, [[16.0, 32.0], [47.0, 32.0], [16.0, 40.0], [16.0, 24.0]]);
    assert_eq!(pond(1..=14).boats.len(), 12);
}

#[test]
fn speed_eases_to_one_and_a_half_pixels_a_level_and_turns_are_15_degrees_a_level() {
    let near = |found: f64, wanted: f64| assert!((found - wanted).abs() < 1e-9, "{found}");
    near(drive(&mut pond([1]), rowing([4, 4]), 1).speed, 7.0 * 1.5 / 25.0);
    near(drive(&mut pond([1]), rowing([-1, -1]), 500).speed, -3.0);
    near(drive(&mut pond([1]), rowing([2, -1]), 50).heading_deg, 45.0);
    assert!(drive(&mut pond([1]), rowing([2, 1]), 50).y > 32.0, "right is down, facing right");
}

#[test]
fn a_boat_stops_at_a_boat_a_goal_or_a_bank() {
    for (numbers, y, x) in [(&[1, 2][..], 32.0, 43.0), (&[1], 36.0, 52.0), (&[1], 20.0, 61.0)] {
        let mut pond = pond(numbers.iter().copied());
        pond.boats[0].y = y;
        assert!((x - 0.25..=x).contains(&drive(&mut pond, rowing([4, 4]), 500).x));
    }
}

#[test]
fn water_reaches_the_open_goal_within_ten_pixels_and_thirty_degrees() {
    for (x, heading_deg, open, pump, hits) in [
        (47.0, 30.0, Team::Blue, true, true),
        (47.0, 331.0, Team::Blue, true, true),
        (16.0, 180.0, Team::Red, true, true),
        (46.9, 0.0, Team::Blue, true, false),
        (47.0, 31.0, Team::Blue, true, false),
        (47.0, 0.0, Team::Red, true, false),
        (47.0, 0.0, Team::Blue, false, false),
    ] {
        let mut pond = Pond { open_goal: Some(open), ..pond([1]) };
        (pond.boats[0].x, pond.boats[0].y, pond.boats[0].heading_deg) = (x, 36.0, heading_deg);
        assert_eq!(drive(&mut pond, Outputs { pump, ..Outputs::default() }, 1).on_target, hits);
    }
}

#[test]
fn a_flow_sensor_gives_each_pulse_in_turn() {
    let mut sensor = FlowSensor::default();
    sensor.pour(2);
    let moves: Vec<_> = ticks(1).filter_map(|now| Some((now, sensor.tick(now)?))).collect();
    assert_eq!(moves, [(ms(0), true), (ms(10), false), (ms(20), true), (ms(30), false)]);

    sensor.pour(100);
    ticks(9).skip(100).for_each(|now| _ = sensor.tick(now));
    assert_eq!(sensor.pulses, 2 + 12, "the rest spills");
}

/// One side of a helm, as the rules have it.
struct Side {
    drummer: Drummer,
    strikes: Vec<Duration>,
    astern: bool,
}

impl Side {
    fn new() -> Self {
        Self { drummer: Drummer::new("drum", "astern"), strikes: Vec::new(), astern: false }
    }

    fn tick(&mut self, now: Duration, level: i8) -> i8 {
        self.drummer.level = level;
        for (button, pressed) in self.drummer.tick(now) {
            match button {
                "drum" => self.strikes.extend(pressed.then_some(now)),
                _ => self.astern = pressed,
            }
        }
        self.strikes.retain(|&at| now - at < ms(1000));
        self.strikes.len() as i8 * if self.astern { -1 } else { 1 }
    }
}

#[test]
fn a_drummer_holds_its_level_and_never_rows_the_wrong_way() {
    for level in -4..=4 {
        let mut side = Side::new();
        let found: Vec<_> =
            ticks(5).map(|now| side.tick(now, if now < ms(3000) { level } else { 0 })).collect();
        assert!(found[30..300].iter().all(|&it| it == level), "{level}");
        assert!(found.iter().all(|it| it * level >= 0) && found[400..] == [0; 100], "{level}");
    }
}

#[test]
fn every_bot_gets_to_its_goal_in_a_crowd_of_any_size() {
    for players in 1..=12 {
        let mut pond = Pond { open_goal: Some(Team::Blue), ..pond(1..=players) };
        let crew = |_| (Bot::new(Duration::ZERO), [Side::new(), Side::new()], Outputs::default());
        let mut crews: Vec<_> = (1..=players).map(crew).collect();
        for now in ticks(60) {
            for (number, (bot, sides, outputs)) in (1..).zip(&mut crews) {
                let wish = bot.think(now, true, pond.boat(number), &pond);
                let levels = [0, 1].map(|side| sides[side].tick(now, wish.levels[side]));
                if now.as_millis() % BEAT.as_millis() == 0 {
                    *outputs = rowing(levels);
                }
                if now.as_millis() % STEP.as_millis() == 0 {
                    pond.drive(number, *outputs);
                }
            }
        }
        let lost: Vec<_> = pond.boats.iter().filter(|it| !it.can_hit(it.team.other())).collect();
        assert!(lost.is_empty(), "{players} players: {lost:#?}");
    }
}

/// The helms' nodes come first, and then the craft's.
fn fleet(players: usize) -> Fleet {
    let seats = |first| {
        let seat = |(node, number)| Seat { node, number, ..Seat::default() };
        (first..first + players).zip(1..).map(seat).collect()
    };
    Fleet { helms: seats(0), craft: seats(players), is_admiral_off: false }
}

fn pair(fleet: &mut Fleet, helm: usize, craft: usize, team: Team) {
    let key = Some(key_rom(2 * helm as u16 + u16::from(team == Team::Red)));
    for seat in [&mut fleet.helms[helm - 1], &mut fleet.craft[craft - 1]] {
        (seat.key, seat.team, seat.display) = (key, Some(team), Display::Ready);
    }
}

#[test]
fn a_bot_takes_a_free_craft_and_the_smaller_team() {
    let choice = |fleet: &Fleet| {
        let helm = &fleet.helms[1];
        (fleet.craft_for_bot(helm).map(|craft| craft.number), fleet.team_for_bot(helm))
    };
    let mut fleet = fleet(3);
    assert_eq!(choice(&fleet), (Some(2), Team::Blue));
    pair(&mut fleet, 1, 2, Team::Blue);
    assert_eq!(choice(&fleet), (Some(1), Team::Red));
    fleet.craft[0].is_off = true;
    assert_eq!(choice(&fleet), (Some(3), Team::Red));
    // A craft that has lost its key to a power cut is still its player's.
    pair(&mut fleet, 3, 3, Team::Red);
    fleet.craft[2].team = None;
    assert_eq!(choice(&fleet), (None, Team::Blue));
}

#[test]
fn what_a_player_needs_follows_the_displays_the_lamps_and_the_power() {
    fn forget(seat: &mut Seat) {
        (seat.team, seat.display) = (None, Display::TouchKey);
    }
    type Change = fn(&mut Fleet);
    let cases: [(Change, Need); 14] = [
        (|_| {}, Need::Start),
        (|it| it.helms[1].team = Some(Team::Red), Need::Opponent),
        (|it| forget(&mut it.helms[1]), Need::Opponent),
        (|it| (it.helms[1].team, it.helms[1].is_bots) = (Some(Team::Red), true), Need::Bot),
        (|it| it.helms[0].display = Display::Go, Need::Nothing),
        (|it| it.helms[0].display = Display::Wait, Need::Patience),
        (|it| it.helms[1].display = Display::GameOver, Need::Reset),
        (|it| it.helms[0].display = Display::Pairing, Need::Boat),
        (|it| it.helms.iter_mut().chain(&mut it.craft).for_each(forget), Need::Key),
        (|it| forget(&mut it.helms[0]), Need::KeyAgainAtHelm),
        (|it| forget(&mut it.craft[1]), Need::KeyAgainAtCraft),
        (|it| it.helms[0].is_off = true, Need::HelmPower),
        (|it| it.craft[1].is_off = true, Need::CraftPower),
        (|it| it.is_admiral_off = true, Need::AdmiralPower),
    ];
    for (change, need) in cases {
        let mut fleet = fleet(2);
        pair(&mut fleet, 1, 2, Team::Red);
        pair(&mut fleet, 2, 1, Team::Blue);
        change(&mut fleet);
        assert_eq!(fleet.player(&fleet.helms[0]).needs, need);
        assert_eq!(fleet.free_craft().count(), if need == Need::Key { 2 } else { 0 }, "{need:?}");
    }
}
