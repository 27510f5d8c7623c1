//! A halted game as GDB sees it: a process, with registers, its own flash, and RAM.

use std::convert::Infallible;

use gdbstub::common::Signal;
use gdbstub::target::ext::base::BaseOps;
use gdbstub::target::ext::base::singlethread::{
    SingleThreadBase, SingleThreadResume, SingleThreadResumeOps, SingleThreadSingleStep,
    SingleThreadSingleStepOps,
};
use gdbstub::target::ext::breakpoints::{
    Breakpoints, BreakpointsOps, SwBreakpoint, SwBreakpointOps,
};
use gdbstub::target::{Target, TargetError, TargetResult};
use tockade_abi::Span;
use tockade_abi::map::APP_RAM;
use tockade_bench::emulator::{Halt, HaltCause, Motion, Resume};
use tockade_image::CoreDump;

use super::arch::{CortexM, Registers};

#[derive(Default)]
pub struct Debuggee {
    /// The latest, with what GDB has changed in it.
    pub halt: Halt,
    pub code_start: u32,
    pub resume: Resume,
}

impl Debuggee {
    pub fn has_crashed(&self) -> bool {
        matches!(self.halt.cause, HaltCause::Fault | HaltCause::Panic)
    }

    /// If not, the registers are those of the kernel or of another app.
    pub fn was_running(&self) -> bool {
        let code = Span::new(self.code_start, self.halt.code.len() as u32);
        self.has_crashed() || code.contains(Span::new(self.halt.dump.registers[CoreDump::PC], 1))
    }
}

impl Target for Debuggee {
    type Arch = CortexM;
    type Error = Infallible;

    fn base_ops(&mut self) -> BaseOps<'_, CortexM, Infallible> {
        BaseOps::SingleThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadBase for Debuggee {
    fn read_registers(&mut self, registers: &mut Registers) -> TargetResult<(), Self> {
        registers.0 = self.halt.dump.registers;
        Ok(())
    }

    /// A crash cannot be called off, so nothing that GDB set up there would run.
    fn write_registers(&mut self, registers: &Registers) -> TargetResult<(), Self> {
        if self.has_crashed() || !self.was_running() {
            return Err(TargetError::NonFatal);
        }
        self.halt.dump.registers = registers.0;
        Ok(())
    }

    fn read_addrs(&mut self, address: u32, bytes: &mut [u8]) -> TargetResult<usize, Self> {
        let Halt { code, dump, .. } = &self.halt;
        let mut banks = [(self.code_start, code), (dump.ram_start, &dump.ram)].into_iter();
        let rest = banks.find_map(|(start, bank)| {
            bank.get(address.checked_sub(start)? as usize..).filter(|rest| !rest.is_empty())
        });
        let rest = rest.ok_or(TargetError::NonFatal)?;
        let len = bytes.len().min(rest.len());
        bytes[..len].copy_from_slice(&rest[..len]);
        Ok(len)
    }

    fn write_addrs(&mut self, address: u32, bytes: &[u8]) -> TargetResult<(), Self> {
        if !APP_RAM.contains(Span::new(address, bytes.len() as u32)) {
            return Err(TargetError::NonFatal);
        }
        let CoreDump { ram_start, ram, .. } = &mut self.halt.dump;
        ram[(address - *ram_start) as usize..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn support_resume(&mut self) -> Option<SingleThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadResume for Debuggee {
    fn resume(&mut self, _: Option<Signal>) -> Result<(), Infallible> {
        self.resume.motion = Motion::Continue;
        Ok(())
    }

    fn support_single_step(&mut self) -> Option<SingleThreadSingleStepOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadSingleStep for Debuggee {
    fn step(&mut self, _: Option<Signal>) -> Result<(), Infallible> {
        self.resume.motion = Motion::Step;
        Ok(())
    }
}

impl Breakpoints for Debuggee {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }
}

impl SwBreakpoint for Debuggee {
    fn add_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.resume.breakpoints.insert(address);
        Ok(true)
    }

    fn remove_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        Ok(self.resume.breakpoints.remove(&address))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: u32 = 0x0804_0000;

    fn halted(cause: HaltCause, pc: u32) -> Debuggee {
        let ram = vec![7; APP_RAM.len as usize + 16];
        let dump = CoreDump { registers: [pc; 17], ram_start: APP_RAM.start, ram };
        let halt = Halt { cause, code: vec![1, 2, 3, 4], dump };
        Debuggee { halt, code_start: CODE, ..Debuggee::default() }
    }

    #[test]
    fn a_read_ends_with_its_bank_and_only_the_apps_ram_is_written() {
        let (mut game, mut bytes) = (halted(HaltCause::Step, CODE), [0; 4]);
        assert_eq!(game.read_addrs(CODE + 2, &mut bytes).ok(), Some(2));
        assert_eq!(bytes, [3, 4, 0, 0]);
        for address in [0, CODE - 1, CODE + 4, u32::MAX] {
            assert!(game.read_addrs(address, &mut bytes).is_err(), "{address:#x}");
        }
        for address in [0, CODE, APP_RAM.start - 1, APP_RAM.end() - 1, u32::MAX] {
            assert!(game.write_addrs(address, &[9, 9]).is_err(), "{address:#x}");
        }
        assert!(game.write_addrs(APP_RAM.end() - 2, &[9, 9]).is_ok());
        assert!(game.read_addrs(APP_RAM.end() - 3, &mut bytes).is_ok());
        assert_eq!(bytes, [7, 9, 9, 7]);
    }

    #[test]
    fn registers_are_written_only_where_the_game_will_go_on_with_them() {
        let accepts = |cause, pc| halted(cause, pc).write_registers(&Registers::default()).is_ok();
        assert!(accepts(HaltCause::Breakpoint, CODE));
        assert!(!accepts(HaltCause::Panic, CODE) && !accepts(HaltCause::Request, 0x0800_1000));
    }
}
