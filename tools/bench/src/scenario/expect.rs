//! What a scenario can expect of a node.

use tockade_config::names;

use crate::model::{Check, Devices};
use crate::values::Near;
use crate::{Balloons, Pond, Process};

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
    Devices(Check),
    Prizes(Near),
    Boat {
        place: [f64; 2],
        distance: Near,
    },
}

/// A node and its scene at one moment.
pub struct Observation<'a> {
    pub devices: &'a Devices,
    pub console: &'a str,
    pub processes: &'a [Process],
    pub balloons: Option<&'a Balloons>,
    pub pond: Option<&'a Pond>,
}

impl Expectation {
    /// Says what is wrong, if anything.
    pub fn fault(&self, seen: &Observation) -> Option<String> {
        match *self {
            Self::Console(ref text) => (!seen.console.contains(text))
                .then(|| format!("expected {text:?} on the console, but it has not been printed")),
            Self::NoConsole(ref text) => {
                let start = seen.console.find(text)?;
                let line_start = seen.console[..start].rfind('\n').map_or(0, |end| end + 1);
                let line = seen.console[line_start..].lines().next().unwrap_or_default();
                Some(format!("expected no {text:?} on the console, but it printed {line:?}"))
            }
            Self::Process { ref name, ref states, restarts, faults } => {
                let Some(process) = seen.processes.iter().find(|it| it.name == *name) else {
                    let help = names::suggest(name, seen.processes.iter().map(|it| &*it.name));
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
            Self::Devices(Check(ref judge)) => judge(seen.devices),
            Self::Prizes(count) => count.judge("the count of prizes", seen.balloons?.prizes.into()),
            Self::Boat { place: [x, y], distance } => {
                let Some(boat) = seen.pond?.boats.iter().find(|it| it.node == seen.devices.node)
                else {
                    return Some("expected a boat, but it is not on the water".into());
                };
                let what = format!("the boat's distance from [{x}, {y}]");
                distance.judge(&what, (boat.x - x).hypot(boat.y - y))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tockade_config::Exhibit;
    use tockade_image::Symbols;
    use tockade_sound::Card;

    use super::*;
    use crate::Node;

    /// Looks at a dark arcade whose game has restarted twice.
    fn fault(expectation: Expectation) -> Option<String> {
        let node = Node::new(
            Exhibit::load("arcade").unwrap().main_node(),
            Symbols::default(),
            &Card::default(),
        );
        let game = Process {
            name: "game".into(),
            state: "yielded",
            restarts: 2,
            faults: 1,
            syscalls: 0,
            expired_slices: 0,
            dropped_upcalls: 0,
        };
        let console = "booted\ngame faulted: oops\ntock$ ";
        expectation.fault(&Observation {
            devices: &node.devices,
            console,
            processes: &[game],
            balloons: None,
            pond: None,
        })
    }

    #[test]
    fn text_is_sought_in_all_that_was_printed() {
        assert_eq!(fault(Expectation::Console("booted\ngame".into())), None);
        assert!(fault(Expectation::Console("Booted".into())).is_some());
        assert_eq!(fault(Expectation::NoConsole("panic".into())), None);
        assert_eq!(
            fault(Expectation::NoConsole("faulted".into())).unwrap(),
            r#"expected no "faulted" on the console, but it printed "game faulted: oops""#
        );
    }

    #[test]
    fn a_process_must_match_in_all_that_is_asked() {
        let process = |name: &str, states, restarts, faults| {
            fault(Expectation::Process { name: name.into(), states, restarts, faults })
        };
        assert_eq!(process("game", None, None, None), None);
        assert_eq!(process("game", Some(vec!["running", "yielded"]), Some(2), Some(1)), None);
        assert_eq!(
            process("game", Some(vec!["faulted"]), Some(3), Some(0)).unwrap(),
            "expected `game` to be faulted, not yielded; to have 3 restarts, not 2; \
             to have 0 faults, not 1"
        );
        assert_eq!(
            process("gaem", None, None, None).unwrap(),
            "there is no process `gaem`; did you mean `game`?"
        );
    }
}
