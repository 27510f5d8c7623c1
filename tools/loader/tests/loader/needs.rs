//! An app is held against the devices and permissions in the board's own image.

use tockade_abi::{
    Span,
    canvas::USUAL,
    map::{APP_FLASH, FLASH},
    need::{Kind, Need},
};
use tockade_config::Exhibit;
use tockade_harness::Tbf;
use tockade_image::{Inventory, attributes, inventory};
use tockade_loader::Layout;

use crate::app;

/// A board with a gate, built when `smacman` declared no devices. Its inventory takes two reads.
fn board() -> Layout {
    let text = "[nodes.main]
        devices.panel = { kind = 'hub75', port = 'E', clock = 'PC6' }
        devices.gate = { kind = 'servo', pin = 'PD12' }
        apps.smacman = {}
        apps.scorer.drivers = ['screen', 'frames', 'alarm', 'session', 'servo']";
    let exhibit = Exhibit::parse("test", text).unwrap();
    let node = exhibit.main_node();
    let listed = [vec![b'\n'; 4050], Inventory::of(node, &node.manifest()).encode()].concat();
    let span = Span::new(inventory::FLASH.start, listed.len() as u32);
    let attributes = attributes::encode(0, node.display(), span, &node.reserved_ram());

    let mut image = vec![0xFF; (APP_FLASH.start - FLASH.start) as usize - attributes.len()];
    image[(span.start - FLASH.start) as usize..][..listed.len()].copy_from_slice(&listed);
    Layout::of_image(&[image, attributes].concat())
}

fn install(mut board: Layout, name: &str, servo: &str) -> Result<(), String> {
    let game = Tbf::new(name).in_slot(1).with_label(USUAL, &[Need::new(Kind::Servo, servo, None)]);
    board.place(&app([game])?).map(drop).map_err(|error| error.to_string())
}

#[test]
fn a_game_is_refused_with_the_remedy_unless_the_board_grants_it_all_that_it_declares() {
    assert_eq!(install(board(), "scorer", "gate"), Ok(()));
    for (name, servo, reason) in [
        ("scorer", "door", "needs `door`, of kind `servo`, which the node lacks; add `door = "),
        ("smacman", "gate", "needs the driver `servo` for `gate`, which it is not given"),
        ("guest", "gate", "which no guest may use; list it in the exhibit's file"),
    ] {
        let error = install(board(), name, servo).unwrap_err();
        assert!(error.contains(reason) && error.ends_with("start `tockade run` again"), "{error}");
    }
}

#[test]
fn a_board_that_is_too_old_to_list_its_devices_takes_any_game() {
    assert_eq!(install(Layout::of_image(&[]), "guest", "gate"), Ok(()));
}
