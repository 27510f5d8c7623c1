//! The iButton probe.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

use tockade_abi::driver::ibutton::READ;
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_capsules_extra::ibutton::IButton;
use tockade_harness::{App, Clock, Harness, Setup};
use tockade_hil as hil;
use tockade_kernel::{Instant, Micros};

use crate::boot;

const KEY: [u8; 8] = [0x01, 0x7B, 0x0A, 0x8E, 0xE8, 0x00, 0x00, 0xCE];
const OTHER_KEY: [u8; 8] = [0x01, 0x35, 0x12, 0x00, 0x00, 0x00, 0x00, 0xC4];

#[derive(Clone, Copy)]
enum Contact {
    Nothing,
    Key([u8; 8]),
    Short,
}

struct Probe {
    clock: Clock,
    contact: Rc<Cell<Contact>>,
    baud: u32,
    slots: usize,
    echoes: VecDeque<(Instant, u8)>,
}

impl hil::Serial for Probe {
    fn room(&self) -> usize {
        256
    }

    fn send(&mut self, bytes: &[u8]) -> usize {
        for &byte in bytes {
            let is_reset = self.baud == 9600 && byte == 0xF0;
            self.slots = if is_reset { 0 } else { self.slots + 1 };
            let pulled_low = match (self.contact.get(), self.slots.checked_sub(9)) {
                (Contact::Short, _) => 0xFF,
                (Contact::Key(_), _) if is_reset => 0x10,
                (Contact::Key(rom), Some(bit)) if rom[bit / 8] >> (bit % 8) & 1 == 0 => 0x07,
                _ => 0,
            };
            let start = self.echoes.back().map_or(self.clock.now(), |&(end, _)| end);
            self.echoes.push_back((
                start + Micros((10_000_000 / self.baud + 1).into()),
                byte & !pulled_low,
            ));
        }
        bytes.len()
    }

    fn is_idle(&self) -> bool {
        self.echoes.back().is_none_or(|&(end, _)| end <= self.clock.now())
    }

    fn receive(&mut self) -> Option<u8> {
        self.echoes.pop_front_if(|(end, _)| *end <= self.clock.now()).map(|(_, byte)| byte)
    }

    fn take_losses(&mut self) -> u32 {
        0
    }

    fn set_baud(&mut self, baud: u32) {
        assert!(self.is_idle(), "the rate changed in mid-slot");
        self.baud = baud;
    }
}

fn rig() -> (Harness, App, Rc<Cell<Contact>>) {
    let (clock, contact) = (Clock::default(), Rc::new(Cell::new(Contact::Nothing)));
    let probe = Probe {
        clock: clock.clone(),
        contact: contact.clone(),
        baud: 0,
        slots: 0,
        echoes: VecDeque::new(),
    };
    let (harness, game) = boot(Setup::new(&clock).capsule(IButton::new(probe)));
    assert_eq!(harness.app("other").command(Driver::IButton, READ, 0, 0), Err(ErrorCode::Reserve));
    harness.app("other").park();
    read(&game);
    (harness, game, contact)
}

fn read(game: &App) -> (u32, [u8; 8]) {
    let Ok(Reply::Three(reads, low, high)) = game.command(Driver::IButton, READ, 0, 0) else {
        panic!("not a reading")
    };
    (reads, (u64::from(high) << 32 | u64::from(low)).to_le_bytes())
}

#[test]
fn a_key_is_read_every_ten_milliseconds_and_any_break_starts_the_count_again() {
    let (harness, game, contact) = rig();
    harness.advance(9);
    let steps = [
        (Contact::Key(KEY), 300, (30, KEY)),
        (Contact::Key(OTHER_KEY), 20, (2, OTHER_KEY)),
        (Contact::Nothing, 10, (0, [0; 8])),
        (Contact::Key(OTHER_KEY), 10, (1, OTHER_KEY)),
    ];
    for (touching, millis, expected) in steps {
        contact.set(touching);
        harness.advance(millis);
        assert_eq!(read(&game), expected);
    }
}

#[test]
fn a_short_or_an_unsound_key_is_no_key() {
    let mut wrong_sum = KEY;
    wrong_sum[3] ^= 0x10;
    for touching in
        [Contact::Short, Contact::Key([0; 8]), Contact::Key([0xFF; 8]), Contact::Key(wrong_sum)]
    {
        let (harness, game, contact) = rig();
        contact.set(touching);
        harness.advance(100);
        assert_eq!(read(&game).0, 0);
    }
}

#[test]
fn a_key_read_long_ago_is_not_remembered() {
    let (harness, game, contact) = rig();
    contact.set(Contact::Key(KEY));
    harness.advance(3000);
    assert_eq!(read(&game).0, 0);
    harness.advance(49);
    assert_eq!(read(&game), (5, KEY));
}

#[test]
fn a_short_is_reported_once_whether_or_not_an_app_is_reading() {
    for is_reading in [true, false] {
        let (harness, game, contact) = rig();
        harness.advance(2000);
        for (touching, millis, news) in [
            (Contact::Short, 700, None),
            (Contact::Key(KEY), 500, None),
            (Contact::Short, 5000, Some("ibutton: the probe is shorted; check it and its wire")),
            (Contact::Nothing, 500, Some("ibutton: working again")),
        ] {
            contact.set(touching);
            for _ in 0..millis / 100 {
                is_reading.then(|| read(&game));
                harness.advance(100);
            }
            assert_eq!(harness.take_device_news(), news.as_slice());
        }
    }
}

#[test]
fn a_key_that_never_reads_is_reported_until_one_does() {
    let (harness, _, contact) = rig();
    let unreadable = "ibutton: a key cannot be read; clean the probe, or try another key";
    for (touching, news) in [
        (Contact::Key([0xFF; 8]), Some(unreadable)),
        (Contact::Nothing, None),
        (Contact::Key(KEY), Some("ibutton: working again")),
    ] {
        contact.set(touching);
        harness.advance(3000);
        assert_eq!(harness.take_device_news(), news.as_slice());
    }
}
