//! tockloader against the running kernel.

use std::fs;

use tockade_abi::{map::SLOTS, tbf::sha256_holds};
use tockade_config::Exhibit;
use tockade_harness::Tbf;
use tockade_loader::{Console, Running};

use crate::{
    apps::{
        APPS, GAME, assert_failed, folder, greeter, image, offset, small_arcade, succeeded, tab,
        tab_of, tockade, write,
    },
    board::Board,
    rig::emulator,
};

#[test]
fn a_game_that_is_disabled_and_enabled_is_as_it_was() {
    let (flash, mut emulator) = (small_arcade(), emulator());
    let mut board = Board::arcade(&mut emulator, &flash);
    succeeded(board.loader(&["disable-app", GAME]));
    assert_eq!(board.apps(), ["launcher"]);
    assert_eq!(sha256_holds(&board.flash()[offset(SLOTS[1].flash.start)..]), Some(true));
    succeeded(board.loader(&["enable-app", GAME]));
    assert!(board.flash().starts_with(&flash));
    board.boot(GAME);
    board.assert_undisturbed();
}

#[test]
fn a_position_independent_app_runs_beside_the_others() {
    let (flash, folder, mut emulator) = (small_arcade(), folder(), emulator());
    let mut board = Board::arcade(&mut emulator, &flash);
    let path = write(&folder, "c.tab", &tab([greeter(Tbf { total_bytes: 4096, ..Tbf::new("c") })]));
    succeeded(board.loader(&["install", &path]));
    assert_eq!(sha256_holds(&board.flash()[offset(SLOTS[2].flash.start)..]), Some(true));
    assert!(board.boot("c").contains("hello from c"));
    board.boot(GAME);

    succeeded(board.loader(&["uninstall", GAME]));
    assert_eq!(board.apps(), ["launcher", "c"]);
    board.assert_undisturbed();
}

#[test]
fn with_loading_off_games_can_be_listed_but_not_changed() {
    let folder = folder();
    let arcade = include_str!("../../../../kernel-config/arcade.toml");
    let path = write(&folder, "locked.toml", format!("loading = false\n{arcade}").as_bytes());
    let exhibit = Exhibit::load(&path).unwrap();
    let (image, tab, mut emulator) = (image(&exhibit), tab_of(GAME), emulator());
    let mut board = Board::new(&mut emulator, &exhibit, &image.flash);

    assert_failed(board.loader(&["install", &tab]), "loader: refused: loading is");
    let refusal = board.install(&fs::read(tab).unwrap()).unwrap().unwrap_err();
    assert!(refusal.starts_with("the board refused: loading is"), "{refusal}");
    assert!(board.flash().starts_with(&image.flash));

    assert!(succeeded(board.loader(&["read", "0x0803FFF0", "16"])).contains("TOCK"));
    assert_failed(board.loader(&["read", "0x08100000", "16"]), "can be read");
    assert_failed(board.tockloader(&["read", "0x08100000", "16"]), "Expected return type");

    // As `tockade run` would, so that no flag is needed.
    let listed = board.serve(|port| {
        let consoles = vec![Console { node: "main".into(), port: port.into() }];
        let running = serde_json::to_vec(&Running { exhibit: "locked".into(), consoles }).unwrap();
        fs::create_dir(folder.path().join("tockade")).unwrap();
        let file = fs::File::open(write(&folder, "tockade/running.json", &running)).unwrap();
        file.lock().unwrap();
        let mut list = tockade(&["loader", "list", "--quiet"]);
        list.env("XDG_RUNTIME_DIR", folder.path()).stdin(file);
        list
    });
    assert_eq!(succeeded(listed).trim(), APPS.join(" "));
    board.boot(GAME);
}
