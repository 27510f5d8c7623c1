//! Each kind of device's settings, as they are stored in the [manifest](crate::manifest).

use zerocopy::{Immutable, IntoBytes, KnownLayout, TryFromBytes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Button {
    /// How long the contact is ignored after a change.
    pub debounce_ms: u8,
    /// False for a switch to ground with a pull-up; true for one to 3.3 V with a pull-down.
    pub active_high: bool,
    /// It is masked once it has been held this long. With 0 it never is, for a switch or a sensor.
    pub stuck_s: u8,
}

impl Default for Button {
    fn default() -> Self {
        Self { debounce_ms: 10, active_high: false, stuck_s: 30 }
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout,
)]
#[repr(C)]
pub struct Gamepad {
    /// For a stick whose voltage rises to the left.
    pub invert_x: bool,
    /// For a stick whose voltage rises upwards.
    pub invert_y: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Encoder {
    /// The speed at which the encoder, as a gamepad's axis, is right over. At least 1.
    pub full_counts_per_s: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Coin {
    /// At least 1.
    pub pulses_per_credit: u8,
    /// True for an output that is normally closed, and opens for each pulse.
    pub active_high: bool,
}

/// What the kernel sets an XBee to at every boot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Xbee {
    /// 9600, 19200, 38400 or 57600.
    pub baud: u32,
    pub pan_id: u16,
    pub address: u16,
    /// Where a transparent radio's bytes go.
    pub destination: u16,
    /// 11 to 26.
    pub channel: u8,
    pub mode: XbeeMode,
}

/// The value is the module's AP parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(u8)]
pub enum XbeeMode {
    Transparent = 0,
    Api = 1,
    EscapedApi = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Mp3 {
    /// The loudest that an app can ask for, 0 to 30.
    pub volume: u8,
    pub module: Mp3Module,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(u8)]
pub enum Mp3Module {
    Yx5300,
    DfPlayer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Mma8452q {
    pub address: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Ht16k33 {
    pub address: u8,
    /// 0 to 15, of which 0 is still lit.
    pub brightness: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Servo {
    pub min_us: u16,
    pub max_us: u16,
    /// Where it is at boot, and goes when its process ends.
    pub park_us: u16,
    /// The most that its pulse width changes in a second. At least 50.
    pub top_speed_us_per_s: u16,
    /// Its pulses stop when it has been still for this long, or never if 0.
    pub rest_ms: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Pwm {
    /// What an app's full duty really gives, 1 to 100.
    pub max_duty_percent: u8,
    /// It stops unless it is set again within this time, so a hung app leaves no motor running. 0
    /// is never.
    pub timeout_s: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Output {
    pub active_high: bool,
    /// It goes off after this many [ticks](Self::TICK_MS), whatever its app says. 0 is never.
    pub max_on_ticks: u8,
}

impl Output {
    pub const TICK_MS: u32 = 20;

    pub const fn unlimited(active_high: bool) -> Self {
        Self { active_high, max_on_ticks: 0 }
    }
}

/// In 12-bit counts above the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct LightSensor {
    pub lit_above: u16,
    pub dark_below: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Slider {
    /// How many 12-bit counts it must move by, except to reach either end.
    pub dead_band: u16,
}

/// A row of FC-16 modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Max7219 {
    /// From 1 to [`MAX_MODULES`](Self::MAX_MODULES).
    pub modules: u8,
    /// 0 to 15, of which 0 is still lit.
    pub brightness: u8,
}

impl Max7219 {
    pub const MAX_MODULES: u8 = 8;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Ws2812 {
    /// From 1 to [`MAX_LEDS`](Self::MAX_LEDS).
    pub leds: u16,
    /// Reckoned at 1 mA for each LED, and 20 mA for each colour at full.
    pub limit_ma: u16,
}

impl Ws2812 {
    pub const MAX_LEDS: u16 = 300;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Serial {
    /// 2400 to 115200.
    pub baud: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Vs1053 {
    /// The loudest that an app can ask for, 0 to 100. Each step below 100 is half a decibel, and 0
    /// is silent.
    pub volume: u8,
}
