//! Choosing which game runs. Apps are numbered in flash order, the launcher among them.

use tockade_abi::driver::{alarm, launcher::*};
use tockade_abi::label::Label;
use tockade_abi::manifest::Name;
use tockade_abi::{Driver::Alarm, Driver::Launcher, ErrorCode};
use zerocopy::{FromBytes, FromZeros, IntoBytes};

use crate::syscall::{self, Mailbox, command, share_mut, subscribe};

/// An installed app. Its name and label are its author's, and may hold any bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct App {
    pub name: Name,
    pub label: Option<Label>,
    pub is_launcher: bool,
    /// It is running, or waiting to restart.
    pub is_resident: bool,
}

pub fn count() -> Result<u32, ErrorCode> {
    command(Launcher, COUNT, 0, 0)
}

pub fn describe(app: u32) -> Result<App, ErrorCode> {
    #[derive(FromBytes, IntoBytes)]
    #[repr(C)]
    struct Description(Name, Label);

    let mut description = Description::new_zeroed();
    let flags: u32 = share_mut(Launcher, ALLOW_DESCRIPTION, description.as_mut_bytes(), || {
        command(Launcher, DESCRIBE, app, 0)
    })?;
    let Description(name, label) = description;
    let label = (flags & HAS_LABEL != 0).then_some(label);
    Ok(App {
        name,
        label,
        is_launcher: flags & IS_LAUNCHER != 0,
        is_resident: flags & IS_RESIDENT != 0,
    })
}

/// Ends any other game, and starts this one in the foreground.
pub fn launch(app: u32, as_demo: bool) -> Result<(), ErrorCode> {
    command(Launcher, LAUNCH, app, as_demo.into())
}

pub fn end_game() -> Result<(), ErrorCode> {
    command(Launcher, END_GAME, 0, 0)
}

/// The time since anyone last worked a control.
pub fn idle_ms() -> Result<u32, ErrorCode> {
    command(Launcher, IDLE_MS, 0, 0)
}

/// Sleeps for this long, or until the game has ended for good if that is sooner.
pub fn wait_for_return(most_ms: u16) -> Result<(), ErrorCode> {
    let mailbox = Mailbox::new(None);
    let ticks = u32::from(most_ms) * (alarm::TICKS_PER_SECOND / 1000);
    subscribe(Launcher, UPCALL_RETURNED, &mailbox, || {
        subscribe(Alarm, alarm::UPCALL_FIRED, &mailbox, || {
            command::<u32>(Alarm, alarm::SET_RELATIVE, ticks, 0)?;
            syscall::wait();
            // Refused if it has fired. Left running, it would cut the next sleep short.
            let _ = command::<()>(Alarm, alarm::CANCEL, 0, 0);
            Ok(())
        })
    })
}
