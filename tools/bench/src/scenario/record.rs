//! Writes down live actions as a scenario that replays them exactly, with no other file.

use std::time::Duration;

use tockade_config::{Exhibit, nucleo};

use super::{MAX_STEPS, MAX_TIME, Patch, Saved};
use crate::node::MAX_BACKLOG_BYTES;
use crate::trace::spaced_hex;
use crate::values::{millis, quoted};
use crate::{Action, Air, Bench, Error};

/// Under the size of file that can be read back.
const MAX_FILE_BYTES: usize = 15 << 20;

const ABOUT_SAVED: &str = "
# The rest is what the run began from. To play the steps on a fresh build instead, delete it, and
# give the path of any exhibit's file in `exhibit` and of any guest's folder in `apps`.
";

pub struct Recorder {
    main: String,
    /// The scenario up to the end of its last step.
    head: String,
    /// What follows `until_ms`.
    tail: String,
    until: Duration,
    steps: usize,
    bytes: usize,
    full: bool,
}

impl Recorder {
    /// Begins a recording of a bench that has not run yet.
    pub fn new(exhibit: &Exhibit, bench: &mut Bench) -> Result<Self, Error> {
        let mut flash = Vec::new();
        for node in &exhibit.nodes {
            flash.push(Patch::whole(&node.name, bench.flash(&node.name)?));
        }
        Ok(Self::starting_from(&Saved {
            exhibit: exhibit.clone(),
            flash,
            cards: bench.cards().clone(),
        }))
    }

    pub(super) fn starting_from(saved: &Saved) -> Self {
        Self {
            main: saved.exhibit.main_node().name.clone(),
            head: format!("exhibit = {}\nsteps = [\n", quoted(&saved.exhibit.name)),
            tail: format!("{ABOUT_SAVED}{saved}"),
            until: Duration::ZERO,
            steps: 0,
            bytes: 0,
            full: false,
        }
    }

    /// The scenario so far.
    pub fn text(&self) -> String {
        format!("{}]\nuntil_ms = {}\n{}", self.head, millis(self.until), self.tail)
    }

    /// Adds an action that [`Bench::apply`] accepted at this time.
    pub fn record(&mut self, at: Duration, node: &str, action: &Action) {
        if let Action::Inject { bytes, .. } = action {
            if bytes.is_empty() {
                return;
            }
            self.bytes += bytes.len();
        }
        let node =
            if node == self.main { String::new() } else { format!(" node = {},", quoted(node)) };
        let step = format!("  {{ at_ms = {},{node} {} }},\n", millis(at), verb(action));
        self.steps += 1;
        self.end_at(at);
        self.full |= self.steps > MAX_STEPS
            || self.bytes > MAX_BACKLOG_BYTES
            || self.head.len() + step.len() + self.tail.len() > MAX_FILE_BYTES;
        if !self.full {
            self.head += &step;
        }
    }

    /// Makes the scenario last until `now`. Call it now and then, and at the end.
    pub fn end_at(&mut self, now: Duration) {
        if !self.full {
            self.until = now.min(MAX_TIME);
            self.full = now > MAX_TIME;
        }
    }

    /// Whether the recording has ended early, at one of the limits of a scenario.
    pub fn is_full(&self) -> bool {
        self.full
    }
}

fn verb(action: &Action) -> String {
    match action {
        Action::Power(on) => format!("power = {}", quoted(if *on { "on" } else { "off" })),
        Action::CutPower { operation, seed } => {
            format!("power = \"off\", in_flash_operation = {operation}, seed = {seed}")
        }
        Action::Set { device, to, bounce: Duration::ZERO } => {
            format!("set = {}, to = {to}", quoted(device))
        }
        Action::Set { device, to, bounce } => {
            format!("set = {}, to = {to}, bounce_ms = {}", quoted(device), millis(*bounce))
        }
        Action::Operate(operation) => operation.step.clone(),
        Action::Row { left, right } => format!("row = [{left}, {right}]"),
        Action::Fault { device, is } => format!("fault = {}, is = {}", quoted(device), quoted(is)),
        Action::Air(Air { loss, duplication, corruption }) => format!(
            "air = {{ loss = {loss:?}, duplication = {duplication:?}, corruption = {corruption:?} }}"
        ),
        Action::Inject { device, bytes } => match typed_line(bytes) {
            Some(line) if device == nucleo::CONSOLE => format!("console = {}", quoted(line)),
            _ => format!("inject = {}, bytes = \"{}\"", quoted(device), spaced_hex(bytes)),
        },
    }
}

/// The text of one line that ends with Enter.
fn typed_line(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok()?.strip_suffix('\r').filter(|line| !line.contains(['\r', '\n']))
}
