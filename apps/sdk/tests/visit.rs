//! What the SDK does round a game: demos, the idle countdown, the way to the menu, sound and scores.

use std::cell::RefCell;
use std::rc::Rc;

use tockade_platform::abi::driver::session::REST;
use tockade_platform::abi::driver::sound::{
    IS_SPEAKING, PLAY_EFFECT, PLAY_MUSIC, PLAY_VOICE, STOP_MUSIC, STOP_VOICE,
};
use tockade_platform::gamepad::{A, Reading, START, STICK_X, TILT};
use tockade_platform::session::Session;
use tockade_platform::{Driver, ErrorCode};
use tockade_sdk::{Button, Canvas, Game, Input, Pad, Random, Sound};
use tockade_testbed::{Board, Config, board};

const ALONE: Session = Session { is_demo: false, has_launcher: false, idle_s: 4 };
const LAUNCHED: Session = Session { has_launcher: true, ..ALONE };
const DEMO: Session = Session { is_demo: true, ..LAUNCHED };
const TEST_MS: u64 = 10_000;

/// What the visitor is doing at a time in milliseconds.
type Hands = fn(u64) -> Reading;

struct Record {
    hands: Hands,
    /// When each game was made, in milliseconds.
    starts: Vec<u64>,
    inputs: Vec<Input>,
}

thread_local!(static RECORD: RefCell<Option<Record>> = const { RefCell::new(None) });

fn record<T>(action: impl FnOnce(&mut Record) -> T) -> T {
    RECORD.with_borrow_mut(|record| action(record.as_mut().unwrap()))
}

/// Draws nothing. Each press of A scores a point and a coin; at the second, it is back at its title,
/// from which Start begins a new play.
struct Probe {
    score: u32,
    has_scored: bool,
}

impl Game for Probe {
    const DEMO: Option<fn(&mut Self) -> Input> = Some(|_| Pad::AT_REST.pressing(Button::A).into());

    fn new(_: Random) -> Self {
        record(|record| record.starts.push(board().now_ms()));
        Self { score: 0, has_scored: false }
    }

    fn update(&mut self, input: &Input) {
        self.has_scored = input.pads[0].pressed(Button::A);
        self.score += u32::from(self.has_scored);
        if self.is_at_title() && input.pads[0].pressed(Button::Start) {
            self.score = 0;
        }
        let hands = record(|record| {
            record.inputs.push(*input);
            record.hands
        });
        let board = board();
        board.pad(0).set(hands(board.now_ms() + 20));
        if board.now_ms() >= TEST_MS {
            board.end_game();
        }
    }

    fn draw(&self, _: &mut Canvas) {}

    fn music(&self) -> Option<Sound> {
        (self.score == 1).then_some(Sound::ACTION_MUSIC)
    }

    fn effect(&self) -> Option<Sound> {
        self.has_scored.then_some(Sound::COIN.lasting_ms(250))
    }

    fn scores(&self) -> Option<[u32; 2]> {
        Some([self.score, 7])
    }

    fn is_at_title(&self) -> bool {
        self.score == 2
    }
}

struct Outcome {
    /// When the game exited, if it did.
    exit_ms: Option<u64>,
    starts: Vec<u64>,
    inputs: Vec<Input>,
    board: Rc<Board>,
}

impl Outcome {
    /// The first and last times at which the SDK drew over the game.
    fn overlay_ms(&self) -> Option<(u64, u64)> {
        let frames = self.board.frames();
        let frames = (0..).step_by(20).zip(frames.iter());
        let mut lit = frames.filter(|(_, frame)| frame.iter().any(|&byte| byte != 0));
        lit.next().map(|(first, _)| (first, lit.last().map_or(first, |(last, _)| last)))
    }
}

fn run(session: Session, hands: Hands) -> Outcome {
    play(Config { session, pad: hands(20), ..Config::default() }.boot(), hands)
}

fn play(board: Rc<Board>, hands: Hands) -> Outcome {
    board.pad(0).set(hands(20));
    RECORD.set(Some(Record { hands, starts: Vec::new(), inputs: Vec::new() }));
    let ending = tockade_sdk::run::<Probe, _, _, _>(&mut Canvas::default());
    assert!(matches!(ending, Ok(()) | Err(ErrorCode::NoDevice)), "{ending:?}");
    let Record { starts, inputs, .. } = RECORD.take().unwrap();
    Outcome { exit_ms: ending.ok().map(|()| board.now_ms()), starts, inputs, board }
}

fn nobody(_: u64) -> Reading {
    Reading::default()
}

fn stick(x: i16) -> Reading {
    Reading { x, fitted: STICK_X, ..Reading::default() }
}

/// A button that is down for each of these spans.
fn button(bit: u8, spans: &[(u64, u64)], ms: u64) -> Reading {
    let held = spans.iter().any(|&(from, to)| (from..to).contains(&ms));
    let pressed = spans.iter().any(|&(from, _)| from == ms);
    Reading { held: bit * u8::from(held), pressed: bit * u8::from(pressed), ..Reading::default() }
}

#[test]
fn an_abandoned_game_counts_down_and_exits_to_the_launcher() {
    let outcome = run(LAUNCHED, nobody);
    assert_eq!((outcome.overlay_ms(), outcome.exit_ms), (Some((2000, 3980)), Some(4000)));
}

#[test]
fn the_countdown_is_ten_seconds_at_most() {
    let outcome = run(Session { idle_s: 19, ..LAUNCHED }, nobody);
    assert_eq!(outcome.overlay_ms().unwrap().0, 9500);
    assert_eq!(run(Session { idle_s: 21, ..LAUNCHED }, nobody).overlay_ms(), None);
}

#[test]
fn any_input_cancels_the_countdown() {
    let press: Hands = |ms| button(A, &[(3000, 3100)], ms);
    let push: Hands = |ms| stick(if ms < 3000 { 0 } else { 400 });
    let pull: Hands = |ms| Reading { y: if ms < 3000 { 0 } else { -400 }, ..stick(0) };
    assert_eq!(run(LAUNCHED, press).exit_ms, Some(7000));
    for hands in [push, pull] {
        // The gamepad capsule reports the move again, once its second look has confirmed it.
        assert_eq!(run(LAUNCHED, hands).exit_ms, Some(7060));
    }
    let typing: Hands = |ms| {
        board().type_in(if ms == 3000 { "x" } else { "" });
        nobody(ms)
    };
    assert_eq!(
        play(Config { session: LAUNCHED, ..Config::default() }.boot(), typing).exit_ms,
        Some(7000)
    );
}

#[test]
fn a_button_that_belongs_to_no_pad_is_input_too() {
    let every_three_seconds: Hands = |ms| {
        if ms % 3000 == 0 {
            board().tap("bell");
        }
        nobody(ms)
    };
    for (session, exit_ms) in [(LAUNCHED, None), (DEMO, Some(3000))] {
        let board = Config { session, buttons: &["bell"], ..Config::default() }.boot();
        assert_eq!(play(board, every_three_seconds).exit_ms, exit_ms);
    }
}

#[test]
fn a_control_that_nobody_is_working_does_not_hold_off_the_countdown() {
    let stuck_button: Hands = |ms| button(A, &[(0, TEST_MS)], ms);
    let stuck_stick: Hands = |_| stick(2047);
    let on_a_table: Hands = |ms| Reading { fitted: TILT, ..stick(450 + (ms % 140) as i16) };
    let barely_in_reach: Hands = |ms| match ms % 1000 {
        ..500 => Reading { held: A, pressed: u8::from(ms % 1000 == 0) * A, ..stick(900) },
        _ => Reading { lost: 1, ..stick(0) },
    };
    for hands in [stuck_button, stuck_stick, on_a_table, barely_in_reach] {
        assert_eq!(run(LAUNCHED, hands).exit_ms, Some(4000));
    }
}

#[test]
fn even_slow_and_gentle_play_never_sees_a_countdown() {
    let outcome = run(LAUNCHED, |ms| stick(((ms % 4000) as i16 - 2000).abs() / 4));
    assert_eq!((outcome.overlay_ms(), outcome.exit_ms), (None, None));
}

#[test]
fn no_idle_time_means_no_countdown_and_nor_does_a_huge_one() {
    for idle_s in [0, u32::MAX] {
        let outcome = run(Session { idle_s, ..LAUNCHED }, nobody);
        assert_eq!((outcome.overlay_ms(), outcome.exit_ms), (None, None));
    }
}

#[test]
fn with_no_launcher_an_abandoned_game_starts_afresh_once_and_its_music_stops() {
    let outcome = run(ALONE, |ms| button(A, &[(1000, 1100)], ms));
    assert_eq!((outcome.overlay_ms(), outcome.exit_ms), (Some((3000, 4980)), None));
    let rests_ms = outcome.board.times_ms(Driver::Session, REST);
    assert_eq!((outcome.starts, rests_ms), (vec![0, 5000], vec![5000]));
    assert_eq!(outcome.board.commands(Driver::Sound).last(), Some(&[STOP_MUSIC, 0, 0]));
}

#[test]
fn a_title_has_a_countdown_only_if_there_is_a_launcher_to_go_to() {
    let back_to_title: Hands = |ms| button(A, &[(500, 600), (1000, 1100)], ms);
    assert_eq!(run(ALONE, back_to_title).overlay_ms(), None);
    assert_eq!(run(LAUNCHED, back_to_title).exit_ms, Some(5000));
}

#[test]
fn holding_start_leaves_for_the_menu_if_there_is_one() {
    let never_idle = |session| Session { idle_s: 0, ..session };
    let hold: Hands = |ms| button(START, &[(1000, 4000)], ms);
    let outcome = run(never_idle(LAUNCHED), hold);
    assert_eq!((outcome.overlay_ms(), outcome.exit_ms), (Some((1500, 2980)), Some(3000)));
    assert_eq!(run(never_idle(ALONE), hold).starts, [0]);

    let second_thoughts: Hands = |ms| button(START, &[(1000, 2900), (2940, 4800)], ms);
    let stuck: Hands = |ms| button(START, &[(0, TEST_MS)], ms);
    for hands in [second_thoughts, stuck] {
        assert_eq!(run(never_idle(LAUNCHED), hands).exit_ms, None);
    }
}

/// One play, which is back at the title after a second, and then `reading`.
fn after_a_play(ms: u64, reading: Reading) -> Reading {
    let fitted = reading.fitted;
    if ms < 1500 {
        Reading { fitted, ..button(A, &[(500, 600), (1000, 1100)], ms) }
    } else {
        reading
    }
}

#[test]
fn leaving_from_a_title_is_no_play_though_start_begins_one() {
    let audits = |hands| {
        let Outcome { exit_ms, board, .. } = run(Session { idle_s: 0, ..LAUNCHED }, hands);
        (exit_ms, board.plays())
    };
    let leaves: Hands = |ms| after_a_play(ms, button(START, &[(2000, 5000)], ms));
    let stays: Hands = |ms| after_a_play(ms, button(START, &[(2000, 3900)], ms));
    let quits: Hands = |ms| after_a_play(ms, button(START, &[(2000, 2100), (3000, 6000)], ms));
    assert_eq!(audits(leaves), (Some(4000), (1, 0)));
    assert_eq!(audits(stays), (None, (2, 0)));
    assert_eq!(audits(quits), (Some(5000), (2, 1)));
}

#[test]
fn a_pad_with_no_start_leaves_by_holding_left_at_a_title_and_never_in_play() {
    let exit_ms = |hands| run(Session { idle_s: 0, ..LAUNCHED }, hands).exit_ms;
    assert_eq!(exit_ms(|ms| after_a_play(ms, stick(-2048))), Some(3500));

    let in_play: Hands = |ms| stick(if ms < 500 { 0 } else { -2048 });
    let since_play: Hands = |ms| Reading { x: -2048, ..after_a_play(ms, stick(0)) };
    let has_start: Hands =
        |ms| after_a_play(ms, Reading { fitted: STICK_X | START, ..stick(-2048) });
    for hands in [in_play, since_play, has_start] {
        assert_eq!(exit_ms(hands), None);
    }
}

#[test]
fn the_press_that_launched_a_game_does_nothing_in_it() {
    let outcome = run(LAUNCHED, |ms| button(A, &[(0, 500), (1000, 1020)], ms));
    let steps = (20..).step_by(20).zip(outcome.inputs);
    let held: Vec<_> =
        steps.filter(|(_, input)| input.pads[0].held(Button::A)).map(|(ms, _)| ms).collect();
    assert_eq!(held, [1000]);
}

#[test]
fn a_demo_plays_itself_marked_and_silent_with_no_countdown() {
    let outcome = run(DEMO, |_| stick(2047));
    assert_eq!((outcome.overlay_ms(), outcome.exit_ms), (Some((0, TEST_MS - 20)), None));
    assert!(outcome.inputs.iter().all(|input| input.pads[0] == Pad::AT_REST.pressing(Button::A)));
    assert_eq!(outcome.board.commands(Driver::Sound), [[0; 3]; 0]);
}

#[test]
fn any_input_ends_a_demo() {
    assert_eq!(run(DEMO, |ms| button(START, &[(700, 720)], ms)).exit_ms, Some(700));
    assert_eq!(run(DEMO, |ms| stick(if ms < 900 { 0 } else { -300 })).exit_ms, Some(900));
}

#[test]
fn music_and_scores_are_sent_when_they_change_and_an_effect_once() {
    let board = run(ALONE, |ms| button(A, &[(500, 600), (1000, 1100)], ms)).board;
    let coin = [PLAY_EFFECT, 0x0108, 250];
    assert_eq!(
        board.commands(Driver::Sound),
        [coin, [PLAY_MUSIC, 0x0112, 0], coin, [STOP_MUSIC, 0, 0]]
    );
    assert_eq!(board.pad(0).take_scores(), [[0, 7], [1, 7], [2, 7]]);
}

#[test]
fn an_exhibit_whose_music_comes_from_elsewhere_gets_only_the_effects() {
    let config = Config { session: ALONE, settings: &[("music", 0)], ..Config::default() };
    let board = play(config.boot(), |ms| button(A, &[(500, 600), (1000, 1100)], ms)).board;
    assert_eq!(board.commands(Driver::Sound), [[PLAY_EFFECT, 0x0108, 250]; 2]);
}

#[test]
fn an_effect_in_a_step_that_was_not_drawn_is_still_heard() {
    let press_in_a_slow_frame: Hands = |ms| {
        board().stall(if ms == 40 { 65 } else { 0 });
        button(A, &[(40, 60)], ms)
    };
    let board = play(Config::default().boot(), press_in_a_slow_frame).board;
    assert_eq!(board.commands(Driver::Sound)[0], [PLAY_EFFECT, 0x0108, 250]);
}

#[test]
fn a_game_plays_on_with_no_sound_driver() {
    let config = Config { session: LAUNCHED, withheld: Driver::Sound.into(), ..Config::default() };
    let outcome = play(config.boot(), |ms| button(A, &[(500, 600)], ms));
    assert_eq!(outcome.exit_ms, Some(4500));
}

/// Says one thing, in its first update.
struct Narrator<const LENGTH_MS: u16> {
    steps: u32,
}

thread_local!(static SPEAKING: RefCell<Vec<bool>> = const { RefCell::new(Vec::new()) });

impl<const LENGTH_MS: u16> Game for Narrator<LENGTH_MS> {
    const DEMO: Option<fn(&mut Self) -> Input> = Some(|_| Input::default());

    fn new(_: Random) -> Self {
        Self { steps: 0 }
    }

    fn update(&mut self, input: &Input) {
        self.steps += 1;
        SPEAKING.with_borrow_mut(|speaking| speaking.push(input.is_speaking));
        if board().now_ms() >= TEST_MS {
            board().end_game();
        }
    }

    fn draw(&self, _: &mut Canvas) {}

    fn voice(&self) -> Option<Sound> {
        (self.steps <= 5).then_some(Sound::new(10, 1).lasting_ms(LENGTH_MS))
    }
}

/// For how long the game was told that it was speaking, and what the sound driver was asked to do.
fn narrate<const LENGTH_MS: u16>(config: Config) -> (usize, Vec<[u32; 3]>) {
    let board = config.boot();
    tockade_sdk::run::<Narrator<LENGTH_MS>, _, _, _>(&mut Canvas::default()).ok();
    let speaking = SPEAKING.take();
    let steps = speaking[1..].iter().take_while(|&&it| it).count();
    assert!(!speaking[0] && !speaking[1 + steps..].contains(&true));
    let mut commands = board.commands(Driver::Sound);
    commands.retain(|command| command[0] != IS_SPEAKING);
    (steps * 20, commands)
}

#[test]
fn a_voice_lasts_from_the_next_update_until_the_driver_says_that_it_is_over() {
    // Nothing answers on this board, which takes over 6 s to find out.
    let (spoken_ms, commands) = narrate::<1000>(Config::default());
    assert!((7500..8500).contains(&spoken_ms), "{spoken_ms}");
    assert_eq!(commands, [[PLAY_VOICE, 0x0A01, 1000]]);
}

#[test]
fn a_voice_that_is_not_heard_still_takes_its_time_and_at_least_one_step() {
    let no_driver = Config { withheld: Driver::Sound.into(), ..Config::default() };
    assert_eq!(narrate::<1000>(no_driver.clone()).0, 1000);
    assert_eq!(narrate::<0>(no_driver).0, 20);
    assert_eq!(narrate::<1000>(Config { session: DEMO, ..Config::default() }), (1000, vec![]));
}

#[test]
fn a_voice_stops_when_the_visitor_has_gone() {
    let (_, commands) = narrate::<60_000>(Config { session: LAUNCHED, ..Config::default() });
    assert_eq!(commands, [[PLAY_VOICE, 0x0A01, 60_000], [STOP_VOICE, 0, 0]]);
}
