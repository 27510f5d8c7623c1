//! Why a piece of work did not get to its end.

use tockade_hil::FlashError;

/// Work that is told to [`Wait`](Halt::Wait) is simply called again, so each piece can be repeated.
pub type Step<T = ()> = Result<T, Halt>;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Halt {
    /// Flash is busy, or enough has been done for one service.
    Wait,
    LoadingOff,
    Outside,
    Garbled,
    Unfinished,
    TooMuch,
    Flash,
    Overlap,
    TooMany,
    // The rest are the fault of one app.
    Cut,
    Oversized,
    NotThumb,
    LaunchersRam,
    /// The kernel has a reason of its own.
    Unfit,
}

impl Halt {
    pub fn blames_an_app(self) -> bool {
        self as u8 >= Self::Cut as u8
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Wait | Self::Unfit => "",
            Self::LoadingOff => "loading is switched off",
            Self::Outside => "a write was outside the app area",
            Self::Garbled => "a request was garbled",
            Self::Unfinished => "the transfer was not finished",
            Self::TooMuch => "over 256 KiB was sent",
            Self::Flash => "the flash failed",
            Self::Overlap => "apps overlap, or one is out of place",
            Self::TooMany => "more than 8 apps",
            Self::Cut => "it is cut short",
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
