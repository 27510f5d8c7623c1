//! The devices that a game declares. The list follows its [label](crate::label).
//!
//! TABs depend on this layout, and on the numbers of the kinds.

use core::fmt;

use zerocopy::{Immutable, IntoBytes, KnownLayout, TryFromBytes};

use crate::Driver;

macro_rules! kinds {
    ($($kind:ident = $number:literal, $driver:ident, $names:expr;)*) => {
        /// What a game takes a device to be.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable)]
        #[repr(u8)]
        pub enum Kind { $($kind = $number),* }

        impl Kind {
            pub const fn driver(self) -> Driver {
                match self { $(Self::$kind => Driver::$driver),* }
            }

            /// Each `kind` in an exhibit's file that will do.
            pub const fn names(self) -> &'static [&'static str] {
                match self { $(Self::$kind => &$names),* }
            }
        }
    };
}

kinds! {
    Switch = 1, Button, ["button", "beam"];
    Encoder = 2, Encoder, ["encoder"];
    Analog = 3, Adc, ["analog"];
    LightSensor = 4, Sensors, ["light-sensor"];
    Slider = 5, Sensors, ["slider"];
    Output = 6, Gpio, ["output"];
    Pwm = 7, Pwm, ["pwm"];
    Servo = 8, Servo, ["servo"];
    Coin = 9, Coin, ["coin"];
    Strip = 10, Strip, ["ws2812"];
    Digits = 11, Digits, ["ht16k33"];
    Sign = 12, Screen, ["max7219"];
    Buzzer = 13, Buzzer, ["buzzer"];
}

impl Kind {
    /// A node has at most one such device, so that one will do whatever its name.
    pub const fn is_sole(self) -> bool {
        matches!(self, Self::Coin | Self::Strip | Self::Digits | Self::Sign | Self::Buzzer)
    }

    /// A game plays on without it, as it does without any other source of sound.
    pub const fn is_optional(self) -> bool {
        matches!(self, Self::Buzzer)
    }
}

/// One device, or a numbered row of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Need {
    pub kind: Kind,
    /// 0 for one device with this very name. Otherwise the name is followed by 1, 2 and so on.
    row_len: u8,
    /// In lower case, padded with zeros.
    name: [u8; Self::MAX_NAME_BYTES],
}

impl Need {
    /// As in an exhibit's file.
    pub const MAX_NAME_BYTES: usize = 32;

    /// # Panics
    /// If no exhibit's file could have such devices.
    pub const fn new(kind: Kind, name: &str, row_len: Option<usize>) -> Self {
        let row_len = match row_len {
            None => 0,
            Some(_) if kind.is_sole() => panic!("a node has only one device of this kind"),
            Some(len @ 1..=crate::manifest::MAX_DEVICES) => len as u8,
            Some(_) => panic!("a row has 1 to 64 devices"),
        };
        let digits = if row_len == 0 { 0 } else { row_len.ilog10() as usize + 1 };
        assert!(
            is_name(name.as_bytes()) && name.len() + digits <= Self::MAX_NAME_BYTES,
            "a device's name starts with a letter, and has up to 32 letters, digits, `-` and `_`"
        );
        let mut need = Self { kind, row_len, name: [0; _] };
        need.name.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
        need.name.make_ascii_lowercase();
        need
    }

    pub const fn device_count(&self) -> usize {
        if self.row_len == 0 { 1 } else { self.row_len as usize }
    }

    /// The name of each device.
    pub fn names(&self) -> impl Iterator<Item = DeviceName<'_>> {
        let len = self.name.iter().take_while(|&&byte| byte != 0).count();
        let stem = str::from_utf8(&self.name[..len]).unwrap_or_default();
        (self.row_len.min(1)..=self.row_len).map(move |number| DeviceName { stem, number })
    }
}

const fn is_name(name: &[u8]) -> bool {
    let [b'a'..=b'z' | b'A'..=b'Z', rest @ ..] = name else { return false };
    let mut rest = rest;
    while let [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_', after @ ..] = rest {
        rest = after;
    }
    rest.is_empty()
}

/// Such as `gate` or `lamp3`.
#[derive(Clone, Copy, Debug)]
pub struct DeviceName<'a> {
    stem: &'a str,
    number: u8,
}

impl fmt::Display for DeviceName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.stem)?;
        if self.number == 0 { Ok(()) } else { write!(f, "{}", self.number) }
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::string::{String, ToString};
    use std::vec::Vec;

    use super::*;

    fn names(need: Need) -> Vec<String> {
        need.names().map(|name| name.to_string()).collect()
    }

    #[test]
    fn a_row_is_numbered_from_one_and_a_single_device_is_not() {
        assert_eq!(names(Need::new(Kind::Servo, "Prize-Gate", None)), ["prize-gate"]);
        assert_eq!(names(Need::new(Kind::Output, "lamp", Some(1))), ["lamp1"]);
        assert_eq!(names(Need::new(Kind::Output, "lamp", Some(3))), ["lamp1", "lamp2", "lamp3"]);
    }

    #[test]
    fn devices_that_no_exhibit_could_have_are_refused() {
        let longest = "a".repeat(Need::MAX_NAME_BYTES);
        let is_refused = |kind, name: &str, row_len| {
            std::panic::catch_unwind(|| Need::new(kind, name, row_len)).is_err()
        };
        assert!(!is_refused(Kind::Servo, &longest, None));
        assert!(is_refused(Kind::Servo, &longest, Some(2)));
        assert!(["", "1st", "prize gate", "ñ"].iter().all(|it| is_refused(Kind::Servo, it, None)));
        assert!([0, 65].iter().all(|&len| is_refused(Kind::Switch, "button", Some(len))));
        assert!(is_refused(Kind::Strip, "strip", Some(2)));
    }
}
