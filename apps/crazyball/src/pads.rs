//! Two pads in place of the four keys and the joypad.

use tockade_sdk::{Button, Control, Input, Pad};

use crate::rules::{Controls, joypad, keys};

/// The keys have one job in a menu and another in play. A stick with buttons needs no such thrift:
/// pushing it right must not confirm, nor pushing it down pause.
pub fn controls(input: &Input, in_play: bool) -> Controls {
    let [lower, upper] = input.pads;
    let keys = bits(if in_play {
        [
            (keys::KEY0, lower.dx() > 0),
            (keys::KEY2, lower.dx() < 0),
            (keys::KEY_UP, lower.pressed(Button::B) || vertical(lower, in_play) < 0),
            (keys::KEY1, lower.pressed(Button::Start)),
        ]
    } else {
        [
            (keys::KEY0, lower.pressed(Button::A)),
            (keys::KEY0, lower.pressed(Button::Start)),
            (keys::KEY_UP, vertical(lower, in_play) < 0),
            (keys::KEY1, vertical(lower, in_play) > 0),
        ]
    });
    let joypad = bits([
        (joypad::A, upper.pressed(Button::A)),
        (joypad::SELECT, upper.pressed(Button::B)),
        (joypad::START, upper.pressed(Button::Start)),
        (joypad::UP, vertical(upper, in_play) < 0),
        (joypad::DOWN, vertical(upper, in_play) > 0),
        (joypad::LEFT, upper.dx() < 0),
        (joypad::RIGHT, upper.dx() > 0),
    ]);
    Controls { keys, joypad, byte: input.key }
}

/// Whether a pad has to work the menus by left and right.
pub fn lacks_up_and_down(pad: Pad) -> bool {
    pad.is_fitted() && !pad.has(Control::Y)
}

fn vertical(pad: Pad, in_play: bool) -> i32 {
    match in_play {
        // The boost cannot be taken back, so a dash to one side that strays upward is no boost.
        true if pad.dx() != 0 => 0,
        false if lacks_up_and_down(pad) => pad.dx(),
        _ => pad.dy(),
    }
}

fn bits<const N: usize>(bits: [(u8, bool); N]) -> u8 {
    bits.into_iter().filter(|&(_, set)| set).fold(0, |byte, (bit, _)| byte | bit)
}
