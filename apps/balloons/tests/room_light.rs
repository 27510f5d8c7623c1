//! Seeded patterns of room light, through the kernel's own sensor capsule and into the rules.

use balloons::{Balloon, Game, Input, Phase};
use tockade_abi::driver::sensors::READ;
use tockade_abi::{Driver, Reply, settings};
use tockade_capsules_extra::sensors::{Sensor, Sensors};
use tockade_harness::{App, Clock, Harness, Setup, fake};
use tockade_sdk::devices::LightSensor;
use tockade_sdk::{Random, STEP_MS};

const DARK: i32 = 800;
const LASER: i32 = 1600;
const SLIDERS: [u32; 3] = [0, 2048, 4095];

/// One source of room light. It comes on at `from_ms`, and then repeats if it has a period.
#[derive(Clone, Copy, Debug)]
struct Lamp {
    /// What it adds to each sensor. A shadow is negative.
    counts: [i32; 3],
    /// How much later it reaches each sensor.
    delays_ms: [i32; 3],
    from_ms: i32,
    fade_ms: i32,
    on_ms: i32,
    period_ms: i32,
}

impl Lamp {
    const FOR_EVER_MS: i32 = 10_000_000;

    fn steady(counts: [i32; 3], from_ms: i32, fade_ms: i32) -> Self {
        let (on_ms, period_ms) = (Self::FOR_EVER_MS, Self::FOR_EVER_MS);
        Self { counts, delays_ms: [0; 3], from_ms, fade_ms, on_ms, period_ms }
    }

    fn counts_at(&self, now_ms: i32, sensor: usize) -> i32 {
        let since_ms = now_ms - self.from_ms - self.delays_ms[sensor];
        if since_ms < 0 {
            return 0;
        }
        let phase_ms = since_ms % self.period_ms;
        let from_edge_ms = (phase_ms + 1).min(self.on_ms - phase_ms);
        self.counts[sensor] * from_edge_ms.clamp(0, self.fade_ms + 1) / (self.fade_ms + 1)
    }
}

/// Uneven light on one, two or all of the sensors.
fn any_spread(random: &mut Random, most: i32) -> [i32; 3] {
    let reached = random.between(1, 7);
    [0, 1, 2].map(|sensor| (reached >> sensor & 1) * random.between(most / 6, most))
}

fn only(sensor: usize, counts: i32) -> [i32; 3] {
    [0, 1, 2].map(|it| if it == sensor { counts } else { 0 })
}

fn any_lamp(random: &mut Random, most: i32) -> Lamp {
    let fade_ms = random.pick(&[0, 0, 50, 300, 2000, 15_000]);
    let lamp = Lamp::steady(any_spread(random, most), random.between(0, 20_000), fade_ms);
    let most_delay_ms = random.pick(&[0, 0, 60, 400]);
    Lamp { delays_ms: [0; 3].map(|_| random.between(0, most_delay_ms)), ..lamp }
}

/// Every kind of room light but one: a sharp spot that hops from sensor to sensor is a laser.
fn any_room(kind: u64, random: &mut Random) -> Vec<Lamp> {
    let lamp = any_lamp(random, 3200);
    let repeating = |random: &mut Random, lamp, least_ms, most_ms| {
        let period_ms = random.between(least_ms, most_ms);
        Lamp { period_ms, on_ms: period_ms * random.between(40, 70) / 100, ..lamp }
    };
    let on_each = |random: &mut Random, sign: i32, most| {
        let sensors = random.pick(&[&[0, 1][..], &[0, 2], &[1, 2], &[0, 1, 2]]);
        let lamp = |&sensor| {
            let counts = only(sensor, sign * random.between(400, most));
            Lamp::steady(counts, random.between(0, 2000), 0)
        };
        sensors.iter().map(lamp).collect::<Vec<_>>().into_iter()
    };
    match kind {
        // Lamps come on, and stay on.
        0 => vec![lamp, any_lamp(random, 1600), any_lamp(random, 1600)],
        // A lamp comes and goes.
        1 => vec![repeating(random, lamp, 2000, 12_000)],
        // A lamp flickers.
        2 => vec![repeating(random, Lamp { fade_ms: 0, delays_ms: [0; 3], ..lamp }, 20, 600)],
        // Sunbeams drift over the sensors, each at its own pace.
        3 => on_each(random, 1, 3200)
            .map(|it| {
                let fade_ms = random.between(400, 3000);
                repeating(random, Lamp { fade_ms, ..it }, 2000, 12_000)
            })
            .collect(),
        // Lamps blink out of step.
        4 => on_each(random, 1, 3200).map(|it| repeating(random, it, 60, 3000)).collect(),
        // People pass, and shade one sensor after another.
        _ => {
            let (step_ms, period_ms) = (random.between(100, 900), random.between(4000, 9000));
            let shadow = Lamp::steady([-random.between(400, DARK); 3], 1000, lamp.fade_ms % 100);
            let (delays_ms, on_ms) = ([0, step_ms, 2 * step_ms], random.between(200, 1000));
            vec![Lamp { delays_ms, on_ms, period_ms, ..shadow }]
        }
    }
}

struct Booth {
    harness: Harness,
    app: App,
    sensors: [fake::Analog; 3],
    lamps: Vec<Lamp>,
    random: Random,
    now_ms: i32,
    input: Input,
    game: Game,
}

impl Booth {
    fn new(lamps: Vec<Lamp>, mut random: Random) -> Self {
        let sensors = <[fake::Analog; 3]>::default();
        let settings = settings::LightSensor { lit_above: 320, dark_below: 160 };
        let capsule = Sensors::new(sensors.clone().map(|it| Sensor::light(it, settings)));
        let setup = Setup::new(&Clock::default()).capsule(capsule);
        let harness = setup.apps(&["balloons"]).trust("balloons").boot();
        let input = Input { slider: random.pick(&SLIDERS), ..Input::default() };
        let game = Game::new([Balloon::new([600, 1250]); 3], 2, &input);
        let app = harness.app("balloons");
        Self { harness, app, sensors, lamps, random, now_ms: 0, input, game }
    }

    fn step(&mut self, laser: [i32; 3]) {
        self.now_ms += STEP_MS as i32;
        for (index, sensor) in self.sensors.iter().enumerate() {
            let room: i32 = self.lamps.iter().map(|it| it.counts_at(self.now_ms, index)).sum();
            let noise = self.random.between(-12, 12);
            sensor.set((DARK + room + laser[index] + noise).clamp(0, 4095) as u16);
        }
        self.harness.advance(STEP_MS);
        self.input.lights =
            [0, 1, 2].map(|index| match self.app.command(Driver::Sensors, READ, index, 0) {
                Ok(Reply::Three(value, counts, baseline)) => {
                    LightSensor { is_lit: value != 0, counts, baseline }
                }
                other => panic!("{other:?}"),
            });
        self.game.step(&self.input);
    }

    fn wait(&mut self, ms: u32) {
        (0..ms / STEP_MS).for_each(|_| self.step([0; 3]));
    }

    /// Plays one game, given what the laser adds to each sensor. Says how it ended and if it paid.
    fn play(&mut self, mut laser: impl FnMut(&Game) -> [i32; 3]) -> (Phase, bool) {
        self.game.step(&Input { is_beam_broken: true, ..self.input });
        while self.game.phase == Phase::Playing {
            self.step(laser(&self.game));
        }
        let ending = self.game.phase;
        self.wait(3100);
        (ending, self.game.is_dispensing())
    }
}

/// A hand that goes to the lower of the other two balloons at each turn, and takes a moment to sweep onto it.
fn any_player(random: &mut Random) -> impl FnMut(&Game) -> [i32; 3] + use<> {
    let turn_ms = STEP_MS as i32 * random.between(35, 75);
    let lamp = Lamp::steady([LASER; 3], random.between(0, 30), random.between(0, 30));
    let hand = Lamp { on_ms: turn_ms - lamp.from_ms, period_ms: turn_ms, ..lamp };
    let mut target = 0;
    move |game| {
        let now_ms = game.elapsed_ms as i32;
        if now_ms % turn_ms == 0 {
            target = (0..3)
                .filter(|&it| it != target)
                .max_by_key(|&it| game.balloons[it].position)
                .unwrap();
        }
        // At the top difficulty, one laser only just keeps up, so the hand must be perfect.
        only(target, if game.difficulty == 100 { LASER } else { hand.counts_at(now_ms, target) })
    }
}

#[test]
fn no_room_light_wins_a_game_or_a_prize() {
    for seed in 0..180 {
        let mut random = Random::new(seed);
        let mut booth = Booth::new(any_room(seed % 6, &mut random), random);
        booth.wait(5000);
        while booth.now_ms < 60_000 {
            let (ending, has_paid) = booth.play(|_| [0; 3]);
            assert!(ending != Phase::Won && !has_paid, "seed {seed}: {:?}", booth.lamps);
        }
    }
}

#[test]
fn an_honest_player_wins_while_the_rooms_light_changes() {
    for seed in 0..80 {
        let mut random = Random::new(seed);
        let lamp = any_lamp(&mut random, 2000);
        // Half of the lamps go out again, before the game or during it.
        let on_ms = if random.coin() { lamp.on_ms } else { random.between(3000, 40_000) };
        let (player, start_ms) = (any_player(&mut random), random.between(500, 30_000));
        let mut booth = Booth::new(vec![Lamp { on_ms, ..lamp }], random);
        booth.wait(start_ms as u32);
        assert_eq!(booth.play(player), (Phase::Won, true), "seed {seed}: {:?}", booth.lamps);
    }
}

#[test]
fn an_honest_player_wins_under_flickering_lights_or_a_lamp_that_blinks_on_one_sensor() {
    for seed in 0..12 {
        let mut random = Random::new(seed);
        let (counts, on_ms, period_ms) = match seed as usize % 4 {
            3 => ([400, 300, 200], 30, 70),
            sensor => (only(sensor, 800), 1000, 5300),
        };
        let lamp = Lamp { on_ms, period_ms, ..Lamp::steady(counts, 500, 0) };
        let player = any_player(&mut random);
        let mut booth = Booth::new(vec![lamp], random);
        booth.wait(5000);
        assert_eq!(booth.play(player), (Phase::Won, true), "seed {seed}");
    }
}
