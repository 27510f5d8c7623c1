//! Makes random system calls until one ends it. Each run has the time as its seed.
#![cfg_attr(target_os = "none", no_std, no_main)]

#[cfg(not(target_os = "none"))]
fn main() {
    eprintln!("This app runs on the Tockade kernel. Name it in a scenario.");
}

#[cfg(target_os = "none")]
#[allow(unsafe_code)]
mod app {
    use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use misfits::random::{OwnMemory, RandomCalls};
    use tockade_platform::abi::Span;
    use tockade_platform::abi::map::SLOTS;
    use tockade_platform::{ErrorCode, alarm, raw};

    tockade_platform::main!(run, stack_bytes = 1024);

    /// A whole frame of the widest format.
    static SPARE: [AtomicU32; 64 * 64 * 3 / 4] = [const { AtomicU32::new(0) }; _];

    extern "C" fn ignore() {}

    fn run() -> Result<(), ErrorCode> {
        let function = (ignore as *const ()).expose_provenance() as u32;
        let spare =
            Span::new(SPARE.as_ptr().expose_provenance() as u32, size_of_val(&SPARE) as u32);
        let slot = SLOTS.iter().find(|slot| slot.flash.contains(Span::new(function, 1)));
        let slot = slot.ok_or(ErrorCode::Fail)?;
        let own = OwnMemory {
            ram: Span { len: 16 * 1024, ..slot.ram },
            spare,
            flash: Span { len: 4 * 1024, ..slot.flash },
            function,
        };
        let mut calls = RandomCalls::new(alarm::now()?, own);
        SPARE[1..].iter().for_each(|word| word.store(calls.word(), Relaxed));
        loop {
            let (class, registers) = calls.call();
            let registers = registers.map(|register| register as usize);
            // SAFETY: none; the kernel is to keep the harm to this process.
            unsafe {
                match class {
                    0 => raw::call::<0>(registers),
                    1 => raw::call::<1>(registers),
                    2 => raw::call::<2>(registers),
                    3 => raw::call::<3>(registers),
                    4 => raw::call::<4>(registers),
                    5 => raw::call::<5>(registers),
                    6 => raw::call::<6>(registers),
                    7 => raw::call::<7>(registers),
                    _ => raw::call::<255>(registers),
                }
            };
        }
    }
}
