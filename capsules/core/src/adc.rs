//! The ADC driver, for the foreground app: single samples, repeated samples and filled buffers.

use core::ops::ControlFlow::{self, Break, Continue};

use tockade_abi::driver::{EXISTS, adc};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::AnalogInput;
use tockade_kernel::{Capsule, Command, Instant, Micros, ProcessId, Triggers};

const BITS: u32 = 12;
const REFERENCE_MILLIVOLTS: u32 = 3300;
const MAX_HZ: u32 = 48_000;
/// Processes get at least this long to run between two samples, even when sampling is late.
const SHORTEST_REST: Micros = Micros(10);

/// Tock 2.2's only upcall, which identifies a buffer by its address.
const UPCALL_BY_ADDRESS: u32 = 0;
/// The upcall that later releases of libtock-c use, which identifies a buffer by its slot.
const UPCALL_BY_SLOT: u32 = 1;

/// The kinds of sampling, numbered as in the first argument of an upcall.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Sample,
    Samples,
    Buffer,
    Buffers,
}

pub struct Adc<'a, A> {
    channels: &'a [&'a A],
    run: Option<Run<'a, A>>,
}

/// Sampling that is under way.
struct Run<'a, A> {
    owner: ProcessId,
    mode: Mode,
    channel: u32,
    input: &'a A,
    hz: u32,
    due: Instant,
    /// The fraction of a microsecond carried over from earlier periods, in units of 1 / `hz`.
    carry: u32,
    /// The buffer being filled, and how many samples it has.
    slot: u32,
    stored: usize,
}

impl<'a, A: AnalogInput> Adc<'a, A> {
    pub fn new(channels: &'a [&'a A]) -> Self {
        Self { channels, run: None }
    }

    fn start(
        &mut self,
        mode: Mode,
        command: Command,
        context: &mut Context,
    ) -> Result<(), ErrorCode> {
        let Command { caller: owner, arguments: [channel, hz], .. } = command;
        let input = *self.channels.get(channel as usize).ok_or(ErrorCode::Invalid)?;
        context.shared.require_foreground(owner)?;
        if self.run.is_some() {
            return Err(ErrorCode::Busy);
        }
        if mode != Mode::Sample && !matches!(hz, 1..=MAX_HZ) {
            return Err(ErrorCode::Invalid);
        }
        let buffers = match mode {
            Mode::Sample | Mode::Samples => 0,
            Mode::Buffer => 1,
            Mode::Buffers => 2,
        };
        if (0..buffers).any(|slot| context.read_write_span(owner, Driver::Adc, slot).len < 2) {
            return Err(ErrorCode::NoMemory);
        }

        let due = context.now();
        let run = Run { owner, mode, channel, input, hz, due, carry: 0, slot: 0, stored: 0 };
        // The first sample is taken here, where a dead converter can be reported.
        let progress = self.run.insert(run).sample(context);
        if progress != Ok(Continue(())) {
            self.run = None;
        }
        progress.map(drop)
    }
}

impl<A: AnalogInput> Run<'_, A> {
    /// Takes the sample that is due, and says whether there are more to take.
    fn sample(&mut self, context: &mut Context) -> Result<ControlFlow<()>, ErrorCode> {
        let sample = self.input.sample().ok_or(ErrorCode::Fail)? << (u16::BITS - BITS);
        let is_over = match self.mode {
            Mode::Sample | Mode::Samples => {
                self.announce(self.channel, [sample.into(); 2], context);
                self.mode == Mode::Sample
            }
            Mode::Buffer | Mode::Buffers => self.store(sample, context),
        };
        if is_over {
            return Ok(Break(()));
        }
        self.carry += 1_000_000;
        let period = Micros((self.carry / self.hz).into());
        self.carry %= self.hz;
        self.due = (self.due + period).max(context.now() + SHORTEST_REST);
        context.wake_at(self.due);
        Ok(Continue(()))
    }

    /// Stores a sample, and returns whether sampling is over, as it is if the buffer is withdrawn.
    fn store(&mut self, sample: u16, context: &mut Context) -> bool {
        let (cells, _) = context.read_write(self.owner, Driver::Adc, self.slot).as_chunks_mut();
        if let Some(cell) = cells.get_mut(self.stored) {
            *cell = sample.to_le_bytes();
            self.stored += 1;
        }
        if self.stored < cells.len() {
            return false;
        }
        let count = cells.len() as u32;
        self.announce_buffer(count, context);
        (self.slot, self.stored) = (self.slot ^ 1, 0);
        self.mode == Mode::Buffer || count == 0
    }

    fn announce_buffer(&self, count: u32, context: &mut Context) {
        let address = context.read_write_span(self.owner, Driver::Adc, self.slot).start;
        self.announce(count << 8 | self.channel, [address, self.slot], context);
    }

    /// `third` holds the last argument of each of the two upcalls.
    fn announce(&self, second: u32, third: [u32; 2], context: &mut Context) {
        let Self { owner, mode, .. } = *self;
        let by_address = context.is_subscribed(owner, Driver::Adc, UPCALL_BY_ADDRESS);
        let by_slot = context.is_subscribed(owner, Driver::Adc, UPCALL_BY_SLOT);

        // libtock-c's blocking calls wait for this upcall even when subscribed to the other. It is
        // queued first so that, if unwanted, the yield that runs the other discards it.
        if by_address || !by_slot || matches!(mode, Mode::Sample | Mode::Buffer) {
            // libtock-rs expects the sample in place of the mode. Its apps have fixed addresses.
            let is_rust =
                by_address && context.process(owner).is_some_and(|it| it.has_fixed_address());
            let first = if is_rust && mode == Mode::Sample { third[0] } else { mode as u32 };
            context.upcall(owner, Driver::Adc, UPCALL_BY_ADDRESS, [first, second, third[0]]);
        }
        if by_slot {
            context.upcall(owner, Driver::Adc, UPCALL_BY_SLOT, [mode as u32, second, third[1]]);
        }
    }
}

impl<A: AnalogInput> Capsule<Exhibit> for Adc<'_, A> {
    fn drivers(&self) -> DriverSet {
        Driver::Adc.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::CHANGE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let mode = match command.number {
            EXISTS => return Ok(Reply::One(self.channels.len() as u32)),
            adc::RESOLUTION_BITS => return Ok(Reply::One(BITS)),
            adc::REFERENCE_MILLIVOLTS => return Ok(Reply::One(REFERENCE_MILLIVOLTS)),
            adc::STOP => {
                if self.run.as_ref().is_some_and(|run| run.owner == command.caller) {
                    self.run = None;
                }
                return Ok(Reply::Done);
            }
            adc::SAMPLE => Mode::Sample,
            adc::SAMPLE_REPEATEDLY => Mode::Samples,
            adc::FILL_BUFFER => Mode::Buffer,
            adc::FILL_BUFFERS_IN_TURN => Mode::Buffers,
            _ => return Err(ErrorCode::NoSupport),
        };
        self.start(mode, command, context).and(Ok(Reply::Done))
    }

    fn service(&mut self, context: &mut Context) {
        let Some(run) = &mut self.run else { return };
        let progress = match context.shared.require_foreground(run.owner) {
            Ok(()) if context.now() < run.due => return context.wake_at(run.due),
            allowed => allowed.and_then(|()| run.sample(context)),
        };
        // These upcalls have no status, so a short buffer is the only way to wake a waiter.
        if progress.is_err() && matches!(run.mode, Mode::Buffer | Mode::Buffers) {
            run.announce_buffer(run.stored as u32, context);
        }
        if progress != Ok(Continue(())) {
            self.run = None;
        }
    }
}
