//! A board with a sound module, which fails the test if it is hurried or played too loud.

use tockade_abi::driver::sound;
use tockade_abi::settings::{self, Mp3Module};
use tockade_abi::{Driver, Reply};
use tockade_capsules_extra::mp3::Mp3;
use tockade_harness::{App, Clock, Harness, Setup, fake};

pub const LIMIT: u8 = 20;
pub const MUSIC: u32 = 0x0201;
pub const OTHER_MUSIC: u32 = 0x0202;
/// Its bytes are the frame's own start and end, as far as a track's can be.
pub const EFFECT: u32 = 0x01EF;
pub const OTHER_EFFECT: u32 = 0x017E;
pub const MISSING: u32 = 0x6301;

pub const MUSIC_MS: u64 = 3000;
pub const EFFECT_MS: u64 = 500;
pub const BOOT_MS: u64 = 800;

pub fn report(code: u8, value: u16) -> [u8; 10] {
    let [high, low] = value.to_be_bytes();
    let sum = 0x1_0000 - (0xFF + 0x06 + u32::from(code) + u32::from(high) + u32::from(low));
    [0x7E, 0xFF, 0x06, code, 0, high, low, (sum >> 8) as u8, sum as u8, 0xEF]
}

pub struct Rig {
    pub harness: Harness,
    pub game: App,
    pub port: fake::Serial,
    frame_bytes: usize,
    /// Every frame from the chip and every track begun, each with its millisecond.
    pub frames: Vec<(u64, Vec<u8>)>,
    pub plays: Vec<(u64, u32)>,
    frames_taken: usize,

    pub is_dead: bool,
    pub has_card: bool,
    pub has_every_track: bool,
    pub announces: bool,
    pub is_mute: bool,
    /// It drops a command that follows another by less than this.
    pub least_gap_ms: u64,
    pub answer_ms: u64,
    /// Queries give 0 until it has had this many volume or play commands.
    pub priming_commands: u32,
    commands_obeyed: u32,
    pub repeats: bool,
    /// How long after each track it says that it has ended.
    pub end_reports_ms: &'static [u64],
    pub garbles_next: bool,
    pub volume: u8,
    pub booted_at: u64,
    selected_at: u64,
    /// The track, and when it ends.
    playing: Option<(u32, u64)>,
    outbox: Vec<(u64, [u8; 10])>,
}

impl Rig {
    pub fn cold(module: Mp3Module) -> Self {
        Self::with_apps(module, &["game"])
    }

    pub fn with_apps(module: Mp3Module, apps: &[&str]) -> Self {
        let clock = Clock::default();
        let port = fake::Serial::new(&clock, 256);
        let mp3 = Mp3::new(port.clone(), settings::Mp3 { volume: LIMIT, module });
        let harness = Setup::new(&clock).capsule(mp3).apps(apps).boot();
        Self {
            game: harness.app("game"),
            harness,
            port,
            frame_bytes: if module == Mp3Module::Yx5300 { 8 } else { 10 },
            frames: Vec::new(),
            plays: Vec::new(),
            frames_taken: 0,
            is_dead: false,
            has_card: true,
            has_every_track: false,
            announces: true,
            is_mute: false,
            least_gap_ms: 0,
            answer_ms: 25,
            priming_commands: 0,
            commands_obeyed: 0,
            repeats: false,
            end_reports_ms: &[0],
            garbles_next: false,
            volume: 30,
            booted_at: 0,
            selected_at: 0,
            playing: None,
            outbox: Vec::new(),
        }
    }

    pub fn ready() -> Self {
        let mut rig = Self::cold(Mp3Module::DfPlayer);
        rig.run(1500);
        rig
    }

    pub fn with_music() -> Self {
        let mut rig = Self::ready();
        rig.call(sound::PLAY_MUSIC, MUSIC, 0);
        rig.run(500);
        assert_eq!(rig.playing(), Some(MUSIC));
        rig
    }

    #[track_caller]
    pub fn call(&self, number: u32, first: u32, second: u32) {
        assert_eq!(self.game.command(Driver::Sound, number, first, second), Ok(Reply::Done));
    }

    pub fn now(&self) -> u64 {
        self.harness.now().0 / 1000
    }

    pub fn playing(&self) -> Option<u32> {
        self.playing.map(|(track, _)| track)
    }

    pub fn tracks(&self) -> Vec<u32> {
        self.plays.iter().map(|&(_, track)| track).collect()
    }

    /// The code of each frame from the chip since the last call.
    pub fn take_codes(&mut self) -> Vec<u8> {
        let codes = self.frames[self.frames_taken..].iter().map(|(_, frame)| frame[3]).collect();
        self.frames_taken = self.frames.len();
        codes
    }

    pub fn tally(&self, what: &str) -> u32 {
        self.harness.context(|context| {
            context.shared.counters().find(|(name, _)| *name == what).map_or(0, |(_, count)| count)
        })
    }

    pub fn say(&mut self, after_ms: u64, code: u8, value: u16) {
        self.outbox.push((self.now() + after_ms, report(code, value)));
    }

    pub fn reboot(&mut self) {
        (self.volume, self.playing, self.booted_at) = (30, None, self.now() + BOOT_MS);
        self.commands_obeyed = 0;
        self.outbox.clear();
        if self.announces {
            self.say(BOOT_MS, 0x3F, 2 * u16::from(self.has_card));
        }
    }

    pub fn set_card(&mut self, has_card: bool) {
        (self.has_card, self.playing) = (has_card, None);
        if self.announces {
            self.say(0, if has_card { 0x3A } else { 0x3B }, 2);
        }
    }

    pub fn run(&mut self, millis: u64) {
        let end = self.now() + millis;
        let mut frame = Vec::new();
        while self.now() < end || !frame.is_empty() {
            self.harness.advance(1);
            let now = self.now();
            frame.extend(self.port.take_output());
            if frame.len() >= self.frame_bytes {
                let previous = self.frames.last().map(|&(when, _)| when);
                assert!(previous.is_none_or(|when| now - when >= 30), "hurried at {now} ms");
                self.frames.push((now, frame.clone()));
                let is_dropped = previous.is_some_and(|when| now - 11 - when < self.least_gap_ms);
                if !self.is_dead && now >= self.booted_at && !is_dropped {
                    self.obey(frame[3], u16::from_be_bytes([frame[5], frame[6]]));
                }
                frame.clear();
            }
            if self.playing.take_if(|(_, end)| *end <= now && !self.repeats).is_some() {
                self.end_reports_ms.iter().for_each(|&delay| self.say(delay, 0x3D, 1));
            }
            for (_, report) in self.outbox.extract_if(.., |(when, _)| *when <= now) {
                self.port.type_in(if self.is_dead || self.is_mute { &[][..] } else { &report });
            }
        }
    }

    fn answer(&mut self, code: u8, value: u16) {
        let is_primed = self.commands_obeyed >= self.priming_commands;
        self.say(self.answer_ms, code, if is_primed { value } else { 0 });
    }

    fn obey(&mut self, code: u8, value: u16) {
        self.commands_obeyed += u32::from(matches!(code, 0x06 | 0x0F));
        match code {
            _ if std::mem::take(&mut self.garbles_next) => self.say(12, 0x40, 4),
            0x0C => self.reboot(),
            _ if self.now() < self.booted_at.max(self.selected_at) + 200 => self.say(25, 0x40, 1),
            0x09 if value == 2 => self.selected_at = self.now(),
            0x06 => self.volume = value as u8,
            0x16 => self.playing = None,
            0x19 => self.repeats = value == 0,
            0x0F | 0x42 | 0x48 if !self.has_card => self.say(25, 0x40, 1),
            0x0F if u32::from(value) == MISSING && !self.has_every_track => self.say(25, 0x40, 6),
            0x0F => {
                assert!(self.volume <= LIMIT, "too loud at {} ms", self.now());
                let length = if value >> 8 == 1 { EFFECT_MS } else { MUSIC_MS };
                (self.playing, self.repeats) = (Some((value.into(), self.now() + length)), false);
                self.plays.push((self.now(), value.into()));
            }
            0x42 => self.answer(code, 0x200 | u16::from(self.playing.is_some())),
            0x43 => self.answer(code, self.volume.into()),
            0x48 => self.answer(code, 30),
            _ => panic!("unknown command {code:02X}"),
        }
    }
}
