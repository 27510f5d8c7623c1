//! Finding the module, setting it up, and doing so again when it has forgotten.

use proptest::prelude::RngExt;
use tockade_abi::ErrorCode;
use tockade_abi::settings::XbeeMode::{Api, Transparent};
use tockade_capsules_extra::xbee::{Frame, tally};

use crate::module::{Module, factory};
use crate::rig::{MODES, Node, configured, random, settings, tally};

const SILENT: &str = "xbee: not answering; check its power and wiring, then its baud rate";
const WELL: &str = "xbee: working again";

#[test]
fn a_new_module_costs_two_guard_times_and_one_write_of_its_flash() {
    for mode in MODES {
        let node = Node::boot(mode, Module::new(factory()));
        assert!((2000..2400).contains(&node.ms_until_working()));
        let module = node.module.state();
        assert_eq!((&module.flash, module.flash_writes), (&configured(mode), 1));
        assert_eq!(node.harness.take_device_news(), [""; 0]);
    }
}

#[test]
fn a_module_that_has_its_settings_is_ready_at_once_and_is_not_written() {
    for mode in MODES {
        let node = Node::boot(mode, Module::new(configured(mode)));
        assert!(node.ms_until_working() < 170);
        node.harness.advance(120_000);
        assert_eq!(node.module.state().flash_writes, 0);
        assert_eq!((node.module.take_sent(), node.harness.take_device_news()), (vec![], vec![]));
    }
}

#[test]
fn a_module_is_found_at_any_rate_in_any_mode_whoever_left_it_so() {
    for (rate, mode) in (3..=6).flat_map(|rate| MODES.map(|mode| (rate, mode))) {
        for (guard_ms, limit_ms) in [(20, 3700), (1000, 11_000)] {
            let mut left = configured(mode);
            left.extend([("BD", rate), ("GT", guard_ms), ("DH", 0x13A200)]);
            assert!(Node::boot(Api, Module::new(left)).ms_until_working() < limit_ms);
        }
    }
}

#[test]
fn each_setting_that_another_project_left_in_an_xbee_3_is_put_right_and_saved() {
    let mut wanted = configured(Api);
    wanted.insert("AO", 2);
    for stale in
        [("AO", 0), ("AO", 1), ("EE", 1), ("MM", 2), ("SM", 4), ("RO", 255), ("CE", 1), ("A1", 4)]
    {
        let mut left = wanted.clone();
        left.extend([stale]);
        let node = Node::boot(Api, Module::new(left));
        node.harness.advance(300);
        let module = node.module.state();
        assert_eq!((&module.active, &module.flash), (&wanted, &wanted), "{stale:?}");
    }
}

#[test]
fn a_module_that_has_no_ao_leaves_no_stray_bytes() {
    for left in [factory(), configured(Api)] {
        let node = Node::boot(Api, Module::new(left));
        node.ms_until_working();
        assert_eq!(tally(&node.harness, tally::STRAY), 0);
    }
}

#[test]
fn a_packet_in_an_xbee_3s_own_frame_is_received_with_no_signal_strength() {
    let node = Node::ready(Api);
    node.module.say(b"\x7E\x00\x0E\x90\x00\x13\xA2\x00\x40\xA1\xB2\xC3\x00\x02\x01Hi\xB0");
    node.harness.advance(10);
    assert_eq!(node.receive(), Some((b"Hi".into(), 2, 0)));
}

#[test]
fn a_channel_that_a_pro_module_refuses_is_named() {
    for channel in [11, 24, 25, 26] {
        let module = Module::new(factory());
        module.state().refuses = Some("CH");
        let node =
            Node::with_settings(tockade_abi::settings::Xbee { channel, ..settings(Api) }, module);
        node.harness.advance(60_000);
        let notice = format!("xbee: refuses channel {channel}; a PRO takes 12 to 23");
        assert_eq!(
            (node.harness.take_device_news(), node.module.state().flash_writes),
            (vec![notice], 0)
        );
    }
}

#[test]
fn a_module_left_in_command_mode_is_found_when_that_times_out() {
    let module = Module::new(configured(Transparent));
    module.strand_in_command_mode();
    assert!((1000..2500).contains(&Node::boot(Transparent, module).ms_until_working()));
}

#[test]
fn a_module_that_dies_is_reported_once_and_looked_for_until_it_is_back() {
    for mode in MODES {
        let node = Node::ready(mode);
        node.module.state().is_dead = true;
        node.harness.advance(600_000);
        assert_eq!(node.harness.take_device_news(), [SILENT]);
        assert_eq!(node.send(b"?"), Err(ErrorCode::Off));
        node.module.state().is_dead = false;
        assert!(node.ms_until_working() < 2500);
        assert_eq!(node.harness.take_device_news(), [WELL]);
    }
}

#[test]
fn a_module_that_refuses_a_setting_is_reported_once_and_never_saved() {
    let module = Module::new(factory());
    module.state().refuses = Some("CH");
    let node = Node::boot(Api, module);
    node.harness.advance(60_000);
    let notices = node.harness.take_device_news();
    assert_eq!(notices, ["xbee: refuses its settings; is it an 802.15.4 module?"]);
    assert_eq!((node.send(b"?"), node.module.state().flash_writes), (Err(ErrorCode::Off), 0));
}

#[test]
fn a_module_that_reports_a_reset_is_set_up_again_and_what_waited_is_counted() {
    let node = Node::ready(Api);
    while node.send(&[0; 100]).is_ok() {}
    node.module.state().active.insert("MY", 0);
    node.module.say(node.wire(Frame::ModemStatus(0)));
    node.harness.advance(5);
    let unsent = tally(&node.harness, tally::UNSENT) as usize;
    assert!(unsent > 0 && unsent + node.module.take_sent().len() == 4 * 109);
    assert!(node.ms_until_working() < 200);
}

#[test]
fn a_module_that_keeps_losing_its_settings_gets_them_back_but_is_written_once() {
    for (mode, is_air_busy) in MODES.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let node = Node::ready(mode);
        for _ in 0..3 {
            node.module.say(node.arrival(b"hello"));
            node.harness.advance(2000);
            node.module.brown_out_to(factory());
            for _ in 0..90 {
                if is_air_busy
                    && node.module.is_on_the_air()
                    && node.module.state().active == factory()
                {
                    node.module.say(b"noise");
                }
                node.harness.advance(100);
            }
            assert_eq!(node.module.state().active, configured(mode), "{mode:?}");
        }
        assert_eq!(node.module.state().flash_writes, 1);
        let forgetful = "xbee: had lost its settings or its baud rate; check its power";
        assert_eq!(node.harness.take_device_news(), [forgetful, WELL].repeat(3));
    }
}

#[test]
fn a_quiet_radio_is_checked_ever_less_often_and_a_busy_one_never() {
    for (is_busy, checks) in [(false, 7), (true, 0)] {
        let node = Node::ready(Transparent);
        for _ in 0..100 {
            node.module.say(if is_busy { "x" } else { "" });
            node.harness.advance(1000);
        }
        assert_eq!(node.module.state().knocks_answered, 1 + checks);
    }
}

#[test]
fn a_check_loses_nothing_in_either_direction() {
    for offset_ms in 0..80 {
        let node = Node::ready(Transparent);
        node.harness.advance(1830 + offset_ms);
        node.module.say(b"OKAY O");
        node.send(b"out").unwrap();
        node.harness.advance(200);
        assert_eq!(node.receive_all().concat(), b"OKAY O");
        assert_eq!(node.module.take_sent(), b"out");
    }
}

#[test]
fn an_apps_plus_signs_go_out_as_data_however_they_are_timed() {
    let (node, mut random) = (Node::ready(Transparent), random());
    let mut data = Vec::new();
    for _ in 0..5000 {
        let piece = ["+", "+", "+", "+", "++", "+++", "a+"][random.random_range(0..7)];
        node.send(piece.as_bytes()).unwrap();
        data.extend(piece.bytes());
        // Keeps away the checks, which do knock.
        node.module.say("x");
        node.harness.advance(random.random_range(0..50));
    }
    node.harness.advance(200);
    assert_eq!(node.module.state().knocks_answered, 1);
    assert_eq!(node.module.take_sent(), data);
}

#[test]
fn a_module_at_a_rate_that_is_never_tried_is_reported_for_its_rate() {
    for mode in MODES {
        let (node, mut slow) = (Node::ready(mode), configured(mode));
        slow.insert("BD", 2);
        node.module.brown_out_to(slow);
        for _ in 0..60 {
            node.module.say(node.arrival(b"hello"));
            node.harness.advance(500);
        }
        let garbled = "xbee: its bytes arrive garbled; set its baud rate to 9600";
        assert_eq!(node.harness.take_device_news(), [garbled]);
        node.module.brown_out_to(factory());
        node.ms_until_working();
        assert_eq!(node.harness.take_device_news(), [WELL]);
    }
}

#[test]
fn a_radio_that_only_sends_is_never_checked_in_play_and_loses_no_byte_to_a_check() {
    for (is_played, checks) in [(true, 0), (false, 3)] {
        let node = Node::sender(Transparent, Module::new(configured(Transparent)));
        node.harness.advance(300);
        let stream: Vec<u8> = (b'a'..=b'z').cycle().take(7000).collect();
        for (count, &byte) in stream.iter().enumerate() {
            if is_played && count % 600 == 0 {
                node.harness.context(|context| {
                    context.shared.inputs.note(tockade_exhibit::Control::Other, context.now())
                });
            }
            node.send(&[byte]).unwrap();
            node.harness.advance(5);
        }
        assert_eq!(node.module.state().knocks_answered, 1 + checks);
        assert_eq!((node.module.take_sent(), node.harness.take_device_news()), (stream, vec![]));
    }
}

#[test]
fn a_radio_that_only_sends_is_reported_when_it_dies() {
    let node = Node::sender(Transparent, Module::new(configured(Transparent)));
    node.harness.advance(300);
    node.module.state().is_dead = true;
    node.harness.advance(15_000);
    assert_eq!(node.harness.take_device_news(), [SILENT]);
    node.module.state().is_dead = false;
    node.ms_until_working();
    assert_eq!(node.harness.take_device_news(), [WELL]);
}
