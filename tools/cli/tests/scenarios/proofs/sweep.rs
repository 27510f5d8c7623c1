//! An interrupt before each instruction round a system call, and one that overtakes the call.

use std::collections::BTreeMap;

use tockade_abi::map::FLASH;
use tockade_bench::Bench;
use tockade_bench::emulator::{Emulator, Hit, Probe};
use tockade_image::Builder;

use super::drive::{Drive, MAIN, assert_no_alarm, assert_running_smoothly, boot, image_with};
use crate::rig::emulator;

const PC: usize = 15;
const SV_CALL: u8 = 11;
/// TIM2, whose handler always wakes the kernel.
const INTERRUPT: u8 = 16 + 28;
const SVC_0: [u8; 2] = [0x00, 0xDF];
/// Either side of an `svc`, and from the start of `SVCall` to past the end of `PendSV`.
const REACH_BYTES: u32 = 24;
const HANDLERS_BYTES: u32 = 72;

/// `misfit`, making one call in each lap.
struct Laps<'a> {
    bench: Bench<'a>,
    lap: u32,
    pause: u32,
    sv_call: u32,
    handler: u32,
    /// Every address near the app's `svc`, near the kernel's, and in the handlers.
    nearby: Vec<u32>,
}

impl<'a> Laps<'a> {
    fn start(emulator: &'a mut Emulator, kernel: &Builder) -> Self {
        let image = image_with(kernel, &["misfit"]);
        let vectors = image.flash.as_chunks().0;
        let [sv_call, handler] =
            [SV_CALL, INTERRUPT].map(|it| u32::from_le_bytes(vectors[usize::from(it)]) & !1);
        let code =
            (FLASH.start..).step_by(2).zip(image.flash[..image.kernel_bytes as usize].chunks(2));
        let calls: Vec<_> = code.filter(|(_, it)| *it == SVC_0).map(|(at, _)| at).collect();

        let mut bench = boot(emulator, image);
        bench.wait(100);
        bench.enter(MAIN, "attach\rlaps");
        let printed = bench.await_printed(MAIN, &["misfit: marks "]);
        bench.wait(10);
        let printed = printed + &bench.printed(MAIN);
        let marks = printed.split_once("marks ").unwrap().1.split_whitespace().take(3);
        let marks: Vec<u32> = marks.map(|it| it.parse::<u32>().unwrap() & !1).collect();
        let [lap, call, pause] = marks[..] else { panic!("{printed}") };

        let nearby = calls.into_iter().map(|at| at - REACH_BYTES..at + REACH_BYTES);
        let nearby = nearby.chain([lap..call + 12, sv_call..sv_call + HANDLERS_BYTES]);
        let nearby = nearby.flat_map(|range| range.step_by(2)).collect();
        Self { bench, lap, pause, sv_call, handler, nearby }
    }

    fn hits(&mut self, millis: u64) -> Vec<Hit> {
        self.bench.wait(millis);
        self.bench.take_hits(MAIN).unwrap()
    }

    fn pend_at(&mut self, address: u32, exception: u8) {
        self.bench.probe(MAIN, Probe::PendAt { address, exception }).unwrap();
    }

    fn assert_well(&mut self) {
        self.bench.probe(MAIN, Probe::Unwatch).unwrap();
        self.bench.wait(20);
        assert_no_alarm(&self.bench.printed(MAIN));
        assert_eq!(self.bench.process(MAIN, "misfit").restarts, 0);
        assert_running_smoothly(&self.bench);
    }
}

/// `misfit` checks its answer and its privilege. That the kernel heard of the interrupt in the same
/// lap shows in `SVCall`, which a lap enters twice, and once more for each round of the main loop.
pub fn an_interrupt_at_any_instruction_of_a_call_loses_nothing(kernel: &Builder) {
    let mut emulator = emulator();
    let mut laps = Laps::start(&mut emulator, kernel);
    laps.bench.watch(MAIN, &laps.nearby).unwrap();
    let mut executed = BTreeMap::<u32, u32>::new();
    laps.hits(13).iter().for_each(|hit| *executed.entry(hit.address).or_default() += 1);
    executed.retain(|_, times| *times >= 3);
    assert!(executed.len() >= 30 && executed.contains_key(&laps.sv_call), "{executed:#x?}");

    for &address in executed.keys() {
        laps.bench.watch(MAIN, &[address, laps.lap, laps.sv_call, laps.handler]).unwrap();
        let mut hits = laps.hits(1);
        let armed = hits.len();
        laps.pend_at(address, INTERRUPT);
        let was_reached = (0..50).any(|_| {
            hits.extend(laps.hits(1));
            hits[armed..].iter().any(|hit| hit.address == address)
        });
        hits.extend(laps.hits(1));
        assert_no_alarm(&laps.bench.printed(MAIN));
        assert!(was_reached, "{address:#x} did not run again");

        let count = |lap: &[Hit], address| lap.iter().filter(|it| it.address == address).count();
        let all: Vec<_> = hits.split(|hit| hit.address == laps.lap).collect();
        let interrupted = all[1..all.len() - 1].iter().filter(|lap| count(lap, laps.handler) > 0);
        let fewest = interrupted.map(|lap| count(lap, laps.sv_call)).min();
        assert!(fewest > Some(2), "the kernel did not hear of an interrupt at {address:#x}");
    }
    println!("swept {} instructions", executed.len());
    laps.assert_well();
}

/// On silicon an interrupt can arrive while the frame of an `svc` is being stacked, and run first.
/// The probe makes that state: the handler has begun, and `SVCall` is pending behind it.
pub fn a_call_that_an_interrupt_overtakes_is_still_served(kernel: &Builder) {
    let mut emulator = emulator();
    let mut laps = Laps::start(&mut emulator, kernel);
    for _ in 0..4 {
        // So that no real interrupt has time to come between the two.
        assert!((0..50).any(|_| {
            laps.bench.wait(1);
            (laps.pause..laps.pause + 4).contains(&laps.bench.registers(MAIN).unwrap()[PC])
        }));
        laps.pend_at(laps.pause, INTERRUPT);
        laps.pend_at(laps.handler, SV_CALL);
        let trace = laps.bench.wait(5);
        let toggles = trace.iter().filter(|line| line.change["lit"].is_boolean());
        assert_eq!(toggles.count(), 1, "the call was not served once");
    }
    laps.assert_well();
}
