//! Runs a game for a few seconds with nobody there, so that an install can learn whether it works.
//!
//! The game runs as a demo, which is silent, counts no play and takes no credit. The board ends the
//! trial by itself, so a gallery that is cut off leaves nothing running.

use tockade_abi::ErrorCode;
use tockade_exhibit::{App, Apps, Context, Supervisor};
use tockade_gallery_wire::command::Verdict;
use tockade_kernel::{Instant, Micros, ProcessControl, ProcessId};

const LENGTH: Micros = Micros::from_millis(12_000);
/// Someone who has touched a control this lately may be choosing from the menu.
const QUIET: Micros = Micros::from_millis(10_000);
/// A game exits with these if it lacks a device, or its canvas does not fit the display.
const UNSUITED: [u32; 2] = [ErrorCode::NoDevice as u32, ErrorCode::Size as u32];

pub struct Trial {
    control: ProcessControl,
    /// It is kept once the trial is over, so that the gallery can still hear of an exit.
    latest: Option<Run>,
    under_way: Option<Before>,
}

#[derive(Clone, Copy)]
struct Run {
    process: ProcessId,
    began: Instant,
}

impl Run {
    fn is_disturbed(self, context: &Context) -> bool {
        context.shared.inputs.latest() > self.began
    }
}

/// What the exhibit was doing before the trial.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Before {
    Awake,
    AsleepByOrder,
    Closed,
}

impl Trial {
    pub fn new(control: ProcessControl) -> Self {
        Self { control, latest: None, under_way: None }
    }

    /// `Done` means that the game is running, and has not failed since the apps were last loaded.
    pub fn ask(&mut self, name: &str, context: &mut Context) -> Verdict {
        let exhibit = &context.shared;
        if exhibit.is_in_service() || exhibit.is_loading() {
            return Verdict::Busy;
        }
        let is_game = |app: &App| app.is_installed() && app.name() == name;
        let Some(game) = Apps::new(context, self.control).iter().find(is_game) else {
            return Verdict::NoSuchGame;
        };
        let run = self.latest.filter(|run| run.process == game.id());
        match game.exit_code() {
            _ if game.last_fault().is_some() => return Verdict::GameFailed,
            Some(code) if UNSUITED.contains(&code) => return Verdict::LacksDevice,
            Some(0) if run.is_none_or(|run| run.is_disturbed(context)) => {}
            Some(_) => return Verdict::GameFailed,
            None => {}
        }
        let touched = exhibit.inputs.latest();
        let is_at_controls = touched > Instant(0) && context.now() < touched + QUIET;
        if exhibit.is_visitor_playing() || (is_at_controls && exhibit.is_at_menu()) {
            return Verdict::VisitorPlaying;
        }
        if game.is_alive() {
            // Unless this is the trial's own run, it is not the trial's to end.
            self.latest = run.or(Some(Run { process: game.id(), began: context.now() }));
            return Verdict::Done;
        }
        self.start(game.id().index(), context)
    }

    pub fn service(&mut self, context: &mut Context) {
        let Some(run) = self.latest.filter(|_| self.under_way.is_some()) else { return };
        if run.is_disturbed(context) || context.now() >= run.began + LENGTH {
            self.end(context);
        } else {
            context.wake_at(run.began + LENGTH);
        }
    }

    /// Gives the exhibit back to its menu, or to sleep.
    pub fn end(&mut self, context: &mut Context) {
        let (Some(before), Some(run)) = (self.under_way.take(), self.latest) else { return };
        if context.shared.is_in_service() || context.shared.is_loading() {
            return;
        }
        // An order to sleep just after opening time would last all day.
        let is_to_sleep = before == Before::AsleepByOrder
            || (before == Before::Closed && context.shared.is_closed());
        if context.shared.is_demo(run.process) {
            let has_no_menu = !context.shared.has_launcher();
            let mut supervisor = Supervisor::new(context, self.control);
            supervisor.terminate(run.process.index()).ok();
            if has_no_menu {
                supervisor.boot(run.process.index()).ok();
            }
        }
        if is_to_sleep && !run.is_disturbed(context) {
            context.shared.sleep_now(self.control);
        } else if is_to_sleep {
            context.shared.sleep_when_idle(self.control);
        }
    }

    fn start(&mut self, index: usize, context: &mut Context) -> Verdict {
        let before = match (context.shared.is_asleep(), context.shared.is_closed()) {
            (false, _) => Before::Awake,
            (true, false) => Before::AsleepByOrder,
            (true, true) => Before::Closed,
        };
        let (began, mut supervisor) = (context.now(), Supervisor::new(context, self.control));
        let is_launcher = supervisor.apps().get(index).is_some_and(App::is_launcher);
        let boot = if is_launcher { Supervisor::boot } else { Supervisor::boot_as_demo };
        let started = boot(&mut supervisor, index);
        self.latest = supervisor.apps().get(index).map(|game| Run { process: game.id(), began });
        self.under_way.get_or_insert(before);
        match (started, self.latest) {
            (Ok(()), Some(run)) => {
                context.shared.announce_for_app(run.process, "on trial for the gallery");
                Verdict::Done
            }
            _ => Verdict::GameFailed,
        }
    }
}
