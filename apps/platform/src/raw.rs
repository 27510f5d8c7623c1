//! The `svc` instruction itself. Prefer [`syscall`](crate::syscall), which is safe.
#![allow(unsafe_code)]

/// Makes a system call of class `CLASS` with r0 to r3, and returns what they hold after it.
///
/// # Safety
///
/// A buffer or function handed to the kernel must stay valid until it is taken back, and the
/// break must not move below memory that is in use.
pub unsafe fn call<const CLASS: u8>(registers: [usize; 4]) -> [usize; 4] {
    #[cfg(all(target_os = "none", not(target_family = "wasm")))]
    {
        let [mut r0, mut r1, mut r2, mut r3] = registers;
        // SAFETY: the caller answers for the arguments. The kernel keeps every other register,
        // but a yield may run an upcall, which is a C function and keeps only what those do.
        unsafe {
            core::arch::asm!(
                "svc {class}",
                class = const CLASS,
                inout("r0") r0, inout("r1") r1, inout("r2") r2, inout("r3") r3,
                clobber_abi("C"),
            );
        }
        [r0, r1, r2, r3]
    }
    #[cfg(target_family = "wasm")]
    {
        crate::browser::call(CLASS, registers)
    }
    #[cfg(not(target_os = "none"))]
    // SAFETY: a kernel on the host asks the same of its caller.
    unsafe {
        crate::host::call(CLASS, registers)
    }
}
