//! The fleet as tables for a spreadsheet.

use jiff::Timestamp;
use tockade_output::csv_row;

use crate::Fleet;
use crate::view::{Details, Time};

/// Without it, Excel reads the file in a local code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

type Rows = fn(&Fleet, &Details) -> Vec<Vec<String>>;

/// `None` if there is no such file. Each row starts with the board that it is about.
pub fn csv(fleet: &Fleet, file: &str) -> Option<String> {
    let (columns, rows): (&str, Rows) = match file {
        "boards.csv" => (
            "health since reasons state app plays crashes powered_s firmware address last_seen",
            board,
        ),
        "plays.csv" => ("date plays", plays),
        "apps.csv" => ("app plays abandoned crashes game installed hidden set_aside", apps),
        "crashes.csv" => {
            ("number app cause times boot uptime_s time heard pc address build source", crashes)
        }
        "wear.csv" => ("name kind count installed", wear),
        _ => return None,
    };
    let titles = ["board", "exhibit", "node"].into_iter().chain(columns.split(' '));
    let mut text = BYTE_ORDER_MARK.to_owned() + &csv_row(titles);
    for board in fleet.ids().into_iter().filter_map(|id| fleet.board(id)) {
        let who = cells([&board.summary.id, &board.summary.exhibit, &board.summary.node]);
        text.extend(rows(fleet, &board).iter().map(|row| csv_row(who.iter().chain(row))));
    }
    Some(text)
}

fn board(_: &Fleet, board @ Details { summary, .. }: &Details) -> Vec<Vec<String>> {
    let reasons: Vec<_> = summary.reasons.iter().map(|reason| &*reason.text).collect();
    vec![cells([
        &summary.health.name(),
        &time(Some(summary.since)),
        &reasons.join(". "),
        &summary.state,
        &summary.app.as_deref().unwrap_or_default(),
        &summary.plays,
        &board.crash_total,
        &board.powered_s,
        &board.firmware,
        &board.address,
        &time(board.last_seen),
    ])]
}

fn plays(fleet: &Fleet, board: &Details) -> Vec<Vec<String>> {
    let days = fleet.days(board.summary.id, None);
    days.iter().rev().map(|day| cells([&day.date, &day.plays])).collect()
}

fn apps(_: &Fleet, board: &Details) -> Vec<Vec<String>> {
    let rows = board.apps.iter().map(|app| {
        let counts = cells([&app.name, &app.plays, &app.abandoned, &app.crashes]);
        [counts, cells([&app.game, &app.installed, &app.hidden, &app.set_aside])].concat()
    });
    rows.collect()
}

fn crashes(_: &Fleet, board: &Details) -> Vec<Vec<String>> {
    let hex = |word: Option<u32>| word.map(|word| format!("{word:#010x}")).unwrap_or_default();
    let rows = board.crashes.iter().map(|crash| {
        cells([
            &crash.number,
            &crash.app.as_deref().unwrap_or("(kernel)"),
            &crash.cause,
            &crash.times,
            &crash.boot,
            &crash.uptime_s.map(|seconds| seconds.to_string()).unwrap_or_default(),
            &time(crash.time.map(Time::from)),
            &time(Some(crash.heard)),
            &hex(crash.pc),
            &hex(crash.address),
            &hex(crash.build),
            &crash.source.as_deref().unwrap_or_default(),
        ])
    });
    rows.collect()
}

fn wear(_: &Fleet, board: &Details) -> Vec<Vec<String>> {
    board.wear.iter().map(|it| cells([&it.name, &it.kind, &it.count, &it.installed])).collect()
}

fn cells<const N: usize>(values: [&dyn ToString; N]) -> Vec<String> {
    values.map(ToString::to_string).into()
}

/// As in `2027-05-01T12:00:00Z`.
fn time(time: Option<Time>) -> String {
    let time = time.and_then(|seconds| Timestamp::from_second(seconds).ok());
    time.map(|time| time.to_string()).unwrap_or_default()
}
