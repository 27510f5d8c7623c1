//! What a visitor feels: how soon it starts and answers, and how much of the CPU its games take.

use std::path::Path;
use std::time::Duration;

use miette::{Result, ensure, miette};
use tockade_abi::map::FLASH;
use tockade_bench::{Action, Bench, Scenario};
use tockade_config::{Exhibit, Sources};
use tockade_image::{NodeImage, Overrides};

use super::rig::{MAIN, Rig, advance, pictures, spans};
use super::{Figures, record, rounded};

const PRESSES: u64 = 100;
const GAMES: [&str; 3] = ["bubble-trouble", "smacman", "crazyball"];
const PLAY_S: u64 = 15;
const FRAMES_PER_SECOND: u64 = 50;

const REALTIME_SCENARIO: &str = r#"
exhibit = "arcade"
until_ms = 10000
steps = [
  { at_ms = 200, console = "boot bubble-trouble" },
  { at_ms = 500, every_ms = 400, times = 23, set = "a1", to = 1 },
  { at_ms = 600, every_ms = 400, times = 23, set = "a1", to = 0 },
]"#;

pub fn measure(rig: &mut Rig, figures: &mut Figures) -> Result<()> {
    let slowest = rig.run(rig.image(&["reflex"])?, slowest_answer)?;
    record(figures, "input_to_light_ms", rounded(slowest.as_secs_f64() * 1000.0, 1));

    let image = rig.image(&[])?;
    let first = rig.run(image.clone(), first_light)?;
    record(figures, "boot_to_picture_ms", first.as_millis() as u64);

    let (switch, mut busiest, mut dearest_frame) = (context_switch(&image)?, 0.0, 0);
    for game in GAMES {
        let load = rig.run(image.clone(), |bench| load_of(bench, game, switch))?;
        (busiest, dearest_frame) = (load.cpu_share.max(busiest), load.per_frame.max(dearest_frame));
    }
    record(figures, "cpu_share", rounded(busiest, 3));
    record(figures, "frame_instructions", dearest_frame);
    record(figures, "kernel_flash_bytes", largest_kernel(rig)?);

    let scenario = Scenario::parse(REALTIME_SCENARIO, Path::new("."))?;
    let report = scenario.play(&mut rig.emulator, &rig.builder)?;
    record(figures, "realtime_factor", report.realtime_factor);
    Ok(())
}

/// The presses drift through the periods of the buttons' poll, the game's step and the scan.
fn slowest_answer(bench: &mut Bench) -> Result<Duration> {
    let mut slowest = Duration::ZERO;
    advance(bench, 200)?;
    for _ in 0..PRESSES {
        let pressed_at = bench.now();
        bench.apply(MAIN, &Action::set("a1", 1))?;
        let lit_at =
            pictures(&advance(bench, 60)?).next().ok_or(miette!("a press showed nothing"))?;
        slowest = slowest.max(lit_at - pressed_at);
        bench.apply(MAIN, &Action::set("a1", 0))?;
        bench.advance(Duration::from_micros(40_610))?;
    }
    Ok(slowest)
}

fn first_light(bench: &mut Bench) -> Result<Duration> {
    while bench.node(MAIN)?.picture().is_none_or(|picture| picture.rgb().iter().all(|&it| it == 0))
    {
        ensure!(bench.now() < Duration::from_secs(5), "the panel stayed dark");
        advance(bench, 1)?;
    }
    Ok(bench.now())
}

fn largest_kernel(rig: &Rig) -> Result<u32> {
    let mut largest = 0;
    for (_, path) in Sources::own().exhibits() {
        let images = rig.builder.build(&Exhibit::load(&path)?, &Overrides::default())?;
        largest = images.iter().map(|image| image.kernel_bytes).fold(largest, u32::max);
    }
    Ok(largest)
}

/// The address of the kernel's one `svc`, inside which a process runs.
fn context_switch(image: &NodeImage) -> Result<u32> {
    // svc #0; mrs r12, psp
    const CODE: [u8; 6] = [0x00, 0xDF, 0xEF, 0xF3, 0x09, 0x8C];
    let kernel = &image.flash[..image.kernel_bytes as usize];
    let offset = kernel.windows(CODE.len()).position(|code| code == CODE);
    Ok(FLASH.start + offset.ok_or(miette!("the context switch was not found"))? as u32)
}

/// What a game costs with both players hard at it.
struct Load {
    /// The share of the busiest second for which the core was awake.
    cpu_share: f64,
    /// The kernel's instructions for each frame.
    per_frame: u64,
}

fn load_of(bench: &mut Bench, game: &str, switch: u32) -> Result<Load> {
    advance(bench, 200)?;
    bench.apply(MAIN, &Action::console(format!("boot {game}\r")))?;
    let (mut least_sleep, at_start) = (Duration::MAX, bench.executed_instructions(MAIN)?);
    bench.watch(MAIN, &[switch, switch + 2])?;
    for second in 0..PLAY_S {
        let before = bench.counters(MAIN)?.asleep;
        for quarter in 0..4 {
            let (stick, is_down) = (if second % 2 == 0 { 0 } else { 4095 }, quarter % 2);
            for (input, to) in [("x1", stick), ("x2", stick), ("a1", is_down), ("a2", is_down)] {
                bench.apply(MAIN, &Action::set(input, to))?;
            }
            advance(bench, 250)?;
        }
        least_sleep = least_sleep.min(bench.counters(MAIN)?.asleep - before);
    }
    let played = bench.processes(MAIN)?.iter().any(|it| it.name == game && it.syscalls > 1000);
    ensure!(played, "{game} did not run");
    let in_apps: u64 = spans(&bench.take_hits(MAIN)?, switch, switch + 2).iter().sum();
    let in_kernel = bench.executed_instructions(MAIN)? - at_start - in_apps;
    let cpu_share = 1.0 - least_sleep.as_secs_f64();
    Ok(Load { cpu_share, per_frame: in_kernel / (PLAY_S * FRAMES_PER_SECOND) })
}
