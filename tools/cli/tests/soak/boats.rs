//! Whole matches between bots. Each prints its figures.

use std::fs;
use std::time::Instant;

use tockade_bench::{Report, Scenario};
use tockade_config::Sources;

use crate::rig::{BUILDER, assert_scan_untouched, emulator, scratch};

/// Time to pair, play for 180 s, show the result for 15 s, and pair again.
const UNTIL_MS: u32 = 215_000;

/// Gives the report, and the red and the blue score.
fn play(exhibit: &str, players: u32, loss: f64) -> (Report, [u32; 2]) {
    let bot = |number| format!("{{ at_ms = 0, node = 'helm{number}', set = 'bot', to = 1 }},");
    let bots: String = (1..=players).map(bot).collect();
    let text = format!(
        "exhibit = '{exhibit}'\nuntil_ms = {UNTIL_MS}\nsteps = [{bots}
        {{ at_ms = 0, air = {{ loss = {loss:?} }} }},
        {{ at_ms = 100000, snapshot = 'boats/match-of-{players}.png' }}]"
    );
    let scenario = Scenario::parse(&text, scratch()).unwrap();
    let images = scenario.build(&BUILDER).unwrap();
    let mut emulator = emulator();
    let started = Instant::now();
    let report = scenario.play_images(&mut emulator, images, |_| Ok(())).unwrap();
    let (wall, factor) = (started.elapsed(), report.realtime_factor);
    let [renode, bench] = [emulator.process_id(), std::process::id()].map(peak_memory);
    let (console, pond) = (&report.nodes["main"].console, report.pond.as_ref().unwrap());
    println!("{players} players: {wall:.0?}, {factor} x real time; peak {renode} + {bench}");
    println!("{console}flow: red {}, blue {}", pond.flow_red, pond.flow_blue);

    assert_eq!(report.problems().collect::<Vec<_>>(), [""; 0]);
    assert_scan_untouched(&report.nodes["main"]);
    assert!(report.nodes.values().flat_map(|it| &it.processes).all(|it| it.faults == 0));
    assert_eq!(console.matches("match started").count(), 2);
    for (name, node) in report.nodes.iter().filter(|(name, _)| name.starts_with("helm")) {
        let [games, ends] = ["helm: GO", "GAME OVER"].map(|it| node.console.matches(it).count());
        assert_eq!((games, ends), (2, 1), "{name}: {}", node.console);
    }

    let result = console.lines().find_map(|line| line.split_once("match over, red ")).unwrap().1;
    let scores =
        <[_; 2]>::from(result.split_once(", blue ").unwrap()).map(|it| it.parse().unwrap());
    // A goal closes three times, and the news can take six beats to light a helm's lamp. What each
    // attacker pumps meanwhile does not count.
    let late = 3 * 6 * players / 2;
    for (score, poured) in scores.into_iter().zip([pond.flow_blue, pond.flow_red]) {
        assert!((poured.saturating_sub(late)..=poured).contains(&score), "{score} of {poured}");
    }
    (report, scores)
}

fn peak_memory(process: u32) -> String {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim().into()
}

#[test]
fn a_match_is_played_to_its_end_with_a_fifth_of_packets_lost() {
    let (report, scores) = play("helm", 2, 0.2);
    assert!(scores.iter().all(|&score| score > 250));
    for (name, node) in &report.nodes {
        let [lost, received] =
            ["lost", "received"].map(|key| node.devices["radio"][key].as_u64().unwrap());
        assert!((15..25).contains(&(100 * lost / (lost + received))), "{name}");
    }
}

#[test]
fn twelve_players_need_only_an_exhibit_file() {
    let (_, file) = Sources::own().exhibits().into_iter().find(|it| it.0 == "helm").unwrap();
    let player = |number| {
        format!(
            "[nodes.helm{number}]\nlike = 'helm1'\ndevices.xbee.address = 0xBC{number:02X}
            [nodes.craft{number}]\nlike = 'craft1'\ndevices.xbee.address = 0xAF{number:02X}\n"
        )
    };
    let text = fs::read_to_string(file).unwrap() + &(3..=12).map(player).collect::<String>();
    fs::write(scratch().join("twelve.toml"), text).unwrap();
    let (report, scores) = play("twelve.toml", 12, 0.0);
    assert_eq!(report.pond.unwrap().boats.len(), 12);
    assert!(scores.iter().all(|&score| score > 750), "{scores:?}");
}
