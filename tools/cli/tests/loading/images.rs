//! tockloader on the image that `tockade build` writes.

use std::{fs, io::ErrorKind, net::TcpListener, process::Output};

use tockade_abi::map::{APP_FLASH, SLOTS};
use tockade_harness::Tbf;
use tockade_image::tockloader_python;
use tockade_loader::Layout;

use crate::{
    apps::{
        APPS, IMAGE, assert_failed, folder, greeter, greeter_tab, offset, place_of, succeeded, tab,
        tab_of, tockade, write,
    },
    board::Board,
    rig::emulator,
};

/// With nothing of ours in between.
fn tockloader(image: &str, arguments: &[&str]) -> String {
    let mut python = tockloader_python().unwrap();
    python.args(["-c", "from tockloader.main import main; main()"]).args(arguments);
    succeeded(python.args(["--board", "nucleof4", "--flash-file", image]).output().unwrap())
}

fn loader(image: &str, arguments: &[&str]) -> Output {
    tockade(&[&["loader", "--flash-file", image], arguments].concat()).output().unwrap()
}

fn layout(image: &str) -> Layout {
    Layout::of(&fs::read(image).unwrap()[offset(APP_FLASH.start)..])
}

#[test]
fn stock_tockloader_changes_an_image_and_the_result_boots() {
    let folder = folder();
    let image = write(&folder, "main.bin", &IMAGE.flash);
    let booted = |then: &dyn Fn(&mut Board)| {
        then(&mut Board::arcade(&mut emulator(), &fs::read(&image).unwrap()))
    };

    assert_eq!(tockloader(&image, &["list", "-q"]).trim(), APPS.join(" "));
    let info = tockloader(&image, &["info"]);
    assert!(
        ["App Memory", "0x20000000", "Kernel Binary", "2.2.0"].iter().all(|it| info.contains(it)),
        "{info}"
    );

    tockloader(&image, &["uninstall", APPS[1]]);
    tockloader(&image, &["install", &write(&folder, "new.tab", &greeter_tab("new", 4))]);
    tockloader(&image, &["disable-app", APPS[2], APPS[3]]);
    tockloader(&image, &["enable-app", APPS[3]]);
    booted(&|board| {
        assert_eq!(board.apps(), [APPS[0], "new", APPS[3]]);
        assert!(board.boot("new").contains("hello from new"));
        board.boot(APPS[3]);
    });

    tockloader(&image, &["erase-apps"]);
    tockloader(&image, &["install", &tab_of(APPS[2]), &tab_of(APPS[1])]);
    let mut flash = fs::read(&image).unwrap();
    flash[offset(layout(&image).find(APPS[2]).unwrap().flash.start) + 5000] ^= 1;
    fs::write(&image, flash).unwrap();
    booted(&|board| {
        assert_eq!(board.apps(), APPS[..2]);
        board.boot(APPS[1]);
        assert!(board.console().contains("SHA-256"), "{}", board.console());
    });
}

#[test]
fn tockloaders_traps_are_absorbed() {
    let folder = folder();
    let image = write(&folder, "main.bin", &IMAGE.flash);
    let (launcher, last) = (tab_of(APPS[0]), tab_of(APPS[3]));

    // Its `update` crashes, and its `install` would clear the one's flag and move the other down.
    succeeded(loader(&image, &["uninstall", APPS[1]]));
    let before = layout(&image).apps;
    succeeded(loader(&image, &["update", &launcher, &last]));
    assert!(before[0].sticky && layout(&image).apps == before);

    // It would give the launcher's slot to the first, and refuse to mix the two.
    succeeded(loader(&image, &["erase-apps", "--force"]));
    let anywhere = tab((0..SLOTS.len()).map(|slot| greeter(Tbf::new("rust").in_slot(slot))));
    let paths =
        [write(&folder, "rust.TAB", &anywhere), write(&folder, "c.tbf", &greeter(Tbf::new("c")))];
    succeeded(loader(&image, &["install", &paths[0], &paths[1], &launcher]));
    assert_eq!(place_of(&anywhere, &fs::read(&image).unwrap()), Some(SLOTS[1].flash.start));
    assert_eq!(succeeded(loader(&image, &["list", "-q"])).trim(), "launcher rust c");
}

#[test]
fn an_error_that_tockloader_carries_on_from_is_a_failure() {
    let folder = folder();
    let image = write(&folder, "main.bin", &IMAGE.flash);
    assert!(succeeded(loader(&image, &["read", "0x0803FFF0", "16"])).contains("TOCK"));

    let (mut damaged, checksum) = (IMAGE.flash.clone(), offset(APP_FLASH.start) + 12);
    damaged[checksum] ^= 1;
    assert_failed(loader(&write(&folder, "damaged.bin", &damaged), &["list"]), "Checksum mismatch");
}

#[test]
fn a_mistake_is_named_and_leaves_the_image_alone() {
    let folder = folder();
    let (image, game) = (write(&folder, "main.bin", &IMAGE.flash), tab_of(APPS[1]));
    let new = write(&folder, "new.tab", &greeter_tab("new", 2));
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/game.tab", server.local_addr().unwrap());

    for (arguments, reason) in [
        (&["install", "blink.tab"][..], "cannot install blink.tab: No such file"),
        (&["install", &url], "No such file"),
        (&["inspect-tab", &url], "No such file"),
        (&["install", &image], "an app is a .tab or .tbf file"),
        (&["install", &game, &game], "two of these apps are named"),
        (&["update", &new], "no app named `new` is installed"),
        (&["disable-app", "smackman"], "`smacman`"),
        (&["uninstall", APPS[1], APPS[0]], "`launcher` is sticky"),
        (&["read", "0", "16"], "cannot read 16 bytes at 0x00000000"),
        (&["read", "0x080FFFF8", "16"], "only 0x08000000..0x08100000 can be read"),
        (&["read", "0xFFFFFFFF", "16"], "cannot read 16 bytes"),
        (&["install", &new, "--openocd"], "through a debug probe"),
        (&["install", &new, "--prob"], "unexpected argument"),
    ] {
        assert_failed(loader(&image, arguments), reason);
    }
    assert!(fs::read(&image).unwrap() == IMAGE.flash);
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    assert_failed(loader(&new, &["list"]), "is not an image");
    assert_failed(loader(&format!("{image}.missing"), &["list"]), "No such file");
    let live =
        |arguments: &[&str]| tockade(arguments).env("XDG_RUNTIME_DIR", folder.path()).output();
    assert_failed(live(&["loader", "list"]).unwrap(), "no emulator is running");
    assert_failed(live(&["loader", "list", "--port", &image]).unwrap(), "is not a serial port");
}
