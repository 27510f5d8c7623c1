//! The `card` driver.

use std::cell::{Cell, RefCell};
use std::iter::Cycle;
use std::rc::Rc;
use std::vec::IntoIter;

use proptest::prelude::*;
use tockade_abi::driver::card::*;
use tockade_abi::{Driver, ErrorCode, Span};
use tockade_capsules_extra::sd_card::{BUFFER_BYTES, SdCard};
use tockade_harness::fake::Pin;
use tockade_harness::{App, Clock, Harness, Setup, seeded};

use crate::bus::{Bus, Part};
use crate::card::{Card, Kind, pattern};
use crate::{boot, request};

const PULLED: &str = "sd-card: the card has been pulled, or has stopped answering";
const WELL: &str = "sd-card: working again";

struct Rig {
    harness: Harness,
    app: App,
    card: Rc<RefCell<Card>>,
    bus_hangs: Rc<Cell<bool>>,
    buffer: Span,
}

impl Rig {
    fn new(kind: Kind) -> Self {
        let (clock, card) = (Clock::default(), Rc::new(RefCell::new(Card::new(kind))));
        let bus = Bus::new(&clock, &card, BUFFER_BYTES);
        let (select, bus_hangs) = (Card::select(&bus), bus.hangs.clone());
        let (harness, app) = boot(Setup::new(&clock).capsule(SdCard::new(bus, select)));
        let buffer = app.buffer([0; 4 * BLOCK_BYTES]);
        app.allow_read_write(Driver::Card, ALLOW_BLOCKS, buffer);
        Self { harness, app, card, bus_hangs, buffer }
    }

    fn opened() -> Self {
        let rig = Self::new(Kind::High);
        rig.open().unwrap();
        rig
    }

    fn open(&self) -> Result<u32, ErrorCode> {
        request(&self.app, Driver::Card, OPEN, [0, 0])
    }

    /// Checks the bytes too.
    #[track_caller]
    fn read(&self, first: u32, count: u32) -> Result<(), ErrorCode> {
        assert_eq!(request(&self.app, Driver::Card, READ, [first, count])?, count);
        let expected: Vec<u8> =
            (first..first + count).flat_map(|it| pattern(it, BLOCK_BYTES)).collect();
        assert_eq!(self.app.read(self.buffer)[..expected.len()], expected);
        Ok(())
    }
}

#[test]
fn every_kind_of_sd_card_is_read_from_end_to_end() {
    for kind in [Kind::Version1, Kind::Standard, Kind::High] {
        let rig = Rig::new(kind);
        assert_eq!(rig.open(), Ok(kind.blocks()), "{kind:?}");
        for (latency, first, count) in [(0, 0, 1), (9, 77, 4), (3000, kind.blocks() - 2, 2)] {
            rig.card.borrow_mut().latency = latency;
            assert_eq!(rig.read(first, count), Ok(()));
            assert!(!rig.card.borrow().is_selected);
        }
        assert_eq!(rig.harness.take_device_news(), [""; 0]);
    }
}

#[test]
fn bad_requests_are_refused_and_leave_the_card_open() {
    let rig = Rig::new(Kind::High);
    assert_eq!(rig.read(0, 1), Err(ErrorCode::Off));
    let blocks = rig.open().unwrap();
    for (first, count) in [(0, 0), (blocks, 1), (blocks - 1, 2), (u32::MAX, 2), (2, u32::MAX)] {
        assert_eq!(rig.read(first, count), Err(ErrorCode::Invalid));
    }
    assert_eq!(rig.read(0, 5), Err(ErrorCode::Size));
    assert_eq!(rig.harness.app("other").command(Driver::Card, READ, 0, 1), Err(ErrorCode::Off));
    rig.app.command(Driver::Card, READ, 0, 4).unwrap();
    assert_eq!(rig.app.command(Driver::Card, OPEN, 0, 0), Err(ErrorCode::Busy));
    assert_eq!(rig.app.wait_for(Driver::Card, UPCALL_DONE), [0, 4, 0]);
}

#[test]
fn an_empty_socket_is_reported_once_and_a_card_is_then_found() {
    let rig = Rig::new(Kind::High);
    rig.card.borrow_mut().bytes_to_live = Some(0);
    assert_eq!([rig.open(), rig.open()], [Err(ErrorCode::NoDevice); 2]);
    rig.card.replace(Card::new(Kind::Standard));
    rig.open().unwrap();
    assert_eq!(rig.read(5, 1), Ok(()));
    assert_eq!(rig.harness.take_device_news(), ["sd-card: no card", WELL]);
}

#[test]
fn a_card_that_is_pulled_at_any_point_of_a_read_gives_no_wrong_byte() {
    for bytes in [0, 5, 12, 30, 60, 300, 563, 700] {
        let rig = Rig::opened();
        rig.card.borrow_mut().bytes_to_live = Some(bytes);
        assert_eq!(rig.read(9, 2), Err(ErrorCode::NoDevice), "after {bytes} bytes");
        assert_eq!(rig.read(9, 2), Err(ErrorCode::Off));
        assert_eq!(rig.open(), Err(ErrorCode::NoDevice));
        rig.card.replace(Card::new(Kind::High));
        rig.open().unwrap();
        assert_eq!(rig.read(9, 2), Ok(()));
        assert_eq!(rig.harness.take_device_news(), [PULLED, WELL]);
    }
}

#[test]
fn a_card_that_was_swapped_between_reads_is_not_taken_for_the_first() {
    let rig = Rig::opened();
    rig.card.replace(Card::new(Kind::Standard));
    assert_eq!(rig.read(1, 1), Err(ErrorCode::NoDevice));
    assert_eq!(rig.open(), Ok(Kind::Standard.blocks()));
}

#[test]
fn a_read_may_take_twice_what_the_specification_allows_but_not_for_ever() {
    const BYTES_PER_MS: usize = 10_500 / 8;
    let rig = Rig::opened();
    for (millis, outcome) in [(200, Ok(())), (300, Err(ErrorCode::NoDevice))] {
        rig.card.borrow_mut().latency = millis * BYTES_PER_MS;
        assert_eq!(rig.read(1, 1), outcome);
    }
}

#[test]
fn noise_on_the_wire_is_read_again_up_to_a_point() {
    let rig = Rig::opened();
    rig.card.borrow_mut().flips = 2;
    assert_eq!(rig.read(1, 2), Ok(()));
    rig.card.borrow_mut().flips = 3;
    assert_eq!(rig.read(1, 2), Err(ErrorCode::Fail));
}

#[test]
fn a_bad_block_is_reported_once_however_often_it_is_tried() {
    let rig = Rig::new(Kind::High);
    rig.card.borrow_mut().bad_block = Some(8);
    for _ in 0..3 {
        rig.open().unwrap();
        assert_eq!([rig.read(0, 1), rig.read(7, 2)], [Ok(()), Err(ErrorCode::Fail)]);
    }
    rig.card.borrow_mut().bad_block = None;
    rig.open().unwrap();
    assert_eq!(rig.read(7, 2), Ok(()));
    assert_eq!(rig.harness.take_device_news(), ["sd-card: a block cannot be read", WELL]);
}

#[test]
fn a_card_that_is_not_sd_or_never_starts_is_given_up_on() {
    for (kind, slowness) in [(Kind::Mmc, 0), (Kind::High, u32::MAX)] {
        let rig = Rig::new(kind);
        rig.card.borrow_mut().slowness = slowness;
        assert_eq!(rig.open(), Err(ErrorCode::NoSupport));
        assert!(rig.harness.now().0 < 2_100_000);
        assert_eq!(
            rig.harness.take_device_news(),
            ["sd-card: the card is of a kind that cannot be used"]
        );
    }
}

#[test]
fn a_card_that_is_busy_after_a_command_is_waited_for_but_not_for_ever() {
    for (bytes, outcome) in [
        (20, Ok(Kind::High.blocks())),
        (2000, Ok(Kind::High.blocks())),
        (100_000, Err(ErrorCode::NoSupport)),
    ] {
        let rig = Rig::new(Kind::High);
        rig.card.borrow_mut().busy_bytes = bytes;
        assert_eq!(rig.open(), outcome, "busy for {bytes} bytes");
    }
}

#[test]
fn a_big_card_is_not_taken_for_a_small_one_by_what_it_said_before_it_was_ready() {
    let rig = Rig::new(Kind::High);
    rig.card.borrow_mut().has_early_ocr = true;
    assert_eq!(rig.open(), Err(ErrorCode::NoSupport));
    rig.open().unwrap();
    assert_eq!(rig.read(5, 1), Ok(()));
}

#[test]
fn an_exchange_that_hangs_is_cut_off() {
    let rig = Rig::opened();
    rig.bus_hangs.set(true);
    assert_eq!(rig.read(3, 1), Err(ErrorCode::NoDevice));
    // The card is still in the middle of that block.
    rig.open().unwrap();
    assert_eq!(rig.read(3, 1), Ok(()));
}

#[test]
fn a_process_that_crashes_in_a_read_can_open_the_card_at_once() {
    let rig = Rig::opened();
    rig.app.command(Driver::Card, READ, 0, 4).unwrap();
    rig.app.crash();
    assert_eq!(rig.open(), Ok(Kind::High.blocks()));
}

/// Answers with these bytes, round and round.
struct Babbler(Cycle<IntoIter<u8>>);

impl Part for Babbler {
    fn trade(&mut self, _: u8, _: u32) -> u8 {
        self.0.next().unwrap()
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn whatever_a_card_says_opening_it_ends_in_time(
        bytes in prop::collection::vec(
            prop_oneof![9 => prop::sample::select(&[0, 0, 1, 1, 5, 0xFE, 0xFF]), 1 => any::<u8>()],
            1..200,
        ),
    ) {
        let clock = Clock::default();
        let card = Rc::new(RefCell::new(Babbler(bytes.into_iter().cycle())));
        let capsule = SdCard::new(Bus::new(&clock, &card, BUFFER_BYTES), Pin::default());
        let (harness, app) = boot(Setup::new(&clock).capsule(capsule));
        let outcome = request(&app, Driver::Card, OPEN, [0, 0]);
        prop_assert_eq!(harness.take_device_news().len(), usize::from(outcome.is_err()));
        prop_assert!(harness.now().0 < 2_500_000);
    }
}
