//! The menu's own text as input, as if the kernel had not filtered it out.

use std::collections::BTreeSet;

use service::{Order, Page};
use tockade_sdk::Random;

use crate::Rig;

/// A line that leads to each page.
const PAGES: [&str; 14] = [
    "help",
    "volume",
    "brightness",
    "games",
    "games chase",
    "games chase reset",
    "inputs",
    "outputs",
    "audits",
    "audits wear",
    "crashes",
    "crashes 1",
    "crashes 2",
    "reset",
];

fn on_page(line: &str) -> (Rig, String) {
    let mut rig = Rig::new();
    let printed = rig.send(&format!("{line}\r"));
    (rig, printed)
}

/// Linux takes CR for a line end too, and echoes each line end as CR LF.
fn as_echoed(printed: &str) -> String {
    printed.replace('\n', "\r\n\r\n")
}

#[test]
fn no_line_of_any_page_is_a_command_on_any_page() {
    let answers = ["reset yes", "outputs horn", "volume 101", "what", "8 2", "1 x"];
    let printed = PAGES.iter().chain(&answers).map(|line| on_page(line).1);
    let lines: BTreeSet<_> =
        printed.flat_map(|it| it.lines().skip(1).map(String::from).collect::<Vec<_>>()).collect();
    assert!(lines.contains(" 1  volume        100%") && lines.contains("scores erased"));
    for page in PAGES {
        for line in &lines {
            let (mut rig, _) = on_page(page);
            let before = rig.menu.page();
            rig.send(&format!("{line}\r"));
            rig.wait(40);
            assert!(rig.booth.orders.is_empty() && rig.menu.is_open(), "`{line}` on {page}");
            // A row that only shows a name or a count can be the way to a page that only shows more.
            let only_shows = matches!(rig.menu.page(), Page::Game(_) | Page::Crash(_));
            assert!(rig.menu.page() == before || only_shows, "`{line}` on {page}");
        }
    }
}

#[test]
fn a_menu_that_is_looped_back_to_itself_does_nothing() {
    for page in PAGES {
        let (mut rig, printed) = on_page(page);
        let mut returning = format!("service> {printed}");
        for _ in 0..10 {
            returning = rig.send(&as_echoed(&returning));
            returning.truncate(2000);
            rig.wait(20);
        }
        assert!(rig.booth.orders.is_empty() && rig.menu.is_open(), "{page}");
    }
}

#[test]
fn the_question_is_not_answered_by_itself_wherever_an_overrun_cuts_it() {
    let (_, question) = on_page("reset");
    let question = as_echoed(&question);
    let mut random = Random::new(1);
    for from in 0..question.len() {
        for to in (from..question.len()).filter(|_| random.one_in(4)) {
            let (mut rig, _) = on_page("reset");
            rig.send(&[&question[..from], &question[to..], "\r"].concat());
            assert!(!rig.booth.orders.iter().any(|it| matches!(it, Order::ResetScores(_))));
        }
    }
}

#[test]
fn lines_that_mean_nothing_do_not_keep_the_menu_open() {
    let mut rig = Rig::new();
    rig.wait(179_000);
    rig.send("service> \r");
    rig.wait(1000);
    assert!(!rig.menu.is_open());
}
