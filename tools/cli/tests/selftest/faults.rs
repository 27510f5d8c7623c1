//! Each fault that a check finds with nobody there.

use std::time::Duration;

use tockade_abi::map::{SLOTS, STORAGE_FLASH};
use tockade_bench::{Action, emulator::Probe};
use tockade_selftest::{Answer, Question};
use tockade_store::checksum;

use crate::booth::{self, Booth, assert_problems, ms};

#[test]
fn each_defect_of_the_chip_is_found() {
    let wrong_cause =
        |check| format!("Fail {check}: the chip gave the reset's cause as `power-on`");
    let wrong_causes = ["reset", "watchdog", "panic"].map(wrong_cause);
    let (lost, failed) = ("Fail storage: what is saved is lost", "Fail flash: the flash failed");
    let unsaved = "Warn storage: 1 saves had failed";
    let cases: [(&str, &str, &[&str]); _] = [
        ("old-revision", "chip", &["Warn chip: STM32F42x, revision Y"]),
        ("wrong-part", "chip", &["Fail chip: ID 0x10030413 is not"]),
        ("no-brown-out-reset", "brown-out", &["Warn brown-out: the brown-out reset is off"]),
        ("low-supply", "supply flash", &["Fail supply: under about 2.8 V", failed]),
        ("no-clock-input", "clock", &["Warn clock: the ST-LINK's 8 MHz was missing"]),
        ("stuck-reset-flags", "reset watchdog panic", &wrong_causes.each_ref().map(String::as_str)),
        ("dead-watchdog", "watchdog", &["Fail watchdog: it did not fire in 15.4 s"]),
        ("no-mpu", "mpu", &["Fail mpu: an app that read the kernel's RAM was not stopped"]),
        ("worn-flash", "storage flash", &[unsaved, lost, failed]),
        ("dead-rng", "random", &["Fail random: the generator gives no numbers"]),
        ("biased-rng", "random", &["Fail random: 11"]),
        ("patterned-rng", "random", &["Fail random: the numbers follow a pattern"]),
        ("slow", "speed", &["Fail speed: a system call takes 1"]),
    ];
    for (defect, checks, expected) in cases {
        booth::with("balloons", |booth| {
            booth.fault("chip", defect);
            assert_problems(&booth.test(checks), expected);
            booth.wait(ms(100));
            assert!(booth.is_open_to_visitors(), "{defect}");
        });
    }
}

#[test]
fn a_clock_that_is_one_percent_off_is_found() {
    for (host_rate, expected) in [(0.99, "Fail clock: +"), (1.01, "Fail clock: -")] {
        booth::with("balloons", |booth| {
            booth.host_rate = host_rate;
            assert_problems(&booth.test("clock"), &[expected]);
        });
    }
}

#[test]
fn a_real_panic_is_on_record_even_after_one_that_the_test_asked_for() {
    booth::with("balloons", |booth| {
        assert_problems(&booth.test("panic"), &[]);
        assert_problems(&booth.test("history"), &[]);
        booth.fault("chip", "panic");
        booth.wait(ms(2000));
        assert_problems(&booth.test("history"), &["Warn history: boots on record: 1 panic"]);
    });
}

#[test]
fn a_brown_out_is_found_even_if_one_of_the_tests_own_resets_follows_it() {
    booth::with("balloons", |booth| {
        booth.meanwhile = |booth| {
            if booth.resets() == 0 && booth.bench.now() > ms(900) {
                booth.fault("chip", "browned-out");
            }
        };
        assert_problems(&booth.test("reset"), &["Fail reset: the board restarted by itself"]);
    });
}

#[test]
fn a_panic_whose_address_is_not_printed_is_found() {
    booth::with("balloons", |booth| {
        booth.tamper = |bytes| bytes.into_iter().filter(|&byte| byte != b'x').collect();
        assert_problems(&booth.test("panic"), &["Fail panic: the console did not print"]);
    });
}

#[test]
fn a_brown_out_that_cuts_an_answer_short_is_found() {
    booth::with("balloons", |booth| {
        booth.meanwhile = |booth| {
            if booth.bench.now() == ms(800) {
                booth.fault("chip", "browned-out");
            }
        };
        let expected = ["Fail random: the service app ended", "Fail random: the board restarted"];
        assert_problems(&booth.test("random"), &expected);
    });
}

#[test]
fn a_trap_that_is_blamed_on_another_address_is_found() {
    booth::with("balloons", |booth| {
        // The kernel's RAM is at 0x10000000, which this makes 0010000000.
        booth.tamper = |bytes| replaced(bytes, b'x', b'0');
        let expected =
            "Fail mpu: an app that read the kernel's RAM was stopped for the wrong reason";
        assert_problems(&booth.test("mpu"), &[expected]);
    });
}

#[test]
fn a_cable_that_spoils_a_page_is_found() {
    booth::with("balloons", |booth| {
        // Only a page holds this byte.
        booth.tamper = |bytes| replaced(bytes, 0xA5, 0xA4);
        assert_problems(&booth.test("flash"), &["Fail flash: a page came back changed"]);
    });
}

fn replaced(bytes: Vec<u8>, from: u8, to: u8) -> Vec<u8> {
    bytes.into_iter().map(|byte| if byte == from { to } else { byte }).collect()
}

#[test]
fn a_later_releases_store_is_found() {
    booth::with("balloons", |booth| {
        let (magic, version, generation) = (u32::from_le_bytes(*b"TKDS"), u32::from(u8::MAX), 7);
        let sum = checksum([magic, version, generation].map(u32::to_le_bytes).as_flattened());
        let spare_half = (STORAGE_FLASH.start + STORAGE_FLASH.len / 2..).step_by(4);
        for (address, value) in spare_half.zip([magic, version, generation, sum]) {
            booth.bench.probe("main", Probe::Write { address, value }).unwrap();
        }
        booth.wait(ms(1));
        booth.fault("chip", "reset");
        assert_problems(&booth.test("storage"), &["Fail storage: a later release wrote the store"]);
    });
}

#[test]
fn a_scan_that_falls_behind_its_clock_is_found() {
    const TIM8_PRESCALER: u32 = 0x4001_0428;
    booth::with("arcade", |booth| {
        // It runs at half speed for a moment of each step, and so never looks stalled.
        booth.meanwhile = |booth| {
            for value in [1, 0] {
                booth.bench.probe("main", Probe::Write { address: TIM8_PRESCALER, value }).unwrap();
                booth.wait(Duration::from_micros(200));
            }
        };
        let outcome = booth.test("refresh");
        assert_problems(&outcome, &["Fail refresh: "]);
        let text = &outcome.findings[0].text;
        assert!(text.ends_with("Hz is expected; lower the panel's `clock_mhz`"), "{text}");
    });
}

#[test]
fn a_scan_that_has_stalled_is_found() {
    booth::with("arcade", |booth| {
        booth.wait(ms(500));
        booth.fault("panel", "dma-dead");
        assert_problems(&booth.test("refresh"), &["Fail refresh: the scan does not keep running"]);
    });
}

#[test]
fn each_device_that_does_not_answer_is_found() {
    type Faults = &'static [(&'static str, &'static str)];
    let cases: [(&str, &str, Faults, &[&str]); _] = [
        ("arcade", "main", &[("mp3", "no-card")], &["Fail mp3: no card"]),
        (
            "crazyball",
            "main",
            &[("tft", "unplugged"), ("joypad", "unplugged")],
            &["Fail nes-pad: unplugged", "Fail nt35510: not answering"],
        ),
        (
            "smacman",
            "pad1",
            &[("digits", "unplugged"), ("tilt", "wrong-part"), ("xbee", "dead")],
            &["Fail ht16k33: not answering", "Fail mma8452q: another", "Fail xbee: not answering"],
        ),
        (
            "smacman",
            "music",
            &[("card", "pulled"), ("decoder", "unplugged")],
            &["Fail sd-card: no card", "Fail vs1053: ", "Fail sd-card: the card cannot be read"],
        ),
        ("helm", "craft1", &[("key", "shorted")], &["Fail ibutton: the probe is shorted"]),
        ("bubble-trouble", "main", &[], &["Fail radio-pad: not heard"]),
    ];
    for (exhibit, node, faults, expected) in cases {
        booth::with(exhibit, |booth| {
            booth.isolate(node);
            faults.iter().for_each(|(device, fault)| booth.fault(device, fault));
            assert_problems(&booth.test("devices"), expected);
        });
    }
}

#[test]
fn a_device_that_recovers_and_an_app_that_crashes_are_found() {
    booth::with("helm", |booth| {
        booth.isolate("craft1");
        booth.meanwhile = |booth| match booth.bench.now().as_millis() {
            4000 => booth.fault("key", "shorted"),
            6000 => booth.fault("key", "none"),
            12_000 => booth.apply(Action::console("fault craft\r")),
            _ => {}
        };
        let expected = [
            "Warn ibutton: the probe is shorted",
            "Fail apps: craft faulted",
            "Fail exhibit: the audits have 1 more",
        ];
        assert_problems(&booth.test("devices"), &expected);
    });
}

#[test]
fn a_damaged_game_is_found() {
    booth::with("balloons", |booth| {
        let damage = Probe::Write { address: SLOTS[1].flash.start + 0x1000, value: 0 };
        booth.bench.probe("main", damage).unwrap();
        assert_problems(&booth.test("devices"), &["Fail apps: skipped balloons"]);
    });
}

#[test]
fn a_crash_during_the_test_is_found() {
    booth::with("balloons", |booth| {
        let outcome = booth.test_with("reset-button", |booth: &mut Booth, question: &Question| {
            if question.text.starts_with("While") {
                booth.apply(Action::console("fault balloons\r"));
                return Answer::No;
            }
            crate::person::technician(booth, question)
        });
        let expected = [
            "Fail reset-button: something is lit or moves",
            "Fail exhibit: the audits have 1 more",
        ];
        assert_problems(&outcome, &expected);
    });
}

#[test]
fn a_stuck_button_a_leaning_stick_and_a_lost_pad_are_found() {
    booth::with("arcade", |booth| {
        booth.set("b1", 1);
        booth.apply(Action::console("service\r"));
        booth.wait(ms(31_000));
        booth.set("x2", 0);
        let expected = ["Fail b1: it is stuck", "Warn player2: it is not at rest"];
        assert_problems(&booth.test("controls"), &expected);
    });
    booth::with("bubble-trouble", |booth| {
        booth.isolate("main");
        assert_problems(&booth.test("controls"), &["Fail player1: the pad is not heard"]);
    });
}

#[test]
fn a_noisy_stick_is_found() {
    booth::with("arcade", |booth| {
        booth.meanwhile = |booth| {
            let is_high = booth.bench.now().as_millis() / 400 % 2 == 0;
            booth.apply(Action::set("y1", if is_high { 2200 } else { 1900 }));
        };
        assert_problems(&booth.test("controls"), &["Fail y1: it moves by itself"]);
    });
}
