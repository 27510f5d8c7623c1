//! How the chip's 128 KiB of SRAM is divided. QEMU 7 has no core-coupled RAM, which is where the
//! Nucleo keeps its kernel. This kernel takes slot 0's RAM instead, so apps must use other slots.

use tockade_abi::Span;

pub const APP_RAM: Span = Span::new(0x2000_0000, 96 * 1024);
/// The kernel and its capsules live in `main`'s frame, so nearly all of this is stack.
pub const KERNEL_RAM: Span = Span::new(APP_RAM.end(), 32 * 1024);
