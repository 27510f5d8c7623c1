//! `hours` and `time_zone`, from the exhibit's file to the kernel that keeps them.

use jiff::tz::{TimeZone, TimeZoneDatabase};
use jiff::{SignedDuration, Timestamp};
use tockade_abi::Driver;
use tockade_abi::manifest::Manifest;
use tockade_abi::time::{SECONDS_PER_DAY, Time};
use tockade_config::Exhibit;
use tockade_harness::{Clock, Setup, Step};

fn manifest(keys: &str) -> Manifest {
    Exhibit::parse("test", &format!("{keys}\n[nodes.main]")).unwrap().nodes[0].manifest()
}

fn time(timestamp: Timestamp) -> Time {
    Time(timestamp.as_second().try_into().unwrap())
}

/// Runs the kernel for seven days with nobody there, and gives the UTC of each sleep and waking.
/// It looks once a minute, so the 65 s wait for a visitor shows as two minutes.
fn week(keys: &str, start: &str) -> Vec<String> {
    let start: Timestamp = start.parse().unwrap();
    let setup = Setup::new(&Clock::default()).manifest(|own| *own = manifest(keys));
    let harness = setup.apps(&["game"]).boot();
    let game = harness.app("game");
    game.repeat(&[Step::wait_for(Driver::Alarm, 0)]);
    harness.context(|context| context.shared.set_time(time(start)));
    let mut changes = Vec::new();
    for minute in 1..7 * 24 * 60 {
        harness.advance(if minute == 1 { 60_001 } else { 60_000 });
        let at = (start + SignedDuration::from_mins(minute)).strftime("%a %R");
        for notice in harness.take_notices() {
            let news = notice.strip_prefix("exhibit: ").unwrap();
            assert_eq!(game.process(|it| it.is_alive()), news == "awake");
            changes.push(format!("{at} {news}"));
        }
    }
    changes
}

#[test]
fn a_week_keeps_its_local_hours_as_the_clocks_go_forward() {
    let keys = r#"
        time_zone = "Europe/London"
        hours = { tue-fri = "10:00-17:00", sat-sun = ["09:30-13:00", "14:00-18:00"] }"#;
    // The clocks change on Sunday 28 March.
    assert_eq!(
        week(keys, "2027-03-25T12:00Z").join(", "),
        "Thu 17:02 asleep, Fri 10:00 awake, Fri 17:02 asleep, \
         Sat 09:30 awake, Sat 13:02 asleep, Sat 14:00 awake, Sat 18:02 asleep, \
         Sun 08:30 awake, Sun 12:02 asleep, Sun 13:00 awake, Sun 17:02 asleep, \
         Tue 09:00 awake, Tue 16:02 asleep, Wed 09:00 awake, Wed 16:02 asleep, Thu 09:00 awake"
    );
}

#[test]
fn nights_run_on_through_the_clocks_going_back_and_into_the_next_week() {
    let keys = "time_zone = 'America/New_York'\nhours.fri-sun = '20:00-03:00'";
    // The clocks change on Sunday 7 November, so that night is an hour longer.
    assert_eq!(
        week(keys, "2027-11-06T01:00Z").join(", "),
        "Sat 07:02 asleep, Sun 00:00 awake, Sun 08:02 asleep, Mon 01:00 awake, Mon 08:02 asleep"
    );
}

#[test]
fn with_no_hours_an_exhibit_never_sleeps() {
    assert_eq!(week("time_zone = 'Asia/Tokyo'", "2027-03-25T12:00Z"), [""; 0]);
    assert_eq!(week("time_zone = 'UTC'\nhours = '00:00-24:00'", "2027-03-25T12:00Z"), [""; 0]);
}

#[test]
fn hours_mean_the_same_however_they_are_typed() {
    let stored = |keys: &str| {
        let Manifest { hours, time_zone, .. } = manifest(keys);
        format!("{hours:?} {time_zone:?}")
    };
    let clean = stored("time_zone = 'America/New_York'\nhours = { tue-wed = '09:00-17:00' }");
    for hours in [
        "{ TUESDAY = ' 9:00 - 17:00 ', Wed = ['09:00–17:00'] }",
        "{ 'Tues - Wednesday' = '9:00-17:00', thu-sun = 'Closed', mon = [] }",
    ] {
        assert_eq!(stored(&format!("time_zone = ' america/new york'\nhours = {hours}")), clean);
    }
}

#[test]
fn a_node_can_have_hours_of_its_own() {
    let text = "time_zone = 'UTC'\nhours = '10:00-17:00'\n\
        [nodes.a.devices]\nfire = { kind = 'button', pin = 'PF13' }\n[nodes.b]\nhours = '10:00-19:00'";
    let evening = time("2027-01-01T18:00Z".parse().unwrap());
    let nodes = Exhibit::parse("test", text).unwrap().nodes;
    assert_eq!([0, 1].map(|it| nodes[it].manifest().hours.is_open_at(evening)), [false, true]);
}

#[test]
fn every_zone_has_the_databases_offset_on_both_sides_of_each_change() {
    let database = TimeZoneDatabase::bundled();
    let [first, last] =
        [Time::EARLIEST, Time::LATEST].map(|it| Timestamp::from_second(it.0.into()).unwrap());
    let mut changes = 0;
    // `Factory` stands for a zone that has not been chosen.
    for name in database.available().filter(|name| name.as_str() != "Factory") {
        let zone = database.get(name.as_str()).unwrap();
        let stored = manifest(&format!("time_zone = '{name}'")).time_zone;
        let moments = zone.following(first).map(|it| it.timestamp()).take_while(|it| *it < last);
        for change in moments.chain([first, last]) {
            for at in [change - SignedDuration::from_secs(1), change] {
                assert_eq!(
                    60 * stored.minutes_east(time(at)),
                    zone.to_offset(at).seconds(),
                    "{name}"
                );
            }
            changes += 1;
        }
    }
    assert!(changes > 10_000);
}

#[test]
fn the_calendar_is_right_on_every_day() {
    let mut random = fastrand::Rng::with_seed(1);
    for day in Time::EARLIEST.day()..=Time::LATEST.day() {
        let time = Time(day * SECONDS_PER_DAY + random.u32(..SECONDS_PER_DAY));
        let civil = TimeZone::UTC.to_datetime(Timestamp::from_second(time.0.into()).unwrap());
        assert_eq!(time.to_string(), civil.strftime("%F %T").to_string());
        assert_eq!(time.weekday(), civil.weekday().to_monday_zero_offset() as u32);
        let bcd = time.to_bcd();
        assert_eq!(
            bcd.map(|it| format!("{it:02x}")).concat(),
            civil.strftime("%y%m%d%H%M%S").to_string()
        );
        assert_eq!(Time::from_bcd(bcd), Some(time));

        let mut spoilt = bcd;
        spoilt[random.usize(..6)] = random.u8(..);
        let digits = format!("20{}", spoilt.map(|it| format!("{it:02x}")).concat());
        let exists = jiff::civil::DateTime::strptime("%Y%m%d%H%M%S", &digits).is_ok()
            && digits.bytes().all(|it| it.is_ascii_digit())
            && spoilt[0] >= 0x26
            && spoilt[5] != 0x60;
        assert_eq!(Time::from_bcd(spoilt).is_some(), exists, "{digits}");
    }
}
