//! System calls and start-up for apps. Games use `tockade-sdk`, which is built on this.
//!
//! Every driver call here blocks until it is done, and shares a buffer only for that long.
//! Off the board, the calls go to a kernel on the [`host`], so code that makes them can be tested.
//!
//! ```
//! #![cfg_attr(target_os = "none", no_std, no_main)]
//! use tockade_platform::{ErrorCode, alarm, led};
//!
//! tockade_platform::main!(blink, stack_bytes = 1024);
//!
//! fn blink() -> Result<(), ErrorCode> {
//!     loop {
//!         led::toggle(0)?;
//!         alarm::sleep_ms(500)?;
//!     }
//! }
//! ```
#![cfg_attr(target_os = "none", no_std)]

#[cfg(target_family = "wasm")]
pub mod browser;
pub mod coin;
pub mod console;
mod drivers;
pub mod ethernet;
pub mod exhibit;
#[cfg(not(target_os = "none"))]
pub mod host;
pub mod launcher;
pub mod raw;
pub mod screen;
pub mod session;
#[cfg(all(target_os = "none", not(target_family = "wasm")))]
mod start;
pub mod stored;
pub mod syscall;
pub mod words;

pub use drivers::*;
pub use tockade_abi::{self as abi, Driver, ErrorCode};

/// Makes a function the app's entry point, and sets the size of its stack.
///
/// The function returns `Result<(), ErrorCode>`; an error becomes the process's completion code.
/// Built for the host, the binary only says where it belongs.
#[macro_export]
macro_rules! main {
    ($main:expr, stack_bytes = $bytes:expr) => {
        #[cfg(all(target_os = "none", not(target_family = "wasm")))]
        const _: () = {
            #[used]
            #[unsafe(link_section = ".stack")]
            static mut STACK: ::core::mem::MaybeUninit<[u8; $bytes]> =
                ::core::mem::MaybeUninit::uninit();

            #[unsafe(no_mangle)]
            extern "C" fn tockade_main() -> ! {
                $crate::syscall::exit($main())
            }
        };

        #[cfg(not(target_os = "none"))]
        fn main() {
            let _: (fn() -> Result<(), $crate::ErrorCode>, usize) = ($main, $bytes);
            eprintln!("This app runs on the Tockade kernel. Start it with `tockade run`.");
        }
    };
}

/// Puts a [`Label`](abi::label::Label) where a launcher finds it, and any
/// [`Need`](abi::need::Need)s after it.
#[macro_export]
macro_rules! label {
    ($label:expr) => {
        $crate::label!($label, needs = &[]);
    };
    ($label:expr, needs = $needs:expr) => {
        const _: () = {
            const __NEEDS: &[$crate::abi::need::Need] = $needs;
            #[used]
            #[cfg_attr(target_os = "none", unsafe(link_section = ".label"))]
            static LABEL: $crate::abi::label::LabelWithNeeds<{ __NEEDS.len() }> =
                $crate::abi::label::LabelWithNeeds($label, *__NEEDS.first_chunk().unwrap());
        };
    };
}
