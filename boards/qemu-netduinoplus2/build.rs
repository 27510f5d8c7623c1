//! Writes the linker's memory map.

#[path = "src/map.rs"]
mod map;

use std::path::PathBuf;
use std::{env, fs, io};

use tockade_abi::map::KERNEL_FLASH;

use crate::map::KERNEL_RAM;

fn main() -> io::Result<()> {
    let script = format!(
        "MEMORY {{
            FLASH : ORIGIN = {}, LENGTH = {}
            RAM : ORIGIN = {}, LENGTH = {}
        }}\n",
        KERNEL_FLASH.start, KERNEL_FLASH.len, KERNEL_RAM.start, KERNEL_RAM.len,
    );
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets this"));
    println!("cargo::rustc-link-search={}", directory.display());
    println!("cargo::rustc-link-arg-bins=-Tlink.x");
    println!("cargo::rerun-if-changed=build.rs");
    fs::write(directory.join("memory.x"), script)
}
