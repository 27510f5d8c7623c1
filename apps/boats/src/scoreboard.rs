//! The admiral's panel: the clock, the scores and the boats of each team.

use tockade_sdk::{Canvas, Colour, Ink, Rect, mix, rgb, sine};

use crate::admiral::{Awaited, Phase, State};
use crate::message::Team;

const WHITE: Colour = rgb(0xFFFFFF);
const WATERLINE: i32 = 56;
const HURRY_MS: u32 = 10_000;

struct Side {
    team: Team,
    name: &'static str,
    colour: Colour,
    ink: Ink,
    left: i32,
}

const SIDES: [Side; 2] = [
    Side { team: Team::Red, name: "RED", colour: rgb(0xFF3828), ink: Ink::EMBER, left: 0 },
    Side { team: Team::Blue, name: "BLUE", colour: rgb(0x3890FF), ink: Ink::ICE, left: 32 },
];

/// `tick` counts steps, and moves the water.
pub fn draw(canvas: &mut Canvas, state: &State, tick: i32) {
    canvas.gradient(Canvas::AREA, rgb(0x000018), rgb(0x182850));
    match state.phase {
        Phase::Gathering => {
            canvas.headline(4, Ink::GOLD, tick, "BOATS");
            invitation(canvas, state.awaited());
        }
        Phase::Playing { ms_left, goal } => {
            clock(canvas, ms_left);
            scores(canvas, state);
            let side = &SIDES[goal as usize];
            canvas.caption(16, side.colour, format_args!("{} GOAL OPEN", side.name));
        }
        Phase::Over { .. } => {
            let winner = state.leader().map(|team| &SIDES[team as usize]);
            canvas.headline(
                2,
                winner.map_or(Ink::GOLD, |it| it.ink),
                tick,
                winner.map_or("DRAW", |it| it.name),
            );
            canvas.caption(16, WHITE, if winner.is_some() { "WINS" } else { "" });
            scores(canvas, state);
        }
    }
    for side in &SIDES {
        fleet(canvas, side, state.roster.boats(side.team) as i32, tick);
    }
    for x in 0..Canvas::AREA.width {
        let surface = swell(x, tick);
        canvas.gradient(Rect::new(x, surface, 1, 10), rgb(0x30A8E0), rgb(0x082868));
        canvas.set(x, surface, rgb(0xA0E8FF));
    }
}

/// Says why there is no match yet.
fn invitation(canvas: &mut Canvas, awaited: Option<Awaited>) {
    match awaited {
        Some(Awaited::Players) => {
            canvas.caption(21, WHITE, "TOUCH A KEY TO");
            canvas.caption(28, WHITE, "HELM AND BOAT");
        }
        Some(Awaited::Boat(team)) => {
            let Side { name, colour, .. } = SIDES[team as usize];
            canvas.caption(19, colour, format_args!("NO {name} BOAT"));
            canvas.caption(27, WHITE, format_args!("{name} KEY TO"));
            canvas.caption(34, WHITE, "HELM AND BOAT");
        }
        Some(Awaited::Referee { ms_left }) => {
            canvas.caption(21, WHITE, "REFEREE STARTS");
            canvas.caption(28, WHITE, format_args!("OR WAIT {} S", ms_left.div_ceil(1000)));
        }
        None => canvas.caption(24, WHITE, "GET READY"),
    }
}

fn clock(canvas: &mut Canvas, ms_left: u32) {
    let seconds = ms_left.div_ceil(1000);
    let ink = if ms_left <= HURRY_MS { Ink::EMBER } else { Ink::GOLD };
    canvas.big_text(16, 2, ink, seconds / 60);
    canvas.big_text(30, 2, ink, format_args!("{:02}", seconds % 60));
    for y in [4, 8] {
        canvas.fill(Rect::new(26, y, 2, 2), ink.0[1]);
    }
}

fn scores(canvas: &mut Canvas, state: &State) {
    for (side, score) in SIDES.iter().zip(state.scores) {
        let card = Rect::new(side.left + 1, 24, 30, 16);
        canvas.fill(card, mix(rgb(0), side.colour, 8));
        canvas.outline(card, side.colour);
        let digits = score.checked_ilog10().unwrap_or(0) as i32 + 1;
        // A full team can pass 999, and a card holds only three big digits.
        if digits <= 3 {
            canvas.big_text(side.left + 16 - 9 * digits / 2, 27, side.ink, score);
        } else {
            canvas.text(side.left + 16 - 2 * digits, 29, WHITE, score);
        }
    }
}

fn fleet(canvas: &mut Canvas, side: &Side, boats: i32, tick: i32) {
    let count = side.name.len() as i32 + 2;
    canvas.text(side.left + 16 - 2 * count, 42, side.colour, format_args!("{} {boats}", side.name));
    for boat in 0..boats.min(6) {
        let x = side.left + 16 - 5 * boats.min(6) / 2 + 5 * boat;
        let deck = swell(x + 2, tick) - 2;
        canvas.fill(Rect::new(x, deck, 4, 3), side.colour);
        canvas.fill(Rect::new(x + 1, deck - 3, 1, 3), WHITE);
        canvas.set(x + 2, deck - 2, WHITE);
    }
}

fn swell(x: i32, tick: i32) -> i32 {
    WATERLINE + sine(x * 3 + tick / 3, 2)
}
