//! The conversation with a client: when it begins and ends, and answering each request in time.

use core::fmt::Write;
use core::mem;

use tockade_exhibit::{Context, Exhibit};
use tockade_hil::{Flash, Serial};
use tockade_kernel::{AppFlashWrite, Capsule, Instant, ProcessControl};

use crate::commit::Commit;
use crate::halt::{Halt, Step};
use crate::port::Port;
use crate::reply::Reply;
use crate::staging::Staging;
use crate::transfer::{ATTRIBUTES_BYTES, READABLE, Transfer};
use crate::wire::{self, Code, Decoder, ESCAPE, Request};

/// tockloader gives up on a reply after 1.5 s.
const REPLY_US: u32 = 1_150_000;
const QUIET_US: u32 = 5_000_000;
/// Apps that have just started read their scores, which an erase in that bank would hold up.
const TIDY_DELAY_US: u32 = 3_000_000;
/// While there is work that could go on at once.
const WORK_PERIOD_US: u32 = 1000;
/// The port and the flash interrupt, so this only keeps the times above.
const WATCH_PERIOD_US: u32 = 50_000;

/// What the board gives the loader.
pub struct Parts<'a> {
    pub flash: &'a dyn Flash,
    /// All of [`STAGING_FLASH`](tockade_abi::map::STAGING_FLASH).
    pub staging: &'a mut [u8],
    /// The flash just below the apps, which ends with the kernel's attributes.
    pub attributes: &'a [u8; ATTRIBUTES_BYTES],
    /// Whether clients may write.
    pub is_allowed: bool,
    pub control: ProcessControl,
    pub flash_write: AppFlashWrite,
}

/// It comes before the console and storage in the order of capsules, so that it has the first use of
/// the port, and of flash when an erase ends.
pub struct Loader<'a, S> {
    /// In hand. The next waits in the port.
    request: Option<Request>,
    /// It had to be answered before it was finished.
    is_answered: bool,
    /// Between exchanges, the last byte was `FC`. Within one, the last request was a reset.
    is_primed: bool,
    /// This client was heard from its start. One that lived through a reset or a time-out was not,
    /// and the rest of its transfer must not be taken for the whole.
    is_greeted: bool,
    /// A client that wrote has vanished, and the console has not been told.
    owes_verdict: bool,
    /// There may be sectors to erase.
    is_untidy: bool,
    is_allowed: bool,
    /// When a request last began or ended. It wraps, which at worst makes one wait longer.
    stirred_at_us: u32,
    port: &'a Port<S>,
    reply: Reply,
    transfer: Transfer<'a>,
    decoder: Decoder,
}

impl<'a, S: Serial> Loader<'a, S> {
    pub fn new(port: &'a Port<S>, parts: Parts<'a>) -> Self {
        let mut staging = Staging::new(parts.flash, parts.staging);
        let commit = Commit::read_journal(&mut staging);
        Self {
            request: commit.is_some().then_some(Request::Exit),
            is_answered: false,
            is_primed: false,
            is_greeted: false,
            owes_verdict: false,
            is_untidy: staging.looks_used(),
            is_allowed: parts.is_allowed,
            stirred_at_us: 0,
            port,
            reply: Reply::default(),
            transfer: Transfer::new(
                staging,
                parts.attributes,
                commit,
                parts.control,
                parts.flash_write,
            ),
            decoder: Decoder::default(),
        }
    }

    /// If so, app flash may be in pieces. The board must not load the apps: the loader will.
    pub fn has_commit_to_finish(&self) -> bool {
        self.transfer.is_committing()
    }

    /// Goes on until it must wait for flash, or for the port's next interrupt.
    fn converse(&mut self, context: &mut Context) -> Step {
        loop {
            if !self.reply.is_sent() {
                if self.port.room() < 2 {
                    return Ok(());
                }
                self.send_some(context)?;
            } else if let Some(request) = self.request {
                self.work_on(request, context)?;
            } else if let Some(byte) = self.port.receive() {
                if self.port.is_taken() {
                    self.hear(byte, context)
                } else {
                    self.overhear(byte, context)
                }
            } else {
                return Ok(());
            }
        }
    }

    fn send_some(&mut self, context: &Context) -> Step {
        if let Some(code) = self.reply.code.take() {
            self.port.send(&[ESCAPE, code as u8]);
        } else {
            self.transfer.wait_until_readable()?;
            let byte = self.reply.take_byte(|at| self.transfer.byte(context, at));
            self.port.send(wire::escaped(&byte));
        }
        Ok(())
    }

    /// Between exchanges.
    fn overhear(&mut self, byte: u8, context: &Context) {
        let follows_escape = mem::replace(&mut self.is_primed, byte == ESCAPE);
        if follows_escape && wire::begins_exchange(byte) {
            self.port.set_taken(true);
            self.decoder.restart_after_escape();
            self.hear(byte, context);
        } else if byte != ESCAPE {
            self.port.pass_on(byte);
        }
    }

    fn hear(&mut self, byte: u8, context: &Context) {
        self.request = self.decoder.push(byte);
        self.stir(context);
    }

    /// Noise does not count, or it could keep the console silent.
    fn stir(&mut self, context: &Context) {
        if !matches!(self.request, None | Some(Request::Unknown | Request::Garbled)) {
            self.stirred_at_us = context.now().0 as u32;
        }
    }

    fn still_for_us(&self, context: &Context) -> u32 {
        (context.now().0 as u32).wrapping_sub(self.stirred_at_us)
    }

    fn work_on(&mut self, request: Request, context: &mut Context) -> Step {
        let is_due = self.still_for_us(context) >= REPLY_US;
        let code = match self.carry_out(request, is_due, context) {
            // An erase can outlast the client's patience. But a write that waits for one is safe in
            // the decoder, and if it fails after all, the next request can be told.
            Err(Halt::Wait) => {
                let is_write = matches!(request, Request::WritePage | Request::ErasePage);
                if is_write && is_due && !self.is_answered {
                    (self.reply.code, self.is_answered) = (Some(Code::Ok), true);
                    return Ok(());
                }
                return Err(Halt::Wait);
            }
            Err(halt) => {
                self.transfer.progress.refusal.get_or_insert(halt);
                Some(match halt {
                    Halt::Outside => Code::BadAddress,
                    Halt::Garbled => Code::BadArguments,
                    _ => Code::Failed,
                })
            }
            Ok(code) => code,
        };
        if !mem::take(&mut self.is_answered) {
            self.reply.code = code;
        }
        self.stir(context);
        (self.request, self.is_primed) = (None, request == Request::Reset);
        Ok(())
    }

    fn carry_out(
        &mut self,
        request: Request,
        is_due: bool,
        context: &mut Context,
    ) -> Step<Option<Code>> {
        let (transfer, span) = (&mut self.transfer, self.decoder.span());
        if matches!(request, Request::Attribute | Request::Read)
            && !(is_due || transfer.has_written())
        {
            // A client reads before it writes. Slow replies now buy the time to erase the log.
            transfer.draft.staging.prepare_ahead(1)?;
        }
        Ok(Some(match request {
            Request::Ping => {
                self.greet(context);
                Code::Pong
            }
            Request::Reset => {
                // With --no-bootloader-entry there is no ping, but an extra reset.
                if self.is_primed {
                    self.greet(context);
                }
                return Ok(None);
            }
            Request::Info => self.reply.info(),
            Request::Attribute => self.reply.attribute(self.decoder.slot()),
            Request::Read | Request::Crc if !READABLE.contains(span) => Code::BadAddress,
            Request::Read => {
                transfer.note_read(span.start);
                self.reply.read(span)
            }
            Request::Crc => self.reply.crc(transfer.crc(context, span)?),
            Request::WritePage | Request::ErasePage => {
                match transfer.progress.refusal {
                    Some(refusal) => Err(refusal),
                    None if !self.is_allowed => Err(Halt::LoadingOff),
                    None if !self.is_greeted => Err(Halt::Unfinished),
                    None if request == Request::ErasePage => transfer.erase(context, span.start),
                    None => transfer.write(context, span.start, self.decoder.page()),
                }?;
                Code::Ok
            }
            Request::Exit => return self.exit(context).map(|()| None),
            Request::Unknown => Code::Unknown,
            Request::Garbled if transfer.has_written() => return Err(Halt::Garbled),
            Request::Garbled => Code::BadArguments,
        }))
    }

    /// A new client. What the last one left unfinished is dropped.
    fn greet(&mut self, context: &mut Context) {
        self.owes_verdict |= self.transfer.has_written();
        self.is_greeted = true;
        self.transfer.clear(context);
    }

    fn exit(&mut self, context: &mut Context) -> Step {
        let transfer = &mut self.transfer;
        let mut is_done = false;
        if transfer.progress.refusal.is_none()
            && (transfer.has_written() || transfer.is_committing())
        {
            let outcome = transfer.finish(context);
            // A stalled CPU loses bytes, so what is left of them is no use. A client pings again.
            while self.port.receive().is_some() {}
            match outcome {
                Ok(is_committed) => is_done = is_committed,
                Err(Halt::Wait) => return Err(Halt::Wait),
                Err(halt) => transfer.progress.refusal = Some(halt),
            }
        }
        self.end_exchange(is_done);
        self.transfer.clear(context);
        Ok(())
    }

    /// Gives the verdict, if there is one to give, and then gives the console back.
    fn end_exchange(&mut self, is_done: bool) {
        let (mut port, progress) = (self.port, &self.transfer.progress);
        let has_timed_out = mem::take(&mut self.owes_verdict) || self.transfer.has_written();
        if is_done || has_timed_out || progress.refusal.is_some() {
            port.send(b"\r\nloader: ");
            match progress.refusal {
                None if is_done => port.send(b"done"),
                None => port.send(b"timed out; nothing changed"),
                Some(halt) => {
                    port.send(b"refused: ");
                    if halt.blames_an_app() {
                        write!(port, "the app at {:#010x}: ", progress.review.address()).ok();
                    }
                    if let (Halt::Unfit, Some(objection)) = (halt, progress.review.objection) {
                        write!(port, "{objection}").ok();
                    }
                    port.send(halt.reason().as_bytes())
                }
            };
            port.send(b"\r\n");
        }
        self.port.set_taken(false);
        (self.is_primed, self.is_untidy) = (false, true);
    }

    /// Between requests: gives up on a quiet client, and erases ahead of the next.
    fn keep_house(&mut self, context: &mut Context) -> Step {
        let still_for_us = self.still_for_us(context);
        if self.port.is_taken() && still_for_us >= QUIET_US {
            self.end_exchange(false);
            // One that has only read may be asking its user which app to remove.
            if self.transfer.has_written() || self.transfer.progress.refusal.is_some() {
                self.is_greeted = false;
                self.transfer.clear(context);
            }
        }
        if !self.transfer.has_written() && (self.port.is_taken() || still_for_us >= TIDY_DELAY_US) {
            self.transfer.draft.staging.prepare_all()?;
            self.is_untidy = false;
        }
        Ok(())
    }

    fn attend(&mut self, context: &mut Context) {
        let is_waiting = self.converse(context).and_then(|()| self.keep_house(context)).is_err();
        let can_go_on = is_waiting && !self.transfer.draft.staging.flash.is_busy();
        let period_us = if can_go_on { WORK_PERIOD_US } else { WATCH_PERIOD_US };
        context.wake_at(Instant(context.now().0 + u64::from(period_us)));
    }
}

impl<S: Serial> Capsule<Exhibit> for Loader<'_, S> {
    fn service(&mut self, context: &mut Context) {
        // Nearly every service ends here, having done no more than look at the port.
        while self.request.is_none() && !self.port.is_taken() {
            match self.port.receive() {
                Some(byte) => self.overhear(byte, context),
                None if self.is_untidy => break,
                None => return,
            }
        }
        self.attend(context);
    }
}
