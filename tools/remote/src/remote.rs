//! What the gallery can ask of one board.

use std::time::Duration;

use tockade_gallery_wire::command::{Action, BoardId, Verdict};
use tockade_loader::{Backup, Change, Install};

use crate::link::{LINGER, Link};
use crate::session::Session;
use crate::{Channel, Error, Key};

/// How many sessions a job may start, if each is interrupted.
const ATTEMPTS: usize = 3;

/// Each method blocks until the board has answered, or is lost.
pub struct Remote<'a> {
    link: Link<'a>,
}

impl<'a> Remote<'a> {
    pub fn new(board: BoardId, key: &'a Key, channel: impl Channel + 'a) -> Self {
        Self { link: Link::new(board, key, Box::new(channel)) }
    }

    /// Gives up on a silent board after this long, instead of after five minutes.
    pub fn with_patience(mut self, patience: Duration) -> Self {
        self.link.patience = patience;
        self
    }

    /// For any action but [`Action::Loader`].
    pub fn command(&mut self, action: Action) -> Result<(), Error> {
        self.link.begin_job()?;
        let verdict = if action == Action::Restart {
            self.fetch_ticket()?;
            self.restart()
        } else {
            self.link.insist(action)
        };
        match verdict {
            Ok(Verdict::Done) => Ok(()),
            Ok(Verdict::StaleTicket) | Err(_) => Err(Error::InDoubt),
            Ok(refusal) => Err(refusal.into()),
        }
    }

    /// Installs or removes an app. `progress` is given a percentage whenever that rises.
    ///
    /// This does not wait for a visitor to finish. If the board is lost while it commits, this waits
    /// up to five minutes for it, to find out whether it has the old apps or the new.
    pub fn change(&mut self, change: Change, progress: impl FnMut(u8)) -> Result<(), Error> {
        self.link.begin_job()?;
        let mut meter = Meter::new(progress);
        retry(|is_retry| {
            let mut inquiry = None;
            let session = Session::new(&mut self.link, is_retry);
            let verdict = session.install(Install::of(change.clone()), |install| {
                meter.show(install.percent());
                if install.is_committing() {
                    inquiry = Some(install.inquiry());
                }
            });
            match (verdict, inquiry) {
                (Ok(verdict), _) => verdict,
                (Err(_), Some(inquiry)) => self.inquire(&inquiry),
                (Err(error), None) => Err(error),
            }
        })?;
        meter.finish();
        Ok(())
    }

    /// As [`Backup::take`], with `progress` as for [`change`](Self::change). Games play on.
    pub fn back_up(&mut self, progress: impl FnMut(u8)) -> Result<(Backup, Vec<String>), Error> {
        self.link.begin_job()?;
        let mut meter = Meter::new(progress);
        let backup =
            retry(|is_retry| Session::new(&mut self.link, is_retry).back_up(|it| meter.show(it)))?;
        meter.finish();
        Ok(backup)
    }

    /// Sends a command that does nothing, since its outcome has the current ticket.
    fn fetch_ticket(&mut self) -> Result<(), Error> {
        match self.link.insist(Action::Loader(&[]))? {
            refusal @ (Verdict::NoKey | Verdict::BadSignature) => Err(refusal.into()),
            _ => Ok(()),
        }
    }

    /// A restart is signed only once. A stale ticket may mean that the board has restarted already.
    fn restart(&mut self) -> Result<Verdict, Error> {
        let has_obeyed = |link: &Link| link.is_done() || link.has_restarted;
        let verdict = self.link.send(Action::Restart)?;
        if verdict != Verdict::StaleTicket {
            return Ok(verdict);
        }
        self.link.wait(LINGER, has_obeyed)?;
        Ok(if has_obeyed(&self.link) { Verdict::Done } else { verdict })
    }

    /// Reads from the board's apps whether a commit was made. The board gives a new session only
    /// once the old one is over, so an order to commit cannot arrive afterwards.
    fn inquire(&mut self, of: &Install) -> Result<(), Error> {
        self.link.awaits_return = true;
        let verdict = retry(|_| Session::new(&mut self.link, true).install(of.inquiry(), |_| {}));
        self.link.awaits_return = false;
        match verdict {
            Ok(verdict @ (Ok(()) | Err(Error::Interrupted))) => verdict,
            _ => Err(Error::InDoubt),
        }
    }
}

/// `attempt` is told whether it has been tried before.
fn retry<T>(mut attempt: impl FnMut(bool) -> Result<T, Error>) -> Result<T, Error> {
    let mut outcomes = (0..ATTEMPTS).map(|number| attempt(number > 0));
    let settled = outcomes.find(|outcome| !matches!(outcome, Err(Error::Interrupted)));
    settled.unwrap_or(Err(Error::Interrupted))
}

/// Progress that only rises, and reaches 100 only with success.
struct Meter<F> {
    percent: u8,
    report: F,
}

impl<F: FnMut(u8)> Meter<F> {
    fn new(report: F) -> Self {
        Self { percent: 0, report }
    }

    fn show(&mut self, percent: u8) {
        if percent.min(99) > self.percent {
            self.percent = percent.min(99);
            (self.report)(self.percent);
        }
    }

    fn finish(mut self) {
        (self.report)(100);
    }
}
