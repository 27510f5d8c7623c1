//! Lets through only the commands that the gallery has signed for this board, and each only once.
//!
//! The network app is not trusted, so the gate judges its own copy of a command.

use core::task::Poll;

use heapless::Vec;
use tockade_abi::ErrorCode;
use tockade_abi::driver::gallery::{self, Outcome};
use tockade_exhibit::{Context, Trouble};
use tockade_gallery_wire::command::{
    self, Action, Command, CommandId, MAX_BYTES, SIGNATURE_BYTES, Ticket, Verdict,
};
use tockade_hil::Entropy;
use tockade_kernel::{Instant, Micros};

use crate::NAME;
use crate::signature::{Progress, Verifier};
use crate::tickets::Tickets;

/// A slice of a check takes up to 1 ms, so this leaves a game three quarters of the CPU.
const REST: Micros = Micros::from_millis(3);
/// This leaves it nine tenths. Forgeries slow the checks but never stop them, or a trickle of
/// forgeries would lock the gallery out.
const WARY_REST: Micros = Micros::from_millis(9);
const WARY_AFTER_FORGERY: Micros = Micros::from_millis(10_000);

const NO_TICKETS: Trouble = Trouble("the chip gave no random numbers, so no command is obeyed");

pub struct Gate {
    verifier: Option<Verifier>,
    tickets: Option<Tickets>,
    untold_trouble: Option<Trouble>,
    /// The latest command, with its signature.
    bytes: Vec<u8, MAX_BYTES>,
    id: CommandId,
    stage: Stage,
    latest_authentic: Option<(CommandId, Verdict)>,
    next_slice: Instant,
    wary_until: Instant,
}

/// Where the latest command has got to.
#[expect(clippy::large_enum_variant, reason = "there is one, and no heap")]
enum Stage {
    NoCommand,
    Submitted,
    Checking(Progress),
    Obeying,
    Judged(Verdict),
}

impl Gate {
    /// With a key of zeros, or a broken generator, the gate lets nothing through.
    // Out of line, so that the stack in which the key is made ready is free afterwards.
    #[inline(never)]
    pub fn new(key: &[u8; 32], entropy: &mut dyn Entropy, boots: u32) -> Self {
        let tickets = Tickets::new(entropy, boots);
        Self {
            verifier: Verifier::new(key),
            untold_trouble: tickets.is_none().then_some(NO_TICKETS),
            tickets,
            bytes: Vec::new(),
            id: CommandId::default(),
            stage: Stage::NoCommand,
            latest_authentic: None,
            next_slice: Instant(0),
            wary_until: Instant(0),
        }
    }

    /// What the next command must hold.
    pub fn ticket(&self) -> Ticket {
        self.tickets.as_ref().map(Tickets::current).unwrap_or_default()
    }

    /// Takes a command, which [`service`](Self::service) will judge.
    pub fn submit(&mut self, bytes: &[u8]) -> Result<(), ErrorCode> {
        let (Stage::NoCommand | Stage::Judged(_)) = self.stage else { return Err(ErrorCode::Busy) };
        self.bytes.clear();
        // A command that is too long is left empty, and so is malformed.
        self.bytes.extend_from_slice(bytes).ok();
        (self.id, self.stage) = (command::id(bytes), Stage::Submitted);
        Ok(())
    }

    pub fn outcome(&self, which: u32) -> Result<Outcome, ErrorCode> {
        let (command, verdict) = match (which, &self.stage) {
            (gallery::LATEST, Stage::NoCommand) => return Err(ErrorCode::Invalid),
            (gallery::LATEST, &Stage::Judged(verdict)) => (self.id, verdict),
            (gallery::LATEST, _) => return Err(ErrorCode::Busy),
            (gallery::LATEST_AUTHENTIC, _) => self.latest_authentic.ok_or(ErrorCode::Invalid)?,
            _ => return Err(ErrorCode::Invalid),
        };
        Ok(Outcome { command, ticket: self.ticket(), verdict: verdict as u32 })
    }

    /// Takes the command a step further, and returns whether that has given it its outcome.
    ///
    /// `obey` is called once for an authentic command, and never for another.
    pub fn service(
        &mut self,
        context: &mut Context,
        obey: impl FnOnce(Action, &mut Context) -> Verdict,
    ) -> bool {
        context.shared.report_health(NAME, None, self.untold_trouble.take());
        if let Some(tickets) = &mut self.tickets {
            context.wake_at(tickets.replace_if_expired(context.now()));
        }
        let Poll::Ready(verdict) = self.step(context, obey) else { return false };
        self.stage = Stage::Judged(verdict);
        true
    }

    fn step(
        &mut self,
        context: &mut Context,
        obey: impl FnOnce(Action, &mut Context) -> Verdict,
    ) -> Poll<Verdict> {
        if let Stage::NoCommand | Stage::Judged(_) = self.stage {
            return Poll::Pending;
        }
        let (Some(verifier), Some(tickets)) = (&self.verifier, &mut self.tickets) else {
            return Poll::Ready(Verdict::NoKey);
        };
        let Some((command, signed, signature)) = split(&self.bytes) else {
            return Poll::Ready(Verdict::Malformed);
        };
        match &mut self.stage {
            Stage::Submitted if command.board != context.shared.board_id => {
                return Poll::Ready(Verdict::OtherBoard);
            }
            Stage::Submitted if command.ticket != tickets.current() => {
                return Poll::Ready(Verdict::StaleTicket);
            }
            Stage::Submitted => self.stage = Stage::Checking(Progress::Start),
            Stage::Checking(_) if context.now() < self.next_slice => {}
            Stage::Checking(progress) => {
                let is_good = verifier.check(signed, signature, progress);
                self.next_slice = context.now() + self.rest(context);
                match is_good {
                    Poll::Pending => {}
                    Poll::Ready(true) => self.stage = Stage::Obeying,
                    Poll::Ready(false) => {
                        self.wary_until = context.now() + WARY_AFTER_FORGERY;
                        context.shared.count("commands with bad signatures", 1);
                        return Poll::Ready(Verdict::BadSignature);
                    }
                }
            }
            Stage::Obeying => {
                let verdict = obey(command.action, context);
                tickets.replace(context.now());
                self.latest_authentic = Some((self.id, verdict));
                return Poll::Ready(verdict);
            }
            Stage::NoCommand | Stage::Judged(_) => {}
        }
        context.wake_at(self.next_slice);
        Poll::Pending
    }

    /// How long apps have the CPU after a slice. None is in the foreground during sleep or a load.
    fn rest(&self, context: &Context) -> Micros {
        match context.shared.foreground() {
            None => Micros(0),
            Some(_) if context.now() < self.wary_until => WARY_REST,
            Some(_) => REST,
        }
    }
}

/// The command, the bytes that were signed, and their signature.
fn split(bytes: &[u8]) -> Option<(Command<'_>, &[u8], &[u8; SIGNATURE_BYTES])> {
    let (signed, signature) = bytes.split_last_chunk()?;
    Some((Command::decode(signed)?, signed, signature))
}
