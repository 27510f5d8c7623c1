//! Ethernet frames, and the link that they cross.

use std::collections::BTreeSet;

use tockade_abi::driver::ethernet::*;
use tockade_abi::manifest::Policy;
use tockade_abi::{Driver, ErrorCode, Reply, Span};
use tockade_capsules_extra::ethernet::{Ethernet, mac_address};
use tockade_harness::{App, Clock, Harness, Setup};
use tockade_hil::LinkMode;

use crate::boot;
use crate::mac::{Hardware, Mac};

const OWN_ADDRESS: [u8; 6] = [2, 0x11, 0x22, 0x33, 0x44, 0x55];
const START_MS: u32 = 450;

struct Rig {
    harness: Harness,
    app: App,
    buffer: Span,
    mac: Mac,
}

impl Rig {
    /// Its app owns the driver, and the link has had time to come up.
    fn with(mac: Mac) -> Self {
        let capsule = Ethernet::new(mac.clone(), OWN_ADDRESS);
        let (harness, app) = boot(Setup::new(&Clock::default()).capsule(capsule));
        harness.app("other").park();
        harness.advance(START_MS);
        let mut rig = Self { harness, app, buffer: Span::default(), mac };
        rig.open();
        rig
    }

    fn new() -> Self {
        Self::with(Mac::plugged_in())
    }

    fn open(&mut self) {
        self.app.start();
        self.buffer = self.app.buffer([0; MAX_FRAME_BYTES + 1]);
        self.app.allow_read_write(Driver::Ethernet, ALLOW_FRAME, self.buffer);
        self.app.subscribe(Driver::Ethernet, UPCALL_NEWS);
        assert_eq!(self.receive(), None);
    }

    fn command(&self, number: u32, len: usize) -> Result<Reply, ErrorCode> {
        self.app.command(Driver::Ethernet, number, len as u32, 0)
    }

    fn receive(&self) -> Option<Vec<u8>> {
        let Ok(Reply::One(len)) = self.command(RECEIVE, 0) else { panic!("it was refused") };
        (len > 0).then(|| self.app.read(Span::new(self.buffer.start, len)))
    }

    fn speed(&self) -> u32 {
        let Ok(Reply::One(megabits)) = self.command(SPEED, 0) else { panic!("it was refused") };
        megabits
    }

    fn notices_in(&self, millis: u32) -> Vec<String> {
        self.harness.advance(millis);
        self.harness.take_device_news()
    }
}

#[test]
fn frames_pass_unchanged_both_ways() {
    let rig = Rig::new();
    assert_eq!(rig.command(ADDRESS, 0), Ok(Reply::Two(0x3322_1102, 0x5544)));
    for len in [HEADER_BYTES, MAX_FRAME_BYTES] {
        let frame: Vec<u8> = (0..len).map(|index| index as u8).collect();
        rig.mac.arrive(&frame);
        assert_eq!(rig.receive().as_ref(), Some(&frame));
        assert_eq!(rig.command(SEND, len), Ok(Reply::Done));
        assert_eq!(rig.mac.hardware().sent.pop(), Some(frame));
    }
}

#[test]
fn a_frame_or_a_buffer_of_the_wrong_size_is_refused_and_nothing_is_lost() {
    let rig = Rig::new();
    for len in [0, HEADER_BYTES - 1, MAX_FRAME_BYTES + 1, u32::MAX as usize] {
        assert_eq!(rig.command(SEND, len), Err(ErrorCode::Size));
    }
    rig.mac.arrive(&[1; 60]);
    let short = Span::new(rig.buffer.start, MAX_FRAME_BYTES as u32 - 1);
    rig.app.allow_read_write(Driver::Ethernet, ALLOW_FRAME, short);
    assert_eq!(rig.command(RECEIVE, 0), Err(ErrorCode::Size));
    rig.app.allow_read_write(Driver::Ethernet, ALLOW_FRAME, rig.buffer);
    assert_eq!(rig.receive(), Some(vec![1; 60]));
}

#[test]
fn there_is_one_upcall_until_the_frames_have_been_taken_and_losses_are_counted() {
    let rig = Rig::new();
    for _ in 0..2 {
        (0..6).for_each(|number| rig.mac.arrive(&[number; 60]));
        rig.harness.advance(5 * PERIOD_MS);
        assert_eq!(rig.app.take_upcalls().len(), 1);
        let firsts: Vec<_> = std::iter::from_fn(|| rig.receive()).map(|frame| frame[0]).collect();
        assert_eq!(firsts, [0, 1, 2, 3]);
    }
    let counters: Vec<_> = rig.harness.context(|context| context.shared.counters().collect());
    assert_eq!(counters, [("ethernet frames dropped", 4)]);
}

#[test]
fn a_greedy_app_under_a_flood_moves_a_thousand_frames_a_second_each_way() {
    let rig = Rig::new();
    rig.mac.hardware().flood = Some(vec![0xFF; 60]);
    let (start, mut received) = (rig.harness.now(), 0);
    while (rig.harness.now() - start).millis() < 1000 {
        received += std::iter::from_fn(|| rig.receive()).count();
        while rig.command(SEND, 60) != Err(ErrorCode::Busy) {}
        rig.harness.advance(1);
    }
    for count in [received, rig.mac.hardware().sent.len()] {
        assert!((990..=1004).contains(&count), "{count}");
    }
}

#[test]
fn frames_are_for_one_process_and_never_reach_its_next_run() {
    let mut rig = Rig::new();
    rig.mac.arrive(&[1; 60]);
    rig.app.crash();
    rig.open();
    rig.mac.arrive(&[2; 60]);
    assert_eq!(rig.receive(), Some(vec![2; 60]));
    assert_eq!(rig.mac.hardware().starts, 1, "a crash does not drop the link");
}

#[test]
fn a_second_process_is_refused_and_a_guest_has_no_driver() {
    let setup = Setup::new(&Clock::default()).capsule(Ethernet::new(Mac::default(), OWN_ADDRESS));
    let policy = Policy { drivers: Driver::Ethernet.into(), ..Policy::default() };
    let setup = setup.policy("one", policy).policy("two", policy);
    let harness = setup.apps(&["one", "two", "guest"]).boot();
    let answers = ["one", "two", "guest"].map(|name| {
        let app = harness.app(name);
        app.command(Driver::Ethernet, SEND, 0, 0).unwrap_err()
    });
    assert_eq!(answers, [ErrorCode::Size, ErrorCode::Reserve, ErrorCode::NoDevice]);
}

#[test]
fn the_controller_is_set_to_whatever_was_negotiated() {
    for (outcome, megabits, is_full_duplex) in
        [(0x1044, 10, false), (0x1054, 10, true), (0x1048, 100, false), (0x1058, 100, true)]
    {
        let mac = Mac::default();
        mac.hardware().negotiated = Some(outcome);
        let (rig, mode) =
            (Rig::with(mac), LinkMode { is_100_mbit: megabits == 100, is_full_duplex });
        assert_eq!(rig.speed(), megabits);
        assert_eq!(rig.mac.hardware().started, Some((OWN_ADDRESS, mode)));
    }
}

#[test]
fn a_pulled_cable_is_told_to_the_app_at_once_and_to_the_console_if_it_lasts() {
    let rig = Rig::new();
    rig.mac.hardware().negotiated = None;
    assert_eq!(rig.notices_in(100), [""; 0]);
    assert_eq!((rig.app.take_upcalls().len(), rig.speed()), (1, 0));
    assert_eq!(rig.command(SEND, 60), Err(ErrorCode::Off));
    assert_eq!(rig.notices_in(4500), [""; 0]);
    assert_eq!(rig.notices_in(60_000), ["ethernet: no link; check the cable and the switch"]);

    rig.mac.hardware().negotiated = Some(Mac::FULL_100);
    assert_eq!(rig.notices_in(100), ["ethernet: working again"]);
    assert_eq!((rig.app.take_upcalls().len(), rig.speed()), (1, 100));
    rig.mac.arrive(&[1; 60]);
    rig.harness.advance(2 * PERIOD_MS);
    assert_eq!(rig.app.take_upcalls().len(), 1, "news of the link must not hide a frame");
    assert_eq!(rig.command(SEND, 60), Ok(Reply::Done));
}

#[test]
fn a_missing_clock_or_phy_is_reported_once_and_the_link_comes_up_when_it_is_back() {
    type Fault = fn(&mut Hardware) -> &mut bool;
    let faults: [(Fault, _); 2] = [
        (|it| &mut it.has_no_clock, "ethernet: the PHY gives no clock"),
        (|it| &mut it.has_no_phy, "ethernet: the PHY does not answer"),
    ];
    for (fault, notice) in faults {
        let mac = Mac::plugged_in();
        *fault(&mut mac.hardware()) = true;
        let rig = Rig::with(mac);
        let notices = rig.notices_in(60_000);
        assert!(matches!(&notices[..], [only] if only.starts_with(notice)), "{notices:?}");
        *fault(&mut rig.mac.hardware()) = false;
        assert_eq!(rig.notices_in(START_MS), ["ethernet: working again"]);
    }
}

#[test]
fn a_brief_drop_a_bus_error_or_a_frame_that_never_leaves_restarts_the_controller() {
    let mishaps: [fn(&mut Hardware); 3] =
        [|it| it.has_link_dropped = true, |it| it.has_bus_error = true, |it| it.is_jammed = true];
    for mishap in mishaps {
        let rig = Rig::new();
        mishap(&mut rig.mac.hardware());
        assert_eq!(rig.command(SEND, 60), Ok(Reply::Done));
        assert_eq!(rig.notices_in(1000), [""; 0]);
        assert_eq!(rig.mac.hardware().starts, 2);
        let counters: Vec<_> = rig.harness.context(|context| context.shared.counters().collect());
        assert_eq!(counters, [("ethernet link drops", 1)]);
        assert_eq!(rig.command(SEND, 60), Ok(Reply::Done));
    }
}

#[test]
fn every_chip_of_a_wafer_has_an_address_of_its_own_which_never_changes() {
    let of = |x, y| mac_address([x, 0, y, 0, 0x13, 0x51, 0x36, 0x34, 0x33, 0x35, 0x37, 0x30]);
    let all: BTreeSet<_> = (0..128).flat_map(|x| (0..128).map(move |y| of(x, y))).collect();
    assert_eq!(all.len(), 128 * 128);
    assert!(all.iter().all(|address| address[0] == 2), "locally administered, and not a group's");
    // A museum's network may know a board by it.
    assert_eq!(of(0x30, 0x21), [0x02, 0x8A, 0xB0, 0xC3, 0xB9, 0x7A]);
}
