//! One session with a board's loader. `docs/loader.md` has the protocol.
//!
//! A reply is not known to be the board's until the board takes the next request, so nothing that
//! a session has learnt may be used before [`Session::confirm`].

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use tockade_gallery_wire::command::{Action, Verdict};
use tockade_gallery_wire::tunnel::{DROP_AND_EXIT, Digest, MAX_REQUEST_BYTES, Request, Step};
use tockade_loader::{Backup, Cable, Install};

use crate::Error;
use crate::link::{LINGER, Link, RESEND};
use crate::reply::Reply;

const CONFIRMATION_TRIES: usize = 8;
/// The link does all the waiting, so time stands still for the cable's clients.
const FROZEN: Duration = Duration::ZERO;

pub struct Session<'l, 'a> {
    link: &'l mut Link<'a>,
    step: Step,
    heard: Digest,
    /// An earlier session of this job may still have the loader, until it times out.
    waits_for_loader: bool,
}

impl<'l, 'a> Session<'l, 'a> {
    pub fn new(link: &'l mut Link<'a>, waits_for_loader: bool) -> Self {
        let step = Step { session: RandomState::new().hash_one(()) as u32, number: 0 };
        Self { link, step, heard: Digest::default(), waits_for_loader }
    }

    /// Returns the install's own verdict, once that is confirmed. `watch` sees the install before
    /// each request is signed.
    pub fn install(
        mut self,
        mut install: Install,
        mut watch: impl FnMut(&Install),
    ) -> Result<Result<(), Error>, Error> {
        let mut request = install.step(&[], FROZEN);
        while !request.is_empty() {
            watch(&install);
            request = install.step(&self.ask(&request)?, FROZEN);
        }
        let Some(verdict) = install.into_verdict() else {
            // A reply was wrong. If the board takes this request, the fault was its own.
            self.ask(&DROP_AND_EXIT)?;
            self.confirm()?;
            return Err(tockade_loader::Error::Damaged.into());
        };
        self.confirm()?;
        Ok(verdict.map(drop).map_err(Error::from))
    }

    pub fn back_up(self, progress: impl FnMut(u8)) -> Result<(Backup, Vec<String>), Error> {
        let mut cable = SessionAsCable { session: self, reply: Ok(None) };
        let backup = Backup::take_with_progress(&mut cable, progress);
        cable.reply?;
        cable.session.confirm()?;
        Ok(backup?)
    }

    /// Returns all that the loader says to `request`.
    fn ask(&mut self, request: &[u8]) -> Result<Vec<u8>, Error> {
        let mut reply = Vec::new();
        for part in request.chunks(MAX_REQUEST_BYTES) {
            reply.extend(self.take_step(part)?);
        }
        Ok(reply)
    }

    /// The board knows a step that it has taken already, and only repeats its reply.
    fn take_step(&mut self, bytes: &[u8]) -> Result<Vec<u8>, Error> {
        let argument = self.argument(bytes);
        self.link.reply = Reply::to(self.step);
        self.link.renew_patience();
        loop {
            let verdict = self.link.send(Action::Loader(&argument))?;
            if verdict == Verdict::Done {
                self.link.wait(RESEND, |link| link.reply.is_whole())?;
            }
            if let Some((reply, heard)) = self.link.reply.whole(self.heard) {
                (self.step, self.heard) = (self.step.next(), heard);
                return Ok(reply);
            }
            match verdict {
                Verdict::Done | Verdict::StaleTicket => {}
                // Within a session, this means that the last reply is still being sent.
                Verdict::Busy if self.step.number > 0 || self.waits_for_loader => {}
                refusal => return Err(refusal.into()),
            }
        }
    }

    /// Has the board compare every reply that was heard with those that it sent. Its answer can be
    /// forged too, so that counts only if no other answer follows.
    fn confirm(self) -> Result<(), Error> {
        let argument = self.argument(&[]);
        self.link.renew_patience();
        for _ in 0..CONFIRMATION_TRIES {
            match self.link.insist(Action::Loader(&argument))? {
                Verdict::Done => self.link.wait(LINGER, Link::is_disputed)?,
                Verdict::Busy => {}
                _ => break,
            }
            if !self.link.is_disputed() {
                return Ok(());
            }
        }
        Err(Error::Interrupted)
    }

    fn argument(&self, bytes: &[u8]) -> Vec<u8> {
        Request { step: self.step, heard: self.heard, bytes }.encode().collect()
    }
}

struct SessionAsCable<'l, 'a> {
    session: Session<'l, 'a>,
    /// The reply that has yet to be received, or why the session has broken off.
    reply: Result<Option<Vec<u8>>, Error>,
}

impl Cable for SessionAsCable<'_, '_> {
    fn send(&mut self, bytes: &[u8]) -> Result<(), tockade_loader::Error> {
        if self.reply.is_ok() && !bytes.is_empty() {
            self.reply = self.session.ask(bytes).map(Some);
        }
        Ok(())
    }

    /// A reply comes whole, so a client that wants more would wait for ever.
    fn receive(&mut self, _: Duration) -> Result<Vec<u8>, tockade_loader::Error> {
        self.reply.as_mut().ok().and_then(Option::take).ok_or(tockade_loader::Error::NoAnswer)
    }

    fn now(&self) -> Duration {
        FROZEN
    }

    fn patience(&self) -> Duration {
        FROZEN
    }
}
