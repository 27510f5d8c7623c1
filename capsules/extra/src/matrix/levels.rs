//! From a pixel's colour to the planes in which each of its LEDs is lit.

use tockade_abi::settings::ColourOrder;

use super::canvas::Pixel;

/// The light for each channel value, out of 65535: the eye wants value to the power 2.2.
const GAMMA: [u16; 256] = {
    let mut table = [0; 256];
    let mut value = 0;
    while value < 256 {
        let x = value as f64 / 255.0;
        // No `powf` in a constant, so Newton's method finds the fifth root.
        let (mut root, mut step) = (1.0, 0);
        while step < 20 {
            root = (4.0 * root + x / (root * root * root * root)) / 5.0;
            step += 1;
        }
        table[value] = (x * x * root * 65535.0 + 0.5) as u16;
        value += 1;
    }
    table
};

/// The brightness that leaves levels as they are.
pub const FULL: u32 = 100 * 100;

/// Everything that decides how bright a channel value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Look {
    /// Up to [`FULL`]. It scales the levels and not the lit times, of which the shortest is
    /// already a single clock.
    pub brightness: u32,
    pub inverted: bool,
}

pub struct Levels {
    look: Look,
    /// Each channel value's level, with bit `k` moved to bit `4 * k`.
    spread: [u32; 256],
    /// The panel inputs that light red, green and blue.
    inputs: [u32; 3],
}

impl Levels {
    pub fn new(order: ColourOrder) -> Self {
        let inputs = match order {
            ColourOrder::Rgb => [0, 1, 2],
            ColourOrder::Rbg => [0, 2, 1],
            ColourOrder::Grb => [1, 0, 2],
            ColourOrder::Gbr => [2, 0, 1],
            ColourOrder::Brg => [1, 2, 0],
            ColourOrder::Bgr => [2, 1, 0],
        };
        Self { look: Look { brightness: 0, inverted: false }, spread: [0; 256], inputs }
    }

    pub fn set_look(&mut self, look: Look) {
        if core::mem::replace(&mut self.look, look) == look {
            return;
        }
        for (value, spread) in self.spread.iter_mut().enumerate() {
            let light = u32::from(GAMMA[if look.inverted { 255 - value } else { value }]);
            let level = (light * look.brightness / FULL * 255 + 65535 / 2) / 65535;
            *spread = (0..8).map(|plane| (level >> plane & 1) << (4 * plane)).sum();
        }
    }

    /// A nibble for each plane, whose three low bits are the panel's R, G and B inputs.
    #[inline(always)]
    pub fn planes(&self, [red, green, blue]: Pixel) -> u32 {
        let on_input =
            |value: u8, colour: usize| self.spread[usize::from(value)] << self.inputs[colour];
        on_input(red, 0) | on_input(green, 1) | on_input(blue, 2)
    }
}
