//! Runs a process and answers its system calls, which are those of Tock 2.2.
//!
//! A process may be hostile, so every argument is checked before it is used.

mod memop;

use tockade_abi::driver::SlotKind;
use tockade_abi::syscall::{class, exit_kind, variant, yield_kind};
use tockade_abi::{Driver, ErrorCode, Reply, Span};

use crate::cpu::{ContextSwitch, Trap};
use crate::{Command, Exit, Fault, FaultKind, Memory, Process, ProcessId, ProcessTable};

/// Why [`run_until_handback`] has handed control back to the main loop.
pub(crate) enum Handback {
    /// The process is waiting for a capsule's [`reply`].
    Command(Command),
    Interrupted,
    /// The process has yielded, and no event is ready for it.
    Waiting,
    Exit(Exit),
    Fault(Fault),
}

/// Runs a process, and answers every system call that needs neither a capsule nor the policy.
pub(crate) fn run_until_handback(
    cpu: &mut dyn ContextSwitch,
    table: &mut ProcessTable,
    index: usize,
) -> Handback {
    let (process, memory) = (&mut table.processes[index], &mut table.memory);
    loop {
        match run_once(cpu, process, memory) {
            Ok(None) => {}
            Ok(Some(handback)) => return handback,
            Err(fault) => return Handback::Fault(fault),
        }
    }
}

/// Runs a process up to its next trap. Returns `None` if the process can go straight on.
fn run_once(
    cpu: &mut dyn ContextSwitch,
    process: &mut Process,
    memory: &mut Memory,
) -> Result<Option<Handback>, Fault> {
    process.frame(memory).ok_or(FaultKind::StackPointer)?.force_thread_mode();
    let class = match cpu.run(&mut process.registers, memory.ram.bytes) {
        Trap::SystemCall(class) => Some(class),
        Trap::Interrupt => None,
        Trap::Fault(fault) => return Err(fault),
    };
    let arguments = process.frame_below_break(memory).ok_or(FaultKind::StackPointer)?.arguments();
    let Some(class) = class else { return Ok(Some(Handback::Interrupted)) };
    process.count_system_call();

    let result = match (class, arguments) {
        (class::COMMAND, [driver, number, first, second]) => {
            let is_declared = process.has_declared(memory, driver, Some(number));
            match process.driver(driver).filter(|_| is_declared) {
                Some(driver) => {
                    let (caller, arguments) = (process.id(), [first, second]);
                    return Ok(Some(Handback::Command(Command {
                        caller,
                        driver,
                        number,
                        arguments,
                    })));
                }
                None => Err(ErrorCode::NoDevice),
            }
        }
        (class::YIELD, _) => {
            yield_now(process, memory, arguments);
            return Ok((!process.is_runnable()).then_some(Handback::Waiting));
        }
        (class::SUBSCRIBE | class::ALLOW_READ_WRITE | class::ALLOW_READ_ONLY, _)
        | (class::ALLOW_READABLE, _) => {
            subscribe_or_allow(process, memory, class, arguments);
            return Ok(None);
        }
        (class::MEMOP, [operation, argument, ..]) => {
            memop::run(process, memory, operation, argument)
        }
        (class::EXIT, [kind @ (exit_kind::TERMINATE | exit_kind::RESTART), code, ..]) => {
            return Ok(Some(Handback::Exit(Exit {
                code,
                wants_restart: kind == exit_kind::RESTART,
            })));
        }
        (class::EXIT, [exit_kind::PANIC, ..]) => return Err(FaultKind::Panic.into()),
        (class::EXIT, _) => Err(ErrorCode::NoSupport),
        _ => return Err(FaultKind::UnknownSystemCall.into()),
    };
    process.reply(memory, result);
    Ok(None)
}

/// Gives a capsule's answer to the process that sent the command. The command may have ended that
/// process, and the stack would then belong to a new one, so the id is checked.
pub(crate) fn reply(table: &mut ProcessTable, caller: ProcessId, result: Result<Reply, ErrorCode>) {
    if let Some((process, memory)) = table.live_mut(caller) {
        process.reply(memory, result);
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
fn subscribe_or_allow(process: &mut Process, memory: &mut Memory, class: u8, arguments: [u32; 4]) {
    let [driver, slot, first, second] = arguments;
    if !process.has_declared(memory, driver, None) {
        return process.reply(memory, Err(ErrorCode::NoDevice));
    }
    let driver = process.driver(driver);
    let result = match class {
        class::SUBSCRIBE => subscribe(process, driver, slot, [first, second]),
        _ => allow(process, class, driver, slot, Span::new(first, second)),
    };
    if let Some(frame) = process.frame(memory) {
        frame.set(match result {
            Ok([first, second]) => [variant::SUCCESS_2_U32, first, second, arguments[3]],
            Err(error) => [variant::FAILURE_2_U32, error as u32, first, second],
        });
    }
}

/// The checks are in Tock's order, which decides the error that an app sees.
fn subscribe(
    process: &mut Process,
    driver: Option<Driver>,
    slot: u32,
    [function, data]: [u32; 2],
) -> Result<[u32; 2], ErrorCode> {
    let code = Span::new(function, 4);
    let is_own = process.layout.binary.contains(code) || process.ram_below_break.contains(code);
    if !is_own && function != 0 {
        return Err(ErrorCode::Invalid);
    }
    let driver = driver.ok_or(ErrorCode::NoDevice)?;
    let slot = driver.slot_index(SlotKind::Upcall, slot).ok_or(ErrorCode::NoSupport)?;
    process.drop_events_for(slot);
    Ok(process.swap_slot(slot, [function, data]))
}

/// The checks are in Tock's order, which is not the same as for a subscribe.
fn allow(
    process: &mut Process,
    class: u8,
    driver: Option<Driver>,
    slot: u32,
    buffer: Span,
) -> Result<[u32; 2], ErrorCode> {
    let driver = driver.ok_or(ErrorCode::NoDevice)?;
    let is_in_ram = buffer.len != 0 && process.ram_below_break.contains(buffer);
    let is_constant = class == class::ALLOW_READ_ONLY && process.layout.binary.contains(buffer);
    if !(is_in_ram || is_constant || buffer.len == 0) {
        return Err(ErrorCode::Invalid);
    }
    let kind = match class {
        class::ALLOW_READ_ONLY => SlotKind::ReadOnly,
        class::ALLOW_READ_WRITE => SlotKind::ReadWrite,
        // No driver has a slot for a "userspace readable" buffer.
        _ => return Err(ErrorCode::NoSupport),
    };
    let slot = driver.slot_index(kind, slot).ok_or(ErrorCode::NoSupport)?;
    if is_in_ram {
        process.lowest_break = process.lowest_break.max(buffer.end());
    }
    Ok(process.swap_slot(slot, [buffer.start, buffer.len]))
}
