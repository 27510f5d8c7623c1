//! Runs the network app on the kernel's drivers.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![forbid(unsafe_code)]

use core::fmt;
use core::task::Waker;

use embassy_futures::block_on;
use embassy_time::Duration;
use network::{Exhibit, MAX_INCOMING_BYTES, Machine, Uptime};
use tockade_abi::driver::ethernet::{ALLOW_FRAME, MAX_FRAME_BYTES, PERIOD_MS, UPCALL_NEWS};
use tockade_abi::driver::gallery::{self, Fault, Outcome, Settings, Status};
use tockade_abi::driver::{alarm::UPCALL_FIRED, service::Entry};
use tockade_platform::Driver::{Alarm, Ethernet, Gallery};
use tockade_platform::syscall::{Mailbox, Returned, command, share_mut, subscribe, wait};
use tockade_platform::{ErrorCode, alarm, ethernet, println, rng, session};
use zerocopy::{FromBytes, FromZeros, IntoBytes};

// Nearly all of the app's RAM. The soak test measures how much of it is spare.
tockade_platform::main!(start, stack_bytes = 16 * 1024 - 128);
embassy_time_driver::time_driver_impl!(static CLOCK: Clock = Clock(Uptime::new()));

/// The app has the CPU only when no other app wants it.
const LONGEST_ROUND_MS: u32 = 10_000;

fn start() -> Result<(), ErrorCode> {
    session::promise(LONGEST_ROUND_MS);
    let kernel = Kernel { mac_address: ethernet::address()? };
    // The gallery must still hear from a board whose generator is dead. The seed only spreads out
    // retries and ports, and for that it is enough to differ between boards and between starts.
    let mut seed = u64::from(alarm::now()?) << 32;
    seed.as_mut_bytes()[..4].copy_from_slice(&kernel.mac_address[2..]);
    rng::fill(seed.as_mut_bytes()).ok();
    let run = || block_on(network::run(&kernel, &kernel, seed)).map(drop);
    let woken = Mailbox::new(None);
    subscribe(Ethernet, UPCALL_NEWS, &woken, || subscribe(Alarm, UPCALL_FIRED, &woken, run))
}

struct Clock(Uptime);

impl embassy_time_driver::Driver for Clock {
    fn now(&self) -> u64 {
        self.0.extend_ms(session::now_ms().expect("the app has the session driver"))
    }

    /// Every round polls every timer.
    fn schedule_wake(&self, _: u64, _: &Waker) {}
}

struct Kernel {
    mac_address: [u8; 6],
}

impl Machine for Kernel {
    fn mac_address(&self) -> [u8; 6] {
        self.mac_address
    }

    fn has_link(&self) -> bool {
        ethernet::has_link() == Ok(true)
    }

    fn receive<'a>(&self, buffer: &'a mut [u8; MAX_FRAME_BYTES]) -> Option<&'a [u8]> {
        ethernet::receive(buffer).ok()?
    }

    /// The driver takes only a few frames in each period, so waiting for it paces a burst.
    fn send(&self, frame: &mut [u8]) {
        for _ in 0..3 * PERIOD_MS {
            if ethernet::send(frame) != Err(ErrorCode::Busy) || alarm::sleep_ms(1).is_err() {
                return;
            }
        }
    }

    fn say(&self, line: fmt::Arguments) {
        println!("network: {line}");
    }

    fn rest(&self, at_most: Duration) {
        session::promise(LONGEST_ROUND_MS);
        if at_most > Duration::MIN && alarm::fire_in_ms(at_most.as_millis() as u32).is_ok() {
            wait();
        }
    }
}

impl Exhibit for Kernel {
    fn settings(&self) -> Result<Settings, ErrorCode> {
        read(gallery::SETTINGS, 0)
    }

    fn status(&self) -> Result<Status, ErrorCode> {
        read(gallery::STATUS, 0)
    }

    fn entry(&self, from_place: u32) -> Result<(u32, Entry), ErrorCode> {
        let mut entry = Entry::new_zeroed();
        Ok((call(gallery::ENTRY, from_place, entry.as_mut_bytes())?, entry))
    }

    fn fault(&self, nth: u32) -> Result<Fault, ErrorCode> {
        read(gallery::FAULT, nth)
    }

    fn set_time(&self, seconds: u32) -> Result<(), ErrorCode> {
        command(Gallery, gallery::SET_TIME, seconds, 0)
    }

    fn submit(&self, command: &[u8]) -> Result<(), ErrorCode> {
        // The driver's only buffer is one that it may write.
        let mut buffer = [0; MAX_INCOMING_BYTES];
        buffer.get_mut(..command.len()).ok_or(ErrorCode::Size)?.copy_from_slice(command);
        call(gallery::SUBMIT, command.len() as u32, &mut buffer)
    }

    fn outcome(&self, which: u32) -> Result<Outcome, ErrorCode> {
        read(gallery::OUTCOME, which)
    }

    fn loader_reply(&self, buffer: &mut [u8]) -> Result<usize, ErrorCode> {
        call(gallery::LOADER_REPLY, 0, buffer).map(|len: u32| len as usize)
    }
}

fn call<T: Returned>(number: u32, argument: u32, buffer: &mut [u8]) -> Result<T, ErrorCode> {
    share_mut(Ethernet, ALLOW_FRAME, buffer, || command(Gallery, number, argument, 0))
}

fn read<T: FromBytes + IntoBytes>(number: u32, argument: u32) -> Result<T, ErrorCode> {
    let mut record = T::new_zeroed();
    call(number, argument, record.as_mut_bytes()).map(|()| record)
}
