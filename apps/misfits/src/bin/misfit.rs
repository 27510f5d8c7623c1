//! Runs one console command at a time. The crate's documentation lists them.
#![cfg_attr(target_os = "none", no_std, no_main)]

#[cfg(not(target_os = "none"))]
fn main() {
    eprintln!("This app runs on the Tockade kernel. Name it in a scenario.");
}

#[cfg(target_os = "none")]
#[allow(unsafe_code)]
mod app {
    use misfits::commands;
    use tockade_platform::abi::syscall::{class, memop};
    use tockade_platform::{ErrorCode, console, println, screen};

    tockade_platform::main!(serve, stack_bytes = 2048);

    /// Where `_start` leaves what it found: past the first frame, at the far end of the stack.
    const FINDINGS_OFFSET: usize = 32;

    /// Gathers every bit that is set in r4 to r12 or in RAM, before start-up has touched them.
    #[unsafe(naked)]
    #[unsafe(no_mangle)]
    unsafe extern "C" fn _start() -> ! {
        core::arch::naked_asm!(
            ".irp n, 5,6,7,8,9,10,11,12",
            r"orr r4, r\n",
            ".endr",
            "mov r5, r0",
            "add r6, r1, #{findings}",
            "add r7, r1, r2",
            "movs r0, #{set_break}",
            "subs r1, r7, #1",
            "svc {memop}",
            "2: ldr r0, [r7, #-4]!",
            "orrs r4, r0",
            "cmp r7, r6",
            "bhi 2b",
            "str r4, [r6]",
            "mov r0, r5",
            "b tockade_start",
            findings = const FINDINGS_OFFSET,
            set_break = const memop::SET_BREAK,
            memop = const class::MEMOP,
        )
    }

    fn bits_set_at_start() -> u32 {
        unsafe extern "C" {
            /// The start of the app's RAM, from app.ld.
            static _sram_origin: u32;
        }
        let address = (&raw const _sram_origin).addr() + FINDINGS_OFFSET;
        // SAFETY: `_start` wrote this word, and the stack has not yet grown down to it.
        unsafe { core::ptr::with_exposed_provenance::<u32>(address).read_volatile() }
    }

    fn serve() -> Result<(), ErrorCode> {
        match bits_set_at_start() {
            0 => println!("misfit: ready, all clean"),
            bits => println!("misfit: FAILED start: found bits {bits:#x}"),
        }
        if screen::set_format(screen::FORMAT_RGB888) == Err(ErrorCode::Reserve) {
            commands::run(b"intrude");
            commands::run(b"spin");
        }
        obey_console()
    }

    fn obey_console() -> Result<(), ErrorCode> {
        let (mut line, mut len) = ([0; 32], 0);
        loop {
            match console::read(&mut [0])? {
                b"\r" | b"\n" if len > 0 => commands::run(&line[..core::mem::take(&mut len)]),
                &[key] if key.is_ascii_graphic() && len < line.len() => {
                    line[len] = key;
                    len += 1;
                }
                _ => {}
            }
        }
    }
}
