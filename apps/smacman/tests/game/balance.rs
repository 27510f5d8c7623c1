//! Whether it is a fair game that rewards skill. `--nocapture` prints the figures in the docs.

use smacman::rules::{Controls, Court, Event, Paddle, Phase, Side, State};
use tockade_sdk::{Random, STEP_MS};

use crate::expert::Expert;
use crate::{PRESS, REST};

const RALLIES: u32 = 1000;

#[derive(Debug, Default)]
struct Tally {
    eaten: u32,
    /// Of those, before the second player had touched the ball.
    eaten_at_once: u32,
    points: [u32; 2],
}

impl Tally {
    /// Of rallies between bots, or between an expert and a bot.
    fn of(level: i32, expert_side: Option<Side>) -> Self {
        let (mut tally, mut random) = (Self::default(), Random::new(1));
        for _ in 0..RALLIES {
            let paddles = Side::BOTH.map(|_| Paddle { x: random.between(2, 46) });
            let mut court = Court::serve(level, paddles, &mut random);
            let mut expert = expert_side.map(|side| (side, Expert::new(side)));
            while court.winner.is_none() {
                assert!(court.pot < 100, "a rally without end");
                let mut headings = Side::BOTH.map(|side| court.bot_heading(side));
                if let Some((side, expert)) = &mut expert {
                    headings[*side as usize] = expert.heading(&court);
                }
                if court.step(headings, &mut random) == Some(Event::Eaten) {
                    tally.eaten += 1;
                    tally.eaten_at_once += u32::from(court.pot == 2);
                }
            }
            tally.points[court.winner.unwrap() as usize] += court.pot;
        }
        println!("level {level}, expert {expert_side:?}: {tally:?}");
        tally
    }

    fn percent_to(&self, side: Side) -> u32 {
        100 * self.points[side as usize] / (self.points[0] + self.points[1])
    }
}

#[test]
fn no_level_favours_a_side() {
    for level in 1..=3 {
        assert!((43..=57).contains(&Tally::of(level, None).percent_to(Side::Blue)));
    }
}

#[test]
fn on_level_3_both_players_get_to_the_ball_and_skill_takes_most_of_the_points() {
    assert_eq!(Tally::of(3, None).eaten_at_once, 0);
    for side in Side::BOTH {
        assert!(Tally::of(3, Some(side)).percent_to(side) >= 75);
    }
}

#[test]
fn a_game_between_bots_lasts_a_few_minutes() {
    let seconds = |seed| {
        let mut state = State::new(Random::new(seed));
        state.step([PRESS; 2]);
        let is_won = |_: &u32| {
            let steer = |side| Controls { heading: state.court.bot_heading(side), ..REST };
            state.step(Side::BOTH.map(steer));
            matches!(state.phase, Phase::Won(_))
        };
        (1..100_000).find(is_won).expect("a winner") * STEP_MS / 1000
    };
    let mut games: Vec<_> = (0..101).map(seconds).collect();
    games.sort();
    println!("seconds: least {}, median {}, most {}", games[0], games[50], games[100]);
    assert!(games[0] > 200 && games[100] < 720);
}
