//! The reasons for which a step of the loader's work stops early.

use tockade_hil::FlashError;

/// A step that returns [`Halt::Wait`] is called again later, so every step must be safe to repeat.
pub type Step<T = ()> = Result<T, Halt>;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Halt {
    /// The flash is busy, or the step has used its share of CPU time. This is not an error.
    Wait,
    LoadingOff,
    /// The [`Line`](crate::Line) has the reason.
    Objection,
    Outside,
    Garbled,
    Unfinished,
    TooMuch,
    Flash,
    Overlap,
    TooMany,
    // The remaining variants each blame one app.
    Truncated,
    Oversized,
    NotThumb,
    LaunchersRam,
    /// The kernel would skip the app. [`Review`](crate::review::Review) has the kernel's reason.
    Unloadable,
}

impl Halt {
    pub fn blames_an_app(self) -> bool {
        self as u8 >= Self::Truncated as u8
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Wait | Self::Objection | Self::Unloadable => "",
            Self::LoadingOff => "loading is switched off",
            Self::Outside => "a write was outside the app area",
            Self::Garbled => "a request was garbled",
            Self::Unfinished => "the transfer was not finished",
            Self::TooMuch => "over 256 KiB was sent",
            Self::Flash => "the flash failed",
            Self::Overlap => "apps overlap, or one is out of place",
            Self::TooMany => "more than 8 apps",
            Self::Truncated => "it is cut short",
            Self::Oversized => "its size does not fit the app area",
            Self::NotThumb => "it is not for a Cortex-M",
            Self::LaunchersRam => "its RAM overlaps the launcher's",
        }
    }
}

const _: () = assert!(tockade_abi::MAX_PROCESSES == 8, "a reason gives the number");

impl From<FlashError> for Halt {
    fn from(_: FlashError) -> Self {
        Self::Flash
    }
}
