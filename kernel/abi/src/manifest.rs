//! The block of data in a node's image that holds its permissions and limits, so that nodes
//! which are wired alike share one kernel build. It is always written together with its kernel.

use zerocopy::little_endian::U64;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, KnownLayout, TryFromBytes};

use crate::DriverSet;
use crate::driver::GUEST_DRIVERS;
use crate::menu;
use crate::schedule::{Hours, TimeZone};
use crate::text::Wording;

pub const MAX_DEVICES: usize = 64;
/// The chip has four timers of four channels that can drive a servo.
pub const MAX_SERVOS: usize = 16;
pub const MAX_NAMED_APPS: usize = 16;
pub const MAX_APP_SETTINGS: usize = 8;
pub const DEFAULT_IDLE_S: u32 = 60;
const SETTINGS_BYTES: usize = 24;

#[derive(Clone, Debug, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Manifest {
    /// For any app that `apps` does not name.
    pub guest: StoredPolicy,
    /// Unused entries have an empty name.
    pub apps: [NamedPolicy; MAX_NAMED_APPS],
    /// How long a game may go with no input before it counts as abandoned, or 0 for ever.
    pub idle_s: u32,
    /// The app at this address, if there is one, comes before the others for the foreground.
    pub foreground_address: u32,
    /// 0 if apps may not be changed over the serial port.
    pub loading: u32,
    pub identity: Identity,
    pub hours: Hours,
    pub time_zone: TimeZone,
    /// The devices that apps can look up by name. Unused entries have an empty name.
    pub roles: [Role; MAX_DEVICES],
    /// The devices in the service menu, in its order. Unused entries have an empty name.
    pub menu: [menu::Item; menu::MAX_ITEMS],
    /// Numbers for the node's apps to look up by name. Unused entries have an empty name.
    pub app_settings: [AppSetting; MAX_APP_SETTINGS],
    pub wording: Wording,
    devices: [[u8; SETTINGS_BYTES]; MAX_DEVICES],
}

const _: () = assert!(size_of::<Manifest>() <= crate::map::MANIFEST_FLASH.len as usize);

impl Manifest {
    pub fn new(guest: Policy) -> Self {
        let guest = guest.into();
        Self {
            guest,
            apps: [NamedPolicy { name: Name::new(""), policy: guest }; MAX_NAMED_APPS],
            idle_s: DEFAULT_IDLE_S,
            foreground_address: 0,
            loading: 1,
            identity: FromZeros::new_zeroed(),
            hours: Hours::ALWAYS,
            time_zone: TimeZone::UTC,
            roles: FromZeros::new_zeroed(),
            menu: FromZeros::new_zeroed(),
            app_settings: FromZeros::new_zeroed(),
            wording: Wording::ENGLISH,
            devices: FromZeros::new_zeroed(),
        }
    }

    pub fn read(flash: &[u8]) -> Option<&Self> {
        Self::try_ref_from_prefix(flash).ok().map(|(manifest, _)| manifest)
    }

    pub fn policy(&self, app: &str) -> Policy {
        let named = self.apps.iter().find(|entry| !app.is_empty() && entry.name.as_str() == app);
        named.map_or(self.guest, |entry| entry.policy).into()
    }

    /// The [settings](crate::settings) of the node's `device`th device.
    pub fn settings<T: TryFromBytes>(&self, device: usize) -> Option<T> {
        T::try_read_from_prefix(self.devices.get(device)?).ok().map(|(settings, _)| settings)
    }

    /// # Panics
    /// If `device` is not below [`MAX_DEVICES`].
    pub fn set_settings<T: IntoBytes + Immutable>(&mut self, device: usize, settings: &T) {
        const { assert!(size_of::<T>() <= SETTINGS_BYTES) };
        self.devices[device][..size_of::<T>()].copy_from_slice(settings.as_bytes());
    }
}

#[derive(Clone, Copy, Debug, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct NamedPolicy {
    pub name: Name,
    pub policy: StoredPolicy,
}

/// Whose audits these are. The kernel only repeats it.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Identity {
    /// The exhibit's title.
    pub exhibit: Name,
    pub node: Name,
    /// The release, and the CRC-32 of the kernel's flash.
    pub firmware: Name,
}

/// What an app may use, and what follows when it faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    pub drivers: DriverSet,
    pub restart: Restart,
}

impl Default for Policy {
    fn default() -> Self {
        Self { drivers: GUEST_DRIVERS, restart: Restart::BackOff }
    }
}

/// A [`Policy`] as flash holds it.
#[derive(Clone, Copy, Debug, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct StoredPolicy {
    drivers: U64,
    pub restart: Restart,
}

impl From<Policy> for StoredPolicy {
    fn from(Policy { drivers, restart }: Policy) -> Self {
        Self { drivers: drivers.as_repr().into(), restart }
    }
}

impl From<StoredPolicy> for Policy {
    fn from(StoredPolicy { drivers, restart }: StoredPolicy) -> Self {
        Self { drivers: DriverSet::from_repr_truncated(drivers.get()), restart }
    }
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Role {
    pub name: Name,
    /// A [`Driver`](crate::Driver)'s number.
    pub driver: u32,
    /// The device's number under that driver.
    pub index: u32,
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct AppSetting {
    /// Its app's place in [`Manifest::apps`].
    pub app: u32,
    pub name: Name,
    pub value: u32,
}

/// What follows a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(u32)]
pub enum Restart {
    /// At once, but after a growing pause if the app keeps failing as soon as it starts.
    BackOff,
    Always,
    Never,
}

/// An app's name: UTF-8, padded with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(transparent)]
pub struct Name([u8; Name::MAX_BYTES]);

impl Name {
    /// The most that `elf2tab` fits in the usual 128-byte header.
    pub const MAX_BYTES: usize = 48;

    pub const EMPTY: Self = Self([0; _]);

    /// A longer name is cut short.
    pub fn new(name: &str) -> Self {
        let len = name.floor_char_boundary(Self::MAX_BYTES);
        let mut bytes = [0; Self::MAX_BYTES];
        bytes[..len].copy_from_slice(&name.as_bytes()[..len]);
        Self(bytes)
    }

    pub fn as_str(&self) -> &str {
        let text = self.0.split(|&byte| byte == 0).next().unwrap_or_default();
        str::from_utf8(text).unwrap_or_default()
    }
}
