//! Chooses which process runs next, by round robin. The background app takes no part in that: it
//! runs while no other process is ready, and gives way as soon as one is.

use tockade_abi::HAS_BACKGROUND;

use crate::{Instant, Micros, Process};

/// The longest that a process runs while another is ready.
pub const TIME_SLICE: Micros = Micros::from_millis(10);

/// Once the others have been busy for this long without a break, the background app gets a short
/// turn ahead of them. A game that keeps up its frames has waited for one well before then.
const BACKGROUND_WAIT: Micros = Micros::from_millis(50);
const BACKGROUND_TURN: Micros = Micros::from_millis(2);

pub(crate) struct Schedulable<'a> {
    pub processes: &'a mut [Process],
    /// The index of the first that is not the background app.
    pub first: usize,
    pub is_background_ready: bool,
}

/// One process's time slice. An interrupt neither ends a turn nor lengthens it.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    /// The process's place in the table.
    pub index: usize,
    pub ends_at: Instant,
}

#[derive(Default)]
pub(crate) struct Scheduler {
    turn: Option<Turn>,
    /// Where the search for the next process begins.
    next_index: usize,
    /// Since when the others have been busy, or else when the background app's short turn ends.
    busy_from: Option<Instant>,
}

impl Scheduler {
    /// Returns `None` if no process is ready.
    pub fn choose(&mut self, table: Schedulable, now: Instant) -> Option<Turn> {
        let Schedulable { processes, first, is_background_ready } = table;
        let turn = self.round_robin(processes, first, now);
        if !HAS_BACKGROUND {
            return turn;
        }
        let background = |ends_at| is_background_ready.then_some(Turn { index: 0, ends_at });
        if turn.is_none() {
            self.busy_from = None;
            return background(Instant::NEVER);
        }
        let busy_from = self.busy_from.get_or_insert(now);
        if is_background_ready && now >= *busy_from + BACKGROUND_WAIT {
            *busy_from = now + BACKGROUND_TURN;
        }
        background(*busy_from).filter(|_| now < *busy_from).or(turn)
    }

    /// Continues the current turn if there is time left in it, or else begins another.
    fn round_robin(
        &mut self,
        processes: &mut [Process],
        first: usize,
        now: Instant,
    ) -> Option<Turn> {
        if let Some(turn) = self.turn
            && let Some(process) = processes.get_mut(turn.index).filter(|it| it.is_runnable())
        {
            if now < turn.ends_at {
                return Some(turn);
            }
            process.count_expired_slice();
        }

        let next = self.next_index.max(first).min(processes.len());
        let mut order = (next..processes.len()).chain(first..next);
        let index = order.find(|&index| processes[index].is_runnable());
        self.turn = index.map(|index| Turn { index, ends_at: now + TIME_SLICE });
        self.next_index = index.map_or(next, |index| index + 1);
        self.turn
    }

    /// Sends the current process to the back of the line.
    pub fn end_turn(&mut self) {
        self.turn = None;
    }
}
