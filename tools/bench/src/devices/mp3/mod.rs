//! A YX5300 or a DFPlayer Mini. It shares no code with the capsule that it judges.

mod commands;
mod deck;
mod frame;
#[cfg(test)]
mod tests;
mod verbs;

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value as Json, json};
use tockade_abi::settings::{self, Mp3Module};
use tockade_config::Pin;

use self::commands::{READY, RESET, SELECT_SOURCE, WAKE};
use self::frame::{Flaw, Frame};
pub use self::verbs::VERBS;
use super::serial::SerialPort;
use crate::emulator::Signal;
use crate::model::{Channel, Description, Model, NO_FAULT, Playback, Playing, Wires};

pub use deck::Deck;

const BAUD: u32 = 9600;
const WRONG_BAUD: u32 = 19_200;
const LOUDEST: u8 = 30;

/// From a cause to the first byte about it. Real modules take 11 to 60 ms.
const REACTION: Duration = Duration::from_millis(20);
/// From a reset command. A cold start takes longer.
const WARM_START: Duration = Duration::from_millis(800);
/// After it has started, and after a source is selected.
const SETTLING: Duration = Duration::from_millis(200);
/// The least silence between two commands.
const GAP: Duration = Duration::from_millis(10);
/// A GD3200B or an MH2024K needs this much silence, and takes this long to answer.
const SLOW_GAP: Duration = Duration::from_millis(350);
const SLOW_REACTION: Duration = Duration::from_millis(300);
/// With `zero-files`, queries give 0 until it has obeyed this many other commands.
const PRIMING_COMMANDS: u32 = 2;
const SECOND_END_AFTER: Duration = Duration::from_millis(30);
const RESETS_EVERY: Duration = Duration::from_secs(10);
/// Only injected bytes make a longer queue, and they drown what the module says.
const LONGEST_BACKLOG_BYTES: usize = 100;

const CARD_IN: u8 = 0x3A;
const CARD_OUT: u8 = 0x3B;
const TRACK_ENDED: u8 = 0x3D;
const ERROR: u8 = 0x40;
const ACK: u8 = 0x41;
const MEDIA_CARD: u16 = 2;

const FAULTS: [(&str, Fault); 12] = [
    (NO_FAULT, Fault::None),
    ("double-end", Fault::DoubleEnd),
    ("no-card", Fault::NoCard),
    ("dead", Fault::Dead),
    ("no-acks", Fault::NoAcks),
    ("no-ready", Fault::NoReady),
    ("resets", Fault::Resets),
    ("browned-out", Fault::BrownedOut),
    ("wrong-baud", Fault::WrongBaud),
    ("slow", Fault::Slow),
    ("never-answers", Fault::NeverAnswers),
    ("zero-files", Fault::ZeroFiles),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fault {
    None,
    DoubleEnd,
    NoCard,
    Dead,
    NoAcks,
    NoReady,
    Resets,
    BrownedOut,
    WrongBaud,
    Slow,
    NeverAnswers,
    ZeroFiles,
}

impl Fault {
    /// Whether it begins and ends with a change of module.
    fn swaps_module(self) -> bool {
        matches!(self, Self::Dead | Self::WrongBaud | Self::ZeroFiles) || self.is_slow()
    }

    /// The clones that never answer are of the slow family too.
    fn is_slow(self) -> bool {
        matches!(self, Self::Slow | Self::NeverAnswers)
    }
}

/// The value is the code in the module's error message.
#[derive(Clone, Copy)]
enum Refusal {
    Busy = 1,
    Asleep = 2,
    BadFrame = 3,
    BadSum = 4,
    NoSuchIndex = 5,
    NotFound = 6,
    NotPlaying = 7,
}

pub struct Mp3 {
    port: SerialPort,
    settings: settings::Mp3,
    deck: Deck,
    powered: bool,
    fault: Fault,
    now: Duration,
    /// It is deaf until then.
    starts_at: Option<Duration>,
    resets_at: Option<Duration>,
    busy_until: Duration,
    /// It restarted unasked or went unheard, so the chip cannot know that it is not ready.
    surprised: bool,
    asleep: bool,
    muted: bool,
    volume: u8,
    equaliser: u8,
    /// The commands other than queries that it has obeyed since it started.
    commands_obeyed: u32,
    frame: Vec<u8>,
    frame_began: Duration,
    last_command: Option<Duration>,
    /// What the trace last said.
    heard: Playback,
    /// How often each track has been started.
    played: BTreeMap<String, u32>,
}

impl Mp3 {
    pub fn new(tx: Pin, rx: Pin, settings: settings::Mp3, deck: Deck) -> Self {
        Self {
            port: SerialPort::new(tx, rx, BAUD),
            settings,
            deck,
            powered: false,
            fault: Fault::None,
            now: Duration::ZERO,
            starts_at: None,
            resets_at: None,
            busy_until: Duration::ZERO,
            surprised: false,
            asleep: false,
            muted: false,
            volume: LOUDEST,
            equaliser: 0,
            commands_obeyed: 0,
            frame: Vec::new(),
            frame_began: Duration::ZERO,
            last_command: None,
            heard: Playback { track: None, volume: LOUDEST, missing: Vec::new() },
            played: BTreeMap::new(),
        }
    }

    fn is_alive(&self) -> bool {
        self.powered && self.fault != Fault::Dead
    }

    fn is_primed(&self) -> bool {
        self.commands_obeyed >= PRIMING_COMMANDS
    }

    fn cold_start(&mut self, wires: &mut Wires) {
        self.port.cut(wires);
        self.frame.clear();
        // The two ends of the range that is reported.
        self.restart(Duration::from_millis(match self.settings.module {
            Mp3Module::Yx5300 => 1500,
            Mp3Module::DfPlayer => 3000,
        }));
    }

    fn restart(&mut self, takes: Duration) {
        self.deck.stop();
        self.starts_at = self.is_alive().then_some(self.now + takes);
        (self.asleep, self.muted, self.volume, self.equaliser) = (false, false, LOUDEST, 0);
        self.commands_obeyed = 0;
    }

    fn hear(&mut self, byte: u8, wires: &mut Wires) {
        if self.frame.is_empty() {
            self.frame_began = self.now.saturating_sub(self.port.byte_time());
        }
        self.frame.push(byte);
        let Some(outcome) = frame::decode(&self.frame) else { return };
        let was_begun = std::mem::take(&mut self.frame).len() > 1;
        match outcome {
            Ok(frame) => {
                self.port.trace(self.now, wires);
                self.take(frame, wires);
            }
            // It may have come back to life in the middle of a frame.
            Err(_) if !self.is_alive() || self.starts_at.is_some() => {}
            Err(Flaw::Sum) => {
                self.complain("a frame from the chip has a bad sum".into(), wires);
                self.say(ERROR, Refusal::BadSum as u16, wires);
            }
            Err(Flaw::Shape) => {
                self.complain("the chip sent bytes that make no frame".into(), wires);
                if was_begun {
                    self.say(ERROR, Refusal::BadFrame as u16, wires);
                }
            }
        }
    }

    fn take(&mut self, frame: Frame, wires: &mut Wires) {
        let last = self.last_command.replace(self.now);
        let came_within = |gap| last.is_some_and(|last| self.frame_began < last + gap);
        if came_within(GAP) {
            let message = format!("a command came under {GAP:?} after the last, and was lost");
            return self.complain(message, wires);
        }
        // The chip can only tell a slow clone by hurrying it, so that draws no complaint.
        if !self.is_alive() || self.fault.is_slow() && came_within(SLOW_GAP) {
            return;
        }
        let is_busy = self.starts_at.is_some() || self.now < self.busy_until;
        if is_busy && commands::starts_sound(frame.code) && !self.surprised {
            self.complain("it was told to play before it was ready".into(), wires);
        }
        if self.starts_at.is_some() {
            return;
        }
        let outcome = match frame.code {
            RESET => self.obey(frame, wires),
            _ if is_busy => Err(Refusal::Busy),
            SELECT_SOURCE | WAKE => self.obey(frame, wires),
            _ if self.asleep => Err(Refusal::Asleep),
            _ => self.obey(frame, wires),
        };
        self.surprised &= is_busy;
        let acks = self.fault != Fault::NoAcks || commands::is_query(frame.code);
        if frame.wants_ack && acks && !matches!(outcome, Err(Refusal::Busy | Refusal::Asleep)) {
            self.say(ACK, 0, wires);
        }
        match outcome {
            Ok(None) => self.commands_obeyed += u32::from(frame.code != RESET),
            Ok(Some(_)) if self.fault == Fault::ZeroFiles && !self.is_primed() => {
                self.say(frame.code, 0, wires);
            }
            Ok(Some(answer)) => self.say(frame.code, answer, wires),
            Err(refusal) => self.say(ERROR, refusal as u16, wires),
        }
    }

    /// Does all that falls due up to `now`.
    fn catch_up(&mut self, now: Duration, wires: &mut Wires) {
        while let Some(at) =
            [self.starts_at, self.resets_at, self.deck.due()].into_iter().flatten().min()
            && at <= now
        {
            self.now = at;
            if self.starts_at.take_if(|due| *due == at).is_some() {
                self.busy_until = at + SETTLING;
                match self.fault {
                    Fault::NoReady => self.say(ERROR, Refusal::BadFrame as u16, wires),
                    _ => self.say(READY, self.media(), wires),
                }
            } else if self.resets_at == Some(at) {
                (self.resets_at, self.surprised) = (Some(at + RESETS_EVERY), true);
                self.restart(WARM_START);
            } else if let Some(index) = self.deck.step(at) {
                self.say(TRACK_ENDED, index, wires);
                if self.fault == Fault::DoubleEnd {
                    self.say_after(REACTION + SECOND_END_AFTER, TRACK_ENDED, index, wires);
                }
            }
            self.listen(wires);
        }
        self.now = now;
    }

    /// Traces any change in what the speaker gives.
    fn listen(&mut self, wires: &mut Wires) {
        let (playing, volume) = (self.deck.playing(), if self.muted { 0 } else { self.volume });
        let start = |it: &Playing| (it.folder, it.file, it.since);
        let is_new = playing.map(start) != self.heard.track.as_ref().map(start);
        if is_new && let Some(track) = playing {
            wires.trace(self.now, json!({ "playing": track.number(), "title": track.title }));
            *self.played.entry(track.number()).or_default() += 1;
        } else if is_new {
            wires.trace(self.now, json!({ "playing": null }));
        }
        if volume != self.heard.volume {
            wires.trace(self.now, json!({ "volume": volume }));
        }
        let limit = self.settings.volume;
        if playing.is_some() && volume > limit && (is_new || volume != self.heard.volume) {
            self.complain(
                format!("it plays at volume {volume}, over the exhibit's {limit}"),
                wires,
            );
        }
        (self.heard.track, self.heard.volume) = (playing.cloned(), volume);
    }

    fn media(&self) -> u16 {
        if self.fault == Fault::NoCard { 0 } else { MEDIA_CARD }
    }

    fn say(&mut self, code: u8, value: u16, wires: &mut Wires) {
        let delay = if self.fault.is_slow() { SLOW_REACTION } else { REACTION };
        self.say_after(delay, code, value, wires);
    }

    fn say_after(&mut self, delay: Duration, code: u8, value: u16, wires: &mut Wires) {
        if self.fault == Fault::NeverAnswers {
            return;
        }
        if self.port.backlog(self.now + (delay - REACTION)) > LONGEST_BACKLOG_BYTES {
            self.surprised = true;
        } else {
            self.port.send(self.now, delay, &frame::encode(code, value), wires);
        }
    }

    fn complain(&self, message: String, wires: &mut Wires) {
        wires.complaints.push((self.now, message));
    }
}

impl Description for Mp3 {
    fn channels(&self) -> Vec<Channel> {
        self.port.channels()
    }

    fn can_send(&self) -> bool {
        true
    }

    fn readings(&self) -> Json {
        json!({ "playing": self.heard.track.as_ref().map(Playing::number), "volume": self.heard.volume })
    }

    fn report(&self) -> Json {
        let mut sound = self.readings();
        sound["played"] = json!(self.played);
        if !self.heard.missing.is_empty() {
            sound["missing"] = json!(self.heard.missing);
        }
        json!({ "sound": sound })
    }

    fn playback(&self) -> Option<&Playback> {
        Some(&self.heard)
    }
}

impl Model for Mp3 {
    fn reaction(&self, _now: Duration) -> Option<Duration> {
        Some(REACTION)
    }

    fn power(&mut self, at: Duration, on: bool, wires: &mut Wires) {
        self.catch_up(at, wires);
        (self.powered, self.surprised, self.last_command) = (on, false, None);
        self.cold_start(wires);
        self.listen(wires);
    }

    fn sense(&mut self, at: Duration, signal: &Signal, wires: &mut Wires) {
        match *signal {
            Signal::Uart { pin, byte, baud } if pin == self.port.tx => {
                self.catch_up(at, wires);
                self.port.note(at, byte, wires);
                if self.port.understands(baud) {
                    self.hear(byte, wires);
                    self.listen(wires);
                } else if self.fault != Fault::WrongBaud {
                    self.complain(self.port.wrong_rate(baud), wires);
                }
            }
            // A frame that the chip never finished is nobody's mistake.
            Signal::Reset(_) => (self.frame, self.last_command) = Default::default(),
            _ => {}
        }
    }

    fn wait(&mut self, now: Duration, wires: &mut Wires) {
        self.catch_up(now, wires);
        self.port.wait(now, wires);
    }

    fn faults(&self) -> Vec<&'static str> {
        FAULTS.map(|(name, _)| name).into()
    }

    fn fail(&mut self, at: Duration, fault: usize, wires: &mut Wires) {
        self.catch_up(at, wires);
        let (old, new) = (self.fault, FAULTS[fault].1);
        self.fault = new;
        self.resets_at = (new == Fault::Resets).then_some(at);
        let has_changed = |fault| (old == fault) != (new == fault);
        self.port.baud = if new == Fault::WrongBaud { WRONG_BAUD } else { BAUD };
        if old != new && (old.swaps_module() || new.swaps_module()) || new == Fault::BrownedOut {
            self.surprised = true;
            self.cold_start(wires);
        } else if has_changed(Fault::NoCard) && self.powered && self.starts_at.is_none() {
            self.deck.stop();
            self.say(if new == Fault::NoCard { CARD_OUT } else { CARD_IN }, MEDIA_CARD, wires);
        }
        self.listen(wires);
        self.catch_up(at, wires);
    }

    fn inject(&mut self, at: Duration, bytes: &[u8], wires: &mut Wires) {
        self.port.send(at, Duration::ZERO, bytes, wires);
    }

    fn finish(&mut self, now: Duration, wires: &mut Wires) {
        self.port.trace(now, wires);
    }
}
