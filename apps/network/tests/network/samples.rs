//! The exhibit of the examples in `docs/gallery-messages.md`.

use tockade_abi::driver::gallery::{Fault, Outcome, Settings, Status, state};
use tockade_abi::driver::service::{DayCount, Entry, crash, flag, kind, scores};
use tockade_abi::manifest::{Identity, Name};
use tockade_gallery_wire::command::Verdict;
use zerocopy::{FromZeros, IntoBytes};

use crate::stand_ins::Kernel;

pub const BOARD: &str = "2f0041000d51353036383532";
const KEY: &str = "3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29";
/// 1 May 2027, and 10:00 on that day.
pub const TODAY: u16 = 20_939;
const NOW: u32 = 1_809_165_600;

fn bytes<const N: usize>(digits: &str) -> [u8; N] {
    hex::decode(digits).unwrap().try_into().unwrap()
}

pub fn settings(broker_port: u16) -> Settings {
    let (broker, key) = (Name::new("10.0.2.2"), bytes(KEY));
    Settings { broker, broker_port, key, ..Settings::new_zeroed() }
}

pub fn furnish(kernel: &mut Kernel) {
    let [exhibit, node, firmware] = ["Arcade", "main", "0.1.0, build 0x5d41402a"].map(Name::new);
    kernel.status = Status {
        identity: Identity { exhibit, node, firmware },
        app: Name::new("smacman"),
        board: bytes(BOARD),
        ticket: bytes("9c1185a5c5e9fc54612808977ee8f548"),
        time: NOW,
        uptime_s: 7200,
        state: state::AWAKE,
        visitor_playing: 1,
        volume_percent: 80,
        brightness_percent: 100,
    };
    kernel.faults = vec![fault(b"start", b"it is stuck")];
    let details = crash::HAS_PC | crash::HAS_ADDRESS;
    let crash = [3, 41, 5400, 2, details, 0x0804_8F2A, 4, 0xAA66_3D58, 1, NOW - 1800];
    kernel.entries = [
        (0, entry(kind::BOARD, "", &[864_000, 9, 38, 0, 2, 0, 0, 1])),
        (1, entry(kind::SETTINGS, "", &[20])),
        (5, Entry { flags: 0, ..entry(kind::CRASH, "smacman", &crash) }),
        (18, entry(kind::GAME, "smacman", &[1520, 212, 3, 863_000])),
        (19, entry(kind::BUTTON, "start", &[48_211])),
        (114, score_table("smacman", &[(*b"ADA", 9100), (*b"BOB", 7250)])),
        (192, entry(kind::EXHIBIT, "Arcade", &[])),
        (195, days(&[(TODAY - 1, 131), (TODAY, 17)])),
    ]
    .into();
}

pub fn entry(kind: u16, name: &str, words: &[u32]) -> Entry {
    let mut entry = Entry { kind, flags: flag::PRESENT, name: Name::new(name), words: [0; _] };
    entry.words[..words.len()].copy_from_slice(words);
    entry
}

pub fn days(counts: &[(u16, u16)]) -> Entry {
    let words = counts.iter().map(|&(day, plays)| DayCount { day, plays }.to_word());
    Entry { flags: 0, ..entry(kind::DAYS, "", &Vec::from_iter(words)) }
}

pub fn score_table(game: &str, rows: &[([u8; 3], u32)]) -> Entry {
    let places = rows.iter().flat_map(|(name, score)| [&name[..], &score.to_le_bytes()].concat());
    let value: Vec<u8> = [1].into_iter().chain(places).collect();
    let mut entry = entry(kind::SCORES, game, &[36]);
    fill(entry.words[scores::VALUE..].as_mut_bytes(), &value);
    entry
}

pub fn fault(device: &[u8], problem: &[u8]) -> Fault {
    let mut fault = Fault { device: name(device), problem: [0; _] };
    fill(&mut fault.problem, problem);
    fault
}

/// It need not be UTF-8.
pub fn name(bytes: &[u8]) -> Name {
    let mut name = Name::new_zeroed();
    fill(name.as_mut_bytes(), bytes);
    name
}

pub fn outcome(verdict: Verdict) -> Outcome {
    let ticket = bytes("0b9c2625dc21ef05f6ad4ddf47c5f203");
    Outcome { command: bytes("e5564300c360ac72"), ticket, verdict: verdict as u32 }
}

fn fill(field: &mut [u8], bytes: &[u8]) {
    field.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
}
