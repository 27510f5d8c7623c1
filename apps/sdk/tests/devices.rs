//! Declared devices, settings and kept values, against the real kernel.

use std::cell::RefCell;
use std::rc::Rc;

use tockade_platform::abi::driver::{button, gpio, key_value};
use tockade_platform::abi::label::{Label, LabelWithNeeds, NO_CANVAS, OFFSET};
use tockade_platform::session::{self, Session};
use tockade_platform::{Driver, ErrorCode};
use tockade_sdk::devices::{Lamp, Relay, Switch};
use tockade_sdk::{CanvasOf, Devices, Game, Input, Named, NoDisplay, Random, label_of};
use tockade_testbed::{Board, Config, board};
use zerocopy::IntoBytes;

tockade_sdk::devices! {
    struct Inputs { buttons: [Switch; 2] = "button" }
    struct Outputs { lamp: Lamp, gate: Relay = "prize-gate" }
}

/// A game that does whatever the test says, on a canvas of any size.
#[derive(Clone, Default)]
struct Puppet {
    is_on: bool,
    is_at_title: bool,
    final_score: Option<u32>,
    lives: u32,
    visitors: u32,
    best: u32,
}

/// Runs in each update, which it is told the number of. Returning `false` ends the run.
type Script = Box<dyn FnMut(usize, &mut Puppet, &Input<Inputs>) -> bool>;

thread_local!(static SCRIPT: RefCell<(usize, Option<Script>)> = RefCell::default());

impl<const W: usize, const H: usize> Game<CanvasOf<W, H>, Inputs> for Puppet {
    const HIGH_SCORES: bool = W != 0;
    const SETTINGS: &[Named<Self>] = &[("lives", |game| &mut game.lives)];
    const KEPT: &[Named<Self>] = &[("visitors", |game| &mut game.visitors)];
    const KEPT_FOR_A_DAY: &[Named<Self>] = &[("best", |game| &mut game.best)];

    fn new(_: Random) -> Self {
        Self { lives: 3, visitors: 100, best: 5, ..Self::default() }
    }

    fn update(&mut self, input: &Input<Inputs>) {
        SCRIPT.with_borrow_mut(|(step, script)| {
            *step += 1;
            if !script.as_mut().unwrap()(*step, self, input) {
                board().refuse(Driver::Button, button::READ, ErrorCode::Off);
            }
        });
    }

    fn set_outputs(&self, outputs: &mut Outputs) {
        (outputs.lamp, outputs.gate) = (Lamp::on_if(self.is_on), Relay::on_if(self.is_on));
    }

    fn is_at_title(&self) -> bool {
        self.is_at_title
    }

    fn final_scores(&self) -> [Option<u32>; 2] {
        [self.final_score, None]
    }
}

fn booth() -> Config {
    Config {
        buttons: &["button2", "button1"],
        outputs: &["prize-gate", "lamp"],
        ..Config::default()
    }
}

/// Plays on the board that was booted last.
fn play<const SIDE: usize>(
    script: impl FnMut(usize, &mut Puppet, &Input<Inputs>) -> bool + 'static,
) -> Rc<Board> {
    SCRIPT.set((0, Some(Box::new(script))));
    board().stop_refusing();
    let outcome = tockade_sdk::run::<Puppet, _, SIDE, SIDE>(&mut CanvasOf::default());
    assert_eq!(outcome, Err(ErrorCode::Off), "{}", board().take_console());
    board()
}

fn outputs() -> [bool; 2] {
    ["lamp", "prize-gate"].map(|name| board().is_on(name))
}

#[test]
fn the_declaration_follows_the_label_in_the_binary() {
    let needs = *Inputs::NEEDS.as_array::<3>().unwrap();
    let LabelWithNeeds(label, needs) = LabelWithNeeds(label_of::<Puppet, _, 0, 0>(), needs);
    assert_eq!((label.flags, label.canvas()), (NO_CANVAS, [0, 0]));
    let binary = [&[0; OFFSET], label.as_bytes(), needs.as_bytes()].concat();
    let found = Label::find_needs(&binary).unwrap().iter().flat_map(|need| need.names());
    let names = Vec::from_iter(found.map(|name| name.to_string()));
    assert_eq!(names, ["button1", "button2", "lamp", "prize-gate"]);
    assert_eq!(Label::find_needs(&binary[..binary.len() - 1]), None);
}

#[test]
fn a_game_with_no_display_is_stepped_fifty_times_a_second_and_sets_its_outputs() {
    Config { withheld: Driver::Screen | Driver::Frames, ..booth() }.boot();
    let board = play::<0>(|step, game, _| {
        assert_eq!(outputs(), [game.is_on; 2]);
        game.is_on = step % 3 == 0;
        step < 50
    });
    assert_eq!(board.now_ms(), 51 * 20);
}

#[test]
fn every_missing_or_withheld_device_is_named_before_the_game_starts() {
    let board = Config { buttons: &["button1"], withheld: Driver::Gpio.into(), ..booth() }.boot();
    let outcome = tockade_sdk::run::<Puppet, _, _, _>(&mut NoDisplay::default());
    assert_eq!(outcome, Err(ErrorCode::NoDevice));
    assert_eq!(
        Vec::from_iter(board.take_console().lines()),
        [
            "this app needs a device named `button2`, with the button driver",
            "this app needs the gpio driver for `lamp`, and the exhibit does not give it that",
            "this app needs the gpio driver for `prize-gate`, and the exhibit does not give it that",
        ]
    );
}

#[test]
fn a_press_carries_its_time_wherever_in_a_frame_it_falls() {
    booth().boot();
    let mut tapped_at_ms = None;
    play::<64>(move |step, _, input| {
        let [first, second] = input.devices.buttons;
        assert!(!second.held());
        if let Some(at_ms) = first.pressed_at_ms() {
            assert!(matches!(at_ms - tapped_at_ms.take().unwrap(), 0 | 1));
            assert!(at_ms <= input.devices.now_ms);
        }
        if step % 4 == 0 {
            board().stall(step as u32 / 4 % 20);
            board().tap("button1");
            assert_eq!(tapped_at_ms.replace(session::now_ms().unwrap()), None, "a press was lost");
        }
        step < 4 * 21
    });
}

#[test]
fn presses_during_one_slow_frame_all_arrive_in_one_update() {
    booth().boot();
    play::<64>(|step, _, input| {
        let button = input.devices.buttons[1];
        assert_eq!(button.presses(), if step == 3 { 6 } else { 0 });
        if step == 2 {
            for _ in 0..6 {
                board().tap("button2");
                board().stall(37);
            }
        } else if step == 3 {
            let gaps = Vec::from_iter(button.times_ms().windows(2).map(|pair| pair[1] - pair[0]));
            assert_eq!(gaps, [37; Switch::TIMED_PRESSES - 1]);
        }
        step < 10
    });
}

#[test]
fn after_the_initials_the_presses_arrive_and_the_lamp_returns_but_the_gate_stays_shut() {
    let board = booth().boot();
    let mut resumed_at = None;
    play::<64>(move |step, game, input| {
        if step == 1 {
            (game.is_on, game.final_score) = (true, Some(50));
            // The initials are asked for two seconds from now.
            board.tap_later("button1", &[3000, 3500, 4000]);
        } else if input.has_resumed {
            assert_eq!((input.devices.buttons[0].presses(), outputs()), (3, [false, false]));
            resumed_at = Some(step);
        }
        match resumed_at.map(|at| step - at) {
            Some(1..=2) => assert_eq!(outputs(), [true, false]),
            Some(3) => game.is_on = false,
            Some(4) => game.is_on = true,
            Some(5) => assert_eq!(outputs(), [true, true]),
            _ => assert!(step < 500, "the game was never suspended"),
        }
        resumed_at.is_none_or(|at| step < at + 5)
    });
}

#[test]
fn a_relay_s_pulse_keeps_its_length_after_a_late_frame_and_no_save_falls_in_it() {
    booth().boot();
    let board = play::<64>(|step, game, _| {
        if step == 97 {
            board().stall(500);
        }
        (game.is_on, game.is_at_title, game.visitors) = ((98..103).contains(&step), true, 7);
        step < 110
    });
    let [on_ms, off_ms] =
        [gpio::SET, gpio::CLEAR].map(|number| board.times_ms(Driver::Gpio, number));
    let off_ms = *off_ms.iter().find(|&&ms| ms > on_ms[0]).unwrap();
    assert!(off_ms - on_ms[0] >= 80, "{on_ms:?} {off_ms}");
    assert!(board.times_ms(Driver::KeyValue, key_value::SET)[0] >= off_ms);
}

#[test]
fn a_demo_has_its_lamps_but_moves_nothing_and_keeps_nothing() {
    let session = Session { is_demo: true, has_launcher: true, idle_s: 0 };
    Config { session, ..booth() }.boot();
    let board = play::<64>(|step, game, _| {
        (game.is_on, game.is_at_title, game.visitors) = (true, true, 7);
        step < 200
    });
    assert_eq!((outputs(), board.stored(b"kept/visitors")), ([true, false], None));
}

#[test]
fn a_setting_replaces_the_game_s_own_value_only_if_the_exhibit_sets_it() {
    for (settings, lives) in [(&[][..], 3), (&[("lives", 5)], 5)] {
        Config { settings, ..booth() }.boot();
        play::<0>(move |_, game, _| {
            assert_eq!(game.lives, lives);
            false
        });
    }
}

#[test]
fn a_kept_value_is_stored_at_the_title_and_given_to_the_next_run() {
    booth().boot();
    let board = play::<0>(|step, game, _| {
        game.visitors += u32::from(step == 1);
        game.is_at_title = step > 20;
        assert_eq!(board().times_ms(Driver::KeyValue, key_value::SET), []);
        step < 20 + 100
    });
    assert_eq!(board.stored(b"kept/visitors"), Some(vec![101, 0, 0, 0]));
    play::<0>(|_, game, _| {
        assert_eq!(game.visitors, 101);
        false
    });
}

#[test]
fn the_best_of_the_day_lasts_until_the_first_title_or_run_of_another_day() {
    let best_of_a_new_run = |expected| {
        play::<0>(move |_, game, _| {
            assert_eq!(game.best, expected);
            false
        })
    };
    booth().boot().set_date(21_000);
    play::<0>(|step, game, _| {
        (game.best, game.is_at_title) = (70, true);
        step < 110
    });
    best_of_a_new_run(70).set_date(21_001);
    best_of_a_new_run(5);

    play::<0>(|step, game, _| {
        match step {
            1 => game.best = 30,
            2 => board().set_date(21_002),
            _ => assert_eq!(game.best, if step <= 10 { 30 } else { 5 }),
        }
        game.is_at_title = step >= 10;
        step < 12
    });
    best_of_a_new_run(5);
}

#[test]
fn the_first_date_that_a_run_sees_does_not_wait_for_the_title() {
    for (today, best) in [(21_000, 70), (21_001, 5)] {
        booth().boot().preload(b"date/best", &[70, 0, 0, 0, 0x08, 0x52, 0, 0]).unwrap();
        play::<0>(move |step, game, _| {
            match step {
                ..=2 => assert_eq!(game.best, 70),
                3 => board().set_date(today),
                _ => assert_eq!(game.best, best),
            }
            step < 6
        });
    }
}

#[test]
fn a_board_that_has_lost_the_time_keeps_the_best_of_the_day() {
    booth().boot().preload(b"date/best", &[70, 0, 0, 0, 0x08, 0x52, 0, 0]).unwrap();
    play::<0>(|step, game, _| {
        assert_eq!(game.best, 70);
        game.is_at_title = true;
        step < 5
    });
}

#[test]
fn a_value_that_always_changes_is_stored_every_ten_seconds_at_most_and_every_minute_at_least() {
    for (is_at_title, writes) in [(true, 7), (false, 1)] {
        booth().boot();
        let board = play::<0>(move |step, game, _| {
            (game.visitors, game.is_at_title) = (step as u32, is_at_title);
            step < 65 * 50
        });
        assert_eq!(board.times_ms(Driver::KeyValue, key_value::SET).len(), writes);
    }
}

#[test]
fn a_value_that_cannot_be_read_is_not_written_over() {
    booth().boot().preload(b"kept/visitors", b"from a later release").unwrap();
    let board = play::<0>(|step, game, _| {
        (game.visitors, game.is_at_title) = (step as u32, true);
        step < 200
    });
    assert_eq!(board.stored(b"kept/visitors").unwrap(), b"from a later release");
}

mod raw_input {
    use tockade_platform::abi::driver::session::{IN_USE, NOW_MS};
    use tockade_sdk::devices::Analog;

    use super::*;

    tockade_sdk::devices! {
        struct Inputs { blow: Analog }
        struct Outputs {}
    }

    /// Is at its title for ten steps, in a play for five, and then at its title again.
    struct Windmill(u32);

    impl Game<NoDisplay, Inputs> for Windmill {
        fn new(_: Random) -> Self {
            Self(0)
        }

        fn update(&mut self, _: &Input<Inputs>) {
            self.0 += 1;
            if self.0 == 30 {
                board().refuse(Driver::Session, NOW_MS, ErrorCode::Off);
            }
        }

        fn is_at_title(&self) -> bool {
            !(10..15).contains(&self.0)
        }
    }

    #[test]
    fn only_a_game_with_an_analog_pin_says_that_it_is_in_use_and_only_during_a_play() {
        let board = Config { analogs: &["blow"], ..Config::default() }.boot();
        let outcome = tockade_sdk::run::<Windmill, _, _, _>(&mut NoDisplay::default());
        assert_eq!(outcome, Err(ErrorCode::Off), "{}", board.take_console());
        assert_eq!(board.times_ms(Driver::Session, IN_USE).len(), 5);

        booth().boot();
        let board = play::<0>(|step, game, _| {
            game.is_at_title = step < 10;
            step < 30
        });
        assert_eq!(board.times_ms(Driver::Session, IN_USE), [0; 0]);
    }
}
