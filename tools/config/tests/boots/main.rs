//! Whatever passes `tockade check` boots.
//!
//! The capsules that a node's generated wiring lists are made by the board's own constructors, from
//! the node's manifest and the chip's amount of DMA RAM, and run under the real kernel. Flash, RAM
//! and stack can be measured only on the image, by the `fullest` scenario and by `make soak`.

// The board's constructors name these two crates, and `chip` stands in for both.
extern crate self as cortex_m;
extern crate self as tockade_stm32f4;

mod board;
mod chip;
mod generate;
mod hours;
mod wiring;

use std::collections::BTreeSet;

use tockade_abi::Driver;
use tockade_abi::driver::EXISTS;
use tockade_abi::manifest::MAX_DEVICES;
use tockade_abi::map::DEVICE_STACK_BYTES;
use tockade_abi::menu::{Call, Method};
use tockade_config::{Exhibit, Kind, Node};

use self::board::Board;
use self::chip::*;

/// Boots the exhibit's one node, and gives that node.
fn assert_boots(text: &str) -> Node {
    println!("{text}");
    let node = Exhibit::parse("generated", text).unwrap().nodes.remove(0);
    let code = node.wiring_code();
    let pins: Vec<_> = wiring::pins(&code).collect();
    assert_eq!(BTreeSet::from_iter(&pins).len(), pins.len(), "a pin is moved twice:\n{code}");

    let mut board = Board::new(node.manifest());
    let devices = wiring::connect(&code, &node, &mut board);
    let harness = board.boot(devices);
    let app = harness.app("app");
    harness.advance(50);
    for role in node.manifest().roles.iter().filter(|role| !role.name.as_str().is_empty()) {
        let driver = Driver::from_number(role.driver).unwrap();
        assert!(app.command(driver, EXISTS, 0, 0).is_ok(), "{driver:?}");
    }
    for item in node.manifest().menu.iter().filter(|item| item.method == Method::Commands) {
        let driver = Driver::from_number(item.role.driver).unwrap();
        for &Call(number, first, second) in item.steps().iter().chain([&item.rest]) {
            assert!(app.command(driver, number, first, second).is_ok(), "{item:?}");
        }
    }
    assert_eq!(app.status().faults, 0);
    node
}

fn count(node: &Node, kinds: &[&str]) -> usize {
    node.devices.iter().filter(|device| kinds.contains(&device.kind.name())).count()
}

#[test]
fn the_fullest_nodes_boot() {
    for text in generate::fullest() {
        let node = assert_boots(&text);
        let ram_bytes: usize = node.devices.iter().map(|device| device.kind.ram_bytes()).sum();
        let button = node.devices.iter().find(|device| device.kind.name() == "button").unwrap();
        assert!(DEVICE_STACK_BYTES - ram_bytes < button.kind.ram_bytes());
    }
}

#[test]
fn a_node_with_most_kinds_and_two_joypads_boots() {
    let (most, _) = include_str!("../every-kind.toml").split_once("[nodes.matrix").unwrap();
    assert_boots(&format!(
        "{most}joy1 = {{ kind = 'nes-pad', latch = 'PG0', clock = 'PG1', data = 'PG2' }}
        joy2 = {{ kind = 'nes-pad', latch = 'PF1', clock = 'PF2', data = 'PG3' }}"
    ));
}

#[test]
fn every_generated_exhibit_boots() {
    let nodes: Vec<_> = (0..48).map(|seed| assert_boots(&generate::exhibit(seed))).collect();

    // The generator must reach the limits, or this test shows nothing.
    let kinds = nodes.iter().flat_map(|node| &node.devices).map(|device| device.kind.name());
    assert_eq!(kinds.collect::<BTreeSet<_>>(), Kind::names().collect());
    let most = |kinds: &[&str]| nodes.iter().map(|node| count(node, kinds)).max().unwrap();
    assert_eq!(most(&Kind::names().collect::<Vec<_>>()), MAX_DEVICES);
    assert_eq!(most(&["xbee", "mp3", "ibutton", "serial"]), 4);
    assert!(most(&["nes-pad"]) > 8);
}
