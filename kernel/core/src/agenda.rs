//! Which capsules to service in each round of the main loop.

use core::num::NonZeroU32;

use crate::{Capsule, Micros, System};

/// The agenda's sets have a bit for each.
pub const MAX_CAPSULES: usize = u32::BITS as usize;

/// A capsule that asks for a later time is serviced this soon, and asks again. So the low 32 bits
/// of the times are enough to compare them.
const LONGEST_WAIT: Micros = Micros(1 << 30);
/// Time for a restarted process to get going.
const CATCH_UP_US: u32 = 200;

/// What has happened since the last round.
#[derive(Clone, Copy)]
pub(crate) enum News {
    None,
    /// A process has faulted and been started again, and nothing else.
    Restart,
    Other,
}

/// Each set has a bit for each capsule.
#[derive(Default)]
pub(crate) struct Agenda {
    /// Those that have asked for a time.
    waiting: u32,
    /// Those that are serviced when there is news.
    watchful: u32,
    /// Those that can wait for a restart, and when they are to hear of one.
    patient: u32,
    catch_up: Option<u32>,
    due: [u32; MAX_CAPSULES],
}

impl Agenda {
    pub fn new(capsules: &[&mut dyn Capsule], now_us: u32) -> Self {
        let mut agenda = Self::default();
        for (index, capsule) in capsules.iter().enumerate() {
            agenda.due[index] = now_us;
            agenda.waiting |= bit(index);
            agenda.watchful |= u32::from(capsule.is_watchful()) * bit(index);
            agenda.patient |= u32::from(capsule.can_wait_for_restart()) * bit(index);
        }
        agenda
    }

    /// Services, in order, those that are due or have news. Says how long from the start of this
    /// round it is until the next is due.
    #[inline(always)]
    pub fn service(
        &mut self,
        capsules: &mut [&mut dyn Capsule],
        news: News,
        system: &mut System,
    ) -> u32 {
        let now = system.round_began().0 as u32;
        let mut told = match news {
            News::None => 0,
            News::Restart => {
                self.catch_up.get_or_insert(now.wrapping_add(CATCH_UP_US));
                self.watchful & !self.patient
            }
            News::Other => self.watchful,
        };
        let mut soonest = self.catch_up.map_or(i32::MAX, |due| until(due, now));
        if soonest <= 0 {
            (told, soonest, self.catch_up) = (self.watchful, i32::MAX, None);
        }
        let (mut ready, mut soonest) = self.sort_out(told, now, soonest);
        self.waiting &= !ready;
        while let Some(index) = take_first(&mut ready) {
            capsules[index].service(system);
            if system.wants_wake {
                soonest = soonest.min(self.take_request(index, system));
            }
        }
        soonest.cast_unsigned()
    }

    /// Adds those that are due to `ready`, and brings `soonest` forward for the rest.
    #[inline(never)]
    #[cfg_attr(target_os = "none", optimize(speed))]
    fn sort_out(&self, mut ready: u32, now: u32, soonest: i32) -> (u32, i32) {
        // One less than each wait, so that any that is over is negative, and loses when unsigned.
        let (mut least, next_us) = (soonest.cast_unsigned() - 1, now.wrapping_add(1));
        let mut left = self.waiting & !ready;
        while let Some(index) = take_first(&mut left) {
            let spare = until(self.due[index], next_us);
            ready |= if spare < 0 { bit(index) } else { 0 };
            least = least.min(spare.cast_unsigned());
        }
        (ready, least.cast_signed() + 1)
    }

    /// Takes note of the time that a capsule has just asked for, and says how long it is from the
    /// start of this round until that capsule is due.
    #[inline(never)]
    pub fn take_request(&mut self, capsule: usize, system: &mut System) -> i32 {
        system.wants_wake = false;
        let now = system.round_began();
        let mut wait = (system.wake - now).min(LONGEST_WAIT).0 as i32;
        let due = &mut self.due[capsule];
        if self.waiting & bit(capsule) != 0 {
            wait = wait.min(until(*due, now.0 as u32));
        }
        *due = (now.0 as u32).wrapping_add_signed(wait);
        self.waiting |= bit(capsule);
        wait
    }
}

#[inline(always)]
fn until(due: u32, now: u32) -> i32 {
    due.wrapping_sub(now).cast_signed()
}

/// The first capsule has the top bit, since the processor can count leading zeros.
#[inline(always)]
fn bit(index: usize) -> u32 {
    1 << 31 >> index
}

#[inline(always)]
fn take_first(set: &mut u32) -> Option<usize> {
    let index = NonZeroU32::new(*set)?.leading_zeros() as usize;
    *set ^= bit(index);
    Some(index)
}
