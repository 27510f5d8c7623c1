//! The four keys and the joypad, or two pads in their place.

use tockade_sdk::{Button, Control, Input, Pad, Switches};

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
    let (b, select) = (upper.pressed(Button::B), upper.pressed(Button::Select));
    let joypad = bits([
        (joypad::A, upper.pressed(Button::A)),
        (if is_joypad(upper) { joypad::B } else { joypad::SELECT }, b),
        (joypad::SELECT, select),
        (joypad::START, upper.pressed(Button::Start)),
        (joypad::UP, vertical(upper, in_play) < 0),
        (joypad::DOWN, vertical(upper, in_play) > 0),
        (joypad::LEFT, upper.dx() < 0),
        (joypad::RIGHT, upper.dx() > 0),
    ]);
    Controls { keys: keys | own_keys(input.switches, in_play), joypad, byte: input.key }
}

/// Against the CPU, the lower paddle belongs to `player`, whichever pad that is. Beside the four
/// keys, the joypad only ever works the upper one.
pub fn for_one_player(mut input: Input, player: Pad) -> Input {
    let [lower, upper] = input.pads;
    if lower.is_fitted() || !is_joypad(upper) {
        input.pads = [player, Pad::default()];
    }
    input
}

/// Only steering needs to know of a held key. One that was pressed for the high scores, and is
/// still down when the game comes back, must not count again.
fn own_keys(Switches { held, pressed }: Switches, in_play: bool) -> u8 {
    pressed | if in_play { held & (keys::KEY0 | keys::KEY2) } else { 0 }
}

/// Whether a pad has to work the menus by left and right.
pub fn lacks_up_and_down(pad: Pad) -> bool {
    pad.is_fitted() && !pad.has(Control::Y)
}

/// An NES joypad, and not a stick with buttons in its place.
fn is_joypad(pad: Pad) -> bool {
    pad.has(Control::Select)
}

fn vertical(pad: Pad, in_play: bool) -> i32 {
    match in_play {
        // The boost cannot be taken back, so a stick that strays upward in a dash is no boost.
        true if pad.dx() != 0 && !is_joypad(pad) => 0,
        false if lacks_up_and_down(pad) => pad.dx(),
        _ => pad.dy(),
    }
}

fn bits<const N: usize>(bits: [(u8, bool); N]) -> u8 {
    bits.into_iter().filter(|&(_, set)| set).fold(0, |byte, (bit, _)| byte | bit)
}
