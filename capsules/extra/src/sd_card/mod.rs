//! The `card` driver, on an SD card in SPI mode. It only reads, so no power cut can harm the card.

mod card;
pub mod wire;

use core::task::Poll;

use tockade_abi::driver::EXISTS;
use tockade_abi::driver::card::{ALLOW_BLOCKS, BLOCK_BYTES, OPEN, READ, UPCALL_DONE};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::{OutputPin, SpiBus};
use tockade_kernel::{Capsule, Command, ProcessId, Triggers};

use self::card::{Card, Failure};
use crate::health::{Health, Trouble};

/// The length of the bus's buffer.
pub const BUFFER_BYTES: usize = wire::LONGEST_PACKET + 1;

const NO_CARD: Trouble = Trouble("no card");
const PULLED: Trouble = Trouble("the card has been pulled, or has stopped answering");
const UNUSABLE: Trouble = Trouble("the card is of a kind that cannot be used");
const UNREADABLE: Trouble = Trouble("a block cannot be read");

#[derive(Clone, Copy)]
enum Request {
    Open,
    Read { first: u32, count: u32, done: u32 },
}

pub struct SdCard<B, P> {
    card: Card<B, P>,
    /// The process that has the card open, and the card's number of blocks.
    open: Option<(ProcessId, u32)>,
    request: Option<(ProcessId, Request)>,
    /// The block that could not be read. The card counts as faulty until that block is read.
    bad_block: Option<u32>,
    health: Health,
}

impl<B: SpiBus, P: OutputPin> SdCard<B, P> {
    /// The bus's buffer is [`BUFFER_BYTES`] long.
    pub fn new(bus: B, select: P) -> Self {
        let (card, health) = (Card::new(bus, select), Health::new("sd-card"));
        Self { card, open: None, request: None, bad_block: None, health }
    }

    fn begin(&mut self, command: Command, context: &Context) -> Result<Request, ErrorCode> {
        let Command { caller, number, arguments: [first, count], .. } = command;
        if self.request.is_some_and(|(process, _)| context.is_alive(process)) {
            return Err(ErrorCode::Busy);
        }
        if number == OPEN {
            self.open = None;
            self.card.begin_start();
            return Ok(Request::Open);
        }
        let (_, blocks) =
            self.open.filter(|(holder, _)| *holder == caller).ok_or(ErrorCode::Off)?;
        if count == 0 || count > blocks.saturating_sub(first) {
            return Err(ErrorCode::Invalid);
        }
        if count
            > context.read_write_span(caller, Driver::Card, ALLOW_BLOCKS).len / BLOCK_BYTES as u32
        {
            return Err(ErrorCode::Size);
        }
        self.card.begin_read(first);
        Ok(Request::Read { first, count, done: 0 })
    }

    fn opened(&mut self, process: ProcessId, context: &mut Context) -> Result<u32, ErrorCode> {
        let Some(blocks) = wire::blocks(self.card.data()) else {
            return Err(self.fail(Request::Open, Failure::Unusable, context));
        };
        self.open = Some((process, blocks));
        if self.bad_block.is_none() {
            self.health.set(None, context);
        }
        Ok(blocks)
    }

    /// Gives the process the `index`th block of its request.
    fn deliver(
        &self,
        process: ProcessId,
        index: u32,
        context: &mut Context,
    ) -> Result<(), ErrorCode> {
        // The process may have ended, or withdrawn its buffer, since it made the request.
        let buffer = context.read_write(process, Driver::Card, ALLOW_BLOCKS);
        let place = buffer.chunks_exact_mut(BLOCK_BYTES).nth(index as usize);
        place.map(|place| place.copy_from_slice(self.card.data())).ok_or(ErrorCode::Size)
    }

    fn fail(&mut self, request: Request, failure: Failure, context: &mut Context) -> ErrorCode {
        let was_pulled = self.health.trouble() == Some(PULLED);
        let (trouble, error) = match (failure, request) {
            (Failure::Silent, Request::Open) if !was_pulled => (NO_CARD, ErrorCode::NoDevice),
            (Failure::Silent, _) => (PULLED, ErrorCode::NoDevice),
            (Failure::Unusable, _) => (UNUSABLE, ErrorCode::NoSupport),
            (Failure::Unreadable, _) => (UNREADABLE, ErrorCode::Fail),
        };
        self.bad_block = match (failure, request) {
            (Failure::Unreadable, Request::Read { first, done, .. }) => Some(first + done),
            _ => None,
        };
        self.health.set(Some(trouble), context);
        error
    }
}

impl<B: SpiBus, P: OutputPin> Capsule<Exhibit> for SdCard<B, P> {
    fn drivers(&self) -> DriverSet {
        Driver::Card.into()
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        match command.number {
            EXISTS => {}
            OPEN | READ => {
                self.request = Some((command.caller, self.begin(command, context)?));
                self.service(context);
            }
            _ => return Err(ErrorCode::NoSupport),
        }
        Ok(Reply::Done)
    }

    fn triggers(&self) -> Triggers {
        Triggers::NONE
    }

    fn service(&mut self, context: &mut Context) {
        while let Some((process, request)) = self.request
            && let Poll::Ready(outcome) = self.card.poll(context)
        {
            let outcome = match (outcome, request) {
                (Err(failure), _) => Err(self.fail(request, failure, context)),
                (Ok(()), Request::Open) => self.opened(process, context),
                (Ok(()), Request::Read { first, count, done }) => {
                    if self.bad_block.take_if(|block| *block == first + done).is_some() {
                        self.health.set(None, context);
                    }
                    let delivery = self.deliver(process, done, context);
                    if delivery.is_ok() && done + 1 < count {
                        self.request =
                            Some((process, Request::Read { first, count, done: done + 1 }));
                        self.card.begin_read(first + done + 1);
                        continue;
                    }
                    delivery.map(|()| count)
                }
            };
            self.request = None;
            self.open.take_if(|_| outcome.is_err());
            let arguments =
                outcome.map_or_else(|error| [error as u32, 0, 0], |blocks| [0, blocks, 0]);
            context.upcall(process, Driver::Card, UPCALL_DONE, arguments);
        }
    }
}
