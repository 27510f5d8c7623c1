//! Plays a buffer to a GPIO port for ever, by timer and DMA, with no interrupt and no instruction.
//!
//! Each update of the timer raises its clock pin and has DMA2 write the next word, which then has
//! almost a whole period to settle before the next rising edge samples it.
//!
//! In double-buffer mode the stream changes address register after every pass. Both normally name
//! the front buffer. A swap rewrites the idle register now and the other one when the pass ends,
//! so the picture changes only between passes. If that interrupt were never served, the stream
//! would alternate between two whole frames, but it would not stop.

use core::sync::atomic::{AtomicU32, Ordering};

use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tockade_cortex_m::{Source, enable_interrupt, wake_kernel};
use tockade_kernel::Micros;
use tockade_kernel::hil::Scanner;

use crate::dma::{CR, DMA2};
use crate::gpio::{Output, Pin, Pull, Speed};
use crate::rcc::{APB2_TIMER_HZ, Gate};
use crate::timer::{CR1, DIER, TIM1, TIM8, Unit};

pub(crate) const TIM1_STREAM: usize = 5;
pub(crate) const TIM1_STREAM_INTERRUPT: u16 = 68;
pub(crate) const TIM8_STREAM: usize = 1;
pub(crate) const TIM8_STREAM_INTERRUPT: u16 = 57;

/// With fewer words than this left, the idle register could become the active one before a write
/// to it lands. They last 1,000 CPU cycles at the fastest clock; the write takes a few dozen.
const TOO_LATE_WORDS: u32 = 128;

/// The address that a swap is steering the stream to, or 0 when there is no swap.
static SWAPPING_TO: AtomicU32 = AtomicU32::new(0);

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
    Route { timer: TIM1, stream: TIM1_STREAM, request: 6, interrupt: TIM1_STREAM_INTERRUPT };

const TIM8_ROUTE: Route =
    Route { timer: TIM8, stream: TIM8_STREAM, request: 7, interrupt: TIM8_STREAM_INTERRUPT };

pub struct Scan {
    route: &'static Route,
    front: &'static mut [u16],
    back: &'static mut [u16],
    pass_time: Micros,
    running: bool,
}

impl Scan {
    /// Drives every output on the port of `data`, at `clock_hz` or the nearest rate below. The
    /// buffers are equally long, and not in core-coupled RAM.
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
        assert!(front.len() == back.len());
        let words = front.len() as u32;
        let period = APB2_TIMER_HZ.div_ceil(clock_hz);

        let timer = route.timer;
        timer.gate.open();
        timer.registers.arr.set(period - 1);
        timer.enable_pwm(channel, period / 2);
        timer.registers.dier.write(DIER::UDE::SET);
        clock.into_alternate(timer.alternate_function, Pull::None, Speed::UpTo25Mhz);

        Gate::Ahb1(22).open();
        let stream = &DMA2.streams[route.stream];
        stream.par.set(data.port_data_address());
        stream.ndtr.set(words);
        stream.cr.write(
            CR::CHSEL.val(route.request)
                + CR::DIR::MemoryToPeripheral
                + CR::MSIZE::HalfWord
                + CR::PSIZE::HalfWord
                + CR::MINC::SET
                + CR::CIRC::SET
                + CR::DBM::SET
                + CR::PL::VeryHigh,
        );
        enable_interrupt(route.interrupt);

        let pass_time = Micros((words * period).div_ceil(APB2_TIMER_HZ / 1_000_000).into());
        Self { route, front, back, pass_time, running: false }
    }
}

impl Scanner for Scan {
    fn back_buffer(&mut self) -> Option<&mut [u16]> {
        (SWAPPING_TO.load(Ordering::Acquire) == 0).then_some(self.back)
    }

    fn swap(&mut self) {
        core::mem::swap(&mut self.front, &mut self.back);
        let address = self.front.as_ptr().expose_provenance() as u32;
        // The frame must be in RAM before DMA can learn where it is.
        cortex_m::asm::dmb();

        let stream = &DMA2.streams[self.route.stream];
        if self.running {
            critical_section::with(|_| {
                SWAPPING_TO.store(address, Ordering::Relaxed);
                DMA2.clear_flags(self.route.stream);
                stream.cr.modify(CR::TCIE::SET);
                steer(self.route.stream, address);
            });
        } else {
            stream.mar.iter().for_each(|register| register.set(address));
            DMA2.clear_flags(self.route.stream);
            stream.cr.modify(CR::EN::SET);
            self.route.timer.registers.cr1.write(CR1::CEN::SET);
            self.running = true;
        }
    }

    fn pass_time(&self) -> Micros {
        self.pass_time
    }
}

/// Points the idle register at `address`, unless the pass is about to end. Interrupts must be off.
fn steer(stream: usize, address: u32) {
    let stream = &DMA2.streams[stream];
    // The count is read first: if much is left, CT cannot change before the write.
    if stream.ndtr.get() > TOO_LATE_WORDS {
        let active = stream.cr.read(CR::CT) as usize;
        stream.mar[1 - active].set(address);
    }
}

/// A pass has ended during a swap.
pub(crate) fn on_interrupt(stream: usize) {
    DMA2.clear_flags(stream);
    let address = SWAPPING_TO.load(Ordering::Relaxed);
    if address == 0 {
        return;
    }
    critical_section::with(|_| steer(stream, address));
    let stream = &DMA2.streams[stream];
    if stream.mar.iter().all(|register| register.get() == address) {
        stream.cr.modify(CR::TCIE::CLEAR);
        SWAPPING_TO.store(0, Ordering::Release);
        wake_kernel(Source::Device);
    }
}
