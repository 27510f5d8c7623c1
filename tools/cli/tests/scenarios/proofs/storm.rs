//! Crashes of every kind, one after another, each with a frame on its way and every driver at work.

use tockade_bench::Bench;

use super::drive::{Drive, MAIN, assert_no_alarm, assert_running_smoothly};
use super::drive::{assert_witness_undisturbed, boot, first_status_counts, image_with};
use super::misfit::{BAD_CODE, DIRT, HANGS, SHORT_STACKS, TRESPASSES, WILD_STACKS};
use crate::rig::{BUILDER, emulator};

/// The kernel has no heap, so a leak could only be in its stack, in a process's entry or in a
/// driver. The first two are compared here. `misfit` checks the drivers before each crash.
pub fn crash(times: u32) {
    let commands = [TRESPASSES, DIRT, BAD_CODE, WILD_STACKS, SHORT_STACKS, HANGS].concat();
    let (image, mut emulator) = (image_with(&BUILDER, &["misfit", "witness"]), emulator());
    let mut bench = boot(&mut emulator, image);
    let mut console = bench.await_printed(MAIN, &["all clean"]);
    let before = holdings(&mut bench);
    bench.enter(MAIN, "attach");
    // No game ever adds to this count, so this is where it is made to wrap.
    let [.., expired_slices, _] = first_status_counts();
    bench.poke(MAIN, expired_slices, u32::MAX);

    let (mut dice, mut left) = (fastrand::Rng::with_seed(1), Vec::new());
    for _ in 0..times {
        if left.is_empty() {
            left.clone_from(&commands);
            dice.shuffle(&mut left);
        }
        let (command, _) = left.pop().unwrap();
        bench.enter(MAIN, &format!("{command}!"));
        let printed = bench.await_printed(MAIN, &["; restarting", "all clean"]);
        assert_no_alarm(&printed);
        console += &printed;
    }
    bench.wait(300);
    console += &bench.printed(MAIN);
    assert_witness_undisturbed(&mut bench, &console);
    assert_running_smoothly(&bench);
    assert_eq!(bench.complaints(), []);
    let (misfit, scan) = (bench.process(MAIN, "misfit"), bench.node(MAIN).unwrap().scan().unwrap());
    assert_eq!((misfit.faults, misfit.restarts), (times, times));
    assert!(misfit.expired_slices < times, "{misfit:?}");
    assert!(scan.frames_shown > u64::from(times) * 9 / 10, "{scan:?}");

    assert_eq!(holdings(&mut bench), before);
    println!("{times} crashes of {} kinds in {:.0?}: {scan:?}", commands.len(), bench.now());
}

fn holdings(bench: &mut Bench) -> (u32, Vec<String>) {
    let report = bench.ask(MAIN, "process misfit");
    let fields = ["state", "waiting for", "break", "stack pointer", "queued events"];
    let field = |name| report.lines().find(|line| line.starts_with(name)).expect(name).to_owned();
    (bench.resting_stack(MAIN), fields.map(field).into())
}
