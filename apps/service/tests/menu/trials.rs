//! The tests of outputs.

use service::Order::{self, Rest, Send};
use tockade_platform::abi::driver::servo;
use tockade_platform::abi::menu::{Call, Method};
use tockade_platform::{Driver, ErrorCode};

use crate::Rig;

#[test]
fn every_test_that_sends_commands_works_its_own_device_and_leaves_it_at_rest() {
    for device in &Rig::new().booth.devices[5..] {
        let mut rig = Rig::new();
        rig.send(&format!("outputs {}\r", device.name));
        rig.wait(11_000);
        let [Send(first, _), .., Rest(last, _)] = rig.booth.orders[..] else {
            panic!("{device:?}")
        };
        assert_eq!([first, last], [device.driver; 2]);
    }
}

#[test]
fn an_output_is_sent_the_commands_that_describe_it_at_their_pace() {
    let mut rig = Rig::new();
    rig.send("outputs pump\r");
    let pump = Driver::Pwm;
    let orders =
        [Send(pump, Call(1, 10, 20)), Send(pump, Call(2, 30, 40)), Rest(pump, Call(3, 0, 0))];
    for (wait_ms, sent) in [(500, 1), (20, 2), (480, 2), (20, 3), (1000, 3)] {
        rig.wait(wait_ms);
        assert_eq!(rig.booth.orders, orders[..sent]);
    }
}

#[test]
fn a_sound_module_plays_once_and_a_one_colour_display_shows_stripes() {
    let stripes = [Some(0xFF), Some(0xAA), Some(0x55), None].map(Order::Fill);
    for (method, orders) in
        [(Method::Jingle, &[Order::PlayJingle][..]), (Method::Stripes, &stripes)]
    {
        let mut rig = Rig::new();
        rig.booth.items[4].method = method;
        rig.send("outputs sound\r");
        rig.wait(4000);
        assert_eq!(rig.booth.orders, orders);
    }
}

#[test]
fn a_servo_creeps_to_both_ends_and_back() {
    let mut rig = Rig::new();
    rig.send("outputs gate\r");
    rig.wait(5000);
    assert_eq!(rig.booth.orders.pop(), Some(Rest(Driver::Servo, Call(servo::PARK, 0, 0))));
    let width = |order: &Order| match *order {
        Send(Driver::Servo, Call(servo::SET_PULSE_NS, 0, width_ns)) => width_ns,
        _ => panic!("{order:?}"),
    };
    let widths: Vec<_> = rig.booth.orders.iter().map(width).collect();
    assert!(widths.is_sorted_by(|a, b| a.abs_diff(*b) <= 12_000));
    let [first, last, least, most] =
        [widths.first(), widths.last(), widths.iter().min(), widths.iter().max()]
            .map(|it| it.unwrap() / 1000);
    assert_eq!([first, last, least, most], [1000, 1012, 604, 1796]);
}

#[test]
fn any_word_stops_a_test_and_so_does_a_refusal() {
    let mut rig = Rig::new();
    rig.send("outputs horn\r");
    rig.wait(100);
    rig.send("exit\r");
    assert!(matches!(rig.booth.orders[..], [Send(Driver::Gpio, _), Rest(Driver::Gpio, _)]));

    let mut rig = Rig::new();
    rig.booth.refusal = Some(ErrorCode::Off);
    rig.send("outputs gate\r");
    rig.wait(1000);
    assert!(rig.look().contains("failed: Off") && rig.booth.orders.len() == 2);
}
