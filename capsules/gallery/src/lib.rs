//! Reports to a gallery, and obeys its signed commands.
//!
//! The network app carries both, and is trusted with neither. No call of its can wait.

#![no_std]
#![forbid(unsafe_code)]

mod actions;
mod gate;
mod reports;
mod signature;
mod tickets;
mod time_limit;
mod trial;
mod tunnel;

use tockade_abi::driver::gallery::{self, Settings};
use tockade_abi::driver::{EXISTS, ethernet};
use tockade_abi::manifest::Manifest;
use tockade_abi::time::Time;
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Apps, Audits, Context, Exhibit, Preferences};
use tockade_gallery_wire::command::{Action, Verdict};
use tockade_hil::Entropy;
use tockade_kernel::{Capsule, Command, ProcessControl, ProcessId, Triggers};
use zerocopy::IntoBytes;

use self::actions::Actions;
pub use self::gate::Gate;
use self::reports::Reports;
use self::time_limit::TimeLimit;
use self::trial::Trial;
pub use self::tunnel::{Junction, Tunnel};

/// On the console.
const NAME: &str = "gallery";

/// What the board lends to the [`Gallery`].
pub struct Parts<'a> {
    pub settings: &'a Settings,
    pub manifest: &'a Manifest,
    pub audits: &'a dyn Audits,
    pub preferences: &'a dyn Preferences,
    /// The board must give its other end to the loader.
    pub tunnel: &'a Tunnel,
    pub reset: fn() -> !,
    pub is_supply_low: fn() -> bool,
    pub control: ProcessControl,
}

pub struct Gallery<'a> {
    settings: &'a Settings,
    control: ProcessControl,
    reports: Reports<'a>,
    time_limit: TimeLimit,
    gate: Gate,
    actions: Actions<'a>,
    trial: Trial,
    tunnel: &'a Tunnel,
    /// Who submitted the last command.
    listener: Option<ProcessId>,
}

impl<'a> Gallery<'a> {
    /// The board must also give the exhibit a [list of troubles](Exhibit::list_troubles_in).
    pub fn new(parts: Parts<'a>, entropy: &mut dyn Entropy) -> Self {
        let Parts {
            settings,
            manifest,
            audits,
            preferences,
            tunnel,
            reset,
            is_supply_low,
            control,
        } = parts;
        Self {
            settings,
            control,
            reports: Reports { identity: &manifest.identity, audits, is_supply_low, control },
            time_limit: TimeLimit::default(),
            gate: Gate::new(&settings.key, entropy, audits.boots()),
            actions: Actions::new(audits, preferences, reset, control),
            trial: Trial::new(control),
            tunnel,
            listener: None,
        }
    }

    fn is_network_app(&self, caller: ProcessId, context: &Context) -> bool {
        Apps::new(context, self.control).get(caller.index()).is_some_and(|app| app.is_background())
    }
}

impl Capsule<Exhibit> for Gallery<'_> {
    fn drivers(&self) -> DriverSet {
        Driver::Gallery.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::CHANGE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let Command { caller, number, arguments: [argument, _], .. } = command;
        if !self.is_network_app(caller, context) {
            return Err(ErrorCode::NoDevice);
        }
        match number {
            EXISTS => Ok(Reply::Done),
            gallery::SETTINGS => reply_with(self.settings.as_bytes(), caller, context),
            gallery::STATUS => {
                let status = self.reports.status(self.gate.ticket(), context);
                reply_with(status.as_bytes(), caller, context)
            }
            gallery::ENTRY => {
                let (place, entry) = self.reports.entry_from(argument as usize, context)?;
                reply_with(entry.as_bytes(), caller, context).and(Ok(Reply::One(place as u32)))
            }
            gallery::FAULT => {
                let fault = self.reports.fault(argument, context).ok_or(ErrorCode::Invalid)?;
                reply_with(fault.as_bytes(), caller, context)
            }
            gallery::SET_TIME if !self.settings.time_server.as_str().is_empty() => {
                self.time_limit.set_time(argument, context).and(Ok(Reply::Done))
            }
            gallery::SUBMIT => {
                let buffer = context.read_write(caller, Driver::Ethernet, ethernet::ALLOW_FRAME);
                self.gate.submit(buffer.get(..argument as usize).ok_or(ErrorCode::Size)?)?;
                self.listener = Some(caller);
                context.wake_at(context.now());
                Ok(Reply::Done)
            }
            gallery::OUTCOME => {
                reply_with(self.gate.outcome(argument)?.as_bytes(), caller, context)
            }
            gallery::LOADER_REPLY => {
                let buffer = context.read_write(caller, Driver::Ethernet, ethernet::ALLOW_FRAME);
                let len = self.tunnel.take_piece(buffer)?;
                if len > 0 {
                    context.shared.alert_capsules();
                }
                Ok(Reply::One(len as u32))
            }
            _ => Err(ErrorCode::NoSupport),
        }
    }

    fn service(&mut self, context: &mut Context) {
        let actions = &mut self.actions;
        let has_outcome = self.gate.service(context, |action, context| {
            // The end of a trial may put the exhibit back to sleep, which must not undo a later order.
            if !matches!(action, Action::Try(_)) {
                self.trial.end(context);
            }
            match action {
                _ if actions.is_restarting() => Verdict::Busy,
                Action::Sleep => actions.sleep(context),
                Action::Wake => actions.wake(context),
                Action::Restart => actions.restart(context),
                Action::Volume(percent) => actions.set_volume(percent, context),
                Action::Brightness(percent) => actions.set_brightness(percent, context),
                Action::Hide(game) => actions.set_hidden(game, true, context),
                Action::Show(game) => actions.set_hidden(game, false, context),
                Action::SetTime(seconds) => actions.set_time(Time(seconds), context),
                Action::Loader(request) => {
                    self.trial.forget();
                    self.tunnel.accept(request, context)
                }
                Action::Try(game) => self.trial.ask(game, context),
            }
        });
        self.actions.service(context);
        self.trial.service(context);
        let has_news = self.tunnel.take_news() || has_outcome;
        if has_news && let Some(app) = self.listener {
            context.upcall(app, Driver::Ethernet, ethernet::UPCALL_NEWS, [0; _]);
        }
    }
}

/// Copies all of the bytes to the caller's buffer, or none.
fn reply_with(bytes: &[u8], caller: ProcessId, context: &mut Context) -> Result<Reply, ErrorCode> {
    let buffer = context.read_write(caller, Driver::Ethernet, ethernet::ALLOW_FRAME);
    buffer.get_mut(..bytes.len()).ok_or(ErrorCode::Size)?.copy_from_slice(bytes);
    Ok(Reply::Done)
}
