//! The part of `tockade selftest` that takes an app. It measures, and the host judges.
//!
//! Each line of an answer is `selftest:`, a key and some words in hex. The last key is `done`,
//! with 0 or an error code.

mod trap;

use core::fmt::Write;

use service::{Exhibit, Request};
use tockade_platform::Driver::{self, Alarm, Card, Frames, Service};
use tockade_platform::abi::driver::{EXISTS, card, frames, service as calls};
use tockade_platform::syscall::{command, share_mut, status, wait_for};
use tockade_platform::{ErrorCode, rng, screen, session};
use tockade_sdk::STEP_MS;
use zerocopy::IntoBytes;

/// Longer than any request takes, even with a card that is slow to start.
const LONGEST_MS: u32 = 20_000;
/// Eight words each, which makes the 20,000 bits that the host's tests need.
const RANDOM_LINES: u32 = 80;
const CALLS: u32 = 1000;
const FRAMES: u8 = 11;
const CARD_BLOCKS: u32 = 64;

#[inline(never)] // As `Display::show`.
pub fn answer(request: Request, exhibit: &dyn Exhibit, out: &mut dyn Write) {
    session::promise(LONGEST_MS);
    let outcome = match request {
        Request::Hold => Ok(()),
        Request::Devices => list_devices(exhibit, out),
        Request::Save => {
            // A technician's change saves every count, even if it leaves the settings as they are.
            let [volume, brightness] = exhibit.levels();
            command(Service, calls::ADJUST, volume, brightness)
        }
        Request::Random => print_random_words(out),
        Request::Calls => time_calls(out),
        Request::Frames => time_frames(out),
        Request::Card => read_card(out),
        Request::Trap(trap) => trap::spring(trap),
    };
    say(out, "done", &[outcome.map_or_else(|error| error as u32, |()| 0)], "");
}

fn list_devices(exhibit: &dyn Exhibit, out: &mut dyn Write) -> Result<(), ErrorCode> {
    for &driver in Driver::ALL {
        // Some drivers answer with a count, which reads as another error here.
        if command::<()>(driver, EXISTS, 0, 0) != Err(ErrorCode::NoDevice) {
            say(out, "driver", &[driver.number()], "");
        }
    }
    for device in exhibit.devices() {
        say(out, "device", &[device.driver.number(), device.method as u32], &device.name);
    }
    Ok(())
}

fn print_random_words(out: &mut dyn Write) -> Result<(), ErrorCode> {
    let mut words = [0_u32; 8];
    for _ in 0..RANDOM_LINES {
        rng::fill(words.as_mut_bytes())?;
        say(out, "random", &words, "");
    }
    Ok(())
}

/// Prints the number of calls, and the microseconds that they took.
fn time_calls(out: &mut dyn Write) -> Result<(), ErrorCode> {
    let began = now_us()?;
    for _ in 0..CALLS {
        command::<()>(Alarm, EXISTS, 0, 0)?;
    }
    say(out, "calls", &[CALLS, now_us()?.wrapping_sub(began)], "");
    Ok(())
}

/// Prints the microseconds that the kernel takes to fill and encode each of a few dark frames.
fn time_frames(out: &mut dyn Write) -> Result<(), ErrorCode> {
    let mut times_us = [0; FRAMES as usize];
    for (shade, time_us) in (0..FRAMES).zip(&mut times_us) {
        let began = now_us()?;
        screen::fill(&[0, shade])?;
        // The kernel encodes the frame before this app runs again.
        command::<()>(Frames, frames::SHOW, STEP_MS * 1000, 0)?;
        *time_us = now_us()?.wrapping_sub(began);
        wait_for(Frames, frames::UPCALL_SHOWN);
    }
    say(out, "frames", &times_us, "");
    Ok(())
}

/// Prints how many blocks the card has, and how many of them were read.
fn read_card(out: &mut dyn Write) -> Result<(), ErrorCode> {
    let request = |number, block| {
        command::<()>(Card, number, block, 1)?;
        let [outcome, blocks, _] = wait_for(Card, card::UPCALL_DONE);
        status(outcome).map(|()| blocks)
    };
    let blocks = request(card::OPEN, 0)?;
    share_mut(Card, card::ALLOW_BLOCKS, &mut [0; card::BLOCK_BYTES], || {
        (0..CARD_BLOCKS).try_for_each(|block| request(card::READ, block).map(drop))
    })?;
    say(out, "card", &[blocks, CARD_BLOCKS], "");
    Ok(())
}

fn now_us() -> Result<u32, ErrorCode> {
    command(Service, calls::NOW_US, 0, 0)
}

/// A name comes last, after a semicolon.
fn say(out: &mut dyn Write, key: &str, words: &[u32], name: &str) {
    // A port never fails.
    let _ = write!(out, "selftest: {key}");
    let _ = words.iter().try_for_each(|word| write!(out, " {word:x}"));
    let _ = write!(out, ";{name}\r\n");
}
