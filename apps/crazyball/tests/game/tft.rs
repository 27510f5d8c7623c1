//! The game at its full size: its picture, its keys, and the SDK's loop round it.

use std::cell::RefCell;
use std::rc::Rc;

use crazyball::CrazyBall;
use crazyball::rules::{Phase, Side, State, keys};
use tockade_capsules_extra::buzzer::Buzzer;
use tockade_hil::TonePin;
use tockade_platform::abi::driver::buzzer::TONE_NOW;
use tockade_platform::session::Session;
use tockade_platform::{Driver, screen};
use tockade_sdk::dial::Gesture;
use tockade_sdk::{
    Button, Canvas, Colour, Control, Easel, Game, Input, Pad, Random, Scene, Switches, Tone,
    WindowedGame, rgb,
};
use tockade_testbed::{Board, Config, Display, board};

use crate::{at, game, playing};

const WHITE: Colour = rgb(0xFFFFFF);
const RED: Colour = rgb(0xFF0000);
const BLUE: Colour = rgb(0x0000FF);
const OVER: Phase = Phase::Over { winner: Side::Upper };

fn scene(state: &State) -> Scene {
    Scene::of(&game(state.clone()))
}

fn after(phase: Phase, ms: u32) -> State {
    let mut state = at(phase);
    state.phase_ms = ms;
    state
}

fn words(state: &State) -> String {
    scene(state).texts().collect::<Vec<_>>().join("|")
}

fn whole(scene: &Scene) -> Vec<u16> {
    let mut pixels = vec![0; 480 * 800];
    scene.render(Scene::AREA, &mut pixels);
    pixels.iter_mut().for_each(|pixel| *pixel = u16::from_be(*pixel));
    pixels
}

fn press(keys: u8) -> Input {
    Switches { held: keys, pressed: keys }.into()
}

#[test]
fn the_title_gives_the_aim_and_every_control() {
    for state in [after(Phase::Welcome, 500), at(Phase::Difficulty)] {
        let words = words(&state);
        let wanted = ["Return the ball", "One miss ends", "KEY2, KEY0", "KEY_UP", "KEY1", "JoyPad"];
        assert!(wanted.iter().all(|it| words.contains(it)), "{words}");
    }
}

#[test]
fn each_page_has_its_words() {
    let welcome = "Welcome to mini Project!|This is the Final Lab.|Are you ready?|OK! Let's start.";
    assert_eq!(words(&after(Phase::Welcome, 480)), "");
    for (phase, ms, expected) in [
        (Phase::Welcome, 2000, welcome),
        (Phase::Difficulty, 0, "Please select the difficulty level:|Easy|Hard|"),
        (Phase::Direction(None), 0, "Press KEY0 for a random direction.|Or send 0 to 7 by USART."),
        (Phase::Direction(Some(2)), 0, "to the right.|The random number received is: 2"),
        (Phase::Opponent, 0, "Play with another user with JoyPad.|Play with CPU, using the keys."),
        (Phase::Opponent, 0, "KEY_UP and KEY1 choose.|Press KEY0 to enter."),
        (Phase::Countdown, 1000, "You are playing with another user with JoyPad.|3"),
        (OVER, 0, "Game Over|Upper Player Wins!|Death review"),
    ] {
        let words = words(&after(phase, ms));
        assert!(words.contains(expected), "{words}");
    }
    let mut state = at(Phase::Paused);
    (state.rally.scores, state.rally.bounces, state.rally.elapsed_ms) = ([12, 13], 456, 78_999);
    state.rally.boosted = true;
    assert_eq!(
        words(&state),
        "Acceleration.|Number of Bounces:|456|Upper Player Score:|13|Lower Player Score:|12|\
         Time:|78|You are in STOP mode|Press KEY1 to go on."
    );
}

#[test]
fn the_choice_is_on_blue_and_the_prompts_are_on_red() {
    for mut state in [at(Phase::Difficulty), at(Phase::Opponent)] {
        for (is_second, plates) in
            [(false, [RED, BLUE, WHITE, RED]), (true, [RED, WHITE, BLUE, RED])]
        {
            (state.hard, state.against_cpu) = (is_second, is_second);
            assert_eq!([238, 328, 398, 518].map(|y| scene(&state).get(240, y).unwrap()), plates);
        }
    }
}

#[test]
fn the_ball_has_five_colours_and_then_does_not_even_hide_the_figures() {
    let mut state = playing(0, false);
    for (bounces, colour) in (0..).zip([0xFF0000, 0xFFFF00, 0x0000FF, 0x00FF00, 0x000000]) {
        state.rally.bounces = bounces;
        let row = [229, 230, 250, 251].map(|x| scene(&state).get(x, 730).unwrap());
        assert_eq!(row, [WHITE, rgb(colour), rgb(colour), WHITE]);
    }
    state.rally.bounces = 5;
    let hidden = whole(&scene(&state));
    state.rally.x = 50;
    assert!(hidden == whole(&scene(&state)));
    let black: Vec<_> = (0..hidden.len()).filter(|&at| hidden[at] == 0).collect();
    let paddles = (0..5).chain(795..800).flat_map(|y| (200..280).map(move |x| y * 480 + x));
    assert!(paddles.eq(black));
}

#[test]
fn the_last_screens_discs_have_their_radii() {
    let scene = scene(&after(OVER, 6000));
    let rims = [(240, 0xFF0000), (180, 0xFFFF00), (120, 0x0000FF), (60, 0x00FF00)];
    for (radius, colour) in rims {
        assert_eq!(scene.get(240, 400 - radius), Some(rgb(colour)));
        assert_ne!(scene.get(240, 399 - radius), Some(rgb(colour)));
    }
}

#[test]
fn each_key_has_its_job_and_one_that_is_only_held_steers_but_does_no_more() {
    let mut game = game(playing(0, false));
    for (key, paddle) in [(keys::KEY0, 225), (keys::KEY2, 200), (keys::KEY_UP, 200)] {
        game.update(&press(key));
        assert_eq!(game.state.rally.paddles[0], paddle);
    }
    assert!(game.state.rally.boosted);
    let hold = |held| Input::from(Switches { held, pressed: 0 });
    (0..11).for_each(|_| game.update(&hold(keys::KEY2 | keys::KEY1)));
    assert_eq!((game.state.rally.paddles[0], game.state.phase), (150, Phase::Playing));
    game.update(&press(keys::KEY1));
    assert_eq!(game.state.phase, Phase::Paused);

    game.state = after(OVER, 2000);
    game.update(&hold(keys::KEY0));
    assert_eq!(game.state.phase, OVER);
}

#[test]
fn a_joypads_select_boosts_and_its_b_does_not() {
    for (button, boosts) in [(Button::Select, true), (Button::B, false)] {
        let mut game = game(playing(0, false));
        let joypad = Pad::default().fitted_with(&[Control::B, Control::Select]).pressing(button);
        game.update(&[Pad::default(), joypad].into());
        assert_eq!(game.state.rally.boosted, boosts);
    }
}

#[test]
fn a_joypads_up_boosts_whichever_way_it_is_steering() {
    for way in [-1, 0, 1] {
        let mut game = game(playing(0, false));
        let joypad = Pad::default().fitted_with(&[Control::X, Control::Y, Control::Select]);
        game.update(&[Pad::default(), joypad.pushing(way * Pad::FULL, -Pad::FULL)].into());
        assert!(game.state.rally.boosted);
        assert_eq!(game.state.rally.paddles[1], 200 + 4 * way);
    }
}

#[test]
fn after_every_step_of_a_game_the_windows_add_up_to_the_whole_picture() {
    let board = boot();
    screen::set_size(screen::TFT_SIZE).unwrap();
    // The kernel clears the glass in the first frame.
    (0..2).for_each(|_| _ = screen::pace(20_000).unwrap());
    let (mut game, mut easel) = (CrazyBall::new(Random::new(3)), Box::<Easel>::default());
    let (mut random, mut most_in_play, mut phases) = (Random::new(4), 0, Vec::new());
    while !matches!((game.state.phase, game.state.phase_ms), (Phase::Over { .. }, 6500..)) {
        let (before, rally) = (game.state.phase, &game.state.rally);
        let chase = if rally.off_centre(Side::Lower) > 0 { keys::KEY0 } else { keys::KEY2 };
        let key = match (before, random.between(0, 99)) {
            (Phase::Over { .. }, _) => 0,
            (Phase::Playing, 0) | (Phase::Paused, ..20) => keys::KEY1,
            (Phase::Playing, 1..5) if rally.bounces >= 7 => keys::KEY_UP,
            (Phase::Playing, ..50) if rally.bounces < 8 => chase,
            (Phase::Difficulty | Phase::Opponent, ..50) => keys::KEY1,
            (Phase::Difficulty | Phase::Direction(_) | Phase::Opponent, ..55) => keys::KEY0,
            _ => 0,
        };
        game.update(&press(key));
        easel.paint(WHITE, |scene| game.list(scene)).unwrap();
        screen::pace(20_000).unwrap();
        assert!(board.tft().chip.borrow().memory == whole(&Scene::of(&game)), "{:?}", game.state);
        let frame = *board.tft_frames().last().unwrap();
        assert_eq!(frame.rewritten, 0);
        if [before, game.state.phase] == [Phase::Playing; 2] {
            most_in_play = most_in_play.max(frame.written);
        }
        phases.push(game.state.phase);
        assert!(phases.len() < 5000);
    }
    assert!(game.state.rally.bounces >= 8 && phases.contains(&Phase::Paused), "{:?}", game.state);
    assert!(most_in_play < 4000, "{most_in_play}");
}

/// What a test does to the board after each update.
type Script = Box<dyn FnMut(&mut State, &Board)>;

thread_local!(static SCRIPT: RefCell<Option<Script>> = const { RefCell::new(None) });

struct Scripted(CrazyBall);

impl Game for Scripted {
    const HIGH_SCORES: bool = true;

    fn new(random: Random) -> Self {
        Self(CrazyBall::new(random))
    }

    fn update(&mut self, input: &Input) {
        self.0.update(input);
        SCRIPT.with_borrow_mut(|it| it.as_mut().unwrap()(&mut self.0.state, &board()));
    }

    fn draw(&self, _: &mut Canvas) {}

    fn final_scores(&self) -> [Option<u32>; 2] {
        self.0.final_scores()
    }

    fn is_at_title(&self) -> bool {
        self.0.is_at_title()
    }
}

impl WindowedGame for Scripted {
    const PAPER: Colour = CrazyBall::PAPER;
    const SWITCHES: &[(&str, Gesture)] = CrazyBall::SWITCHES;

    fn list(&self, scene: &mut Scene) {
        self.0.list(scene);
    }

    fn tone(&self) -> Option<Tone> {
        self.0.tone()
    }
}

struct Unconnected;

impl TonePin for Unconnected {
    fn play(&mut self, _: u32, _: u32) {}

    fn silence(&mut self) {}
}

fn boot() -> Rc<Board> {
    let session = Session { is_demo: false, has_launcher: true, idle_s: 30 };
    let buttons = &["key_up", "key2", "key1", "key0"];
    Config { display: Display::Tft, buttons, session, ..Config::default() }
        .boot_with(|setup| setup.capsule(Buzzer::new(Unconnected)))
}

/// Runs the SDK's loop until the visit is over, or the script ends the game.
fn run(script: impl FnMut(&mut State, &Board) + 'static) {
    SCRIPT.set(Some(Box::new(script)));
    let _ = tockade_sdk::run_windowed::<Scripted>(&mut Box::default());
}

/// The first frame does not count, since the kernel clears the glass in it.
fn has_flickered(board: &Board) -> bool {
    board.tft_frames()[1..].iter().any(|frame| frame.rewritten > 0)
}

#[test]
fn a_game_that_is_walked_away_from_is_audited_and_its_bounces_were_clicks() {
    let board = boot();
    run(|state, board| match state.phase {
        Phase::Difficulty | Phase::Opponent if state.phase_ms == 100 => board.tap("key0"),
        Phase::Direction(None) if state.phase_ms == 100 => board.serial().type_in("0"),
        Phase::Playing if state.rally.bounces == 2 => board.tap("key1"),
        _ => {}
    });
    assert_eq!(board.plays(), (1, 1));
    assert_eq!(board.commands(Driver::Buzzer), [[TONE_NOW, 2000, 5]; 2]);
    assert_eq!(board.tft().chip.borrow().memory[290 * 480 + 70], 0, "the countdown's box is black");
    assert!(!has_flickered(&board));
}

#[test]
fn a_display_that_has_lost_its_picture_is_painted_whole_again() {
    let board = boot();
    run(|state, board| match (state.phase, state.phase_ms) {
        (Phase::Difficulty, 100) => board.tft().chip.borrow_mut().lose_power(),
        (Phase::Difficulty, 1000) => board.end_game(),
        _ => {}
    });
    assert!(board.tft().chip.borrow().memory == whole(&scene(&at(Phase::Difficulty))));
}

#[test]
fn a_score_against_the_cpu_is_kept_though_nobody_signs_it() {
    let board = boot();
    run(|state, _| {
        if state.phase == Phase::Welcome {
            (state.phase, state.against_cpu, state.rally.scores) = (OVER, true, [7, 8]);
        }
    });
    assert_eq!(board.stored(b"scores").unwrap()[1..8], *b"---\x07\0\0\0");
    assert!(!has_flickered(&board));
}

#[test]
fn the_key_that_clears_the_high_scores_does_not_confirm_the_menu_behind_them() {
    let board = boot();
    board.preload(b"scores", &[&b"\x01OLD\x07\0\0\0"[..], &[0; 28]].concat()).unwrap();
    run(|state, board| {
        assert!(matches!(state.phase, Phase::Welcome | Phase::Difficulty), "{:?}", state.phase);
        if state.phase_ms == 5000 {
            board.tap("key0");
        }
    });
    assert!(!has_flickered(&board));
}
