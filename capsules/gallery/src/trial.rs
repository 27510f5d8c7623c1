//! Runs a game for a few seconds with nobody there, so that an install can learn whether it works.
//!
//! The game runs as a demo, which is silent, counts no play and takes no credit. The board ends the
//! trial by itself, so a gallery that is cut off leaves nothing running.

use tockade_abi::ErrorCode;
use tockade_exhibit::{App, Apps, Context, StartError, Supervisor};
use tockade_gallery_wire::command::Verdict;
use tockade_kernel::{Instant, Micros, ProcessControl, ProcessId};

const LENGTH: Micros = Micros::from_millis(12_000);
/// A demo exits at a flick of a stick, which the kernel notes late or never. So after a clean exit,
/// whoever may have caused it has this long to show up or to go away.
const AFTER_CLEAN_EXIT: Micros = Micros::from_millis(10_000);
/// A game exits with these if it lacks a device, or its canvas does not fit the display.
const UNSUITED: [u32; 2] = [ErrorCode::NoDevice as u32, ErrorCode::Size as u32];

pub struct Trial {
    control: ProcessControl,
    /// It is kept once it is over, so that the gallery can still hear how it ended.
    latest: Option<Run>,
}

/// One run of the game that is on trial.
#[derive(Clone, Copy)]
struct Run {
    process: ProcessId,
    /// Of the process table. After a change, the same index may be another app.
    generation: u32,
    began: Instant,
    /// The game's count of faults when the run began.
    faults: u32,
    exit_code: Option<u32>,
    /// Set when the gallery is first told of a clean exit.
    retry_at: Option<Instant>,
    /// The run before this one exited cleanly, with no sign of a visitor.
    is_last_chance: bool,
    /// `None` if the run has been ended, or was not the trial's to end.
    before: Option<Before>,
}

/// What the exhibit was doing before the trial.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Before {
    Awake,
    AsleepByOrder,
    Closed,
}

impl Run {
    fn is_disturbed(self, context: &Context) -> bool {
        context.shared.inputs.latest() > self.began
    }

    fn has_exited_alone(self, context: &Context) -> bool {
        self.exit_code.is_some() && !self.is_disturbed(context)
    }

    /// `None` if the trial can go on.
    fn judge(&mut self, game: App, context: &Context) -> Option<Verdict> {
        let now = context.now();
        match self.exit_code {
            _ if game.status().faults != self.faults => Some(Verdict::GameFailed),
            Some(code) if UNSUITED.contains(&code) => Some(Verdict::LacksDevice),
            Some(1..) => Some(Verdict::GameFailed),
            Some(0) if now < *self.retry_at.get_or_insert(now + AFTER_CLEAN_EXIT) => {
                Some(Verdict::VisitorPlaying)
            }
            _ if self.is_last_chance && self.has_exited_alone(context) => Some(Verdict::GameFailed),
            _ => None,
        }
    }
}

impl Trial {
    pub fn new(control: ProcessControl) -> Self {
        Self { control, latest: None }
    }

    /// `Done` means that the game is running, and has not failed since its trial began.
    pub fn ask(&mut self, name: &str, context: &mut Context) -> Verdict {
        if context.shared.is_in_service() || context.shared.is_loading() {
            return Verdict::Busy;
        }
        self.service(context);
        let is_game = |app: &App| app.is_installed() && app.name() == name;
        let Some(game) = Apps::new(context, self.control).iter().find(is_game) else {
            return Verdict::NoSuchGame;
        };
        let index = game.id().index();
        let mut run = self.latest.as_mut().filter(|run| run.process.index() == index);
        if let Some(verdict) = run.as_mut().and_then(|run| run.judge(game, context)) {
            return verdict;
        }
        if context.shared.is_visitor_playing() {
            return Verdict::VisitorPlaying;
        }
        if run.as_ref().is_some_and(|run| context.is_alive(run.process)) {
            return Verdict::Done;
        }
        let is_last_chance = run.is_some_and(|run| run.has_exited_alone(context));
        self.end(context);
        self.begin(index, is_last_chance, context)
    }

    pub fn service(&mut self, context: &mut Context) {
        let apps = Apps::new(context, self.control);
        self.latest.take_if(|run| run.generation != apps.processes().generation());
        let Some(run) = &mut self.latest else { return };
        if let Some(game) = apps.get(run.process.index()).filter(|it| it.id() == run.process) {
            run.exit_code = game.exit_code();
        }
        let is_running = context.is_alive(run.process) && context.now() < run.began + LENGTH;
        if is_running && !run.is_disturbed(context) {
            context.wake_at(run.began + LENGTH);
        } else {
            self.end(context);
        }
    }

    /// Has the next question start a new trial. An install of the game that is already there
    /// changes nothing else.
    pub fn forget(&mut self) {
        self.latest.take_if(|run| run.before.is_none());
    }

    /// Gives the exhibit back to its menu, its apps or sleep. That waits for the end of a load.
    pub fn end(&mut self, context: &mut Context) {
        let Some(run) = self.latest.as_mut().filter(|_| !context.shared.is_loading()) else {
            return;
        };
        let exhibit = &context.shared;
        let Some(before) = run.before.take() else { return };
        if exhibit.is_in_service() || exhibit.is_asleep() {
            return;
        }
        // An order to sleep just after opening time would last all day.
        let is_to_sleep =
            before == Before::AsleepByOrder || (before == Before::Closed && exhibit.is_closed());
        if is_to_sleep && !run.is_disturbed(context) {
            context.shared.sleep_now(self.control);
            // At once, so that the menu makes no sound, and an order to wake starts the apps.
            Supervisor::new(context, self.control).review_sleep();
            return;
        }
        if exhibit.is_demo(run.process) {
            let (index, has_launcher) = (run.process.index(), exhibit.has_launcher());
            let mut supervisor = Supervisor::new(context, self.control);
            let is_launcher = supervisor.apps().get(index).is_some_and(App::is_launcher);
            supervisor.terminate(index).ok();
            match before {
                _ if has_launcher && !is_launcher => {}
                Before::Awake => _ = supervisor.boot(index),
                Before::AsleepByOrder | Before::Closed => supervisor.boot_at_power_on(),
            }
        }
        if is_to_sleep {
            context.shared.sleep_when_idle(self.control);
        }
    }

    /// Starts the game. One that is running already is only watched.
    fn begin(&mut self, index: usize, is_last_chance: bool, context: &mut Context) -> Verdict {
        let before = match (context.shared.is_asleep(), context.shared.is_closed()) {
            (false, _) => Before::Awake,
            (true, false) => Before::AsleepByOrder,
            (true, true) => Before::Closed,
        };
        let (began, mut supervisor) = (context.now(), Supervisor::new(context, self.control));
        let started = supervisor.boot_as_demo(index);
        let is_watched = started == Err(StartError::AlreadyAlive);
        let apps = supervisor.apps();
        self.latest = apps.get(index).map(|game| Run {
            process: game.id(),
            generation: apps.processes().generation(),
            began,
            faults: game.status().faults,
            exit_code: None,
            retry_at: None,
            is_last_chance,
            before: (!is_watched).then_some(before),
        });
        match (started, self.latest) {
            _ if is_watched => Verdict::Done,
            (Ok(()), Some(run)) => {
                context.shared.announce_for_app(run.process, "on trial for the gallery");
                Verdict::Done
            }
            _ => Verdict::GameFailed,
        }
    }
}
