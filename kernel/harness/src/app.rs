//! A test's handle on one app, which stays valid across the app's restarts.

use std::cell::Cell;
use std::rc::Rc;

use tockade_abi::status::Status;
use tockade_abi::syscall::{class, variant, yield_kind};
use tockade_abi::{Driver, ErrorCode, Reply, Span};
use tockade_kernel::{FaultKind, Micros, Process, ProcessId};

use crate::cpu::{STACK_BYTES, Script};
use crate::tbf::code;
use crate::{Harness, Machine, Return, Start, Step};

/// In virtual time. A test fails if a process is held up for longer.
const TIMEOUT: Micros = Micros::from_millis(20_000);

/// A call of a function that [`App::subscribe`] gave to the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Upcall {
    pub driver: Driver,
    pub slot: u32,
    pub arguments: [u32; 3],
}

#[derive(Clone)]
pub struct App {
    harness: Harness,
    index: usize,
}

/// System calls, as a library would offer them.
impl App {
    #[track_caller]
    pub fn command(
        &self,
        driver: Driver,
        number: u32,
        first: u32,
        second: u32,
    ) -> Result<Reply, ErrorCode> {
        decode(self.call(class::COMMAND, [driver.number(), number, first, second]))
    }

    #[track_caller]
    pub fn memop(&self, operation: u32, argument: u32) -> Result<Reply, ErrorCode> {
        decode(self.call(class::MEMOP, [operation, argument, 0, 0]))
    }

    #[track_caller]
    pub fn subscribe(&self, driver: Driver, slot: u32) {
        self.swap(class::SUBSCRIBE, driver, slot, [self.upcall_function(driver), slot]);
    }

    #[track_caller]
    pub fn allow_read_only(&self, driver: Driver, slot: u32, buffer: Span) {
        self.swap(class::ALLOW_READ_ONLY, driver, slot, [buffer.start, buffer.len]);
    }

    #[track_caller]
    pub fn allow_read_write(&self, driver: Driver, slot: u32, buffer: Span) {
        self.swap(class::ALLOW_READ_WRITE, driver, slot, [buffer.start, buffer.len]);
    }

    #[track_caller]
    pub fn wait_for(&self, driver: Driver, slot: u32) -> [u32; 3] {
        self.begin(Step::wait_for(driver, slot));
        let [first, second, third, _] = self.finish().frame.arguments();
        [first, second, third]
    }

    #[track_caller]
    pub fn wait(&self) -> Upcall {
        self.begin(Step::wait());
        self.upcall_in(&self.finish()).expect("yield-wait returns only through an upcall")
    }

    /// Runs the oldest upcall that is queued, without waiting.
    pub fn poll(&self) -> Option<Upcall> {
        self.begin(Step::Call(class::YIELD, [yield_kind::NO_WAIT, 0, 0, 0]));
        self.upcall_in(&self.finish())
    }

    /// Runs every upcall that is queued, without waiting.
    pub fn take_upcalls(&self) -> Vec<Upcall> {
        std::iter::from_fn(|| self.poll()).collect()
    }

    /// Yields and leaves it at that, so that the process takes no time until it has an upcall.
    #[track_caller]
    pub fn park(&self) {
        self.begin(Step::wait());
    }

    #[track_caller]
    pub fn exit(&self, kind: u32, code: u32) {
        self.begin(Step::Call(class::EXIT, [kind, code, 0, 0]));
    }

    #[track_caller]
    pub fn crash(&self) {
        self.begin(Step::Fault(FaultKind::UndefinedInstruction.into()));
    }

    #[track_caller]
    fn swap(&self, class: u8, driver: Driver, slot: u32, [first, second]: [u32; 2]) {
        let [outcome, error, ..] = self.call(class, [driver.number(), slot, first, second]);
        assert_eq!(outcome, variant::SUCCESS_2_U32, "{:?}", ErrorCode::from_number(error));
    }

    fn upcall_in(&self, returned: &Return) -> Option<Upcall> {
        let (pc, [first, second, third, slot]) =
            (returned.frame.pc.get(), returned.frame.arguments());
        (pc != returned.return_address).then(|| {
            let driver = Driver::ALL.iter().find(|&&driver| self.upcall_function(driver) == pc | 1);
            let driver = *driver.expect("the kernel called a function that was subscribed");
            Upcall { driver, slot, arguments: [first, second, third] }
        })
    }
}

/// Its memory.
impl App {
    /// The RAM between its stack and its break.
    pub fn heap(&self) -> Span {
        let start = self.process(Process::ram).start + STACK_BYTES;
        Span::new(start, self.process(Process::program_break).saturating_sub(start))
    }

    /// A new buffer on its heap, holding `bytes`.
    #[track_caller]
    pub fn buffer(&self, bytes: impl AsRef<[u8]>) -> Span {
        // A restart empties the heap, so any that is due must happen first.
        self.execute(|_| {});
        let len = bytes.as_ref().len() as u32;
        let offset = self.script(|script| {
            script.allocated += len;
            script.allocated - len
        });
        let buffer = Span::new(self.heap().start + offset, len);
        assert!(buffer.end() <= self.heap().end(), "the heap is full");
        self.write(buffer.start, bytes);
        buffer
    }

    #[track_caller]
    pub fn write(&self, address: u32, bytes: impl AsRef<[u8]>) {
        let bytes = bytes.as_ref().to_vec();
        let span = Span::new(address, bytes.len() as u32);
        self.execute(move |machine| machine.memory(span).copy_from_slice(&bytes));
    }

    #[track_caller]
    pub fn read(&self, span: Span) -> Vec<u8> {
        self.execute(move |machine| machine.memory(span).to_vec())
    }

    /// The function that [`subscribe`](Self::subscribe) offers, with its Thumb bit.
    pub fn upcall_function(&self, driver: Driver) -> u32 {
        self.script(|script| script.binary) + code::UPCALLS + 4 * driver as u32 + 1
    }
}

/// Traps, one at a time.
impl App {
    pub(crate) fn new(harness: Harness, index: usize) -> Self {
        Self { harness, index }
    }

    /// Gives r0 to r3 as the call leaves them.
    #[track_caller]
    pub fn call(&self, class: u8, arguments: [u32; 4]) -> [u32; 4] {
        self.begin(Step::Call(class, arguments));
        self.finish().frame.arguments()
    }

    /// Returns as soon as the kernel has taken the trap.
    #[track_caller]
    pub fn begin(&self, step: Step) {
        self.begin_with(move |_| step);
    }

    /// As [`begin`](Self::begin), with a chance to change registers and memory first.
    #[track_caller]
    pub fn begin_with(&self, prepare: impl FnOnce(&mut Machine) -> Step + 'static) {
        self.run_action(|machine| Some(prepare(machine)));
    }

    /// Waits for the call that was begun to return.
    #[track_caller]
    pub fn finish(&self) -> Return {
        self.finish_within(TIMEOUT).expect("the call returns")
    }

    pub fn finish_within(&self, limit: Micros) -> Option<Return> {
        self.harness.run_until(limit, || self.script(|script| script.returned.is_some()));
        self.script(|script| script.returned.take())
    }

    /// Has the process take these steps for ever, starting again whenever it does.
    pub fn repeat(&self, steps: &[Step]) {
        self.script(|script| (script.repeated, script.next_repeated) = (steps.to_vec(), 0));
    }

    /// Runs `code` as the process, once it has the processor.
    #[track_caller]
    pub fn execute<R: 'static>(&self, code: impl FnOnce(&mut Machine) -> R + 'static) -> R {
        let result = Rc::new(Cell::new(None));
        let outbox = result.clone();
        self.run_action(move |machine| {
            outbox.set(Some(code(machine)));
            None
        });
        result.take().expect("the action was run")
    }

    #[track_caller]
    fn run_action(&self, action: impl FnOnce(&mut Machine) -> Option<Step> + 'static) {
        self.script(|script| script.action = Some(Box::new(action)));
        let ran = self.harness.run_until(TIMEOUT, || self.script(|script| script.action.is_none()));
        assert!(ran, "the process never ran: it is {}", self.status().state.name());
    }

    fn script<R>(&self, visit: impl FnOnce(&mut Script) -> R) -> R {
        let flash = self.process(Process::flash).start;
        visit(self.harness.stage.scripts.borrow_mut().get_mut(&flash).expect("it was loaded"))
    }
}

/// What has become of it.
impl App {
    pub fn index(&self) -> usize {
        self.index
    }

    pub fn process<R>(&self, look: impl FnOnce(&Process) -> R) -> R {
        self.record(|app| look(&app))
    }

    /// What the exhibit's policy knows of the app.
    pub fn record<R>(&self, look: impl FnOnce(tockade_exhibit::App) -> R) -> R {
        self.harness.apps(|apps| look(apps.get(self.index).expect("the app is still loaded")))
    }

    pub fn id(&self) -> ProcessId {
        self.process(Process::id)
    }

    pub fn status(&self) -> Status {
        self.process(|process| *process.status())
    }

    /// What the present run began with.
    #[track_caller]
    pub fn start(&self) -> Start {
        self.execute(|_| {});
        self.script(|script| script.started.clone()).expect("it has run")
    }

    /// How long it has had the processor, over all its runs.
    pub fn run_time(&self) -> Micros {
        self.script(|script| script.run_time)
    }
}

#[track_caller]
fn decode(registers: [u32; 4]) -> Result<Reply, ErrorCode> {
    match registers {
        [variant::SUCCESS, ..] => Ok(Reply::Done),
        [variant::SUCCESS_U32, a, ..] => Ok(Reply::One(a)),
        [variant::SUCCESS_2_U32, a, b, _] => Ok(Reply::Two(a, b)),
        [variant::SUCCESS_3_U32, a, b, c] => Ok(Reply::Three(a, b, c)),
        [variant::FAILURE, error, ..] => Err(ErrorCode::from_number(error).expect("a known error")),
        _ => panic!("no library expects the variant in {registers:?}"),
    }
}
