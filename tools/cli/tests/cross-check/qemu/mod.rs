//! The isolation trials on QEMU's Cortex-M4, a model of the processor that we have not patched.

mod board;

use self::board::Board;
use crate::proofs::misfit::{BAD_CODE, Case, DIRT, SHORT_STACKS, TRESPASSES, WILD_STACKS};

/// Each case must end in a fault report that has all of its phrases, and then in a clean start.
fn assert_each_faults(cases: &[Case]) {
    let mut board = Board::boot();
    for (name, phrases) in cases {
        let printed = board.ask_misfit(name, "misfit: ready, all clean");
        assert_eq!(printed.matches("misfit faulted: ").count(), 1, "{printed}");
        for phrase in *phrases {
            assert!(printed.contains(phrase), "no {phrase:?} in {printed}");
        }
    }
    board.await_witness();
}

#[test]
fn an_app_can_touch_no_memory_but_its_own() {
    assert_each_faults(TRESPASSES);
}

#[test]
fn a_new_run_finds_nothing_in_its_ram_or_registers() {
    assert_each_faults(DIRT);
}

#[test]
fn bad_code_faults_only_its_own_app_and_the_report_names_the_line() {
    assert_each_faults(BAD_CODE);
}

#[test]
fn a_stack_pointed_anywhere_else_harms_nothing_there() {
    assert_each_faults(WILD_STACKS);
}

#[test]
fn a_stack_with_no_room_leaves_nothing_pending_for_the_next_process() {
    assert_each_faults(SHORT_STACKS);
}

#[test]
fn an_app_that_never_yields_is_preempted() {
    for name in ["spin", "flood"] {
        let mut board = Board::boot();
        board.ask_misfit(name, "misfit: doing");
        let printed = board.await_witness();
        assert!(!printed.contains("misfit"), "{name} has ended: {printed}");
    }
}

/// The checks run in a process that was started by way of a fault handler.
#[test]
fn calls_and_upcalls_work_and_none_gives_privilege_or_changes_a_register() {
    let mut board = Board::boot();
    board.ask_misfit("panic", "misfit: ready, all clean");
    for name in ["privilege", "registers", "memops", "upcalls", "alarm"] {
        board.ask_misfit(name, &format!("misfit: {name} ok"));
    }
    board.await_witness();
}
