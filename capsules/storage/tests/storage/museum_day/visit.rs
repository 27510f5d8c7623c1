//! One visitor's game. The SDK runs on its fake kernel, whose store is the real capsule.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;
use tockade_abi::driver::key_value::{DELETE, SET};
use tockade_abi::{Driver, ErrorCode};
use tockade_platform::fake;
use tockade_platform::gamepad::{A, Reading, STICK_X};
use tockade_sdk::{Canvas, Game, Input, Random, STEP_MS};

use crate::rig::{Board, Values};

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
    board: Option<Rc<Board>>,
    seen: Seen,
}

thread_local!(static VISIT: RefCell<Visit> = RefCell::default());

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
        let storage: Box<dyn fake::Storage> = Box::new(RealStorage(board.values(name)));
        fake::with(|kernel| {
            (kernel.storage, kernel.pads) = (Some(storage), vec![Reading::default()]);
        });
        tockade_sdk::run::<Scorer>(&mut Canvas::default()).unwrap_err();
        let plays = fake::with(std::mem::take).plays;
        Seen { plays, ..VISIT.take().seen }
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
        board.advance(STEP_MS);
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
        let reading = VISIT.with_borrow_mut(Visit::next_frame);
        fake::with(|kernel| {
            kernel.frames.clear();
            match reading {
                Some(reading) => kernel.pads = vec![reading],
                None => kernel.absent.push(Driver::Screen),
            }
        });
        None
    }
}

struct RealStorage(Values);

impl fake::Storage for RealStorage {
    fn get(&mut self, key: &[u8]) -> Result<Vec<u8>, ErrorCode> {
        self.0.get(key)
    }

    fn put(&mut self, key: &[u8], value: Option<&[u8]>) -> Result<(), ErrorCode> {
        self.0.run(if value.is_some() { SET } else { DELETE }, key, value.unwrap_or_default())
    }

    fn audit(&mut self, command: u32) {
        self.0.app.command(Driver::Audit, command, 0, 0).unwrap();
    }
}
