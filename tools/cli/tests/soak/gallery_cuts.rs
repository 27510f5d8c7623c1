//! Installs over the network on the real image, with the cable or the power cut on the way.

use std::time::Duration;

use tockade_bench::Action;
use tockade_loader::App;

use crate::hall::{Hall, Plan, tab};

const BOARD: &str = "east";
const GAME: &str = "wide-demo";
/// Longer than the loader waits for a gallery.
const OUTAGE: Duration = Duration::from_secs(25);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cut {
    Cable,
    Power,
}

/// Cuts after so many of the install's flash operations. Says whether that left the new games.
fn install_with_cut(hall: &mut Hall, path: &str, cut: Cut, operation: u64) -> bool {
    let old = hall.app_flash(BOARD);
    let [game, other_game] = [path, &tab("scorer")].map(|it| App::read(it.as_ref()).unwrap());
    let due = hall.bench.flash_operations(BOARD).unwrap() + operation;
    if cut == Cut::Power {
        hall.apply(BOARD, Action::CutPower { operation: operation as u32, seed: operation as u32 });
    }
    let mut left_new = None;
    let mut cut_and_look = |hall: &mut Hall, _: &str| {
        let has_come = match cut {
            Cut::Cable => hall.bench.flash_operations(BOARD).unwrap() >= due,
            Cut::Power => !hall.bench.nodes()[0].powered(),
        };
        if has_come && left_new.is_none() {
            // With no cable, the gallery cannot mend what the cut has left.
            hall.set_cable(BOARD, "cable-pulled");
            hall.apply(BOARD, Action::Power(true));
            hall.pass(OUTAGE);
            hall.until_running(BOARD, "launcher");
            let flash = hall.app_flash(BOARD);
            assert!(
                flash == old || game.is_in(&flash) && other_game.is_in(&flash),
                "{}",
                hall.console
            );
            left_new = Some(flash != old);
            hall.set_cable(BOARD, "none");
        }
    };
    let (has_succeeded, said) = hall.command(&["install", path, BOARD], &mut cut_and_look);
    let verdict = said.lines().find(|it| it.starts_with("done") || it.starts_with("FAILED"));
    println!("{cut:?} at {operation}: new games {left_new:?}; {}", verdict.unwrap());
    assert!(!said.contains("reset during the trial"), "{said}");
    assert!(!has_succeeded || game.is_in(&hall.app_flash(BOARD)), "{said}");
    left_new.expect("the cut came")
}

fn remove(hall: &mut Hall) {
    hall.insist(|hall| {
        let (_, said) = hall.command(&["remove", GAME, BOARD], |_, _| {});
        (!hall.has(BOARD, GAME), said)
    });
    hall.until_shown(BOARD, "removal", |it| it.games == ["scorer"] && it.state == "awake");
}

fn sweep(cut: Cut) {
    let tab = tab(GAME);
    Hall::run(Plan { boards: 1, apps: &["launcher", "scorer"], ..Plan::default() }, |hall| {
        hall.open_gallery();
        let (start, mut end) = (hall.bench.flash_operations(BOARD).unwrap(), None);
        hall.insist(|hall| {
            hall.command(&["install", &tab, BOARD], |hall, said| {
                if end.is_none() && said.contains("Trying") {
                    end = hall.bench.flash_operations(BOARD).ok();
                }
            })
        });
        let operations = end.unwrap() - start;
        // The earlier of these come while the game is being sent, and the later in the commit.
        let outcomes = [1, 10, 30, 60, 90].map(|percent| {
            remove(hall);
            install_with_cut(hall, &tab, cut, operations * percent / 100)
        });
        assert!(outcomes.contains(&true) && outcomes.contains(&false), "{outcomes:?}");
    });
}

#[test]
fn a_cable_that_is_pulled_during_an_install_leaves_the_old_games_or_the_new() {
    sweep(Cut::Cable);
}

#[test]
fn a_power_cut_during_an_install_leaves_the_old_games_or_the_new() {
    sweep(Cut::Power);
}
