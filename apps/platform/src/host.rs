//! Where system calls go when an app's code runs on the host, in a test.
//!
//! Each thread, and so each test, can [`install`] a kernel of its own. Until then every driver
//! answers `NoDevice`, so code that only logs needs no set-up.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::rc::Rc;

use tockade_abi::ErrorCode;
use tockade_abi::syscall::{class, variant};

pub trait Kernel {
    /// Answers a system call whose addresses are the host's.
    ///
    /// # Safety
    ///
    /// As for [`raw::call`](crate::raw::call).
    unsafe fn call(&self, class: u8, registers: [usize; 4]) -> [usize; 4];
}

thread_local!(static KERNEL: RefCell<Option<Rc<dyn Kernel>>> = const { RefCell::new(None) });

/// Sends this thread's system calls to `kernel` from now on.
///
/// # Safety
///
/// The kernel must use a buffer or an upcall function only as Tock's kernel would. The kernel that
/// it replaces must hold none, since the calls that take them back would no longer reach it.
pub unsafe fn install(kernel: Rc<dyn Kernel>) {
    KERNEL.set(Some(kernel));
}

/// # Safety
///
/// As for [`raw::call`](crate::raw::call).
pub(crate) unsafe fn call(class: u8, registers: [usize; 4]) -> [usize; 4] {
    match (KERNEL.with_borrow(Option::clone), class) {
        // SAFETY: passed on from the caller.
        (Some(kernel), _) => unsafe { kernel.call(class, registers) },
        (None, class::YIELD | class::EXIT) => panic!("an app cannot wait or exit with no kernel"),
        (None, _) => [variant::FAILURE as usize, ErrorCode::NoDevice as usize, 0, 0],
    }
}
