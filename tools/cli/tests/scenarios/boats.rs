//! The radio boats on five real images, judged from their lamps, motors, displays and the pond.

use std::time::Duration;

use tockade_bench::{Change, Need, Report, Team, TraceLine};

use crate::reading::{says, spells};
use crate::rig::{BUILDER, assert_scan_untouched, play_traced};

const RED_KEY: &str = "01 35 12 00 00 00 00 C4";
const BLUE_KEY: &str = "01 7A 0A 00 00 00 00 D7";
const SECOND_BOT: &str = "{ at_ms = 0, node = 'helm2', set = 'bot', to = 1 },";
const BOTS: &str = "{ at_ms = 0, node = 'helm1', set = 'bot', to = 1 },
    { at_ms = 0, node = 'helm2', set = 'bot', to = 1 },";

#[track_caller]
fn play(until_ms: u32, steps: &str) -> (Report, Vec<TraceLine>) {
    let text = format!("exhibit = 'helm'\nuntil_ms = {until_ms}\nsteps = [{steps}]");
    let (report, trace) = play_traced(&BUILDER, &text);
    let consoles: Vec<_> = report.nodes.iter().map(|(name, it)| (name, &it.console)).collect();
    let problems: Vec<_> = report.problems().collect();
    assert!(problems.is_empty(), "{problems:#?}\n{consoles:#?}\n{:?}", report.pond);
    (report, trace)
}

fn touch(at_ms: u32, node: &str, key: &str) -> String {
    format!(
        "{{ at_ms = {at_ms}, node = '{node}', touch = 'key', rom = '{key}', bounce_ms = 50 }},
        {{ at_ms = {}, node = '{node}', lift = 'key' }},",
        at_ms + 700
    )
}

/// The first player is a person with a red key, and the second a bot. They are playing by 5 s.
fn against_a_bot() -> String {
    touch(200, "helm1", RED_KEY) + &touch(200, "craft1", RED_KEY) + SECOND_BOT
}

/// Each player's team and boat, once all are in a match.
#[track_caller]
fn line_up(report: &Report) -> Vec<(Team, u32)> {
    let players = &report.pond.as_ref().unwrap().players;
    assert!(players.iter().all(|player| player.needs == Need::Nothing), "{players:?}");
    players.iter().map(|player| (player.team.unwrap(), player.boat.unwrap())).collect()
}

fn only_helm1() -> String {
    let off = |node| format!("{{ at_ms = 0, node = '{node}', power = 'off' }},");
    ["main", "helm2", "craft1", "craft2"].map(off).concat()
}

/// How long after `from_ms` the first craft's motors and pump, which were all on, had all stopped.
#[track_caller]
fn stopping_ms(trace: &[TraceLine], from_ms: u64) -> f64 {
    let from = Duration::from_millis(from_ms);
    let stop = |device| {
        let lines = trace.iter().filter(|it| it.node == "craft1" && it.device == device);
        let (before, after): (Vec<_>, Vec<_>) = lines.partition(|line| line.at < from);
        let is_off = |line: &TraceLine| line.change["duty_percent"] == 0;
        assert!(!is_off(before.last().unwrap()), "{device} was not running");
        after.into_iter().find(|line| is_off(line)).expect("it never stopped").at - from
    };
    ["left", "right", "pump"].map(stop).into_iter().max().unwrap().as_secs_f64() * 1e3
}

#[test]
fn a_player_pairs_rows_pumps_is_stood_down_and_is_reset() {
    let steps = "
        { at_ms = 150, node = 'helm1', snapshot = 'boats/touch.png' },
        { at_ms = 1500, node = 'helm1', snapshot = 'boats/pairing.png' },
        { at_ms = 1500, snapshot = 'boats/gathering.png' },
        { at_ms = 5000, node = 'helm1', snapshot = 'boats/go.png' },
        { at_ms = 5000, node = 'helm1', expect_output = 'team-red', on = true },
        { at_ms = 5000, node = 'helm1', expect_output = 'goal-blue', on = true },
        { at_ms = 5000, node = 'craft2', expect_output = 'team-blue', on = true },
        { at_ms = 5000, node = 'craft1', expect_boat = [16, 32], within = 0 },

        { at_ms = 5000, node = 'helm1', row = [4, 2] },
        { at_ms = 5000, node = 'helm1', set = 'pump', to = 1 },
        { at_ms = 5000, node = 'helm1', set = 'horn', to = 1 },
        { at_ms = 5000, node = 'helm1', set = 'lamp', to = 1 },
        { at_ms = 5100, node = 'helm1', set = 'pump', to = 0 },
        { at_ms = 5900, node = 'craft1', expect_output = 'lamp', on = true },
        { at_ms = 5900, node = 'craft1', expect_duty = 'left', percent = 50 },
        { at_ms = 5900, node = 'craft1', expect_duty = 'right', percent = 25 },
        { at_ms = 5900, node = 'craft1', expect_output = 'horn', on = true },
        { at_ms = 5900, node = 'helm1', row = [-4, -4] },
        { at_ms = 6900, node = 'craft1', expect_duty = 'right', percent = 50 },
        { at_ms = 6900, node = 'craft1', expect_output = 'right-back', on = true },
        { at_ms = 6900, node = 'craft1', expect_duty = 'pump', percent = 100 },

        { at_ms = 6900, console = 'attach' },
        { at_ms = 7000, console = 'd1' },
        { at_ms = 7700, node = 'helm1', expect_output = 'stand-down', on = true },
        { at_ms = 7700, every_ms = 500, times = 19, node = 'craft1', expect_duty = 'left', percent = 0 },
        { at_ms = 14000, snapshot = 'boats/playing.png' },
        { at_ms = 14000, console = 'r' },
        { at_ms = 15000, node = 'helm1', expect_output = 'goal-red', on = true },
        { at_ms = 18000, node = 'craft1', expect_duty = 'left', percent = 50, within = 15 },
        { at_ms = 18000, node = 'craft1', expect_duty = 'pump', percent = 0 },

        { at_ms = 18000, console = 'e' },
        { at_ms = 19200, node = 'helm1', snapshot = 'boats/ended.png' },
        { at_ms = 19200, snapshot = 'boats/result.png' },
        { at_ms = 19200, console = 'h' },
        { at_ms = 19800, node = 'craft1', expect_output = 'team-red', on = false },
        { at_ms = 19800, node = 'craft1', expect_duty = 'left', percent = 0 },
        { at_ms = 23000, node = 'craft2', expect_output = 'team-blue', on = true },
        { at_ms = 23000, node = 'craft2', expect_boat = [47, 32], within = 0 },
        { at_ms = 23000, node = 'helm1', expect_played = '01/015' }, # the start
        { at_ms = 23000, node = 'helm1', expect_played = '01/016' }, # the horn
        { at_ms = 23000, node = 'helm1', expect_played = '01/009' }, # the stand-down
        { at_ms = 23000, node = 'helm1', expect_played = '01/012' }, # the end
        { at_ms = 23000, node = 'helm2', expect_played = '01/002' }, # pairing
        { at_ms = 23000, node = 'helm2', snapshot = 'boats/ready.png' }";
    let (report, _) = play(23_000, &(against_a_bot() + steps));
    assert_scan_untouched(&report.nodes["main"]);
    let displays: Vec<_> = report.snapshots.iter().filter(|it| it.picture.height() == 8).collect();
    let texts = ["TOUCH KEY", "PAIRING", "GO 1", "GAME OVER", "READY 2"];
    assert_eq!(displays.len(), texts.len());
    for (snapshot, text) in displays.into_iter().zip(texts) {
        assert!(spells(&snapshot.picture, text), "{} is not {text}", snapshot.path.display());
    }
}

#[test]
fn a_player_who_touches_red_and_then_blue_and_takes_boat_2_gets_a_match_against_the_bot() {
    let steps = [
        touch(200, "helm1", RED_KEY),
        touch(1000, "helm1", BLUE_KEY),
        touch(1800, "craft2", BLUE_KEY),
        "{ at_ms = 4000, snapshot = 'boats/one-team.png' },
        { at_ms = 4000, node = 'helm2', set = 'bot', to = 1 }"
            .into(),
    ];
    let (report, _) = play(7500, &steps.concat());
    assert!(says(&report.snapshots[0].picture, "NO RED BOAT"));
    assert_eq!(line_up(&report), [(Team::Blue, 2), (Team::Red, 1)]);
}

#[test]
fn a_bot_changes_teams_for_a_player_who_picks_its_colour() {
    let steps = [
        SECOND_BOT.into(),
        "{ at_ms = 3500, node = 'craft2', expect_output = 'team-blue', on = true },".into(),
        touch(3500, "helm1", BLUE_KEY),
        touch(3500, "craft1", BLUE_KEY),
    ];
    let (report, _) = play(9500, &steps.concat());
    assert_eq!(line_up(&report), [(Team::Blue, 1), (Team::Red, 2)]);
}

#[test]
fn motors_stop_within_20_ms_of_a_fault_and_3_s_of_the_helm_losing_power() {
    let steps = "
        { at_ms = 5000, node = 'helm1', row = [4, 2] },
        { at_ms = 5000, node = 'helm1', set = 'pump', to = 1 },
        { at_ms = 6000, node = 'craft1', console = 'fault craft' },
        { at_ms = 7000, node = 'helm1', power = 'off' }";
    let (_, trace) = play(10_100, &(against_a_bot() + steps));
    assert!(stopping_ms(&trace, 6000) <= 20.0);
    assert!((2500.0..=3000.0).contains(&stopping_ms(&trace, 7000)));
}

#[test]
fn each_node_that_crashes_in_mid_match_rejoins_it_and_no_point_is_lost() {
    let steps = "
        { at_ms = 6000, node = 'helm1', console = 'fault helm' },
        { at_ms = 7000, node = 'craft1', console = 'fault craft' },
        { at_ms = 20000, node = 'helm1', set = 'bot', to = 0 },
        { at_ms = 20000, node = 'helm1', set = 'pump', to = 1 },
        { at_ms = 20100, node = 'helm1', power = 'off' },
        { at_ms = 23500, console = 'fault admiral' },
        { at_ms = 23500, node = 'helm1', power = 'on' },
        { at_ms = 23500, node = 'helm1', set = 'bot', to = 1 },
        { at_ms = 30500, node = 'craft1', expect_duty = 'pump', percent = 100 },
        { at_ms = 30500, node = 'craft1', power = 'off' },
        { at_ms = 30600, console = 'attach' },
        { at_ms = 30700, console = 'e' },
        { at_ms = 31000, expect_process = 'admiral', restarts = 1 }";
    let (report, trace) = play(31_000, &format!("{BOTS}{steps}"));
    let (poured, console) = (report.pond.unwrap().flow_blue, &report.nodes["main"].console);
    assert!(
        poured > 25 && console.contains(&format!("red {poured}, blue 0")),
        "{poured}: {console}"
    );
    assert_eq!(console.matches("match started").count(), 1);

    let lines = trace.iter().filter(|it| it.change["rom"].is_string());
    let late = lines.filter(|line| (5..23).contains(&line.at.as_secs()));
    assert_eq!(late.count(), 0, "a crash must not need a key");
    for (node, app) in [("helm1", "helm"), ("craft1", "craft")] {
        assert!(report.nodes[node].console.contains(&format!("{app} faulted")));
    }
}

#[test]
fn a_shorted_probe_is_no_key_and_neither_is_a_bad_one() {
    let steps = format!(
        "{{ at_ms = 0, node = 'helm1', fault = 'key', is = 'shorted' }},
        {{ at_ms = 0, node = 'helm1', touch = 'key', rom = '{RED_KEY}' }},
        {{ at_ms = 1000, node = 'helm1', fault = 'key', is = 'bad-crc' }},
        {{ at_ms = 2000, node = 'helm1', fault = 'key', is = 'none' }},
        {{ at_ms = 2000, node = 'helm1', touch = 'key', rom = '00 00 00 00 00 00 00 00' }},
        {{ at_ms = 3000, node = 'helm1', touch = 'key', rom = '{RED_KEY}' }},
        {{ at_ms = 3285, node = 'helm1', expect_no_console = 'PAIRING' }},
        {{ at_ms = 3350, node = 'helm1', expect_console = 'PAIRING' }}"
    );
    play(3350, &(only_helm1() + &steps));
}

#[test]
fn a_cut_frame_is_not_obeyed_and_the_next_is_not_lost_at_any_cut_point() {
    const START: &str = "7E 00 08 81 BC FF 28 02 04 00 02 93";
    const PING: &str = "7E 00 08 81 BC FF 28 02 04 00 80 15";
    const ACK: [u8; 3] = [0x80, 0x04, 0x02];
    const NO_KEY: [u8; 3] = [0x10, 0x01, 0x00];
    let step = |kept: usize| {
        let (at_ms, cut) = (2500 + 200 * kept, &START[..3 * kept - 1]);
        format!("{{ at_ms = {at_ms}, node = 'helm1', inject = 'xbee', bytes = '{cut} {PING}' }},")
    };
    let (_, trace) = play(5100, &(only_helm1() + &(1..=12).map(step).collect::<String>()));
    for kept in 1..=12 {
        let during =
            |line: &&TraceLine| (2500..2700).contains(&(line.at.as_millis() as i32 - 200 * kept));
        let sent = trace.iter().filter(during).filter_map(|line| match &line.change {
            Change::FromChip { tx } if line.device == "xbee" && tx.len() == 12 => Some(&tx[8..11]),
            _ => None,
        });
        let mut sent: Vec<_> = sent.collect();
        sent.sort_unstable();
        let wanted: &[[u8; 3]] = if kept == 12 { &[NO_KEY, ACK] } else { &[NO_KEY] };
        assert_eq!(sent, wanted, "with {kept} bytes kept");
    }
}

#[test]
fn bots_play_the_same_match_however_the_run_is_divided() {
    let pauses = "{ at_ms = 0, every_ms = 7, times = 900, expect_no_console = 'faulted' }";
    let ((report, trace), divided) = (play(6500, BOTS), play(6500, &format!("{BOTS}{pauses}")));
    assert!(report.pond.as_ref().unwrap().boat(1).unwrap().x > 17.0);
    assert_eq!(report.pond, divided.0.pond);
    assert_eq!(trace.iter().zip(&divided.1).find(|(one, other)| one != other), None);
}
