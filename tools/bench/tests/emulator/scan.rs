//! Timer-paced DMA to a port.

use std::time::Duration;

use tockade_abi::map::{DMA_RAM, KERNEL_RAM};
use tockade_bench::emulator::{Input, Level, ResetCause, Scan, ScanFault, Signal};
use tockade_config::{Pin, Port};

use crate::firmware::{CYCLES_PER_US, Firmware, op};
use crate::st::{self, Register};
use crate::{Run, us};

/// At one word a microsecond.
const WORDS: u32 = 100;
const FRONT: u32 = DMA_RAM.start;
const BACK: u32 = FRONT + 2 * WORDS;
const STREAM: &str = "DMA2.ST[2].CR";

fn buffer(first: u16) -> Vec<u16> {
    (first..first + WORDS as u16).collect()
}

fn fill(firmware: &mut Firmware, address: u32, first: u16) {
    for (place, pair) in (address..).step_by(4).zip(buffer(first).chunks(2)) {
        firmware.store(place, u32::from(pair[0]) | u32::from(pair[1]) << 16);
    }
}

/// Everything but the last two writes, with both address registers on the front buffer.
fn prepare(timer: &str, channel: usize, clock: (Pin, u8)) -> Firmware {
    let mut firmware = Firmware::at_full_speed();
    fill(&mut firmware, FRONT, 0);
    fill(&mut firmware, BACK, 1000);
    firmware.enable("GPIOF").put("GPIOF.MODER", 0x5555_5555).put("GPIOF.OSPEEDR", 0x5555_5555);

    let of = |register: &str| format!("{timer}.{register}");
    firmware.enable(timer).put(&of("ARR"), 167).put(&of(&format!("CCR[{channel}]")), 84);
    let mode = of(&format!("CCMR_Output[{}]", channel / 2));
    firmware.write(&mode, &format!("OCM[{}]=7", channel % 2));
    firmware.write(&of("CCER"), &format!("CCE[{channel}]")).write(&of("BDTR"), "MOE");
    // The first request is then a whole period away.
    firmware.put(&of("CCR[0]"), 84).put(&of("CNT"), 84);
    firmware.write(&of("DIER"), "CCDE[0]").alternate(clock);

    let (stream, request) = st::dma2_request(timer, "CH1");
    let of = |register| format!("DMA2.ST[{stream}].{register}");
    firmware.enable("DMA2").put(&of("PAR"), Register::at("GPIOF.ODR").address);
    firmware.put(&of("M0AR"), FRONT).put(&of("M1AR"), FRONT).put(&of("NDTR"), WORDS);
    firmware.write(&of("CR"), &format!("CHSEL={request} DIR=1 MINC PSIZE=1 MSIZE=1 CIRC DBM"));
    firmware
}

/// TIM8's scan, with some change made just before it starts.
pub fn scanning(change: impl FnOnce(&mut Firmware) -> &mut Firmware) -> Firmware {
    let mut firmware = prepare("TIM8", 0, st::pins("TIM8", "CH1")[0]);
    change(&mut firmware).set(STREAM, "EN").new_block().write("TIM8.CR1", "CEN");
    firmware
}

fn spans(run: &Run) -> Vec<&Scan> {
    let spans = run.events.iter().filter_map(|event| match &event.signal {
        Signal::Scan(scan) => Some(scan),
        _ => None,
    });
    spans.collect()
}

/// How many words went out, and the word that the port was left with.
fn stop(run: &Run) -> (usize, u16) {
    let mut signals = run.events.iter().map(|event| &event.signal);
    let last = signals.rfind(|it| !matches!(it, Signal::Pwm { .. } | Signal::OddPulse { .. }));
    let Some(Signal::ScanStopped(state)) = last else {
        panic!("the scan did not stop");
    };
    (spans(run).iter().map(|span| span.words.len()).sum(), state.high)
}

#[test]
fn either_timer_paces_the_buffer_round_and_round_with_its_clock_on_any_of_its_pins() {
    for (timer, channel) in ["TIM1", "TIM8"].into_iter().flat_map(|it| (0..4).map(move |n| (it, n)))
    {
        for clock in st::pins(timer, &format!("CH{}", channel + 1)) {
            let (stream, _) = st::dma2_request(timer, "CH1");
            let mut firmware = prepare(timer, channel, clock);
            firmware.set(&format!("DMA2.ST[{stream}].CR"), "EN");
            let run = Run::clean(firmware.write(&format!("{timer}.CR1"), "CEN"), &[]);
            let spans = spans(&run);
            assert_eq!(spans.len(), 49);
            for (pass, span) in spans.iter().enumerate() {
                assert_eq!((span.port, span.driven, span.clock), (Port::F, 0xFFFF, Some(clock.0)));
                assert_eq!((&*span.words, span.repeat), (&buffer(0)[..], pass > 0));
                assert_eq!(span.start, spans[0].time_of(pass * WORDS as usize));
            }
            assert_eq!(spans[0].period_ns, 1000.0);
        }
    }
}

#[test]
fn the_count_and_the_target_are_right_at_the_instant_of_the_read() {
    let mut firmware = scanning(|it| it);
    for _ in 0..3 {
        firmware.spin(70 * CYCLES_PER_US).record("DMA2.ST[2].NDTR").record(STREAM);
    }
    let records = Run::clean(&mut firmware, &[]).records;
    let seen = records.chunks(2).map(|it| (it[0], it[1] & st::bits(STREAM, "CT") != 0));
    assert_eq!(seen.collect::<Vec<_>>(), [(30, false), (60, true), (90, false)]);
}

#[test]
fn rewriting_the_idle_address_changes_buffer_between_passes() {
    let mut firmware = scanning(|it| it);
    firmware.spin(50 * CYCLES_PER_US).put("DMA2.ST[2].M1AR", BACK).set(STREAM, "TCIE");
    firmware.on_interrupt("DMA2_STREAM2").record("DMA2.ST[2].NDTR").record("DMA2.ISR[0]");
    firmware.put("DMA2.ST[2].M0AR", BACK).set(STREAM, "TCIE=0").emit(&[op::BX_LR]);
    let run = Run::clean(&mut firmware, &[]);
    assert_eq!(run.records, [WORDS, st::bits("DMA2.ISR", "TCIF[2] HTIF[2]")]);
    let spans = spans(&run);
    assert_eq!(*spans[0].words, buffer(0));
    assert!(spans.len() == 49 && spans[1..].iter().all(|span| *span.words == buffer(1000)));
}

#[test]
fn the_other_stream_interrupts_half_way_and_at_the_end_of_every_pass() {
    let mut firmware = prepare("TIM1", 0, st::pins("TIM1", "CH1")[0]);
    firmware.set("DMA2.ST[3].CR", "EN TCIE HTIE").write("TIM1.CR1", "CEN");
    firmware.on_interrupt("DMA2_STREAM3").record("DMA2.ST[3].NDTR");
    firmware.write("DMA2.IFCR[0]", "TCIF[3] HTIF[3]").emit(&[op::BX_LR]);
    assert_eq!(Run::clean(&mut firmware, &[]).records[..98], [WORDS / 2, WORDS].repeat(49));
}

#[test]
fn writing_the_live_buffer_tears_the_pass_where_the_scan_had_got_to() {
    let mut firmware = scanning(|it| it);
    fill(firmware.spin(130 * CYCLES_PER_US).record("DMA2.ST[2].NDTR"), FRONT, 2000);
    let run = Run::clean(&mut firmware, &[]);
    let torn = [&buffer(0)[..30], &buffer(2000)[30..]].concat();
    let passes: Vec<_> = spans(&run)[..3].iter().map(|span| span.words.to_vec()).collect();
    assert_eq!(passes, [buffer(0), torn, buffer(2000)]);
}

#[test]
fn writing_the_active_address_stops_the_stream_with_an_error() {
    let mut firmware = scanning(|it| it);
    firmware.spin(130 * CYCLES_PER_US + 20).put("DMA2.ST[2].M1AR", BACK);
    let run = Run::of(firmware.record("DMA2.ISR[0]").record(STREAM), &[]);
    run.complains_only("M1AR was written while it was the active address");
    assert_ne!(run.records[0] & st::bits("DMA2.ISR", "TEIF[2]"), 0);
    assert_eq!(run.records[1] & st::bits(STREAM, "EN"), 0);
    assert_eq!(stop(&run), (130, 29));
}

#[test]
fn a_buffer_in_core_coupled_ram_is_a_transfer_error() {
    let mut firmware =
        scanning(|it| it.put("DMA2.ST[2].M0AR", KERNEL_RAM.start).set(STREAM, "TEIE"));
    firmware.on_interrupt("DMA2_STREAM2").record("DMA2.ISR[0]");
    let run = Run::of(&mut firmware, &[]);
    run.complains_only("DMA cannot reach the buffer at 0x10000000");
    assert_eq!(run.records, [st::bits("DMA2.ISR", "TEIF[2]")]);
    assert!(spans(&run).is_empty());
}

#[test]
fn whatever_stops_the_scan_leaves_the_port_at_its_last_word() {
    for (register, field) in [
        ("TIM8.CR1", "CEN=0"),
        ("TIM8.DIER", "CCDE[0]=0"),
        ("RCC.APB2ENR", "TIM8EN=0"),
        ("RCC.AHB1ENR", "DMA2EN=0"),
        (STREAM, "EN=0"),
    ] {
        let mut firmware = scanning(|it| it);
        firmware.spin(130 * CYCLES_PER_US + 20).set(register, field);
        assert_eq!(stop(&Run::clean(&mut firmware, &[])), (130, 29), "{register}");
    }
}

#[test]
fn a_stream_that_is_not_circular_plays_once() {
    let mut firmware = scanning(|it| it.set(STREAM, "CIRC=0 DBM=0"));
    assert_eq!(stop(&Run::clean(&mut firmware, &[])), (100, 99));
}

#[test]
fn losing_power_ends_the_scan_and_then_lets_go_of_the_pins() {
    let run = Run::clean(&mut scanning(|it| it), &[(us(1234), Input::Power(false))]);
    let [.., words, stopped, released] = &run.events[..] else { panic!() };
    assert!(matches!(words.signal, Signal::Scan(_)) && words.at == us(1234));
    assert!(matches!(stopped.signal, Signal::ScanStopped(_)));
    assert!(matches!(released.signal, Signal::Port(state) if state.level(3) == Level::Open));
}

#[test]
fn a_scan_that_would_be_dead_on_silicon_draws_a_complaint() {
    for (register, field, complaint) in [
        ("TIM8.BDTR", "MOE=0", "no pin carries the timer's clock"),
        ("TIM8.CCER", "CCP[0]", "no pin carries the timer's clock"),
        ("GPIOC.AFR[0]", "AFR[6]=2", "no pin carries the timer's clock"),
        ("GPIOC.MODER", "MODER[6]=1", "no pin carries the timer's clock"),
        ("GPIOF.MODER", "MODER[2]=0", "PF2 is scanned but is not a push-pull output"),
        ("RCC.AHB1ENR", "GPIOFEN=0", "GPIOF was written with its clock off"),
        (STREAM, "CHSEL=6", "channel 6 has no timer's request"),
        (STREAM, "PSIZE=0", "only half-words"),
        ("DMA2.ST[2].NDTR", "NDT=0", "nothing to transfer"),
    ] {
        Run::of(&mut scanning(|it| it.set(register, field)), &[]).complains_only(complaint);
    }
    let mut fast = scanning(|it| at_period(it, 16).set("GPIOF.OSPEEDR", "OSPEEDR[0]=0"));
    Run::of(&mut fast, &[]).complains_only("lowest output speed");
    let mut restarted = scanning(|it| it.set(STREAM, "EN").set(STREAM, "EN=0"));
    Run::of(&mut restarted, &[]).complains_only("before its flags were cleared");
}

/// A fault in the middle of some pass, in a scan whose firmware looks at the stream later and
/// then starts it again.
fn spoilt(fault: ScanFault, more: &[(Duration, Input)]) -> Run {
    let mut firmware = scanning(|it| it);
    firmware.spin(1000 * CYCLES_PER_US).record(STREAM).record("DMA2.ISR[0]");
    firmware.set(STREAM, "EN=0").put("DMA2.IFCR[0]", u32::MAX).put("DMA2.ST[2].NDTR", WORDS);
    firmware.set(STREAM, "EN");
    Run::clean(&mut firmware, &[&[(us(550), Input::SpoilScan(Some(fault)))], more].concat())
}

#[test]
fn a_stream_can_be_stopped_with_or_without_a_flag_and_once_or_for_longer() {
    use ScanFault::{Error, ErrorAlways, Stall, StallUntilReset};
    let has = |run: &Run, record: usize, register, name| {
        run.records[record] & st::bits(register, name) != 0
    };
    let reset = [(us(3000), Input::Reset(ResetCause::Pin))];
    for (fault, is_flagged, restarts, reboots) in [
        (Error, true, true, true),
        (ErrorAlways, true, false, false),
        (Stall, false, true, true),
        (StallUntilReset, false, false, true),
    ] {
        let run = spoilt(fault, &reset);
        let moved = |from, to| spans(&run).iter().any(|it| (us(from)..us(to)).contains(&it.start));
        assert!(moved(0, 550) && !moved(551, 1000), "{fault:?}");
        assert_eq!((moved(1000, 3000), moved(3000, 5000)), (restarts, reboots), "{fault:?}");
        let run = spoilt(fault, &[]);
        let flags = (has(&run, 0, STREAM, "EN"), has(&run, 1, "DMA2.ISR[0]", "TEIF[2]"));
        assert_eq!(flags, (!is_flagged, is_flagged), "{fault:?}");
    }
}

#[test]
fn a_lost_word_delays_the_rest_and_a_late_one_is_replaced_by_the_one_before() {
    for (fault, steps) in [(ScanFault::WordLost, &[0][..]), (ScanFault::WordLate, &[0, 2])] {
        let run = spoilt(fault, &[]);
        let passes: Vec<_> = spans(&run).into_iter().filter(|it| it.start < us(900)).collect();
        assert!(passes.windows(2).all(|it| it[0].time_of(it[0].words.len()) == it[1].start));
        let pairs = passes.iter().flat_map(|pass| pass.words.windows(2));
        let odd: Vec<_> = pairs.map(|pair| pair[1] - pair[0]).filter(|&step| step != 1).collect();
        assert_eq!(odd, steps, "{fault:?}");
    }
}

fn at_period(firmware: &mut Firmware, cycles: u32) -> &mut Firmware {
    firmware.put("TIM8.CNT", 0).put("TIM8.ARR", cycles - 1).put("TIM8.CCR[0]", cycles / 2)
}

#[test]
fn a_fifo_reads_whole_words_from_memory() {
    let packing = |words| {
        scanning(|it| {
            it.write("DMA2.ST[2].FCR", "DMDIS").set(STREAM, "MSIZE=2").put("DMA2.ST[2].NDTR", words)
        })
    };
    assert_eq!(*spans(&Run::clean(&mut packing(WORDS), &[]))[0].words, buffer(0));
    Run::of(&mut packing(99), &[]).complains_only("not multiples of the size that it reads");
}

#[test]
fn a_second_stream_writes_the_low_byte_once_in_so_many_words() {
    let (port, (stream, request)) =
        (Register::at("GPIOF.ODR").address, st::dma2_request("TIM8", "UP"));
    let of = |register| format!("DMA2.ST[{stream}].{register}");
    let mut firmware = scanning(|it| {
        it.put("DMA2.ST[2].PAR", port + 1)
            .put("DMA2.ST[2].NDTR", 12)
            .set(STREAM, "PSIZE=0 MSIZE=0");
        it.store(BACK, 0x00C3_B2A1)
            .put(&of("M0AR"), BACK)
            .put(&of("PAR"), port)
            .put(&of("NDTR"), 3);
        it.write(&of("CR"), &format!("CHSEL={request} DIR=1 MINC CIRC EN"));
        it.put("TIM8.RCR", 3).set("TIM8.DIER", "UDE").write("TIM8.EGR", "UG")
    });
    // Reading the timer must not put the streams out of step.
    firmware.spin(1234).record("TIM8.CNT").spin(77 * CYCLES_PER_US).set("TIM8.CR1", "CEN");
    let run = Run::clean(&mut firmware, &[]);
    let upper = [0, 0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0];
    let expected: Vec<u16> =
        (0..12).map(|at| upper[at] << 8 | [0xA1, 0xB2, 0xC3][at / 4]).collect();
    assert!(spans(&run).len() > 400 && spans(&run).iter().all(|span| *span.words == expected));
}

#[test]
fn a_word_is_late_if_the_core_holds_the_bus_for_longer_than_its_period_leaves() {
    for (cycles, register, is_late) in [
        (16, "TIM2.CNT", false),
        (12, "TIM2.CNT", true),
        (12, "TIM8.CNT", false),
        (8, "TIM8.CNT", true),
        (8, "GPIOF.MODER", false),
    ] {
        let mut firmware = scanning(|it| at_period(it.enable("TIM2"), cycles));
        for pause in 4..40 {
            firmware.spin(pause).record(register).new_block();
        }
        let run = Run::of(&mut firmware, &[]);
        let is_spoilt = spans(&run).iter().any(|span| *span.words != buffer(0));
        assert_eq!(is_spoilt, is_late, "{register} at {cycles} cycles");
        if is_late {
            run.complains_only("made a word miss the panel's clock");
        }
    }
}
