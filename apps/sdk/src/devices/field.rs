//! What [`devices!`](crate::devices!) asks of the type of each field.

use core::{array, slice};

use tockade_platform::ErrorCode;
use tockade_platform::abi::need::{Kind, Need};

#[diagnostic::on_unimplemented(message = "`{Self}` is not one of `tockade_sdk::devices`")]
pub trait Device: Default {
    const KIND: Kind;
}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a device that a game can read")]
pub trait Sensed {
    /// Reads the device that has this number under its driver.
    fn sense(&mut self, number: u32) -> Result<(), ErrorCode>;

    fn note_press(&mut self, _at_ms: u32) {}

    /// The game has been told. What is held stays so, and nothing new has happened.
    fn sustain(&mut self) {}
}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a device that a game can set")]
pub trait Driven {
    fn drive(&self, port: &mut Port) -> Result<(), ErrorCode>;

    /// A demo has the lights, but moves nothing, makes no noise and takes no money.
    fn is_for_demos(&self) -> bool {
        false
    }
}

/// Where a declared device is on this board.
#[derive(Clone, Copy)]
pub struct Port {
    pub(super) kind: Kind,
    /// Under its driver.
    pub(super) number: u8,
    /// For the outputs that act only on a change: the steps for which a relay has been on, or the
    /// fare that has been paid.
    pub(super) level: u32,
}

impl Port {
    pub const UNOPENED: Self = Self { kind: Kind::Switch, number: 0, level: 0 };
}

/// One device, or a row of them.
pub trait Field {
    type Device: Device;
    const ROW_LEN: Option<usize>;

    fn at_rest() -> Self;
    fn devices(&self) -> &[Self::Device];
    fn devices_mut(&mut self) -> &mut [Self::Device];
}

impl<T: Device> Field for T {
    type Device = T;
    const ROW_LEN: Option<usize> = None;

    fn at_rest() -> Self {
        T::default()
    }

    fn devices(&self) -> &[T] {
        slice::from_ref(self)
    }

    fn devices_mut(&mut self) -> &mut [T] {
        slice::from_mut(self)
    }
}

impl<T: Device, const N: usize> Field for [T; N] {
    type Device = T;
    const ROW_LEN: Option<usize> = Some(N);

    fn at_rest() -> Self {
        array::from_fn(|_| T::default())
    }

    fn devices(&self) -> &[T] {
        self
    }

    fn devices_mut(&mut self) -> &mut [T] {
        self
    }
}

pub const fn need<F: Field>(name: &str) -> Need {
    Need::new(F::Device::KIND, name, F::ROW_LEN)
}

pub const fn device_count(needs: &[Need]) -> usize {
    match needs {
        [] => 0,
        [first, rest @ ..] => first.device_count() + device_count(rest),
    }
}

pub fn sensed(
    field: &mut impl Field<Device: Sensed + 'static>,
) -> impl Iterator<Item = &mut dyn Sensed> {
    field.devices_mut().iter_mut().map(|device| device as _)
}

pub fn driven(field: &impl Field<Device: Driven + 'static>) -> impl Iterator<Item = &dyn Driven> {
    field.devices().iter().map(|device| device as _)
}

macro_rules! kinds {
    ($($device:ty: $kind:ident,)*) => {$(
        impl $crate::devices::field::Device for $device {
            const KIND: tockade_platform::abi::need::Kind = tockade_platform::abi::need::Kind::$kind;
        }
    )*};
}
pub(super) use kinds;
