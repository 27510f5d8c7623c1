//! The gallery's commands and its page, on real Mosquitto with simulated boards.

use std::fs;
use std::process::{Command, Output};
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tempfile::TempDir;
use tockade_gallery::jobs::backup_folder;
use tockade_gallery::simulated::{Board, Running, Simulation};
use tockade_gallery::view::Health;
use tockade_gallery::{DataFolder, Gallery, Options};

use crate::browser::node_test_with;
use crate::rig::TOCKADE;

const PASSWORD: &str = "três tristes tigres";
const PATIENCE: Duration = Duration::from_secs(120);

struct Museum {
    gallery: Gallery,
    boards: Vec<Running>,
    _simulation: Simulation,
    folder: TempDir,
}

impl Museum {
    /// Two arcades, a board with markup for its name, and one that has crashed.
    fn open() -> Self {
        let folder = TempDir::new().unwrap();
        let options =
            Options { password: Some(PASSWORD.into()), ..Options::on_loopback(folder.path()) };
        let gallery = Gallery::start(options).unwrap();
        gallery.fleet().add_locator(|_| Some("src/main.rs:9".into()));
        let simulation = Simulation::new(gallery.fleet().broker().address.parse().unwrap());
        let key = DataFolder::at(folder.path()).key().unwrap().public();
        let today = Timestamp::now().to_zoned(TimeZone::UTC).date().to_string();
        let titles = ["Arcade", "Arcade", "<img src=x>", "Radio Boats"];
        let add = |(number, title)| {
            let mut board = Board::new(number, title, Some(key));
            board.play("snake", &today, 10 * number);
            let board = simulation.add(board);
            let is_heard = |health, plays| health != Health::Unknown && plays > 0;
            let heard = gallery.fleet().wait_for(board.id(), PATIENCE, |it| {
                is_heard(it.summary.health, it.summary.plays).then_some(())
            });
            heard.map(|()| board).expect("the board is heard")
        };
        let boards: Vec<_> = (1..).zip(titles).map(add).collect();
        boards[3].change(|board| board.crash("snake", 0x0804_8100));
        Self { gallery, boards, _simulation: simulation, folder }
    }

    /// Whether the command succeeded, and all that it said.
    fn run(&self, password: &str, arguments: &[&str]) -> (bool, String) {
        let mut command = Command::new(TOCKADE);
        command.arg("gallery").args(arguments).arg("--data").arg(self.folder.path());
        let Output { status, stdout, stderr } =
            command.env("TOCKADE_GALLERY_PASSWORD", password).output().unwrap();
        (status.success(), String::from_utf8([stdout, stderr].concat()).unwrap())
    }

    fn volumes(&self) -> Vec<u8> {
        self.boards.iter().map(|board| board.read().status.volume_percent).collect()
    }
}

#[test]
fn the_gallerys_commands_act_on_the_boards_that_they_name() {
    let museum = Museum::open();
    let ids: Vec<_> = museum.boards.iter().map(|board| board.id().to_string()).collect();
    let check = |password, arguments: &[&str], succeeds, phrases: &[&str]| {
        let (has_succeeded, said) = museum.run(password, arguments);
        assert!(has_succeeded == succeeds && phrases.iter().all(|it| said.contains(it)), "{said}");
    };
    check("", &["list"], true, &["Radio Boats/main", &ids[0]]);
    check("", &["volume", "5", "--all"], false, &["--password-file"]);
    check(PASSWORD, &["volume", "5", "arcade"], false, &["several boards", &ids[0], &ids[1]]);
    check(
        PASSWORD,
        &["volume", "5", "radio-boats", "pond"],
        false,
        &["no board is called \"pond\""],
    );
    check(PASSWORD, &["install", "Cargo.toml", "--all"], false, &["cannot be installed"]);
    assert_eq!(museum.volumes(), [100; 4]);

    check(PASSWORD, &["volume", "40%", "radio-boats", &ids[1]], true, &["Radio Boats (main): Set"]);
    assert_eq!(museum.volumes(), [100, 40, 100, 40]);
    museum.boards[0].change(|board| board.app("snake").installed = false);
    check(
        PASSWORD,
        &["hide", "snake", "--all"],
        false,
        &["no game of that name", "3 done, 1 failed"],
    );
}

#[test]
fn the_gallerys_page_works_in_chromium() {
    let museum = Museum::open();
    let backups = backup_folder(&DataFolder::at(museum.folder.path()));
    fs::create_dir(&backups).unwrap();
    fs::write(backups.join(format!("boats-{}-1.backup", museum.boards[3].id())), "a backup")
        .unwrap();
    node_test_with(
        "gallery.test.js",
        &[("GALLERY", &museum.gallery.url()), ("PASSWORD", PASSWORD)],
    );
    assert_eq!(museum.volumes(), [95, 95, 100, 100]);
}
