//! A stand-in for the kernel, for tests on the host. Each thread, and so each test, has its own.
//!
//! It has the drivers that a game uses. Requests finish at once, and time passes only when the
//! app sleeps or shows a frame.
//!
//! ```
//! use tockade_platform::{fake, println};
//!
//! println!("{} lives", 3);
//! assert_eq!(fake::with(|kernel| kernel.console.clone()), "3 lives\r\n");
//! ```
#![allow(unsafe_code)]

mod commands;
mod music;
mod tft;

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::{mem, ptr, slice};

use tockade_abi::driver::{console, gamepad};
use tockade_abi::syscall::{class, variant, yield_kind};
use tockade_abi::{Driver, ErrorCode, Reply};

pub use self::music::{Card, Decoder};
pub use self::tft::Tft;
use crate::session::Session;
use crate::syscall::Event;

/// The world as the app sees it. A test sets and reads the fields through [`with`].
#[derive(Default)]
pub struct Kernel {
    /// Drivers that answer `NoDevice`.
    pub absent: Vec<Driver>,
    /// Until this time, the screen, the gamepads and the sound answer `Reserve`.
    pub in_background_until_us: u64,
    pub now_us: u64,
    /// All that the app has printed.
    pub console: String,
    /// Keys that the app has yet to read.
    pub typed: VecDeque<u8>,
    pub pads: Vec<gamepad::Reading>,
    /// Each pair of scores sent to the pads.
    pub scores: Vec<[u32; 2]>,
    /// Each command to the sound driver, with its arguments.
    pub sounds: Vec<[u32; 3]>,
    pub session: Session,
    /// The time in milliseconds of each request to put the actuators to rest.
    pub rests_ms: Vec<u64>,
    /// A test changes this to work a control that belongs to no pad.
    pub last_input: u32,
    /// Every byte that the random number driver gives.
    pub random_byte: u8,
    /// Whether the panel is 64x32 and not 64x64.
    pub half_height: bool,
    /// The bytes written to the screen for each frame shown.
    pub frames: Vec<Vec<u8>>,
    /// The display, once an app has asked for a TFT's full size.
    pub tft: Option<Tft>,
    /// The exhibit's named buttons.
    pub switches: Vec<Switch>,
    /// What the exhibit's file sets for the app.
    pub settings: HashMap<&'static str, u32>,
    /// Bytes that wait at the serial port.
    pub serial: VecDeque<u8>,
    /// The frequency and the milliseconds of each tone.
    pub tones: Vec<[u32; 2]>,
    pub card: Card,
    pub decoder: Decoder,
    /// How many periods the next frame is late by.
    pub periods_missed: u32,
    /// How many system calls the app has made.
    pub calls: u32,
    /// What the app has stored, by key.
    pub values: HashMap<Vec<u8>, Vec<u8>>,
    /// What the store answers to every read, if it is not to succeed.
    pub read_error: Option<ErrorCode>,
    /// The same for writes.
    pub write_error: Option<ErrorCode>,
    /// If there is one, it keeps the app's values in place of [`values`](Self::values).
    pub storage: Option<Box<dyn Storage>>,
    /// How many writes the app has asked for.
    pub writes: u32,
    pub plays: u32,
    pub abandoned: u32,
    /// When the next heartbeat is due, once there has been one.
    pub heartbeat_due_us: Option<u64>,
    /// Whether the app has ever made a system call with its heartbeat overdue.
    pub has_hung: bool,
    written: Vec<u8>,
    reading: bool,
    loans: HashMap<(u8, u32, u32), [usize; 2]>,
    events: VecDeque<(u32, u32, Event)>,
}

/// Where the app's values and plays go. A test can put the real storage capsule behind it.
pub trait Storage {
    fn get(&mut self, key: &[u8]) -> Result<Vec<u8>, ErrorCode>;
    /// No value deletes the key.
    fn put(&mut self, key: &[u8], value: Option<&[u8]>) -> Result<(), ErrorCode>;
    fn audit(&mut self, command: u32);
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Switch {
    pub name: &'static str,
    pub is_down: bool,
    pub presses: u32,
}

thread_local!(static KERNEL: RefCell<Kernel> = RefCell::default());

pub fn with<T>(action: impl FnOnce(&mut Kernel) -> T) -> T {
    KERNEL.with_borrow_mut(action)
}

/// # Safety
///
/// As for [`raw::call`](crate::raw::call).
pub(crate) unsafe fn call(class: u8, registers: [usize; 4]) -> [usize; 4] {
    let [r0, r1, r2, r3] = registers;
    with(|kernel| {
        kernel.calls += 1;
        kernel.has_hung |= kernel.heartbeat_due_us.is_some_and(|due_us| kernel.now_us > due_us);
        let outcome = match class {
            // SAFETY: passed on from the caller.
            class::YIELD => return unsafe { kernel.yield_now(r0 as u32, r1, r2 as u32) },
            class::EXIT => panic!("the app exited with code {r1}"),
            class::MEMOP => Err(ErrorCode::NoSupport),
            class::COMMAND => {
                let [number, a0, a1] = [r1, r2, r3].map(|word| word as u32);
                kernel.driver(r0).and_then(|driver| kernel.command(driver, number, [a0, a1]))
            }
            _ => kernel.driver(r0).map(|driver| kernel.lend(class, driver, r1 as u32, [r2, r3])),
        };
        match outcome {
            Ok(Reply::Done) => [variant::SUCCESS, 0, 0, 0],
            Ok(Reply::One(a)) => [variant::SUCCESS_U32, a, 0, 0],
            Ok(Reply::Two(a, b)) => [variant::SUCCESS_2_U32, a, b, 0],
            Ok(Reply::Three(a, b, c)) => [variant::SUCCESS_3_U32, a, b, c],
            Err(error) => [variant::FAILURE, error as u32, 0, 0],
        }
        .map(|word| word as usize)
    })
}

impl Kernel {
    /// How many buffers and mailboxes the app has on loan to drivers.
    pub fn loans(&self) -> usize {
        self.loans.len()
    }

    fn driver(&self, number: usize) -> Result<Driver, ErrorCode> {
        let driver = Driver::from_number(number as u32);
        driver.filter(|driver| !self.absent.contains(driver)).ok_or(ErrorCode::NoDevice)
    }

    fn lend(&mut self, class: u8, driver: Driver, slot: u32, pair: [usize; 2]) -> Reply {
        let key = (class, driver.number(), slot);
        if class == class::SUBSCRIBE {
            self.events.retain(|&(from, to, _)| (from, to) != (key.1, key.2));
        }
        let old =
            if pair == [0, 0] { self.loans.remove(&key) } else { self.loans.insert(key, pair) };
        let [first, second] = old.unwrap_or_default();
        Reply::Two(first as u32, second as u32)
    }

    fn shared(&self, driver: Driver, slot: u32, most: u32) -> Vec<u8> {
        let Some(&[address, len]) =
            self.loans.get(&(class::ALLOW_READ_ONLY, driver.number(), slot))
        else {
            return Vec::new();
        };
        let start = ptr::with_exposed_provenance(address);
        // SAFETY: a loan is valid for as long as it is in the table.
        unsafe { slice::from_raw_parts(start, len.min(most as usize)) }.to_vec()
    }

    fn fill_shared(&self, driver: Driver, slot: u32, bytes: &[u8]) -> u32 {
        let Some(&[address, len]) =
            self.loans.get(&(class::ALLOW_READ_WRITE, driver.number(), slot))
        else {
            return 0;
        };
        let (start, count) =
            (ptr::with_exposed_provenance_mut::<u8>(address), len.min(bytes.len()));
        // SAFETY: a loan is valid for as long as it is in the table, and this one is writeable.
        unsafe { start.copy_from(bytes.as_ptr(), count) };
        count as u32
    }

    fn post(&mut self, driver: Driver, slot: u32, event: Event) -> Result<Reply, ErrorCode> {
        self.events.push_back((driver.number(), slot, event));
        Ok(Reply::Done)
    }

    /// # Safety
    ///
    /// For a yield that does not wait, `r1` is the address of a byte to write.
    unsafe fn yield_now(&mut self, kind: u32, r1: usize, slot: u32) -> [usize; 4] {
        if self.reading
            && let Some(key) = self.typed.pop_front()
        {
            self.reading = false;
            let count = self.fill_shared(Driver::Console, console::ALLOW_INPUT, &[key]);
            let _ = self.post(Driver::Console, console::UPCALL_READ, [0, count, 0]);
        }
        if kind == yield_kind::WAIT_FOR {
            let index = self.events.iter().position(|e| (e.0, e.1) == (r1 as u32, slot));
            let (_, _, [a, b, c]) = index.and_then(|i| self.events.remove(i)).expect(FOR_EVER);
            return [a as usize, b as usize, c as usize, 0];
        }
        let delivered = self.deliver();
        if kind == yield_kind::NO_WAIT {
            // SAFETY: passed on from the caller.
            unsafe { ptr::with_exposed_provenance_mut::<u8>(r1).write(delivered.into()) };
        } else {
            assert!(delivered, "{FOR_EVER}");
        }
        [0; 4]
    }

    fn deliver(&mut self) -> bool {
        while let Some((driver, slot, [a, b, c])) = self.events.pop_front() {
            if let Some(&[function, data]) = self.loans.get(&(class::SUBSCRIBE, driver, slot)) {
                type Upcall = extern "C" fn(u32, u32, u32, *const ());
                // SAFETY: whoever subscribed vouched that this is an upcall function.
                let upcall: Upcall =
                    unsafe { mem::transmute(ptr::with_exposed_provenance::<()>(function)) };
                upcall(a, b, c, ptr::with_exposed_provenance(data));
                return true;
            }
        }
        false
    }
}

const FOR_EVER: &str = "the app waits for an event that will never come";
