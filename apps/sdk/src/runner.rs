//! The loop that runs a game: controls in, steps, one frame and its sound out.

use core::marker::PhantomData;

use tockade_platform::console::{self, Keys};
use tockade_platform::session::{self, Heart, Session};
use tockade_platform::{ErrorCode, alarm, println, rng, words};

use crate::cabinet::Cabinet;
use crate::devices::Rig;
use crate::dismissal::Dismissal;
use crate::guide::{Guide, Moment};
use crate::kept::{Keeper, apply_settings};
use crate::notice::{Hint, Notice};
use crate::scores::{Page, Scores, Turn};
use crate::speech::Speech;
use crate::unseen::Unseen;
use crate::visit::{Tally, Visit};
use crate::{CanvasOf, Devices, Game, Input, Random, STEP_MS};

/// How often a game in the background asks whether it has the panel.
const BACKGROUND_POLL_MS: u32 = 100;

/// Runs a game until it is the launcher's turn again. [`game!`](crate::game!) calls this.
///
/// In the background the game stands still. It plays without a console, gamepads, sound, storage or a
/// source of random numbers, but not without its display or the devices that it declares.
pub fn run<G: Game<CanvasOf<W, H>, D>, D: Devices, const W: usize, const H: usize>(
    canvas: &mut CanvasOf<W, H>,
) -> Result<(), ErrorCode> {
    if const { W == 0 } {
        run_on::<G, _, D, Unseen>(&mut ())
    } else {
        run_on::<G, _, D, Panel<D, W, H>>(canvas)
    }
}

/// The display and the controls that a game is played on. A frontend is opened again each time that
/// the game comes back to the foreground.
pub(crate) trait Frontend<G>: Sized {
    /// The drawing buffer, which is too big for the stack.
    type Buffer;
    /// What the game needs of an exhibit. This is printed when a driver refuses.
    const REQUIREMENTS: &str;

    fn open() -> Result<Self, ErrorCode>;

    /// Shows the game, or the SDK's pages and notices, and returns how many steps are now due.
    fn show(
        &mut self,
        buffer: &mut Self::Buffer,
        contents: FrameContents<G>,
    ) -> Result<u32, ErrorCode>;

    /// The controls as the SDK's own pages take them, and whether anyone has worked one.
    fn read(&mut self) -> Result<(Input, bool), ErrorCode>;

    /// The part of that input which is passed on to the game.
    fn for_game(input: Input) -> Input {
        input
    }

    /// Plays the tone that the game's last update asked for, if this frontend plays tones.
    fn play_tone(_game: &G) {}

    fn cabinet(&mut self) -> &mut Cabinet;
}

/// All that a frame is made from.
pub(crate) struct FrameContents<'a, G> {
    pub game: &'a G,
    /// A high-score page that is shown in place of the game.
    pub scores: Option<Page<'a>>,
    pub notice: Option<Notice>,
    pub hint: Option<Hint>,
    /// How far through its turn the hint is.
    pub hint_ms: u32,
}

/// A cabinet whose display shows the canvas of a game with these devices.
struct Panel<D, const W: usize, const H: usize>(Cabinet, PhantomData<D>);

impl<G, D: Devices, const W: usize, const H: usize> Frontend<G> for Panel<D, W, H>
where
    G: Game<CanvasOf<W, H>, D>,
{
    type Buffer = CanvasOf<W, H>;
    const REQUIREMENTS: &str = "a game needs the screen, frames and alarm drivers";

    fn open() -> Result<Self, ErrorCode> {
        Ok(Self(Cabinet::open_for(CanvasOf::<W, H>::SIZE)?, PhantomData))
    }

    #[inline(never)] // In the game loop's large stack frame, this takes more flash.
    fn show(
        &mut self,
        canvas: &mut Self::Buffer,
        contents: FrameContents<G>,
    ) -> Result<u32, ErrorCode> {
        self.0.show(canvas, |canvas| {
            if contents.scores.is_none() {
                draw(contents.game, canvas);
            }
            canvas.squeeze();
            if let Some(page) = contents.scores {
                page.draw(canvas);
            }
            if let Some(notice) = contents.notice {
                notice.draw(canvas);
            }
            if let Some(hint) = contents.hint {
                hint.draw(canvas, contents.hint_ms);
            }
        })
    }

    fn read(&mut self) -> Result<(Input, bool), ErrorCode> {
        self.0.read()
    }

    fn cabinet(&mut self) -> &mut Cabinet {
        &mut self.0
    }
}

/// What outlasts each new game.
struct Run<G: 'static, D: Devices> {
    session: Session,
    scores: Option<Scores>,
    keeper: Option<Keeper<G, false>>,
    daily_keeper: Option<Keeper<G, true>>,
    rig: Rig<D>,
}

pub(crate) fn run_on<G: Game<C, D>, C, D: Devices, F: Frontend<G>>(
    buffer: &mut F::Buffer,
) -> Result<(), ErrorCode> {
    let session = session::describe().unwrap_or_default();
    let mut run = Run {
        session,
        rig: Rig::open(session.is_demo)?,
        scores: G::HIGH_SCORES.then(|| Scores::load(session.is_demo)),
        keeper: const { !G::KEPT.is_empty() }.then(|| Keeper::load(G::KEPT, session.is_demo)),
        daily_keeper: const { !G::KEPT_FOR_A_DAY.is_empty() }
            .then(|| Keeper::load(G::KEPT_FOR_A_DAY, session.is_demo)),
    };
    let outcome = console::with_keys(|keys| {
        loop {
            session::heartbeat();
            let mut game = G::new(Random::new(seed()));
            apply_settings(G::SETTINGS, &mut game);
            if let Some(keeper) = &mut run.keeper {
                keeper.restore(&mut game);
            }
            if const { !G::KEPT_FOR_A_DAY.is_empty() }
                && let Some(keeper) = &mut run.daily_keeper
            {
                keeper.restore(&mut game);
            }
            let (mut tally, mut is_suspended) = (Tally::default(), false);
            while let Err(error) =
                play::<G, C, D, F>(&mut game, &mut run, &mut tally, &mut is_suspended, buffer, keys)
            {
                session::heartbeat();
                // The kernel has put the actuators to rest already.
                is_suspended = true;
                match error {
                    ErrorCode::Reserve => alarm::sleep_ms(BACKGROUND_POLL_MS)?,
                    _ => return Err(error),
                }
            }
            if session.has_launcher {
                return Ok(());
            }
        }
    });
    outcome.inspect_err(|&error| {
        // A display that is too small has been reported already, with both sizes.
        if error != ErrorCode::Size {
            println!("stopped with error {error:?}: {}", F::REQUIREMENTS);
        }
    })
}

fn seed() -> u64 {
    let mut bytes = [0; 8];
    match rng::fill(&mut bytes) {
        Ok(()) => u64::from_le_bytes(bytes),
        Err(_) => alarm::now().unwrap_or_default().into(),
    }
}

/// Plays until the visit is over or a driver refuses. Each frame is shown before the next steps are
/// taken, so a game that lacks the panel never moves.
fn play<G: Game<C, D>, C, D: Devices, F: Frontend<G>>(
    game: &mut G,
    run: &mut Run<G, D>,
    tally: &mut Tally,
    is_suspended: &mut bool,
    buffer: &mut F::Buffer,
    keys: &mut Keys,
) -> Result<(), ErrorCode> {
    let Run { session, ref mut scores, ref mut keeper, ref mut daily_keeper, ref mut rig } = *run;
    let (mut frontend, language) = (F::open()?, words::language());
    let (mut visit, mut heart) = (Visit::new(session), Heart::default());
    let (mut guide, mut dismissal) = (Guide::new(session), Dismissal::default());
    // The constants are what let the compiler leave all of this out of a game that has no use for it.
    let mut scores = scores.as_mut().filter(|_| G::HIGH_SCORES);
    let mut keeper = keeper.as_mut().filter(|_| const { !G::KEPT.is_empty() });
    let mut daily_keeper =
        daily_keeper.as_mut().filter(|_| const { !G::KEPT_FOR_A_DAY.is_empty() });
    let (mut turn, mut is_back_from_background) = (Turn::Input, *is_suspended);
    let mut speech = Speech::default();
    loop {
        let page = scores.as_ref().and_then(|scores| scores.page());
        let (has_page, notice) = (page.is_some(), visit.notice());
        let is_counting_down = matches!(notice, Some(Notice::Idle { .. }));
        let (hint, hint_ms) = (guide.hint(has_page, is_counting_down), guide.hint_ms());
        let contents = FrameContents { game, scores: page, notice, hint, hint_ms };
        let steps = frontend.show(buffer, contents)?;
        // The kernel counts the time in the background as missed frames, which are not caught up.
        let steps = if core::mem::take(&mut is_back_from_background) { 1 } else { steps };
        // A late frame may have taken any time at all.
        heart.advance(if steps == 1 { STEP_MS } else { Heart::PERIOD_MS });

        let (mut input, mut was_worked) = frontend.read()?;
        rig.sense()?;
        if let Some(key) = keys.poll() {
            (input.key, was_worked) = (Some(key), true);
        }
        let mut effect = None;
        for step in 0..steps {
            if step > 0 && rig.is_in_a_pulse() {
                break;
            }
            let moment = Moment::of(game);
            let is_between_plays = moment.is_between_plays();
            let is_stick_free = is_between_plays && turn != Turn::NoStep;
            if visit.step(&input, was_worked, moment == Moment::Title, is_stick_free) {
                rig.drive(&Default::default())?;
                session::rest_actuators();
                tally.leave();
                speech.stop();
                frontend.cabinet().play(None, None);
                frontend.cabinet().show_scores(None);
                scores.into_iter().for_each(Scores::finish);
                keeper.map(Keeper::save);
                daily_keeper.map(Keeper::save);
                return Ok(());
            }
            if is_between_plays && game.is_abandoned() {
                tally.leave();
            }
            tally.step(was_worked, is_between_plays, visit.may_be_leaving());

            if let Some(scores) = &mut scores {
                turn = scores.step(&input, game.final_scores(), is_between_plays && !was_worked);
                effect = scores.effect().or(effect);
            }
            guide.step(&input, moment, turn == Turn::NoStep);
            // In play, the move that clears the countdown may be the one that saves a life.
            if was_worked && (has_page || (is_counting_down && moment != Moment::Play)) {
                dismissal.begin();
            }
            let filtered = dismissal.filter(input);

            let was_suspended = core::mem::replace(is_suspended, turn == Turn::NoStep);
            if *is_suspended && !was_suspended {
                // A game that gets no updates cannot shut the gate that it has just opened.
                session::rest_actuators();
            }
            if !*is_suspended {
                let mut own = if turn == Turn::Input { filtered } else { input.at_rest() };
                (own.has_resumed, own.language) = (was_suspended, language);
                own.is_speaking = speech.step();
                update(game, &mut F::for_game(own).with(rig.take()), session.is_demo);
                rig.drive(&game.outputs())?;
                if !session.is_demo {
                    F::play_tone(game);
                }
                speech.say(game.voice(), session.is_demo);
                effect = game.effect().or(effect);
                if let Some(keeper) = &mut keeper {
                    // The kernel puts the actuators to rest during a slow save.
                    *is_suspended = keeper.step(game, game.is_at_title(), !rig.is_in_a_pulse());
                }
                if let Some(keeper) = &mut daily_keeper {
                    *is_suspended |= keeper.step(game, game.is_at_title(), !rig.is_in_a_pulse());
                }
            }
            (input, was_worked) = (input.sustained(), false);
        }
        if !session.is_demo {
            frontend.cabinet().play(game.music(), effect);
        }
        frontend.cabinet().show_scores(game.scores());
        if Rig::<D>::HAS_RAW_INPUT && guide.is_in_a_play() {
            session::say_in_use();
        }
    }
}

#[inline(never)] // In the game loop's large stack frame, this takes more flash.
fn update<G: Game<C, D>, C, D: Devices>(game: &mut G, input: &mut Input<D>, is_demo: bool) {
    if let Some(demo) = G::DEMO.filter(|_| is_demo) {
        let Input { language, is_speaking, .. } = *input;
        *input = Input { language, is_speaking, ..demo(game) };
    }
    game.update(input);
}

#[inline(never)] // In the game loop's large stack frame, this takes more flash.
fn draw<G: Game<C, D>, C, D: Devices>(game: &G, canvas: &mut C) {
    game.draw(canvas);
}
