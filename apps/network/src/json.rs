//! Turns the kernel's records into the JSON of `docs/gallery-messages.md`.
//!
//! Each function writes a message at the start of `room`, and gives its length. Whatever the record
//! holds, the message fits in [`message::MAX_BYTES`].

use core::fmt::{self, Display, Write};
use core::net::Ipv4Addr;

use heapless::Vec;
use serde::{Serialize, Serializer};
use tockade_abi::driver::gallery::{Outcome, Status, state};
use tockade_abi::driver::service::{DayCount, Entry, WORDS, crash, flag, game, kind, scores};
use tockade_abi::manifest::Name;
use tockade_abi::time::{SECONDS_PER_DAY, Time};
use tockade_gallery_wire::command::Verdict;
use tockade_gallery_wire::message::{self, App, Crash, Day, Part, Score, Scores, State, Wear};
use zerocopy::IntoBytes;

use crate::Exhibit;
use crate::mqtt::List;

/// The SDK's high-score table is this byte, then places of three initials and a score.
const TABLE_VERSION: u8 = 1;
const TABLE_PLACES: usize = 5;
const PLACE_BYTES: usize = 7;

#[derive(Clone, Copy)]
pub enum Text<'a> {
    /// It ends at a zero. Control characters and bytes that are not UTF-8 become U+FFFD, which is
    /// half as long as an escape, so that the four names of a status always fit.
    Padded(&'a [u8]),
    Hex(&'a [u8]),
    Address(Ipv4Addr),
    /// Days since 1970 began.
    Date(u16),
}

impl<'a> From<&'a Name> for Text<'a> {
    fn from(name: &'a Name) -> Self {
        Self::Padded(name.as_bytes())
    }
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Padded(bytes) => {
                let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
                for chunk in text.utf8_chunks() {
                    let invalid = (!chunk.invalid().is_empty()).then_some('\0');
                    for it in chunk.valid().chars().chain(invalid) {
                        out.write_char(if it.is_control() { '\u{FFFD}' } else { it })?;
                    }
                }
                Ok(())
            }
            Self::Hex(bytes) => bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}")),
            Self::Address(address) => address.fmt(out),
            Self::Date(day) => {
                let midnight = Time(u32::from(day).saturating_mul(SECONDS_PER_DAY));
                let [year, month, day, ..] = midnight.calendar();
                write!(out, "{year}-{month:02}-{day:02}")
            }
        }
    }
}

impl Serialize for Text<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub fn write(message: &impl Serialize, room: &mut [u8]) -> Option<usize> {
    serde_json_core::to_slice(message, room).ok()
}

pub fn status(status: &Status, own: Ipv4Addr, key: &[u8; 32], room: &mut [u8]) -> Option<usize> {
    let message = message::Status {
        exhibit: Text::from(&status.identity.exhibit),
        node: Text::from(&status.identity.node),
        firmware: Text::from(&status.identity.firmware),
        address: Text::Address(own),
        state: match status.state {
            state::AWAKE => State::Awake,
            state::ASLEEP => State::Asleep,
            state::IN_SERVICE => State::InService,
            state::LOADING => State::Loading,
            _ => State::OutOfOrder,
        },
        app: (status.app.as_bytes()[0] != 0).then_some(Text::from(&status.app)),
        visitor_playing: status.visitor_playing != 0,
        time: Some(status.time).filter(|&time| time != 0),
        uptime_s: status.uptime_s,
        volume_percent: status.volume_percent,
        brightness_percent: status.brightness_percent,
        key: (*key != [0; 32]).then_some(Text::Hex(key)),
        ticket: Text::Hex(&status.ticket),
    };
    write(&message, room)
}

/// The list ends at the first fault that does not fit.
pub fn faults(exhibit: &dyn Exhibit, room: &mut [u8]) -> Option<usize> {
    // Each fault is followed by a comma, and the closing bracket replaces the last of those.
    let mut len = 1;
    for fault in (0..).map_while(|nth| exhibit.fault(nth).ok()) {
        let (device, problem) = (Text::from(&fault.device), Text::Padded(&fault.problem));
        let rest = room.get_mut(len..message::MAX_BYTES - 1).unwrap_or_default();
        let Some(added) = write(&message::Fault { device, problem }, rest) else { break };
        len += added + 1;
        room[len - 1] = b',';
    }
    let len = len.max(2);
    (room[0], room[len - 1]) = (b'[', b']');
    Some(len)
}

pub fn outcome(outcome: &Outcome, room: &mut [u8]) -> Option<usize> {
    let (command, ticket) = (Text::Hex(&outcome.command), Text::Hex(&outcome.ticket));
    let &verdict = Verdict::ALL.get(outcome.verdict as usize)?;
    write(&message::Outcome { command, verdict, ticket }, room)
}

/// `None` for an entry that has no message of its own.
pub fn list_of(entry: &Entry) -> Option<List> {
    match entry.kind {
        // An app or a device that came and went, and did nothing; or no days.
        _ if entry.flags & flag::PRESENT == 0 && entry.words == [0; WORDS] => None,
        kind::GAME => Some(List::Apps),
        kind::SCORES => score_rows(entry).next().map(|_| List::Scores),
        kind::DAYS => Some(List::Days),
        kind::BUTTON | kind::SERVO | kind::COIN => Some(List::Wear),
        kind::CRASH => Some(List::Crashes),
        _ => None,
    }
}

pub fn item(entry: &Entry, room: &mut [u8]) -> Option<usize> {
    match list_of(entry)? {
        List::Apps => write(&app(entry), room),
        List::Scores => {
            let rows: Vec<_, TABLE_PLACES> = score_rows(entry).collect();
            write(&Scores { game: Text::from(&entry.name), rows: rows.as_slice() }, room)
        }
        List::Days => {
            let counts = entry.words.into_iter().filter_map(DayCount::from_word);
            let days = counts.map(|it| Day { date: Text::Date(it.day), plays: it.plays.into() });
            write(&days.collect::<Vec<_, WORDS>>().as_slice(), room)
        }
        List::Wear => write(&wear(entry), room),
        List::Crashes => write(&crash(entry), room),
    }
}

fn app(Entry { name, flags, words, .. }: &Entry) -> App<Text<'_>> {
    App {
        name: name.into(),
        plays: words[game::PLAYS],
        abandoned: words[game::ABANDONED],
        crashes: words[game::CRASHES],
        game: flags & flag::NOT_A_GAME == 0,
        installed: flags & flag::PRESENT != 0,
        hidden: words[game::HIDDEN] != 0,
        set_aside: flags & flag::SET_ASIDE != 0,
    }
}

/// There are none if the game keeps something else under the table's key.
fn score_rows(entry: &Entry) -> impl Iterator<Item = Score<Text<'_>>> {
    let is_whole = entry.words[scores::BYTES] as usize == 1 + TABLE_PLACES * PLACE_BYTES;
    let value = entry.words[scores::VALUE..].as_bytes();
    let places = value.strip_prefix(&[TABLE_VERSION]).filter(|_| is_whole).unwrap_or_default();
    places.as_chunks::<PLACE_BYTES>().0.iter().filter_map(|place| {
        let (initials, &score) = place.split_last_chunk()?;
        let score = u32::from_le_bytes(score);
        (score > 0).then_some(Score { initials: Text::Padded(initials), score })
    })
}

fn wear(entry: &Entry) -> Wear<Text<'_>> {
    Wear {
        name: Text::from(&entry.name),
        kind: match entry.kind {
            kind::BUTTON => Part::Button,
            kind::SERVO => Part::Servo,
            _ => Part::Coin,
        },
        count: entry.words[0],
        installed: entry.flags & flag::PRESENT != 0,
    }
}

fn crash(Entry { name, words, .. }: &Entry) -> Crash<Text<'_>> {
    let cause = words[crash::CAUSE];
    let is_of_app = !matches!(cause, crash::KERNEL_PANIC | crash::WATCHDOG);
    let detail = |word: usize, flag| (words[crash::DETAILS] & flag != 0).then_some(words[word]);
    let if_known = |word: usize| Some(words[word]).filter(|&value| value != 0);
    Crash {
        number: words[crash::NUMBER],
        app: is_of_app.then_some(name.into()),
        cause: Text::Padded(crash::CAUSES.get(cause as usize).unwrap_or(&"unknown").as_bytes()),
        times: words[crash::TIMES],
        boot: words[crash::BOOT],
        uptime_s: is_of_app.then_some(words[crash::UPTIME_S]),
        time: if_known(crash::TIME),
        pc: detail(crash::PC, crash::HAS_PC),
        address: detail(crash::ADDRESS, crash::HAS_ADDRESS),
        build: if_known(crash::BUILD),
    }
}
