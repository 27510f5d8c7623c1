//! Light sensors and sliders.

use tockade_abi::driver::sensors::*;
use tockade_abi::manifest::{Name, Role};
use tockade_abi::{Driver, ErrorCode, Reply, settings};
use tockade_capsules_extra::sensors::{Sensor, Sensors};
use tockade_harness::{App, Clock, Harness, Setup, fake};

use crate::boot;

const DARK: u16 = 800;
const LASER: u16 = 1600;
const SLIDER: usize = 3;

struct Rig {
    harness: Harness,
    game: App,
    inputs: [fake::Analog; 4],
}

impl Rig {
    fn new() -> Self {
        let inputs = <[fake::Analog; 4]>::default();
        inputs.iter().for_each(|input| input.set(DARK));
        let light = |index: usize| {
            Sensor::light(
                inputs[index].clone(),
                settings::LightSensor { lit_above: 320, dark_below: 160 },
            )
        };
        let slider = Sensor::slider(inputs[SLIDER].clone(), settings::Slider { dead_band: 124 });
        let setup = Setup::new(&Clock::default()).manifest(|manifest| {
            let (name, driver) = (Name::new("light2"), Driver::Sensors.number());
            manifest.roles[0] = Role { name, driver, index: 1 };
        });
        let (harness, game) =
            boot(setup.capsule(Sensors::new([light(0), light(1), light(2), slider])));
        harness.advance(200);
        Self { harness, game, inputs }
    }

    fn read(&self, index: usize) -> [u32; 3] {
        let Ok(Reply::Three(value, counts, baseline)) =
            self.game.command(Driver::Sensors, READ, index as u32, 0)
        else {
            panic!("not a reading");
        };
        [value, counts, baseline]
    }

    /// Which are lit after so long at these counts.
    fn shine(&self, counts: [u16; 3], millis: u32) -> [bool; 3] {
        self.inputs.iter().zip(counts).for_each(|(input, counts)| input.set(counts));
        self.harness.advance(millis);
        [0, 1, 2].map(|index| self.read(index)[0] == 1)
    }
}

const NONE: [bool; 3] = [false; 3];
const FIRST: [bool; 3] = [true, false, false];

#[test]
fn a_sensor_keeps_its_state_between_the_two_thresholds() {
    for (rise, lit) in [(320, NONE), (321, FIRST)] {
        assert_eq!(Rig::new().shine([DARK + rise, DARK, DARK], 10), lit);
    }
    let rig = Rig::new();
    for (rise, lit) in [(400, FIRST), (160, FIRST), (159, NONE)] {
        assert_eq!(rig.shine([DARK + rise, DARK, DARK], 10), lit);
    }
}

#[test]
fn a_baseline_is_the_mean_of_ten_readings() {
    let rig = Rig::new();
    rig.game.command(Driver::Sensors, RETAKE_BASELINES, 0, 0).unwrap();
    let from = rig.inputs[0].conversions();
    for (counts, conversions) in [(2000, 3), (1000, 10)] {
        rig.inputs[0].set(counts);
        rig.harness.run_until(tockade_kernel::Micros::from_millis(200), || {
            rig.inputs[0].conversions() == from + conversions
        });
    }
    assert_eq!(rig.read(0), [0, 1000, 1300]);
}

#[test]
fn a_held_laser_does_not_drag_the_baseline_along() {
    let rig = Rig::new();
    assert_eq!(rig.shine([DARK + LASER, DARK, DARK], 170_000), FIRST);
    assert_eq!(rig.read(0)[2], DARK.into());
    assert_eq!(rig.shine([DARK + LASER, DARK, DARK], 11_000), NONE, "by now it is a sunbeam");
}

#[test]
fn daylight_is_followed_both_ways_even_under_a_laser() {
    let rig = Rig::new();
    for room in (DARK..=2 * DARK).step_by(8) {
        assert_eq!(rig.shine([room + LASER, room, room], 200), FIRST);
    }
    assert_eq!(rig.shine([2 * DARK; 3], 20), NONE);
    assert_eq!(rig.shine([DARK; 3], 3000), NONE);
    assert_eq!(rig.shine([DARK + LASER, DARK, DARK], 20), FIRST);
}

#[test]
fn the_rooms_lights_coming_on_are_forgotten_after_two_seconds() {
    for (laser, lit) in [(0, NONE), (LASER, FIRST)] {
        let rig = Rig::new();
        let bright = [2 * DARK + laser, 2 * DARK, 2 * DARK + 300];
        assert_eq!(rig.shine(bright, 1980), [true; 3]);
        assert_eq!(rig.shine(bright, 200), lit);
        assert_eq!(rig.shine([2 * DARK, 2 * DARK + LASER, bright[2]], 20), [false, true, false]);
    }
}

#[test]
fn a_hand_taken_off_a_sensor_is_no_laser() {
    let rig = Rig::new();
    rig.shine([50, DARK, DARK], 20_000);
    assert_eq!(rig.shine([DARK; 3], 20), NONE);
}

#[test]
fn the_laser_is_seen_soon_after_a_bright_lamp_on_one_sensor_goes_out() {
    let rig = Rig::new();
    rig.shine([4000, DARK, DARK], 200_000);
    rig.shine([DARK; 3], 6000);
    assert_eq!(rig.shine([DARK + LASER, DARK, DARK], 20), FIRST);
}

#[test]
fn a_stuck_sensor_is_reported_once_by_name_and_then_its_recovery() {
    for (counts, news) in [(2 * DARK, "bright"), (4095, "bright"), (0, "dark")] {
        let rig = Rig::new();
        rig.shine([DARK, counts, DARK], 29_900);
        assert_eq!(rig.harness.take_device_news(), [""; 0]);
        rig.shine([DARK, counts, DARK], 300_000);
        assert_eq!(rig.harness.take_device_news(), [format!("light2: stuck {news}")]);
        rig.shine([DARK; 3], 60_000);
        assert_eq!(rig.harness.take_device_news(), ["light2: working again"]);
    }
}

#[test]
fn a_sensor_whose_baseline_is_full_scale_is_stuck_but_a_dark_or_bright_room_is_no_fault() {
    let rig = Rig::new();
    rig.shine([0; 3], 60_000);
    rig.shine([3000; 3], 60_000);
    assert_eq!(rig.harness.take_device_news(), [""; 0]);
    rig.game.command(Driver::Sensors, RETAKE_BASELINES, 0, 0).unwrap();
    assert_eq!(rig.shine([3000, 4095, 3000], 31_000), NONE);
    assert_eq!(rig.harness.take_device_news(), ["light2: stuck bright"]);
}

#[test]
fn a_slider_ignores_small_moves_but_always_reaches_its_ends() {
    let rig = Rig::new();
    for (counts, accepted) in [
        (923, 800),
        (924, 924),
        (801, 924),
        (4000, 4000),
        (4093, 4095),
        (4010, 4095),
        (90, 90),
        (2, 0),
    ] {
        rig.inputs[SLIDER].set(counts);
        rig.harness.advance(10);
        assert_eq!(rig.read(SLIDER), [accepted, counts.into(), 0]);
    }
}

#[test]
fn only_the_foreground_reads_and_hears_of_changes() {
    let rig = Rig::new();
    let other = rig.harness.app("other");
    for app in [&rig.game, &other] {
        app.subscribe(Driver::Sensors, UPCALL_CHANGED);
    }
    rig.shine([DARK, DARK + LASER, DARK], 50);
    assert_eq!(
        rig.game.take_upcalls().iter().map(|it| it.arguments).collect::<Vec<_>>(),
        [[1, 1, 0]]
    );
    assert_eq!(other.take_upcalls(), []);
    assert_eq!(other.command(Driver::Sensors, READ, 0, 0), Err(ErrorCode::Reserve));
    assert_eq!(rig.game.command(Driver::Sensors, READ, 4, 0), Err(ErrorCode::Invalid));
}
