//! One of the banners above the nodes' cards, and the words of each.

use serde::Serialize;
use tockade_loader::Change;

use crate::port::Progress;

#[derive(Clone, Debug, Serialize)]
pub struct Banner {
    pub stage: Stage,
    pub summary: String,
    percent: Option<u8>,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Working,
    /// Nothing more will happen until the user switches the node on.
    Waiting,
    Done,
    Failed,
    /// A debugger has stopped the exhibit's time.
    Stopped,
}

impl Banner {
    /// Lines after the first are shown as a compiler laid them out.
    pub fn new(stage: Stage, message: &str) -> Self {
        let (summary, detail) = message.split_once('\n').unwrap_or((message, ""));
        let (summary, detail) = (summary.into(), detail.trim_matches('\n').into());
        Self { stage, summary, percent: None, detail }
    }

    /// For a change that is not over. `app` is what to call its app.
    pub fn of_order(change: &Change, app: &str, progress: Progress, is_powered: bool) -> Self {
        let (doing, done) = (present_participle(change), past_participle(change));
        match (progress, is_powered) {
            (Progress::InDoubt, false) => Self::new(
                Stage::Waiting,
                &format!(
                    "The power failed while {app} was being {done}. Switch on to see how that ended."
                ),
            ),
            (_, false) => {
                Self::new(Stage::Waiting, &format!("{app} will be {done} when the power is on."))
            }
            (Progress::Sending { percent }, true) => Self {
                percent: Some(percent),
                ..Self::new(Stage::Working, &format!("{doing} {app}…"))
            },
            (_, true) => Self::new(Stage::Working, &format!("{doing} {app}…")),
        }
    }
}

fn present_participle(change: &Change) -> &'static str {
    match change {
        Change::Install(_) => "Installing",
        Change::Uninstall(_) => "Uninstalling",
    }
}

pub fn past_participle(change: &Change) -> &'static str {
    match change {
        Change::Install(_) => "installed",
        Change::Uninstall(_) => "uninstalled",
    }
}
