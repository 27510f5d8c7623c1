//! Writes the wiring sheet, in Markdown, for the person who solders.

use std::fmt::{self, Write};

use crate::{Exhibit, Node, Pin, nucleo};

const WIDTH: usize = 96;

/// What the devices of a node add to its sheet.
#[derive(Default)]
pub(crate) struct Sheet {
    wires: Vec<[String; 5]>,
    parts: Vec<(u32, String)>,
    notes: Vec<String>,
    supply_amps: u32,
}

impl Sheet {
    pub fn wire(&mut self, device: &str, signal: &str, pin: Pin, to: &str) {
        let socket = match nucleo::socket(pin) {
            Some((socket, position)) => format!("{socket}-{position}"),
            None => "morpho".to_owned(),
        };
        self.wires.push([device.into(), signal.into(), pin.to_string(), socket, to.into()]);
    }

    pub fn part(&mut self, count: u32, part: &str) {
        match self.parts.iter_mut().find(|(_, other)| other == part) {
            Some((total, _)) => *total += count,
            None => self.parts.push((count, part.to_owned())),
        }
    }

    /// Advice that is printed once, however many devices give it.
    pub fn note(&mut self, note: &str) {
        if !self.notes.iter().any(|other| other == note) {
            self.notes.push(note.to_owned());
        }
    }

    /// The most that a device draws from the 5 V supply.
    pub fn draws(&mut self, amps: u32) {
        self.supply_amps += amps;
    }

    fn of(node: &Node) -> Self {
        let mut sheet = Self::default();
        sheet.part(1, "Nucleo-F429ZI, powered through the ST-LINK's USB port");
        for device in &node.devices {
            device.kind.part().sheet(&device.name, &mut sheet);
        }
        if sheet.supply_amps > 0 {
            sheet.part(1, &format!("5 V supply, {} A or more", sheet.supply_amps));
            sheet.note("Join the 5 V supply's ground to the Nucleo's, but not its 5 V.");
        }
        if sheet.wires.iter().any(|[.., socket, _]| socket == "morpho") {
            sheet.note("Pins marked morpho are only on CN11 or CN12, which come with no headers.");
        }
        sheet
    }
}

impl fmt::Display for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.wires.is_empty() {
            table(f, ["Device", "Signal", "Pin", "Socket", "Goes to"], &self.wires)?;
        }
        let parts = self.parts.iter().map(|(count, part)| [count.to_string(), part.clone()]);
        table(f, ["Count", "Part"], &parts.collect::<Vec<_>>())?;
        if !self.notes.is_empty() {
            writeln!(f)?;
        }
        let bullet = textwrap::Options::new(WIDTH).initial_indent("- ").subsequent_indent("  ");
        self.notes.iter().try_for_each(|note| writeln!(f, "{}", textwrap::fill(note, &bullet)))
    }
}

fn table<const N: usize>(
    out: &mut impl Write,
    heads: [&str; N],
    rows: &[[String; N]],
) -> fmt::Result {
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].len()).fold(heads[column].len(), usize::max)
    });
    writeln!(out)?;
    for row in [heads.map(String::from), widths.map(|width| "-".repeat(width))].iter().chain(rows) {
        for (cell, width) in row.iter().zip(widths) {
            write!(out, "| {cell:width$} ")?;
        }
        writeln!(out, "|")?;
    }
    Ok(())
}

impl Exhibit {
    /// Every node's wires and parts, with advice on putting them together.
    pub fn wiring_sheet(&self) -> String {
        let nodes = self
            .nodes
            .iter()
            .map(|node| format!("# {}: node {}\n{}", self.title, node.name, Sheet::of(node)));
        nodes.collect::<Vec<_>>().join("\n")
    }
}
