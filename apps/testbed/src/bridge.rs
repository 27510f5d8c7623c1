//! Makes the test's thread act as one of the harness's processes.
//!
//! The kernel accepts only addresses in the process's own memory. So each shared buffer is copied
//! into the process's RAM, and each upcall function is replaced by one in the process's flash.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::rc::Rc;
use std::{mem, ptr, slice, thread};

use tockade_abi::syscall::{class, variant, yield_kind};
use tockade_abi::{Driver, Span};
use tockade_harness::{App, Harness, Step, Upcall};
use tockade_kernel::ProcessId;
use tockade_platform::host::{self, Kernel};

pub struct Bridge {
    harness: Harness,
    app: App,
    process: ProcessId,
    loans: RefCell<Vec<Loan>>,
}

/// A buffer or an upcall function that the kernel holds.
struct Loan {
    class: u8,
    driver: Driver,
    slot: u32,
    /// On the host: a buffer's address and length, or a function and its data.
    words: [usize; 2],
    /// Where a buffer's copy is in the process's RAM.
    copy: Span,
}

impl Bridge {
    /// For the present run of the app with this name.
    pub fn new(harness: &Harness, name: &str) -> Self {
        let app = harness.app(name);
        // The process must start, and raise its break, before it has a heap.
        app.execute(|_| {});
        Self { harness: harness.clone(), process: app.id(), app, loans: RefCell::default() }
    }

    /// Sends this thread's system calls here. Call it while the app shares nothing with a kernel.
    pub fn install(self) {
        // SAFETY: a loan is used only while the kernel holds its copy.
        unsafe { host::install(Rc::new(self)) };
    }

    /// How many buffers and upcall functions the kernel holds.
    pub fn loans(&self) -> usize {
        self.loans.borrow().len()
    }

    /// # Safety
    ///
    /// A buffer or a function must stay valid until another call replaces it.
    unsafe fn swap(&self, class: u8, driver: Driver, slot: u32, words: [usize; 2]) -> [u32; 4] {
        let bytes = match words {
            [address, len] if len > 0 && class != class::SUBSCRIBE => {
                // SAFETY: passed on from the caller.
                unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(address), len) }
            }
            _ => &[],
        };
        let heap = self.app.heap();
        let free = self.loans.borrow().iter().map(|loan| loan.copy.end()).max();
        let copy = Span::new(free.unwrap_or(heap.start), bytes.len() as u32);
        assert!(heap.contains(copy), "the shared buffers do not fit in the process's RAM");

        let [first, second] = match (words, class) {
            ([0, 0], _) => [0, 0],
            (_, class::SUBSCRIBE) => [self.app.upcall_function(driver), slot],
            _ => [copy.start, copy.len],
        };
        let bytes = bytes.to_vec();
        self.app.begin_with(move |machine| {
            machine.memory(copy).copy_from_slice(&bytes);
            Step::Call(class, [driver.number(), slot, first, second])
        });
        let returned = self.app.finish().frame.arguments();
        if returned[0] == variant::SUCCESS_2_U32 {
            let mut loans = self.loans.borrow_mut();
            loans.retain(|loan| (loan.class, loan.driver, loan.slot) != (class, driver, slot));
            loans.extend((words != [0, 0]).then_some(Loan { class, driver, slot, words, copy }));
        }
        returned
    }

    /// Brings the host's buffers up to date with what the capsules have written.
    fn copy_back(&self) {
        for loan in self.loans.borrow().iter().filter(|it| it.class == class::ALLOW_READ_WRITE) {
            self.harness.context(|context| {
                let copy = context.read_write(self.process, loan.driver, loan.slot);
                let buffer = ptr::with_exposed_provenance_mut::<u8>(loan.words[0]);
                // SAFETY: the app has lent a buffer of the copy's length for the kernel to write.
                unsafe { buffer.copy_from(copy.as_ptr(), copy.len()) };
            });
        }
    }

    fn deliver(&self, Upcall { driver, slot, arguments: [a, b, c] }: Upcall) {
        type Function = extern "C" fn(u32, u32, u32, *const ());
        self.copy_back();
        let is_subscription =
            |it: &&Loan| (it.class, it.driver, it.slot) == (class::SUBSCRIBE, driver, slot);
        let words = self.loans.borrow().iter().find(is_subscription).map(|loan| loan.words);
        let [function, data] = words.expect("the kernel calls only a subscribed function");
        // SAFETY: whoever subscribed vouched that this is an upcall function.
        let function: Function =
            unsafe { mem::transmute(ptr::with_exposed_provenance::<()>(function)) };
        function(a, b, c, ptr::with_exposed_provenance(data));
    }
}

impl Kernel for Bridge {
    /// # Panics
    ///
    /// If the process has ended, as after a missed heartbeat. A test's thread cannot restart.
    unsafe fn call(&self, class: u8, registers: [usize; 4]) -> [usize; 4] {
        if !self.harness.context(|context| context.is_alive(self.process)) {
            // While a panic unwinds, the app still takes back what it has lent.
            let fault = self.app.record(|app| app.last_fault()).map(|report| report.to_string());
            assert!(thread::panicking(), "the kernel has ended the app: {fault:?}");
            self.loans.take();
            return registers;
        }
        let [r0, r1, r2, r3] = registers;
        let returned = match (class, r0 as u32) {
            (class::EXIT, _) => panic!("the app exited with code {r1}"),
            (class::YIELD, yield_kind::WAIT) => {
                self.deliver(self.app.wait());
                [0; 4]
            }
            (class::YIELD, yield_kind::NO_WAIT) => {
                let has_run = self.app.poll().map(|upcall| self.deliver(upcall)).is_some();
                // SAFETY: this yield takes the address of a byte for the kernel to write.
                unsafe { ptr::with_exposed_provenance_mut::<u8>(r1).write(has_run.into()) };
                [0; 4]
            }
            (class::SUBSCRIBE | class::ALLOW_READ_ONLY | class::ALLOW_READ_WRITE, number)
                if let Some(driver) = Driver::from_number(number) =>
            {
                // This call may take back a buffer that a capsule has written since the last call.
                self.copy_back();
                // SAFETY: passed on from the caller.
                unsafe { self.swap(class, driver, r1 as u32, [r2, r3]) }
            }
            _ => self.app.call(class, registers.map(|word| word as u32)),
        };
        self.copy_back();
        returned.map(|word| word as usize)
    }
}
