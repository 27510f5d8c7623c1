//! One visitor's game. The SDK runs as the game's process on the museum's board.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;
use tockade_abi::driver::gamepad::{A, Reading, STICK_X};
use tockade_abi::driver::{frames, screen};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_capsules_extra::gamepad::{Gamepads, Pad};
use tockade_exhibit::{Context, Exhibit};
use tockade_harness::Setup;
use tockade_kernel::{Capsule, Command, Instant, Micros, ProcessId};
use tockade_sdk::{Canvas, Game, Input, Random, STEP_MS};
use tockade_testbed::{Bridge, FakePad};

use crate::rig::Board;

const PLAY_MS: u32 = 500;
/// From the start of a visit, by when the first initial is listened for.
const SIGN_AT_MS: u32 = 4000;

/// What the visitor has seen while the power was on.
#[derive(Default)]
pub struct Seen {
    pub plays: u32,
    pub was_asked_to_sign: bool,
    pub has_waited_for_table: bool,
    pub has_seen_table: bool,
    /// What they meant to sign.
    pub initials: String,
}

#[derive(Default)]
pub struct Visit {
    score: u32,
    /// The pad at each step.
    steps: Vec<Reading>,
    /// The step by which the last initial has been kept.
    signed_at: usize,
    step: usize,
    was_drawn: bool,
    is_over: bool,
    board: Option<Rc<Board>>,
    seen: Seen,
}

thread_local! {
    static VISIT: RefCell<Visit> = RefCell::default();
    static PAD: &'static FakePad = Box::leak(Box::default());
}

pub fn add_pad_and_screen(setup: Setup) -> Setup {
    let pads = Box::leak(Box::new([PAD.with(|&pad| pad as &dyn Pad)]));
    setup.capsule(Gamepads::new(pads)).capsule(BlindScreen::default())
}

impl Visit {
    pub fn plan(score: u32, is_cut_short: bool, dice: &mut Rng) -> Self {
        let mut visit = Self { score, ..Self::default() };
        let press = Reading { held: A, pressed: A, ..Reading::default() };
        visit.add(press, SIGN_AT_MS);
        for _ in 0..3 {
            let letter = dice.u8(..3);
            (0..letter).for_each(|_| visit.add(Reading { x: 2000, ..Reading::default() }, 60));
            visit.add(press, 60);
            visit.seen.initials.push(char::from(b'A' + letter));
        }
        visit.signed_at = visit.steps.len();
        visit.add(Reading::default(), 200);
        if is_cut_short {
            visit.steps.truncate(dice.usize(1..visit.steps.len()));
        }
        visit
    }

    /// One step of `reading`, and then a pause.
    fn add(&mut self, reading: Reading, pause_ms: u32) {
        let pause = (0..pause_ms / STEP_MS).map(|_| Reading::default());
        let steps = [reading].into_iter().chain(pause);
        self.steps.extend(steps.map(|reading| Reading { fitted: STICK_X | A, ..reading }));
    }

    /// Ends with the game stopped dead, as a crash or a power cut would stop it.
    pub fn play(self, board: &Rc<Board>, name: &str) -> Seen {
        VISIT.set(Self { board: Some(board.clone()), was_drawn: true, ..self });
        PAD.with(|pad| pad.set(Reading::default()));
        Bridge::new(board, name).install();
        tockade_sdk::run::<Scorer, _, _, _>(&mut Canvas::default()).unwrap_err();
        VISIT.take().seen
    }

    /// Notes what the last frame showed, and gives the pad's next reading unless the visit is over.
    fn next_frame(&mut self) -> Option<Reading> {
        let board = self.board.as_ref()?;
        let is_covered = !std::mem::take(&mut self.was_drawn);
        // This frame was on the panel before any write that the power has since cut.
        self.seen.was_asked_to_sign |= is_covered;
        if self.step > self.signed_at && self.seen.was_asked_to_sign {
            (self.seen.has_waited_for_table, self.seen.has_seen_table) = (true, is_covered);
        }
        self.step += 1;
        self.steps.get(self.step - 1).copied().filter(|_| !board.flash.is_cut())
    }
}

/// A press starts it, and it soon ends with the visit's score.
struct Scorer {
    played_ms: Option<u32>,
}

impl Game for Scorer {
    const HIGH_SCORES: bool = true;

    fn new(_: Random) -> Self {
        Self { played_ms: None }
    }

    fn update(&mut self, input: &Input) {
        // The SDK has counted the play by the first update after the title.
        VISIT.with_borrow_mut(|visit| visit.seen.plays |= u32::from(self.played_ms.is_some()));
        let has_begun = self.played_ms.is_some() || input.pads[0].pressed_any();
        self.played_ms = has_begun.then(|| self.played_ms.unwrap_or(0) + STEP_MS);
    }

    fn draw(&self, _: &mut Canvas) {
        VISIT.with_borrow_mut(|visit| visit.was_drawn = true);
    }

    fn is_at_title(&self) -> bool {
        self.played_ms.is_none()
    }

    fn final_scores(&self) -> [Option<u32>; 2] {
        [(self.played_ms >= Some(PLAY_MS)).then(|| VISIT.with_borrow(|visit| visit.score)), None]
    }

    /// This is called after every frame, even one that the SDK's pages cover.
    fn scores(&self) -> Option<[u32; 2]> {
        VISIT.with_borrow_mut(|visit| match visit.next_frame() {
            Some(reading) => PAD.with(|pad| pad.set(reading)),
            None => visit.is_over = true,
        });
        None
    }
}

/// Paces frames, and refuses the next one when the visit is over. The panel's own capsule would
/// encode each of a day's hundred thousand frames, which is slow and has no bearing on storage.
#[derive(Default)]
struct BlindScreen {
    showing: Option<(ProcessId, Instant)>,
}

impl Capsule<Exhibit> for BlindScreen {
    fn drivers(&self) -> DriverSet {
        Driver::Screen | Driver::Frames
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        match (command.driver, command.number) {
            _ if VISIT.with_borrow(|visit| visit.is_over) => return Err(ErrorCode::NoDevice),
            // A taller frame would not fit in these games' RAM.
            (Driver::Screen, screen::RESOLUTION) => return Ok(Reply::Two(64, 32)),
            (Driver::Screen, _) => {
                context.upcall(command.caller, Driver::Screen, screen::UPCALL_DONE, [0; 3]);
            }
            _ => {
                let until = context.now() + Micros(command.arguments[0].into());
                self.showing = Some((command.caller, until));
                context.wake_at(until);
            }
        }
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        if let Some((process, _)) = self.showing.take_if(|(_, until)| context.now() >= *until) {
            context.upcall(process, Driver::Frames, frames::UPCALL_SHOWN, [0; 3]);
        }
        context.wake_at(self.showing.map_or(Instant::NEVER, |(_, until)| until));
    }
}
