//! The faults that take too long for every run.

#![allow(dead_code, reason = "the quick tests use the rest of what is borrowed")]

#[path = "remote/board.rs"]
mod board;
#[path = "remote/network.rs"]
mod network;
#[path = "remote/sweep.rs"]
mod sweep;

use network::FOR_GOOD;
use sweep::{LONG, forger, unreliable};

/// A booted harness is never freed, which limits the number of cuts.
#[test]
fn power_cuts() {
    assert_eq!(sweep::cut_the_power(100, LONG).done, 100);
    let verdicts = sweep::cut_the_power(60, FOR_GOOD);
    println!("{verdicts:?}");
    assert!(verdicts.unchanged > 0 && verdicts.doubts_left_new > 0);
}

#[test]
fn lost_doubled_and_late_messages() {
    assert_eq!(sweep::install_through(250, unreliable).done, 250);
    assert_eq!(sweep::back_up_through(30, unreliable), 30);
}

#[test]
fn forgeries() {
    for odds in [3, 15, 50] {
        let verdicts = sweep::install_through(250, |seed| forger(seed, odds));
        let backups = sweep::back_up_through(20, |seed| forger(seed, 10 * odds));
        println!("one in {odds}: {verdicts:?}, and {backups} backups");
        assert!(verdicts.done > 0);
    }
}
