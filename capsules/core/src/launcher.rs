//! The driver with which the launcher app lists, starts and ends games. The app makes the choices.

use tockade_abi::driver::{EXISTS, launcher};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Apps, Context, Exhibit, StartError, Supervisor};
use tockade_kernel::{Capsule, Command, ProcessControl, ProcessId, Triggers};
use zerocopy::IntoBytes;

use crate::flag;

pub struct Launcher {
    control: ProcessControl,
    game_was_resident: bool,
}

impl Launcher {
    pub fn new(control: ProcessControl) -> Self {
        Self { control, game_was_resident: false }
    }
}

impl Capsule<Exhibit> for Launcher {
    fn drivers(&self) -> DriverSet {
        Driver::Launcher.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::CHANGE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let Command { caller, number, arguments: [nth, as_demo], .. } = command;
        let apps = Apps::new(context, self.control);
        let index = apps.index_of_nth(nth);
        Ok(match number {
            EXISTS => Reply::Done,
            launcher::COUNT => Reply::One(apps.in_front().count() as u32),
            launcher::DESCRIBE => Reply::One(describe(index, caller, context, self.control)?),
            launcher::LAUNCH => {
                let boot = if as_demo == 1 { Supervisor::boot_as_demo } else { Supervisor::boot };
                boot(&mut Supervisor::new(context, self.control), index).map_err(|error| {
                    match error {
                        StartError::NoSuchProcess => ErrorCode::Invalid,
                        StartError::AlreadyAlive => ErrorCode::Already,
                        StartError::RamInUse { .. } => ErrorCode::NoMemory,
                    }
                })?;
                Reply::Done
            }
            launcher::END_GAME => {
                Supervisor::new(context, self.control).end_games();
                Reply::Done
            }
            launcher::IDLE_MS => {
                let idle_ms = (context.now() - context.shared.inputs.latest()).millis();
                Reply::One(idle_ms.try_into().unwrap_or(u32::MAX))
            }
            _ => return Err(ErrorCode::NoSupport),
        })
    }

    fn service(&mut self, context: &mut Context) {
        let is_resident = Apps::new(context, self.control)
            .in_front()
            .any(|it| it.is_resident() && !it.is_launcher());
        if core::mem::replace(&mut self.game_was_resident, is_resident)
            && !is_resident
            && let Some(launcher) = context.shared.foreground()
        {
            context.upcall(launcher, Driver::Launcher, launcher::UPCALL_RETURNED, [0; 3]);
        }
    }
}

fn describe(
    index: usize,
    caller: ProcessId,
    context: &mut Context,
    control: ProcessControl,
) -> Result<u32, ErrorCode> {
    let apps = Apps::new(context, control);
    let app = apps.get(index).ok_or(ErrorCode::Invalid)?;
    let (name, label) = (app.status().name, apps.label(index).cloned());
    // A node's devices and permissions are fixed, so such a game would only exit again.
    let lacks_a_device = app.exit_code() == Some(ErrorCode::NoDevice as u32);
    let flags = flag(launcher::HAS_LABEL, label.is_some())
        | flag(launcher::IS_LAUNCHER, app.is_launcher())
        | flag(launcher::IS_RESIDENT, app.is_resident())
        | flag(launcher::IS_WITHHELD, app.is_withheld() || lacks_a_device);

    let buffer = context.read_write(caller, Driver::Launcher, launcher::ALLOW_DESCRIPTION);
    let (for_name, for_label) =
        buffer.split_at_mut_checked(size_of_val(&name)).ok_or(ErrorCode::Size)?;
    for_name.copy_from_slice(name.as_bytes());
    if let Some(label) = &label {
        label.write_to_prefix(for_label).or(Err(ErrorCode::Size))?;
    }
    Ok(flags)
}
