//! What a board's entries mean. The fields' names are the JSON's keys.

use std::{cmp::Reverse, collections::BTreeMap, fmt};

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use tockade_abi::driver::service::{
    DayCount, Entry, board, coin, crash, flag, game, kind, scores, settings,
};
use tockade_abi::time::SECONDS_PER_DAY;
use tockade_bench::{HighScore, ScoreTables};
use zerocopy::IntoBytes;

#[derive(Default, Serialize)]
pub struct Report {
    /// The chip's unique id, in hex. An older kernel may give none of these four.
    pub board: Option<String>,
    pub exhibit: Option<String>,
    pub node: Option<String>,
    pub firmware: Option<String>,
    pub store: &'static str,
    /// Since boot.
    pub failed_saves: u32,
    pub powered_s: u32,
    pub volume_percent: u32,
    pub brightness_percent: u32,
    pub boots: Vec<Boots>,
    pub apps: Vec<App>,
    /// By local date. A day with no play is left out.
    pub plays_by_day: BTreeMap<String, u32>,
    pub scores: ScoreTables,
    pub buttons: Vec<Button>,
    pub servos: Vec<Servo>,
    pub coins: Vec<Coin>,
    pub stuck_sticks: Vec<String>,
    /// As the service menu gives it. `crashes` has only the latest.
    pub crash_total: u32,
    /// The latest is first.
    pub crashes: Vec<Crash>,
}

#[derive(Serialize)]
pub struct Boots {
    pub cause: &'static str,
    pub count: u32,
}

#[derive(Serialize)]
pub struct App {
    pub name: String,
    pub plays: u32,
    pub abandoned: u32,
    pub crashes: u32,
    pub installed: bool,
    pub hidden: bool,
    pub set_aside: bool,
}

#[derive(Serialize)]
pub struct Button {
    pub name: String,
    pub presses: u32,
    pub installed: bool,
    pub stuck: bool,
}

#[derive(Serialize)]
pub struct Servo {
    pub name: String,
    pub moves: u32,
    pub installed: bool,
}

/// A coin acceptor.
#[derive(Serialize)]
pub struct Coin {
    pub name: String,
    /// All that have been paid for, whether or not they have been played.
    pub credits: u32,
    /// Paid for and not yet played, as of the last save.
    pub owed_pulses: u32,
    pub installed: bool,
}

#[derive(Serialize)]
pub struct Crash {
    pub number: u32,
    /// `None` is the kernel.
    pub app: Option<String>,
    pub cause: &'static str,
    pub times: u32,
    pub boot: u32,
    pub uptime_s: Option<u32>,
    /// In UTC, as in `2027-03-26T09:41:07Z`.
    pub time: Option<String>,
    pub pc: Option<Hex>,
    pub address: Option<Hex>,
    pub stack: Option<&'static str>,
    pub build: Option<Hex>,
    pub source: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Hex(pub u32);

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x}", self.0)
    }
}

impl Serialize for Hex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Report {
    /// Passes over kinds of entry that a later kernel has added.
    pub fn new(entries: &[Entry]) -> Self {
        let mut report = Self::default();
        for entry @ Entry { words, flags, .. } in entries {
            let (name, has) = (entry.name.as_str().to_owned(), |flag: u16| flags & flag != 0);
            let installed = has(flag::PRESENT);
            report.crash_total = report.crash_total.saturating_add(entry.crashes());
            match entry.kind {
                kind::BOARD => report.take_board(entry),
                kind::SETTINGS => {
                    report.volume_percent = 100_u32.saturating_sub(words[settings::QUIETER]);
                    report.brightness_percent = 100_u32.saturating_sub(words[settings::DIMMER]);
                }
                kind::BOARD_ID => {
                    let id = words[..3].as_bytes().iter().map(|byte| format!("{byte:02x}"));
                    report.board = Some(id.collect());
                }
                kind::EXHIBIT => report.exhibit = Some(name),
                kind::NODE => report.node = Some(name),
                kind::FIRMWARE => report.firmware = Some(name),
                kind::DAYS => {
                    // A day comes twice if the clock has been set back to it.
                    for count in words.iter().filter_map(|&word| DayCount::from_word(word)) {
                        let date =
                            format_time(u32::from(count.day).saturating_mul(SECONDS_PER_DAY), "%F");
                        *report.plays_by_day.entry(date).or_default() += u32::from(count.plays);
                    }
                }
                kind::CRASH => report.crashes.push(Crash::new(entry)),
                kind::SCORES => {
                    let value = words[scores::VALUE..].as_bytes();
                    let value = value.get(..words[scores::BYTES] as usize);
                    report
                        .scores
                        .extend(value.and_then(HighScore::decode_table).map(|it| (name, it)));
                }
                // It came and went, and did nothing.
                _ if !installed && words.iter().all(|&word| word == 0) => {}
                kind::GAME => report.apps.push(App {
                    name,
                    plays: words[game::PLAYS],
                    abandoned: words[game::ABANDONED],
                    crashes: words[game::CRASHES],
                    installed,
                    hidden: words[game::HIDDEN] != 0,
                    set_aside: has(flag::SET_ASIDE),
                }),
                kind::BUTTON => {
                    let (presses, stuck) = (words[0], has(flag::STUCK));
                    report.buttons.push(Button { name, presses, installed, stuck });
                }
                kind::SERVO => report.servos.push(Servo { name, moves: words[0], installed }),
                kind::COIN => {
                    let (credits, owed_pulses) = (words[coin::CREDITS], words[coin::OWED_PULSES]);
                    report.coins.push(Coin { name, credits, owed_pulses, installed });
                }
                _ => {}
            }
        }
        report.apps.sort_by_key(|app| (!app.installed, app.name.clone()));
        report.buttons.sort_by_key(|button| (!button.installed, button.name.clone()));
        report.servos.sort_by_key(|servo| (!servo.installed, servo.name.clone()));
        report.crashes.sort_by_key(|crash| Reverse(crash.number));
        report
    }

    fn take_board(&mut self, Entry { words, flags, .. }: &Entry) {
        self.store = match flags & (flag::STORE_FAILED | flag::STORE_IS_NEWER) {
            0 => "ok",
            flag::STORE_FAILED => "failed",
            _ => "newer",
        };
        self.failed_saves = words[board::FAILED_SAVES];
        self.powered_s = words[board::POWERED_S];
        let counts = board::CAUSES.into_iter().zip(&words[board::BOOTS..]);
        self.boots = counts.map(|(cause, &count)| Boots { cause, count }).collect();
        let stuck = (0..8).filter(|axis| flags & (flag::FIRST_STUCK_STICK << axis) != 0);
        let name = |axis: usize| format!("player {} {}", axis / 2 + 1, ["x", "y"][axis % 2]);
        self.stuck_sticks = stuck.map(name).collect();
    }
}

fn format_time(seconds: u32, format: &str) -> String {
    Timestamp::from_second(seconds.into()).expect("it is in range").strftime(format).to_string()
}

impl Crash {
    fn new(Entry { name, words, .. }: &Entry) -> Self {
        let cause = words[crash::CAUSE];
        let is_app = !matches!(cause, crash::KERNEL_PANIC | crash::WATCHDOG);
        let has = |flag: u32| words[crash::DETAILS] & flag != 0;
        let stack = match (has(crash::STACK_OVERFLOWED), has(crash::STACK_OUTSIDE_RAM)) {
            (true, _) => "overflowed",
            (_, true) => "outside its RAM",
            _ => "ok",
        };
        Self {
            number: words[crash::NUMBER],
            app: is_app.then(|| name.as_str().into()),
            cause: crash::CAUSES.get(cause as usize).unwrap_or(&"unknown to this tockade"),
            times: words[crash::TIMES],
            boot: words[crash::BOOT],
            uptime_s: is_app.then_some(words[crash::UPTIME_S]),
            time: (words[crash::TIME] != 0).then(|| format_time(words[crash::TIME], "%FT%TZ")),
            pc: has(crash::HAS_PC).then_some(Hex(words[crash::PC])),
            address: has(crash::HAS_ADDRESS).then_some(Hex(words[crash::ADDRESS])),
            stack: is_app.then_some(stack),
            build: (cause != crash::WATCHDOG).then_some(Hex(words[crash::BUILD])),
            source: None,
        }
    }
}
