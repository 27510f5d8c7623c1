//! The main node's end of the polled protocol.

use tockade_abi::driver::radio::BROADCAST;
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::Serial;
use tockade_kernel::{Capsule, Instant, Micros};
use tockade_pad_wire::polled::{self, Decoder, Message, Seat};

use super::{Absence, RadioPad};
use crate::xbee::{Xbee, tally};

const SLOT: Micros = Micros::from_millis(polled::SLOT_MS);
const LATE: Micros = Micros::from_millis(polled::LATE_MS);
const SILENCE: Micros = Micros::from_millis(polled::SILENCE_MS);
const PRESS_GAP: Micros = Micros::from_millis(polled::PRESS_GAP_MS);
/// A poll and its reply each cross two serial lines, and wait three bytes' time to go on the air.
const ROUND_TRIP_BYTES: usize = 2 * (2 * size_of::<polled::Frame>() + 3);

pub struct PolledPads<'a, S> {
    xbee: Xbee<S>,
    /// The blue pad, and then the green pad if there is one.
    pads: &'a [&'a RadioPad],
    timers: [Timers; 2],
    absences: [Absence; 2],
    /// The pad that was polled in the current time slot.
    asked: Seat,
    slot_ends: Instant,
    decoder: Decoder,
    last_byte: Instant,
}

#[derive(Clone, Copy, Default)]
struct Timers {
    lost_at: Instant,
    next_press_from: Instant,
}

impl<'a, S: Serial> PolledPads<'a, S> {
    pub fn new(mut xbee: Xbee<S>, pads: &'a [&'a RadioPad]) -> Self {
        xbee.listen();
        Self {
            xbee,
            pads,
            timers: Default::default(),
            absences: ["radio-pad 1", "radio-pad 2"].map(Absence::new),
            asked: Seat::Blue,
            slot_ends: Instant::NEVER,
            decoder: Decoder::default(),
            last_byte: Instant(0),
        }
    }

    fn take_replies(&mut self, now: Instant, context: &mut Context) {
        // At 9600 baud, every reply comes in the slot after its poll's.
        let is_slow = self.xbee.time_for(ROUND_TRIP_BYTES) > SLOT;
        let asked = if is_slow { self.asked.other() } else { self.asked };
        let is_expected = |it: &_| matches!(*it, Message::Reply { from, .. } if from == asked);
        self.xbee.drain(|byte| {
            self.last_byte = now;
            if let Some(Message::Reply { tilt, pressed, .. }) = self.decoder.push(byte, is_expected)
                && let Some(pad) = self.pads.get(asked.index())
            {
                let timers = &mut self.timers[asked.index()];
                timers.lost_at = now + SILENCE;
                pad.hear(tilt, false);
                if pressed && now >= timers.next_press_from {
                    timers.next_press_from = now + PRESS_GAP;
                    pad.press(context);
                }
            }
        });
        if self.decoder.is_mid_frame() {
            match self.last_byte + LATE {
                limit if now < limit => context.wake_at(limit),
                _ => self.decoder.abandon(),
            }
        }
        context.shared.count(tally::STRAY, self.decoder.take_dropped());
    }

    /// Checks for lost pads at the end of a slot, so a reply that arrives at the limit still
    /// counts.
    fn end_slot(&mut self, now: Instant, context: &mut Context) {
        for ((pad, timers), absence) in self.pads.iter().zip(self.timers).zip(&mut self.absences) {
            if now >= timers.lost_at {
                pad.lose();
            }
            absence.watch(pad, self.xbee.is_trusted(), context);
        }
        self.asked = self.asked.other();
        // Slots keep a fixed period, unless the kernel has missed a whole slot.
        self.slot_ends = if now < self.slot_ends + SLOT { self.slot_ends } else { now } + SLOT;
    }

    fn poll(&mut self, context: &mut Context) {
        let scores = self.pads.first().map(|pad| pad.scores.get()).unwrap_or_default();
        let poll = Message::Poll { to: self.asked, scores }.encode();
        if self.xbee.send(BROADCAST, &poll).is_err() {
            context.shared.count(tally::UNSENT, poll.len() as u32);
        }
        self.xbee.flush(context);
    }
}

impl<S: Serial> Capsule<Exhibit> for PolledPads<'_, S> {
    fn service(&mut self, context: &mut Context) {
        self.xbee.service(context);
        let now = context.now();
        self.take_replies(now, context);

        let is_ready = self.xbee.is_ready(now);
        if now >= self.slot_ends {
            self.end_slot(now, context);
            if is_ready {
                self.poll(context);
            }
        } else if is_ready && self.slot_ends == Instant::NEVER {
            self.slot_ends = now + SLOT;
            self.poll(context);
        }
        context.wake_at(self.slot_ends);
    }
}
