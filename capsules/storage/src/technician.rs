//! The service app's driver, and the button that opens it.

use tockade_abi::driver::service::{self, kind};
use tockade_abi::manifest::Role;
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_exhibit::{Adjustments, App, Apps, Context, Supervisor};
use tockade_kernel::Command;
use zerocopy::IntoBytes;

use crate::audits::counted_as;
use crate::keys::{self, APP_VALUE};
use crate::ledger::{Line, fill};
use crate::saving::NO_DEBT_LIMIT;
use crate::{Inner, TICKS_PER_SECOND};

const HOLD_TICKS: u8 = 3 * TICKS_PER_SECOND;
/// A held stick makes many changes, and only the last is worth writing.
const QUIET_TICKS: u8 = TICKS_PER_SECOND / 2;

#[derive(Default)]
pub struct Hold {
    presses: u32,
    ticks_left: u8,
}

impl Inner<'_> {
    /// Each press opens the menu once at most, and a button that is stuck at power-on never does.
    pub fn watch_button(&mut self, context: &mut Context) {
        let contact = self.button.contact();
        let Hold { presses, ticks_left } = &mut self.hold;
        if core::mem::replace(presses, contact.presses) != contact.presses {
            *ticks_left = HOLD_TICKS;
        } else if !contact.is_down {
            *ticks_left = 0;
        } else if *ticks_left > 0 {
            *ticks_left -= 1;
            if *ticks_left == 0 {
                Supervisor::new(context, self.control).open_service();
            }
        }
    }

    pub fn service_command(
        &mut self,
        command: Command,
        context: &mut Context,
    ) -> Result<Reply, ErrorCode> {
        let Command { caller, number, arguments: [first, second], .. } = command;
        let is_service = |it: App| it.is_service();
        if !Apps::new(context, self.control).get(caller.index()).is_some_and(is_service) {
            return Err(ErrorCode::NoDevice);
        }
        let index = Apps::new(context, self.control).index_of_nth(first);
        let app = Apps::new(context, self.control).get(index).filter(|it| it.is_installed());
        let app = app.ok_or(ErrorCode::Invalid);
        let answer = |bytes: &[u8], context: &mut Context| {
            let buffer = context.read_write(caller, Driver::Service, service::ALLOW_ANSWER);
            fill(buffer, bytes);
            if bytes.len() <= buffer.len() { Ok(Reply::Done) } else { Err(ErrorCode::Size) }
        };
        match number {
            service::READ => {
                self.refresh(context);
                let line = self.find(first, second, context).ok_or(ErrorCode::Invalid)?;
                return answer(line.entry.as_bytes(), context);
            }
            service::DEVICE => {
                let item = self.manifest.menu.get(first as usize);
                let item = item.filter(|item| !item.role.name.as_str().is_empty());
                return answer(item.ok_or(ErrorCode::Invalid)?.as_bytes(), context);
            }
            service::ADJUSTMENTS => {
                let Adjustments { volume_percent, brightness_percent } =
                    context.shared.adjustments();
                return Ok(Reply::Two(volume_percent.into(), brightness_percent.into()));
            }
            service::CRASH_TOTAL => {
                let crashes = self.ledger.lines().iter().map(|line| line.entry.crashes());
                return Ok(Reply::One(crashes.fold(0, u32::saturating_add)));
            }
            service::NOW_US => return Ok(Reply::One(context.now().0 as u32)),
            service::START_ON_LEAVING => {
                self.start_on_leaving = Some(app.and(Ok(index))?);
                return Ok(Reply::Done);
            }
            service::RESET_SCORES if self.purge.is_some() => return Err(ErrorCode::Busy),
            service::RESET_SCORES => {
                self.purge = Some(match first {
                    service::EVERY_GAME => keys::join(&[&[APP_VALUE]]),
                    _ => keys::of_app(&app?.status().name, &[]),
                });
                self.purge_requester = Some(caller);
                return Ok(Reply::Done);
            }
            service::ADJUST => self.adjust(first, second, context)?,
            service::HIDE if second <= 1 => self.set_hidden(index, second == 1, context)?,
            service::HIDE => return Err(ErrorCode::Invalid),
            _ => return Err(ErrorCode::NoSupport),
        }
        self.request_save(NO_DEBT_LIMIT);
        self.quiet_ticks = QUIET_TICKS;
        Ok(Reply::Done)
    }

    fn find(&mut self, kind: u32, which: u32, context: &Context) -> Option<&mut Line> {
        match (u16::try_from(kind).ok()?, which) {
            (kind::BOARD, 0) => Some(self.ledger.board()),
            (kind::SETTINGS, 0) => Some(self.ledger.settings()),
            (kind::CRASH, age) => self.ledger.crash(age),
            (kind::GAME, nth) => {
                let apps = Apps::new(context, self.control);
                self.app_line(apps.get(apps.index_of_nth(nth))?)
            }
            (kind, index) => {
                let is_meant = |role: &&Role| role.index == index && counted_as(role) == Some(kind);
                self.ledger.named(kind, &self.manifest.roles.iter().find(is_meant)?.name)
            }
        }
    }
}
