//! The `memop` system call, with which a process learns its layout and moves its break.
//!
//! The *break* is the end of the RAM that a process has said it is using.

use tockade_abi::syscall::memop;
use tockade_abi::tbf::Header;
use tockade_abi::{ErrorCode, Reply, Span};

use crate::{Memory, Process};

pub(super) fn run(
    process: &mut Process,
    memory: &Memory,
    operation: u32,
    argument: u32,
) -> Result<Reply, ErrorCode> {
    let (ram, flash, old_break) = (process.ram(), process.flash(), process.program_break());
    let writeable_regions = || {
        let header = Header::parse(memory.bytes(flash)).ok().flatten().ok_or(ErrorCode::Fail)?;
        Ok::<_, ErrorCode>(header.writeable_regions())
    };
    let writeable_region = || -> Result<Span, ErrorCode> {
        writeable_regions()?.nth(argument as usize).ok_or(ErrorCode::Fail)
    };
    Ok(match operation {
        memop::SET_BREAK => set_break(process, argument).map(|()| Reply::Done)?,
        memop::MOVE_BREAK => {
            let new_break = old_break.checked_add_signed(argument.cast_signed());
            set_break(process, new_break.ok_or(ErrorCode::NoMemory)?)?;
            Reply::One(old_break)
        }
        memop::RAM_START => Reply::One(ram.start),
        // Grants are in kernel RAM, so the grant area at the top of the process's RAM is empty.
        memop::RAM_END | memop::GRANT_START => Reply::One(ram.end()),
        memop::FLASH_START => Reply::One(flash.start),
        memop::FLASH_END => Reply::One(flash.end()),
        memop::WRITEABLE_REGIONS => Reply::One(writeable_regions()?.count() as u32),
        memop::WRITEABLE_REGION_START => Reply::One(flash.start + writeable_region()?.start),
        memop::WRITEABLE_REGION_END => Reply::One(flash.start + writeable_region()?.end()),
        memop::HINT_STACK_TOP | memop::HINT_HEAP_START => Reply::Done,
        _ => return Err(ErrorCode::NoSupport),
    })
}

fn set_break(process: &mut Process, new_break: u32) -> Result<(), ErrorCode> {
    let ram = process.ram();
    if !(process.lowest_break..ram.end()).contains(&new_break) {
        return Err(ErrorCode::NoMemory);
    }
    process.ram_below_break.len = new_break - ram.start;
    Ok(())
}
