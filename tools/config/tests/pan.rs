//! Exhibits do not hear each other by default.

#[allow(dead_code, reason = "the other tests use the rest")]
mod common;

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tockade_config::{Exhibit, Node};

const RADIO: &str = "nodes.main.devices.xbee = { kind = 'xbee', tx = 'PD5', rx = 'PD6' }";

fn pans(exhibit: &Exhibit) -> BTreeSet<u16> {
    exhibit.nodes.iter().filter_map(Node::radio).map(|radio| radio.pan_id).collect()
}

fn pan(file: &str, top: &str) -> u16 {
    let exhibit = Exhibit::parse(file, &format!("{top}\n{RADIO}")).unwrap();
    exhibit.nodes[0].radio().unwrap().pan_id
}

fn with_pan_id() -> String {
    RADIO.replace(" }", ", pan_id = 0x3332 }")
}

/// Flashed boards have these, so a release that changed one would strand a replacement node.
#[test]
fn each_built_in_exhibits_nodes_share_a_pan_of_their_own_for_ever() {
    for (name, pan) in [("bubble-trouble", 0xFB67), ("smacman", 0x8036), ("helm", 0xCB2B)] {
        assert_eq!(pans(&Exhibit::load(name).unwrap()), [pan].into(), "{name}");
    }
}

#[test]
fn the_pan_follows_the_title_or_else_the_files_name() {
    let titled = pan("one", "title = 'Great Hall'");
    assert_eq!(titled, pan("two", "title = ' great  HALL'\ncopy = 1\nidle_s = 5"));
    assert_ne!(titled, pan("one", "title = 'Foyer'"));
    assert_ne!(pan("one", ""), pan("two", ""));
}

#[test]
fn a_radios_own_pan_id_is_kept() {
    assert_eq!(pans(&Exhibit::parse("test", &with_pan_id()).unwrap()), [0x3332].into());
}

#[test]
fn a_copy_that_would_still_hear_the_first_is_refused() {
    assert_eq!(
        common::mistakes(&format!("copy = 2\n{}", with_pan_id())),
        ["1:2 | `copy` changes nothing, since every radio has a `pan_id` | \
          take the `pan_id` keys out, or give this copy other values of them"]
    );
}

#[test]
fn the_wiring_sheet_gives_the_channel_and_the_pan() {
    let sheet = Exhibit::load("smacman").unwrap().wiring_sheet();
    assert_eq!(sheet.matches("The radio is on channel 12, with PAN 0x8036.").count(), 2);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn copies_differ_and_none_has_a_factory_default_or_the_broadcast_pan(
        title in "[ -&(-~]{0,20}",
        copies in prop::collection::btree_set(1..=1000, 2),
    ) {
        let copy = |copy| pan("test", &format!("title = '{title}'\ncopy = {copy}"));
        let pans: BTreeSet<_> = copies.iter().map(copy).collect();
        prop_assert_eq!(pans.len(), 2);
        prop_assert!(pans.iter().all(|pan| (0x8000..0xFFFE).contains(pan)));
    }
}
