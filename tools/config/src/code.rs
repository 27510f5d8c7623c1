//! Writes the Rust that connects a node's drivers to its pins.
//!
//! The code holds no names and no settings, so nodes that are wired alike share one kernel build.
//! It names every type by its path, from `capsules` or from `chip`.

use std::collections::BTreeSet;

use tockade_abi::panel::Panel;

use crate::{Console, Device, Node, Pin, kinds::Ethernet, nucleo};

/// The kernel's RAM that one device takes.
///
/// Capsules live on the kernel's stack, so `tockade check` limits the sum of a node's `bytes`. The
/// wiring asserts that the figure is enough, so a kernel does not compile if its capsule outgrows it.
pub(crate) struct Ram {
    pub bytes: usize,
    /// Constant expressions, each of which must be at most `bytes`.
    pub sizes: Vec<String>,
}

impl Ram {
    /// For a value of this type, and the reference to it in one of the wiring's lists.
    pub fn borrowed(bytes: usize, type_path: &str) -> Self {
        Self { bytes, sizes: vec![format!("size_of::<{type_path}>() + size_of::<&dyn Send>()")] }
    }

    /// Adds the canvas of a display, which the wiring keeps on the stack.
    pub fn with_canvas(self, panel: &Panel) -> Self {
        let canvas = 4 * panel.canvas_words();
        let sizes = self.sizes.iter().map(|size| format!("{size} + {canvas}")).collect();
        Self { bytes: self.bytes + canvas, sizes }
    }

    /// For a value that is moved into an array, and then into a capsule. Each move may leave a copy
    /// on the stack.
    pub fn moved(bytes: usize, type_path: &str) -> Self {
        Self { bytes, sizes: vec![format!("3 * size_of::<{type_path}>()")] }
    }
}

/// What the devices of a node add to the kernel's `run` function.
#[derive(Default)]
pub(crate) struct Code<'a> {
    /// All of the node's devices.
    pub devices: &'a [Device],
    /// Statements that set up hardware.
    pub drivers: Vec<String>,
    /// Statements that borrow those drivers, so they come after all of them.
    pub roles: Vec<String>,
    /// Variables, in the order that each system call driver numbers them.
    pub buttons: Vec<String>,
    pub analog_inputs: Vec<String>,
    /// Expressions for capsules beyond the standard ones.
    capsules: Vec<Capsule>,
}

enum Capsule {
    Alone(String),
    Shared { constructor: &'static str, borrows: bool, members: Vec<String> },
}

impl Code<'_> {
    /// Sets aside a display's canvas, and returns the argument that lends it.
    pub fn canvas(&mut self, panel: &Panel) -> &'static str {
        self.drivers.push(format!("let mut canvas = [0; {}];", panel.canvas_words()));
        "&mut canvas"
    }

    /// Adds a capsule that serves one device.
    pub fn capsule(&mut self, variable: String) {
        self.capsules.push(Capsule::Alone(variable));
    }

    /// Adds a capsule that `expression` makes, in a variable that is named after `kind`.
    pub fn device(&mut self, kind: &str, index: usize, expression: &str) {
        self.drivers.push(format!("let mut {kind}_{index} =\n    {expression};"));
        self.capsule(format!("{kind}_{index}"));
    }

    /// Adds a capsule that the board's method of this name makes.
    pub fn board_device(&mut self, method: &str, index: usize, arguments: &[String]) {
        self.device(method, index, &format!("board.{method}({})", arguments.join(", ")));
    }

    /// Adds a device to a capsule that serves all of its sort, made by `constructor(&[...])`.
    pub fn lend(&mut self, constructor: &'static str, variable: String) {
        self.member(constructor, true, variable);
    }

    /// The same, for a capsule that owns its devices and is made by `constructor([...])`.
    pub fn give(&mut self, constructor: &'static str, variable: String) {
        self.member(constructor, false, variable);
    }

    fn member(&mut self, constructor: &'static str, borrows: bool, variable: String) {
        for capsule in &mut self.capsules {
            if let Capsule::Shared { constructor: other, members, .. } = capsule
                && *other == constructor
            {
                return members.push(variable);
            }
        }
        self.capsules.push(Capsule::Shared { constructor, borrows, members: vec![variable] });
    }
}

/// The expression that moves a pin out of `Pins`.
pub(crate) fn take(pin: Pin) -> String {
    format!("pins.{pin}").to_lowercase()
}

/// The expression that reads a device's settings from flash.
pub(crate) fn stored(index: usize) -> String {
    format!("board.settings({index})")
}

pub(crate) fn references(variables: &[String]) -> String {
    let each: Vec<_> = variables.iter().map(|variable| format!("&{variable}")).collect();
    format!("&[{}]", each.join(", "))
}

impl Node {
    /// The source that the board's kernel binary includes.
    pub fn wiring_code(&self) -> String {
        let mut code = Code { devices: &self.devices, ..Code::default() };
        let mut checks = BTreeSet::new();
        for (index, device) in self.devices.iter().enumerate() {
            device.kind.part().code(index, &mut code);
            let Ram { mut bytes, sizes } = device.kind.part().ram();
            if self.network().is_some() && device.kind.part().resolution().is_some() {
                bytes += Ethernet::SCREEN_GRANT_BYTES;
            }
            checks.extend(sizes.iter().map(|size| format!("    assert!({size} <= {bytes});\n")));
        }
        let capsules = code.capsules.iter().map(|capsule| match capsule {
            Capsule::Alone(variable) => format!("&mut {variable}"),
            Capsule::Shared { constructor, borrows: true, members } => {
                format!("&mut {constructor}({})", references(members))
            }
            Capsule::Shared { constructor, borrows: false, members } => {
                format!("&mut {constructor}([{}])", members.join(", "))
            }
        });
        let capsules: String = capsules.map(|capsule| format!("        {capsule},\n")).collect();
        let run = format!(
            "board.run(\n    {},\n    {},\n    [\n{capsules}    ],\n)",
            references(&code.buttons),
            references(&code.analog_inputs),
        );

        let Console { tx, rx } = self.console;
        let start = format!(
            "let mut board = Board::start([{}, {}], [{}], {});",
            take(tx),
            take(rx),
            nucleo::LEDS.map(|(_, pin)| take(pin)).join(", "),
            take(nucleo::USER_BUTTON.1),
        );
        let statements = [&start].into_iter().chain(&code.drivers).chain(&code.roles).chain([&run]);
        let body: Vec<_> = statements.flat_map(|statement| statement.lines()).collect();
        format!(
            "// Written by `tockade` from an exhibit's file.\n\n\
             use {{crate::board::Board, tockade_capsules_extra as capsules, tockade_stm32f4 as chip}};\n\n\
             pub const DEVICE_CAPSULES: usize = {};\n\n\
             pub fn run(pins: chip::gpio::Pins) -> ! {{\n    {}\n}}\n\n\
             // Each device fits the RAM that `tockade check` allowed for it.\n\
             const _: () = {{\n{}}};\n",
            code.capsules.len(),
            body.join("\n    "),
            String::from_iter(checks),
        )
    }
}
