//! The rules of the laser balloons.

use balloons::{Balloon, Game, Input, Phase, Request, Shown};
use tockade_sdk::STEP_MS;
use tockade_sdk::devices::LightSensor;

const EASIEST: u32 = 0;
const MIDDLE: u32 = 2048;
const HARDEST: u32 = 4095;

struct Booth {
    game: Game,
    input: Input,
}

impl Booth {
    fn new(slider: u32) -> Self {
        Self::rising_at(2, slider)
    }

    fn rising_at(rise_factor: u32, slider: u32) -> Self {
        let input = Input { slider, lights: lit([false; 3]), ..Input::default() };
        Self { game: Game::new([Balloon::new([600, 1250]); 3], rise_factor, &input), input }
    }

    fn waved(mut self) -> Self {
        self.game.step(&Input { is_beam_broken: true, ..self.input });
        self
    }

    fn run(&mut self, ms: u32) {
        for _ in 0..ms / STEP_MS {
            self.game.step(&self.input);
        }
    }

    fn press(&mut self, key: u8) -> Option<Request> {
        self.game.step(&Input { key: Some(key), ..self.input })
    }

    /// Gives how the game ended, when, and the score.
    fn play(&mut self, aim: impl Fn(&Game) -> Option<usize>) -> (Phase, u32, u32) {
        let mut elapsed_ms = 0;
        while self.game.phase == Phase::Playing {
            self.input.lights = lit([0, 1, 2].map(|index| aim(&self.game) == Some(index)));
            self.run(STEP_MS);
            elapsed_ms += STEP_MS;
        }
        self.input.lights = lit([false; 3]);
        (self.game.phase, elapsed_ms, self.game.score)
    }

    fn positions(&self) -> [u32; 3] {
        self.game.balloons.map(|balloon| balloon.position)
    }
}

fn lit(which: [bool; 3]) -> [LightSensor; 3] {
    which.map(|is_lit| LightSensor {
        is_lit,
        counts: 800 + 1600 * u32::from(is_lit),
        baseline: 800,
    })
}

/// Half a second on each of two balloons, and then nothing.
fn two_hits(game: &Game) -> Option<usize> {
    [None, Some(2), None, Some(0)].get(game.elapsed_ms as usize / 500).copied().flatten()
}

fn each_in_turn(game: &Game) -> Option<usize> {
    Some(game.elapsed_ms as usize / 1000 % 3)
}

#[test]
fn with_no_laser_it_is_lost_or_goes_idle() {
    assert_eq!(Booth::new(HARDEST).waved().play(|_| None), (Phase::Lost, 8200, 18));
    assert_eq!(Booth::new(MIDDLE).waved().play(|_| None), (Phase::Lost, 13_600, 30));
    assert_eq!(Booth::new(EASIEST).waved().play(|_| None), (Phase::Idle, 20_000, 60));
}

#[test]
fn a_game_is_abandoned_if_it_goes_idle_or_is_lost_with_no_laser() {
    let ending = |slider, aim: fn(&Game) -> Option<usize>| {
        let mut booth = Booth::new(slider).waved();
        assert!(!booth.game.is_abandoned());
        (booth.play(aim).0, booth.game.is_abandoned())
    };
    assert_eq!(ending(EASIEST, |_| None), (Phase::Idle, true));
    assert_eq!(ending(HARDEST, |_| None), (Phase::Lost, true));
    assert_eq!(ending(HARDEST, |_| Some(0)), (Phase::Lost, true));
    assert_eq!(ending(HARDEST, two_hits), (Phase::Lost, false));
    assert_eq!(ending(HARDEST, each_in_turn), (Phase::Won, false));
}

#[test]
fn one_laser_wins_with_all_sixty_ticks_on_every_setting_but_not_at_the_originals_speed() {
    for slider in (0..4096).step_by(37).chain([HARDEST]) {
        assert_eq!(Booth::new(slider).waved().play(each_in_turn), (Phase::Won, 60_000, 180));
    }
    assert_eq!(Booth::rising_at(1, HARDEST).waved().play(each_in_turn).0, Phase::Lost);
}

#[test]
fn balloons_move_a_step_every_tenth_of_a_second_and_stay_in_their_travel() {
    for (slider, step) in [(EASIEST, 5), (MIDDLE, 12), (HARDEST, 20)] {
        let mut booth = Booth::new(slider).waved();
        booth.run(380);
        assert_eq!(booth.positions(), [1500 + 3 * step; 3]);
        booth.input.lights = lit([false, true, false]);
        booth.run(STEP_MS);
        assert_eq!(booth.positions(), [1500 + 4 * step, 1500 + step, 1500 + 4 * step]);
        booth.run(100);
        assert_eq!(booth.game.balloons[1].pulse_ns(), 600_000);
    }
    let mut booth = Booth::new(HARDEST).waved();
    booth.play(|_| None);
    assert_eq!(booth.game.balloons[0].pulse_ns(), 1_250_000);
}

#[test]
fn a_balloon_is_safe_down_to_a_quarter_above_its_own_floor() {
    for (travel_us, line) in [([600, 1250], 2719), ([800, 1600], 3500)] {
        let at = |position| Balloon { position, ..Balloon::new(travel_us) };
        assert!(at(line).is_safe() && !at(line + 1).is_safe());
    }
}

#[test]
fn a_crash_comes_before_the_tick_of_the_same_instant() {
    let mut booth = Booth::new(HARDEST).waved();
    booth.game.balloons[0].position = 3125 - 200;
    assert_eq!(booth.play(|_| None), (Phase::Lost, 1000, 0));
}

#[test]
fn a_laser_held_from_before_the_start_lifts_and_is_not_idleness() {
    let mut booth = Booth::new(EASIEST);
    booth.input.lights = lit([true, false, false]);
    let mut booth = booth.waved();
    assert_eq!(booth.play(|_| Some(0)).0, Phase::Lost);
    assert_eq!(booth.positions(), [1500, 3125, 3125]);

    let (phase, elapsed_ms, _) =
        Booth::new(EASIEST).waved().play(|game| (game.elapsed_ms < 5000).then_some(0));
    assert_eq!((phase, elapsed_ms), (Phase::Idle, 25_000));
}

#[test]
fn the_display_counts_down_and_then_holds_the_result_for_three_seconds() {
    let mut booth = Booth::new(HARDEST).waved();
    for (ms, text) in [
        (980, "60"),
        (20, "59"),
        (7180, "52"),
        (20, "SC:18"),
        (1180, "SC:18"),
        (20, "YOU LOSE"),
        (1780, "YOU LOSE"),
        (20, "WELCOME"),
    ] {
        booth.run(ms);
        assert_eq!(booth.game.shown.to_string(), text);
    }
    assert_eq!((booth.game.phase, booth.positions()), (Phase::Waiting, [1500; 3]));

    let mut booth = Booth::new(EASIEST).waved();
    booth.run(22_980);
    assert_eq!(
        (booth.game.phase, booth.game.shown, booth.game.score),
        (Phase::Idle, Shown::Number(40), 60)
    );
}

#[test]
fn a_prize_takes_a_win_or_a_loss_in_which_the_laser_moved() {
    let one_balloon: fn(&Game) -> Option<usize> = |game| two_hits(game).map(|_| 1);
    let cases = [
        (HARDEST, each_in_turn as fn(&Game) -> _, true),
        (HARDEST, two_hits, true),
        (HARDEST, one_balloon, false),
        (HARDEST, |_| None, false),
        (EASIEST, two_hits, false),
    ];
    for (slider, aim, has_prize) in cases {
        let mut booth = Booth::new(slider).waved();
        booth.play(aim);
        for (ms, is_dispensing) in [(2980, false), (20, has_prize), (480, has_prize), (20, false)] {
            booth.run(ms);
            assert_eq!(booth.game.is_dispensing(), is_dispensing);
        }
    }
}

#[test]
fn the_slider_counts_from_boot_and_only_while_waiting() {
    let mut booth = Booth::new(HARDEST);
    booth.run(STEP_MS);
    assert_eq!(
        (booth.game.difficulty, booth.game.shown, booth.game.strip_colour()),
        (100, Shown::Welcome, 0x140000)
    );
    booth.input.slider = MIDDLE;
    booth.run(STEP_MS);
    assert_eq!((booth.game.shown, booth.game.strip_colour()), (Shown::Number(50), 0x0A0A00));

    let mut booth = booth.waved();
    booth.input.slider = EASIEST;
    booth.run(13_580);
    assert_eq!(booth.game.strip_colour(), 0x0A0A00);
    assert_eq!(booth.play(|_| None), (Phase::Lost, 20, 30));
    booth.run(3100);
    assert_eq!(
        (booth.game.difficulty, booth.game.shown, booth.game.strip_colour()),
        (1, Shown::Welcome, 0x000800)
    );
}

#[test]
fn only_the_beam_breaking_starts_a_game() {
    let input = Input { is_beam_broken: true, slider: HARDEST, ..Input::default() };
    let mut booth = Booth { game: Game::new([Balloon::new([600, 1250]); 3], 2, &input), input };
    booth.run(100);
    assert_eq!(booth.game.phase, Phase::Waiting);
    booth.game.step(&Input { is_beam_broken: false, ..input });
    booth.run(10 + 8200 + 3000 + 100);
    assert_eq!((booth.game.phase, booth.game.score), (Phase::Waiting, 18));
}

#[test]
fn in_test_mode_balloons_move_by_key_and_never_crash() {
    let mut booth = Booth::new(HARDEST);
    for key in *b"Tqwe" {
        booth.press(key);
    }
    booth.run(9000);
    assert_eq!((booth.game.phase, booth.positions()), (Phase::Testing, [3125; 3]));
    for (key, positions) in
        [(b'9', [3125, 1500, 3125]), (b'f', [3125, 1500, 1500]), (b'8', [1500; 3])]
    {
        booth.press(key);
        booth.run(4200);
        assert_eq!(booth.positions(), positions);
    }
    for (key, phase) in [(b'm', Phase::Testing), (b'3', Phase::Testing), (b'x', Phase::Waiting)] {
        booth.press(b'q');
        booth.run(500);
        booth.press(key);
        assert_eq!((booth.game.phase, booth.positions()), (phase, [1500; 3]));
    }
}

#[test]
fn test_mode_has_its_own_keys_and_ends_by_itself() {
    use Request::*;
    let mut booth = Booth::new(HARDEST);
    assert_eq!(
        (booth.press(b'g'), booth.press(b'1'), booth.game.is_dispensing()),
        (None, None, false)
    );
    booth.input.slider = EASIEST;
    booth.run(STEP_MS);
    booth.press(b't');
    assert_eq!(
        b"12ad".map(|key| booth.press(key).unwrap()),
        [RetakeBaselines, PrintBeam, PrintSensors, PrintBalloons]
    );
    booth.press(b'l');
    booth.press(b'g');
    assert_eq!((booth.game.shown, booth.game.is_dispensing()), (Shown::Welcome, true));
    let mut booth = booth.waved();
    booth.run(299_000);
    assert_eq!(booth.game.phase, Phase::Testing);
    booth.run(1100);
    assert_eq!(booth.game.phase, Phase::Waiting);

    let mut booth = booth.waved();
    booth.press(b't');
    assert_eq!(booth.game.phase, Phase::Playing);
}

#[test]
fn at_most_one_balloon_rises_however_many_sensors_are_lit() {
    let mut booth = Booth::new(HARDEST).waved();
    for (which, rising) in [
        ([true, true, false], [false, false, false]),
        ([false, false, false], [false, false, false]),
        ([true, false, false], [true, false, false]),
        ([true, false, true], [false, false, true]),
    ] {
        booth.input.lights = lit(which);
        booth.run(500);
        assert_eq!(booth.game.balloons.map(|it| it.is_rising), rising, "{which:?}");
    }
}

#[test]
fn a_win_and_a_loss_differ_on_the_display_the_strip_and_the_buzzer() {
    let [win, loss] = [each_in_turn, two_hits].map(|aim| {
        let mut booth = Booth::new(HARDEST).waved();
        booth.play(aim);
        let mut result = Vec::new();
        while booth.game.phase != Phase::Waiting {
            result.push(booth.game.clone());
            booth.run(STEP_MS);
        }
        result
    });
    let verdict = |result: &[Game]| result.last().unwrap().shown.to_string();
    assert_eq!([verdict(&win), verdict(&loss)], ["YOU WIN!", "YOU LOSE"]);

    let is_red_or_dark = |game: &Game| game.strip_colour() & 0xFFFF == 0;
    assert!(loss.iter().all(is_red_or_dark) && !win.iter().any(is_red_or_dark));

    let tune = |result: &[Game]| -> Vec<u32> {
        result.iter().filter_map(|game| Some(game.tone()?.hz)).collect()
    };
    assert_eq!(tune(&win), [1047, 1319, 1568, 2093, 1568, 2093]);
    assert_eq!(tune(&loss), [392, 370, 349, 330]);
}
