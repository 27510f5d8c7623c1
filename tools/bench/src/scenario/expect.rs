//! What a scenario can expect of a node.

use tockade_config::names;

use crate::{Node, Process, State};

#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    Console(String),
    NoConsole(String),
    Process {
        name: String,
        /// Any one of these will do.
        states: Option<Vec<&'static str>>,
        restarts: Option<u32>,
        faults: Option<u32>,
    },
    Pixel {
        x: usize,
        y: usize,
        colour: [u8; 3],
        within: u8,
    },
    Led {
        name: String,
        lit: bool,
    },
}

/// What there is to see of a node at one moment.
pub struct Sight<'a> {
    pub node: &'a Node,
    pub console: &'a str,
    pub processes: &'a [Process],
}

impl Expectation {
    /// Says what is wrong, if anything.
    pub fn fault(&self, sight: &Sight) -> Option<String> {
        match *self {
            Self::Console(ref text) => (!sight.console.contains(text))
                .then(|| format!("expected {text:?} on the console, but it has not been printed")),
            Self::NoConsole(ref text) => {
                let start = sight.console.find(text)?;
                let line_start = sight.console[..start].rfind('\n').map_or(0, |end| end + 1);
                let line = sight.console[line_start..].lines().next().unwrap_or_default();
                Some(format!("expected no {text:?} on the console, but it printed {line:.200?}"))
            }
            Self::Process { ref name, ref states, restarts, faults } => {
                let Some(process) = sight.processes.iter().find(|it| it.name == *name) else {
                    let help = names::suggest(name, sight.processes.iter().map(|it| &*it.name));
                    return Some(format!("there is no process `{name}`; {help}"));
                };
                let state = states.as_ref().filter(|states| !states.contains(&process.state));
                let state =
                    state.map(|it| format!("be {}, not {}", names::either(it), process.state));
                let count = |what, wanted: Option<u32>, found| {
                    let wanted = wanted.filter(|&wanted| wanted != found)?;
                    Some(format!("have {wanted} {what}, not {found}"))
                };
                let restarts = count("restarts", restarts, process.restarts);
                let faults = count("faults", faults, process.faults);
                let wrong: Vec<_> = [state, restarts, faults].into_iter().flatten().collect();
                (!wrong.is_empty()).then(|| format!("expected `{name}` to {}", wrong.join("; to ")))
            }
            Self::Pixel { x, y, colour, within } => {
                let found = sight.node.picture()?.pixel(x, y);
                found.iter().zip(colour).any(|(a, b)| a.abs_diff(b) > within).then(|| {
                    let [colour, found] = [colour, found].map(hex::encode_upper);
                    format!("expected pixel [{x}, {y}] to be #{colour}, not #{found}")
                })
            }
            Self::Led { ref name, lit } => (sight.node.device(name) != Some(State::Led { lit }))
                .then(|| format!("expected `{name}` to be {}", if lit { "lit" } else { "dark" })),
        }
    }
}
