//! Messages for whoever is at the console.

use core::fmt;

use heapless::Vec;
use tockade_abi::Span;
use tockade_abi::manifest::Name;
use tockade_kernel::{FaultReport, ProcessTable, Skipped};

use crate::Inputs;
use crate::restart::Verdict;

pub(crate) const STUCK: &str = "stuck, so ignored";

/// A notice is kept as data until the console has room for its text, so that no restart waits for
/// a UART. Each `Span` is where an app's name is in flash.
#[derive(Clone, Copy)]
pub(crate) enum Notice {
    Skipped(Skipped),
    NotStarted {
        app: Span,
        ram_is_used_by: Span,
    },
    Faulted {
        app: Span,
        report: FaultReport,
        verdict: Verdict,
    },
    Exited {
        app: Span,
        code: u32,
        restart: bool,
    },
    Device {
        device: &'static str,
        news: &'static str,
    },
    App {
        app: Span,
        news: &'static str,
    },
    Stuck {
        input: usize,
        is_stuck: bool,
    },
    /// `(folder << 8) | file`.
    MissingTrack(u16),
    /// So many notices did not fit in the queue.
    Dropped(u32),
}

/// What a notice is about. A second notice on one subject is a repeat.
#[derive(PartialEq, Eq)]
enum Subject {
    Address(u32),
    News(&'static str),
    Input(usize),
    MissingTrack,
    Dropped,
}

impl Notice {
    fn subject(&self) -> Subject {
        match *self {
            Self::Faulted { app, .. } | Self::Exited { app, .. } | Self::NotStarted { app, .. } => {
                Subject::Address(app.start)
            }
            Self::Skipped(skipped) => Subject::Address(skipped.address),
            Self::Device { news, .. } | Self::App { news, .. } => Subject::News(news),
            Self::Stuck { input, .. } => Subject::Input(input),
            Self::MissingTrack(_) => Subject::MissingTrack,
            Self::Dropped(_) => Subject::Dropped,
        }
    }
}

/// A notice, and where to look up the names of apps.
pub(crate) struct Text<'a>(pub Notice, pub &'a ProcessTable);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |span: &Span| app_name(self.1, *span);
        match &self.0 {
            Notice::Skipped(Skipped { address, name: app, reason }) => {
                write!(
                    f,
                    "skipped {} at {address:#010x}: {reason}",
                    app.as_ref().map_or("the entry", name)
                )
            }
            Notice::NotStarted { app, ram_is_used_by } => {
                let (app, other) = (name(app), name(ram_is_used_by));
                write!(f, "{app} was not started: {other} is using its RAM")
            }
            Notice::Faulted { app, report, verdict } => {
                write!(f, "{} faulted: {report}; {verdict}", name(app))
            }
            Notice::Exited { app, code, restart } => {
                let then = if *restart { "; restarting" } else { "" };
                write!(f, "{} exited with code {}{then}", name(app), code.cast_signed())
            }
            Notice::Device { device, news } => write!(f, "{device}: {news}"),
            Notice::App { app, news } => write!(f, "{}: {news}", name(app)),
            Notice::Stuck { input, is_stuck } => {
                let news = if *is_stuck { STUCK } else { "working again" };
                write!(f, "{}: {news}", InputName(*input))
            }
            Notice::MissingTrack(track) => write!(f, "mp3: {}", MissingTrack(*track)),
            Notice::Dropped(count) => write!(f, "{count} more messages came too fast to print"),
        }
    }
}

pub(crate) fn app_name(processes: &ProcessTable, name: Span) -> &str {
    match processes.name_at(name) {
        "" => "unnamed",
        // A long name must not crowd out the rest of the notice.
        name => &name[..name.floor_char_boundary(Name::MAX_BYTES)],
    }
}

/// An input, by its bit in [`Inputs::stuck`].
pub(crate) struct InputName(pub usize);

impl fmt::Display for InputName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.checked_sub(Inputs::FIRST_STICK_BIT) {
            None => write!(f, "button {}", self.0),
            Some(axis) => write!(f, "stick {} {}", axis / 2 + 1, ["X", "Y"][axis % 2]),
        }
    }
}

pub(crate) struct MissingTrack(pub u16);

impl fmt::Display for MissingTrack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [folder, file] = self.0.to_be_bytes().map(u32::from);
        write!(f, "track {folder:02}/{file:03} is not on the card")
    }
}

/// An app that fails over and over can fill this many places in the queue.
const MOST_REPEATS: usize = 16;
/// These further places are only for notices on a new subject.
const RESERVED_PLACES: usize = 4;

#[derive(Default)]
pub(crate) struct Notices {
    dropped: u32,
    /// Oldest first.
    queue: Vec<Notice, { MOST_REPEATS + RESERVED_PLACES }>,
}

impl Notices {
    pub fn post(&mut self, notice: Notice) {
        // Once one notice has been dropped, all repeats are. That lets the queue drain, so that the
        // count of dropped notices is printed.
        let is_crowded = self.dropped > 0 || self.queue.len() >= MOST_REPEATS;
        let is_dropped =
            is_crowded && self.queue.iter().any(|queued| queued.subject() == notice.subject());
        if is_dropped || self.queue.push(notice).is_err() {
            self.dropped = self.dropped.saturating_add(1);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty() && self.dropped == 0
    }

    pub fn take(&mut self) -> Option<Notice> {
        if self.queue.len() <= 1 && self.dropped > 0 {
            let count = Notice::Dropped(core::mem::take(&mut self.dropped));
            self.post(count);
        }
        (!self.queue.is_empty()).then(|| self.queue.remove(0))
    }

    /// For when app flash is about to be rewritten, and with it the names in the notices.
    pub fn drop_all(&mut self) {
        self.dropped = self.dropped.saturating_add(self.queue.len() as u32);
        self.queue.clear();
    }
}
