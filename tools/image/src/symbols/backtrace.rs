//! Walks a process's stack, and lists the calls that led to where it stands.

use std::{fs, sync::Arc};

use super::site::{self, FrameLayout, Position, Saved};
use super::{Elf, Program, Symbols};

/// Far more than the largest stack can hold. It ends the walk of a corrupted one.
const MOST_FRAMES: usize = 10_000;
const MOST_LINES: usize = 32;
/// The most calls that one round of a recursion can have, and still be folded.
const LONGEST_CYCLE: usize = 8;

/// A process's registers and some of its RAM, as a debug probe saw them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CoreDump {
    /// R0 to R15, then xPSR.
    pub registers: [u32; 17],
    pub ram_start: u32,
    pub ram: Vec<u8>,
}

impl CoreDump {
    pub const SP: usize = 13;
    pub const LR: usize = 14;
    pub const PC: usize = 15;

    fn word(&self, address: u32) -> Option<u32> {
        let offset = address.checked_sub(self.ram_start)? as usize;
        self.ram.get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
    }
}

/// R0 to R15 in one frame, where they are known.
type Registers = [Option<u32>; 16];

/// All that a backtrace needs to know of one address.
#[derive(Debug, Default)]
pub(super) struct Site {
    /// The innermost first.
    calls: Vec<Call>,
    layout: Option<FrameLayout>,
}

#[derive(Clone, Debug, PartialEq)]
struct Call {
    function: String,
    place: String,
    /// Whether it is in the app's own source, as opposed to that of its libraries.
    is_own: bool,
}

impl Symbols {
    /// The name of the app that was running, if it was built here.
    pub fn app_of(&self, dump: &CoreDump) -> Option<&str> {
        self.program_of(dump).map(Program::name)
    }

    /// A line for each call, the innermost first. There are none for an app not built here.
    pub fn backtrace(&self, dump: &CoreDump) -> Vec<String> {
        let calls = self.program_of(dump).map(|program| self.calls(program, dump));
        let calls = calls.unwrap_or_default();
        let line = |Call { function, place, .. }: &Call| format!("in {function} at {place}");
        let mut lines = fold(&Vec::from_iter(trim(&calls).iter().map(line)));
        if lines.len() > MOST_LINES {
            let left_out = MOST_LINES / 2..lines.len() - MOST_LINES / 2;
            lines.splice(left_out.clone(), [format!("... {} lines left out", left_out.len())]);
        }
        lines
    }

    /// After a wild jump, only the return address is still in the program.
    fn program_of(&self, dump: &CoreDump) -> Option<&Program> {
        [CoreDump::PC, CoreDump::LR].iter().find_map(|&it| self.program_at(dump.registers[it]))
    }

    fn calls(&self, program: &Program, dump: &CoreDump) -> Vec<Call> {
        let mut registers: Registers = std::array::from_fn(|number| Some(dump.registers[number]));
        if !program.holds(dump.registers[CoreDump::PC]) {
            registers = returned(registers);
        }
        let mut calls = Vec::new();
        for _ in 0..MOST_FRAMES {
            let Some(pc) = registers[CoreDump::PC].filter(|&pc| program.holds(pc)) else { break };
            let site = self.site(program, pc);
            calls.extend_from_slice(&site.calls);
            match site.layout.as_ref().and_then(|layout| unwind(layout, &registers, dump)) {
                Some(caller) => registers = caller,
                None => break,
            }
        }
        calls
    }

    fn site(&self, program: &Program, address: u32) -> Arc<Site> {
        let read = || {
            let elf = fs::read(&program.elf).ok()?;
            let elf = Elf::minimal_parse(&elf).ok()?;
            // The compiler makes these from instructions that several functions have in common.
            let is_in_source = |it: &Position| !it.function.starts_with("OUTLINED_FUNCTION");
            let call = |Position { function, file, line }| Call {
                function,
                place: self.name_line(program, &file, line),
                is_own: program.owns(&file),
            };
            let calls = site::positions(&elf, address)?.into_iter().filter(is_in_source).map(call);
            Some(Site { calls: calls.collect(), layout: site::frame_layout(&elf, address) })
        };
        let Ok(mut sites) = self.sites.lock() else { return Arc::default() };
        sites.entry(address).or_insert_with(|| read().unwrap_or_default().into()).clone()
    }
}

/// The registers of the function that called this one.
fn unwind(layout: &FrameLayout, registers: &Registers, dump: &CoreDump) -> Option<Registers> {
    let (base, offset) = layout.caller_sp;
    let sp = (*registers.get(base)?)?.wrapping_add_signed(offset);
    let mut caller = *registers;
    for &(number, place) in &layout.saved {
        *caller.get_mut(number)? = match place {
            Saved::OnStack(offset) => dump.word(sp.wrapping_add_signed(offset)),
            Saved::InRegister(other) => *registers.get(other)?,
        };
    }
    caller[CoreDump::SP] = Some(sp);
    Some(returned(caller))
}

/// Moves to the call that `lr` would return from. That call overwrote the caller's own `lr`.
fn returned(mut registers: Registers) -> Registers {
    // The return address itself may be in the next line, or even in the next function.
    registers[CoreDump::PC] =
        registers[CoreDump::LR].take().and_then(|lr| (lr & !1).checked_sub(2));
    registers
}

/// Leaves out what every backtrace has: the calls that report a panic, and those of the start-up
/// code and the SDK that lead to the app's own.
fn trim(calls: &[Call]) -> &[Call] {
    let reporting = calls.iter().rposition(|it| it.function.starts_with("core::panicking::"));
    let calls = &calls[reporting.map_or(0, |last| last + 1)..];
    let outermost =
        calls.iter().rposition(|it| it.is_own && !it.function.ends_with("tockade_main"));
    outermost.map_or(calls, |last| &calls[..=last])
}

/// Shows one round of a recursion, and counts the others.
fn fold(mut lines: &[String]) -> Vec<String> {
    let mut folded = Vec::new();
    while !lines.is_empty() {
        let rounds = |len| lines.chunks(len).take_while(|round| *round == &lines[..len]).count();
        let mut cycles = (1..=LONGEST_CYCLE.min(lines.len())).map(|len| (len, rounds(len)));
        let (len, rounds) = cycles.find(|&(_, rounds)| rounds > 2).unwrap_or((1, 1));
        folded.extend_from_slice(&lines[..len]);
        if rounds > 1 {
            let calls = if len == 1 { "that call".into() } else { format!("those {len} calls") };
            folded.push(format!("... {calls} {} more times", rounds - 1));
        }
        lines = &lines[len * rounds..];
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recursion_is_shown_once_and_counted() {
        for (calls, expected) in [
            ("abc", "a|b|c"),
            ("aab", "a|a|b"),
            ("xaaaay", "x|a|... that call 3 more times|y"),
            ("xabababay", "x|a|b|... those 2 calls 2 more times|a|y"),
        ] {
            assert_eq!(fold(&Vec::from_iter(calls.chars().map(String::from))).join("|"), expected);
        }
    }

    #[test]
    fn a_return_address_that_is_lost_or_outside_the_dump_ends_the_walk() {
        let dump =
            CoreDump { registers: [0; 17], ram_start: 100, ram: 0x801u32.to_le_bytes().into() };
        let mut registers = [None; 16];
        registers[CoreDump::SP] = Some(100);
        let caller = |frame_bytes, saved: &[_]| {
            let layout =
                FrameLayout { caller_sp: (CoreDump::SP, frame_bytes), saved: saved.into() };
            unwind(&layout, &registers, &dump).unwrap()[CoreDump::PC]
        };
        let pushed = [(CoreDump::LR, Saved::OnStack(-4))];
        assert_eq!(caller(4, &pushed), Some(0x7FE));
        assert_eq!([caller(0, &pushed), caller(8, &pushed), caller(4, &[])], [None; 3]);
    }
}
