//! No app can harm the kernel, the panel or another app. docs/isolation.md maps these to faults.

use std::time::Duration;

use crate::proofs::endurance::{Plan, endure};
use crate::proofs::{misfit, restarts, storm, strangers, sweep, wild};
use crate::rig::{BUILDER, assert_scan_untouched, guests, play};

macro_rules! on_the_real_kernel {
    ($($module:ident::$trial:ident,)*) => {$(
        #[test]
        fn $trial() {
            $module::$trial(&BUILDER);
        }
    )*};
}

on_the_real_kernel! {
    misfit::an_app_can_touch_no_memory_but_its_own,
    misfit::a_new_run_finds_nothing_in_its_ram_or_registers,
    misfit::bad_code_faults_only_its_own_app_and_the_report_names_the_line,
    misfit::a_stack_pointed_anywhere_else_harms_nothing_there,
    misfit::a_stack_with_no_room_leaves_nothing_pending_for_the_next_process,
    misfit::an_app_that_hangs_is_restarted_whether_it_spins_or_waits,
    misfit::an_app_that_never_yields_is_preempted,
    misfit::no_return_from_the_kernel_gives_privilege_or_changes_a_register,
    strangers::no_region_of_an_unlike_neighbour_stays_open,
    strangers::a_crash_at_the_entry_point_holds_up_nobody,
    strangers::no_header_upsets_the_kernel,
    sweep::an_interrupt_at_any_instruction_of_a_call_loses_nothing,
    sweep::a_call_that_an_interrupt_overtakes_is_still_served,
    restarts::faults_in_a_game_never_touch_the_scan,
    restarts::a_game_that_keeps_failing_gives_way_to_the_menu_and_is_offered_again,
    restarts::with_no_app_left_it_says_so_and_still_takes_a_game,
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

#[test]
fn random_calls_harm_only_their_caller() {
    wild::call_at_random(50_000);
}

#[test]
fn crashes_of_every_kind_leak_nothing() {
    storm::crash(100);
}

#[test]
fn each_game_shows_a_new_frame_within_50_ms_of_a_crash() {
    restarts::time_to_a_new_frame(1);
}

#[test]
fn a_day_of_play_noise_and_crashes_runs_through_every_wrap() {
    let (visits_a_day, visit_ms) = (1..2, 1000..2000);
    endure(Plan { at_least: Duration::ZERO, visits_a_day, visit_ms, has_hangs: false });
}
