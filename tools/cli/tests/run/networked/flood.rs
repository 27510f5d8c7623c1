//! Nothing on the network, and no crash of the network app, disturbs a game.

use std::time::Duration;

use tockade_abi::manifest::Restart;
use tockade_config::NETWORK_APP;
use tockade_gallery_wire::command::{Action, Verdict};
use tockade_image::Overrides;
use tockade_remote::{Channel, Heard, Key};

use super::hall::{Hall, Plan};

const BOARD: &str = "east";
const SECOND: Duration = Duration::from_secs(1);
const FRAME_MS: u64 = 20;

fn frames_shown(hall: &Hall) -> u64 {
    hall.bench.nodes()[0].scan().unwrap().frames_shown
}

fn frames_sent(hall: &Hall) -> u64 {
    hall.bench.nodes()[0].device("net").unwrap().readings()["sent"].as_u64().unwrap()
}

/// Prints how the game fared during `trouble`, which must cost it no frame. Gives the share of
/// that time that the CPU was awake.
fn measure(hall: &mut Hall, what: &str, trouble: impl FnOnce(&mut Hall)) -> f64 {
    let look = |hall: &mut Hall| {
        (hall.bench.now(), frames_shown(hall), hall.bench.counters(BOARD).unwrap().asleep)
    };
    let before = look(hall);
    trouble(hall);
    let after = look(hall);
    let (time, frames, asleep) = (after.0 - before.0, after.1 - before.1, after.2 - before.2);
    let cpu_share = 1.0 - asleep.div_duration_f64(time);
    println!("{what}: {frames} frames in {time:?}, CPU share {cpu_share:.2}");
    assert!(frames.abs_diff(time.as_millis() as u64 / FRAME_MS) <= 1, "{}", hall.console);
    cpu_share
}

/// Each bears the right ticket, so the kernel has to check its whole signature.
fn forge_commands(hall: &mut Hall, count: usize) {
    let (mut channel, mut refused) = (hall.fleet().channel(hall.id(BOARD)), 0);
    let other_key = Key::from_secret([7; 32]);
    hall.until("refusals", |hall| {
        while let Some(heard) = channel.receive(Duration::ZERO) {
            let Heard::Outcome(outcome) = heard else { continue };
            refused += usize::from(outcome.verdict == Verdict::BadSignature);
        }
        channel.publish(&other_key.sign(&hall.command_for(BOARD, Action::Restart)));
        (refused >= count).then_some(())
    });
}

#[test]
fn a_game_keeps_50_frames_a_second_through_floods_forgeries_and_crashes_of_the_network_app() {
    // With no pause before a restart, the crashes come as fast as they can.
    let overrides = Overrides { restart: Some(Restart::Always), ..Overrides::default() };
    // Each of this game's frames differs from the last, so they can be counted on the panel's wires.
    Hall::run(Plan { boards: 1, apps: &["wide-demo"], overrides, ..Plan::default() }, |hall| {
        hall.visitor = Some(BOARD);
        hall.open_gallery();
        for fault in ["none", "flood", "flood-long"] {
            hall.set_cable(BOARD, fault);
            let before = frames_sent(hall);
            assert!(measure(hall, fault, |hall| hall.pass(SECOND)) < 0.3);
            let answers = frames_sent(hall) - before;
            println!("{fault}: {answers} answers");
            assert!(fault != "flood" || (900..=1004).contains(&answers));
        }
        hall.set_cable(BOARD, "flood");
        measure(hall, "flood and crashes", |hall| {
            for crashes in 1..=100 {
                hall.type_in(BOARD, &format!("fault {NETWORK_APP}"));
                let restarts = |hall: &mut Hall| hall.process(BOARD, NETWORK_APP).unwrap().restarts;
                hall.until("restart", |hall| (restarts(hall) == crashes).then_some(()));
            }
        });
        hall.set_cable(BOARD, "none");
        hall.until("report", |hall| (hall.details(BOARD).crash_total == 100).then_some(()));
        measure(hall, "forgeries", |hall| forge_commands(hall, 10));

        assert_eq!(hall.process(BOARD, "wide-demo").unwrap().restarts, 0);
        hall.assert_scans_untouched();
    });
}
