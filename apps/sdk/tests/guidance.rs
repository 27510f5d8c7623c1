//! What the SDK tells a visitor over any game, and what the game hears of their answer.

use std::cell::RefCell;
use std::rc::Rc;

use tockade_platform::gamepad::{A, B, Reading, START, STICK_X, STICK_Y};
use tockade_platform::session::Session;
use tockade_sdk::embedded_graphics::pixelcolor::raw::RawU16;
use tockade_sdk::{Button, Canvas, EitherPad, Game, Input, Pad, Random, Rect, STEP_MS, rgb};
use tockade_testbed::{Board, Config, Display, board};

const STICK: u8 = STICK_X | STICK_Y | A | B | START;
const ALONE: Session = Session { is_demo: false, has_launcher: false, idle_s: 0 };
const LAUNCHED: Session = Session { has_launcher: true, ..ALONE };
const DEMO: Session = Session { is_demo: true, ..LAUNCHED };
const WAY_BACK: &str = "HOLD START: MENU";
const LOGO: Rect = Rect::new(0, 0, 64, 57);
const TEST_MS: u64 = 12_000;

#[derive(Clone, Copy, PartialEq)]
enum Screen {
    Title,
    Play,
    Pause,
    Over,
}

/// What the game shows, and what the two pads do, at a time in milliseconds.
#[derive(Clone, Copy)]
struct Script {
    screen: fn(u64) -> Screen,
    hands: fn(u64) -> [Reading; 2],
    fitted: u8,
    /// Whether the store holds five scores that the probe's does not beat.
    has_full_table: bool,
}

const TITLE: Script = Script {
    screen: |_| Screen::Title,
    hands: |_| Default::default(),
    fitted: STICK,
    has_full_table: false,
};
const WITH_TABLE: Script = Script { has_full_table: true, ..TITLE };

thread_local! {
    static SCRIPT: RefCell<Script> = const { RefCell::new(TITLE) };
    /// When the game was told that player 1's A was down or their stick was over.
    static HEARD_MS: RefCell<Vec<u64>> = RefCell::default();
}

fn now_ms() -> u64 {
    board().now_ms()
}

fn screen() -> Screen {
    SCRIPT.with_borrow(|script| (script.screen)(now_ms()))
}

/// Its logo is everything above the footer.
struct Probe;

impl Game for Probe {
    const HIGH_SCORES: bool = true;

    fn new(_: Random) -> Self {
        Self
    }

    fn update(&mut self, input: &Input) {
        if input.pads[0].held(Button::A) || input.pads[0].dy() != 0 {
            HEARD_MS.with_borrow_mut(|heard| heard.push(now_ms()));
        }
    }

    fn draw(&self, canvas: &mut Canvas) {
        canvas.fill(LOGO, rgb(0xFF0000));
    }

    fn is_at_title(&self) -> bool {
        screen() == Screen::Title
    }

    fn is_paused(&self) -> bool {
        screen() == Screen::Pause
    }

    fn final_scores(&self) -> [Option<u32>; 2] {
        [(screen() == Screen::Over).then_some(5), None]
    }

    /// The one call that comes in every frame, whoever has the panel.
    fn scores(&self) -> Option<[u32; 2]> {
        let (Script { hands, fitted, .. }, next_ms) = (SCRIPT.with_borrow(|it| *it), now_ms() + 20);
        board().set_pads(hands(next_ms).map(|pad| Reading { fitted, ..pad }));
        if next_ms > TEST_MS {
            board().end_game();
        }
        None
    }
}

fn run(session: Session, script: Script) -> Rc<Board> {
    let board = Config { session, ..Config::default() }.boot();
    if script.has_full_table {
        board.preload(b"scores", &[&[1], [*b"OLD\x32\0\0\0"; 5].as_flattened()].concat()).unwrap();
    }
    board.set_pads([Reading { fitted: script.fitted, ..Reading::default() }; 2]);
    SCRIPT.set(script);
    let _ = tockade_sdk::run::<Probe, _, _, _>(&mut Canvas::default());
    board
}

fn picture(board: &Board, ms: usize) -> Canvas {
    let mut canvas = Canvas::default();
    for (place, &pixel) in (0..).zip(board.frames()[ms / STEP_MS as usize].as_chunks().0) {
        canvas.set(place % 64, place / 64, RawU16::new(u16::from_be_bytes(pixel)).into());
    }
    canvas
}

/// The seconds in which the panel said this, a fifth of the way through.
fn seconds_saying(board: &Board, text: &str) -> Vec<usize> {
    (0..board.frames().len() / 50).filter(|s| picture(board, s * 1000 + 200).says(text)).collect()
}

fn a_is_down(ms: u64, from_ms: u64, to_ms: u64) -> Reading {
    let (held, pressed) = ((from_ms..to_ms).contains(&ms), ms == from_ms);
    Reading { held: A * u8::from(held), pressed: A * u8::from(pressed), ..Reading::default() }
}

#[test]
fn a_title_takes_turns_with_the_way_back_only_under_a_launcher() {
    assert_eq!(seconds_saying(&run(LAUNCHED, TITLE), WAY_BACK), [0, 1, 2, 5, 6, 7, 10, 11]);
    assert_eq!(seconds_saying(&run(ALONE, TITLE), "MENU"), []);
}

#[test]
fn the_way_back_never_covers_play_and_returns_in_a_pause_and_at_the_last_screen() {
    let scripts: [fn(u64) -> Screen; 2] = [
        |ms| {
            [Screen::Title, Screen::Play, Screen::Play, Screen::Pause][(ms as usize / 1000).min(3)]
        },
        |ms| [Screen::Title, Screen::Play, Screen::Play, Screen::Over][(ms as usize / 1000).min(3)],
    ];
    for screen in scripts {
        let board = run(LAUNCHED, Script { screen, ..WITH_TABLE });
        assert_eq!(seconds_saying(&board, WAY_BACK), [0, 6, 7, 11]);
    }
}

#[test]
fn a_game_with_no_title_shows_the_way_back_as_it_starts_and_in_the_countdown() {
    let board =
        run(Session { idle_s: 19, ..LAUNCHED }, Script { screen: |_| Screen::Play, ..TITLE });
    assert_eq!(seconds_saying(&board, WAY_BACK), [0, 1, 2, 10, 11]);
}

#[test]
fn only_a_way_back_that_works_is_shown() {
    let no_start = Script { fitted: STICK_X | A, ..TITLE };
    assert!(picture(&run(LAUNCHED, no_start), 200).says("HOLD LEFT: MENU"));
    for script in [Script { screen: |_| Screen::Pause, ..no_start }, Script { fitted: A, ..TITLE }]
    {
        assert_eq!(seconds_saying(&run(LAUNCHED, script), "MENU"), []);
    }
}

#[test]
fn a_demo_always_says_how_to_start_and_never_over_a_logo() {
    let screens: [fn(u64) -> Screen; 3] = [|_| Screen::Title, |_| Screen::Over, |_| Screen::Play];
    for screen in screens {
        let board = run(DEMO, Script { screen, ..TITLE });
        assert_eq!(seconds_saying(&board, "DEMO: PRESS A").len(), 12);
        let canvas = picture(&board, 1000);
        assert!(
            (0..64 * LOGO.height).all(|at| canvas.get(at % 64, at / 64) == Some(rgb(0xFF0000)))
        );
    }
    assert!(picture(&run(DEMO, Script { fitted: A, ..TITLE }), 200).says("DEMO: ANY BUTTON"));
}

#[test]
fn a_demo_that_has_left_its_title_keeps_the_bottom_rows_for_its_players() {
    let screen = |ms| if ms < 1000 { Screen::Title } else { Screen::Play };
    let canvas = picture(&run(DEMO, Script { screen, ..TITLE }), 2000);
    assert!(canvas.says("DEMO: PRESS A") && (57..64).all(|y| canvas.get(0, y) == Some(rgb(0))));
}

#[test]
fn a_press_or_a_push_that_clears_the_high_scores_is_not_heard_and_the_next_press_is() {
    let press = |ms| {
        [
            a_is_down(ms, if ms < 7800 { 7000 } else { 8000 }, if ms < 7800 { 7500 } else { 8020 }),
            Reading::default(),
        ]
    };
    let slow_push = |ms: u64| match ms {
        7000..7500 => [Reading { y: (ms - 6980).min(200) as i16 * 10, ..Reading::default() }; 2],
        _ => [a_is_down(ms, 8000, 8020), Reading::default()],
    };
    for hands in [press, slow_push] {
        let board = run(ALONE, Script { hands, ..WITH_TABLE });
        assert_eq!(seconds_saying(&board, "HIGH SCORES"), [6]);
        assert_eq!(HEARD_MS.take(), [8000]);
    }
}

#[test]
fn a_press_that_clears_the_countdown_is_heard_only_in_play() {
    let hands = |ms| [a_is_down(ms, 7000, 7020), Reading::default()];
    let session = Session { idle_s: 10, ..LAUNCHED };
    run(session, Script { hands, ..TITLE });
    assert_eq!(HEARD_MS.take(), []);
    run(session, Script { hands, screen: |_| Screen::Play, ..TITLE });
    assert_eq!(HEARD_MS.take(), [7000]);
}

#[test]
fn a_lone_player_signs_with_the_second_pad() {
    let hands = |ms: u64| {
        let second = ms / 1000 * 1000;
        [Reading::default(), a_is_down(ms, second.max(5000), second + 100)]
    };
    let screen = |ms| if ms < 1000 { Screen::Play } else { Screen::Over };
    let board = run(ALONE, Script { hands, screen, ..TITLE });
    assert_eq!(board.stored(b"scores").unwrap()[1..5], *b"AAA\x05");
}

#[test]
fn the_other_pad_takes_over_after_three_seconds_and_a_stuck_stick_never_does() {
    let (left, fire) = (Pad::AT_REST.pushing(-Pad::FULL, 0), Pad::AT_REST.pressing(Button::A));
    let mut player = EitherPad::default();
    assert!((0..500).all(|_| player.follow(&[Pad::AT_REST, left].into()) == Pad::AT_REST));
    // A stick that is held over is still in use.
    assert!((0..500).all(|_| player.follow(&[left, fire].into()) == left));
    let ignored = (0..).take_while(|_| player.follow(&[Pad::AT_REST, fire].into()) != fire);
    assert_eq!(ignored.count() as u32 * STEP_MS, 3000);
}

#[test]
fn on_a_short_panel_a_legends_lines_take_turns() {
    struct Legend(i32);
    impl Game for Legend {
        fn new(_: Random) -> Self {
            Self(0)
        }
        fn update(&mut self, _: &Input) {
            self.0 += 1;
            if self.0 == 250 {
                board().end_game();
            }
        }
        fn draw(&self, canvas: &mut Canvas) {
            canvas.legend(20, self.0, &[["", "CATCH COINS"], ["A", "TO JUMP"]]);
        }
    }
    let board = Config { display: Display::SHORT_PANEL, ..Config::default() }.boot();
    tockade_sdk::run::<Legend, _, _, _>(&mut Canvas::default()).unwrap_err();
    let seconds = ["CATCH COINS", "A TO JUMP"].map(|line| seconds_saying(&board, line));
    assert_eq!(seconds, [vec![0, 1, 4], vec![2, 3]]);
}
