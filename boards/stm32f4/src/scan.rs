//! Plays a buffer to a GPIO port for ever, by timer and DMA, with no interrupt and no instruction.
//!
//! Each update of the timer raises its clock pin and has DMA2 write the next word, which then has
//! almost a whole period to settle before the next rising edge samples it.
//!
//! In double-buffer mode the stream changes address register after every pass. Both normally name
//! the front buffer. A swap rewrites the idle register now and the other one when the pass ends,
//! so the picture changes only between passes. If that interrupt were never served, the stream
//! would alternate between two whole frames, but it would not stop.
//!
//! A stream that does stop leaves one row lit at many times its duty. So whatever finds that out
//! darkens the panel first, and only then tries again.

use core::cell::Cell;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use critical_section::Mutex;
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tockade_cortex_m::enable_interrupt;
use tockade_hil::Scanner;
use tockade_kernel::Micros;

use crate::dma::{CR, DMA2, DmaBuffer, Stream};
use crate::gpio::{Bus, Output, Pin, Pull, Speed};
use crate::rcc::{APB2_TIMER_HZ, Gate};
use crate::tell_kernel;
use crate::timer::{CR1, DIER, TIM1, TIM8, Unit};

pub(crate) const TIM1_STREAM_INTERRUPT: u16 = 68;
pub(crate) const TIM8_STREAM_INTERRUPT: u16 = 57;

/// With fewer words than this left, the idle register could become the active one before a write
/// to it lands. They last 1,000 CPU cycles at the fastest clock; the write takes a few dozen.
const TOO_LATE_WORDS: u32 = 128;

/// How often a register is read before the stream is taken to have stalled. Each read takes several
/// cycles, so they span a few words at the slowest clock.
const MOST_POLLS: u32 = 256;

/// What is being played, or is being steered to. `None` until the first swap.
static PLAYING: Mutex<Cell<Option<Program>>> = Mutex::new(Cell::new(None));
static IS_SWAPPING: AtomicBool = AtomicBool::new(false);
/// The handler restarts the stream only once between two of the kernel's checks, or an error that
/// keeps coming back would leave no time for anything else.
static MAY_RESTART: AtomicBool = AtomicBool::new(true);
/// Transfer errors that the kernel has not been told of.
static ERRORS: AtomicU32 = AtomicU32::new(0);

/// The timer, and its channel from 1 to 4, that drives the clock pin.
#[derive(Clone, Copy)]
pub enum Pacer {
    Tim1 { channel: u8 },
    Tim8 { channel: u8 },
}

struct Route {
    timer: Unit,
    stream: usize,
    request: u32,
    interrupt: u16,
}

const TIM1_ROUTE: Route =
    Route { timer: TIM1, stream: 5, request: 6, interrupt: TIM1_STREAM_INTERRUPT };

const TIM8_ROUTE: Route =
    Route { timer: TIM8, stream: 1, request: 7, interrupt: TIM8_STREAM_INTERRUPT };

/// All that it takes to start the stream from nothing.
#[derive(Clone, Copy)]
struct Program {
    route: &'static Route,
    bus: Bus,
    address: u32,
    words: u32,
}

pub struct Scan {
    route: &'static Route,
    bus: Bus,
    front: DmaBuffer<u16>,
    back: DmaBuffer<u16>,
    pass_time: Micros,
    running: bool,
}

impl Scan {
    /// Drives every output on the port of `data`, at `clock_hz` or the nearest rate below. The
    /// buffers are equally long, and not in core-coupled RAM. The outputs were set up dark.
    pub fn new(
        data: &Output,
        clock: Pin,
        pacer: Pacer,
        clock_hz: u32,
        [front, back]: [&'static mut [u16]; 2],
    ) -> Self {
        let (route, channel) = match pacer {
            Pacer::Tim1 { channel } => (&TIM1_ROUTE, usize::from(channel - 1)),
            Pacer::Tim8 { channel } => (&TIM8_ROUTE, usize::from(channel - 1)),
        };
        // The statics above track one scan's buffers.
        cortex_m::singleton!(: () = ()).expect("there is one scan");
        let [front, back] = [front, back].map(DmaBuffer::new);
        assert!(front.len() == back.len());
        let words = front.len() as u32;
        let period = APB2_TIMER_HZ.div_ceil(clock_hz);

        let timer = route.timer;
        timer.gate.open();
        timer.registers.arr.set(period - 1);
        timer.enable_pwm(channel, period / 2);
        clock.into_alternate(timer.alternate_function, Pull::None, Speed::UpTo25Mhz);

        Gate::Ahb1(22).open();
        enable_interrupt(route.interrupt);

        let pass_time = Micros((words * period).div_ceil(APB2_TIMER_HZ / 1_000_000).into());
        Self { route, bus: data.bus(), front, back, pass_time, running: false }
    }

    /// Gives the front buffer to DMA, and describes how to play it.
    fn program(&mut self) -> Program {
        let address = self.front.give_to_dma(self.front.len());
        Program { route: self.route, bus: self.bus, address, words: self.front.len() as u32 }
    }
}

impl Scanner for Scan {
    fn back_buffer(&mut self) -> Option<&mut [u16]> {
        // SAFETY: a swap ends when both of the stream's address registers name the front buffer.
        unsafe { self.back.borrow(|| !IS_SWAPPING.load(Ordering::Acquire)) }
    }

    fn swap(&mut self) {
        core::mem::swap(&mut self.front, &mut self.back);
        let program = self.program();

        critical_section::with(|section| {
            PLAYING.borrow(section).set(Some(program));
            if self.running {
                IS_SWAPPING.store(true, Ordering::Relaxed);
                DMA2.clear_flags(self.route.stream);
                program.stream().cr.modify(CR::TCIE::SET);
                program.steer();
            } else {
                program.start();
                self.running = true;
            }
        });
    }

    fn pass_time(&self) -> Micros {
        self.pass_time
    }

    /// Watches the count move. Two readings far apart could match by being whole passes apart.
    fn is_playing(&mut self) -> bool {
        MAY_RESTART.store(true, Ordering::Relaxed);
        let count = &DMA2.streams[self.route.stream].ndtr;
        let first = count.get();
        (0..MOST_POLLS).any(|_| count.get() != first)
    }

    fn take_errors(&mut self) -> u32 {
        ERRORS.swap(0, Ordering::Relaxed)
    }

    fn restart(&mut self) {
        with_playing(Program::restart);
    }
}

/// Interrupts must be off for each of these.
impl Program {
    fn stream(&self) -> &'static Stream {
        &DMA2.block().streams[self.route.stream]
    }

    fn start(&self) {
        let (stream, timer) = (self.stream(), self.route.timer.registers);
        stream.par.set(self.bus.data_address());
        stream.ndtr.set(self.words);
        stream.mar.iter().for_each(|register| register.set(self.address));
        stream.cr.write(
            CR::CHSEL.val(self.route.request)
                + CR::DIR::MemoryToPeripheral
                + CR::MSIZE::HalfWord
                + CR::PSIZE::HalfWord
                + CR::MINC::SET
                + CR::CIRC::SET
                + CR::DBM::SET
                + CR::PL::VeryHigh
                + CR::TEIE::SET,
        );
        DMA2.clear_flags(self.route.stream);
        stream.cr.modify(CR::EN::SET);
        timer.dier.write(DIER::UDE::SET);
        timer.cr1.write(CR1::CEN::SET);
    }

    /// Leaves the panel dark.
    fn stop(&self) {
        let (stream, timer) = (self.stream(), self.route.timer.registers);
        timer.cr1.set(0);
        // This also withdraws a request that was never served.
        timer.dier.set(0);
        stream.cr.modify(CR::EN::CLEAR + CR::TEIE::CLEAR + CR::TCIE::CLEAR);
        // A word on its way could light the panel again.
        (0..MOST_POLLS).find(|_| !stream.cr.is_set(CR::EN));
        self.bus.rest();
    }

    fn restart(&self) {
        self.stop();
        self.start();
        if IS_SWAPPING.load(Ordering::Relaxed) {
            end_swap();
        }
    }

    /// Points the idle register at the buffer, unless the pass is about to end.
    fn steer(&self) {
        let stream = self.stream();
        // The count is read first: if much is left, CT cannot change before the write.
        if stream.ndtr.get() > TOO_LATE_WORDS {
            let active = stream.cr.read(CR::CT) as usize;
            stream.mar[1 - active].set(self.address);
        }
    }

    fn on_interrupt(&self) {
        let stream = self.stream();
        // A swap may have cleared the flag, or its write may have set EN again, but not both.
        let has_failed = DMA2.has_transfer_error(self.route.stream) || !stream.cr.is_set(CR::EN);
        DMA2.clear_flags(self.route.stream);
        if has_failed {
            ERRORS.fetch_add(1, Ordering::Relaxed);
            if MAY_RESTART.swap(false, Ordering::Relaxed) { self.restart() } else { self.stop() }
        } else if IS_SWAPPING.load(Ordering::Relaxed) {
            self.steer();
            if stream.mar.iter().all(|register| register.get() == self.address) {
                stream.cr.modify(CR::TCIE::CLEAR);
                end_swap();
            }
        }
    }
}

fn with_playing(work: fn(&Program)) {
    critical_section::with(|section| PLAYING.borrow(section).get().as_ref().map(work));
}

fn end_swap() {
    IS_SWAPPING.store(false, Ordering::Release);
    tell_kernel();
}

/// A pass has ended during a swap, or a transfer has failed.
pub(crate) fn on_interrupt() {
    with_playing(Program::on_interrupt);
}

pub(crate) fn stop() {
    with_playing(Program::stop);
}
