//! The accelerometer.

use tockade_abi::driver::ninedof::{READ_ACCELEROMETER, UPCALL_READING};
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_kernel::Micros;

use crate::bus::{Pad, Wire};

fn tilted() -> Pad {
    let pad = Pad::new();
    pad.bus().sensor.tilt = [0, -600, 830];
    assert_eq!(pad.read(), Ok([0, -600, 830]), "the first reading waits for start-up");
    pad
}

#[test]
fn readings_are_signed_1024ths_of_gravity() {
    let pad = tilted();
    for tilt in [[-2048, 2047, -1], [1024, -1024, 1]] {
        pad.bus().sensor.tilt = tilt;
        pad.harness.advance(10);
        assert_eq!(pad.read(), Ok(tilt.map(i32::from)));
    }
    assert!(pad.harness.take_device_news().is_empty());
}

#[test]
fn reading_faster_than_it_samples_is_no_fault() {
    let pad = tilted();
    for _ in 0..200 {
        assert_eq!(pad.read(), Ok([0, -600, 830]));
    }
}

#[test]
fn a_reading_takes_one_transfer_and_no_reading_none() {
    let pad = tilted();
    pad.bus().sensor.transfers = 0;
    pad.harness.advance(5000);
    pad.read().unwrap();
    assert_eq!(pad.bus().sensor.transfers, 1);
}

#[test]
fn one_bad_transfer_goes_unnoticed() {
    let pad = tilted();
    pad.bus().sensor.wire = Wire::Glitch;
    assert_eq!(pad.read(), Ok([0, -600, 830]));
    assert!(pad.harness.take_device_news().is_empty());
}

#[test]
fn a_lost_sensor_gives_zeros_then_errors_and_comes_back_by_itself() {
    for wire in [Wire::Unplugged, Wire::Stuck] {
        let pad = tilted();
        pad.bus().sensor.wire = wire;
        let asked = pad.harness.now();
        assert_eq!(pad.read(), Ok([0; 3]));
        assert!(pad.harness.now() - asked < Micros::from_millis(25));
        for _ in 0..100 {
            assert_eq!(pad.read(), Err(ErrorCode::Off));
            pad.harness.advance(50);
        }
        assert_eq!(pad.harness.take_device_news(), ["mma8452q: not answering"]);

        pad.bus().sensor.next_sample = None;
        pad.bus().sensor.wire = Wire::Sound;
        pad.harness.advance(300);
        assert_eq!(pad.read(), Ok([0, -600, 830]));
        assert_eq!(pad.harness.take_device_news(), ["mma8452q: working again"]);
    }
}

#[test]
fn a_sensor_that_falls_into_standby_gives_no_stale_tilt() {
    let pad = tilted();
    pad.bus().sensor.next_sample = None;
    pad.bus().sensor.tilt = [0, 600, 830];
    pad.harness.advance(25);
    assert_eq!(pad.read(), Ok([0; 3]));
    pad.harness.advance(300);
    assert_eq!(pad.read(), Ok([0, 600, 830]));
    let news = ["mma8452q: stopped measuring", "mma8452q: working again"];
    assert_eq!(pad.harness.take_device_news(), news);
}

#[test]
fn another_chip_at_its_address_is_not_written_to() {
    let pad = Pad::new();
    pad.bus().sensor.identity = 0x68;
    pad.harness.advance(2000);
    assert_eq!((pad.read(), pad.bus().sensor.range), (Err(ErrorCode::Off), 2));
    assert_eq!(pad.harness.take_device_news(), ["mma8452q: another kind of chip has its address"]);
}

#[test]
fn digits_that_jam_the_bus_do_not_stop_the_tilt() {
    let pad = tilted();
    pad.bus().backpack.wire = Wire::Stuck;
    for count in 0..=255 {
        pad.show([count; 4], false);
        pad.harness.advance(7);
        assert_eq!(pad.read(), Ok([0, -600, 830]));
    }
    assert_eq!(pad.harness.take_device_news(), ["ht16k33: not answering"]);
}

#[test]
fn a_reading_does_not_outlive_its_process() {
    let pad = tilted();
    let ask = || pad.app.command(Driver::Ninedof, READ_ACCELEROMETER, 0, 0);
    assert_eq!((ask(), ask()), (Ok(Reply::Done), Err(ErrorCode::Busy)));
    pad.app.crash();
    pad.app.subscribe(Driver::Ninedof, UPCALL_READING);
    pad.harness.advance(50);
    assert_eq!(pad.app.take_upcalls(), []);
    assert_eq!(pad.read(), Ok([0, -600, 830]));
}

#[test]
fn a_background_process_has_neither_tilt_nor_digits() {
    let other = Pad::with_apps(&["pad", "other"]).harness.app("other");
    for driver in [Driver::Ninedof, Driver::Digits] {
        assert_eq!(other.command(driver, 0, 0, 0), Ok(Reply::Done));
        assert_eq!(other.command(driver, 1, 0, 0), Err(ErrorCode::Reserve));
    }
}
