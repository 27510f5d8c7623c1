//! Writes the Rust that connects a node's drivers to its pins.
//!
//! It holds no names and no settings, so nodes that are wired alike share one kernel build.

use crate::{Device, Node, Pin};

/// What the devices of a node add to the kernel's `run` function.
#[derive(Default)]
pub(crate) struct Code<'a> {
    /// All of the node's.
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
    /// Adds a capsule that serves one device.
    pub fn capsule(&mut self, variable: String) {
        self.capsules.push(Capsule::Alone(variable));
    }

    /// Adds one that the board's method of this name makes whole, in a call that fits a line.
    pub fn device(&mut self, method: &str, index: usize, arguments: &[String]) {
        let (variable, arguments) = (format!("{method}_{index}"), arguments.join(", "));
        self.drivers.push(format!("let mut {variable} = board.{method}({arguments});"));
        self.capsule(variable);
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
        for (index, device) in self.devices.iter().enumerate() {
            device.kind.part().code(index, &mut code);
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

        let statements = code.drivers.iter().chain(&code.roles).chain([&run]);
        let body: Vec<_> = statements.flat_map(|statement| statement.lines()).collect();
        let parameters = match code.drivers.as_slice() {
            [] => "board: Board, _pins: Pins",
            _ => "mut board: Board, pins: Pins",
        };
        format!(
            "// Written by `tockade` from an exhibit's file.\n\n\
             pub const DEVICE_CAPSULES: usize = {};\n\n\
             {}\n\
             #[inline(always)]\n\
             fn run({parameters}) -> ! {{\n    {}\n}}\n",
            code.capsules.len(),
            self.console.code(),
            body.join("\n    ")
        )
    }
}
