//! Every kind of device reaches the kernel's wiring and the manifest.

use std::{collections::BTreeSet, fs, path::Path};

use tockade_abi::{
    Driver,
    driver::pwm,
    menu::{Call, Method},
    settings::{self, Mp3Module, XbeeMode},
};
use tockade_config::{Exhibit, Kind};

fn every_kind() -> Exhibit {
    Exhibit::parse("test", include_str!("every-kind.toml")).unwrap()
}

/// `make lint` checks the kernel with each of these copies.
#[test]
fn the_wiring_of_every_kind_is_as_expected() {
    let nodes = every_kind().nodes;
    let kinds = nodes.iter().flat_map(|node| &node.devices).map(|device| device.kind.name());
    assert_eq!(kinds.collect::<BTreeSet<_>>(), Kind::names().collect());
    for node in &nodes {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/expected");
        let (code, path) = (node.wiring_code(), folder.join(&node.name).with_extension("rs"));
        assert!(fs::read_to_string(&path).unwrap() == code, "{path:?} should now be:\n{code}");
    }
}

#[test]
fn settings_reach_the_manifest() {
    let [most, matrix, tft] = [0, 1, 2].map(|node| every_kind().nodes[node].manifest());
    assert_eq!(most.settings(1), Some(settings::Mma8452q { address: 0x1C }));
    assert_eq!(most.settings(2), Some(settings::Ht16k33 { address: 0x71, brightness: 15 }));
    assert_eq!(
        most.settings(6),
        Some(settings::Button { debounce_ms: 10, active_high: false, stuck_s: 0 })
    );
    let (min_us, max_us, park_us) = (600, 1250, 700);
    let gate = settings::Servo { min_us, max_us, park_us, top_speed_us_per_s: 900, rest_ms: 0 };
    assert_eq!(most.settings(13), Some(gate));
    assert_eq!(most.settings(14), Some(settings::Pwm { max_duty_percent: 60, timeout_s: 3 }));
    assert_eq!(most.settings(15), Some(settings::Output::unlimited(false)));
    assert_eq!(most.settings(16), Some(settings::Slider { dead_band: 9 }));
    assert_eq!(most.settings(17), Some(settings::LightSensor { lit_above: 500, dark_below: 100 }));

    assert_eq!(matrix.settings(0), Some(settings::Max7219 { modules: 5, brightness: 9 }));
    let xbee = settings::Xbee {
        baud: 57600,
        pan_id: 7,
        address: 0xBC01,
        destination: 1,
        channel: 26,
        mode: XbeeMode::EscapedApi,
    };
    assert_eq!(matrix.settings(1), Some(xbee));
    assert_eq!(matrix.settings(2), Some(settings::Mp3 { volume: 5, module: Mp3Module::DfPlayer }));

    assert_eq!(tft.settings(5), Some(settings::Serial { baud: 14400 }));
    assert_eq!(tft.settings(7), Some(settings::Vs1053 { volume: 60 }));
}

#[test]
fn the_defaults_spare_servos_ears_and_supplies() {
    let most = every_kind().nodes[0].manifest();
    let (min_us, max_us, park_us) = (1000, 2000, 1500);
    let arm = settings::Servo { min_us, max_us, park_us, top_speed_us_per_s: 2000, rest_ms: 1000 };
    assert_eq!(most.settings(12), Some(arm));
    assert_eq!(most.settings(11), Some(settings::Mp3 { volume: 20, module: Mp3Module::Yx5300 }));
    assert_eq!(most.settings(18), Some(settings::Ws2812 { leds: 30, limit_ma: 500 }));
}

#[test]
fn a_servo_parks_within_its_own_travel_by_default() {
    let text =
        "nodes.main.devices.arm = { kind = 'servo', pin = 'PD12', min_us = 600, max_us = 900 }";
    let manifest = Exhibit::parse("test", text).unwrap().nodes[0].manifest();
    assert_eq!(manifest.settings::<settings::Servo>(0).unwrap().park_us, 750);
}

#[test]
fn apps_can_find_devices_by_name() {
    let roles = every_kind().nodes[0].manifest().roles;
    let roles = roles.iter().filter(|role| !role.name.as_str().is_empty());
    let roles =
        roles.map(|it| (it.name.as_str(), Driver::from_number(it.driver).unwrap(), it.index));
    assert_eq!(
        roles.collect::<Vec<_>>(),
        [
            ("stick", Driver::Adc, 0),
            ("fire", Driver::Button, 1),
            ("beam", Driver::Button, 2),
            ("arm", Driver::Servo, 0),
            ("gate", Driver::Servo, 1),
            ("motor", Driver::Pwm, 0),
            ("horn", Driver::Gpio, 0),
            ("slider", Driver::Sensors, 0),
            ("light", Driver::Sensors, 1),
        ]
    );
}

#[test]
fn each_device_describes_its_row_in_the_service_menu() {
    let [most, matrix, tft] = [0, 1, 2].map(|node| every_kind().nodes[node].manifest().menu);
    let listed = most.iter().filter(|item| item.method != Method::Unlisted);
    assert_eq!(
        listed.map(|item| item.role.name.as_str()).collect::<Vec<_>>().join(" "),
        "panel sound key strip digits tilt stick fire beam arm gate motor horn slider light user \
         led_green led_blue led_red"
    );
    let motor = most.iter().find(|item| item.role.name.as_str() == "motor").unwrap();
    assert_eq!((motor.steps(), motor.step_ms), (&[Call(pwm::START, 3000 << 16, 0)][..], 1000));
    assert_eq!(motor.rest, Call(pwm::STOP, 0, 0));
    assert_eq!([matrix[0].method, tft[0].method], [Method::Stripes, Method::Patterns]);
    assert_eq!([most[0], matrix[0], tft[0]].map(|it| it.obeys_brightness), [true, true, false]);
    let loud = tft.iter().filter(|item| item.obeys_volume).map(|item| item.role.name.as_str());
    assert_eq!(loud.collect::<Vec<_>>(), ["decoder", "buzzer"]);
}

#[test]
fn the_consoles_pins_and_the_nucleos_own_are_moved_from_the_same_set_as_the_devices() {
    let code = every_kind().nodes[2].wiring_code();
    let start = "Board::start([pins.pb10, pins.pb11], [pins.pb0, pins.pb7, pins.pb14], pins.pc13)";
    assert!(code.contains(start) && code.matches("Pins").count() == 1, "{code}");
}

#[test]
fn a_pin_with_two_timers_takes_the_one_that_is_free() {
    let text = "[nodes.main.devices]
        arm = { kind = 'servo', pin = 'PC6' }
        motor = { kind = 'pwm', pin = 'PC7' }
        hand = { kind = 'servo', pin = 'PC8' }";
    let devices = Exhibit::parse("test", text).unwrap().nodes.remove(0).devices;
    let timers = devices.iter().map(|device| match &device.kind {
        Kind::Servo(it) => (it.timer, it.channel),
        Kind::Pwm(it) => (it.timer, it.channel),
        _ => unreachable!(),
    });
    assert_eq!(timers.collect::<Vec<_>>(), [(3, 1), (8, 2), (3, 3)]);
}
