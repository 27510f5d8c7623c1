//! The buttons, lamps, servos and other devices that a game [declares](crate::devices!).

pub(crate) mod field;
mod inputs;
mod outputs;
mod rig;

use tockade_platform::abi::need::Need;

use self::field::{Driven, Port, Sensed};
pub use self::inputs::{Analog, CoinSlot, Encoder, LightSensor, Slider, Switch, Travel};
pub use self::outputs::{Baselines, Buzzer, Digits, Fare, Lamp, Motor, Relay, Servo, Sign, Strip};
pub(crate) use self::rig::Rig;

/// Declares the devices that a game needs, as one struct that it reads and one that it sets.
///
/// A field stands for the device of the same name in the exhibit's file, or for the one named after
/// `=`. An array stands for a numbered row: `lamp1`, `lamp2` and so on. Both structs are public and
/// start at rest. The first also gets `now_ms`, the board's clock, which wraps after 49 days.
///
/// ```
/// use tockade_sdk::devices::{Lamp, Servo, Switch};
/// use tockade_sdk::{Game, Input, NoDisplay, Random};
///
/// tockade_sdk::devices! {
///     struct Inputs { bell: Switch }
///     struct Outputs { lamps: [Lamp; 2] = "lamp", door: Servo }
/// }
///
/// struct Porch { is_open: bool }
///
/// impl Game<NoDisplay, Inputs> for Porch {
///     fn new(_: Random) -> Self {
///         Self { is_open: false }
///     }
///
///     fn update(&mut self, input: &Input<Inputs>) {
///         self.is_open ^= input.devices.bell.pressed();
///     }
///
///     fn set_outputs(&self, outputs: &mut Outputs) {
///         if self.is_open {
///             outputs.lamps = [Lamp::On; 2];
///             outputs.door = Servo::Degrees(180);
///         }
///     }
/// }
///
/// let mut game = Porch::new(Random::new(0));
/// game.update(&Inputs { bell: Switch::pressed_at(0), ..Inputs::default() }.into());
/// assert_eq!(game.outputs().door, Servo::Degrees(180));
/// ```
///
/// A device that can only be set does not compile among the inputs, nor the other way round.
///
/// ```compile_fail,E0277
/// tockade_sdk::devices! {
///     struct Inputs { lamp: tockade_sdk::devices::Lamp }
///     struct Outputs {}
/// }
/// ```
#[macro_export]
macro_rules! devices {
    (
        $(#[$inputs_doc:meta])*
        struct $Inputs:ident {
            $($(#[$input_doc:meta])* $input:ident: $Input:ty $(= $input_name:literal)?),* $(,)?
        }
        $(#[$outputs_doc:meta])*
        struct $Outputs:ident {
            $($(#[$output_doc:meta])* $output:ident: $Output:ty $(= $output_name:literal)?),* $(,)?
        }
    ) => {
        $(#[$inputs_doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $Inputs {
            /// The board's clock when the devices were read. Presses are timed by it.
            pub now_ms: u32,
            $($(#[$input_doc])* pub $input: $Input,)*
        }

        $(#[$outputs_doc])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $Outputs {
            $($(#[$output_doc])* pub $output: $Output,)*
        }

        const _: () = {
            // Items are not hygienic: this name must not hide the game's.
            use $crate::macro_support as __support;

            impl Default for $Inputs {
                fn default() -> Self {
                    Self { now_ms: 0, $($input: __support::Field::at_rest()),* }
                }
            }

            impl Default for $Outputs {
                fn default() -> Self {
                    Self { $($output: __support::Field::at_rest()),* }
                }
            }

            impl $crate::Devices for $Inputs {
                type Outputs = $Outputs;
                type Ports =
                    [__support::Port; __support::device_count(<$Inputs as $crate::Devices>::NEEDS)];
                const PORTS: Self::Ports = [__support::Port::UNOPENED; _];
                const NEEDS: &[__support::Need] = &[
                    $(__support::need::<$Input>([$($input_name,)? stringify!($input)][0]),)*
                    $(__support::need::<$Output>([$($output_name,)? stringify!($output)][0]),)*
                ];

                fn set_clock(&mut self, now_ms: u32) {
                    self.now_ms = now_ms;
                }

                fn inputs(&mut self) -> impl Iterator<Item = &mut dyn __support::Sensed> {
                    ::core::iter::empty()$(.chain(__support::sensed(&mut self.$input)))*
                }

                fn outputs(_all: &$Outputs) -> impl Iterator<Item = &dyn __support::Driven> {
                    ::core::iter::empty()$(.chain(__support::driven(&_all.$output)))*
                }
            }
        };
    };
}

/// What a game reads of its devices. [`devices!`](crate::devices!) implements this, and `()` is
/// for a game that has none.
pub trait Devices: Copy + Default + 'static {
    /// What the game sets.
    type Outputs: Default;

    #[doc(hidden)]
    type Ports: AsMut<[Port]>;
    /// One for each device of `NEEDS`.
    #[doc(hidden)]
    const PORTS: Self::Ports;
    /// The inputs, and then the outputs.
    #[doc(hidden)]
    const NEEDS: &[Need];

    #[doc(hidden)]
    fn set_clock(&mut self, now_ms: u32);
    #[doc(hidden)]
    fn inputs(&mut self) -> impl Iterator<Item = &mut dyn Sensed>;
    #[doc(hidden)]
    fn outputs(all: &Self::Outputs) -> impl Iterator<Item = &dyn Driven>;
}

impl Devices for () {
    type Outputs = ();
    type Ports = [Port; 0];
    const PORTS: Self::Ports = [];
    const NEEDS: &[Need] = &[];

    fn set_clock(&mut self, _: u32) {}

    fn inputs(&mut self) -> impl Iterator<Item = &mut dyn Sensed> {
        core::iter::empty()
    }

    fn outputs((): &()) -> impl Iterator<Item = &dyn Driven> {
        core::iter::empty()
    }
}
