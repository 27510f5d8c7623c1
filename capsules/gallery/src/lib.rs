//! Reports to a gallery, and obeys its signed commands.
//!
//! The network app carries both, and is trusted with neither. No call of its can wait.

#![no_std]
#![forbid(unsafe_code)]

mod reports;
mod time_limit;

use tockade_abi::driver::gallery::{self, Settings};
use tockade_abi::driver::{EXISTS, ethernet};
use tockade_abi::manifest::Manifest;
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Apps, Audits, Context, Exhibit};
use tockade_kernel::{Capsule, Command, ProcessControl, ProcessId, Triggers};
use zerocopy::IntoBytes;

use self::reports::Reports;
use self::time_limit::TimeLimit;

/// What the board lends to the [`Gallery`].
pub struct Parts<'a> {
    pub settings: &'a Settings,
    pub manifest: &'a Manifest,
    pub audits: &'a dyn Audits,
    pub is_supply_low: fn() -> bool,
    pub control: ProcessControl,
}

pub struct Gallery<'a> {
    settings: &'a Settings,
    control: ProcessControl,
    reports: Reports<'a>,
    time_limit: TimeLimit,
}

impl<'a> Gallery<'a> {
    /// The board must also give the exhibit a [list of troubles](Exhibit::list_troubles_in).
    pub fn new(parts: Parts<'a>) -> Self {
        let Parts { settings, manifest, audits, is_supply_low, control } = parts;
        Self {
            settings,
            control,
            reports: Reports { identity: &manifest.identity, audits, is_supply_low, control },
            time_limit: TimeLimit::default(),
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
                let status = self.reports.status([0; _], context);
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
            _ => Err(ErrorCode::NoSupport),
        }
    }
}

/// Copies all of the bytes to the caller's buffer, or none.
fn reply_with(bytes: &[u8], caller: ProcessId, context: &mut Context) -> Result<Reply, ErrorCode> {
    let buffer = context.read_write(caller, Driver::Ethernet, ethernet::ALLOW_FRAME);
    buffer.get_mut(..bytes.len()).ok_or(ErrorCode::Size)?.copy_from_slice(bytes);
    Ok(Reply::Done)
}
