//! What makes a kernel into an exhibit: the policy for its apps, and the state that its capsules
//! share.
//!
//! | Type | Who can use it | For |
//! |---|---|---|
//! | [`Exhibit`] | Every capsule, as `context.shared` | Who has the display and the controls, the volume, wear, credits, the time, troubles, and messages for the console |
//! | [`Apps`] | A capsule with a [`ProcessControl`](tockade_kernel::ProcessControl) | Looking at every app |
//! | [`Supervisor`] | The same | Starting and ending apps, and the technician's settings |

#![no_std]
#![forbid(unsafe_code)]

mod app;
mod audits;
mod command;
mod exhibit;
mod inputs;
mod notice;
mod preferences;
mod purse;
mod restart;
mod sleep;
mod supervisor;
mod trouble;
mod visitor;
mod wall_clock;
mod wear;

pub use app::{App, Apps, Pause};
pub use audits::Audits;
pub use command::{DeviceCommand, Printer};
pub use exhibit::{Adjustments, Banner, Driving, Exhibit};
pub use inputs::{Control, Inputs};
pub use preferences::Preferences;
pub use purse::Purse;
pub use supervisor::{StartError, Supervisor};
pub use trouble::{Listener, MOST_MISSING_TRACKS, Trouble, Troubles};
pub use wear::Wear;

/// The context that the kernel of an exhibit gives to its capsules.
pub type Context = tockade_kernel::Context<Exhibit>;
