//! How an event from a capsule reaches a process.
//!
//! | The process is | The event |
//! |---|---|
//! | In a yield that waits for this slot | Ends the yield, which returns the event's arguments |
//! | In a yield that waits for any upcall | Calls the function that is subscribed to the slot, or is dropped if there is none |
//! | Doing anything else | Waits in a queue for a later yield |

use heapless::Vec;
use tockade_abi::Driver;
use tockade_abi::driver::{SlotIndex, SlotKind};

use super::{Activity, Process};
use crate::Memory;

/// As many as Tock queues.
const MAX_EVENTS: usize = 9;

/// The oldest event is first.
pub(super) type EventQueue = Vec<Event, MAX_EVENTS>;

#[derive(Clone, Copy)]
pub(super) struct Event {
    slot: SlotIndex,
    arguments: [u32; 3],
}

impl Process {
    pub(crate) fn post_event(
        &mut self,
        driver: Driver,
        number: u32,
        arguments: [u32; 3],
        memory: &mut Memory,
    ) {
        let Some(slot) = driver.slot_index(SlotKind::Upcall, number) else { return };
        let event = Event { slot, arguments };
        match self.activity {
            Activity::YieldedFor { driver: awaited, slot }
                if (awaited, slot) == (driver.number(), number) =>
            {
                self.return_from_wait(event, memory);
            }
            Activity::Yielded => {
                if self.call_upcall(event, memory) {
                    self.set_activity(Activity::Running);
                }
            }
            _ => self.queue(event),
        }
    }

    /// A full queue drops the new event, unless its slot has none queued and another slot has
    /// several. The newest of those is then dropped, since the process may be about to wait for the
    /// new event. Otherwise a visitor who hammers a button could make a `printf` wait for ever.
    fn queue(&mut self, event: Event) {
        if self.events.is_full() {
            self.status.dropped_upcalls = self.status.dropped_upcalls.wrapping_add(1);
            let queued = |slot| self.events.iter().filter(|it| it.slot == slot).count();
            if queued(event.slot) == 0
                && let Some(repeat) = self.events.iter().rposition(|it| queued(it.slot) > 1)
            {
                self.events.remove(repeat);
            }
        }
        self.events.push(event).ok();
    }

    pub(crate) fn drop_events_for(&mut self, slot: SlotIndex) {
        self.events.retain(|event| event.slot != slot);
    }

    /// Delivers the oldest event that has a subscribed function, and drops any older events.
    /// Returns whether there was one.
    pub(crate) fn call_next_upcall(&mut self, memory: &mut Memory) -> bool {
        while !self.events.is_empty() {
            let oldest = self.events.remove(0);
            if self.call_upcall(oldest, memory) {
                return true;
            }
        }
        false
    }

    /// Makes the process call the event's function when it resumes. Returns false if no function
    /// is subscribed.
    fn call_upcall(&self, event: Event, memory: &mut Memory) -> bool {
        let ([function, data], [r0, r1, r2]) =
            (self.slots[usize::from(event.slot)], event.arguments);
        let frame = self.frame(memory).filter(|_| function != 0);
        frame.map(|frame| frame.call(function, [r0, r1, r2, data])).is_some()
    }

    /// The yield that waits for any upcall.
    pub(crate) fn wait(&mut self, memory: &mut Memory) {
        if !self.call_next_upcall(memory) {
            self.set_activity(Activity::Yielded);
        }
    }

    /// The yield that waits for one slot. If there is no such slot, the process waits for ever.
    pub(crate) fn wait_for(&mut self, driver: u32, slot: u32, memory: &mut Memory) {
        let index =
            Driver::from_number(driver).and_then(|it| it.slot_index(SlotKind::Upcall, slot));
        match self.events.iter().position(|event| Some(event.slot) == index) {
            Some(oldest) => {
                let event = self.events.remove(oldest);
                self.return_from_wait(event, memory);
            }
            None => self.set_activity(Activity::YieldedFor { driver, slot }),
        }
    }

    fn return_from_wait(&mut self, event: Event, memory: &mut Memory) {
        if let Some(frame) = self.frame(memory) {
            frame.set(event.arguments);
        }
        self.set_activity(Activity::Running);
    }
}
