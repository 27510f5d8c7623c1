//! A capsule's state for each process.

use tockade_abi::PROCESS_TABLE_LEN;

use crate::{Context, ProcessId};

/// One `T` for each process, in kernel RAM. Each is filed under a [`ProcessId`], and a restart
/// gives a process a new id. So a new run never sees an old run's state, and no capsule has to
/// clear a grant.
pub struct Grant<T> {
    entries: [Option<(ProcessId, T)>; PROCESS_TABLE_LEN],
}

impl<T> Default for Grant<T> {
    fn default() -> Self {
        Self { entries: [const { None }; _] }
    }
}

impl<T: Default> Grant<T> {
    /// The state of a process, which starts as `T::default()`. Pass only the id of a live process,
    /// such as a command's caller: an old id would discard the new run's state.
    pub fn enter(&mut self, process: ProcessId) -> &mut T {
        let entry = &mut self.entries[process.index()];
        entry.take_if(|(owner, _)| *owner != process);
        &mut entry.get_or_insert_with(|| (process, T::default())).1
    }

    /// Visits the state of every live process that has any, and drops the state of the others.
    pub fn each<S>(
        &mut self,
        context: &mut Context<S>,
        mut visit: impl FnMut(ProcessId, &mut T, &mut Context<S>),
    ) {
        for entry in &mut self.entries {
            match entry {
                Some((owner, state)) if context.is_alive(*owner) => visit(*owner, state, context),
                Some(_) => *entry = None,
                None => {}
            }
        }
    }
}
