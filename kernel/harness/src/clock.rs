//! Virtual time, and the interrupts that lie ahead in it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use tockade_kernel::{Instant, Interrupts};

/// Clones are the same clock.
#[derive(Clone, Default)]
pub struct Clock(Rc<RefCell<State>>);

#[derive(Default)]
struct State {
    now: Instant,
    /// As on the chip, it fires once.
    timer: Option<Instant>,
    /// When, and on which line.
    devices: BTreeSet<(Instant, usize)>,
    lines: usize,
}

impl Clock {
    pub fn starting_at(now: Instant) -> Self {
        Self(Rc::new(RefCell::new(State { now, ..State::default() })))
    }

    pub fn now(&self) -> Instant {
        self.0.borrow().now
    }

    /// For a fake device to interrupt with.
    pub fn interrupt_line(&self) -> InterruptLine {
        let mut state = self.0.borrow_mut();
        state.lines += 1;
        InterruptLine { clock: self.clone(), number: state.lines }
    }

    /// For hardware or a capsule that keeps the CPU. Interrupts on the way are taken late.
    pub fn skip_to(&self, later: Instant) {
        self.0.borrow_mut().now = later;
    }

    pub(crate) fn next_interrupt(&self) -> Instant {
        let state = self.0.borrow();
        let device = state.devices.first().map(|&(when, _)| when);
        state.timer.into_iter().chain(device).min().unwrap_or(Instant::NEVER)
    }

    pub(crate) fn is_interrupting(&self) -> bool {
        self.next_interrupt() <= self.now()
    }

    /// Moves on to `limit`, or to the next interrupt if that is sooner.
    pub(crate) fn run_towards(&self, limit: Instant) {
        let now = self.next_interrupt().min(limit).max(self.now());
        self.0.borrow_mut().now = now;
    }

    pub(crate) fn take_interrupts(&self) -> Interrupts {
        let State { now, timer, devices, .. } = &mut *self.0.borrow_mut();
        timer.take_if(|when| when <= now);
        let lines = devices.extract_if(..=(*now, usize::MAX), |_| true);
        lines.fold(Interrupts::NONE, |all, (_, line)| all | interrupts_of(line))
    }
}

impl tockade_kernel::Clock for Clock {
    fn now(&self) -> Instant {
        self.now()
    }

    fn interrupt_at(&self, deadline: Instant) {
        self.0.borrow_mut().timer = Some(deadline);
    }
}

#[derive(Clone)]
pub struct InterruptLine {
    clock: Clock,
    number: usize,
}

fn interrupts_of(line: usize) -> Interrupts {
    Interrupts(1_u16.rotate_left(line as u32))
}

impl InterruptLine {
    pub fn interrupts(&self) -> Interrupts {
        interrupts_of(self.number)
    }

    pub fn raise_at(&self, when: Instant) {
        self.clock.0.borrow_mut().devices.insert((when, self.number));
    }

    /// Withdraws the interrupts whose time has not come.
    pub fn cancel(&self) {
        let State { now, devices, .. } = &mut *self.clock.0.borrow_mut();
        devices.retain(|(when, line)| *line != self.number || when <= now);
    }
}
