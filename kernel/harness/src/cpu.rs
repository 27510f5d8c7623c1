//! A processor whose processes do what the test tells them to.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;

use tockade_abi::map::APP_RAM;
use tockade_abi::syscall::{class, memop, yield_kind};
use tockade_abi::{Driver, Span};
use tockade_cortex_m::mpu;
use tockade_kernel::cpu::{Cpu, Frame, Registers, Trap};
use tockade_kernel::{Fault, Instant, Interrupts, Micros, Ram};
use zerocopy::FromBytes;

use crate::tbf::code;
use crate::{Clock, Tbf};

/// What the runtime keeps at the bottom of a process's RAM, and leaves above its break.
pub(crate) const STACK_BYTES: u32 = 128;
const SPARE_BYTES: u32 = 128;
/// Without this, a process that repeats itself would stop the clock.
const REPEATED_STEP_TIME: Micros = Micros(5);

/// Something that a process does to enter the kernel.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// The `svc` immediate, and r0 to r3.
    Call(u8, [u32; 4]),
    Fault(Fault),
}

impl Step {
    pub fn command(driver: Driver, number: u32, first: u32, second: u32) -> Self {
        Self::Call(class::COMMAND, [driver.number(), number, first, second])
    }

    pub fn wait() -> Self {
        Self::Call(class::YIELD, [yield_kind::WAIT, 0, 0, 0])
    }

    pub fn wait_for(driver: Driver, slot: u32) -> Self {
        Self::Call(class::YIELD, [yield_kind::WAIT_FOR, driver.number(), slot, 0])
    }
}

/// What a process found at its entry point.
#[derive(Clone, Debug)]
pub struct Start {
    pub frame: Frame,
    pub registers: Registers,
    pub ram: Vec<u8>,
}

/// What a process found when a call let it go on.
#[derive(Clone, Debug)]
pub struct Return {
    pub frame: Frame,
    pub registers: Registers,
    /// Just after the `svc`. If the frame's `pc` is elsewhere, that is an upcall.
    pub return_address: u32,
    pub at: Instant,
}

/// A process's own view of the machine, between two calls.
pub struct Machine<'a> {
    /// `sp` is the address of the frame.
    pub registers: &'a mut Registers,
    app_ram: &'a mut Ram,
}

impl Machine<'_> {
    /// Any of app RAM, as a debugger would see it.
    pub fn memory(&mut self, span: Span) -> &mut [u8] {
        self.app_ram.get_mut(span).expect("it is app RAM")
    }

    pub fn frame(&mut self) -> &mut Frame {
        let bytes = self.memory(Span::new(self.registers.sp, Frame::BYTES));
        Frame::mut_from_bytes(bytes).expect("a frame has no alignment")
    }

    /// Takes the frame along, if there is RAM for it there.
    pub fn move_stack(&mut self, sp: u32) {
        let frame = self.frame().clone();
        self.registers.sp = sp;
        if APP_RAM.contains(Span::new(sp, Frame::BYTES)) {
            *self.frame() = frame;
        }
    }
}

pub(crate) type Action = Box<dyn FnOnce(&mut Machine) -> Option<Step>>;

/// One app's part. All but `repeated` and the totals is forgotten when it restarts.
#[derive(Default)]
pub(crate) struct Script {
    pub binary: u32,
    pub has_runtime: bool,
    pub must_move_stack: bool,
    pub action: Option<Action>,
    pub repeated: Vec<Step>,
    pub next_repeated: usize,
    pub started: Option<Start>,
    pub returned: Option<Return>,
    pub allocated: u32,
    pub run_time: Micros,
    pub return_address: Option<u32>,
}

impl Script {
    fn begin(&mut self, machine: &mut Machine, ram: Span) -> Option<Step> {
        let (frame, registers) = (machine.frame().clone(), *machine.registers);
        self.started = Some(Start { frame, registers, ram: machine.memory(ram).to_vec() });
        (self.returned, self.return_address) = (None, None);
        (self.next_repeated, self.allocated) = (0, 0);
        machine.frame().pc.set(self.binary + code::LOOP);
        self.must_move_stack = self.has_runtime;
        let raise_break = [memop::SET_BREAK, ram.end() - SPARE_BYTES, 0, 0];
        self.has_runtime.then_some(Step::Call(class::MEMOP, raise_break))
    }

    fn trap(&self, step: Step, machine: &mut Machine) -> Trap {
        match step {
            Step::Fault(_) => Trap::Fault,
            Step::Call(class, arguments) => {
                if APP_RAM.contains(Span::new(machine.registers.sp, Frame::BYTES)) {
                    let frame = machine.frame();
                    frame.r0_to_r3 = arguments.map(Into::into);
                    frame.pc.set(self.after_svc(class));
                }
                Trap::SystemCall(class)
            }
        }
    }

    fn after_svc(&self, class: u8) -> u32 {
        self.binary + code::SVC_TABLE + 2 * u32::from(class) + 2
    }
}

/// What the processor and the test share.
#[derive(Default)]
pub(crate) struct Stage {
    pub clock: Clock,
    /// By the address of each app's flash.
    pub scripts: RefCell<BTreeMap<u32, Script>>,
    /// Time stops here, until the test has had a look.
    pub horizon: Cell<Instant>,
    /// Nothing more can happen before the horizon.
    pub is_settled: Cell<bool>,
    pub sleep_time: Cell<Micros>,
    pub has_runtime: bool,
}

impl Stage {
    pub fn new_script(&self, flash: Span) -> Script {
        let binary = flash.start + Tbf::PROTECTED_BYTES;
        Script { binary, has_runtime: self.has_runtime, ..Script::default() }
    }

    fn pass_time(&self, most: Micros) -> Micros {
        let (before, horizon) = (self.clock.now(), self.horizon.get());
        self.clock.run_towards(before + most.min(horizon - before));
        self.is_settled.set(self.clock.now() >= horizon && !self.clock.is_interrupting());
        self.clock.now() - before
    }
}

pub(crate) struct FakeCpu {
    pub stage: Rc<Stage>,
    /// The flash and the RAM that the MPU allows.
    pub allowed: Option<(Span, Span)>,
    pub fault: Option<Fault>,
}

impl Cpu for FakeCpu {
    type MpuConfig = (Span, Span);

    fn can_protect(flash: Span, ram: Span) -> bool {
        mpu::regions(flash, ram).is_some()
    }

    fn mpu_config(&self, flash: Span, ram: Span) -> Option<Self::MpuConfig> {
        Self::can_protect(flash, ram).then_some((flash, ram))
    }

    fn configure_mpu(&mut self, config: &Self::MpuConfig) {
        self.allowed = Some(*config);
    }

    /// Hands control back to the test with a spurious interrupt, which services no capsule.
    fn run(&mut self, registers: &mut Registers, app_ram: &mut Ram) -> Trap {
        let (flash, ram) = self.allowed.expect("the MPU is configured before a process runs");
        assert!(
            ram.contains(Span::new(registers.sp, Frame::BYTES)),
            "the frame is in the process's own RAM"
        );
        let machine = &mut Machine { registers, app_ram };
        assert_eq!(machine.frame().xpsr.get() & 0x1FF, 0, "a process runs in thread mode");
        let stage = &self.stage;
        if stage.clock.is_interrupting() {
            return Trap::Interrupt;
        }
        let mut scripts = stage.scripts.borrow_mut();
        let script = scripts.entry(flash.start).or_insert_with(|| stage.new_script(flash));

        let step = if machine.frame().pc == script.binary + code::ENTRY {
            script.begin(machine, ram)
        } else if mem::take(&mut script.must_move_stack) {
            machine.move_stack(ram.start + STACK_BYTES - Frame::BYTES);
            None
        } else if let Some(return_address) = script.return_address.take() {
            let (frame, registers) = (machine.frame().clone(), *machine.registers);
            script.returned =
                Some(Return { frame, registers, return_address, at: stage.clock.now() });
            machine.frame().pc.set(script.binary + code::LOOP);
            None
        } else if let Some(action) = script.action.take() {
            let step = action(machine);
            if let Some(Step::Call(class, _)) = step {
                (script.returned, script.return_address) = (None, Some(script.after_svc(class)));
            }
            step
        } else if script.repeated.is_empty() {
            script.run_time.0 += stage.pass_time(Micros(u64::MAX)).0;
            None
        } else {
            let spent = stage.pass_time(REPEATED_STEP_TIME);
            script.run_time.0 += spent.0;
            (spent > Micros(0)).then(|| {
                script.next_repeated += 1;
                script.repeated[(script.next_repeated - 1) % script.repeated.len()]
            })
        };
        if let Some(Step::Fault(fault)) = step {
            self.fault = Some(fault);
        }
        step.map_or(Trap::Interrupt, |step| script.trap(step, machine))
    }

    fn take_fault(&mut self) -> Fault {
        self.fault.take().expect("a process has faulted")
    }

    fn take_interrupts(&mut self) -> Interrupts {
        self.stage.clock.take_interrupts()
    }

    fn sleep(&mut self) {
        let slept = self.stage.pass_time(Micros(u64::MAX));
        self.stage.sleep_time.update(|total| Micros(total.0 + slept.0));
    }
}
