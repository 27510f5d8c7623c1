//! The queue's rules, and every order but an install.

use std::fs;
use std::time::Duration;

use tockade_gallery_wire::message::State;
use tockade_loader::Backup;

use super::fake::{Desk, Fate, id, pong, said};
use crate::jobs::queue::{LONGEST_WAIT, WORKERS};
use crate::jobs::view::Stage::{Done, Failed, Queued, Skipped, Waiting, Working};
use crate::jobs::view::{Job, Order, Request, Stage};
use crate::jobs::{MAX_UNFINISHED_JOBS, Refusal};
use crate::tests::site::{Site, until};

fn count(job: &Job, stage: Stage) -> usize {
    job.tasks.iter().filter(|task| task.stage == stage).count()
}

#[test]
fn workers_are_bounded_and_a_board_that_is_down_is_reported_at_once() {
    let desk = Desk::new(40);
    desk.board(39, |board| board.is_down = true);
    let (hold, job) = (desk.boards.hold.write(), desk.order(Order::Wake));
    desk.run_until(job, |_| true);
    let view = desk.run_until(job, |_| true);
    assert_eq!([Working, Queued, Failed].map(|it| count(&view, it)), [WORKERS, 39 - WORKERS, 1]);
    drop(hold);
    assert_eq!(desk.run_until(job, |job| job.is_over).done, 39);
    let histories = [0, 39].map(|number| desk.board(number, |board| board.history.clone()));
    assert_eq!(histories, [["Wake: Awake"], ["Wake: The board is down"]]);
}

#[test]
fn boards_that_are_in_use_wait_visibly_and_hold_up_no_others() {
    let desk = Desk::new(WORKERS + 2);
    (1..=WORKERS).for_each(|it| desk.board(it, |board| board.status.visitor_playing = true));
    desk.board(0, |board| board.status.state = State::InService);
    let job = desk.order(Order::Remove { game: "pong".into() });
    let view = desk.run_until(job, |job| job.done == 1);
    assert_eq!(view.waiting, WORKERS + 1);
    assert_eq!(view.tasks[0].text, "Waiting until the service menu is closed");
    assert_eq!(view.tasks[1].text, "Waiting until no visitor is playing");

    desk.board(0, |board| board.status.state = State::Awake);
    desk.run_until(job, |job| job.done == 2);
    desk.skip(LONGEST_WAIT);
    let gave_up = said(Failed, "The board was not free within an hour, and nothing changed");
    assert_eq!(desk.verdicts(job)[..2], [said(Done, "Removed"), gave_up]);
    assert_eq!(desk.versions()[..2], [None, Some(0)]);
}

#[test]
fn a_board_takes_its_jobs_in_order_even_if_it_refuses_at_first() {
    let desk = Desk::new(1);
    desk.board(0, |board| board.refusals = 1);
    let [first, second] = [Order::Restart, Order::Volume { percent: 5 }].map(|it| desk.order(it));
    desk.run_until(first, |job| job.is_over || job.tasks[0].stage == Waiting);
    desk.skip(Duration::from_secs(1));
    assert_eq!(desk.verdicts(second), [said(Done, "Set")]);
    assert_eq!(desk.board(0, |board| board.obeyed.clone()), ["Restart", "Volume(5)"]);
}

#[test]
fn a_job_outlasts_a_loss_of_the_broker() {
    let desk = Desk::new(1);
    desk.board(0, |board| board.unheard_s = 1);
    let job = desk.order(Order::Wake);
    assert_eq!(desk.run_until(job, |_| true).waiting, 1);
    desk.board(0, |board| board.unheard_s = 0);
    assert_eq!(desk.verdicts(job), [said(Done, "Awake")]);
}

#[test]
fn a_restart_is_done_only_when_the_board_is_back() {
    let desk = Desk::new(2);
    desk.board(1, |board| board.fate = Fate::Vanishes(0));
    let lost = said(Failed, "The board began to restart, and has not come back");
    assert_eq!(desk.verdicts(desk.order(Order::Restart)), [said(Done, "Restarted"), lost]);
}

#[test]
fn cancelling_lets_work_finish_and_begins_no_more() {
    let desk = Desk::new(WORKERS + 1);
    let (hold, job) = (desk.boards.hold.write(), desk.order(Order::Sleep));
    desk.run_until(job, |_| true);
    assert_eq!(count(&desk.cancel(job).unwrap(), Skipped), 1);
    drop(hold);
    assert_eq!(desk.run_until(job, |job| job.is_over).done, WORKERS);
    assert!(desk.board(WORKERS, |board| board.obeyed.is_empty()));
}

#[test]
fn backups_are_ordinary_files_with_safe_names_and_replace_nothing() {
    let desk = Desk::new(2);
    desk.board(0, |board| board.name = "../Zoë's /etc (main)".into());
    for _ in 0..3 {
        assert_eq!(desk.run_until(desk.order(Order::Backup), |job| job.is_over).done, 2);
    }
    let backups = &desk.jobs.0.backups;
    assert_eq!(fs::read_dir(&backups.folder).unwrap().count(), 6);
    let files = backups.list(id(0));
    assert_eq!(files.len(), 3);
    assert!(files[0].name.starts_with(&format!("zo-s-etc-main-{}-", id(0))), "{files:?}");
    let path = backups.folder.join(&files[0].name);
    assert_eq!(Backup::read(&path).unwrap().apps().next().unwrap().1, pong(0));
    assert!(backups.read(&files[0].name).is_some());
    assert_eq!(backups.read(path.to_str().unwrap()), None);
}

#[test]
fn a_bad_request_starts_nothing() {
    let desk = Desk::new(1);
    let refusal = |boards: &[usize], order| {
        desk.start(Request { boards: boards.iter().copied().map(id).collect(), order }).unwrap_err()
    };
    assert_eq!(refusal(&[], Order::Wake), Refusal::NoBoards);
    assert_eq!(refusal(&[0, 1], Order::Wake), Refusal::NoSuchBoard(id(1)));
    assert_eq!(refusal(&[0], Order::Volume { percent: 101 }), Refusal::OutOfRange { least: 0 });
    assert_eq!(refusal(&[0], Order::Brightness { percent: 9 }), Refusal::OutOfRange { least: 10 });
    assert_eq!(refusal(&[0], Order::Hide { game: "x".repeat(600) }), Refusal::BadName);
    assert_eq!(refusal(&[0], Order::Install { upload: 1 }), Refusal::NoSuchUpload);
    assert!(desk.queue().summaries().is_empty());
    (0..MAX_UNFINISHED_JOBS).for_each(|_| _ = desk.order(Order::Wake));
    assert_eq!(refusal(&[0], Order::Wake), Refusal::TooManyJobs);
}

#[test]
fn through_the_server_and_a_real_broker_a_board_gets_the_time_and_restarts() {
    let site = Site::start(|_| {});
    let board = site.add(1, "Arcade");
    board.change(|board| board.status.time = None);
    until(|| board.read().status.time.is_some());
    let request = format!(r#"{{"action": "restart", "boards": ["{}"]}}"#, board.id());
    let job: Job = serde_json::from_str(&site.ask("POST /api/jobs", &[], &request).1).unwrap();
    until(|| site.get(&format!("/api/jobs/{}", job.id)).contains("Restarted"));
    assert_eq!(site.ask("GET /api/jobs/backups/any.backup", &[], "").0, 405);
    assert_eq!(board.read().audits.boots.requested, 1);
    assert_eq!(serde_json::from_str::<Vec<Job>>(&site.get("/api/jobs")).unwrap().len(), 1);
}
