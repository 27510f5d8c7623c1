//! What storage makes of the background app.

use tockade_abi::Driver;
use tockade_abi::driver::service::{self, board, crash, flag, game, kind};
use tockade_harness::Tbf;

use crate::rig::{Board, Cabinet, MINUTE_MS};

fn networked(apps: &[&str]) -> Board {
    let more_capsules = |setup: tockade_harness::Setup| setup.background_app(Tbf::new("net"));
    Cabinet { more_capsules, ..Cabinet::new(apps) }.on()
}

#[test]
fn its_crashes_are_kept_but_neither_fill_the_log_nor_write_at_once() {
    let board = networked(&["game"]);
    board.app("game").crash();
    board.advance(1000);
    let writes = board.flash.operations();
    board.crash_storm("net", 300);
    assert_eq!(board.flash.operations(), writes);
    board.advance(5 * MINUTE_MS);

    let board = board.off().on();
    let crashes = board.entries(kind::CRASH);
    let log = Vec::from_iter(crashes.iter().map(|it| (it.name.as_str(), it.words[crash::TIMES])));
    assert_eq!(log, [("game", 1), ("net", 300)]);
    let net = board.entry(kind::GAME, "net");
    assert_eq!((net.words[game::CRASHES], net.flags & flag::NOT_A_GAME), (300, flag::NOT_A_GAME));
    assert!(board.entry(kind::BOARD, "").words[board::WRITE_DEBT] < 1024);
}

#[test]
fn the_console_lists_it_and_the_service_menu_numbers_the_apps_without_it() {
    let board = networked(&["launcher", "one"]);
    let list = board.type_in("list\r");
    assert!(
        list.lines().any(|it| it.starts_with("0  net ") && it.ends_with("background")),
        "{list}"
    );
    assert!(board.type_in("stop net\r").contains("net stopped"));
    assert!(board.type_in("fault net\r").contains("net faulted"));

    board.type_in("service\r");
    board.app("service").command(Driver::Service, service::HIDE, 1, 1).unwrap();
    assert_eq!(board.entry(kind::GAME, "one").words[game::HIDDEN], 1);
    assert!(board.app("one").record(|app| app.is_hidden()));
}

#[test]
fn its_build_is_known_from_boot_and_outlasts_a_change_of_apps() {
    let board = networked(&["game"]);
    board.supervisor(|supervisor| supervisor.load_apps());
    board.advance(1);
    board.app("net").crash();
    board.advance(1);
    let code = board.apps(|apps| apps.processes().bytes(apps.get(0).unwrap().flash()).to_vec());
    let build = board.entry(kind::CRASH, "net").words[crash::BUILD];
    assert_eq!(build, tockade_store::checksum(&code[16..]));
}
