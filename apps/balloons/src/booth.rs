//! Joins the rules to the booth's devices.

use tockade_sdk::devices::{
    Baselines, Buzzer, LightSensor, Servo, Sign, Slider, Strip, Switch, Travel,
};
use tockade_sdk::{Named, NoDisplay, Random, log};

use crate::{Balloon, Game, Input, Phase, Request};

tockade_sdk::devices! {
    struct Inputs {
        lights: [LightSensor; 3] = "light",
        slider: Slider,
        beam: Switch,
        travels: [Travel; 3] = "balloon",
    }
    struct Outputs {
        /// This goes first. Resting servos start in turn, and its time open is already running.
        prize: Servo,
        balloons: [Servo; 3] = "balloon",
        display: Sign,
        strip: Strip<1>,
        buzzer: Buzzer,
        baselines: Baselines = "light1",
    }
}

/// At the original's 1, one laser cannot win on the harder settings.
const DEFAULT_RISE_FACTOR: u32 = 2;

#[derive(Default)]
pub struct Booth {
    /// `None` until the first input has told how far the balloons travel.
    game: Option<Game>,
    request: Option<Request>,
    rise_factor: u32,
    start_in_test_mode: u32,
}

impl tockade_sdk::Game<NoDisplay, Inputs> for Booth {
    const SETTINGS: &[Named<Self>] = &[
        ("rise_factor", |booth| &mut booth.rise_factor),
        ("start_in_test_mode", |booth| &mut booth.start_in_test_mode),
    ];

    fn new(_: Random) -> Self {
        Self { rise_factor: DEFAULT_RISE_FACTOR, ..Self::default() }
    }

    fn update(&mut self, &tockade_sdk::Input { devices, key, .. }: &tockade_sdk::Input<Inputs>) {
        let Inputs { lights, slider, beam, travels, .. } = devices;
        let input = Input { lights, is_beam_broken: beam.held(), slider: slider.position, key };
        let Some(game) = &mut self.game else {
            let balloons = travels.map(|travel| Balloon::new([travel.min_us, travel.max_us]));
            let game = self.game.insert(Game::new(balloons, self.rise_factor, &input));
            if self.start_in_test_mode == 1 {
                game.enter(Phase::Testing);
            }
            return announce(game);
        };
        let phase = game.phase;
        self.request = game.step(&input);
        if game.phase != phase {
            announce(game);
        }
        self.request.into_iter().for_each(|request| answer(request, &devices, game));
    }

    fn set_outputs(&self, outputs: &mut Outputs) {
        let Some(game) = &self.game else { return };
        if game.is_dispensing() {
            outputs.prize = Servo::Degrees(0);
        }
        if self.request == Some(Request::RetakeBaselines) {
            outputs.baselines = Baselines::Retake;
        }
        outputs.balloons = game.balloons.map(|balloon| Servo::PulseNs(balloon.pulse_ns()));
        outputs.display = Sign::of(game.shown);
        outputs.strip = Strip([game.strip_colour()]);
        outputs.buzzer = Buzzer(game.tone());
    }

    fn is_at_title(&self) -> bool {
        self.game.as_ref().is_none_or(|game| game.phase != Phase::Playing)
    }

    fn is_abandoned(&self) -> bool {
        self.game.as_ref().is_some_and(Game::is_abandoned)
    }
}

fn announce(Game { phase, score, difficulty, .. }: &Game) {
    match phase {
        Phase::Waiting => log!("balloons: Waiting"),
        Phase::Playing => log!("balloons: Playing at difficulty {difficulty}"),
        Phase::Testing => log!("balloons: Testing, until x"),
        result => log!("balloons: {result:?} with {score} points"),
    }
}

fn answer(request: Request, inputs: &Inputs, game: &Game) {
    match request {
        Request::RetakeBaselines => {}
        Request::PrintBeam => log!("beam {}", u8::from(!inputs.beam.held())),
        Request::PrintSensors => {
            log!("slider {}", inputs.slider.counts);
            for (number, LightSensor { counts, baseline, .. }) in (1..).zip(inputs.lights) {
                log!("light{number} {counts}, baseline {baseline}");
            }
        }
        Request::PrintBalloons => {
            for (number, balloon) in (1..).zip(game.balloons) {
                let (Balloon { position, floor, ceiling, .. }, target) =
                    (balloon, balloon.target());
                log!(
                    "balloon{number} at {position}, target {target}, floor {floor}, ceiling {ceiling}"
                );
            }
        }
    }
}
