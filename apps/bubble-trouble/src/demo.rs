//! The demo's player. It thinks once for each move of the bubbles, and only about where they go.

use tockade_sdk::{Button, Pad, Random, Rect, STEP_MS};

use crate::rules::{ARENA, Attempt, BUBBLE_MOVE_MS, Phase, Player, State, WALK_MS};

/// How long it leaves the title and the last screen up.
const PATIENCE_MS: u32 = 1200;
/// How many moves of the bubbles it looks ahead, to dodge.
const FORESIGHT: i32 = 16;
/// How many moves an arrow is in the air.
const FLIGHT: i32 = 7;
/// The walks that it considers, in pixels.
const WALKS: [i32; 9] = [0, -5, 5, -10, 10, -18, 18, -30, 30];

pub struct Bot {
    random: Random,
    pad: Pad,
}

impl Bot {
    pub fn new(random: Random) -> Self {
        Self { random, pad: Pad::default() }
    }

    pub fn play(&mut self, state: &State) -> Pad {
        let attempt = &state.attempt;
        match state.phase {
            Phase::Title | Phase::GameOver | Phase::Won if state.phase_ms >= PATIENCE_MS => {
                return Pad::default().pressing(Button::A);
            }
            Phase::Playing if attempt.elapsed_ms.is_multiple_of(BUBBLE_MOVE_MS) => {
                self.pad = Pad::default().pushing(best_walk(attempt).signum() * Pad::FULL, 0);
                // It lets some chances go, so that no two demos are alike.
                if would_hit(attempt) && self.random.coin() {
                    self.pad = self.pad.holding(Button::A);
                }
            }
            Phase::Playing => {}
            _ => self.pad = Pad::default(),
        }
        self.pad
    }
}

/// Tells `visit` where each bubble is after each of its next moves, which are counted from 1.
fn foresee(attempt: &Attempt, moves: i32, visit: &mut dyn FnMut(i32, Rect)) {
    for &(mut bubble) in &attempt.bubbles {
        for number in 1..moves + 1 {
            bubble = bubble.moved();
            visit(number, bubble.bounds());
        }
    }
}

/// The walk that is safe for longest and, of those, ends nearest to where a bubble is heading.
fn best_walk(attempt: &Attempt) -> i32 {
    let x = attempt.player.x;
    let walks = WALKS.map(|walk| (x + walk).clamp(ARENA.x, ARENA.right() + 1 - Player::WIDTH) - x);
    let mut safe_for = [FORESIGHT + 1; WALKS.len()];
    let mut misses_by = [ARENA.width; WALKS.len()];
    foresee(attempt, FORESIGHT, &mut |number, bounds| {
        if bounds.bottom() >= Player::TOP {
            let reach = number * BUBBLE_MOVE_MS as i32 / WALK_MS as i32;
            for (walk, safe_for) in walks.iter().zip(&mut safe_for) {
                let left = x + (*walk).max(-reach).min(reach);
                if bounds.x <= left + Player::WIDTH && left <= bounds.right() + 1 {
                    *safe_for = number.min(*safe_for);
                }
            }
        }
        if number == FLIGHT {
            let aim = bounds.x + bounds.width / 2 - Player::WIDTH / 2;
            for (walk, misses_by) in walks.iter().zip(&mut misses_by) {
                *misses_by = (x + walk - aim).abs().min(*misses_by);
            }
        }
    });
    // In bands, or it would shuffle to and fro after every pixel.
    let best = (0..WALKS.len()).min_by_key(|&i| (-safe_for[i], misses_by[i] / 6));
    best.map_or(0, |i| walks[i])
}

fn would_hit(attempt: &Attempt) -> bool {
    let column = attempt.player.x + Player::WIDTH / 2;
    let mut is_hit = false;
    foresee(attempt, FLIGHT, &mut |number, bounds| {
        let tip = Player::TOP - number * (BUBBLE_MOVE_MS / STEP_MS) as i32;
        is_hit |= (bounds.x + 1..bounds.right()).contains(&column) && bounds.bottom() > tip;
    });
    is_hit
}
