//! An install's trial on its first board, and what follows for the rest.

use std::fs;

use tockade_harness::Tbf;
use tockade_loader::App;

use super::fake::{Desk, Fate, id, pong, said};
use crate::jobs::Refusal;
use crate::jobs::games::GAMES_KEPT;
use crate::jobs::trial::TRIAL_S;
use crate::jobs::view::Stage::{Done, Failed, Queued, Skipped, Working};

const PASSED: &str = "Installed, and ran for 7 s without a fault";
const LEFT_ALONE: &str = "Left alone, since the trial on Board 0 failed";

#[test]
fn one_board_is_tried_before_any_other_is_touched() {
    let desk = Desk::new(3);
    let (hold, job) = (desk.boards.hold.write(), desk.install());
    let stages: Vec<_> = desk.run_until(job, |_| true).tasks.iter().map(|it| it.stage).collect();
    assert_eq!(stages, [Working, Queued, Queued]);
    drop(hold);
    assert_eq!(desk.verdicts(job), [PASSED, "Installed", "Installed"].map(|it| said(Done, it)));
    assert_eq!(desk.versions(), [Some(1); 3]);
    assert!(desk.board(0, |board| board.age_s) > TRIAL_S);
}

#[test]
fn any_failure_in_the_trial_stops_the_install_and_brings_the_old_version_back() {
    let crashed = "pong crashed at src/main.rs:9: panic";
    let cases = [
        (Fate::Crashes(0), crashed),
        (Fate::Crashes(TRIAL_S + 1), crashed),
        (Fate::Exits(3), "pong exited, or could not start"),
        (Fate::Resets(3), "The board was reset during the trial"),
        (Fate::Panics, "The board was reset during the trial"),
        (Fate::Sulks, "The board did not show that pong ran"),
    ];
    for (fate, why) in cases {
        let desk = Desk::new(2);
        desk.board(0, |board| board.fate = fate);
        let failed = said(Failed, &format!("{why}. The old version is back"));
        assert_eq!(desk.verdicts(desk.install()), [failed, said(Skipped, LEFT_ALONE)]);
        assert_eq!(desk.versions(), [Some(0); 2], "{fate:?}");
    }
}

#[test]
fn a_power_cut_that_the_install_outlasts_does_not_fail_the_game() {
    let desk = Desk::new(2);
    desk.board(0, |board| board.fate = Fate::LosesPower);
    desk.verdicts(desk.install());
    assert_eq!(desk.versions(), [Some(1); 2]);
}

#[test]
fn a_board_that_falls_silent_stops_the_install_too() {
    for fate in [Fate::Vanishes(3), Fate::InDoubt] {
        let desk = Desk::new(2);
        desk.board(0, |board| board.fate = fate);
        let verdicts = desk.verdicts(desk.install());
        assert_eq!((verdicts[0].0, &verdicts[1]), (Failed, &said(Skipped, LEFT_ALONE)));
        assert_eq!(verdicts[0].1.contains("It is still installed"), fate != Fate::InDoubt);
    }
}

#[test]
fn a_failed_game_with_no_old_version_to_go_back_to_is_removed_or_hidden() {
    let desk = Desk::new(1);
    desk.board(0, |board| (board.fate, board.pong) = (Fate::Exits(0), None));
    assert!(desk.verdicts(desk.install())[0].1.ends_with("It has been removed again"));
    assert_eq!(desk.versions(), [None]);

    let desk = Desk::new(1);
    desk.board(0, |board| (board.fate, board.can_back_up) = (Fate::Exits(0), false));
    assert!(desk.verdicts(desk.install())[0].1.ends_with("so it is hidden from the menu"));
    assert_eq!(desk.board(0, |board| board.obeyed.clone()), ["Hide(\"pong\")"]);
}

#[test]
fn a_failed_launcher_is_put_back_as_a_game_would_be() {
    let desk = Desk::new(1);
    desk.board(0, |board| board.records.other_apps = vec!["pong".into()]);
    desk.board(0, |board| board.fate = Fate::Exits(0));
    assert!(desk.verdicts(desk.install())[0].1.ends_with("The old version is back"));
}

#[test]
fn a_board_that_cannot_take_the_game_hands_the_trial_on() {
    let desk = Desk::new(5);
    desk.board(0, |board| board.is_down = true);
    desk.board(1, |board| board.fate = Fate::HasNoRoom);
    desk.board(2, |board| board.fate = Fate::LacksDevice);
    let verdicts = [
        said(Failed, "The board is down"),
        said(Failed, "Cannot install pong: there is no room"),
        said(Failed, "pong needs a device that this board lacks. The old version is back"),
        said(Done, PASSED),
        said(Done, "Installed"),
    ];
    assert_eq!(desk.verdicts(desk.install()), verdicts);
    assert_eq!(desk.versions(), [0, 0, 0, 1, 1].map(Some));
}

#[test]
fn a_run_behind_another_game_is_no_pass_for_the_other_boards() {
    let desk = Desk::new(3);
    desk.board(0, |board| board.fate = Fate::StaysBehind);
    desk.board(1, |board| board.fate = Fate::Crashes(2));
    let behind = said(Done, "Installed, but not tried, since another game keeps the display");
    assert_eq!(desk.verdicts(desk.install())[0], behind);
    assert_eq!(desk.versions(), [1, 0, 0].map(Some));
}

#[test]
fn a_busy_board_is_not_the_first_and_gets_the_game_when_it_is_free() {
    let desk = Desk::new(2);
    desk.board(0, |board| board.status.visitor_playing = true);
    let job = desk.install();
    assert_eq!(desk.run_until(job, |job| job.done == 1).tasks[1].text, PASSED);
    assert_eq!(desk.versions(), [Some(0), Some(1)]);
    desk.board(0, |board| board.status.visitor_playing = false);
    assert_eq!(desk.verdicts(job)[0], said(Done, "Installed"));
}

#[test]
fn a_visitor_makes_the_trial_begin_again() {
    let desk = Desk::new(1);
    desk.board(0, |board| board.fate = Fate::IsVisited(5));
    assert_eq!(desk.verdicts(desk.install()), [said(Done, PASSED)]);
    assert!(desk.board(0, |board| board.age_s) > 5 + 30 + TRIAL_S);
}

#[test]
fn a_trial_outlasts_a_loss_of_the_broker() {
    let desk = Desk::new(1);
    desk.board(0, |board| board.fate = Fate::LosesBroker(3));
    assert_eq!(desk.verdicts(desk.install()), [said(Done, PASSED)]);
}

#[test]
fn a_cancelled_trial_leaves_no_untried_game() {
    let desk = Desk::new(1);
    desk.board(0, |board| board.fate = Fate::IsVisited(2));
    let (hold, job) = (desk.boards.hold.write(), desk.install());
    desk.run_until(job, |_| true);
    desk.cancel(job).unwrap();
    drop(hold);
    let text = "The board was not free to try pong. The old version is back";
    assert_eq!((desk.verdicts(job), desk.versions()), (vec![said(Failed, text)], vec![Some(0)]));
}

#[test]
fn code_that_came_from_the_network_is_saved_but_never_installed() {
    let desk = Desk::new(1);
    desk.board(0, |board| (board.fate, board.pong) = (Fate::Exits(0), Some(pong(2))));
    let (_, text) = desk.verdicts(desk.install()).remove(0);
    let saved = desk.jobs.0.backups.list(id(0)).remove(0).name;
    assert!(
        text.ends_with(&format!("hidden from the menu. The old version is in {saved}")),
        "{text}"
    );
    assert_eq!(desk.versions(), [Some(1)]);
}

#[test]
fn only_so_many_tabs_are_kept_and_no_other_file_is_dropped() {
    let desk = Desk::new(0);
    let games = &desk.jobs.0.games;
    fs::write(games.folder.join("mine.tab"), "").unwrap();
    for number in 0..=GAMES_KEPT {
        let tbf = Tbf::new(&format!("game-{number}")).in_slot(1).bytes();
        games.keep(&App::from_tbf(&tbf).unwrap()).unwrap();
    }
    assert_eq!(fs::read_dir(&games.folder).unwrap().count(), GAMES_KEPT + 1);
    assert!(games.folder.join("mine.tab").exists());
}

#[test]
fn a_file_that_is_no_tab_is_refused() {
    assert!(matches!(Desk::new(1).upload(b"hello"), Err(Refusal::BadTab(_))));
}
