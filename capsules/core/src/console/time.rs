//! The `time` command, which shows the time or sets it.

use tockade_abi::schedule::TimeZone;
use tockade_abi::time::Time;
use tockade_exhibit::Exhibit;

use super::terminal::Text;

const MALFORMED: &str = "give a date from 2026 to 2099 and a time, as in: time 2027-01-31 09:30";
const AMBIGUOUS: &str = "the clocks skip or repeat that time; give it in UTC, with a Z after it";

pub fn run(typed: &str, text: &mut Text, exhibit: &mut Exhibit) {
    if !typed.is_empty() {
        match parse(typed.as_bytes(), exhibit.time_zone()) {
            Ok(time) => exhibit.set_time(time),
            Err(advice) => return text.line(format_args!("the time was not set: {advice}")),
        }
    }
    let Some(time) = exhibit.time() else { return text.line(format_args!("time: not known")) };
    let zone = exhibit.time_zone();
    let (local, east) = (zone.to_local(time), zone.minutes_east(time));
    let sign = if east < 0 { "-" } else { "+" };
    let (hours, minutes) = (east.unsigned_abs() / 60, east.unsigned_abs() % 60);
    let standing = if exhibit.is_closed() { "closed" } else { "open" };
    text.line(format_args!("time: {local}{sign}{hours:02}:{minutes:02}, {standing}"));
}

/// Reads `2027-01-31 09:30`, with seconds or without. It is local time unless a `Z` follows.
fn parse(typed: &[u8], zone: &TimeZone) -> Result<Time, &'static str> {
    const SEPARATORS: [&[u8]; 5] = [b"-", b"-", b" Tt", b":", b":"];
    // A field that is left out makes the time invalid, except for the seconds.
    let mut fields = [0, 0, 0, u32::MAX, u32::MAX, 0];
    let mut rest;
    (fields[0], rest) = number(typed).ok_or(MALFORMED)?;
    for (field, separators) in fields[1..].iter_mut().zip(SEPARATORS) {
        let Some((_, after)) = rest.split_first().filter(|(it, _)| separators.contains(it)) else {
            break;
        };
        (*field, rest) = number(after.trim_ascii_start()).ok_or(MALFORMED)?;
    }
    let time = Time::from_calendar(fields).ok_or(MALFORMED)?;
    match rest.trim_ascii_start() {
        [] => zone.to_utc(time).ok_or(AMBIGUOUS),
        [b'Z' | b'z'] => Ok(time),
        _ => Err(MALFORMED),
    }
}

/// Takes one to four digits from the start of `text`.
fn number(text: &[u8]) -> Option<(u32, &[u8])> {
    let len = text.iter().take(4).take_while(|byte| byte.is_ascii_digit()).count();
    let (digits, rest) = text.split_at_checked(len).filter(|_| len > 0)?;
    Some((digits.iter().fold(0, |number, digit| 10 * number + u32::from(digit - b'0')), rest))
}
