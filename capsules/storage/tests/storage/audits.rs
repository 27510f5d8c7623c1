//! What is counted, and the crash log.

use tockade_abi::boot::Cause;
use tockade_abi::driver::audit::{ABANDON, PLAY};
use tockade_abi::driver::service::{Entry, board, crash, flag, game, kind};
use tockade_abi::{Driver, Reply};
use tockade_capsules_storage::budget::{COUNT_DEBT_LIMIT, CRASH_DEBT_LIMIT};
use tockade_harness::{Step, Tbf};
use tockade_kernel::{Fault, FaultKind, Micros};
use tockade_store::checksum;

use crate::rig::{Board, Cabinet, KERNEL, MINUTE_MS};

fn crashes(board: &Board) -> Vec<Entry> {
    let mut log = board.entries(kind::CRASH);
    log.sort_by_key(|entry| entry.words[crash::NUMBER]);
    log
}

fn touch(board: &Board, app: &str, address: u32) {
    board
        .app(app)
        .begin(Step::Fault(Fault { kind: FaultKind::DataAccess, address: Some(address) }));
}

#[test]
fn boots_are_counted_by_cause_and_the_kernels_own_crashes_are_logged() {
    use Cause::*;
    let mut cabinet = Cabinet::new(&[]);
    for cause in [PowerOn, PowerOn, BrownOut, ResetPin, Watchdog, Watchdog, Panic, Requested] {
        let board = cabinet.because(cause, 0x0800_1234).on();
        board.advance(110);
        cabinet = board.off();
    }
    let board = cabinet.on();
    assert_eq!(board.entry(kind::BOARD, "").words[board::BOOTS..], [3, 1, 1, 2, 1, 1, 0, 0]);
    let log: Vec<_> = crashes(&board).iter().map(|entry| entry.words).collect();
    let panic =
        [2, 6, 0, crash::KERNEL_PANIC, crash::HAS_PC, 0x0800_1234, 0, checksum(KERNEL), 1, 0];
    assert_eq!(log, [[1, 5, 0, crash::WATCHDOG, 0, 0, 0, 0, 2, 0], panic]);
}

#[test]
fn plays_are_saved_at_once_and_a_demos_do_not_count() {
    let board = Cabinet::new(&["launcher", "game"]).on();
    let report = |numbers: &[u32]| {
        for &number in numbers {
            assert_eq!(board.app("game").command(Driver::Audit, number, 0, 0), Ok(Reply::Done));
        }
    };
    board.supervisor(|supervisor| supervisor.boot_as_demo(1)).unwrap();
    report(&[PLAY, ABANDON]);
    board
        .supervisor(|supervisor| supervisor.terminate(1).map(|()| supervisor.boot(1)))
        .unwrap()
        .unwrap();
    board.advance(1000);
    report(&[PLAY, PLAY, ABANDON]);
    board.advance(110);

    let swapped = board.off().with(&["other"]).on().entry(kind::GAME, "game");
    assert_eq!((&swapped.words[..3], swapped.flags), (&[2, 1, 0][..], 0));
}

#[test]
fn presses_moves_and_time_are_saved_every_five_minutes_and_follow_a_devices_name() {
    let board = Cabinet::new(&[]).on();
    board.context(|context| {
        (context.shared.wear.presses[1], context.shared.wear.moves[0]) = (u32::MAX - 1, 7)
    });
    assert_eq!(board.entry(kind::BUTTON, "fire").words[0], u32::MAX - 1);
    board.context(|context| context.shared.wear.presses[1] = 5);
    board.advance(9 * MINUTE_MS);

    let mut cabinet = board.off();
    cabinet.devices = vec![("gate", Driver::Servo, 3), ("fire", Driver::Button, 2)];
    let board = cabinet.on();
    board.context(|context| {
        context.shared.wear.moves[3] = 2;
        [2, 50, tockade_exhibit::Inputs::FIRST_STICK_BIT + 1]
            .map(|input| context.shared.set_stuck(input, true))
    });
    let (fire, gate) = (board.entry(kind::BUTTON, "fire"), board.entry(kind::SERVO, "gate"));
    assert_eq!((fire.words[0], fire.flags), (u32::MAX, flag::PRESENT | flag::STUCK));
    assert_eq!((gate.words[0], gate.flags), (9, flag::PRESENT));
    let whole = board.entry(kind::BOARD, "");
    assert_eq!((whole.words[board::POWERED_S], whole.flags), (285, flag::FIRST_STUCK_STICK << 1));
}

#[test]
fn a_crash_is_kept_with_its_details_and_its_build() {
    let cabinet = Cabinet::new(&["game"]);
    let code = cabinet.apps[0].bytes();
    let board = cabinet.on();
    board.advance(7500);
    touch(&board, "game", 0x4000_0000);
    board.advance(110);
    let pc = board.app("game").record(|it| it.last_fault().unwrap().pc.unwrap());

    let board = board.off().with(&[]).on();
    let details = crash::HAS_PC | crash::HAS_ADDRESS;
    let expected = [1, 1, 7, 2, details, pc, 0x4000_0000, checksum(&code[16..]), 1, 0];
    assert_eq!(board.entry(kind::CRASH, "game").words, expected);
    assert_eq!(board.entry(kind::GAME, "game").words[game::CRASHES], 1);
}

#[test]
fn the_same_crash_in_another_build_is_another_entry() {
    let mut cabinet = Cabinet::new(&[]);
    for ram in [4000, 4000, 5000] {
        cabinet.apps = vec![Tbf::new("game").with_ram(ram)];
        let board = cabinet.on();
        touch(&board, "game", 0);
        board.advance(110);
        cabinet = board.off();
    }
    let times: Vec<_> = crashes(&cabinet.on()).iter().map(|it| it.words[crash::TIMES]).collect();
    assert_eq!(times, [2, 1]);
}

#[test]
fn each_kind_of_fault_is_logged_in_the_consoles_words() {
    use FaultKind::*;
    let board = Cabinet::new(&["fragile"]).on();
    let kinds =
        [DataAccess, InstructionAccess, StackPointer, Bus, UndefinedInstruction, InvalidState];
    let more = [FloatingPoint, Unaligned, Breakpoint, UnknownSystemCall, Hung, Forced, Other];
    for kind in kinds.into_iter().chain(more).chain([Panic]) {
        board.supervisor(|supervisor| supervisor.fault(0, kind.into())).unwrap();
        let said = board.type_in("");
        let cause = crashes(&board).last().unwrap().words[crash::CAUSE];
        assert!(said.contains(&format!("faulted: {},", crash::CAUSES[cause as usize])), "{said}");
    }
}

#[test]
fn a_restart_does_not_wait_for_flash_and_a_storm_hardly_writes() {
    let board = Cabinet::new(&["fragile"]).on();
    board.advance(150);
    let before = board.flash.operations();
    touch(&board, "fragile", 0);
    assert!(board.run_until(Micros(0), || board.app("fragile").status().restarts == 1));
    assert_eq!((crashes(&board).len(), board.flash.operations()), (0, before));

    for address in 1..2000 {
        touch(&board, "fragile", address);
        board.advance(20);
    }
    assert!(
        board.flash.operations() * 4 < u64::from(CRASH_DEBT_LIMIT) + 1024,
        "{}",
        board.flash.operations()
    );
    // When the debt has been paid, flash catches up.
    board.advance(60 * MINUTE_MS);

    let board = board.off().on();
    let addresses: Vec<_> = crashes(&board).iter().map(|it| it.words[crash::ADDRESS]).collect();
    assert_eq!(addresses, Vec::from_iter(1984..2000));
    assert_eq!(board.entry(kind::GAME, "fragile").words[game::CRASHES], 2000);
}

#[test]
fn a_flood_of_plays_does_not_keep_a_crash_out_of_flash() {
    let board = Cabinet::new(&["game"]).on();
    for _ in 0..200 {
        board.app("game").command(Driver::Audit, PLAY, 0, 0).unwrap();
        board.advance(100);
    }
    touch(&board, "game", 0);
    board.advance(110);
    assert!(board.flash.operations() * 4 < u64::from(COUNT_DEBT_LIMIT) + 512);
    assert_eq!(crashes(&board.off().on()).len(), 1);
}

#[test]
fn the_audit_command_prints_every_entry_while_an_app_goes_on_printing() {
    let board = Cabinet::new(&["game"]).on();
    let game = board.app("game");
    let chatter = game.buffer("no line end ");
    game.allow_read_only(Driver::Console, 1, chatter);
    game.repeat(&[
        Step::command(Driver::Console, 1, chatter.len, 0),
        Step::wait_for(Driver::Console, 1),
    ]);

    let said = board.type_in(" AUDIT k3y \r");
    let lines = said.lines().filter_map(|line| line.strip_prefix("AUDIT k3y: "));
    let number = |word| u32::from_str_radix(word, 16).unwrap();
    let lines: Vec<Vec<_>> = lines.map(|line| line.split(' ').map(number).collect()).collect();
    let places: Vec<_> = lines.iter().map(|line| [line[0], line[1]]).collect();
    assert_eq!(places, [[0, 1], [1, 2], [2, 19], [19, 20], [20, 21], [21, 196], [196, 0]]);
    let entry = |line: &Vec<u32>| Entry::from_line(line[2..].try_into().unwrap()).unwrap();
    assert_eq!(entry(&lines[4]), board.entry(kind::SERVO, "gate"));
    assert!(said.split("AUDIT k3y: ").skip(1).all(|rest| rest.contains("no line end")), "{said}");
    assert!(board.type_in("list\r").contains("0  game"));
}

#[test]
fn a_disabled_game_is_still_installed_and_so_is_never_the_one_to_make_room() {
    let board = Cabinet::new(&["resting", "gone"]).on();
    for name in ["resting", "gone"] {
        board.app(name).crash();
    }
    board.advance(1000);
    let mut cabinet = board.off().with(&["resting"]);
    cabinet.apps[0].enabled = false;
    let board = cabinet.on();
    let flags = ["resting", "gone"].map(|name| board.entry(kind::GAME, name).flags);
    assert_eq!(flags, [flag::PRESENT, 0]);
}
