//! Canvases and displays of every shape: where a game is shown, and the SDK's pages on each.

use std::cell::Cell;
use std::rc::Rc;

use tockade_platform::abi::driver::screen::SET_WINDOW;
use tockade_platform::abi::text::{Wording, words};
use tockade_platform::gamepad::{A, B, Reading, START, STICK_X, STICK_Y};
use tockade_platform::session::Session;
use tockade_platform::{Driver, ErrorCode};
use tockade_sdk::embedded_graphics::pixelcolor::raw::RawU16;
use tockade_sdk::{CanvasOf, Game, Input, Language, Random, STEP_MS, label_of, rgb};
use tockade_testbed::{Board, Config, Display, board};

const STICK: u8 = STICK_X | STICK_Y | A | B | START;
const ALONE: Session = Session { is_demo: false, has_launcher: false, idle_s: 0 };
const LAUNCHED: Session = Session { has_launcher: true, ..ALONE };
const WIDE: Display = Display::Panels([64, 64], [2, 1]);
const LONG: Display = Display::Panels([64, 32], [4, 1]);
const TINY: Display = Display::Panels([32, 16], [1, 1]);
const TABLE: &[u8] = b"\x01ANN\x32\0\0\0BOB\x28\0\0\0CAT\x1E\0\0\0DAN\x14\0\0\0EVE\x0A\0\0\0";

#[derive(Clone, Copy, Default)]
struct Script {
    session: Session,
    /// The game is over from the start, with this score. With none it stays at its title.
    score: Option<u32>,
    /// The buttons that are down at a time in milliseconds.
    buttons: Option<fn(u64) -> u8>,
    until_ms: u64,
    wording: Option<&'static Wording>,
}

thread_local!(static SCRIPT: Cell<Script> = Cell::default());

thread_local!(static LANGUAGE: Cell<Language> = Cell::default());

struct Probe<const W: usize, const H: usize>;

impl<const W: usize, const H: usize> Game<CanvasOf<W, H>> for Probe<W, H> {
    const HIGH_SCORES: bool = true;

    fn new(_: Random) -> Self {
        Self
    }

    fn update(&mut self, input: &Input) {
        LANGUAGE.set(input.language);
    }

    fn draw(&self, canvas: &mut CanvasOf<W, H>) {
        canvas.fill(CanvasOf::<W, H>::AREA, rgb(0x206020));
    }

    fn is_at_title(&self) -> bool {
        SCRIPT.get().score.is_none()
    }

    fn final_scores(&self) -> [Option<u32>; 2] {
        [SCRIPT.get().score, None]
    }

    /// The one call that comes in every frame, whoever has the display.
    fn scores(&self) -> Option<[u32; 2]> {
        let (script, now_ms) = (SCRIPT.get(), board().now_ms());
        let down = |ms| script.buttons.map_or(0, |buttons| buttons(ms));
        let (held, pressed) = (down(now_ms + 20), down(now_ms + 20) & !down(now_ms));
        board().pad(0).set(Reading { fitted: STICK, held, pressed, ..Reading::default() });
        if now_ms > script.until_ms {
            board().end_game();
        }
        None
    }
}

fn run<const W: usize, const H: usize>(display: Display, script: Script) -> (Rc<Board>, ErrorCode) {
    let Script { session, wording, .. } = script;
    let board = Config { display, session, wording, ..Config::default() }.boot();
    board.preload(b"scores", TABLE).unwrap();
    SCRIPT.set(script);
    let outcome = tockade_sdk::run::<Probe<W, H>, _, _, _>(&mut CanvasOf::default());
    (board, outcome.unwrap_err())
}

/// What a game with this canvas wrote at a time. A squeezed frame fills the upper half.
fn picture<const W: usize, const H: usize>(board: &Board, ms: u32) -> CanvasOf<W, H> {
    let mut canvas = CanvasOf::default();
    for (place, &pixel) in board.frames()[(ms / STEP_MS) as usize].as_chunks().0.iter().enumerate()
    {
        let colour = RawU16::new(u16::from_be_bytes(pixel)).into();
        canvas.set((place % W) as i32, (place / W) as i32, colour);
    }
    canvas
}

/// Where the game's frames go, as left, top, width and height.
fn window<const W: usize, const H: usize>(display: Display) -> [u32; 4] {
    let (board, _) = run::<W, H>(display, Script::default());
    let commands = board.commands(Driver::Screen);
    let [_, corner, size] = *commands.iter().find(|command| command[0] == SET_WINDOW).unwrap();
    [corner >> 16, corner & 0xFFFF, size >> 16, size & 0xFFFF]
}

#[test]
fn a_canvas_is_shown_in_the_middle_of_a_larger_display() {
    assert_eq!(window::<32, 16>(Display::Panel), [16, 24, 32, 16]);
    assert_eq!(window::<64, 32>(Display::Tft), [0, 16, 64, 32]);
    assert_eq!(window::<64, 64>(WIDE), [32, 0, 64, 64]);
    assert_eq!(window::<64, 64>(LONG), [96, 0, 64, 32]);
    assert_eq!(window::<128, 64>(WIDE), [0, 0, 128, 64]);
}

#[test]
fn a_game_that_does_not_fit_gives_both_sizes_and_ends() {
    for ((board, error), sizes) in [
        (run::<128, 64>(Display::Panel, Script::default()), "128x64, and the display has 64x64"),
        (
            run::<64, 48>(Display::SHORT_PANEL, Script::default()),
            "64x48, and the display has 64x32",
        ),
        (run::<64, 64>(TINY, Script::default()), "64x64, and the display has 32x16"),
    ] {
        assert_eq!(
            board.take_console(),
            format!("this app does not fit: its canvas is {sizes}\r\n")
        );
        assert_eq!((error, board.frames().len()), (ErrorCode::Size, 0));
    }
}

#[test]
fn a_label_gives_the_games_canvas() {
    assert_eq!(label_of::<Probe<256, 32>, _, _, _>().canvas(), [256, 32]);
}

/// Checks that each text is whole in one of the frames from a time to the script's end.
fn assert_shows<const W: usize, const H: usize>(
    display: Display,
    script: Script,
    from_ms: u32,
    texts: &[&str],
) {
    let (board, _) = run::<W, H>(display, script);
    for text in texts {
        let mut times = (from_ms..script.until_ms as u32).step_by(600);
        let is_shown = times.any(|ms| picture::<W, H>(&board, ms).says(text));
        assert!(is_shown, "a {W}x{H} canvas never says {text}");
    }
}

const DEMO: Script = Script {
    session: Session { is_demo: true, ..LAUNCHED },
    score: None,
    buttons: None,
    until_ms: 2500,
    wording: None,
};
/// The way back shows for 2.5 s, and the table from 6 s to 10 s.
const TITLE: Script = Script { session: LAUNCHED, until_ms: 10_000, ..DEMO };
const IDLE: Script = Script { session: Session { idle_s: 4, ..LAUNCHED }, until_ms: 3000, ..DEMO };
const LEAVING: Script =
    Script { buttons: Some(|ms| if ms > 100 { START } else { 0 }), until_ms: 1500, ..TITLE };
/// It earns the last place, and is signed AAA between 4 s and 6 s.
const SIGNING: Script = Script {
    session: ALONE,
    score: Some(15),
    buttons: Some(|ms| if matches!(ms, 4000..4100 | 5000..5100 | 6000..6100) { A } else { 0 }),
    until_ms: 7000,
    wording: None,
};

fn assert_has_full_pages<const W: usize, const H: usize>(display: Display) {
    assert_shows::<W, H>(display, DEMO, 0, &["DEMO: PRESS A"]);
    assert_shows::<W, H>(display, TITLE, 6000, &["HIGH SCORES", "ANN", "50", "EVE", "10"]);
    assert_shows::<W, H>(
        display,
        IDLE,
        2200,
        &["STILL THERE?", "MOVE TO STAY", "HOLD START: MENU"],
    );
    assert_shows::<W, H>(display, LEAVING, 1200, &["HOLD FOR MENU"]);
    let entry = ["HIGH SCORE!", "15", "YOUR INITIALS", "STICK TO PICK", "PRESS A TO KEEP", "AAA"];
    assert_shows::<W, H>(display, SIGNING, 2100, &entry);
}

fn assert_has_small_pages<const W: usize, const H: usize>(display: Display) {
    assert_shows::<W, H>(display, DEMO, 0, &["DEMO", "PRESS A", "TO PLAY"]);
    assert_shows::<W, H>(display, TITLE, 100, &["HOLD", "START", "FOR MENU", "50", "5. EVE"]);
    assert_shows::<W, H>(display, IDLE, 2200, &["STAY? 2"]);
    assert_shows::<W, H>(display, LEAVING, 1200, &["MENU"]);
    assert_shows::<W, H>(display, SIGNING, 3000, &["NAME?", "A", "5. AAA"]);
}

#[test]
fn the_sdks_pages_are_whole_on_32_rows() {
    assert_has_full_pages::<64, 32>(Display::Panel);
    assert_has_full_pages::<64, 64>(Display::SHORT_PANEL);
}

#[test]
fn the_sdks_pages_are_whole_on_the_largest_canvases() {
    assert_has_full_pages::<128, 64>(WIDE);
    assert_has_full_pages::<256, 32>(LONG);
}

#[test]
fn a_small_canvas_has_small_pages() {
    assert_has_small_pages::<32, 16>(Display::Panel);
    assert_has_small_pages::<32, 64>(Display::Panel);
}

#[test]
fn the_sdks_pages_have_the_exhibits_words_and_the_game_has_its_language() {
    let own = [
        (words::DEMO_PRESS_A, "DÉMO: ¡YA!"),
        (words::HIGH_SCORES, "RÉCORDS"),
        (words::STILL_THERE, "¿Sigues ahi\u{301}?"),
        (words::SMALL_HOLD_START, "MANTÉN\nSTART\nY SALES"),
    ];
    let wording = Some(&*Box::leak(Box::new(Wording::new(Language::Spanish, own).unwrap())));
    let spanish = |script| Script { wording, ..script };
    assert_shows::<64, 64>(Display::Panel, spanish(DEMO), 0, &["DÉMO: ¡YA!"]);
    assert_eq!(LANGUAGE.get(), Language::Spanish);
    assert_shows::<64, 32>(Display::Panel, spanish(TITLE), 6000, &["RÉCORDS"]);
    assert_shows::<64, 64>(Display::Panel, spanish(IDLE), 2200, &["¿SIGUES AHÍ?", "MOVE TO STAY"]);
    assert_shows::<32, 16>(Display::Panel, spanish(TITLE), 100, &["MANTÉN", "START", "Y SALES"]);
    run::<64, 64>(Display::Panel, DEMO);
    assert_eq!(LANGUAGE.get(), Language::English);
}
