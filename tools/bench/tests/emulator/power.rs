//! Power, reset, several nodes, and runs that repeat.

use std::collections::HashSet;

use stm32_metapac::metadata::METADATA;
use tockade_abi::map::{APP_RAM, FLASH_BANK_1, KERNEL_RAM};
use tockade_abi::status;
use tockade_bench::emulator::{Emulator, Error, Input, ResetCause, Signal};
use tockade_config::Port;

use crate::firmware::{self, Firmware};
use crate::peripherals::{start_clock, start_console, typed};
use crate::{Run, shared_emulator, start, us};

pub const AIRCR: u32 = 0xE000_ED0C;
pub const SYSRESETREQ: u32 = 0x05FA_0004;

/// Mixes RAM garbage, random numbers, an input and the time into what it records and sends.
fn restless() -> Vec<u8> {
    let mut firmware = Firmware::at_full_speed();
    start_clock(start_console(&mut firmware)).enable("RNG").write("RNG.CR", "RNGEN");
    firmware.enable("TIM8").write("TIM8.CR1", "CEN").record_at(APP_RAM.start);
    for _ in 0..20 {
        firmware.wait("RNG.SR", "DRDY").record("RNG.DR").record("USART3.DR").record("TIM8.CNT");
        firmware.put("USART3.DR", 7).spin(50_001);
    }
    firmware.image()
}

fn run_in_steps(emulator: &mut Emulator, step_ms: u64) -> (Run, u64) {
    emulator.load(&[&restless()]).unwrap();
    let (at, input) = typed(2345, b'k');
    emulator.send(at, 0, input);
    let steps = (1..=8 / step_ms).map(|step| us(1000 * step * step_ms));
    let events = steps.flat_map(|time| emulator.run_until(time, &mut ()).unwrap()).collect();
    let records = firmware::records(emulator, 0);
    (Run { events, records }, emulator.executed_instructions(0).unwrap())
}

#[test]
fn a_run_is_the_same_in_a_fresh_renode_and_a_used_one_and_in_steps_of_any_size() {
    let fresh = run_in_steps(&mut start(), 8);
    assert_eq!((fresh.0.events.len(), fresh.0.records.len()), (20, 61));
    assert!((1_000_000..1_010_000).contains(&fresh.1), "{}", fresh.1);
    for step_ms in [8, 1, 4] {
        assert!(run_in_steps(&mut shared_emulator(), step_ms) == fresh, "{step_ms} ms steps");
    }
}

#[test]
fn nodes_keep_time_together_and_share_nothing() {
    let mut emulator = shared_emulator();
    emulator.load(&[&restless()[..]; 3]).unwrap();
    emulator.send(us(1000), 1, Input::Power(false));
    let events = emulator.run_until(us(8000), &mut ()).unwrap();
    assert!(events.is_sorted_by_key(|event| event.at));
    let times =
        |node| events.iter().filter(|it| it.node == node).map(|it| it.at).collect::<Vec<_>>();
    assert_eq!((times(0).len(), times(1).len()), (20, 4));
    assert_eq!(times(0), times(2));
    let [first, third] = [0, 2].map(|node| firmware::records(&mut emulator, node));
    assert!(
        first[0] != third[0] && first[1] != third[1],
        "their garbage and random numbers differ"
    );
}

#[test]
fn a_reset_or_a_power_cut_keeps_the_unique_id_and_repeats_no_random_number() {
    const UNIQUE_ID: u32 = 0x1FFF_7A10;
    let mut firmware = Firmware::at_full_speed();
    firmware.record_at(UNIQUE_ID).record_at(UNIQUE_ID + 4).enable("RNG").write("RNG.CR", "RNGEN");
    for _ in 0..8 {
        firmware.wait("RNG.SR", "DRDY").record("RNG.DR");
    }
    let mut emulator = shared_emulator();
    emulator.load(&[&firmware.image()]).unwrap();
    let (reset, cut) = ([Input::Reset(ResetCause::Pin)], [false, true].map(Input::Power));
    let starts: [&[Input]; 5] = [&[Input::UniqueId(7 << 32 | 9)], &reset, &cut, &cut, &reset];
    let mut numbers = HashSet::<u32>::new();
    for inputs in starts {
        let now = emulator.now();
        inputs.iter().for_each(|&input| emulator.send(now, 0, input));
        emulator.run_until(now + us(3000), &mut ()).unwrap();
        let records = firmware::records(&mut emulator, 0);
        assert_eq!(records[..2], [9, 7]);
        numbers.extend(&records[2..]);
    }
    assert_eq!(numbers.len(), 5 * 8);
}

#[test]
fn ram_powers_up_as_garbage_and_flash_keeps_its_image() {
    let (mut emulator, image) = (shared_emulator(), Firmware::new().image());
    emulator.load(&[&image]).unwrap();
    let mut seen = Vec::new();
    for (time, on) in [(0, true), (100, false), (200, true)] {
        emulator.send(us(time), 0, Input::Power(on));
        emulator.run_until(us(time + 50), &mut ()).unwrap();
        let mut read = |address, len| emulator.read_memory(0, address, len).unwrap();
        assert_eq!(read(FLASH_BANK_1.start, image.len() + 1), [&image[..], &[0xFF]].concat());
        assert!(read(status::TABLE_ADDRESS, size_of::<status::Table>()).iter().all(|&it| it == 0));
        for ram in [read(APP_RAM.start, 64), read(KERNEL_RAM.end() - 64, 64)] {
            assert_eq!(ram != [0; 64], on);
            assert!(!on || !seen.contains(&ram));
            seen.push(ram);
        }
    }
}

#[test]
fn a_reset_is_reported_and_keeps_ram_but_not_registers() {
    let mut firmware = Firmware::new();
    firmware.record_at(APP_RAM.start).store(APP_RAM.start, 42).record("RCC.APB1ENR").enable("TIM2");
    firmware.set_pin(Port::B.pin(7), "MODER", 1).spin(3000 * 16).store(AIRCR, SYSRESETREQ);
    let run = Run::clean(&mut firmware, &[]);
    assert_eq!(run.records, [42, 0]);
    let seen = run.events.iter().map(|event| match event.signal {
        Signal::Port(state) => Some(state.driven),
        Signal::Reset(ResetCause::Requested) => None,
        _ => panic!("{event:?}"),
    });
    assert_eq!(seen.collect::<Vec<_>>(), [Some(1 << 7), Some(0), None, Some(1 << 7)]);
}

#[test]
fn the_memories_are_the_chips() {
    let mut emulator = shared_emulator();
    emulator.load(&[&[]]).unwrap();
    for memory in METADATA.memory[0].iter().filter(|memory| memory.name != "OTP") {
        emulator.read_memory(0, memory.address, memory.size as usize).unwrap();
    }
    for past in [0x0820_0000, 0x1001_0000, 0x2003_0000] {
        assert!(matches!(emulator.read_memory(0, past - 1, 2), Err(Error::NotMemory(_))));
    }
    assert!(matches!(emulator.load(&[&vec![0; (2 << 20) + 1]]), Err(Error::TooBig)));
}

#[test]
fn a_blank_chip_complains_and_time_goes_on() {
    let mut emulator = shared_emulator();
    emulator.load(&[&[]]).unwrap();
    let events = emulator.run_until(us(250_000), &mut ()).unwrap();
    let last = &events.last().unwrap().signal;
    assert!(matches!(last, Signal::Complaint(text) if text.contains("CPU stopped")), "{last:?}");
    assert_eq!(emulator.now(), us(250_000));
}
