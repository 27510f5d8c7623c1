//! The main loop: service the capsules, then run a process or sleep.

use core::mem;

use heapless::Vec;
use tockade_abi::manifest::Manifest;
use tockade_abi::{PROCESS_TABLE_LEN, status};

use crate::agenda::{Agenda, News};
use crate::cpu::Cpu;
use crate::hil::Clock;
use crate::routes::Routes;
use crate::{Capsule, Instant, Memory, Micros, System, turn};

/// The longest that a process runs while another is ready.
pub const TIME_SLICE: Micros = Micros::from_millis(10);
/// The index before the first.
const NOBODY: usize = usize::MAX;

// Small and busy fields first: a near offset is a shorter instruction.
#[repr(C)]
pub struct Kernel<'a, 'c, C: Cpu> {
    cpu: C,
    capsules: &'a mut [&'c mut dyn Capsule],
    /// The [load](System::loads) that they were worked out for.
    fenced_load: u32,
    /// The process that ran last, whose fence is up, or [`NOBODY`].
    current: usize,
    /// On the clock's low 32 bits, unless it has given its turn up.
    turn_began_us: Option<u32>,
    has_just_restarted: bool,
    agenda: Agenda,
    fences: Vec<C::Fence, PROCESS_TABLE_LEN>,
    system: System<'a>,
}

impl<'a, 'c, C: Cpu> Kernel<'a, 'c, C> {
    /// Takes up to [`MAX_CAPSULES`](crate::MAX_CAPSULES), and has no processes until
    /// [`System::load_apps`].
    pub fn new(
        cpu: C,
        clock: &'a dyn Clock,
        memory: Memory<'a>,
        manifest: &'a Manifest,
        status_table: &'a mut status::Table,
        capsules: &'a mut [&'c mut dyn Capsule],
    ) -> Self {
        let (routes, can_fence) =
            (Routes::new(capsules), |flash, ram| C::fence(flash, ram).is_some());
        Self {
            cpu,
            system: System::new(clock, memory, routes, manifest, status_table, can_fence),
            agenda: Agenda::new(capsules, clock.now().0 as u32),
            capsules,
            fences: Vec::new(),
            fenced_load: 0,
            current: NOBODY,
            turn_began_us: None,
            has_just_restarted: false,
        }
    }

    pub fn system(&mut self) -> &mut System<'a> {
        &mut self.system
    }

    /// One round of the main loop.
    #[inline(always)]
    pub fn step(&mut self) {
        // Taken before anything is looked at, so that no news falls between the two.
        let device_interrupted = self.cpu.take_interrupts();
        let now = self.system.begin_round();
        let mut news = if device_interrupted { News::Other } else { News::None };
        if self.system.changed || now >= self.system.next_supervision {
            let is_restart = mem::take(&mut self.has_just_restarted) && !device_interrupted;
            self.system.supervise(now);
            if mem::take(&mut self.system.changed) {
                news = if is_restart { News::Restart } else { News::Other };
            }
        }
        let mut wait_us = self.agenda.service(self.capsules, news, &mut self.system);
        if self.system.changed {
            // A capsule started or ended a process. The others hear of it before it runs.
            return;
        }
        if self.fenced_load != self.system.loads() {
            self.work_out_fences();
        }

        let turn = self.choose(now.0 as u32);
        if let Some((_, left_us)) = turn {
            wait_us = wait_us.min(left_us);
        }
        let deadline = Instant(now.0 + u64::from(wait_us)).min(self.system.next_supervision);
        self.system.clock.interrupt_at(deadline);
        match turn {
            Some((index, _)) => self.run(index),
            None => self.cpu.sleep(),
        }
    }

    #[inline(never)]
    #[cfg_attr(target_os = "none", optimize(speed))]
    pub fn run_for_ever(&mut self) -> ! {
        loop {
            self.step();
        }
    }

    #[cold]
    #[inline(never)]
    fn work_out_fences(&mut self) {
        (self.current, self.turn_began_us, self.fenced_load) = (NOBODY, None, self.system.loads());
        self.fences.clear();
        for process in &self.system.processes {
            let fence = C::fence(process.flash(), process.ram());
            self.fences.push(fence.expect("it was admitted")).ok();
        }
    }

    /// Round robin. An interrupt does not cost a process its turn, or lengthen it. Gives the
    /// microseconds that are left of it.
    #[inline(always)]
    fn choose(&mut self, now_us: u32) -> Option<(usize, u32)> {
        const SLICE_US: u32 = TIME_SLICE.0 as u32;
        if self.system.loading.is_some() {
            return None;
        }
        let (processes, mut next) = (&mut self.system.processes[..], self.current);
        if let Some(began_us) = self.turn_began_us
            && let Some(process) = processes.get_mut(next).filter(|it| it.is_runnable())
        {
            if let used_us @ ..SLICE_US = now_us.wrapping_sub(began_us) {
                return Some((next, SLICE_US - used_us));
            }
            process.status.expired_slices = process.status.expired_slices.wrapping_add(1);
        }

        self.turn_began_us = None;
        for _ in 0..processes.len() {
            next = next.wrapping_add(1) % processes.len();
            if processes[next].is_runnable() {
                if mem::replace(&mut self.current, next) != next {
                    self.cpu.enclose(&self.fences[next]);
                }
                self.turn_began_us = Some(now_us);
                return Some((next, SLICE_US));
            }
        }
        None
    }

    #[inline(always)]
    fn run(&mut self, index: usize) {
        match turn::take(&mut self.cpu, &mut self.system, self.capsules, index) {
            Ok(None) => {}
            Ok(Some(capsule)) => _ = self.agenda.take_request(capsule, &mut self.system),
            Err(fault) => {
                self.system.fault(index, fault).ok();
                self.has_just_restarted = self.system.processes[index].is_runnable();
            }
        }
        // A process that has just been restarted goes to the back of the line too.
        if self.system.changed || !self.system.processes[index].is_runnable() {
            self.turn_began_us = None;
        }
    }
}
