//! Gets one command at a time to a board: follows its tickets, and listens for its answers.

use std::collections::HashSet;
use std::time::Duration;

use hex::FromHex;
use tockade_gallery_wire::command::{self, Action, BoardId, Command, CommandId, Ticket, Verdict};

use crate::reply::Reply;
use crate::{Channel, Error, Heard, Key};

/// How long a board may take over one command. An emulated board can be very slow, and a board that
/// has really gone is soon reported offline.
const PATIENCE: Duration = Duration::from_secs(300);
/// How long a board may be offline before it is lost. Its loader waits for 20 s.
const GRACE: Duration = Duration::from_secs(30);
/// After this much silence, a message is taken to be lost. Asking again is harmless if it is not.
pub const RESEND: Duration = Duration::from_secs(4);
/// A forger can answer before the board does, but the board answers within this.
pub const LINGER: Duration = Duration::from_secs(2);

pub struct Link<'a> {
    board: BoardId,
    key: &'a Key,
    channel: Box<dyn Channel + 'a>,
    ticket: Option<Ticket>,
    /// A late message must not bring one of these back.
    past_tickets: HashSet<Ticket>,
    /// How long the board may be silent.
    pub patience: Duration,
    deadline: Duration,
    offline_since: Option<Duration>,
    /// The board may be offline for as long as it may be silent.
    pub awaits_return: bool,
    uptime_s: u32,
    /// The board's uptime has fallen since the latest command was signed.
    pub has_restarted: bool,
    latest: Sent,
    earlier: HashSet<CommandId>,
    pub reply: Reply,
}

/// A signed command, and what has been said of it.
#[derive(Default)]
struct Sent {
    id: CommandId,
    copies: usize,
    is_done: bool,
    stale_copies: usize,
    refusal: Option<Verdict>,
    /// An earlier command was answered after this one, which a board never does.
    is_answered_early: bool,
}

impl Sent {
    fn verdict(&self) -> Option<Verdict> {
        let stale = (self.stale_copies > 0).then_some(Verdict::StaleTicket);
        self.is_done.then_some(Verdict::Done).or(self.refusal).or(stale)
    }
}

impl<'a> Link<'a> {
    pub fn new(board: BoardId, key: &'a Key, channel: Box<dyn Channel + 'a>) -> Self {
        Self {
            board,
            key,
            channel,
            ticket: None,
            past_tickets: HashSet::new(),
            patience: PATIENCE,
            deadline: Duration::ZERO,
            offline_since: None,
            awaits_return: false,
            uptime_s: 0,
            has_restarted: false,
            latest: Sent::default(),
            earlier: HashSet::new(),
            reply: Reply::default(),
        }
    }

    /// Hears what has come since the last job, and fails unless the board is online.
    pub fn begin_job(&mut self) -> Result<(), Error> {
        self.awaits_return = false;
        self.renew_patience();
        while self.channel.now() < self.deadline
            && let Some(heard) = self.channel.receive(Duration::ZERO)
        {
            self.note(heard);
        }
        self.wait(GRACE, |link| link.ticket.is_some() || link.offline_since.is_some())?;
        if self.ticket.is_none() || self.offline_since.is_some() {
            Err(Error::Lost)
        } else {
            Ok(())
        }
    }

    pub fn renew_patience(&mut self) {
        self.deadline = self.channel.now() + self.patience;
    }

    /// Signs `action` once, so the board obeys it at most once, and publishes it until it is
    /// answered. After [`Verdict::StaleTicket`], the board may still have obeyed an earlier copy.
    pub fn send(&mut self, action: Action) -> Result<Verdict, Error> {
        let ticket = self.ticket.ok_or(Error::Lost)?;
        let signed = self.key.sign(&Command { board: self.board, ticket, action });
        self.earlier.insert(self.latest.id);
        self.latest = Sent { id: command::id(&signed), ..Sent::default() };
        self.has_restarted = false;
        loop {
            self.check_patience()?;
            self.channel.publish(&signed);
            self.latest.copies += 1;
            self.wait(RESEND, |link| link.latest.verdict().is_some())?;
            if self.latest.refusal.is_some() {
                self.wait(LINGER, Self::is_done)?;
            }
            if let Some(verdict) = self.latest.verdict() {
                return Ok(verdict);
            }
        }
    }

    /// As [`send`](Self::send), for an action that does no more when it is obeyed twice.
    pub fn insist(&mut self, action: Action) -> Result<Verdict, Error> {
        loop {
            match self.send(action)? {
                Verdict::StaleTicket => {}
                verdict => return Ok(verdict),
            }
        }
    }

    /// Whether anyone has said that the latest command was done.
    pub fn is_done(&self) -> bool {
        self.latest.is_done
    }

    /// Whether there is any sign that it was not. Every copy but the first is bound to be stale.
    pub fn is_disputed(&self) -> bool {
        let Sent { refusal, stale_copies, copies, is_answered_early, .. } = self.latest;
        refusal.is_some() || stale_copies >= copies || is_answered_early
    }

    /// Listens until `is_met`, or for at most `limit`.
    pub fn wait(&mut self, limit: Duration, is_met: impl Fn(&Self) -> bool) -> Result<(), Error> {
        let end = self.channel.now() + limit;
        while !is_met(self) && self.channel.now() < end {
            self.check_patience()?;
            if let Some(heard) = self.channel.receive(end.saturating_sub(self.channel.now())) {
                self.note(heard);
            }
        }
        Ok(())
    }

    fn check_patience(&self) -> Result<(), Error> {
        let now = self.channel.now();
        let is_gone = self.offline_since.is_some_and(|since| now > since + GRACE);
        if now > self.deadline || is_gone && !self.awaits_return {
            Err(Error::Lost)
        } else {
            Ok(())
        }
    }

    fn note(&mut self, heard: Heard) {
        let offline_since = self.offline_since.take();
        match heard {
            Heard::Offline => self.offline_since = offline_since.or(Some(self.channel.now())),
            Heard::Loader(message) => self.reply.add(&message),
            Heard::Status(status) => {
                self.has_restarted |= status.uptime_s < self.uptime_s;
                self.uptime_s = status.uptime_s;
                self.note_ticket(&status.ticket, false);
            }
            Heard::Outcome(outcome) => {
                let Ok(id) = CommandId::from_hex(&outcome.command) else { return };
                let is_latest = id == self.latest.id;
                self.note_ticket(&outcome.ticket, is_latest);
                match outcome.verdict {
                    _ if !is_latest => {
                        self.latest.is_answered_early |=
                            self.is_done() && self.earlier.contains(&id);
                    }
                    Verdict::Done => self.latest.is_done = true,
                    Verdict::StaleTicket => self.latest.stale_copies += 1,
                    refusal => self.latest.refusal = Some(refusal),
                }
            }
        }
    }

    /// A false ticket costs one command, since the board's answer to that has the true ticket.
    fn note_ticket(&mut self, text: &str, answers_latest: bool) {
        if let Ok(ticket) = Ticket::from_hex(text)
            && (self.past_tickets.insert(ticket) || answers_latest)
        {
            self.ticket = Some(ticket);
        }
    }
}
