//! What system calls, upcalls and restarts cost, in executed instructions.

use miette::{Result, ensure, miette};
use tockade_abi::driver::SERVICE_DRIVERS;
use tockade_abi::manifest::{Manifest, Policy};
use tockade_abi::map::{APP_FLASH, FLASH, MANIFEST_FLASH};
use tockade_abi::{Driver, DriverSet, MAX_PROCESSES, tbf};
use tockade_bench::{Action, Bench};
use tockade_image::NodeImage;
use zerocopy::IntoBytes;

use super::rig::{MAIN, Rig, advance, hits, marks, median, spans};
use super::{Figures, record};

/// As in the `caller` app.
const CALLS_PER_DRIVER: usize = 11;
const SVC_BYTES: u32 = 2;
/// TIM2, which the kernel's clock runs on. All interrupts enter by the same handler.
const ALARM_VECTOR: usize = 16 + 28;
const KEYS: usize = 21;
/// tockloader's ping. The loader then has the serial port, so the console sends nothing.
const LOADER_PING: [u8; 2] = [0xFC, 0x01];
const CRASH_WINDOW_MS: u64 = 4000;

pub fn measure(rig: &mut Rig, figures: &mut Figures) -> Result<()> {
    let image = with_drivers(rig.image(&["caller"])?, DriverSet::all())?;
    let handler = vector(&image, ALARM_VECTOR);
    rig.run(image, |bench| {
        let upcall = measure_calls(bench, "", figures)?;
        record(figures, "upcall_instructions", worst_upcall(bench, handler, upcall)?);
        Ok(())
    })?;

    // An app that has the launcher's driver would be started alone.
    rig.run(with_drivers(behind_bystanders(rig)?, SERVICE_DRIVERS)?, |bench| {
        measure_calls(bench, "full_table_", figures)?;
        let waiting = bench.processes(MAIN)?.iter().filter(|it| it.syscalls == 1).count();
        ensure!(waiting == MAX_PROCESSES - 1, "the table was not full of live processes");
        Ok(())
    })?;

    record(figures, "restart_instructions", rig.run(rig.image(&["crasher"])?, cost_of_a_crash)?);
    Ok(())
}

/// Gives guests these drivers, as an exhibit's file can give them to an app that it names.
fn with_drivers(mut image: NodeImage, drivers: DriverSet) -> Result<NodeImage> {
    let flash = &mut image.flash[(MANIFEST_FLASH.start - FLASH.start) as usize..];
    let mut manifest = Manifest::read(flash).ok_or(miette!("the image has no manifest"))?.clone();
    manifest.guest = Policy { drivers, ..manifest.guest.into() }.into();
    flash[..size_of::<Manifest>()].copy_from_slice(manifest.as_bytes());
    Ok(image)
}

/// Apps in slots share RAM, so these are position independent: each only waits, for ever.
fn behind_bystanders(rig: &Rig) -> Result<NodeImage> {
    const BYTES: u32 = 512;
    let base = [40 << 16 | 2, BYTES, 1, 0];
    let (main, kernel_version) = ([12 << 16 | 1, 1, 0, 64], [4 << 16 | 8, 2 << 16 | 2]);
    // movs r0, #1; svc 0; and back to the start
    let code = [0xDF00_2001, 0xE7FC];
    let mut words = [&base[..], &main, &kernel_version].concat();
    words[3] = words.iter().fold(0, |sum, word| sum ^ word);
    words.extend(code);
    words.resize(BYTES as usize / 4, 0);

    // The first copy only keeps the second out of the way.
    let mut image = rig.image(&["caller", "caller"])?;
    let mut chain = words.as_bytes().repeat(MAX_PROCESSES - 1);
    chain.extend(tbf::padding(image.apps[1].flash.start - APP_FLASH.start - chain.len() as u32));
    image.flash[(APP_FLASH.start - FLASH.start) as usize..][..chain.len()].copy_from_slice(&chain);
    Ok(image)
}

/// From each `svc` to the app's next instruction, for the driver where that takes longest. Returns
/// the address of the app's upcall function.
fn measure_calls(bench: &mut Bench, prefix: &str, figures: &mut Figures) -> Result<u32> {
    let [calls @ .., upcall] = marks::<5>(bench)?;
    let hits = hits(bench, calls.map(|svc| [svc, svc + SVC_BYTES]).as_flattened(), 40)?;
    let worst = |svc: u32, calls_per_driver: usize| {
        let costs = spans(&hits, svc, svc + SVC_BYTES);
        let drivers = costs.chunks_exact(calls_per_driver).take(Driver::ALL.len());
        ensure!(drivers.len() == Driver::ALL.len(), "not every driver was called");
        drivers.map(|costs| median(costs.into(), 1)).try_fold(0, |worst, it| Ok(it?.max(worst)))
    };
    let [command, read_only, read_write, subscribe] = calls;
    for (name, cost) in [
        ("command", worst(command, CALLS_PER_DRIVER)?),
        ("allow", worst(read_only, CALLS_PER_DRIVER)?.max(worst(read_write, CALLS_PER_DRIVER)?)),
        // The app's last call to each driver unsubscribes.
        ("subscribe", worst(subscribe, CALLS_PER_DRIVER + 1)?),
    ] {
        record(figures, &format!("{prefix}{name}_instructions"), cost);
    }
    Ok(upcall)
}

/// From an interrupt's first instruction to its upcall's, for an alarm or a key at the console.
fn worst_upcall(bench: &mut Bench, handler: u32, upcall: u32) -> Result<u64> {
    let alarm = median(spans(&hits(bench, &[handler, upcall], 200)?, handler, upcall), 51)?;
    bench.apply(MAIN, &Action::console("attach\r"))?;
    advance(bench, 100)?;
    let mut keys = Vec::new();
    for _ in 0..KEYS {
        bench.apply(MAIN, &Action::console("~"))?;
        keys.extend(spans(&hits(bench, &[handler, upcall], 7)?, handler, upcall));
    }
    Ok(alarm.max(median(keys, KEYS)?))
}

/// How many more instructions the board runs for each crash than it does when left in peace. That
/// counts whatever a crash causes, however late: the restart, the crash log and the write to flash.
fn cost_of_a_crash(bench: &mut Bench) -> Result<u64> {
    let mut window = |is_crashing: bool| -> Result<(u64, u64)> {
        let totals = |bench: &mut Bench| -> Result<(u64, u64)> {
            let faults = bench.processes(MAIN)?.iter().map(|it| u64::from(it.faults)).sum();
            Ok((bench.executed_instructions(MAIN)?, faults))
        };
        bench.apply(MAIN, &Action::set("a1", is_crashing))?;
        bench.apply(MAIN, &Action::console(LOADER_PING))?;
        advance(bench, 500)?;
        let before = totals(bench)?;
        advance(bench, CRASH_WINDOW_MS)?;
        let after = totals(bench)?;
        Ok((after.0 - before.0, after.1 - before.1))
    };
    // The first window only lets the devices finish starting.
    let [_, (quiet, _), (crashing, crashes)] = [window(false)?, window(false)?, window(true)?];
    ensure!(crashes >= 10, "the app crashed only {crashes} times");
    Ok(crashing.saturating_sub(quiet) / crashes)
}

fn vector(image: &NodeImage, exception: usize) -> u32 {
    u32::from_le_bytes(image.flash.as_chunks().0[exception]) & !1
}
