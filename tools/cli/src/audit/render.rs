//! A report as text for a terminal or a spreadsheet. Anyone can choose an app's name, so it must not
//! be able to command either.

use tockade_bench::HighScore;
use tockade_output::csv_row;

use super::report::{App, Button, Crash, Report};

pub fn table(report: &Report) -> String {
    let mut text = String::from(match report.store {
        "ok" => "",
        "failed" => "The flash has failed, so nothing is being saved.\n\n",
        _ => "A later release wrote the store, so these counts are only since boot.\n\n",
    });
    if report.failed_saves > 0 {
        let count = report.failed_saves;
        let saves = if count == 1 { "save has" } else { "saves have" };
        text += &format!("{count} {saves} failed since boot, so scores or counts may be lost.\n\n");
    }
    let boots = report.boots.iter().filter(|boots| boots.count > 0);
    let boots: Vec<_> = boots.map(|boots| format!("{} {}", boots.count, boots.cause)).collect();
    for (label, name) in names(report) {
        text += &format!("{label:14}{}\n", crate::printable(name));
    }
    text += &format!("powered for   {}\n", clock(report.powered_s));
    text += &format!("boots         {}\n", boots.join(", "));
    text += &format!("crashes       {}\n", report.crash_total);
    text += &format!("volume        {} %\n", report.volume_percent);
    text += &format!("brightness    {} %\n", report.brightness_percent);
    if !report.stuck_sticks.is_empty() {
        text += &format!("stuck sticks  {}\n", report.stuck_sticks.join(", "));
    }

    let apps = report.apps.iter().map(|app @ App { name, plays, abandoned, crashes, .. }| {
        cells([name, plays, abandoned, crashes, &app_state(app)])
    });
    text += &columns(["app", "plays", "abandoned", "crashes", ""], apps);
    let days = report.plays_by_day.iter().map(|(day, plays)| cells([day, plays]));
    text += &columns(["day", "plays"], days);
    let scores =
        places(report).map(|(game, place, it)| cells([game, &place, &it.initials, &it.score]));
    text += &columns(["game", "place", "initials", "score"], scores);
    let buttons = report.buttons.iter().map(|it| cells([&it.name, &it.presses, &button_state(it)]));
    text += &columns(["button", "presses", ""], buttons);
    let servos =
        report.servos.iter().map(|it| cells([&it.name, &it.moves, &presence(it.installed)]));
    text += &columns(["servo", "moves", ""], servos);
    let coins = report
        .coins
        .iter()
        .map(|it| cells([&it.name, &it.credits, &it.owed_pulses, &presence(it.installed)]));
    text += &columns(["acceptor", "credits", "pulses owed", ""], coins);
    let crashes = report.crashes.iter().map(|it| {
        let (app, after) =
            (it.app.as_deref().unwrap_or("(kernel)"), or_blank(it.uptime_s.map(clock)));
        cells([&it.number, &it.boot, &after, &it.times, &app, &describe(it)])
    });
    text + &columns(["crash", "boot", "after", "times", "in", ""], crashes)
}

pub fn csv(report: &Report) -> String {
    #[rustfmt::skip]
    const COLUMNS: [&str; 19] = [
        "record", "name", "value", "state", "plays", "abandoned", "crashes",
        "number", "cause", "boot", "uptime_s", "pc", "address", "stack", "build", "source",
        "place", "initials", "time",
    ];
    let mut text = COLUMNS.join(",") + "\r\n";
    let mut row = |start: [String; 4], skipped: usize, rest: &[String]| {
        let mut row = [&start, &*vec![String::new(); skipped], rest].concat();
        row.resize(COLUMNS.len(), String::new());
        text += &csv_row(row);
    };
    for (label, name) in names(report) {
        row(cells([&"board", &label, name, &""]), 0, &[]);
    }
    row(cells([&"board", &"store", &"", &report.store]), 0, &[]);
    row(cells([&"board", &"failed_saves", &report.failed_saves, &""]), 0, &[]);
    row(cells([&"board", &"crash_total", &report.crash_total, &""]), 0, &[]);
    row(cells([&"board", &"powered_s", &report.powered_s, &""]), 0, &[]);
    row(cells([&"board", &"volume_percent", &report.volume_percent, &""]), 0, &[]);
    row(cells([&"board", &"brightness_percent", &report.brightness_percent, &""]), 0, &[]);
    for boots in &report.boots {
        row(cells([&"boots", &boots.cause, &boots.count, &""]), 0, &[]);
    }
    for app in &report.apps {
        let counts = cells([&app.plays, &app.abandoned, &app.crashes]);
        row(cells([&"app", &app.name, &"", &app_state(app)]), 0, &counts);
    }
    for (day, plays) in &report.plays_by_day {
        row(cells([&"day", day, plays, &""]), 0, &[]);
    }
    for (game, place, it) in places(report) {
        row(cells([&"score", game, &it.score, &""]), 12, &cells([&place, &it.initials]));
    }
    for button in &report.buttons {
        row(cells([&"button", &button.name, &button.presses, &button_state(button)]), 0, &[]);
    }
    for servo in &report.servos {
        row(cells([&"servo", &servo.name, &servo.moves, &presence(servo.installed)]), 0, &[]);
    }
    for coin in &report.coins {
        row(cells([&"coin", &coin.name, &coin.credits, &presence(coin.installed)]), 0, &[]);
        row(
            cells([&"owed_pulses", &coin.name, &coin.owed_pulses, &presence(coin.installed)]),
            0,
            &[],
        );
    }
    for stick in &report.stuck_sticks {
        row(cells([&"stick", stick, &"", &"stuck"]), 0, &[]);
    }
    for it in &report.crashes {
        let [pc, address, build] = [it.pc, it.address, it.build].map(or_blank);
        let (uptime, stack, source) =
            (or_blank(it.uptime_s), or_blank(it.stack), or_blank(it.source.as_ref()));
        let details = cells([
            &it.number,
            &it.cause,
            &it.boot,
            &uptime,
            &pc,
            &address,
            &stack,
            &build,
            &source,
            &"",
            &"",
            &or_blank(it.time.as_ref()),
        ]);
        row(cells([&"crash", &or_blank(it.app.as_ref()), &it.times, &""]), 3, &details);
    }
    text
}

/// Whose audits these are.
fn names(report: &Report) -> impl Iterator<Item = (&'static str, &String)> {
    let names = [
        ("board", &report.board),
        ("exhibit", &report.exhibit),
        ("node", &report.node),
        ("firmware", &report.firmware),
    ];
    names.into_iter().filter_map(|(label, name)| Some((label, name.as_ref()?)))
}

/// Each high score, with its game and its place from 1.
fn places(report: &Report) -> impl Iterator<Item = (&String, usize, &HighScore)> {
    let tables = report.scores.iter();
    tables.flat_map(|(game, table)| (1..).zip(table).map(move |(place, it)| (game, place, it)))
}

fn app_state(app: &App) -> String {
    state(&[(!app.installed, "removed"), (app.hidden, "hidden"), (app.set_aside, "set aside")])
}

fn button_state(button: &Button) -> String {
    state(&[(!button.installed, "removed"), (button.stuck, "stuck")])
}

fn presence(is_installed: bool) -> String {
    state(&[(!is_installed, "removed")])
}

fn state(words: &[(bool, &str)]) -> String {
    words.iter().filter(|(holds, _)| *holds).map(|(_, word)| *word).collect::<Vec<_>>().join(", ")
}

/// As the console said it at the time.
fn describe(crash: &Crash) -> String {
    let source = or_blank(crash.source.as_ref().map(|source| format!(" ({source})")));
    let parts = [
        Some(crash.cause.into()),
        crash.address.map(|address| format!("address {address}")),
        crash.pc.map(|pc| format!("pc {pc}{source}")),
        crash.stack.map(|stack| format!("stack {stack}")),
        crash.time.as_ref().map(|time| format!("at {time}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn clock(seconds: u32) -> String {
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn cells<const N: usize>(values: [&dyn ToString; N]) -> [String; N] {
    values.map(|value| crate::printable(&value.to_string()))
}

/// After a blank line, or nothing if there are no rows.
fn columns<const N: usize>(titles: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = [titles.map(String::from)].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let line = |row: &[String; N]| {
        let padded = (0..N).map(|at| format!("{:1$}  ", row[at], width(at).unwrap_or(0)));
        format!("\n{}", padded.collect::<String>().trim_end())
    };
    if rows.len() == 1 { String::new() } else { rows.iter().map(line).collect::<String>() + "\n" }
}

#[cfg(test)]
mod tests {
    use tockade_abi::driver::service::{Entry, flag, kind};
    use tockade_abi::manifest::Name;
    use zerocopy::IntoBytes;

    use super::*;

    fn entry(kind: u16, flags: u16, name: &str, first: &[u32]) -> Entry {
        let mut words = [0; _];
        words[..first.len()].copy_from_slice(first);
        Entry { kind, flags, name: Name::new(name), words }
    }

    fn scores(name: &str, bytes: u32, value: &[u8]) -> Entry {
        let mut entry = entry(kind::SCORES, flag::PRESENT, name, &[bytes]);
        entry.words[1..].as_mut_bytes()[..value.len()].copy_from_slice(value);
        entry
    }

    fn museum() -> Report {
        let mut report = Report::new(&[
            entry(
                kind::BOARD,
                flag::FIRST_STUCK_STICK << 3,
                "",
                &[90061, 7, 40, 0, 0, 1, 0, 0, 0, 2],
            ),
            entry(kind::SETTINGS, 0, "", &[20]),
            entry(kind::CRASH, 0, "", &[1, 12, 0, 1, 0, 0, 0, 0, 1, 1_809_172_800]),
            entry(kind::EXHIBIT, 0, "=Foyer\n", &[]),
            entry(kind::BOARD_ID, 0, "", &[0x0021_003A, 0x3436_5113, 0x3037_3533]),
            entry(kind::NODE, 0, "main", &[]),
            entry(kind::DAYS, 0, "", &[20_939 << 16 | 5, 20_940 << 16 | 80, 20_939 << 16 | 2]),
            entry(kind::CRASH, 0, "snake", &[2, 41, 75, 2, 7, 0x0804_8120, 0x1FFF_FFF0, 9, 3]),
            entry(kind::GAME, 0, "old", &[5, 0, 0, 8, 1]),
            entry(kind::GAME, 0, "service", &[]),
            entry(kind::GAME, flag::PRESENT | flag::SET_ASIDE, "snake", &[120, 31, 3]),
            entry(kind::BUTTON, flag::PRESENT | flag::STUCK, "a1", &[5400]),
            entry(kind::SERVO, flag::PRESENT, "gate", &[77]),
            entry(kind::COIN, flag::PRESENT, "slot", &[118, 7]),
            scores("snake", 36, b"\x01ADA\x8C\x23\0\0---\x28"),
            scores("not-a-table", 200, b"\x01ADA\x01"),
            entry(99, flag::PRESENT, "from a later kernel", &[1]),
        ]);
        report.crashes[0].source = Some("src/main.rs:9".into());
        report
    }

    #[test]
    fn the_table_has_everything() {
        let expected = "\
2 saves have failed since boot, so scores or counts may be lost.

board         3a0021001351363433353730
exhibit       =Foyer\\n
node          main
powered for   25:01:01
boots         40 power-on, 1 watchdog
crashes       4
volume        80 %
brightness    100 %
stuck sticks  player 2 y

app    plays  abandoned  crashes
snake  120    31         3        set aside
old    5      0          0        removed, hidden

day         plays
2027-05-01  7
2027-05-02  80

game   place  initials  score
snake  1      ADA       9100
snake  2      ---       40

button  presses
a1      5400     stuck

servo  moves
gate   77

acceptor  credits  pulses owed
slot      118      7

crash  boot  after    times  in
2      41    0:01:15  3      snake     data access violation, address 0x1ffffff0, \
pc 0x08048120 (src/main.rs:9), stack overflowed
1      12             1      (kernel)  watchdog reset, at 2027-05-01T12:00:00Z
";
        assert_eq!(table(&museum()), expected);
    }

    #[test]
    fn so_has_the_csv() {
        let csv = csv(&museum());
        for row in [
            "board,board,3a0021001351363433353730,,,,,,,,,,,,,,,,",
            "board,exhibit,'=Foyer\\n,,,,,,,,,,,,,,,,",
            "day,2027-05-01,7,,,,,,,,,,,,,,,,",
            "crash,,1,,,,,1,watchdog reset,12,,,,,,,,,2027-05-01T12:00:00Z",
            "board,powered_s,90061,,,,,,,,,,,,,,,,",
            "boots,watchdog,1,,,,,,,,,,,,,,,,",
            "app,old,,\"removed, hidden\",5,0,0,,,,,,,,,,,,",
            "board,failed_saves,2,,,,,,,,,,,,,,,,",
            "board,crash_total,4,,,,,,,,,,,,,,,,",
            "score,snake,9100,,,,,,,,,,,,,,1,ADA,",
            "score,snake,40,,,,,,,,,,,,,,2,'---,",
            "button,a1,5400,stuck,,,,,,,,,,,,,,,",
            "servo,gate,77,,,,,,,,,,,,,,,,",
            "coin,slot,118,,,,,,,,,,,,,,,,",
            "owed_pulses,slot,7,,,,,,,,,,,,,,,,",
            "crash,snake,3,,,,,2,data access violation,41,75,0x08048120,0x1ffffff0,overflowed,\
             0x00000009,src/main.rs:9,,,",
        ] {
            assert!(csv.contains(&format!("\r\n{row}\r\n")), "{row} is not in\n{csv}");
        }
    }

    #[test]
    fn a_name_stays_text() {
        for (name, in_table, in_csv) in [
            ("=1+1", "=1+1", "'=1+1"),
            (" @SUM(A1)", " @SUM(A1)", "' @SUM(A1)"),
            ("a;-2", "a;-2", "a;'-2"),
            ("\t+1\r\n=2", r"\t+1\r\n=2", r"\t+1\r\n=2"),
            ("\",=1", "\",=1", "\"\"\",=1\""),
            ("\x1B[2J\u{9B}\u{202E}", r"\u{1b}[2J\u{9b}\u{202e}", r"\u{1b}[2J\u{9b}\u{202e}"),
            ("Zoë's", "Zoë's", "Zoë's"),
        ] {
            let report = Report::new(&[entry(kind::GAME, flag::PRESENT, name, &[])]);
            assert!(table(&report).contains(&format!("\n{in_table}  ")), "{}", table(&report));
            assert!(csv(&report).contains(&format!("\napp,{in_csv},")), "{}", csv(&report));
        }
    }
}
