//! A keeper's day with three boards. It is one test, so that they boot only once.

use std::fs;
use std::net::{Ipv4Addr, UdpSocket};
use std::time::{Duration, Instant};

use tockade_bench::Action;
use tockade_gallery::DataFolder;
use tockade_gallery::jobs::backup_folder;
use tockade_gallery::view::{Health, Selection};
use tockade_gallery_wire::command::{Action as Order, SIGNATURE_BYTES, Verdict};
use tockade_loader::{Backup, Cable, Error};

use super::hall::{Hall, Plan, tab};

const SECOND: Duration = Duration::from_secs(1);
const GAME: &str = "wide-demo";

#[test]
fn a_keeper_looks_after_three_boards_from_the_gallery() {
    let [game, crasher] = [GAME, "stumble"].map(tab);
    let time_server = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = time_server.local_addr().unwrap().port();
    let plan = Plan { boards: 3, apps: &["launcher", "scorer"], ..Plan::default() };
    Hall::run(Plan { time_server: Some(port), ..plan }, |hall| {
        let began = Instant::now();
        let mut part = |name: &str, part: &dyn Fn(&mut Hall)| {
            part(hall);
            println!(
                "{name}: done at {:.0?}, or {:.0?} for the boards",
                began.elapsed(),
                hall.bench.now()
            );
        };
        part("clocks", &|hall| a_time_server_sets_the_clocks(hall, &time_server));
        part("plays", &plays_are_counted_once_across_a_restart_of_the_broker);
        part("bad game", &|hall| {
            a_game_that_crashes_goes_no_further_than_one_board(hall, &crasher)
        });
        part("install", &|hall| one_action_installs_on_all_and_waits_for_a_visitor(hall, &game));
        part("actions", &the_other_actions_are_obeyed);
        part("backup", &a_backup_brings_back_what_was_removed);
        part("cuts", &cuts_show_on_the_page_and_no_forgery_or_replay_is_obeyed);
    });
}

fn a_time_server_sets_the_clocks(hall: &mut Hall, server: &UdpSocket) {
    /// 2050-06-01 12:00:00, in seconds since 1900, which wrap in 2036.
    const TIME: u32 = 2_537_697_600_u32.wrapping_add(2_208_988_800);
    server.set_nonblocking(true).unwrap();
    for board in hall.boards {
        hall.until("time", |hall| {
            let mut request = [0; 48];
            while let Ok((_, client)) = server.recv_from(&mut request) {
                // Version 4, from a server of stratum 1.
                let mut answer = [0; 48];
                answer[..2].copy_from_slice(&[0x24, 1]);
                answer[24..32].copy_from_slice(&request[40..]);
                answer[40..44].copy_from_slice(&TIME.to_be_bytes());
                server.send_to(&answer, client).unwrap();
            }
            hall.type_in(board, "time");
            let is_told = |line: &str| line.starts_with(board) && line.contains("2050-06-01 12:");
            hall.console.lines().any(is_told).then_some(())
        });
    }
    hall.open_gallery();
}

/// A touch of the stick first ends any demo, and puts off the next.
fn start(hall: &mut Hall, board: &str, game: &str) {
    for level in [0, 4095, 2048] {
        hall.apply(board, Action::set("stick", level));
        hall.pass(SECOND / 10);
    }
    hall.type_in(board, &format!("boot {game}"));
    hall.until_running(board, game);
}

/// A visitor starts one game, and walks away from it.
fn play(hall: &mut Hall, board: &str) {
    let starts = |hall: &Hall| hall.console.matches("playing for").count();
    start(hall, board, "scorer");
    let before = starts(hall);
    for is_down in [false, true, false] {
        hall.apply(board, Action::set("fire", is_down));
        hall.pass(SECOND / 5);
    }
    assert_eq!(starts(hall), before + 1, "{}", hall.console);
    hall.type_in(board, "terminate scorer");
}

fn plays_are_counted_once_across_a_restart_of_the_broker(hall: &mut Hall) {
    let play_on_all = |hall: &mut Hall| hall.boards.iter().for_each(|board| play(hall, board));
    let until_each_has = |hall: &mut Hall, plays| {
        for board in hall.boards {
            hall.until_shown(board, "count", |it| it.health.is_online() && it.plays >= plays);
        }
    };
    play_on_all(hall);
    until_each_has(hall, 1);
    hall.without_broker(|hall| {
        hall.until("loss", |hall| (!hall.list().broker.connected).then_some(()));
        play_on_all(hall);
    });
    until_each_has(hall, 2);
    play_on_all(hall);
    until_each_has(hall, 3);

    let by_day = |hall: &Hall| -> u64 {
        hall.fleet().plays(&Selection::default()).iter().map(|day| day.plays).sum()
    };
    hall.until("days", |hall| (by_day(hall) >= 9).then_some(()));
    assert_eq!(Vec::from_iter(hall.list().boards.iter().map(|it| it.plays)), [3; 3]);
    assert_eq!(by_day(hall), 9);
}

fn a_game_that_crashes_goes_no_further_than_one_board(hall: &mut Hall, tab: &str) {
    let source = include_str!("../../../../../apps/misfits/src/bin/stumble.rs");
    let line = 1 + source.lines().position(|line| line.contains("panic!")).unwrap();
    let others = |hall: &mut Hall| ["north", "west"].map(|board| hall.app_flash(board));
    let (before, mut tries) = (others(hall), 0);
    hall.insist(|hall| {
        tries += 1;
        let (has_succeeded, said) =
            hall.command(&["install", tab, "east", "north", "west"], |_, _| {});
        assert!(!has_succeeded, "{said}");
        let phrases = [&format!("stumble.rs:{line}"), "removed again", "1 failed, 2 left alone"];
        (phrases.iter().all(|it| said.contains(it)), said)
    });
    // After a drop, another board is the first.
    assert!(tries > 1 || others(hall) == before && !hall.has("east", "stumble"));
}

fn one_action_installs_on_all_and_waits_for_a_visitor(hall: &mut Hall, tab: &str) {
    start(hall, "west", "scorer");
    hall.visitor = Some("west");
    hall.until_shown("west", "visitor", |it| it.visitor_playing);
    let leave_once_the_others_have_it = |hall: &mut Hall, said: &str| {
        let verdicts = said.lines().filter(|line| line.starts_with("done")).count();
        let is_stuck = said.contains("FAILED") || verdicts == 2;
        if is_stuck && said.contains("until no visitor") && hall.visitor.take().is_some() {
            assert!(hall.is_running("west", "scorer") && !hall.has("west", GAME));
            hall.type_in("west", "terminate scorer");
        }
    };
    hall.insist(|hall| hall.command(&["install", tab, "--all"], leave_once_the_others_have_it));
    assert_eq!(hall.visitor, None, "the install did not wait");

    for board in hall.boards {
        hall.until_running(board, "launcher");
        hall.until_shown(board, "game", |it| it.games.iter().any(|game| game == GAME));
    }
    hall.boards.iter().for_each(|board| start(hall, board, GAME));
    let frames = |hall: &Hall| {
        Vec::from_iter(hall.bench.nodes().iter().map(|it| it.scan().unwrap().frames_shown))
    };
    hall.pass(SECOND / 2);
    let before = frames(hall);
    hall.pass(SECOND);
    assert!(frames(hall).iter().zip(before).all(|(now, then)| (now - then).abs_diff(50) <= 1));
    hall.boards.iter().for_each(|board| hall.type_in(board, &format!("terminate {GAME}")));
    hall.assert_scans_untouched();
}

fn the_other_actions_are_obeyed(hall: &mut Hall) {
    hall.order(&["sleep", "north"]);
    hall.until_shown("north", "sleep", |it| it.state == "asleep");
    assert!(!hall.is_running("north", "launcher") && hall.is_running("east", "launcher"));
    hall.order(&["wake", "north"]);
    hall.until_running("north", "launcher");

    hall.order(&["volume", "40", "north"]);
    hall.order(&["hide", "scorer", "north"]);
    hall.order(&["restart", "north"]);
    assert!(hall.bench.node("north").unwrap().resets() > 0);
    hall.until_shown("north", "settings", |it| it.volume_percent == 40 && it.hidden == ["scorer"]);
}

/// A board's serial port.
struct Serial<'a, 'b>(&'a mut Hall<'b>, &'a str);

impl Cable for Serial<'_, '_> {
    fn send(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.0.apply(self.1, Action::console(bytes));
        Ok(())
    }

    fn receive(&mut self, wait: Duration) -> Result<Vec<u8>, Error> {
        self.0.pass(wait.min(SECOND / 50));
        match self.0.bench.take_console_bytes(self.1).unwrap() {
            nothing if nothing.is_empty() && wait > SECOND / 50 => self.receive(wait - SECOND / 50),
            bytes => Ok(bytes),
        }
    }

    fn now(&self) -> Duration {
        self.0.bench.now()
    }

    fn patience(&self) -> Duration {
        10 * SECOND
    }
}

fn a_backup_brings_back_what_was_removed(hall: &mut Hall) {
    hall.order(&["backup", "north"]);
    hall.insist(|hall| {
        let (_, said) = hall.command(&["remove", GAME, "north"], |_, _| {});
        (!hall.has("north", GAME), said)
    });
    hall.order(&["volume", "70", "north"]);
    hall.until_shown("north", "removal", |it| it.games == ["scorer"] && it.volume_percent == 70);

    let mut files = fs::read_dir(backup_folder(&DataFolder::at(hall.folder.path()))).unwrap();
    let backup = Backup::read(&files.next().unwrap().unwrap().path()).unwrap();
    hall.bench.take_console_bytes("north").unwrap();
    backup.restore(&mut Serial(hall, "north")).unwrap();
    hall.until_shown("north", "restore", |it| it.games.len() == 2 && it.volume_percent == 40);
    assert_eq!(hall.details("north").summary.plays, 3);
}

/// The gallery's own commands use up tickets, so this signs again until the ticket is the right one.
fn send(hall: &mut Hall, board: &str, make: impl Fn(&Hall) -> Vec<u8>) -> (Vec<u8>, Verdict) {
    hall.until("fresh ticket", |hall| {
        let bytes = make(hall);
        let verdict = hall.verdict_on(board, &bytes);
        (verdict != Verdict::StaleTicket).then_some((bytes, verdict))
    })
}

fn cuts_show_on_the_page_and_no_forgery_or_replay_is_obeyed(hall: &mut Hall) {
    let mute = |hall: &Hall| hall.key.sign(&hall.command_for("east", Order::Volume(0)));
    let (overheard, verdict) = send(hall, "east", mute);
    assert_eq!(verdict, Verdict::Done);
    hall.order(&["volume", "60", "east", "west"]);
    assert_eq!(hall.verdict_on("east", &overheard), Verdict::StaleTicket);
    assert_eq!(send(hall, "west", mute).1, Verdict::OtherBoard);
    let spoilers: [fn(&mut Vec<u8>); 2] = [
        |bytes| bytes.iter_mut().rev().take(SIGNATURE_BYTES).for_each(|byte| *byte = 0),
        // The volume.
        |bytes| *bytes.iter_mut().nth_back(SIGNATURE_BYTES).unwrap() = 1,
    ];
    for spoil in spoilers {
        let spoilt = |hall: &Hall| {
            let mut bytes = mute(hall);
            spoil(&mut bytes);
            bytes
        };
        assert_eq!(send(hall, "east", spoilt).1, Verdict::BadSignature);
    }

    // The volume is saved meanwhile.
    hall.pass(3 * SECOND);
    // The broker takes longest to miss a board that has just spoken.
    hall.order(&["wake", "east", "north"]);
    let cut = Instant::now();
    hall.apply("east", Action::Power(false));
    hall.set_cable("north", "cable-pulled");
    for (board, what) in [("east", "power cut"), ("north", "pulled cable")] {
        hall.until_shown(board, what, |it| it.health == Health::Down);
        println!("the {what} showed after {:.1?}", cut.elapsed());
    }
    assert!(hall.is_running("north", "launcher"));
    hall.apply("east", Action::Power(true));
    hall.set_cable("north", "none");
    hall.until_all_are_online();

    assert_eq!(hall.verdict_on("east", &overheard), Verdict::StaleTicket);
    hall.order(&["brightness", "50", "east", "west"]);
    for board in ["east", "west"] {
        hall.until_shown(board, "status", |it| it.brightness_percent == 50);
        assert_eq!(hall.details(board).summary.volume_percent, 60);
    }
}
