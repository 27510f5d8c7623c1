//! The main loop: service the capsules, then run a process or sleep.

use core::mem;

use heapless::Vec;
use tockade_abi::{Driver, DriverSet, PROCESS_TABLE_LEN, status};

use crate::capsule::Events;
use crate::cpu::{Cpu, Trap};
use crate::scheduler::Scheduler;
use crate::syscall::{self, Answer, Handback};
use crate::{CapsuleEntry, Clock, Command, Context, Instant, Memory, ProcessPolicy, ProcessTable};

pub struct Kernel<'a, 'c, C: Cpu, S> {
    cpu: C,
    context: Context<S>,
    capsules: &'a mut [CapsuleEntry<'c, S>],
    /// For each driver that the board has, the index of the capsule that implements it.
    capsule_of_driver: [u8; Driver::ALL.len()],
    scheduler: Scheduler,
    /// One for each process. They are slow to compute, so they are kept until the apps change.
    mpu_configs: Vec<C::MpuConfig, PROCESS_TABLE_LEN>,
    /// The table's [generation](ProcessTable::generation) that `mpu_configs` was computed for.
    mpu_generation: u32,
    /// The index of the process that the MPU is configured for.
    mpu_owner: Option<usize>,
}

impl<'a, 'c, C: Cpu, S: ProcessPolicy> Kernel<'a, 'c, C, S> {
    /// The process table starts empty. There may be up to 255 capsules. If several implement one
    /// driver, the last is used.
    pub fn new(
        cpu: C,
        clock: &'static dyn Clock,
        memory: Memory,
        status_table: &'static mut status::Table,
        shared: S,
        capsules: &'a mut [CapsuleEntry<'c, S>],
    ) -> Self {
        let (mut drivers, mut capsule_of_driver) = (DriverSet::empty(), [0; _]);
        for (index, entry) in (0..).zip(capsules.iter()) {
            for driver in entry.capsule.drivers() {
                drivers.insert(driver);
                capsule_of_driver[driver as usize] = index;
            }
        }
        let processes = ProcessTable::new(memory, status_table, drivers, C::can_protect);
        Self {
            cpu,
            mpu_configs: Vec::new(),
            mpu_generation: processes.generation(),
            mpu_owner: None,
            context: Context { shared, processes, clock, wake_request: Instant::NEVER },
            capsules,
            capsule_of_driver,
            scheduler: Scheduler::default(),
        }
    }

    /// Lets the board act as a capsule would, such as to load the apps at boot.
    pub fn context(&mut self) -> &mut Context<S> {
        &mut self.context
    }

    pub fn run_for_ever(&mut self) -> ! {
        loop {
            self.step();
        }
    }

    /// One round of the main loop.
    pub fn step(&mut self) {
        // Interrupts are acknowledged before anything is looked at. One that comes later stays
        // pending and causes another round, so none is missed.
        let interrupts = self.cpu.take_interrupts();
        let now = self.context.now();
        let change = self.supervise(now);
        let next_service = self.service_capsules(Events::new(interrupts, change), now);
        if self.has_changed() {
            // A capsule has changed something. The other capsules must hear before a process runs.
            return;
        }

        let deadline = next_service.min(self.context.shared.deadline());
        match self.scheduler.choose(self.context.processes.schedulable(), now) {
            Some(turn) => {
                self.context.clock.interrupt_at(deadline.min(turn.ends_at));
                self.run_process(turn.index);
            }
            None => {
                self.context.clock.interrupt_at(deadline);
                self.cpu.sleep();
            }
        }
    }

    /// Whether there is a [change](crate::Triggers::change) that the capsules have not yet been told of.
    fn has_changed(&self) -> bool {
        self.context.processes.has_changed || self.context.shared.has_news()
    }

    /// Gives the policy its turn, and returns whether there is a change to tell the capsules of.
    fn supervise(&mut self, now: Instant) -> bool {
        let Context { shared: policy, processes, .. } = &mut self.context;
        if processes.has_changed || now >= policy.deadline() {
            policy.supervise(processes);
        }
        let has_changed = mem::take(&mut processes.has_changed) || policy.has_news();
        policy.clear_news();
        has_changed
    }

    /// Services the capsules that are due or triggered, and returns when the next will be due.
    fn service_capsules(&mut self, events: Events, now: Instant) -> Instant {
        let mut next_due = Instant::NEVER;
        for entry in self.capsules.iter_mut() {
            if now >= entry.due || entry.events.overlap(events) {
                entry.capsule.service(&mut self.context);
                entry.due = self.context.take_wake_request();
            }
            next_due = next_due.min(entry.due);
        }
        next_due
    }

    /// Runs a process until it waits or ends, or until the main loop has something else to do.
    fn run_process(&mut self, index: usize) {
        self.configure_mpu(index);
        let handback = syscall::run_until_handback(self, index);
        let Context { shared: policy, processes, .. } = &mut self.context;
        match handback {
            Handback::Pause => {}
            Handback::Exit(exit) => policy.on_exit(processes, index, exit),
            Handback::ProcessorFault => policy.on_fault(processes, index, self.cpu.take_fault()),
            Handback::Fault(kind) => policy.on_fault(processes, index, kind.into()),
        }
        // A process that has just been restarted is runnable, but must not keep its turn.
        if processes.has_changed || !processes.all()[index].is_runnable() {
            self.scheduler.end_turn();
        }
    }

    fn configure_mpu(&mut self, index: usize) {
        let processes = &self.context.processes;
        if self.mpu_generation != processes.generation() {
            let configs =
                processes.all().iter().map(|it| self.cpu.mpu_config(it.flash(), it.ram()));
            self.mpu_configs.clear();
            self.mpu_configs.extend(configs.map(|it| it.expect("the app passed admission")));
            (self.mpu_generation, self.mpu_owner) = (processes.generation(), None);
        }
        if self.mpu_owner.replace(index) != Some(index) {
            self.cpu.configure_mpu(&self.mpu_configs[index]);
        }
    }
}

/// Inlining these saves about a seventh of a system call.
impl<C: Cpu, S: ProcessPolicy> syscall::Host for Kernel<'_, '_, C, S> {
    fn table(&mut self) -> &mut ProcessTable {
        &mut self.context.processes
    }

    #[inline(always)]
    fn run(&mut self, index: usize) -> Trap {
        let (process, memory) = self.context.processes.process_and_memory(index);
        self.cpu.run(&mut process.registers, &mut memory.ram)
    }

    #[inline(always)]
    fn command(&mut self, command: Command) -> (Answer, bool) {
        let index = self.capsule_of_driver[command.driver as usize];
        let entry = &mut self.capsules[usize::from(index)];
        let answer = entry.capsule.command(command, &mut self.context);
        let request = self.context.take_wake_request();
        if request < entry.due {
            // The main loop must set the timer again.
            entry.due = request;
            return (answer, false);
        }
        (answer, !self.has_changed())
    }
}
