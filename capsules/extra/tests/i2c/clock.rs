//! The DS3231, and which of it and the exhibit has the say over the time.

use std::cell::RefCell;
use std::rc::Rc;

use tockade_abi::time::Time;
use tockade_capsules_extra::ds3231::Ds3231;
use tockade_harness::{Clock, Harness, InterruptLine, Setup};
use tockade_hil::{I2cDevice, I2cError};
use tockade_kernel::{Instant, Micros};

/// Noon on Saturday 1 May 2027, and the same in the chip's registers.
const NOON: Time = Time(1_809_172_800);
const NOON_REGISTERS: [u8; 7] = [0x00, 0x00, 0x12, 6, 0x01, 0x05, 0x27];
const STATUS: usize = 0x0F;
const STOPPED: u8 = 0x80;
const LOST: &str =
    "ds3231: it does not know the time; set it, and if it was set, change the battery";

/// Its registers hold still, so that a test can tell a reading from the kernel's own count.
#[derive(Default)]
struct Chip {
    registers: [u8; 16],
    is_unplugged: bool,
    transfers: usize,
    /// The bits of the hour that each of the next readings has wrong, the last first.
    noise: Vec<u8>,
}

struct Device {
    chip: Rc<RefCell<Chip>>,
    clock: Clock,
    interrupt: InterruptLine,
    transfer: Option<(Instant, Option<Vec<u8>>)>,
}

impl I2cDevice for Device {
    fn start(&mut self, bytes: &[u8], read_len: usize) -> bool {
        let (chip, end) = (&mut *self.chip.borrow_mut(), self.clock.now() + Micros(2000));
        chip.transfers += 1;
        let answer = (!chip.is_unplugged).then(|| {
            let registers = &mut chip.registers[bytes[0].into()..];
            registers[..bytes.len() - 1].copy_from_slice(&bytes[1..]);
            let mut read = registers[..read_len].to_vec();
            if let Some(hour) = read.get_mut(2) {
                *hour ^= chip.noise.pop().unwrap_or(0);
            }
            read
        });
        self.transfer = Some((end, answer));
        self.interrupt.raise_at(end);
        true
    }

    fn finish(&mut self, read: &mut [u8]) -> Option<Result<(), I2cError>> {
        let (_, answer) = self.transfer.take_if(|(end, _)| *end <= self.clock.now())?;
        Some(answer.map(|bytes| read.copy_from_slice(&bytes)).ok_or(I2cError::NotAcknowledged))
    }

    fn abort(&mut self) {
        self.transfer = None;
    }
}

fn boot(change: impl FnOnce(&mut Chip)) -> (Harness, Rc<RefCell<Chip>>) {
    let (clock, mut chip) = (Clock::default(), Chip::default());
    chip.registers[..7].copy_from_slice(&NOON_REGISTERS);
    change(&mut chip);
    let chip = Rc::new(RefCell::new(chip));
    let interrupt = clock.interrupt_line();
    let device = Device { chip: chip.clone(), clock: clock.clone(), interrupt, transfer: None };
    (Setup::new(&clock).capsule(Ds3231::new(device)).boot(), chip)
}

fn time(harness: &Harness) -> Option<Time> {
    harness.context(|context| context.shared.time())
}

fn set_time(harness: &Harness, time: Time) {
    harness.context(|context| context.shared.set_time(time));
}

#[test]
fn the_exhibit_takes_its_time_at_boot_and_again_each_minute() {
    let (harness, chip) = boot(|_| ());
    harness.advance(400);
    assert_eq!(time(&harness), Some(NOON));
    chip.borrow_mut().registers[1] = 0x02;
    harness.advance(60_000);
    assert_eq!((time(&harness), chip.borrow().transfers), (Some(NOON.plus_seconds(120)), 4));
    assert_eq!(harness.take_device_news(), [""; 0]);
}

#[test]
fn a_chip_that_has_stopped_or_holds_nonsense_is_not_believed_until_it_is_set() {
    // The stop flag, 12-hour mode, the century bit, the year 2000 and 31 June.
    let spoilt: [&[(usize, u8)]; _] =
        [&[(STATUS, STOPPED)], &[(2, 0x72)], &[(5, 0x85)], &[(6, 0)], &[(4, 0x31), (5, 0x06)]];
    for changes in spoilt {
        let (harness, chip) = boot(|chip| {
            chip.registers[0x0E] = 0x9C;
            changes.iter().for_each(|&(register, value)| chip.registers[register] = value);
        });
        harness.advance(5000);
        assert_eq!((time(&harness), harness.troubles()), (None, vec![LOST.into()]));
        set_time(&harness, NOON);
        harness.advance(20);
        let registers = chip.borrow().registers;
        assert_eq!((&registers[..7], &registers[0x0E..]), (&NOON_REGISTERS[..], &[0x1C, 0][..]));
        assert_eq!(harness.take_device_news(), [LOST, "ds3231: working again"]);
    }
}

#[test]
fn a_time_that_is_set_at_any_moment_of_a_reading_wins() {
    let later = NOON.plus_seconds(3600);
    for at_ms in 298..307 {
        let (harness, chip) = boot(|_| ());
        harness.advance(at_ms);
        set_time(&harness, later);
        harness.advance(50);
        assert_eq!((time(&harness), chip.borrow().registers[2]), (Some(later), 0x13), "{at_ms}");
    }
}

#[test]
fn a_time_that_is_set_while_it_is_unplugged_reaches_it_later() {
    let (harness, chip) = boot(|chip| chip.is_unplugged = true);
    set_time(&harness, NOON.plus_seconds(3600));
    harness.advance(10_000);
    assert!(chip.borrow().transfers <= 20, "it is tried twice, once a second");
    chip.borrow_mut().is_unplugged = false;
    harness.advance(1000);
    assert_eq!(chip.borrow().registers[..3], [0x10, 0x00, 0x13]);
    assert_eq!(harness.take_device_news(), ["ds3231: not answering", "ds3231: working again"]);
}

#[test]
fn a_chip_that_stops_is_set_again_from_the_exhibits_time() {
    let (harness, chip) = boot(|_| ());
    harness.advance(400);
    chip.borrow_mut().registers[STATUS] = STOPPED;
    harness.advance(61_000);
    let registers = chip.borrow().registers;
    assert_eq!((&registers[..3], registers[STATUS]), (&[0x01, 0x01, 0x12][..], 0));
    assert_eq!(harness.take_device_news(), [LOST, "ds3231: working again"]);
}

#[test]
fn a_garbled_reading_is_not_believed() {
    let (harness, chip) = boot(|chip| chip.noise = vec![0x01]);
    harness.advance(400);
    assert_eq!(time(&harness), None);
    harness.advance(1000);
    assert_eq!(time(&harness), Some(NOON));
    chip.borrow_mut().registers[1] = 0x01;
    chip.borrow_mut().noise = vec![0x04];
    harness.advance(60_000);
    assert_eq!(time(&harness), Some(NOON.plus_seconds(60)));
}

#[test]
fn each_setting_that_does_not_reach_it_is_reported_once() {
    let (harness, _) = boot(|chip| chip.is_unplugged = true);
    for _ in 0..3 {
        harness.advance(5000);
        assert_eq!(harness.take_device_news(), ["ds3231: not answering"]);
        set_time(&harness, NOON);
    }
}

#[test]
fn a_time_servers_setting_reaches_it_and_repeats_no_news() {
    let (harness, chip) = boot(|chip| chip.is_unplugged = true);
    harness.advance(5000);
    assert_eq!(harness.take_device_news(), ["ds3231: not answering"]);
    harness.context(|context| context.shared.set_time_quietly(NOON.plus_seconds(3600)));
    harness.advance(5000);
    chip.borrow_mut().is_unplugged = false;
    harness.advance(1000);
    assert_eq!(harness.take_device_news(), ["ds3231: working again"]);
    assert_eq!(chip.borrow().registers[2], 0x13);
}
