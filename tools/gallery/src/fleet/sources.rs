//! Finds crashes' source lines. That reads files, so it is done apart from the messages.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::{Arc, MutexGuard, PoisonError};

use super::Fleet;
use crate::view::{Crash, Id, Time};

/// How long before a place that has no known source line is looked up again.
const RETRY_S: Time = 60;

type Locator = Arc<dyn Fn(&Crash) -> Option<String> + Send + Sync>;
/// An app, an address and a build.
type Place = (Option<String>, Option<u32>, Option<u32>);

#[derive(Default)]
pub(super) struct Sources {
    locators: Vec<Locator>,
    /// The boards that may have a crash which has not been looked up.
    waiting: BTreeSet<Id>,
    /// Recent answers, and their times. Boards with the same game crash in the same places.
    answers: BTreeMap<Place, (Option<String>, Time)>,
    /// Counts the times that the answers have gone out of date.
    round: u64,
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
        let mut sources = self.sources();
        sources.waiting.extend(ids);
        sources.answers.clear();
        sources.round += 1;
    }

    pub(crate) fn locate_again_on(&self, id: Id) {
        self.sources().look_at(id);
    }

    /// Works through the boards that are waiting, for as long as `goes_on`.
    pub(crate) fn locate(&self, goes_on: impl Fn() -> bool) {
        let waiting = mem::take(&mut self.sources().waiting);
        self.sources().answers.retain(|_, (_, at)| self.now() - *at < RETRY_S);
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
                if let Some(source) = self.source_of(crash) {
                    self.change(id, |board, _, _| board.set_source(crash, &source));
                }
            }
        }
    }

    fn source_of(&self, crash: &Crash) -> Option<String> {
        let (place, sources) = ((crash.app.clone(), crash.pc, crash.build), self.sources());
        if let Some((answer, _)) = sources.answers.get(&place) {
            return answer.clone();
        }
        let (locators, round) = (sources.locators.clone(), sources.round);
        drop(sources);
        let answer = locators.iter().find_map(|locate| locate(crash));
        let mut sources = self.sources();
        if sources.round == round {
            sources.answers.insert(place, (answer.clone(), self.now()));
        }
        answer
    }

    pub(super) fn sources(&self) -> MutexGuard<'_, Sources> {
        self.0.sources.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
