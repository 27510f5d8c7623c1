//! Tells the models' complaints that still apply from those that are over.

use std::time::Duration;

use serde::Serialize;
use tockade_bench::Complaint;

/// A complaint is over once it has not recurred for this long, unless its device has a fault.
const QUIET_TIME: Duration = Duration::from_secs(10);
const MAX_SHOWN: usize = 50;

/// The latest of each kind, oldest first.
#[derive(Default, Serialize)]
pub struct Complaints<'a> {
    complaints: Vec<&'a Complaint>,
    past_complaints: Vec<&'a Complaint>,
}

/// For each of the bench's complaints: how often it has been made, and when that count last rose.
#[derive(Default)]
pub struct Recurrences(Vec<(u64, Duration)>);

impl Recurrences {
    pub fn sort<'a>(
        &mut self,
        all: &'a [Complaint],
        now: Duration,
        has_fault: impl Fn(&Complaint) -> bool,
    ) -> Complaints<'a> {
        self.0.resize(all.len(), (0, now));
        let mut sorted = Complaints::default();
        for (complaint, (times, last)) in all.iter().zip(&mut self.0) {
            if std::mem::replace(times, complaint.times) != complaint.times {
                *last = now;
            }
            if now - *last < QUIET_TIME || has_fault(complaint) {
                sorted.complaints.push(complaint);
            } else {
                sorted.past_complaints.push(complaint);
            }
        }
        for list in [&mut sorted.complaints, &mut sorted.past_complaints] {
            list.drain(..list.len().saturating_sub(MAX_SHOWN));
        }
        sorted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_is_current_while_it_recurs_or_its_device_has_a_fault() {
        let mut recurrences = Recurrences::default();
        for (seconds, times, has_fault, is_current) in [
            (0, 1, false, true),
            (9, 1, false, true),
            (10, 1, false, false),
            (11, 1, true, true),
            (30, 2, false, true),
            (40, 2, false, false),
        ] {
            let (at, (node, device, message)) = (Duration::ZERO, Default::default());
            let all = [Complaint { at, node, device, message, times }];
            let sorted = recurrences.sort(&all, Duration::from_secs(seconds), |_| has_fault);
            let counts = (sorted.complaints.len(), sorted.past_complaints.len());
            assert_eq!(counts, if is_current { (1, 0) } else { (0, 1) }, "at {seconds} s");
        }
    }
}
