//! The gamepad driver, with one fully wired pad and one that has only a Start button.

use tockade_abi::Driver::{Gamepad, Launcher};
use tockade_abi::ErrorCode::{Invalid, NoSupport, Reserve};
use tockade_abi::driver::gamepad::{A, B, COUNT_PLAYERS, READ, Reading, START, STICK_X, STICK_Y};
use tockade_abi::manifest::Policy;
use tockade_abi::syscall::exit_kind;
use tockade_abi::{Reply, settings};
use tockade_capsules_core::{Buttons, Switch};
use tockade_capsules_extra::gamepad::{Gamepads, Pad, WiredPad};
use tockade_exhibit::Inputs;
use tockade_harness::fake::{Analog, Pin};
use tockade_harness::{App, Clock, Harness, Setup};

struct Cabinet {
    harness: Harness,
    game: App,
    /// `x`, then `y`, which is inverted.
    stick: [Analog; 2],
    /// A, B and the Start that both players share. Each is a switch to ground.
    contacts: [Pin; 3],
}

impl Cabinet {
    fn new() -> Self {
        Self::with(START, Policy::default())
    }

    /// The app in the foreground is a launcher.
    fn at_menu() -> Self {
        Self::with(
            START,
            Policy { drivers: tockade_abi::driver::GUEST_DRIVERS | Launcher, ..Policy::default() },
        )
    }

    /// Player 1's Start is wired to the contact of the button `start_on`.
    fn with(start_on: u8, policy: Policy) -> Self {
        let (stick, contacts): ([Analog; 2], [Pin; 3]) = Default::default();
        let user = Pin::default();
        contacts.iter().chain([&user]).for_each(|pin| pin.set(true));
        let switch = |pin| leak(Switch::new(pin, settings::Button::default()));
        let ([x, y], [a, b, start]) = (stick.clone().map(leak), contacts.clone().map(switch));
        let settings = settings::Gamepad { invert_x: false, invert_y: true };
        let full = WiredPad {
            x: Some(x),
            y: Some(y),
            a: Some(a),
            b: Some(b),
            start: Some([a, b, start][start_on.ilog2() as usize]),
            settings,
        };
        let bare = WiredPad { x: None, y: None, a: None, b: None, ..full };
        let pads: [&dyn Pad; 2] = [leak(full), leak(bare)];
        let harness = Setup::new(&Clock::default())
            .capsule(Buttons::new(switch(user), leak([a, b, start])))
            .capsule(Gamepads::new(leak(pads)))
            .apps(&["game", "other"])
            .policy("game", policy)
            .boot();
        Self { game: harness.app("game"), harness, stick, contacts }
    }

    fn set(&self, button: u8, is_down: bool) {
        self.contacts[button.ilog2() as usize].set(!is_down);
        self.harness.advance(20);
    }

    fn tap(&self, button: u8) {
        self.harness.advance(1);
        self.set(button, true);
        self.set(button, false);
    }

    /// Has `hands` set the controls for each 20 ms frame, by its time in milliseconds, and reads them
    /// as a game does. Gives the second in which any was first masked.
    fn play(&self, seconds: u32, mut hands: impl FnMut(u32)) -> Option<u32> {
        let mut masked_in = None;
        for ms in (0..seconds * 1000).step_by(20) {
            hands(ms);
            self.harness.advance(20);
            read(&self.game, 0);
            masked_in = masked_in.or((self.stuck() != 0).then_some(ms / 1000));
        }
        masked_in
    }

    /// X goes from one end to the other every `period_ms`.
    fn swing(&self, period_ms: u32, ms: u32) {
        self.stick[0].set(if (ms / period_ms).is_multiple_of(2) { 0 } else { 4095 });
    }

    fn tap_fire(&self, ms: u32) {
        self.contacts[0].set(ms % 400 >= 80);
    }

    fn stuck(&self) -> u128 {
        self.harness.context(|context| context.shared.inputs.stuck()) >> Inputs::FIRST_STICK_BIT
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn read(app: &App, player: u32) -> Reading {
    match app.command(Gamepad, READ, player, 0) {
        Ok(Reply::Two(first, second)) => Reading::from_words([first, second]),
        other => panic!("{other:?} is no reading"),
    }
}

fn held_and_pressed(app: &App) -> [u8; 2] {
    let reading = read(app, 0);
    [reading.held, reading.pressed]
}

#[test]
fn it_counts_its_players_and_refuses_what_it_lacks() {
    let game = Cabinet::new().game;
    assert_eq!(game.command(Gamepad, 0, 0, 0), Ok(Reply::Done));
    assert_eq!(game.command(Gamepad, COUNT_PLAYERS, 0, 0), Ok(Reply::One(2)));
    assert_eq!(game.command(Gamepad, READ, 2, 0), Err(Invalid));
    assert_eq!(game.command(Gamepad, 4, 0, 0), Err(NoSupport));
}

#[test]
fn a_stick_is_sampled_when_read_and_centred_either_way_round() {
    let cabinet = Cabinet::new();
    for (counts, expected) in [(0, [-2048, 2047]), (2048, [0, 0]), (4095, [2047, -2047])] {
        cabinet.stick.iter().for_each(|axis| axis.set(counts));
        let reading = read(&cabinet.game, 0);
        assert_eq!([reading.x, reading.y], expected);
    }
}

#[test]
fn a_moving_stick_is_input_with_nobody_reading_but_noise_and_a_stuck_one_are_not() {
    let Cabinet { harness, stick, .. } = Cabinet::new();
    let is_input = |positions: &[u16]| {
        let start = harness.now();
        for &counts in positions {
            stick[1].set(counts);
            harness.advance(50);
        }
        harness.context(|context| context.shared.inputs.latest()) > start
    };
    assert!(!is_input(&[2048, 2200, 2200, 1900, 1900, 4095, 2048, 0, 2048]));
    assert!(is_input(&[4095, 4095]));
    assert!(!is_input(&[4095; 20]));
    assert!(is_input(&[4000, 3900, 3800, 3700]));
}

#[test]
fn a_stick_parked_off_centre_reads_as_centred_until_it_is_moved() {
    let Cabinet { harness, game, stick, .. } = Cabinet::new();
    let position = || [read(&game, 0).x, read(&game, 0).y];
    // Both rest off centre, but X only as far as a worn stick does.
    stick[0].set(2500);
    stick[1].set(1000);
    harness.advance(29_000);
    assert_eq!(position(), [452, 1048]);
    let last_input = harness.context(|context| context.shared.inputs.latest());

    harness.advance(2000);
    assert_eq!(position(), [452, 0]);
    assert_eq!(
        harness.context(|it| (it.shared.inputs.stuck(), it.shared.inputs.latest())),
        (0b10 << Inputs::FIRST_STICK_BIT, last_input)
    );

    stick[1].set(0);
    harness.advance(100);
    assert_eq!(position(), [452, 2047]);
    assert_eq!(
        harness.take_device_news(),
        ["stick 1 Y: stuck, so ignored", "stick 1 Y: working again"]
    );
}

#[test]
fn unbroken_play_masks_nothing() {
    let cabinet = Cabinet::new();
    let both = |ms| {
        cabinet.swing(800, ms);
        cabinet.tap_fire(ms);
    };
    assert_eq!(cabinet.play(25 * 60, both), None);
}

#[test]
fn a_visitor_who_only_works_the_stick_is_not_masked() {
    let (game, menu) = (Cabinet::new(), Cabinet::at_menu());
    assert_eq!(game.play(11 * 60, |ms| game.swing(200, ms)), None);
    assert_eq!(menu.play(11 * 60, |ms| menu.swing(400, ms)), None);
    // Each sweep is many moves, but one reversal.
    let sweep = |ms: u32| menu.stick[0].set((ms % 800).abs_diff(400) as u16 * 10);
    assert_eq!(menu.play(60, sweep), None);
}

#[test]
fn a_player_who_holds_one_control_while_working_another_is_not_masked() {
    let cabinet = Cabinet::new();
    cabinet.set(A, true);
    assert_eq!(cabinet.play(90, |ms| cabinet.swing(5000, ms)), None);
    assert_eq!(held_and_pressed(&cabinet.game), [A, 0]);
    assert_eq!(cabinet.play(90, |ms| cabinet.tap_fire(ms)), None);
    assert_eq!(read(&cabinet.game, 0).x, 2047);
}

#[test]
fn a_loose_wiper_is_masked_within_seconds_and_until_it_settles() {
    for (cabinet, period_ms, within_s) in [
        (Cabinet::new(), 20, 1),
        (Cabinet::new(), 100, 7),
        (Cabinet::at_menu(), 100, 2),
        (Cabinet::at_menu(), 240, 11),
    ] {
        let wiper = |ms| {
            cabinet.swing(period_ms, ms);
            // A loose supply wire shakes both axes, and neither is company for the other.
            cabinet.stick[1].set(if ((ms + 60) / period_ms).is_multiple_of(2) {
                300
            } else {
                3000
            });
        };
        assert!(cabinet.play(12, wiper).is_some_and(|second| second < within_s), "{period_ms}");
        cabinet.play(36, wiper);
        let idle = cabinet.harness.context(|it| it.now() - it.shared.inputs.latest());
        assert_eq!((cabinet.stuck(), read(&cabinet.game, 0).x), (0b11, 0));
        assert!(idle.seconds() >= 36, "{idle:?}");

        cabinet.stick[0].set(2100);
        cabinet.harness.advance(2200);
        assert_eq!(read(&cabinet.game, 0).x, 52);
    }
}

#[test]
fn a_loose_wiper_is_masked_while_a_visitor_taps_fire_too() {
    let cabinet = Cabinet::new();
    let both = |ms| {
        cabinet.swing(40, ms);
        cabinet.tap_fire(ms);
    };
    assert!(cabinet.play(10, both).is_some_and(|second| second < 3));
    assert_eq!(cabinet.stuck(), 1);
}

#[test]
fn a_stick_that_only_trembles_is_not_masked() {
    let cabinet = Cabinet::at_menu();
    assert_eq!(cabinet.play(60, |ms| cabinet.stick[0].set(1900 + (ms % 40) as u16 * 15)), None);
}

#[test]
fn a_start_that_is_also_a_or_b_is_pressed_but_never_held() {
    for button in [A, B] {
        let cabinet = Cabinet::with(button, Policy::default());
        cabinet.harness.advance(1);
        cabinet.set(button, true);
        let Reading { held, pressed, fitted, .. } = read(&cabinet.game, 0);
        assert_eq!((held, pressed, fitted & START), (button, button | START, 0));
    }
}

#[test]
fn a_jammed_button_is_not_held_and_its_neighbours_still_work() {
    let cabinet = Cabinet::new();
    cabinet.set(START, true);
    assert_eq!(held_and_pressed(&cabinet.game), [START, 0]);
    cabinet.harness.advance(30_000);
    cabinet.set(A, true);
    assert_eq!(held_and_pressed(&cabinet.game), [A, A]);
}

#[test]
fn controls_that_are_dead_or_missing_are_at_rest() {
    let game = Cabinet::new().game;
    let at_rest = |fitted| Reading { fitted, ..Reading::default() };
    let full = STICK_X | STICK_Y | A | B | START;
    assert_eq!([read(&game, 0), read(&game, 1)], [at_rest(full), at_rest(START)]);
}

#[test]
fn a_button_is_pressed_once_and_held_until_it_is_let_go() {
    let cabinet = Cabinet::new();
    assert_eq!(held_and_pressed(&cabinet.game), [0, 0]);
    cabinet.set(B, true);
    assert_eq!([(); 2].map(|()| held_and_pressed(&cabinet.game)), [[B, B], [B, 0]]);
    cabinet.set(B, false);
    assert_eq!(held_and_pressed(&cabinet.game), [0, 0]);
}

#[test]
fn a_tap_between_two_reads_is_not_lost_nor_one_before_the_first() {
    let cabinet = Cabinet::new();
    for taps in [1, 256] {
        (0..taps).for_each(|_| cabinet.tap(A));
        assert_eq!([(); 2].map(|()| held_and_pressed(&cabinet.game)), [[0, A], [0, 0]]);
    }
}

#[test]
fn players_who_share_a_button_each_see_its_press() {
    let cabinet = Cabinet::new();
    cabinet.tap(START);
    assert_eq!([0, 1].map(|player| read(&cabinet.game, player).pressed), [START; 2]);
}

#[test]
fn a_button_that_is_down_at_power_up_is_held_but_was_never_pressed() {
    let cabinet = Cabinet::new();
    cabinet.set(A, true);
    assert_eq!(held_and_pressed(&cabinet.game), [A, 0]);
}

#[test]
fn a_restarted_game_sees_only_the_presses_since_it_started() {
    let cabinet = Cabinet::new();
    cabinet.tap(A);
    cabinet.set(B, true);
    cabinet.game.crash();
    cabinet.tap(START);
    assert_eq!(held_and_pressed(&cabinet.game), [B, START]);
}

#[test]
fn a_background_process_can_neither_read_nor_inherit_presses() {
    let cabinet = Cabinet::new();
    let other = cabinet.harness.app("other");
    cabinet.tap(A);
    assert_eq!(other.command(Gamepad, READ, 0, 0), Err(Reserve));
    cabinet.game.exit(exit_kind::TERMINATE, 0);
    assert_eq!(held_and_pressed(&other), [0, 0]);
}
