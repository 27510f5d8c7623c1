//! Any messages from a broker: the gallery's record of a board takes them without a panic, its plays
//! never fall, and all that it would save can be read back.

#![no_main]

/// Only these modules, since the whole crate would bring SQLite and a web server with it.
#[path = "../../tools/gallery/src"]
#[allow(dead_code, reason = "the rest of the gallery uses it")]
mod gallery {
    pub mod board;
    pub mod count;
    pub mod intake;
    pub mod rows;
    pub mod view;
}

use gallery::{board::Board, count, intake, rows, view};
use intake::{Message, Topic};
use libfuzzer_sys::fuzz_target;

const ID: view::Id = view::Id([0xAB; 12]);
const SAMPLES: [&str; 9] = [
    "online true",
    r#"status {"exhibit":"a","node":"b","firmware":"c","address":"d","state":"loading","visitor_playing":false,"uptime_s":1,"volume_percent":1,"brightness_percent":1,"key":"e","ticket":"f"}"#,
    r#"faults [{"device":"a","problem":"b"}]"#,
    r#"audits {"powered_s":1,"boots":{"power_on":1,"brown_out":1,"reset_pin":1,"watchdog":1,"panic":1,"requested":1},"crashes":1,"failed_saves":1}"#,
    r#"apps/1 {"name":"a","plays":1,"abandoned":1,"crashes":1,"game":true,"installed":true,"hidden":false,"set_aside":false}"#,
    r#"scores/1 {"game":"a","rows":[{"initials":"b","score":1}]}"#,
    r#"days/1 [{"date":"2027-05-01","plays":1}]"#,
    r#"wear/1 {"name":"a","kind":"button","count":1,"installed":true}"#,
    r#"crashes/1 {"number":1,"app":"a","cause":"b","times":1,"boot":1,"pc":1,"build":1}"#,
];

// Each step edits a good message, since few random bytes would get past the first brace.
fuzz_target!(|steps: Vec<(u8, u8, u8, &str, bool, u8)>| {
    let (mut board, mut now, mut plays) = (Board::new(0), 0, 0);
    for (sample, at, len, edit, retained, seconds) in steps {
        let mut line = SAMPLES[usize::from(sample) % SAMPLES.len()].to_owned();
        let at = usize::from(at).min(line.len());
        line.replace_range(at..(at + usize::from(len)).min(line.len()), edit);
        let (name, payload) = line.split_once(' ').unwrap_or((&line, ""));
        let Ok(Some((_, topic))) = Topic::parse(&intake::path(ID, name)) else { continue };
        let Ok(message) = Message::parse(topic, payload.as_bytes()) else { continue };
        board.take(message, retained, now);
        (0..seconds).for_each(|_| board.listened_for_a_second());
        now += view::Time::from(seconds);
        board.summary(ID, "", None, now);
        let sum: u64 = board.days().map(|day| day.plays).sum();
        assert!(sum >= std::mem::replace(&mut plays, sum));
    }

    let mut copy = Board::default();
    board.before_saving();
    for ((_, rows), (_, copied)) in board.stored().into_iter().zip(copy.stored()) {
        for (key, json) in rows.take_unsaved() {
            json.inspect(|json| copied.load(&key, json).unwrap());
        }
    }
    copy.after_loading();
    let summary = board.summary(ID, "", Some(0), now);
    assert_eq!(copy.details(summary.clone()), board.details(summary));
});
