//! Chooses which process runs next, by round robin.

use crate::{Instant, Micros, Process};

/// The longest that a process runs while another is ready.
pub const TIME_SLICE: Micros = Micros::from_millis(10);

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
}

impl Scheduler {
    /// Continues the current turn if there is time left in it, or else begins another. Returns
    /// `None` if no process is ready.
    pub fn choose(&mut self, processes: &mut [Process], now: Instant) -> Option<Turn> {
        if let Some(turn) = self.turn
            && let Some(process) = processes.get_mut(turn.index).filter(|it| it.is_runnable())
        {
            if now < turn.ends_at {
                return Some(turn);
            }
            process.count_expired_slice();
        }

        let first = self.next_index.min(processes.len());
        let mut order = (first..processes.len()).chain(0..first);
        let index = order.find(|&index| processes[index].is_runnable());
        self.turn = index.map(|index| Turn { index, ends_at: now + TIME_SLICE });
        self.next_index = index.map_or(first, |index| index + 1);
        self.turn
    }

    /// Sends the current process to the back of the line.
    pub fn end_turn(&mut self) {
        self.turn = None;
    }
}
