//! Any conversation with the loader: it never panics, changes app flash only when it says "done", and
//! can always be loaded again.

#![no_main]

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use libfuzzer_sys::fuzz_target;
use tockade_abi::map::{APP_FLASH, STAGING_FLASH};
use tockade_abi::tbf;
use tockade_capsules_loader::wire::{ESCAPE, PAGE_BYTES, escaped};
use tockade_capsules_loader::{Loader, Parts, Port};
use tockade_harness::{Clock, Harness, Setup, Tbf};
use tockade_hil::{Flash, FlashError, Serial};
use tockade_kernel::Capsule;

const APP_BYTES: usize = 1024;
const MOST_MOVES: usize = 24;

thread_local! {
    /// A harness is never freed, so there is only one, and the loader is serviced by hand.
    static HARNESS: Harness = Setup::new(&Clock::default()).boot();
}

/// A port with no delay.
#[derive(Clone, Default)]
struct Wire(Rc<RefCell<(VecDeque<u8>, Vec<u8>)>>);

impl Serial for Wire {
    fn room(&self) -> usize {
        256
    }

    fn send(&mut self, bytes: &[u8]) -> usize {
        self.0.borrow_mut().1.extend(bytes);
        bytes.len()
    }

    fn is_idle(&self) -> bool {
        true
    }

    fn receive(&mut self) -> Option<u8> {
        self.0.borrow_mut().0.pop_front()
    }

    fn take_losses(&mut self) -> u32 {
        0
    }

    fn set_baud(&mut self, _: u32) {}
}

/// Flash with no delay, which must never be asked to set a bit.
struct StrictFlash;

impl Flash for StrictFlash {
    fn program(&self, target: &mut [u8], bytes: &[u8]) -> Result<(), FlashError> {
        assert!(target.as_ptr().addr().is_multiple_of(4) && bytes.len().is_multiple_of(4));
        assert!(target.iter().zip(bytes).all(|(old, new)| old & new == *new));
        target.copy_from_slice(bytes);
        Ok(())
    }

    fn erase(&self, sector: &mut [u8]) {
        sector.fill(0xFF);
    }

    fn is_busy(&self) -> bool {
        false
    }
}

fn request(command: u8, address: u32, rest: &[u8]) -> Vec<u8> {
    let payload = [&address.to_le_bytes(), rest].concat();
    let payload = payload.iter().flat_map(escaped).copied();
    [0, ESCAPE, 0x05].into_iter().chain(payload).chain([ESCAPE, command]).collect()
}

/// Its pages, and then a CRC.
fn object(address: u32, bytes: &[u8]) -> Vec<u8> {
    let mut requests = Vec::new();
    for (index, part) in bytes.chunks(PAGE_BYTES).enumerate() {
        let mut page = part.to_vec();
        page.resize(PAGE_BYTES, 0xFF);
        requests.extend(request(0x07, address.wrapping_add((index * PAGE_BYTES) as u32), &page));
    }
    [requests, request(0x15, address, &4_u32.to_le_bytes())].concat()
}

fn app(name: &str) -> Vec<u8> {
    Tbf { total_bytes: APP_BYTES as u32, ..Tbf::new(name).with_ram(1000) }.bytes()
}

/// What eight bytes of input stand for. Random bytes alone would seldom make a whole page.
fn expand(&[kind, low, high, skew, a, b, c, d]: &[u8; 8]) -> Vec<u8> {
    let offset = i32::from(i16::from_le_bytes([low, high])) * 256;
    let address = APP_FLASH.start.wrapping_add_signed(offset + i32::from(skew.saturating_sub(240)));
    match kind % 10 {
        0 => vec![ESCAPE, 0x01],
        1 => vec![ESCAPE, 0x22],
        2 => request(0x06, address, &[]),
        3 => request(0x11, address, &[a, b % 8]),
        4 => request(0x15, address, &[a, b % 8, c / 255, d / 255]),
        5 => object(address, &tbf::padding(u32::from_le_bytes([a, b, c, d]))),
        6 => object(address, &[a; PAGE_BYTES]),
        7 | 8 => {
            let mut bytes = app(if kind % 10 == 7 { "old" } else { "new" });
            bytes[usize::from(a)] ^= b;
            if c % 2 == 0 {
                Tbf::seal(&mut bytes);
            }
            object(address, &bytes[..APP_BYTES - 4 * usize::from(d)])
        }
        _ => vec![low, high, skew, a, b, c, d],
    }
}

fn converse(harness: &Harness, input: &[u8]) {
    let mut apps = app("old").repeat(2);
    apps.resize(APP_FLASH.len as usize, 0xFF);
    harness.supervisor(|supervisor| {
        supervisor.set_loading(None);
        supervisor.unload_apps(tockade_harness::APP_FLASH_WRITE).copy_from_slice(&apps);
    });
    let (wire, mut staging) = (Wire::default(), vec![0xFF; STAGING_FLASH.len as usize]);
    let port = Port::new(wire.clone());
    let parts = Parts {
        flash: &StrictFlash,
        staging: &mut staging,
        attributes: &[0; _],
        is_allowed: true,
        control: tockade_harness::PROCESS_CONTROL,
        flash_write: tockade_harness::APP_FLASH_WRITE,
    };
    let mut loader = Loader::new(&port, parts);

    // Says whether it led to a commit.
    let mut say = |bytes: &[u8]| {
        wire.0.borrow_mut().0.extend(bytes);
        let may_exit = bytes.len() < 8 && bytes.contains(&0x22);
        for round in 0.. {
            harness.context(|context| loader.service(context));
            let is_loading = harness.context(|context| context.shared.is_loading());
            if wire.0.borrow().0.is_empty() && !(may_exit && is_loading) {
                break;
            }
            assert!(round < 1000, "it is stuck");
            harness.advance(200);
        }
        let output = std::mem::take(&mut wire.0.borrow_mut().1);
        let is_done = output.windows(12).any(|it| it == b"loader: done");
        if is_done {
            harness.apps(|it| apps.copy_from_slice(it.processes().app_flash()));
        }
        assert!(harness.apps(|it| it.processes().app_flash() == apps));
        is_done
    };

    say(&[ESCAPE, 0x01]);
    for step in input.as_chunks().0.iter().take(MOST_MOVES) {
        say(&expand(step));
    }
    say(&[0, ESCAPE, 0x22]);
    say(&[0, ESCAPE, 0x01]);
    say(&object(APP_FLASH.start, &app("last")));
    say(&request(0x06, APP_FLASH.start + APP_BYTES as u32, &[]));
    assert!(say(&[ESCAPE, 0x22]));
    assert!(apps.starts_with(&app("last")));
}

fuzz_target!(|input: &[u8]| HARNESS.with(|harness| converse(harness, input)));
