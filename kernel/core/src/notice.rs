//! What the kernel has to tell whoever is at the console.

use core::fmt;

use heapless::Vec;
use tockade_abi::manifest::Manifest;
use tockade_abi::{Driver, Span};

use crate::restart::Verdict;
use crate::{FaultReport, Memory, SkipReason, Wear};

/// Kept as data until the console has room for the text, so that no restart waits for a UART.
/// An app is the span of its name in flash.
#[derive(Clone, Copy)]
pub(crate) enum Notice {
    Skipped { address: u32, app: Option<Span>, reason: SkipReason },
    NotStarted { app: Span, ram_is_used_by: Span },
    Faulted { app: Span, report: FaultReport, verdict: Verdict },
    Exited { app: Span, code: u32, restart: bool },
    Device { device: &'static str, news: &'static str },
    NamedDevice { driver: Driver, index: u32, news: &'static str },
    App { app: Span, news: &'static str },
    Stuck { input: usize, is_stuck: bool },
    Dropped(u32),
}

impl Notice {
    /// Equal for two that tell much the same thing.
    fn subject(&self) -> usize {
        match *self {
            Self::Faulted { app, .. } | Self::Exited { app, .. } | Self::NotStarted { app, .. } => {
                app.start as usize
            }
            Self::Skipped { address, .. } => address as usize,
            Self::Device { news, .. } | Self::NamedDevice { news, .. } | Self::App { news, .. } => {
                news.as_ptr().addr()
            }
            Self::Stuck { input, .. } => input,
            Self::Dropped(_) => usize::MAX,
        }
    }
}

pub(crate) struct Text<'m>(pub Notice, pub &'m Memory<'m>, pub &'m Manifest);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |span: &Span| name(self.1, *span);
        match &self.0 {
            Notice::Skipped { address, app, reason } => {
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
            Notice::NamedDevice { driver, index, news } => {
                let mut roles = self.2.roles.iter();
                let role = roles.find(|it| it.driver == driver.number() && it.index == *index);
                write!(f, "{}: {news}", role.map_or(driver.name(), |it| it.name.as_str()))
            }
            Notice::App { app, news } => write!(f, "{}: {news}", name(app)),
            Notice::Stuck { input, is_stuck } => {
                let news = if *is_stuck { "stuck, so ignored" } else { "working again" };
                match input.checked_sub(Wear::FIRST_STICK_BIT) {
                    None => write!(f, "button {input}: {news}"),
                    Some(axis) => {
                        write!(f, "stick {} {}: {news}", axis / 2 + 1, ["X", "Y"][axis % 2])
                    }
                }
            }
            Notice::Dropped(count) => write!(f, "{count} more messages came too fast to print"),
        }
    }
}

pub(crate) fn name<'m>(memory: &'m Memory, span: Span) -> &'m str {
    str::from_utf8(memory.bytes(span)).ok().filter(|name| !name.is_empty()).unwrap_or("unnamed")
}

/// An app that fails over and over can fill this many places. The rest are kept for news.
const MOST_REPEATS: usize = 16;

#[derive(Default)]
#[repr(C)] // Small fields first, where short instructions reach them.
pub(crate) struct Notices {
    dropped: u32,
    /// Oldest first.
    queue: Vec<Notice, { MOST_REPEATS + 4 }>,
}

impl Notices {
    pub fn post(&mut self, notice: Notice) {
        // Once one is dropped, repeats are too, so that the queue drains and the count gets out.
        let is_crowded = self.dropped > 0 || self.queue.len() >= MOST_REPEATS;
        let is_noise =
            is_crowded && self.queue.iter().any(|queued| queued.subject() == notice.subject());
        if is_noise || self.queue.push(notice).is_err() {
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

    /// The names in them are about to be overwritten.
    pub fn drop_all(&mut self) {
        self.dropped = self.dropped.saturating_add(self.queue.len() as u32);
        self.queue.clear();
    }
}
