//! Writes the linker's memory map from the one that apps and tools use.

use std::path::PathBuf;
use std::{env, fs};

use tockade_abi::map::{DEVICE_STACK_BYTES, KERNEL_FLASH, KERNEL_RAM};
use tockade_abi::status::TABLE_ADDRESS;

/// The kernel and its capsules live in `main`'s frame, so the stack holds most of their state too.
/// This part is for all but an exhibit's devices. A test boots the fullest exhibit to see that it
/// is enough.
const OWN_STACK_BYTES: u32 = 27 * 1024 + 800;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The stack comes first, so that it overflows into a bus fault and not into the data.
    let stack_top = KERNEL_RAM.start + OWN_STACK_BYTES + DEVICE_STACK_BYTES as u32;
    let script = format!(
        "MEMORY {{
            FLASH : ORIGIN = {}, LENGTH = {}
            RAM : ORIGIN = {stack_top}, LENGTH = {}
        }}
        _stack_start = {stack_top};
        _stack_end = {};\n",
        KERNEL_FLASH.start,
        KERNEL_FLASH.len,
        TABLE_ADDRESS - stack_top,
        KERNEL_RAM.start,
    );
    let directory = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(directory.join("memory.x"), script)?;
    // The runtime looks here for named interrupt handlers, and there are none.
    fs::write(directory.join("device.x"), "")?;
    println!("cargo::rustc-link-search={}", directory.display());
    println!("cargo::rustc-link-arg-bins=-Tlink.x");
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
