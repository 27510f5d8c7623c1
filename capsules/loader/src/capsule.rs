//! The session with a client: when a session begins and ends, and how each request is answered
//! before the client times out.

use core::fmt::Write;
use core::mem;

use tockade_exhibit::{Context, Exhibit};
use tockade_hil::Flash;
use tockade_kernel::{AppFlashWrite, Capsule, Instant, Micros, ProcessControl};

use crate::commit::Commit;
use crate::halt::{Halt, Step};
use crate::line::{Line, Printer};
use crate::reply::Reply;
use crate::staging::Staging;
use crate::store::StoredData;
use crate::transfer::{ATTRIBUTES_BYTES, Transfer};
use crate::wire::{self, Code, Decoder, ESCAPE, Request};

/// tockloader gives up on a reply after 1.5 s.
const REPLY_US: u32 = 1_150_000;
const CLIENT_TIMEOUT_US: u32 = 5_000_000;
/// A gallery needs time to notice a lost message and to try again.
const REMOTE_TIMEOUT_US: u32 = 20_000_000;
/// This much takes about 20 ms. Apps may be driving motors while a client asks for a long CRC.
const CRC_BYTES_AT_ONCE: u32 = 16 * 1024;
/// A visitor may be playing, and must not notice a backup.
const REMOTE_CRC_BYTES_AT_ONCE: u32 = 256;
/// Newly started apps read their scores from bank 2, and an erase there would delay them.
const ERASE_DELAY_US: u32 = 3_000_000;
/// With no client, erases are this far apart, so that storage can answer a game in between.
const BETWEEN_ERASES: Micros = Micros::from_millis(50);
/// How soon the loader runs again when it has work that is not waiting for hardware.
const WORK_PERIOD_US: u32 = 1000;
/// The port and the flash raise interrupts, so this period only serves the timeouts above.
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

/// The board must list this capsule before the console and storage. The loader then sees each
/// received byte first, and gets the flash first when an erase ends.
pub struct Loader<'a, L> {
    /// The request being processed. Later bytes wait in the port's queue.
    request: Option<Request>,
    /// The request was acknowledged before its work was done, to beat the client's timeout.
    is_answered: bool,
    /// Outside a session: the last byte was `FC`. In a session: the last request was a reset.
    follows_prefix: bool,
    /// The loader saw this client's opening ping. This is false after a board reset or a timeout,
    /// so that the remainder of a transfer is never committed as if it were complete.
    has_handshake: bool,
    /// A client vanished after writing, and the console has not yet reported the timeout.
    has_unreported_timeout: bool,
    /// Some staging sectors may still need erasing.
    needs_erase: bool,
    next_erase_step: Instant,
    is_allowed: bool,
    /// When a request last began or ended. The value wraps, which at worst lengthens one wait.
    last_activity_us: u32,
    line: &'a L,
    reply: Reply,
    transfer: Transfer<'a>,
    decoder: Decoder,
}

impl<'a, L: Line> Loader<'a, L> {
    pub fn new(line: &'a L, parts: Parts<'a>) -> Self {
        let mut staging = Staging::new(parts.flash, parts.staging);
        let commit = Commit::read_journal(&mut staging);
        Self {
            request: commit.is_some().then_some(Request::Exit),
            is_answered: false,
            follows_prefix: false,
            has_handshake: false,
            has_unreported_timeout: false,
            needs_erase: staging.looks_used(),
            next_erase_step: Instant(0),
            is_allowed: parts.is_allowed,
            last_activity_us: 0,
            line,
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

    /// Lets clients back up and restore `store`. The board must call this before the first service,
    /// which may have a restore to finish.
    pub fn serve_backups_of(&mut self, store: &'a dyn StoredData) {
        self.transfer.store = Some(store);
    }

    /// Whether a power cut interrupted a commit. If so, app flash may be half written, so the board
    /// must not load the apps. The loader loads them once the commit is finished.
    pub fn has_commit_to_finish(&self) -> bool {
        self.transfer.is_committing()
    }

    /// Handles requests and replies until there is a wait for the flash or the port.
    fn run_protocol(&mut self, context: &mut Context) -> Step {
        loop {
            if !self.reply.is_sent() {
                if self.line.room() < 2 {
                    return Ok(());
                }
                self.send_some(context)?;
            } else if let Some(request) = self.request {
                self.process(request, context)?;
            } else if let Some(byte) = self.line.receive() {
                if self.line.is_taken() {
                    self.decode(byte, context)
                } else {
                    self.watch_for_client(byte, context)
                }
            } else {
                return Ok(());
            }
        }
    }

    fn send_some(&mut self, context: &Context) -> Step {
        if let Some(code) = self.reply.code.take() {
            self.line.send(&[ESCAPE, code as u8]);
        } else {
            self.transfer.wait_until_readable()?;
            let byte = self.reply.take_byte(|at| self.transfer.byte(context, at));
            self.line.send(wire::escaped(&byte));
        }
        Ok(())
    }

    /// Outside a session: watches for a client's first bytes, and passes the rest to the console.
    fn watch_for_client(&mut self, byte: u8, context: &Context) {
        let follows_escape = mem::replace(&mut self.follows_prefix, byte == ESCAPE);
        if follows_escape && wire::begins_exchange(byte) {
            self.line.set_taken(true);
            self.decoder.restart_after_escape();
            self.decode(byte, context);
        } else if byte != ESCAPE {
            self.line.pass_on(byte);
        }
    }

    fn decode(&mut self, byte: u8, context: &Context) {
        self.request = self.decoder.push(byte);
        self.note_activity(context);
    }

    /// Only valid requests restart the timeout, or line noise could keep the console muted.
    fn note_activity(&mut self, context: &Context) {
        if !matches!(self.request, None | Some(Request::Unknown | Request::Garbled)) {
            self.last_activity_us = context.now().0 as u32;
        }
    }

    fn idle_us(&self, context: &Context) -> u32 {
        (context.now().0 as u32).wrapping_sub(self.last_activity_us)
    }

    fn process(&mut self, request: Request, context: &mut Context) -> Step {
        let is_due = self.idle_us(context) >= REPLY_US;
        let code = match self.execute(request, is_due, context) {
            // An erase can outlast the client's timeout, so a waiting write is acknowledged early.
            // The page stays in the decoder, and if the write fails, the next request is refused.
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
        self.note_activity(context);
        (self.request, self.follows_prefix) = (None, request == Request::Reset);
        Ok(())
    }

    fn execute(
        &mut self,
        request: Request,
        is_due: bool,
        context: &mut Context,
    ) -> Step<Option<Code>> {
        let (transfer, span) = (&mut self.transfer, self.decoder.span());
        if matches!(request, Request::Attribute | Request::Read)
            && !(is_due || transfer.has_written() || self.line.is_remote())
        {
            // A client reads before it writes. Delaying the reads gives time to erase the log.
            transfer.draft.staging.prepare_ahead(1)?;
        }
        Ok(Some(match request {
            Request::Ping => {
                self.begin_session(context);
                Code::Pong
            }
            Request::Reset => {
                // With --no-bootloader-entry there is no ping, but an extra reset.
                if self.follows_prefix {
                    self.begin_session(context);
                }
                return Ok(None);
            }
            Request::Info => self.reply.info(),
            Request::Attribute => self.reply.attribute(self.decoder.slot()),
            Request::Read | Request::Crc if !transfer.is_readable(span) => Code::BadAddress,
            Request::Read => {
                transfer.note_read(span.start);
                self.reply.read(span)
            }
            Request::Crc => {
                let at_once = if self.line.is_remote() {
                    REMOTE_CRC_BYTES_AT_ONCE
                } else {
                    CRC_BYTES_AT_ONCE
                };
                self.reply.crc(transfer.crc(context, span, at_once)?)
            }
            Request::WritePage | Request::ErasePage => {
                // The first write suspends the apps in this same call, so no game can start between.
                let may_write = transfer.has_written() || self.line.may_interrupt(&context.shared);
                match transfer.progress.refusal {
                    Some(refusal) => Err(refusal),
                    None if !self.is_allowed => Err(Halt::LoadingOff),
                    None if !self.has_handshake => Err(Halt::Unfinished),
                    None if !may_write => Err(Halt::Objection),
                    None if request == Request::ErasePage => transfer.erase(context, span.start),
                    None => transfer.write(context, span.start, self.decoder.page()),
                }?;
                Code::Ok
            }
            Request::OpenStore if transfer.open_store()? => Code::Ok,
            Request::Exit => return self.exit(context).map(|()| None),
            Request::OpenStore | Request::Unknown => Code::Unknown,
            Request::Garbled if transfer.has_written() => return Err(Halt::Garbled),
            Request::Garbled => Code::BadArguments,
        }))
    }

    /// Starts a session with a new client, and drops the last client's unfinished transfer.
    fn begin_session(&mut self, context: &mut Context) {
        self.has_unreported_timeout |= self.transfer.has_written();
        self.has_handshake = true;
        self.transfer.clear(context);
    }

    fn exit(&mut self, context: &mut Context) -> Step {
        let transfer = &mut self.transfer;
        let mut is_done = false;
        if transfer.progress.refusal.is_none()
            && (transfer.has_written() || transfer.is_committing())
        {
            let outcome = transfer.finish(context, self.line.is_remote());
            // Bytes were lost while the CPU was stalled, so discard the rest. A client pings again.
            while self.line.receive().is_some() {}
            match outcome {
                Ok(is_committed) => is_done = is_committed,
                Err(Halt::Wait) => return Err(Halt::Wait),
                Err(halt) => transfer.progress.refusal = Some(halt),
            }
        }
        self.end_session(is_done);
        self.transfer.clear(context);
        Ok(())
    }

    /// Prints the transfer's result, if there is one, and returns the port to the console.
    fn end_session(&mut self, is_done: bool) {
        let (line, progress) = (self.line, &self.transfer.progress);
        let has_timed_out =
            mem::take(&mut self.has_unreported_timeout) || self.transfer.has_written();
        if is_done || has_timed_out || progress.refusal.is_some() {
            line.send(b"\r\nloader: ");
            match progress.refusal {
                None if is_done => line.send(b"done"),
                None => line.send(b"timed out; nothing changed"),
                Some(halt) => {
                    line.send(b"refused: ");
                    if halt.blames_an_app() {
                        write!(Printer(line), "the app at {:#010x}: ", progress.review.address())
                            .ok();
                    }
                    if let (Halt::Unloadable, Some(skip_reason)) =
                        (halt, progress.review.skip_reason)
                    {
                        write!(Printer(line), "{skip_reason}").ok();
                    }
                    let reason =
                        if halt == Halt::Objection { line.objection() } else { halt.reason() };
                    line.send(reason.as_bytes())
                }
            };
            line.send(b"\r\n");
        }
        // A cable client that resumes after a pause would not know what the gallery has changed.
        self.has_handshake &= !line.is_remote();
        line.set_taken(false);
        (self.follows_prefix, self.needs_erase) = (false, true);
    }

    /// Between requests: times out a silent client, and erases sectors for the next transfer.
    fn run_idle_tasks(&mut self, context: &mut Context) -> Step {
        let idle_us = self.idle_us(context);
        let timeout_us = if self.line.is_remote() { REMOTE_TIMEOUT_US } else { CLIENT_TIMEOUT_US };
        if self.line.is_taken() && idle_us >= timeout_us {
            // The rest of a reply must not reach the next client.
            self.reply = Reply::default();
            self.end_session(false);
            // A client that has only read keeps its session: it may be prompting its user.
            if self.transfer.has_written() || self.transfer.progress.refusal.is_some() {
                self.has_handshake = false;
                self.transfer.clear(context);
            }
        }
        // Erases hold up a game's storage, and a remote client has no timeout that they must beat.
        let is_urgent = self.line.is_taken() && !self.line.is_remote();
        if !self.transfer.has_written() && (is_urgent || idle_us >= ERASE_DELAY_US) {
            // One step checks the sector that was erased last, and the next begins another erase.
            if !is_urgent && context.now() < self.next_erase_step {
                return Err(Halt::Wait);
            }
            self.next_erase_step = context.now() + BETWEEN_ERASES;
            self.transfer.draft.staging.prepare_all()?;
            self.needs_erase = false;
        }
        Ok(())
    }

    fn poll(&mut self, context: &mut Context) {
        let is_waiting =
            self.run_protocol(context).and_then(|()| self.run_idle_tasks(context)).is_err();
        self.line.tend(self.request.is_none() && self.reply.is_sent(), context);
        let can_go_on = is_waiting && !self.transfer.draft.staging.flash.is_busy();
        let period_us = if can_go_on { WORK_PERIOD_US } else { WATCH_PERIOD_US };
        context.wake_at(Instant(context.now().0 + u64::from(period_us)));
    }
}

impl<L: Line> Capsule<Exhibit> for Loader<'_, L> {
    fn service(&mut self, context: &mut Context) {
        // The common case is no client and no work, which returns from this loop.
        while self.request.is_none() && !self.line.is_taken() {
            match self.line.receive() {
                Some(byte) => self.watch_for_client(byte, context),
                None if self.needs_erase => break,
                None => return,
            }
        }
        self.poll(context);
    }
}
