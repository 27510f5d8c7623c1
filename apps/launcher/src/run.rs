//! When the launcher ends a game that has not ended by itself.

use crate::paced;

/// How long each demo is shown.
const DEMO_MS: u32 = 20_000;
/// Past the idle time, so that a game's own countdown comes first.
const GRACE_MS: u32 = 3000;

/// A game in the foreground, or about to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub app: u32,
    pub is_demo: bool,
    /// Since the launcher first knew of it.
    pub age_ms: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The demo has had its turn, or someone is there. This ends one that hangs or keeps crashing too.
    DemoOver,
    Abandoned,
}

impl Run {
    pub fn game(app: u32) -> Self {
        Self { app, is_demo: false, age_ms: 0 }
    }

    pub fn demo(app: u32) -> Self {
        Self { is_demo: true, ..Self::game(app) }
    }

    /// Why it has to end, if it does, when the controls were last worked `idle_ms` ago.
    pub fn ending(self, idle_ms: u32, idle_s: u32) -> Option<Ending> {
        if self.is_demo {
            let is_over = !self.is_unwatched(idle_ms) || self.age_ms >= paced(DEMO_MS, idle_s);
            return is_over.then_some(Ending::DemoOver);
        }
        // A game booted from the console has its full time, however long the controls have been still.
        let left_alone_s = idle_ms.min(self.age_ms).saturating_sub(GRACE_MS) / 1000;
        (idle_s != 0 && left_alone_s >= idle_s).then_some(Ending::Abandoned)
    }

    /// Whether it is a demo during which nobody has worked a control.
    pub fn is_unwatched(self, idle_ms: u32) -> bool {
        self.is_demo && idle_ms >= self.age_ms
    }
}
