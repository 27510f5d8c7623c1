//! The session driver: an app's view of its exhibit, its heartbeat, and state kept across a crash.

use heapless::Vec;
use tockade_abi::driver::EXISTS;
use tockade_abi::driver::session::{self, ALLOW_GIVEN, ALLOW_RECALLED, RECOVERY_BYTES};
use tockade_abi::manifest::{Manifest, Name};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Context, Exhibit};
use tockade_kernel::{Capsule, Command, Micros, ProcessId, Triggers};

use crate::flag;

pub struct Session<'a> {
    manifest: &'a Manifest,
}

impl<'a> Session<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        Self { manifest }
    }
}

impl Capsule<Exhibit> for Session<'_> {
    fn drivers(&self) -> DriverSet {
        Driver::Session.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::NONE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        if command.number == EXISTS {
            return Ok(Reply::Done);
        }
        let caller = command.caller;
        let process = context.process(caller).ok_or(ErrorCode::Fail)?;
        let given = context.read_only(caller, Driver::Session, ALLOW_GIVEN);
        let is_given = |name: &Name| !given.is_empty() && name.as_str().as_bytes() == given;
        let mut kept = Vec::<_, RECOVERY_BYTES>::new();
        Ok(match command.number {
            session::DESCRIBE => {
                let flags = flag(session::DEMO, context.shared.is_demo(caller))
                    | flag(session::HAS_LAUNCHER, context.shared.has_launcher());
                Reply::Two(flags, self.manifest.idle_s)
            }
            session::FIND_DEVICE => {
                let role = self.manifest.roles.iter().find(|role| is_given(&role.name));
                role.map(|role| Reply::Two(role.driver, role.index)).ok_or(ErrorCode::NoDevice)?
            }
            session::SETTING => {
                let Manifest { apps, app_settings, .. } = self.manifest;
                let is_own =
                    |app| apps.get(app as usize).is_some_and(|it| it.name == process.status().name);
                let setting = app_settings.iter().find(|it| is_own(it.app) && is_given(&it.name));
                Reply::One(setting.ok_or(ErrorCode::Invalid)?.value)
            }
            session::HEARTBEAT => {
                let within_ms = match command.arguments[0] {
                    0 => session::DEFAULT_HEARTBEAT_MS,
                    asked @ ..=session::MAX_HEARTBEAT_MS => asked,
                    _ => return Err(ErrorCode::Invalid),
                };
                context.shared.heartbeat(caller, Micros::from_millis(within_ms));
                Reply::Done
            }
            session::REST => {
                context.shared.require_foreground(caller)?;
                context.shared.rest_actuators();
                Reply::Done
            }
            session::LAST_INPUT => Reply::One(context.shared.inputs.latest().0 as u32),
            session::IN_USE => context.shared.claim_use(caller).and(Ok(Reply::Done))?,
            session::NOW_MS => Reply::One(context.now().wrapping_millis()),
            session::TODAY => Reply::One(context.shared.local_time().ok_or(ErrorCode::Off)?.day()),
            session::KEEP => {
                kept.extend_from_slice(given).or(Err(ErrorCode::Size))?;
                context.shared.set_recovery_data(caller, kept);
                Reply::Done
            }
            session::RECALL => {
                kept.extend_from_slice(context.shared.recovery_data(caller))
                    .or(Err(ErrorCode::Size))?;
                hand_over(&kept, caller, context)?
            }
            session::LANGUAGE => Reply::One(self.manifest.wording.language),
            session::WORD => {
                let word = self.manifest.wording.word(command.arguments[0] as usize);
                hand_over(word.ok_or(ErrorCode::Invalid)?, caller, context)?
            }
            _ => return Err(ErrorCode::NoSupport),
        })
    }
}

/// Copies all of the bytes to the caller's buffer, or none.
fn hand_over(bytes: &[u8], caller: ProcessId, context: &mut Context) -> Result<Reply, ErrorCode> {
    let buffer = context.read_write(caller, Driver::Session, ALLOW_RECALLED);
    buffer.get_mut(..bytes.len()).ok_or(ErrorCode::Size)?.copy_from_slice(bytes);
    Ok(Reply::One(bytes.len() as u32))
}
