//! The laser balloons as an app: reads the sensors, steps the rules and passes on what changed.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![forbid(unsafe_code)]

use balloons::{Balloon, Game, Input, Phase, Request, STEP_MS};
use tockade_platform::exhibit::{self, Metronome, Sensor, Servo, Switch};
use tockade_platform::session::Heart;
use tockade_platform::{ErrorCode, console, println, stored};
use tockade_sdk::Marquee;

tockade_platform::main!(play, stack_bytes = 4096);

/// At the original's 1, one laser cannot win on the harder settings.
const DEFAULT_RISE_FACTOR: u32 = 2;

fn play() -> Result<(), ErrorCode> {
    let booth = Booth::find()?;
    let [first, second, third] = booth.balloons.map(|servo| servo.travel_us().map(Balloon::new));
    let rise_factor = exhibit::setting("rise_factor").unwrap_or(DEFAULT_RISE_FACTOR);
    let mut game = Game::new([first?, second?, third?], rise_factor, &booth.sense(None)?);
    if exhibit::setting("start_in_test_mode") == Some(1) {
        game.enter(Phase::Testing);
    }
    booth.show(None, &game)?;

    let mut metronome = Metronome::start(STEP_MS)?;
    let mut heart = Heart::default();
    console::with_keys(|keys| {
        loop {
            let before = metronome.wait()?.then(|| game.clone());
            let phase = game.phase;
            let request = game.step(&booth.sense(keys.poll())?);
            match game.phase {
                _ if game.phase == phase => {}
                Phase::Playing => stored::count_play(),
                _ if game.is_abandoned() => stored::count_abandoned(),
                _ => {}
            }
            booth.show(before.as_ref(), &game)?;
            request.map_or(Ok(()), |request| booth.answer(request, &game))?;
            heart.advance(STEP_MS);
        }
    })
}

struct Booth {
    balloons: [Servo; 3],
    prize: Servo,
    lights: [Sensor; 3],
    slider: Sensor,
    beam: Switch,
}

impl Booth {
    fn find() -> Result<Self, ErrorCode> {
        Ok(Self {
            balloons: Servo::find_all(["balloon1", "balloon2", "balloon3"])?,
            prize: Servo::find("prize")?,
            lights: Sensor::find_all(["light1", "light2", "light3"])?,
            slider: Sensor::find("slider")?,
            beam: Switch::find("beam")?,
        })
    }

    fn sense(&self, key: Option<u8>) -> Result<Input, ErrorCode> {
        let [first, second, third] = self.lights.map(Sensor::read);
        let (is_beam_broken, slider) = (self.beam.is_down()?, self.slider.read()?.value);
        Ok(Input { lights: [first?, second?, third?], is_beam_broken, slider, key })
    }

    fn show(&self, before: Option<&Game>, game: &Game) -> Result<(), ErrorCode> {
        // The gate goes first. Resting servos start in turn, and its time open is already running.
        match changed(before, game, Game::is_dispensing) {
            // The gate opens at the short end of its travel, to which the kernel brings this.
            Some(true) => self.prize.set_pulse_ns(0)?,
            Some(false) => self.prize.park()?,
            None => {}
        }
        for (index, servo) in self.balloons.iter().enumerate() {
            if let Some(width_ns) = changed(before, game, |it| it.balloons[index].pulse_ns()) {
                servo.set_pulse_ns(width_ns)?;
            }
        }
        changed(before, game, |it| it.shown).map_or(Ok(()), Marquee::show)?;
        changed(before, game, Game::strip_colour).map_or(Ok(()), exhibit::fill_strip)?;
        if let Some(tone) = game.tone() {
            tone.play();
        }

        let Game { score, difficulty, .. } = game;
        match changed(before, game, |it| it.phase) {
            Some(Phase::Waiting) => println!("balloons: Waiting"),
            Some(Phase::Playing) => println!("balloons: Playing at difficulty {difficulty}"),
            Some(Phase::Testing) => println!("balloons: Testing, until x"),
            Some(result) => println!("balloons: {result:?} with {score} points"),
            None => {}
        }
        Ok(())
    }

    fn answer(&self, request: Request, game: &Game) -> Result<(), ErrorCode> {
        match request {
            Request::RetakeBaselines => Sensor::retake_baselines()?,
            Request::PrintBeam => println!("beam {}", u8::from(!self.beam.is_down()?)),
            Request::PrintSensors => {
                println!("slider {}", self.slider.read()?.counts);
                for (number, light) in (1..).zip(self.lights) {
                    let reading = light.read()?;
                    println!("light{number} {}, baseline {}", reading.counts, reading.baseline);
                }
            }
            Request::PrintBalloons => {
                for (number, balloon) in (1..).zip(game.balloons) {
                    let (Balloon { position, floor, ceiling, .. }, target) =
                        (balloon, balloon.target());
                    println!(
                        "balloon{number} at {position}, target {target}, floor {floor}, ceiling {ceiling}"
                    );
                }
            }
        }
        Ok(())
    }
}

/// Some part of the game, if it is not as it was.
fn changed<T: PartialEq>(
    before: Option<&Game>,
    game: &Game,
    part: impl Fn(&Game) -> T,
) -> Option<T> {
    Some(part(game)).filter(|now| before.map(&part).as_ref() != Some(now))
}
