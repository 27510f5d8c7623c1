//! The JSON of `/api/jobs`. `page/protocol.js` has the same types for the page.
//!
//! | Request | Answer |
//! |---|---|
//! | `POST /api/jobs`, with a [`Request`] | [`Job`] |
//! | `GET /api/jobs` | A list of [`Job`], the newest first |
//! | `GET /api/jobs/ID`, `POST /api/jobs/ID/cancel` | [`Job`] |
//! | `POST /api/jobs/uploads`, with a TAB | [`Upload`] |
//! | `GET /api/jobs/backups?board=ID` | A list of [`BackupFile`], the newest first |
//! | `POST /api/jobs/backups/NAME`, so that it needs the password | The file |

use serde::{Deserialize, Serialize};

use crate::view::{Id, Time};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// An install tries them as its first board in this order.
    pub boards: Vec<Id>,
    #[serde(flatten)]
    pub order: Order,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Order {
    Sleep,
    Wake,
    Restart,
    Volume { percent: u8 },
    Brightness { percent: u8 },
    Hide { game: String },
    Show { game: String },
    Remove { game: String },
    Backup,
    Install { upload: u64 },
}

/// A TAB that has been checked, and can now be installed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Upload {
    pub upload: u64,
    pub game: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub id: u64,
    pub title: String,
    pub started: Time,
    pub is_over: bool,
    pub is_cancelled: bool,
    pub percent: u8,
    pub boards: usize,
    pub done: usize,
    pub failed: usize,
    pub skipped: usize,
    pub waiting: usize,
    /// One for each board. The list of all jobs leaves these out.
    pub tasks: Vec<Task>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub board: Id,
    pub name: String,
    pub stage: Stage,
    /// What is happening or, in the end, the verdict.
    pub text: String,
    pub percent: Option<u8>,
    /// The name of the backup that the task has written.
    pub backup: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// For its turn.
    Queued,
    /// For someone at the exhibit, or for the broker.
    Waiting,
    Working,
    Done,
    Failed,
    /// The board was left alone.
    Skipped,
}

impl Stage {
    pub fn is_over(self) -> bool {
        matches!(self, Self::Done | Self::Failed | Self::Skipped)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BackupFile {
    pub name: String,
    pub bytes: u64,
    pub time: Time,
}
