//! What the kernel has to tell whoever is at the console.

use core::fmt;

use heapless::Deque;
use tockade_abi::{Span, TOCK_VERSION, tbf};

use crate::{FaultReport, Micros, StartError};

/// Kept as data until the console has room for the text, so that no restart waits for a UART.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice<'a> {
    Skipped { address: u32, app: Option<&'a str>, reason: SkipReason },
    NotStarted { app: &'a str, error: StartError<'a> },
    Faulted { app: &'a str, report: FaultReport, restart_after: Option<Micros> },
    Exited { app: &'a str, code: u32, restart: bool },
    Device { device: &'static str, news: &'static str },
    Dropped(u32),
}

impl fmt::Display for Notice<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Skipped { address, app, reason } => {
                write!(f, "skipped {} at {address:#010x}: {reason}", app.unwrap_or("the entry"))
            }
            Self::NotStarted { app, error } => write!(f, "{app} was not started: {error}"),
            Self::Faulted { app, report, restart_after } => {
                write!(f, "{app} faulted: {report}; ")?;
                match restart_after {
                    None => f.write_str("not restarting"),
                    Some(Micros(0)) => f.write_str("restarting"),
                    Some(Micros(pause)) => write!(f, "restarting in {} ms", pause as u32 / 1000),
                }
            }
            Self::Exited { app, code, restart } => {
                let code = code.cast_signed();
                write!(
                    f,
                    "{app} exited with code {code}{}",
                    if restart { "; restarting" } else { "" }
                )
            }
            Self::Device { device, news } => write!(f, "{device}: {news}"),
            Self::Dropped(count) => write!(f, "{count} more messages came too fast to print"),
        }
    }
}

/// Why an entry in app flash did not become a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkipReason {
    Malformed(tbf::Error),
    Disabled,
    NoKernelVersion,
    KernelVersion(u16, u16),
    LinkedFor { flash: u32 },
    RamOutside(Span),
    NoRam { bytes: u32 },
    Misaligned,
    TableFull,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Malformed(error) => error.fmt(f),
            Self::Disabled => f.write_str("it is disabled"),
            Self::NoKernelVersion => {
                f.write_str("it names no kernel version (elf2tab --kernel-major)")
            }
            Self::KernelVersion(major, minor) => {
                let (our_major, our_minor) = TOCK_VERSION;
                write!(f, "it needs Tock {major}.{minor}, and this is {our_major}.{our_minor}")
            }
            Self::LinkedFor { flash } => write!(f, "its code was linked for {flash:#010x}"),
            Self::RamOutside(ram) => write!(f, "its RAM, {ram}, is not in app RAM"),
            Self::NoRam { bytes } => write!(f, "it needs {bytes} bytes of RAM, which are not free"),
            Self::Misaligned => {
                f.write_str("the MPU cannot fence its flash and RAM at those addresses")
            }
            Self::TableFull => f.write_str("the process table is full"),
        }
    }
}

/// An app that fails over and over can fill this many places. The rest are kept for news.
const MOST_REPEATS: usize = 16;

#[derive(Default)]
pub(crate) struct Notices<'a> {
    queue: Deque<Notice<'a>, { MOST_REPEATS + 4 }>,
    dropped: u32,
}

impl<'a> Notices<'a> {
    pub fn post(&mut self, notice: Notice<'a>) {
        // Once one is dropped, repeats are too, so that the queue drains and the count gets out.
        let is_crowded = self.dropped > 0 || self.queue.len() >= MOST_REPEATS;
        let is_noise = is_crowded && self.queue.iter().any(|queued| *queued == notice);
        if is_noise || self.queue.push_back(notice).is_err() {
            self.dropped = self.dropped.saturating_add(1);
        }
    }

    pub fn take(&mut self) -> Option<Notice<'a>> {
        let oldest = self.queue.pop_front();
        if self.queue.is_empty() && self.dropped > 0 {
            self.queue.extend([Notice::Dropped(core::mem::take(&mut self.dropped))]);
        }
        oldest
    }
}
