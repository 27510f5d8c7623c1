//! The state machine that takes an SD card through its start-up, or through reading one block.

use core::task::{Poll, ready};

use tockade_abi::driver::card::BLOCK_BYTES;
use tockade_exhibit::Context;
use tockade_hil::{OutputPin, SpiBus};
use tockade_kernel::{Instant, Micros};

use super::wire::{self, COMMAND_BYTES, CSD_BYTES, Damaged, IDLE, LONGEST_PACKET, Packet};
use crate::spi::Link;
use crate::wait::reach;

const START_HZ: u32 = 400_000;
/// Half of the rate that a card allows, to leave a margin for long wires.
const RUNNING_HZ: u32 = 12_500_000;

/// A card needs at least 74 clocks before its first command.
const WAKING_BYTES: usize = 10;
/// The offset in an SPI exchange at which the command ends. One idle byte comes first.
const COMMAND_END: usize = 1 + COMMAND_BYTES;
/// Up to eight idle bytes, the status, four more bytes of response, and one idle byte.
const RESPONSE_BYTES: usize = 14;

/// A healthy card may take 1 s.
const START_LIMIT: Micros = Micros::from_millis(2000);
const START_PAUSE: Micros = Micros::from_millis(10);
/// A healthy card may take 100 ms.
const READ_LIMIT: Micros = Micros::from_millis(250);
const ATTEMPTS: u8 = 3;

// A response's status.
const READY: u8 = 0;
const STARTING: u8 = 1 << 0;
const ILLEGAL_COMMAND: u8 = 1 << 2;

/// 2.7 to 3.6 V, and a pattern for the card to echo.
const VOLTAGE_CHECK: u32 = 0x1AA;
const HIGH_CAPACITY: u32 = 1 << 30;
/// The OCR register's power-up bit. The capacity bit is valid only when this bit is set.
const POWERED_UP: u32 = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    Silent,
    Unusable,
    Unreadable,
}

/// What one exchange is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Wake,
    /// If the board was reset during a read, the card still has the rest of that block to send.
    Drain,
    Reset,
    CheckVoltage,
    EnableCrc,
    /// Says that the next command is of the SD card's own set.
    Prefix,
    Start,
    AskCapacityClass,
    SetBlockLength,
    AskCsd,
    AskBlock(u32),
    /// Receives the rest of the data that either of the two steps above asked for.
    Receive,
}

#[derive(Clone, Copy)]
enum State {
    Due(Step, Instant),
    Sent(Step),
    Done,
}

pub struct Card<B, P> {
    link: Link<B>,
    select: P,
    state: State,
    /// The command that a retry goes back to, and how many tries it has had.
    retry: (Step, u8),
    deadline: Instant,
    /// The capacity bit that the host offers, and later the bit that the card returns.
    capacity: u32,
    packet: Packet,
}

impl<B: SpiBus, P: OutputPin> Card<B, P> {
    pub fn new(bus: B, select: P) -> Self {
        Self {
            link: Link::new(bus),
            select,
            state: State::Done,
            retry: (Step::Reset, 0),
            deadline: Instant(0),
            capacity: 0,
            packet: Packet::default(),
        }
    }

    /// Abandons any work, and begins start-up, after which [`data`](Self::data) is the CSD
    /// register.
    pub fn begin_start(&mut self) {
        self.state = then(Step::Wake);
    }

    pub fn begin_read(&mut self, block: u32) {
        self.state = self.first_try(Step::AskBlock(block));
    }

    /// Advances the start-up or the read, and requests a service for the next step.
    pub fn poll(&mut self, context: &mut Context) -> Poll<Result<(), Failure>> {
        let outcome = loop {
            ready!(self.link.poll(context));
            self.state = match self.state {
                State::Due(step, time) => {
                    ready!(reach(time, context));
                    if !self.is_too_busy_for(step) {
                        self.send(step, context);
                        State::Sent(step)
                    } else if context.now() < self.deadline {
                        self.send(Step::Drain, context);
                        then(step)
                    } else {
                        break Err(Failure::Unusable);
                    }
                }
                State::Sent(step) => match self.follow(step, context.now()) {
                    Ok(state) => state,
                    Err(failure) => break Err(failure),
                },
                State::Done => break Ok(()),
            };
        };
        self.state = State::Done;
        self.select.set_high(true);
        Poll::Ready(outcome)
    }

    pub fn data(&self) -> &[u8] {
        self.packet.data()
    }

    /// During start-up, some cards hold their output low after a response. Such a card would miss
    /// the next command, and the zeros would be mistaken for [`READY`].
    fn is_too_busy_for(&mut self, step: Step) -> bool {
        use Step::*;
        let follows_response = !matches!(step, Wake | Drain | Reset | AskBlock(_) | Receive);
        follows_response && self.link.heard().last().is_some_and(|&byte| byte != IDLE)
    }

    fn send(&mut self, step: Step, context: &Context) {
        let command = |index, argument| (COMMAND_END + RESPONSE_BYTES, Some((index, argument)));
        let (len, command) = match step {
            Step::Wake => (WAKING_BYTES, None),
            Step::Drain => (LONGEST_PACKET, None),
            Step::Reset => command(0, 0),
            Step::CheckVoltage => command(8, VOLTAGE_CHECK),
            Step::EnableCrc => command(59, 1),
            Step::Prefix => command(55, 0),
            Step::Start => command(41, self.capacity),
            Step::AskCapacityClass => command(58, 0),
            Step::SetBlockLength => command(16, BLOCK_BYTES as u32),
            Step::AskCsd => command(9, 0),
            Step::AskBlock(block) if self.capacity == HIGH_CAPACITY => command(17, block),
            Step::AskBlock(block) => command(17, block.saturating_mul(BLOCK_BYTES as u32)),
            // A card needs eight more clocks to finish.
            Step::Receive => (self.packet.missing() + 1, None),
        };
        let has_started = matches!(step, Step::AskCsd | Step::AskBlock(_) | Step::Receive);
        self.select.set_high(step == Step::Wake);
        self.link.start(len, if has_started { RUNNING_HZ } else { START_HZ }, context, |bytes| {
            bytes.fill(IDLE);
            if let Some((index, argument)) = command {
                bytes[1..COMMAND_END].copy_from_slice(&wire::command(index, argument));
            }
        });
    }

    /// The state that follows `step`, given the card's response.
    fn follow(&mut self, step: Step, now: Instant) -> Result<State, Failure> {
        let heard = self.link.heard();
        let response = heard.get(COMMAND_END..).and_then(wire::response);
        let (status, rest) =
            response.map_or((None, &[][..]), |(status, rest)| (Some(status), rest));
        let word = rest.first_chunk().map_or(0, |&bytes| u32::from_be_bytes(bytes));
        Ok(match (step, status) {
            (Step::Wake, _) => self.first_try(Step::Drain),
            (Step::Drain, _) if heard.iter().all(|&byte| byte == IDLE) => {
                self.first_try(Step::Reset)
            }
            // Some cards hold their output low until they are reset.
            (Step::Drain, _) => {
                self.try_again(Failure::Silent).unwrap_or_else(|_| self.first_try(Step::Reset))
            }
            (Step::Receive, _) => {
                let progress = self.packet.feed(heard);
                self.after_data(progress, now)?
            }
            (Step::Reset, Some(STARTING)) => {
                self.deadline = now + START_LIMIT;
                then(Step::CheckVoltage)
            }
            (Step::Reset, _) => self.try_again(Failure::Silent)?,
            (_, None) => return Err(Failure::Silent),

            (Step::CheckVoltage, Some(STARTING)) if word & 0xFFF == VOLTAGE_CHECK => {
                self.capacity = HIGH_CAPACITY;
                then(Step::EnableCrc)
            }
            // A card from before version 2.
            (Step::CheckVoltage, Some(status)) if status & ILLEGAL_COMMAND != 0 => {
                self.capacity = 0;
                then(Step::EnableCrc)
            }
            // Some cards refuse this. Their data is checked all the same.
            (Step::EnableCrc, _) => then(Step::Prefix),
            (Step::Prefix, Some(READY | STARTING)) => then(Step::Start),
            (Step::Start, Some(STARTING)) if now < self.deadline => {
                State::Due(Step::Prefix, now + START_PAUSE)
            }
            (Step::Start, Some(READY)) => then(Step::AskCapacityClass),
            // Some cards still say here that they are starting.
            (Step::AskCapacityClass, Some(READY | STARTING)) if word & POWERED_UP != 0 => {
                self.capacity &= word;
                match self.capacity {
                    HIGH_CAPACITY => self.first_try(Step::AskCsd),
                    _ => then(Step::SetBlockLength),
                }
            }
            (Step::SetBlockLength, Some(READY)) => self.first_try(Step::AskCsd),

            (Step::AskCsd | Step::AskBlock(_), Some(READY)) => {
                self.packet.expect(if step == Step::AskCsd { CSD_BYTES } else { BLOCK_BYTES });
                self.deadline = now + READ_LIMIT;
                let progress = self.packet.feed(rest);
                self.after_data(progress, now)?
            }
            (Step::AskCsd | Step::AskBlock(_), _) => self.try_again(Failure::Unreadable)?,
            _ => return Err(Failure::Unusable),
        })
    }

    fn after_data(
        &mut self,
        progress: Poll<Result<(), Damaged>>,
        now: Instant,
    ) -> Result<State, Failure> {
        match progress {
            Poll::Ready(Ok(())) => Ok(State::Done),
            Poll::Ready(Err(Damaged)) => self.try_again(Failure::Unreadable),
            Poll::Pending if now < self.deadline => Ok(then(Step::Receive)),
            Poll::Pending => Err(Failure::Silent),
        }
    }

    fn first_try(&mut self, step: Step) -> State {
        self.retry = (step, 1);
        then(step)
    }

    fn try_again(&mut self, failure: Failure) -> Result<State, Failure> {
        let (step, tries) = &mut self.retry;
        *tries += 1;
        if *tries <= ATTEMPTS { Ok(then(*step)) } else { Err(failure) }
    }
}

fn then(step: Step) -> State {
    State::Due(step, Instant(0))
}
