//! What an app may know of its exhibit and of its own last run.

use heapless::Vec;
use tockade_abi::driver::EXISTS;
use tockade_abi::driver::session::{self, ALLOW_GIVEN, ALLOW_RECALLED, KEEPSAKE_BYTES};
use tockade_abi::manifest::{Manifest, Name};
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_kernel::{Capsule, Command, Interface, Micros, System};

use crate::flag;

pub struct Session<'a> {
    manifest: &'a Manifest,
}

impl<'a> Session<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        Self { manifest }
    }
}

impl Capsule for Session<'_> {
    fn interfaces(&self) -> &'static [Interface] {
        const { &[Interface { read_only: 1, read_write: 1, ..Interface::new(Driver::Session) }] }
    }

    fn is_watchful(&self) -> bool {
        false
    }

    fn command(&mut self, command: Command, system: &mut System) -> Result<Reply, ErrorCode> {
        let caller = command.caller;
        let process = &system.processes()[caller.index()];
        let given = system.read_only(caller, Driver::Session, ALLOW_GIVEN);
        let is_given = |name: &Name| !given.is_empty() && name.as_str().as_bytes() == given;
        let mut kept = Vec::<_, KEEPSAKE_BYTES>::new();
        Ok(match command.number {
            EXISTS => Reply::Done,
            session::DESCRIBE => {
                let flags = flag(session::DEMO, process.is_demo())
                    | flag(session::HAS_LAUNCHER, system.has_launcher());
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
                system.heartbeat(caller, Micros::from_millis(within_ms));
                Reply::Done
            }
            session::REST => {
                system.require_foreground(caller)?;
                system.rest_actuators();
                Reply::Done
            }
            session::LAST_INPUT => Reply::One(system.last_input().0 as u32),
            session::KEEP => {
                kept.extend_from_slice(given).or(Err(ErrorCode::Size))?;
                system.keep(caller, kept);
                Reply::Done
            }
            session::RECALL => {
                kept.extend_from_slice(process.keepsake()).or(Err(ErrorCode::Size))?;
                let buffer = system.read_write(caller, Driver::Session, ALLOW_RECALLED);
                buffer.get_mut(..kept.len()).ok_or(ErrorCode::Size)?.copy_from_slice(&kept);
                Reply::One(kept.len() as u32)
            }
            _ => return Err(ErrorCode::NoSupport),
        })
    }
}
