//! The keys `time_zone` and `hours`.

use std::ops::Range;

use jiff::{Timestamp, tz};
use miette::LabeledSpan;
use tockade_abi::schedule::{Hours, MAX_OPENINGS_PER_DAY, Offset, Opening, TimeZone};
use tockade_abi::time::{MINUTES_PER_DAY, SECONDS_PER_DAY, Time};

use crate::document::{Table, Value, mistake};
use crate::names;

const DAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const CLOSED: &str = "closed";
const DASHES: [char; 2] = ['-', '–'];

#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// With none, the node keeps UTC.
    time_zone: Option<tz::TimeZone>,
    /// In minutes since Monday began. With none, the node never closes.
    openings: Vec<Range<u32>>,
}

impl Schedule {
    /// A key that is not there leaves its value as it was.
    pub(crate) fn read(&mut self, keys: &mut Table) {
        if let Some(name) = keys.optional("time_zone") {
            // A wrong name is one mistake, and not a missing zone as well.
            self.time_zone = read_zone(&name).or(Some(tz::TimeZone::UTC));
        }
        if let Some(hours) = keys.optional("hours") {
            self.openings = read_week(&hours).unwrap_or_default();
            if self.time_zone.is_none() {
                let help = "add one such as `time_zone = \"Europe/London\"` at the top of the file";
                let message = "`hours` needs a `time_zone`";
                hours.report(mistake(hours.key_place(), message).with_help(help));
            }
        }
    }

    pub(crate) fn has_hours(&self) -> bool {
        !self.openings.is_empty()
    }

    /// The zone's rules, worked out into a list of offsets for every time that a board can hold.
    pub(crate) fn stored_time_zone(&self) -> TimeZone {
        let mut stored = TimeZone::UTC;
        let Some(zone) = &self.time_zone else { return stored };
        let start = i64::from(Time::EARLIEST.0 - SECONDS_PER_DAY);
        let start = Timestamp::from_second(start).expect("it is in range");
        let changes = zone.following(start).map(|it| (it.timestamp(), it.offset()));
        let offsets = [(start, zone.to_offset(start))].into_iter().chain(changes);
        let offsets = offsets.map_while(|(from, offset)| {
            let from = u32::try_from(from.as_second()).ok()?.into();
            Some(Offset { from, minutes_east: ((offset.seconds() / 60) as i16).into() })
        });
        stored.0.iter_mut().zip(offsets).for_each(|(entry, offset)| *entry = offset);
        stored
    }

    pub(crate) fn stored_hours(&self) -> Hours {
        let mut stored = Hours::ALWAYS;
        for (entry, minutes) in stored.0.iter_mut().zip(&self.openings) {
            *entry = Opening { start: minutes.start as u16, minutes: minutes.len() as u16 };
        }
        stored
    }
}

/// The database is the one built into this program, so a file gives the same image on any computer.
fn read_zone(value: &Value) -> Option<tz::TimeZone> {
    let (typed, database) = (value.text()?, tz::TimeZoneDatabase::bundled());
    let name = typed.trim().replace(' ', "_");
    database.get(&name).ok().filter(|zone| !zone.is_unknown()).or_else(|| {
        // People often give only the city.
        let city = |name: &str| names::normal(name.rsplit('/').next().unwrap_or(name));
        let known: Vec<_> = database.available().map(|it| it.as_str().to_owned()).collect();
        let cities: Vec<_> = known.iter().map(|it| city(it)).collect();
        let nearest = names::nearest(&city(&name), cities.iter().map(String::as_str));
        let help = match known.iter().find(|it| Some(&*city(it)) == nearest) {
            Some(meant) if name.len() > 4 => format!("did you mean `{meant}`?"),
            _ => "use an IANA name, such as `Europe/London` or `America/New_York`".to_owned(),
        };
        value.refuse(format!("unknown time zone `{typed}`"), help)
    })
}

/// `hours` is one day's times, for every day, or else a table of days and their times.
fn read_week(hours: &Value) -> Option<Vec<Range<u32>>> {
    let mut week: [Option<(Value, Vec<Range<u32>>)>; 7] = Default::default();
    let is_table = hours.toml().is_table();
    let mut is_sound = true;
    for entry in if is_table { hours.entries()? } else { vec![hours.clone()] } {
        let days = if is_table { read_days(&entry) } else { Some((0..7).collect()) };
        let Some((days, times)) = days.zip(read_times(&entry)) else {
            is_sound = false;
            continue;
        };
        for day in days {
            if let Some((first, _)) = week[day].replace((entry.clone(), times.clone())) {
                let twice = mistake(entry.key_place(), format!("`{}` is given twice", DAYS[day]));
                entry.report(twice.and_label(LabeledSpan::at(first.key_place(), "also here")));
                return None;
            }
        }
    }
    let midnights = (0..).step_by(MINUTES_PER_DAY as usize);
    let openings = midnights.zip(week).flat_map(|(midnight, day): (u32, _)| {
        let times = day.map(|(_, times)| times).unwrap_or_default();
        times.into_iter().map(move |it| midnight + it.start..midnight + it.end)
    });
    let openings: Vec<_> = openings.collect();
    if is_sound && openings.is_empty() {
        return hours.refuse("the exhibit would never open", "with no `hours`, it never closes");
    }
    Some(openings)
}

/// A key such as `sat`, `tue-fri` or `fri-mon`. Monday is 0.
fn read_days(entry: &Value) -> Option<Vec<usize>> {
    let name = entry.name();
    let day = |name: &str| DAYS.iter().position(|day| name.len() >= 3 && day.starts_with(name));
    let (first, last) = name.split_once(DASHES).unwrap_or((&name, &name));
    let Some((first, last)) = day(first.trim()).zip(day(last.trim())) else {
        let help = "name a day, such as `sat`, or a run of days, such as `tue-fri`";
        entry.report(mistake(entry.key_place(), format!("unknown day `{name}`")).with_help(help));
        return None;
    };
    Some((first..=first + (last + 7 - first) % 7).map(|day| day % 7).collect())
}

/// One day's openings, in minutes since that day began.
fn read_times(value: &Value) -> Option<Vec<Range<u32>>> {
    let items = if value.toml().is_array() { value.list(Some)? } else { vec![value.clone()] };
    if items.len() > MAX_OPENINGS_PER_DAY {
        return value.must_be(format!("a list of at most {MAX_OPENINGS_PER_DAY} openings"));
    }
    let is_closed = |it: &&Value| it.toml().as_str().is_some_and(|it| names::normal(it) == CLOSED);
    let openings: Vec<_> = items.iter().filter(|it| !is_closed(it)).map(read_opening).collect();
    openings.into_iter().collect()
}

fn read_opening(value: &Value) -> Option<Range<u32>> {
    let text = value.text()?;
    let (from, to) = text.split_once(DASHES).unwrap_or_default();
    let times = read_minute(from).zip(read_minute(to));
    let Some((opens, closes)) = times.filter(|&(opens, _)| opens < MINUTES_PER_DAY) else {
        let help = "give two times on the 24-hour clock, as in \"09:30-17:00\", or \"closed\"";
        return value.refuse(format!("`{text}` is not an opening time and a closing time"), help);
    };
    // In "1:30-5:00", the opening time is more likely on the 12-hour clock than in the night.
    if has_short_hour(from) && (1..=6).contains(&(opens / 60)) {
        let message = format!("`{text}` could open in the afternoon or in the night");
        return value.refuse(message, both_readings(opens, "the night"));
    }
    if opens < closes {
        return Some(opens..closes);
    }
    if opens == closes {
        let help = "use \"00:00-24:00\" for the whole day, or \"closed\"";
        return value.refuse(format!("`{text}` opens and closes at the same time"), help);
    }
    // In "10:00-5:00", the closing time is more likely on the 12-hour clock than the next morning.
    if has_short_hour(to) && opens < closes + 12 * 60 {
        let help = both_readings(closes, "the next morning");
        return value.refuse(format!("`{text}` closes before it opens"), help);
    }
    Some(opens..MINUTES_PER_DAY + closes)
}

fn has_short_hour(time: &str) -> bool {
    time.trim().len() < "05:00".len()
}

fn both_readings(minutes: u32, early: &str) -> String {
    let (hour, minute) = (minutes / 60, minutes % 60);
    let afternoon = hour + 12;
    format!(
        "for the afternoon, write {afternoon}:{minute:02}; for {early}, write 0{hour}:{minute:02}"
    )
}

/// From `9:30` or `09:30`, up to `24:00`.
fn read_minute(text: &str) -> Option<u32> {
    let (hour, minute) = text.trim().split_once(':').filter(|(_, minute)| minute.len() == 2)?;
    let [hour, minute] = [hour, minute].map(|it| it.parse::<u8>().ok().map(u32::from));
    Some(60 * hour? + minute.filter(|&it| it < 60)?).filter(|&it| it <= MINUTES_PER_DAY)
}
