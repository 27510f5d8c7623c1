//! What the board publishes, and when.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tockade_abi::driver::gallery::state;
use tockade_abi::driver::service::{Entry, board, crash, game, kind, scores};
use tockade_abi::manifest::{Identity, Name};
use tockade_bench::HighScore;
use tockade_gallery_wire::command::Verdict;
use tockade_gallery_wire::message::{self, App, Audits, Crash, Day, Fault, Score, Scores, Status};
use tockade_harness::seeded;
use zerocopy::IntoBytes;

use crate::samples::{self, TODAY, days, entry, outcome};
use crate::world::World;

const MANUAL: &str = include_str!("../../../../docs/gallery-messages.md");

/// Fails unless the message is of its topic's type, with no key too many or too few.
fn parse(topic: &str, json: &str) -> Value {
    fn through<T: Serialize + DeserializeOwned>(json: &str) -> Value {
        serde_json::to_value(serde_json::from_str::<T>(json).expect(json)).unwrap()
    }
    let value = match topic.split('/').next().unwrap() {
        "online" => through::<bool>(json),
        "status" => through::<Status<String>>(json),
        "faults" => through::<Vec<Fault<String>>>(json),
        "audits" => through::<Audits>(json),
        "apps" => through::<App<String>>(json),
        "scores" => through::<Scores<String, Vec<Score<String>>>>(json),
        "days" => through::<Vec<Day<String>>>(json),
        "wear" => through::<message::Wear<String>>(json),
        "crashes" => through::<Crash<String>>(json),
        "outcome" => through::<message::Outcome<String>>(json),
        _ => panic!("{topic} is no topic"),
    };
    assert_eq!(value, through::<Value>(json));
    value
}

fn change(world: &World, place: u32, word: usize, by: u32) {
    world.kernel().entries.get_mut(&place).unwrap().words[word] += by;
}

#[test]
fn first_contact_gives_the_manuals_examples() {
    let mut world = World::new(|_| {});
    world.kernel().latest_authentic = Ok(outcome(Verdict::Done));
    world.start_broker("");
    let heard = world.hear_for(5);
    let published = heard.0.iter().map(|(topic, json)| {
        (topic.split('/').next().unwrap(), parse(topic, str::from_utf8(json).unwrap()))
    });
    let examples = MANUAL.split("\n### `").skip(1).map(|section| {
        let topic = section.split(['`', '/']).next().unwrap();
        (topic, parse(topic, section.split("```").nth(1).unwrap().strip_prefix("json").unwrap()))
    });
    assert_eq!(BTreeMap::from_iter(published), BTreeMap::from_iter(examples));
    assert_eq!(world.client().board, samples::BOARD);
    let lists = ["crashes/5", "apps/18", "wear/19", "scores/114", "days/195"];
    let in_order = [&["online", "outcome", "faults"][..], &lists, &["audits", "status"]].concat();
    assert_eq!(heard.topics(), in_order);
    assert_eq!(world.broker().retained().len(), in_order.len() - 1);
}

#[test]
fn passing_time_is_published_once_a_minute_and_nothing_else_is_repeated() {
    let mut world = World::connected();
    for _ in 0..3 {
        let mut topics = Vec::new();
        for _ in 0..58 {
            change(&world, 0, board::POWERED_S, 1);
            change(&world, 18, game::WRITE_DEBT, 1);
            world.kernel().status.uptime_s += 1;
            world.kernel().status.time += 1;
            topics.extend(world.hear_for(1).0.into_iter().map(|(topic, _)| topic));
        }
        assert_eq!(topics, ["audits", "status"]);
    }
}

#[test]
fn a_change_is_published_alone() {
    let mut world = World::connected();
    change(&world, 19, 0, 1);
    assert_eq!(world.hear_for(4).topics(), ["wear/19"]);
    world.kernel().faults.clear();
    assert_eq!(world.hear_for(4).0, [("faults".into(), b"[]".into())]);
    world.kernel().status.ticket[0] ^= 1;
    assert_eq!(world.hear_for(1).topics(), ["status"]);
    world.kernel().status.state = state::ASLEEP;
    assert!(world.run_until(1, |world| !world.client().heard.is_empty()) <= 400);
}

#[test]
fn a_crash_is_published_before_the_status_that_follows_it() {
    let mut world = World::connected();
    change(&world, 5, crash::NUMBER, 1);
    change(&world, 18, game::CRASHES, 1);
    world.kernel().status.app = Name::new("launcher");
    let heard = world.hear_for(1);
    assert_eq!(heard.topics(), ["crashes/5", "apps/18", "audits", "status"]);
    assert_eq!(heard.last::<Audits>("audits").crashes, 4);
}

#[test]
fn an_erase_delays_the_entries_in_flash_and_withdraws_none() {
    let mut world = World::connected();
    world.kernel().erasing_from = 96;
    world.kernel().entries.insert(195, days(&[(TODAY, 18)]));
    world.kernel().status.visitor_playing = 0;
    assert_eq!(world.hear_for(10).topics(), ["status"]);
    world.kernel().erasing_from = u32::MAX;
    assert_eq!(world.hear_for(1).topics(), ["days/195"]);
}

#[test]
fn what_has_gone_is_withdrawn_and_comes_back_when_it_does() {
    let mut world = World::connected();
    let button = world.kernel().entries.remove(&19).unwrap();
    assert_eq!(world.hear_for(4).0, [("wear/19".into(), vec![])]);
    world.kernel().entries.insert(19, button);
    assert_eq!(world.hear_for(4).topics(), ["wear/19"]);
    world.kernel().entries.insert(19, entry(kind::GAME, "new", &[]));
    assert_eq!(world.hear_for(4).topics(), ["apps/19", "wear/19"]);
}

#[test]
fn a_day_that_the_store_has_twice_is_published_once_with_its_total() {
    let mut world = World::connected();
    let ten_days: Vec<_> = (0..10).map(|nth| (TODAY + nth, 5)).collect();
    world.kernel().entries.extend([(195, days(&ten_days)), (196, days(&[(TODAY + 2, 3)]))]);
    let heard = world.hear_for(4);
    assert_eq!(heard.topics(), ["days/195"]);
    let days: Vec<Day<String>> = heard.last("days/195");
    assert_eq!(days[2], Day { date: "2027-05-03".into(), plays: 8 });
    assert_eq!((days.len(), days.iter().map(|day| day.plays).sum()), (10, 53));
}

#[test]
fn a_message_over_the_brokers_limit_costs_only_itself() {
    let mut world = World::new(|_| {});
    world.start_broker("max_packet_size 250");
    assert!(world.hear_for(30).on("status").is_empty());
    assert!(world.broker().retained().contains_key("audits"));
    assert_eq!(world.console().len(), 2);
}

#[test]
fn the_worst_names_fit_and_stay_text() {
    let mut world = World::connected();
    for (byte, expected) in [(b'"', "\""), (b'\\', "\\"), (1, "\u{FFFD}"), (0xFF, "\u{FFFD}")] {
        let name = samples::name(&[byte; 48]);
        let mut kernel = world.kernel();
        kernel.status.identity = Identity { exhibit: name, node: name, firmware: name };
        (kernel.status.app, kernel.status.uptime_s) = (name, u32::MAX);
        kernel.status.ticket[0] = byte;
        kernel.faults = vec![samples::fault(&[byte; 48], &[byte; 96]); 100];
        drop(kernel);
        let heard = world.hear_until("status");
        assert_eq!(heard.last::<Status<String>>("status").app, Some(expected.repeat(48)));
        let faults = &world.broker().retained()["faults"];
        assert_eq!(parse("faults", faults)[1]["problem"], expected.repeat(96));
    }
}

fn any_entry() -> impl Strategy<Value = Entry> {
    let kinds = vec![kind::GAME, kind::BUTTON, kind::SERVO, kind::COIN, kind::CRASH, kind::SCORES];
    let byte = prop_oneof![any::<u8>(), select(b"\"\\\n\x7F\xE2\x82a".to_vec())];
    (select(kinds), any::<u16>(), vec(byte, 0..60), any::<[u32; 10]>()).prop_map(
        |(kind, flags, name, mut words)| {
            if kind == kind::SCORES && flags % 4 != 0 {
                (words[scores::BYTES], words[scores::VALUE]) = (36, words[1] << 8 | 1);
            }
            Entry { kind, flags, name: samples::name(&name), words }
        },
    )
}

/// The topic of an entry, and a key of its message with the value that it must have.
fn expected(place: u32, entry: &Entry) -> Option<(String, &'static str, u32)> {
    let Entry { kind, words, .. } = entry;
    let (list, pointer, value) = match *kind {
        kind::GAME => ("apps", "/abandoned", words[game::ABANDONED]),
        kind::CRASH => ("crashes", "/times", words[crash::TIMES]),
        kind::SCORES => {
            let table = words[scores::VALUE..].as_bytes().get(..words[scores::BYTES] as usize)?;
            ("scores", "/rows/4/score", HighScore::decode_table(table)?[4].score)
        }
        _ => ("wear", "/count", words[0]),
    };
    Some((format!("{list}/{place}"), pointer, value))
}

#[test]
fn whatever_an_earlier_run_left_the_broker_ends_with_just_what_the_board_has() {
    let world = RefCell::new(World::connected());
    let entries = btree_map(1..150_u32, any_entry(), 0..60);
    let counts = vec((1..=u16::MAX, any::<u16>()), 0..=101);
    let cases = (entries, counts, any::<Option<u64>>());
    let check = |(entries, counts, restart): (BTreeMap<_, _>, Vec<_>, Option<u64>)| {
        let world = &mut *world.borrow_mut();
        world.kernel().entries = entries.clone();
        world.kernel().entries.extend((195..).zip(counts.chunks(10).map(days)));
        restart.inspect(|&seed| world.restart_app(seed));
        world.hear_for(8);

        let mut retained = world.broker().retained();
        prop_assert!(retained.values().all(|json| json.len() <= message::MAX_BYTES));
        for (topic, key, value) in entries.iter().filter_map(|(&at, entry)| expected(at, entry)) {
            let message = parse(&topic, &retained.remove(&topic).expect(&topic));
            prop_assert_eq!(message.pointer(key), Some(&value.into()));
        }
        let lists = retained.extract_if(.., |topic, _| topic.starts_with("days/"));
        let days = lists.flat_map(|(_, it)| serde_json::from_str::<Vec<Day<String>>>(&it).unwrap());
        let dates = BTreeMap::from_iter(counts.iter().copied());
        prop_assert_eq!(days.count(), dates.len());
        prop_assert_eq!(Vec::from_iter(retained.keys()), ["audits", "faults", "online", "status"]);
        Ok(())
    };
    TestRunner::new(seeded(24)).run(&cases, check).unwrap();
}
