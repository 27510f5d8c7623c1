//! The kernel's RAM that each kind of device takes, in bytes.
//!
//! A node's capsules live on the kernel's stack. `tockade check` holds the sum of these to
//! [`BUDGET`], and the board asserts as it is compiled that no capsule is bigger than its figure.

/// The part of the kernel's stack that is set aside for devices.
pub const BUDGET: usize = 11 * 1024 + 256;

pub const XBEE: usize = 3712;
pub const HUB75: usize = 2688;
pub const NT35510: usize = 1536;
pub const MAX7219: usize = 1152;
pub const WS2812: usize = 1088;
pub const SD_CARD: usize = 768;
pub const NES_PAD: usize = 576;
pub const SERVO: usize = 240;
/// A `buzzer`, `ht16k33`, `ibutton`, `mma8452q`, `mp3`, `serial` or `vs1053`.
pub const SMALL_CAPSULE: usize = 224;
/// A `gamepad` or a `radio-pad`.
pub const PLAYER: usize = 208;
/// A `light-sensor` or a `slider`.
pub const SENSOR: usize = 192;
pub const PWM: usize = 160;
/// A `button` or a `beam`.
pub const BUTTON: usize = 80;
/// An `analog`, an `output` or an `i2c`.
pub const PIN: usize = 16;
