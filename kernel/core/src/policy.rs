//! The decisions about processes that the kernel leaves to the board.

use crate::{Fault, Instant, ProcessTable};

/// Decides which processes run. An `index` names an app's entry in the process table.
pub trait ProcessPolicy {
    /// A process has faulted. The policy must end that process, and may start it again.
    fn on_fault(&mut self, processes: &mut ProcessTable, index: usize, fault: Fault);

    /// A process has called `exit`. The policy must end that process, and may start it again.
    fn on_exit(&mut self, processes: &mut ProcessTable, index: usize, exit: Exit);

    /// When the policy next has something to do, such as a delayed restart.
    fn deadline(&self) -> Instant;

    /// Called at the [`deadline`](Self::deadline), and after any change to the processes.
    fn supervise(&mut self, processes: &mut ProcessTable);

    /// Whether a capsule has changed the shared state in a way that other capsules must act on, as
    /// when it leaves a message for the console.
    fn has_news(&self) -> bool;

    /// Makes [`has_news`](Self::has_news) false. The kernel then services those capsules.
    fn clear_news(&mut self);
}

/// The arguments of an `exit` system call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exit {
    pub code: u32,
    pub wants_restart: bool,
}
