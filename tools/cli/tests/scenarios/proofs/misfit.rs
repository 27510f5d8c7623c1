//! Each trial states the fault that it expects, then has `misfit` cause it.

use tockade_bench::NodeReport;
use tockade_image::Builder;

use super::drive::assert_no_alarm;
use crate::rig::{assert_scan_untouched, guests, passed, play_traced};

/// A command, and phrases that must be printed because of it.
pub type Case = (&'static str, &'static [&'static str]);

const FIRST_DEED_MS: usize = 200;
const MS_PER_DEED: usize = 60;
const DENIED: &str = "data access violation";
const ASTRAY: &[&str] = &["bad stack pointer", "stack outside its RAM"];

pub const TRESPASSES: &[Case] = &[
    ("write-kernel", &[DENIED, "address 0x10000000", "stack ok"]),
    ("write-scan", &[DENIED, "address 0x2001c000"]),
    ("write-gpio", &[DENIED, "address 0x40021014"]),
    ("write-dma", &[DENIED, "address 0x40026428"]),
    ("write-timer", &[DENIED, "address 0x40010400"]),
    ("write-mpu", &["address 0xe000ed94"]),
    ("write-reset", &["address 0xe000ed0c"]),
    ("write-neighbour", &[DENIED, "address 0x20008800"]),
    ("write-flash", &[DENIED, "address 0x0804"]),
    ("read-kernel", &[DENIED, "address 0x10000000"]),
    ("read-kernel-flash", &[DENIED, "address 0x08000000"]),
    ("read-neighbour", &[DENIED, "address 0x20008800"]),
    ("below-ram", &["edges ok", DENIED, "fff, pc"]),
    ("above-ram", &["edges ok", DENIED, "000, pc"]),
];
pub const DIRT: &[Case] = &[("dirty", &["undefined instruction"])];
pub const BAD_CODE: &[Case] = &[
    ("fpu", &["floating-point instruction"]),
    ("execute-ram", &["instruction access violation", "address 0x200"]),
    ("panic", &["on purpose, 42", "commands.rs"]),
    ("bad-svc", &["unknown system call", "machine.rs:"]),
    ("breakpoint", &["breakpoint"]),
];
pub const WILD_STACKS: &[Case] = &[
    ("svc-on-kernel", ASTRAY),
    ("svc-on-scan", ASTRAY),
    ("svc-on-gpio", ASTRAY),
    ("svc-on-top", ASTRAY),
    ("spin-on-kernel", ASTRAY),
    ("spin-on-scan", ASTRAY),
    ("spin-on-gpio", ASTRAY),
    ("spin-on-top", ASTRAY),
];
pub const SHORT_STACKS: &[Case] = &[
    ("svc-on-short", &["stack overflowed"]),
    ("udf-on-short", &["stack overflowed"]),
    ("overflow-stack", &["stack overflowed"]),
];
pub const HANGS: &[Case] = &[
    ("hang-spinning", &["faulted: hung", "commands.rs:"]),
    ("hang-waiting", &["faulted: hung", "stack ok"]),
];

/// Types each command to `misfit`, beside these `apps`. Gives what each one printed.
pub fn type_among(kernel: &Builder, apps: &str, commands: &[&str]) -> (NodeReport, Vec<String>) {
    let at_ms = |index| FIRST_DEED_MS + index * MS_PER_DEED;
    let steps = commands.iter().enumerate();
    let steps: String = steps
        .map(|(index, command)| format!("{{ at_ms = {}, console = {command:?} }},", at_ms(index)))
        .collect();
    let scenario = format!(
        r#"exhibit = "arcade"
        until_ms = {}
        restart = "always"
        {apps}
        steps = [{{ at_ms = 100, console = "attach" }}, {steps}]"#,
        at_ms(commands.len()) + 600,
    );
    let main = passed(play_traced(kernel, &scenario).0);
    assert_no_alarm(&main.console);
    assert_scan_untouched(&main);
    let printed: Vec<_> = main.console.split("misfit: doing ").skip(1).map(String::from).collect();
    assert_eq!(printed.len(), commands.len(), "misfit stopped listening:\n{}", main.console);
    (main, printed)
}

/// The same, with `witness` looking on.
fn type_in(kernel: &Builder, commands: &[&str]) -> (NodeReport, Vec<String>) {
    let (main, printed) = type_among(kernel, &guests(&["misfit", "witness"]), commands);
    assert!(printed[commands.len() - 1].contains("witness: intact"), "the witness has gone quiet");
    assert_eq!(main.process("witness").unwrap().restarts, 0, "{}", main.console);
    (main, printed)
}

/// Each command must end in a report that has all of its phrases, and then in a clean start.
fn assert_stopped(kernel: &Builder, cases: &[Case]) {
    let (main, printed) =
        type_in(kernel, &cases.iter().map(|&(command, _)| command).collect::<Vec<_>>());
    for ((_, phrases), printed) in cases.iter().zip(printed) {
        for phrase in phrases.iter().chain(&["misfit faulted: ", "misfit: ready, all clean"]) {
            assert!(printed.contains(phrase), "no {phrase:?} in {printed}");
        }
    }
    assert_eq!(main.process("misfit").unwrap().restarts as usize, cases.len(), "{}", main.console);
}

pub fn an_app_can_touch_no_memory_but_its_own(kernel: &Builder) {
    assert_stopped(kernel, TRESPASSES);
}

pub fn a_new_run_finds_nothing_in_its_ram_or_registers(kernel: &Builder) {
    assert_stopped(kernel, DIRT);
}

pub fn bad_code_faults_only_its_own_app_and_the_report_names_the_line(kernel: &Builder) {
    assert_stopped(kernel, BAD_CODE);
}

pub fn a_stack_pointed_anywhere_else_harms_nothing_there(kernel: &Builder) {
    assert_stopped(kernel, WILD_STACKS);
}

pub fn a_stack_with_no_room_leaves_nothing_pending_for_the_next_process(kernel: &Builder) {
    assert_stopped(kernel, SHORT_STACKS);
}

pub fn an_app_that_hangs_is_restarted_whether_it_spins_or_waits(kernel: &Builder) {
    assert_stopped(kernel, HANGS);
}

pub fn an_app_that_never_yields_is_preempted(kernel: &Builder) {
    for command in ["spin", "flood"] {
        let (main, _) = type_in(kernel, &[command]);
        let misfit = main.process("misfit").unwrap();
        assert_eq!((misfit.state, misfit.restarts), ("running", 0));
        assert!(misfit.expired_slices > 50, "{misfit:?}");
    }
}

/// The checks run in a process that was started by way of a fault handler.
pub fn no_return_from_the_kernel_gives_privilege_or_changes_a_register(kernel: &Builder) {
    for command in ["privilege", "registers"] {
        let (_, printed) = type_in(kernel, &["panic", command]);
        assert!(printed[1].contains(&format!("misfit: {command} ok")), "{}", printed[1]);
    }
}
