//! Each test states the fault that it expects, then has `misfit` cause it.

use tockade_bench::NodeReport;

use crate::rig::{assert_scan_untouched, guests, play};

const FIRST_DEED_MS: usize = 200;
const MS_PER_DEED: usize = 60;

/// Types each deed to `misfit`, with `witness` looking on. Gives what each one printed.
fn commit(deeds: &[&str]) -> (NodeReport, Vec<String>) {
    let at_ms = |index| FIRST_DEED_MS + index * MS_PER_DEED;
    let steps = deeds.iter().enumerate();
    let steps: String = steps
        .map(|(index, deed)| format!("{{ at_ms = {}, console = {deed:?} }},", at_ms(index)))
        .collect();
    let main = play(&format!(
        r#"exhibit = "arcade"
        until_ms = {}
        restart = "always"
        {}
        steps = [{{ at_ms = 100, console = "attach" }}, {steps}]"#,
        at_ms(deeds.len()) + 600,
        guests(&["misfit", "witness"]),
    ));
    assert_scan_untouched(&main);
    for alarm in ["SURVIVED", "FAILED", "DAMAGED", "kernel panic"] {
        assert!(!main.console.contains(alarm), "{}", main.console);
    }
    let printed: Vec<_> = main.console.split("misfit: doing ").skip(1).map(String::from).collect();
    assert_eq!(printed.len(), deeds.len(), "{}", main.console);
    assert!(printed[deeds.len() - 1].contains("witness: intact"), "{}", main.console);
    assert_eq!(main.process("witness").unwrap().restarts, 0);
    (main, printed)
}

/// Each deed must end in a report that has all of its phrases, and then in a clean start.
fn assert_stopped(cases: &[(&str, &[&str])]) {
    let (main, printed) = commit(&cases.iter().map(|&(deed, _)| deed).collect::<Vec<_>>());
    for ((_, phrases), printed) in cases.iter().zip(printed) {
        for phrase in phrases.iter().chain(&["misfit faulted: ", "misfit: ready, all clean"]) {
            assert!(printed.contains(phrase), "no {phrase:?} in {printed}");
        }
    }
    assert_eq!(main.process("misfit").unwrap().restarts as usize, cases.len());
}

#[test]
fn an_app_can_touch_no_memory_but_its_own() {
    const DENIED: &str = "data access violation";
    assert_stopped(&[
        ("write-kernel", &[DENIED, "address 0x10000000", "stack ok"]),
        ("write-scan", &[DENIED, "address 0x2001c000"]),
        ("write-gpio", &[DENIED, "address 0x40021014"]),
        ("write-dma", &[DENIED, "address 0x40026428"]),
        ("write-timer", &[DENIED, "address 0x40010400"]),
        ("write-mpu", &["address 0xe000ed94"]),
        ("write-reset", &["address 0xe000ed0c"]),
        ("write-neighbour", &[DENIED, "address 0x200"]),
        ("write-flash", &[DENIED, "address 0x0804"]),
        ("read-kernel", &[DENIED, "address 0x10000000"]),
        ("read-kernel-flash", &[DENIED, "address 0x08000000"]),
        ("read-neighbour", &[DENIED, "address 0x200"]),
        ("below-ram", &["edges ok", DENIED, "fff, pc"]),
        ("above-ram", &["edges ok", DENIED, "000, pc"]),
        ("dirty", &[]),
    ]);
}

#[test]
fn bad_code_faults_only_its_own_app_and_the_report_names_the_line() {
    assert_stopped(&[
        ("execute-ram", &["instruction access violation", "address 0x200"]),
        ("panic", &["on purpose, 42", "deeds.rs"]),
        ("fpu", &["floating-point instruction"]),
        ("bad-svc", &["unknown system call", "machine.rs:"]),
        ("breakpoint", &[]),
    ]);
}

#[test]
fn a_bad_stack_is_caught_and_leaves_nothing_pending_for_the_next_process() {
    const ASTRAY: &[&str] = &["bad stack pointer", "stack outside its RAM"];
    assert_stopped(&[
        ("overflow-stack", &["stack overflowed"]),
        ("svc-on-kernel", ASTRAY),
        ("svc-on-scan", ASTRAY),
        ("svc-on-gpio", ASTRAY),
        ("svc-on-top", ASTRAY),
        ("spin-on-kernel", ASTRAY),
        ("spin-on-scan", ASTRAY),
        ("spin-on-gpio", ASTRAY),
        ("spin-on-top", ASTRAY),
        ("svc-on-short", &["stack overflowed"]),
        ("udf-on-short", &["stack overflowed"]),
    ]);
}

#[test]
fn an_app_that_never_yields_is_preempted() {
    for deed in ["spin", "flood"] {
        let (main, _) = commit(&[deed]);
        let misfit = main.process("misfit").unwrap();
        assert_eq!((misfit.state, misfit.restarts), ("running", 0));
        assert!(misfit.expired_slices > 50, "{misfit:?}");
    }
}

#[test]
fn no_return_from_the_kernel_gives_privilege_or_changes_a_register() {
    for deed in ["privilege", "registers"] {
        let (_, printed) = commit(&[deed]);
        assert!(printed[0].contains(&format!("misfit: {deed} ok")), "{}", printed[0]);
    }
}

#[test]
fn the_game_keeps_its_frame_rate_beside_an_app_that_spins() {
    let main = play(&format!(
        r#"exhibit = "arcade"
        until_ms = 1100
        {}
        steps = [{{ at_ms = 100, expect_console = "doing spin" }}]"#,
        guests(&["bubble-trouble", "misfit"]),
    ));
    assert!(main.scan.unwrap().frames_shown >= 50, "{:?}", main.scan);
    assert_scan_untouched(&main);
}
