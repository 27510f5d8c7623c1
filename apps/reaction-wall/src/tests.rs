//! The wall's rules. One update is 20 ms.

use super::*;

struct Visitor {
    wall: Wall,
    inputs: Inputs,
}

impl Visitor {
    fn with_credits(credits: u32) -> Self {
        let inputs = Inputs { coins: CoinSlot::with_credits(credits), ..Inputs::default() };
        Self { wall: Wall::new(Random::new(1)), inputs }
    }

    /// Waits, and presses these buttons just before the last update.
    fn press_after(&mut self, ms: u32, buttons: &[usize]) {
        for step in (0..ms / STEP_MS).rev() {
            self.inputs.now_ms += STEP_MS;
            let mut inputs = self.inputs;
            for &button in buttons.iter().filter(|_| step == 0) {
                inputs.buttons[button] = Switch::pressed_at(inputs.now_ms - 7);
            }
            self.wall.update(&inputs.into());
        }
    }

    fn in_play() -> Self {
        let mut visitor = Self::with_credits(1);
        visitor.press_after(STEP_MS, &[0]);
        visitor.press_after(STEP_MS + COUNTDOWN_MS, &[]);
        assert_eq!(visitor.wall.phase, Phase::Playing);
        visitor
    }

    fn lit(&self) -> Vec<usize> {
        (0..9).filter(|&lamp| self.wall.outputs().lamps[lamp] == Lamp::On).collect()
    }

    /// Hits the lit button so many times, and waits until the time is up.
    fn finish_with(&mut self, hits: u32) {
        (0..hits).for_each(|_| self.press_after(400, &self.lit()));
        self.press_after(PLAY_MS - self.wall.phase_ms, &[]);
    }

    fn sees(&self, text: &str) -> bool {
        let mut canvas = Canvas::default();
        self.wall.draw(&mut canvas);
        canvas.says(text)
    }
}

#[test]
fn there_is_no_play_without_a_credit() {
    let mut visitor = Visitor::with_credits(0);
    visitor.press_after(100, &[4]);
    assert_eq!((visitor.wall.phase, visitor.wall.outputs().fare), (Phase::Waiting, Fare(0)));
    assert!(visitor.sees("INSERT A COIN"));
}

#[test]
fn the_countdown_waits_for_the_rules_to_be_spoken() {
    let mut visitor = Visitor::with_credits(1);
    visitor.press_after(STEP_MS, &[4]);
    assert_eq!(
        (visitor.wall.voice(), visitor.wall.outputs().fare),
        (Some(Sound::new(4, 2)), Fare(1))
    );
    let mut input = Input::from(visitor.inputs);
    input.is_speaking = true;
    (0..500).for_each(|_| visitor.wall.update(&input));
    assert_eq!((visitor.wall.phase, visitor.wall.voice()), (Phase::Briefing, None));
    visitor.press_after(STEP_MS, &[]);
    assert_eq!(visitor.wall.phase, Phase::Countdown);
}

#[test]
fn a_hit_is_timed_by_its_press_and_lights_another_button() {
    let mut visitor = Visitor::in_play();
    for _ in 0..30 {
        let lit = visitor.lit();
        visitor.press_after(260, &lit);
        assert_eq!((visitor.wall.reaction_ms, visitor.lit().len()), (253, 1));
        assert_ne!(visitor.lit(), lit);
    }
}

#[test]
fn a_wall_with_a_dead_button_can_still_be_won() {
    let mut visitor = Visitor::in_play();
    let dead = visitor.lit();
    while visitor.wall.phase == Phase::Playing {
        let lit = visitor.lit();
        visitor.press_after(400, if lit == dead { &[] } else { &lit });
    }
    assert_eq!(visitor.wall.phase, Phase::Won);
}

#[test]
fn a_stuck_acceptor_asks_for_no_coins() {
    let mut visitor = Visitor::with_credits(0);
    visitor.inputs.coins.is_stuck = true;
    visitor.press_after(STEP_MS, &[]);
    assert!(visitor.sees("OUT OF ORDER") && !visitor.sees("INSERT A COIN"));
}

#[test]
fn slapping_every_button_scores_nothing() {
    let mut visitor = Visitor::in_play();
    (0..50).for_each(|_| visitor.press_after(200, &[0, 1, 2, 3, 4, 5, 6, 7, 8]));
    assert_eq!(visitor.wall.hits, 0);
}

#[test]
fn only_the_goal_opens_the_gate_and_the_play_is_paid_for_by_then() {
    for (hits, gate) in [(19, Servo::Parked), (20, Servo::Degrees(180))] {
        let mut visitor = Visitor::in_play();
        visitor.finish_with(hits);
        assert_eq!((visitor.wall.outputs().gate, visitor.wall.outputs().fare), (gate, Fare(0)));
        visitor.press_after(GATE_MS, &[]);
        assert_eq!(visitor.wall.outputs().gate, Servo::Parked);
    }
}

#[test]
fn only_a_better_score_is_a_record() {
    for (hits, record) in [(12, 12), (13, 13)] {
        let mut visitor = Visitor::in_play();
        visitor.wall.record = 12;
        visitor.finish_with(hits);
        assert_eq!(visitor.sees("NEW RECORD!"), hits > 12);
        visitor.press_after(RESULT_MS, &[]);
        assert_eq!((visitor.wall.phase, visitor.wall.record), (Phase::Waiting, record));
    }
}

#[test]
fn the_language_button_changes_both_the_words_and_the_voice() {
    let mut visitor = Visitor::with_credits(1);
    visitor.wall.update(&Inputs { language: Switch::pressed_at(0), ..visitor.inputs }.into());
    assert_eq!(visitor.wall.voice(), Some(Sound::new(5, 1)));
    assert!(visitor.sees("PULSA PARA EMPEZAR"));
}

#[test]
fn the_game_is_under_250_lines_and_uses_only_the_sdk() {
    let source = [include_str!("main.rs"), include_str!("show.rs")].concat();
    assert!(source.lines().count() < 250);
    let (_, dependencies) = include_str!("../Cargo.toml").split_once("[dependencies]\n").unwrap();
    assert!(dependencies.starts_with("tockade-sdk.workspace = true\n\n"));
}
