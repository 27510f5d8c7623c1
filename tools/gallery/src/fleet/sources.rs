//! Finds crashes' source lines. That reads files, so it is done apart from the messages.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::{Arc, MutexGuard, PoisonError};

use super::Fleet;
use crate::view::{Crash, Id};

type Locator = Arc<dyn Fn(&Crash) -> Option<String> + Send + Sync>;

#[derive(Default)]
pub(super) struct Sources {
    locators: Vec<Locator>,
    /// The boards that may have a crash which has not been looked up.
    waiting: BTreeSet<Id>,
}

impl Sources {
    pub(super) fn look_at(&mut self, id: Id) {
        self.waiting.insert(id);
    }
}

impl Fleet {
    /// Adds a way to find a crash's source line. A line that is found is kept in the history.
    pub fn add_locator(&self, locator: impl Fn(&Crash) -> Option<String> + Send + Sync + 'static) {
        self.sources().locators.push(Arc::new(locator));
        self.locate_again();
    }

    /// Tries again for every crash that has no source line, as after a new build.
    pub fn locate_again(&self) {
        let ids = self.ids();
        self.sources().waiting.extend(ids);
    }

    pub(crate) fn locate_again_on(&self, id: Id) {
        self.sources().look_at(id);
    }

    /// Works through the boards that are waiting, for as long as `goes_on`.
    pub(crate) fn locate(&self, goes_on: impl Fn() -> bool) {
        let (locators, waiting) = {
            let mut sources = self.sources();
            (sources.locators.clone(), mem::take(&mut sources.waiting))
        };
        // Boards with the same game crash in the same places.
        let mut answers = BTreeMap::new();
        for id in waiting {
            let crashes: Vec<_> = {
                let state = self.state();
                state
                    .boards
                    .get(&id)
                    .into_iter()
                    .flat_map(|it| it.board.unlocated_crashes())
                    .collect()
            };
            for crash in crashes.iter().take_while(|_| goes_on()) {
                let answer = answers.entry((crash.app.clone(), crash.pc, crash.build));
                let find = || locators.iter().find_map(|locate| locate(crash));
                if let Some(source) = answer.or_insert_with(find) {
                    self.change(id, |board, _, _| board.set_source(crash, source));
                }
            }
        }
    }

    pub(super) fn sources(&self) -> MutexGuard<'_, Sources> {
        self.0.sources.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
