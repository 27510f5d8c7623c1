//! The seven-segment digits.

use crate::bus::{BRIGHTNESS, Backpack, Pad, Wire};

const BLANK: Option<[u8; 16]> = Some([0; 16]);
/// 12:34.
const SCORE: Option<[u8; 16]> = Some([0x06, 0, 0x5B, 0, 2, 0, 0x4F, 0, 0x66, 0, 0, 0, 0, 0, 0, 0]);

fn showing_a_score() -> Pad {
    let pad = Pad::new();
    pad.show([0x06, 0x5B, 0x4F, 0x66], true);
    pad.harness.advance(30);
    assert_eq!(pad.bus().backpack.lit(), SCORE);
    pad
}

#[test]
fn they_start_blank_at_the_exhibits_brightness() {
    let pad = Pad::new();
    pad.harness.advance(15);
    let backpack = &pad.bus().backpack;
    assert_eq!((backpack.lit(), backpack.brightness), (BLANK, BRIGHTNESS));
}

#[test]
fn they_go_blank_when_their_process_ends() {
    let pad = showing_a_score();
    pad.app.crash();
    pad.harness.advance(30);
    assert_eq!(pad.bus().backpack.lit(), BLANK);
}

#[test]
fn showing_the_same_again_costs_no_transfer() {
    let pad = showing_a_score();
    pad.bus().backpack.transfers = 0;
    for _ in 0..150 {
        pad.show([0x06, 0x5B, 0x4F, 0x66], true);
        pad.harness.advance(20);
    }
    assert_eq!(pad.bus().backpack.transfers, 3 * 4, "one refresh a second");
}

#[test]
fn the_last_of_a_flood_of_changes_is_shown() {
    let pad = showing_a_score();
    for count in (0..=200).rev() {
        pad.show([count; 4], false);
        pad.harness.advance(1);
    }
    pad.harness.advance(25);
    assert_eq!(pad.bus().backpack.lit(), BLANK);
    assert!(pad.bus().backpack.transfers < 60);
}

#[test]
fn they_light_again_within_a_second_of_a_brown_out() {
    let pad = showing_a_score();
    pad.bus().backpack = Backpack::default();
    pad.harness.advance(1000);
    assert_eq!(pad.bus().backpack.lit(), SCORE);
}

#[test]
fn what_was_shown_while_they_were_unplugged_appears_when_they_are_back() {
    let pad = Pad::new();
    pad.bus().backpack.wire = Wire::Unplugged;
    pad.harness.advance(3000);
    pad.show([0x06, 0x5B, 0x4F, 0x66], true);
    pad.harness.advance(3000);
    assert_eq!(pad.harness.troubles(), ["ht16k33: not answering"]);
    pad.bus().backpack = Backpack::default();
    pad.harness.advance(1010);
    assert_eq!(pad.bus().backpack.lit(), SCORE);
    assert_eq!(
        pad.harness.take_device_news(),
        ["ht16k33: not answering", "ht16k33: working again"]
    );
}
