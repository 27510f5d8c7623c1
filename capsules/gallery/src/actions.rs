//! Does what an authentic command asks, as the console or the service menu would.

use tockade_abi::ErrorCode;
use tockade_abi::time::Time;
use tockade_exhibit::{Adjustments, Apps, Audits, Context, Preferences};
use tockade_gallery_wire::command::Verdict;
use tockade_kernel::{Instant, Micros, ProcessControl};

use crate::NAME;

/// Time for the network app to publish the outcome of a restart, even if a frame is lost.
const BEFORE_RESTART: Micros = Micros::from_millis(2000);
/// A full store must be erased and copied before it can save.
const LONGEST_SAVE: Micros = Micros::from_millis(3000);
const BETWEEN_WRITES: Micros = Micros::from_millis(1);

pub struct Actions<'a> {
    audits: &'a dyn Audits,
    preferences: &'a dyn Preferences,
    reset: fn() -> !,
    control: ProcessControl,
    restart_at: Option<Instant>,
}

impl<'a> Actions<'a> {
    pub fn new(
        audits: &'a dyn Audits,
        preferences: &'a dyn Preferences,
        reset: fn() -> !,
        control: ProcessControl,
    ) -> Self {
        Self { audits, preferences, reset, control, restart_at: None }
    }

    /// Whatever is begun now would be cut short.
    pub fn is_restarting(&self) -> bool {
        self.restart_at.is_some()
    }

    pub fn sleep(&self, context: &mut Context) -> Verdict {
        context.shared.sleep_when_idle(self.control);
        done("sleeping once nobody is playing", context)
    }

    pub fn wake(&self, context: &mut Context) -> Verdict {
        context.shared.wake();
        done("waking", context)
    }

    pub fn restart(&mut self, context: &mut Context) -> Verdict {
        if is_being_serviced(context) {
            return Verdict::Busy;
        }
        if context.shared.is_visitor_playing() {
            return Verdict::VisitorPlaying;
        }
        self.restart_at = Some(context.now() + BEFORE_RESTART);
        done("restarting", context)
    }

    pub fn set_volume(&self, volume_percent: u8, context: &mut Context) -> Verdict {
        let adjustments = Adjustments { volume_percent, ..context.shared.adjustments() };
        self.adjust(adjustments, "set the volume", context)
    }

    pub fn set_brightness(&self, brightness_percent: u8, context: &mut Context) -> Verdict {
        let adjustments = Adjustments { brightness_percent, ..context.shared.adjustments() };
        self.adjust(adjustments, "set the brightness", context)
    }

    fn adjust(&self, to: Adjustments, news: &'static str, context: &mut Context) -> Verdict {
        if is_being_serviced(context) {
            return Verdict::Busy;
        }
        self.preferences.adjust(to, context).map_or(Verdict::OutOfRange, |()| done(news, context))
    }

    pub fn set_hidden(&self, name: &str, is_hidden: bool, context: &mut Context) -> Verdict {
        if is_being_serviced(context) {
            return Verdict::Busy;
        }
        let app = Apps::new(context, self.control)
            .iter()
            .find(|app| app.is_installed() && app.name() == name);
        let Some(game) = app.map(|app| app.id()) else { return Verdict::NoSuchGame };
        match self.preferences.set_hidden(game.index(), is_hidden, context) {
            Ok(()) => {
                let news = if is_hidden { "hidden by the gallery" } else { "shown by the gallery" };
                context.shared.announce_for_app(game, news);
                Verdict::Done
            }
            Err(ErrorCode::Invalid) => Verdict::NoSuchGame,
            Err(_) => Verdict::Busy,
        }
    }

    pub fn set_time(&self, time: Time, context: &mut Context) -> Verdict {
        if !(Time::EARLIEST..=Time::LATEST).contains(&time) {
            return Verdict::OutOfRange;
        }
        context.shared.set_time(time);
        done("set the time", context)
    }

    /// Saves the counts and resets the board, once a restart is due and no coin is arriving.
    pub fn service(&self, context: &mut Context) {
        let (Some(at), now) = (self.restart_at, context.now()) else { return };
        let mut is_all_saved =
            || !context.shared.purse.is_coin_arriving && self.audits.save_now(context).is_ready();
        if now >= at && (now >= at + LONGEST_SAVE || is_all_saved()) {
            (self.reset)();
        }
        context.wake_at(at.max(now + BETWEEN_WRITES));
    }
}

/// The service menu works on its own copy of the settings, and a load may replace them all.
fn is_being_serviced(context: &Context) -> bool {
    context.shared.is_in_service() || context.shared.is_loading()
}

fn done(news: &'static str, context: &mut Context) -> Verdict {
    context.shared.announce(NAME, news);
    Verdict::Done
}
