//! A helm's or a craft's answers to the admiral.

use heapless::Vec;

use crate::message::{Address, Air, Heard, Message, Node, Standing};
use crate::{STEP_MS, run_down};

/// A frame takes 12.5 ms on the admiral's serial port, and its radio holds only a few. So each
/// node waits a step for every node before it, and 24 answers to a broadcast all get through.
#[derive(Clone, Debug)]
pub struct Replies {
    delay_ms: u32,
    /// What is to be answered, to whom, and how soon.
    waiting: Vec<(Message, Address, u32), 4>,
}

impl Replies {
    pub fn new(me: Node) -> Self {
        Self { delay_ms: me.place().unwrap_or(0) * STEP_MS, waiting: Vec::new() }
    }

    pub fn note(&mut self, Heard { message, address, .. }: Heard) {
        let is_new = self.waiting.iter().all(|&(other, ..)| other != message);
        if matches!(message, Message::Order(_) | Message::Ping) && is_new {
            // With no room, the admiral will ask again.
            self.waiting.push((message, address, self.delay_ms + STEP_MS)).ok();
        }
    }

    pub fn step(&mut self, standing: Standing, air: &mut impl Air) {
        self.waiting.retain_mut(|(asked, admiral, ms_left)| {
            let is_due = run_down(ms_left);
            if is_due {
                air.send(
                    *admiral,
                    if *asked == Message::Ping { Message::Standing(standing) } else { asked.ack() },
                );
            }
            !is_due
        });
    }
}
