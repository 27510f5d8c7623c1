//! How the last run ended: the chip's reset flags, and a note that a panic leaves in RAM.

use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicBool, Ordering};

use tockade_abi::boot::{Boot, Cause};
use tockade_stm32f4::rcc;

/// RAM powers up as garbage, so a note counts only if its second word is its first, XOR this.
const SEAL: u32 = 0xFA17_C0DE;

/// Start-up leaves this section alone, and a reset keeps RAM.
#[unsafe(link_section = ".uninit.panic")]
static mut NOTE: MaybeUninit<[u32; 2]> = MaybeUninit::uninit();

static WAS_PANIC: AtomicBool = AtomicBool::new(false);

/// Says why the chip was reset. This clears the flags and the note, so call it once.
pub fn take() -> Boot {
    // SAFETY: only a panic also uses the note, and that does not return. RAM always holds some
    // bits, and a volatile read leaves the compiler no room to think otherwise.
    let [pc, check] = unsafe { (&raw const NOTE).cast::<[u32; 2]>().read_volatile() };
    write([0, 0]);
    match rcc::take_reset_cause() {
        // The watchdog finishes a panic that could not.
        Cause::Requested | Cause::Watchdog if check == pc ^ SEAL => {
            WAS_PANIC.store(true, Ordering::Relaxed);
            Boot { cause: Cause::Panic, pc }
        }
        cause => Boot { cause, pc: 0 },
    }
}

pub fn was_panic() -> bool {
    WAS_PANIC.load(Ordering::Relaxed)
}

pub fn note_panic(pc: u32) {
    write([pc, pc ^ SEAL]);
}

fn write(words: [u32; 2]) {
    // SAFETY: as in `take`.
    unsafe { (&raw mut NOTE).write_volatile(MaybeUninit::new(words)) }
}
