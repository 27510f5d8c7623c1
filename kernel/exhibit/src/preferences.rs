//! The service menu's settings, for a capsule that changes them on somebody else's behalf.

use tockade_abi::ErrorCode;

use crate::{Adjustments, Context};

/// A change takes effect at once, and is stored as soon as the limit on the flash's wear allows.
pub trait Preferences {
    /// INVAL if either percentage is out of the service menu's range.
    fn adjust(&self, adjustments: Adjustments, context: &mut Context) -> Result<(), ErrorCode>;

    /// `app` is an index in the process table. INVAL unless that is a game's.
    fn set_hidden(
        &self,
        app: usize,
        is_hidden: bool,
        context: &mut Context,
    ) -> Result<(), ErrorCode>;
}
