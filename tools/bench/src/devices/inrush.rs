//! The supply that a node's servos share. Each draws its stall current as its pulses begin.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::{Complaint, TraceLine};

const SHORTEST_GAP: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Inrush {
    pulsing: BTreeSet<String>,
    /// When a servo last started, and which one.
    last_start: Option<(Duration, String)>,
}

impl Inrush {
    /// Takes the next lines of one node's trace, in any order.
    pub fn judge(&mut self, trace: &[TraceLine], complaints: &mut Vec<Complaint>) {
        let is_servos = |line: &&TraceLine| {
            line.change["pulse_us"].is_number() || line.change["pulsing"] == false
        };
        let mut lines: Vec<_> = trace.iter().filter(is_servos).collect();
        lines.sort_by_key(|line| line.at);
        complaints.extend(lines.into_iter().filter_map(|line| self.follow(line)));
    }

    fn follow(&mut self, line: &TraceLine) -> Option<Complaint> {
        let TraceLine { at, node, device, change } = line;
        if change["pulsing"] == false {
            self.pulsing.remove(device);
            return None;
        }
        if !self.pulsing.insert(device.clone()) {
            return None;
        }
        let (other_at, other) = self.last_start.replace((*at, device.clone()))?;
        let overlaps = other != *device && self.pulsing.contains(&other);
        (overlaps && *at < other_at + SHORTEST_GAP).then(|| Complaint {
            at: *at,
            node: node.clone(),
            device: device.clone(),
            message: format!(
                "it starts within {SHORTEST_GAP:?} of {other}, which can brown out their supply"
            ),
            times: 1,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Change;
    use crate::devices::testing::ms;

    /// Each change is a millisecond, a servo and a width in microseconds, or 0 for no pulses.
    fn blamed(changes: &[(u64, &str, u64)]) -> Vec<String> {
        let line = |&(at_ms, device, width_us): &(u64, &str, u64)| TraceLine {
            at: ms(at_ms),
            node: "main".into(),
            device: device.into(),
            change: match width_us {
                0 => Change::Readings(json!({ "pulsing": false })),
                _ => Change::Readings(json!({ "pulse_us": width_us })),
            },
        };
        let (trace, mut complaints): (Vec<_>, _) = (changes.iter().map(line).collect(), Vec::new());
        Inrush::default().judge(&trace, &mut complaints);
        complaints.into_iter().map(|complaint| complaint.device).collect()
    }

    #[test]
    fn servos_must_start_100_ms_apart_at_boot_and_after_a_rest() {
        assert_eq!(blamed(&[(20, "a", 600), (120, "b", 600)]), [""; 0]);
        assert_eq!(blamed(&[(119, "b", 600), (20, "a", 600)]), ["b"]);
        let rested = [(20, "a", 600), (140, "b", 600), (1020, "a", 0), (1140, "b", 0)];
        assert_eq!(blamed(&[&rested[..], &[(2000, "b", 610), (2000, "a", 610)]].concat()), ["a"]);
    }

    #[test]
    fn neither_a_new_width_nor_a_servo_that_has_stopped_counts() {
        assert_eq!(blamed(&[(20, "a", 600), (140, "b", 600), (160, "a", 610)]), [""; 0]);
        assert_eq!(blamed(&[(20, "b", 600), (30, "b", 0), (60, "a", 600)]), [""; 0]);
    }
}
