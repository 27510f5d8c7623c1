//! Runs a process and answers its system calls, which are those of Tock 2.2.
//!
//! A process may be hostile, so every argument is checked before it is used.

mod memop;

use tockade_abi::driver::SlotKind;
use tockade_abi::syscall::{class, exit_kind, variant, yield_kind};
use tockade_abi::{ErrorCode, Reply, Span};

use crate::cpu::{Frame, Trap};
use crate::{Command, Exit, FaultKind, Memory, Process, ProcessId, ProcessTable};

pub(crate) type Answer = Result<Reply, ErrorCode>;

/// What system calls need of the kernel. As a trait object it keeps this module from being generic,
/// so the module is built for speed with this crate, and not for size with the board.
pub(crate) trait Host {
    fn table(&mut self) -> &mut ProcessTable;

    /// Has the processor run a process until it traps.
    fn run(&mut self, index: usize) -> Trap;

    /// Has a capsule answer a command. Also returns whether the caller can go straight on.
    fn command(&mut self, command: Command) -> (Answer, bool);
}

/// Why [`run_until_handback`] has handed control back to the main loop.
pub(crate) enum Handback {
    /// The process is waiting for an event, or the main loop has something else to do.
    Pause,
    Exit(Exit),
    /// The processor has caught a fault, and has the details.
    ProcessorFault,
    Fault(FaultKind),
}

const BAD_STACK: Handback = Handback::Fault(FaultKind::StackPointer);

/// Runs a process and answers its system calls. Inlined, this would be built for size after all.
#[inline(never)]
pub(crate) fn run_until_handback(host: &mut dyn Host, index: usize) -> Handback {
    let Some(_) = host.table().frame_to_resume(index) else { return BAD_STACK };
    loop {
        let class = match host.run(index) {
            Trap::SystemCall(class) => class,
            Trap::Interrupt => {
                let (process, memory) = host.table().process_and_memory(index);
                let frame = process.frame_below_break(&mut memory.ram);
                return frame.map_or(BAD_STACK, |_| Handback::Pause);
            }
            Trap::Fault => return Handback::ProcessorFault,
        };
        let (process, memory) = host.table().process_and_memory(index);
        let Memory { ram, flash } = memory;
        let Some(frame) = process.frame_below_break(ram) else { return BAD_STACK };
        process.count_system_call();

        match (class, frame.arguments()) {
            (class::COMMAND, [driver, number, first, second]) => {
                let is_declared = process.has_declared(flash, driver, Some(number));
                let (true, Some(driver)) = (is_declared, process.driver(driver)) else {
                    frame.reply(Err(ErrorCode::NoDevice));
                    continue;
                };
                let (caller, arguments) = (process.id(), [first, second]);
                let (answer, can_go_on) =
                    host.command(Command { caller, driver, number, arguments });
                if !can_go_on {
                    reply(host.table(), caller, answer);
                    return Handback::Pause;
                }
                let Some(frame) = host.table().frame_to_resume(index) else { return BAD_STACK };
                frame.reply(answer);
            }
            (class::SUBSCRIBE | class::ALLOW_READ_WRITE | class::ALLOW_READ_ONLY, [driver, ..])
            | (class::ALLOW_READABLE, [driver, ..]) => {
                if process.has_declared(flash, driver, None) {
                    subscribe_or_allow(process, class, frame);
                } else {
                    frame.reply(Err(ErrorCode::NoDevice));
                }
            }
            (class::YIELD, arguments) => {
                yield_now(process, memory, arguments);
                if !process.is_runnable() {
                    return Handback::Pause;
                }
                let Some(_) = host.table().frame_to_resume(index) else { return BAD_STACK };
            }
            (class::MEMOP, [operation, argument, ..]) => {
                let answer = memop::run(process, memory, operation, argument);
                process.reply(memory, answer);
            }
            (class::EXIT, [kind @ (exit_kind::TERMINATE | exit_kind::RESTART), code, ..]) => {
                return Handback::Exit(Exit { code, wants_restart: kind == exit_kind::RESTART });
            }
            (class::EXIT, [exit_kind::PANIC, ..]) => return Handback::Fault(FaultKind::Panic),
            (class::EXIT, _) => frame.reply(Err(ErrorCode::NoSupport)),
            _ => return Handback::Fault(FaultKind::UnknownSystemCall),
        }
    }
}

/// Gives a capsule's answer to the process that sent the command. The command may have ended that
/// process, and the stack would then belong to a new one, so the id is checked.
fn reply(table: &mut ProcessTable, caller: ProcessId, answer: Answer) {
    if let Some((process, memory)) = table.live_mut(caller) {
        process.reply(memory, answer);
    }
}

fn yield_now(process: &mut Process, memory: &mut Memory, [kind, first, second, _]: [u32; 4]) {
    match kind {
        yield_kind::NO_WAIT => {
            let has_called = process.call_next_upcall(memory);
            let flag = Span::new(first, 1);
            if process.ram_below_break.contains(flag) {
                memory.ram_mut(flag).fill(has_called.into());
            }
        }
        yield_kind::WAIT => process.wait(memory),
        yield_kind::WAIT_FOR => process.wait_for(first, second, memory),
        _ => {}
    }
}

/// Each of these calls offers a pair of words for one of a driver's slots, and gets back the pair
/// that the slot held: a function and its data for a subscribe, or an address and a length.
fn subscribe_or_allow(process: &mut Process, class: u8, frame: &mut Frame) {
    let [driver, slot, first, second] = frame.arguments();
    let result = match class {
        class::SUBSCRIBE => subscribe(process, driver, slot, [first, second]),
        _ => allow(process, class, driver, slot, Span::new(first, second)),
    };
    match result {
        Ok([first, second]) => frame.set([variant::SUCCESS_2_U32, first, second]),
        Err(error) => frame.set([variant::FAILURE_2_U32, error as u32, first, second]),
    }
}

/// The checks are in Tock's order, which decides the error that an app sees.
fn subscribe(
    process: &mut Process,
    driver: u32,
    slot: u32,
    [function, data]: [u32; 2],
) -> Result<[u32; 2], ErrorCode> {
    let code = Span::new(function, 4);
    let is_own = || process.layout.binary.contains(code) || process.ram_below_break.contains(code);
    if function != 0 && !is_own() {
        return Err(ErrorCode::Invalid);
    }
    let driver = process.driver(driver).ok_or(ErrorCode::NoDevice)?;
    let slot = driver.slot_index(SlotKind::Upcall, slot).ok_or(ErrorCode::NoSupport)?;
    process.drop_events_for(slot);
    Ok(process.swap_slot(slot, [function, data]))
}

/// The checks are in Tock's order, which is not the same as for a subscribe.
fn allow(
    process: &mut Process,
    class: u8,
    driver: u32,
    slot: u32,
    buffer: Span,
) -> Result<[u32; 2], ErrorCode> {
    let driver = process.driver(driver).ok_or(ErrorCode::NoDevice)?;
    let least_break = match buffer.len {
        0 => 0,
        len if process.ram_below_break.contains(buffer) => buffer.start + len,
        _ if class == class::ALLOW_READ_ONLY && process.layout.binary.contains(buffer) => 0,
        _ => return Err(ErrorCode::Invalid),
    };
    let kind = match class {
        class::ALLOW_READ_ONLY => SlotKind::ReadOnly,
        class::ALLOW_READ_WRITE => SlotKind::ReadWrite,
        // No driver has a slot for a "userspace readable" buffer.
        _ => return Err(ErrorCode::NoSupport),
    };
    let slot = driver.slot_index(kind, slot).ok_or(ErrorCode::NoSupport)?;
    process.lowest_break = process.lowest_break.max(least_break);
    Ok(process.swap_slot(slot, [buffer.start, buffer.len]))
}
