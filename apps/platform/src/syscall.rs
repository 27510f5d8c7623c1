//! Safe system calls. Whatever the kernel is lent, it is lent for the length of one closure.
#![allow(unsafe_code)]

use core::cell::Cell;
use core::sync::atomic::AtomicU8;

use tockade_abi::syscall::{class, exit_kind, variant, yield_kind};
use tockade_abi::{Driver, ErrorCode};

use crate::raw;

/// The three values that come with an upcall.
pub type Event = [u32; 3];

/// What a command can return: nothing, or up to three values.
pub trait Returned {
    const VARIANT: u32;
    fn from_values(values: [u32; 3]) -> Self;
}

impl Returned for () {
    const VARIANT: u32 = variant::SUCCESS;
    fn from_values(_: [u32; 3]) {}
}

impl Returned for u32 {
    const VARIANT: u32 = variant::SUCCESS_U32;
    fn from_values([first, ..]: [u32; 3]) -> Self {
        first
    }
}

impl Returned for [u32; 2] {
    const VARIANT: u32 = variant::SUCCESS_2_U32;
    fn from_values([first, second, _]: [u32; 3]) -> Self {
        [first, second]
    }
}

impl Returned for [u32; 3] {
    const VARIANT: u32 = variant::SUCCESS_3_U32;
    fn from_values(values: [u32; 3]) -> Self {
        values
    }
}

/// Reads r0 to r3 after a call. A success of another shape than `T` counts as `Fail`.
pub fn decode<T: Returned>(registers: [usize; 4]) -> Result<T, ErrorCode> {
    let [kind, values @ ..] = registers.map(|register| register as u32);
    match kind {
        kind if kind == T::VARIANT => Ok(T::from_values(values)),
        ..variant::SUCCESS => Err(error(values[0])),
        _ => Err(ErrorCode::Fail),
    }
}

/// Reads the status with which many upcalls begin.
pub fn status(status: u32) -> Result<(), ErrorCode> {
    if status == 0 { Ok(()) } else { Err(error(status)) }
}

fn error(number: u32) -> ErrorCode {
    ErrorCode::from_number(number).unwrap_or(ErrorCode::Fail)
}

pub fn command<T: Returned>(driver: Driver, number: u32, a0: u32, a1: u32) -> Result<T, ErrorCode> {
    let registers = [driver.number() as usize, number as usize, a0 as usize, a1 as usize];
    // SAFETY: a command hands over no memory.
    decode(unsafe { raw::call::<{ class::COMMAND }>(registers) })
}

/// Sleeps until the driver posts an event to this slot. No other upcall runs meanwhile.
pub fn wait_for(driver: Driver, slot: u32) -> Event {
    let registers = [yield_kind::WAIT_FOR as usize, driver.number() as usize, slot as usize, 0];
    // SAFETY: this yield hands over no memory and runs no function.
    let [a, b, c, _] = unsafe { raw::call::<{ class::YIELD }>(registers) };
    [a as u32, b as u32, c as u32]
}

/// Sleeps until an event reaches one of the mailboxes given to [`subscribe`].
pub fn wait() {
    // SAFETY: the only upcall function is `deliver`, whose mailbox outlives its subscription.
    unsafe { raw::call::<{ class::YIELD }>([yield_kind::WAIT as usize, 0, 0, 0]) };
}

/// Delivers one waiting event to its mailbox, and says whether there was one.
pub fn poll() -> bool {
    let mut delivered = 0u8;
    let flag = (&raw mut delivered).expose_provenance();
    // SAFETY: as in `wait`; the kernel writes the flag during the call and then forgets it.
    unsafe { raw::call::<{ class::YIELD }>([yield_kind::NO_WAIT as usize, flag, 0, 0]) };
    delivered != 0
}

/// Lets the driver read `buffer` while `scope` runs.
pub fn share<T>(
    driver: Driver,
    slot: u32,
    buffer: &[u8],
    scope: impl FnOnce() -> Result<T, ErrorCode>,
) -> Result<T, ErrorCode> {
    let address = buffer.as_ptr().expose_provenance();
    // SAFETY: the buffer is borrowed for longer than the loan, and the kernel only reads it.
    unsafe { lend::<{ class::ALLOW_READ_ONLY }, T>(driver, slot, address, buffer.len(), scope) }
}

/// Lets the driver write `buffer` while `scope` runs.
pub fn share_mut<T>(
    driver: Driver,
    slot: u32,
    buffer: &mut [u8],
    scope: impl FnOnce() -> Result<T, ErrorCode>,
) -> Result<T, ErrorCode> {
    let address = buffer.as_mut_ptr().expose_provenance();
    // SAFETY: the buffer is borrowed for longer than the loan, so `scope` cannot touch it.
    unsafe { lend::<{ class::ALLOW_READ_WRITE }, T>(driver, slot, address, buffer.len(), scope) }
}

/// Like [`share_mut`], for a buffer that `scope` goes on reading.
pub fn share_atomic<T>(
    driver: Driver,
    slot: u32,
    buffer: &[AtomicU8],
    scope: impl FnOnce() -> Result<T, ErrorCode>,
) -> Result<T, ErrorCode> {
    let address = buffer.as_ptr().expose_provenance();
    // SAFETY: the buffer is borrowed for longer than the loan, and atomics may change at any time.
    unsafe { lend::<{ class::ALLOW_READ_WRITE }, T>(driver, slot, address, buffer.len(), scope) }
}

/// Holds the latest event of a subscription.
pub type Mailbox = Cell<Option<Event>>;

/// While `scope` runs, [`wait`] and [`poll`] put this slot's events in `mailbox`.
pub fn subscribe<T>(
    driver: Driver,
    slot: u32,
    mailbox: &Mailbox,
    scope: impl FnOnce() -> Result<T, ErrorCode>,
) -> Result<T, ErrorCode> {
    extern "C" fn deliver(a: u32, b: u32, c: u32, mailbox: &Mailbox) {
        mailbox.set(Some([a, b, c]));
    }
    let function = (deliver as *const ()).expose_provenance();
    let data = core::ptr::from_ref(mailbox).expose_provenance();
    // SAFETY: the mailbox is borrowed for longer than the loan, whose end drops queued events.
    unsafe { lend::<{ class::SUBSCRIBE }, T>(driver, slot, function, data, scope) }
}

/// Puts a pair of words in a driver's slot, runs `scope`, and empties the slot.
///
/// # Safety
///
/// What the words point at must be fit for the kernel's use until this returns.
unsafe fn lend<const CLASS: u8, T>(
    driver: Driver,
    slot: u32,
    first: usize,
    second: usize,
    scope: impl FnOnce() -> Result<T, ErrorCode>,
) -> Result<T, ErrorCode> {
    // A guard, because on the host a panic unwinds out of `scope`.
    struct Loan<const CLASS: u8>(usize, usize);
    impl<const CLASS: u8> Drop for Loan<CLASS> {
        fn drop(&mut self) {
            // SAFETY: this hands over nothing. A slot that took a pair always takes zeros.
            unsafe { raw::call::<CLASS>([self.0, self.1, 0, 0]) };
        }
    }
    let (driver, slot) = (driver.number() as usize, slot as usize);
    // SAFETY: the caller answers for the words, and `Loan` takes them back in time.
    decode::<[u32; 2]>(unsafe { raw::call::<CLASS>([driver, slot, first, second]) })?;
    let _loan = Loan::<CLASS>(driver, slot);
    scope()
}

/// Ends the process. An error becomes its completion code.
pub fn exit(outcome: Result<(), ErrorCode>) -> ! {
    leave(exit_kind::TERMINATE, outcome.map_or_else(|error| error as u32, |()| 0))
}

/// Ends the process and has the kernel start it afresh, whatever its restart policy.
pub fn restart() -> ! {
    leave(exit_kind::RESTART, 0)
}

fn leave(kind: u32, code: u32) -> ! {
    loop {
        // SAFETY: an exit hands over no memory.
        unsafe { raw::call::<{ class::EXIT }>([kind as usize, code as usize, 0, 0]) };
    }
}
