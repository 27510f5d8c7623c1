//! The real-time clock, and the guards round the backup domain.

use crate::firmware::Firmware;
use crate::{Run, ms, st};

/// At the internal oscillator's rate.
const CYCLES_PER_MS: u32 = 16_000;

fn unprotected() -> Firmware {
    let mut firmware = Firmware::new();
    firmware.enable("PWR").set("PWR.CR1", "DBP");
    firmware
}

#[test]
fn the_calendar_counts_once_the_crystal_has_started() {
    let mut firmware = unprotected();
    firmware.set("RCC.BDCR", "LSEON").spin(1900 * CYCLES_PER_MS).record("RCC.BDCR");
    firmware.spin(200 * CYCLES_PER_MS).wait("RCC.BDCR", "LSERDY").set("RCC.BDCR", "RTCSEL=1 RTCEN");
    firmware
        .put("RTC.WPR", 0xCA)
        .put("RTC.WPR", 0x53)
        .write("RTC.ISR", "INIT")
        .wait("RTC.ISR", "INITF");
    firmware.write("RTC.TR", "HT=2 HU=3 MNT=5 MNU=9 ST=5 SU=9");
    firmware.write("RTC.DR", "YT=2 YU=7 WDU=7 MU=2 DT=2 DU=8").write("RTC.ISR", "");
    firmware.spin(1100 * CYCLES_PER_MS).wait("RTC.ISR", "RSF").record("RTC.TR").record("RTC.DR");
    let run = Run::lasting(ms(3300), &mut firmware, &[], &mut ()).without_complaint();
    let first_of_march = st::bits("RTC.DR", "YT=2 YU=7 WDU=1 MU=3 DU=1");
    assert_eq!(run.records, [st::bits("RCC.BDCR", "LSEON"), 0, first_of_march]);
}

#[test]
fn each_guard_draws_a_complaint() {
    Run::of(Firmware::new().set("RCC.BDCR", "LSEON"), &[]).complains_only("DBP was clear");
    Run::of(unprotected().write("RTC.ISR", "INIT"), &[]).complains_only("without the keys");
    Run::of(unprotected().read("RTC.TR"), &[]).complains_only("before RSF was set");
    let mut firmware = unprotected();
    firmware.put("RTC.WPR", 0xCA).put("RTC.WPR", 0x53).put("RTC.TR", 0);
    Run::of(&mut firmware, &[]).complains_only("before INITF was set");
}
