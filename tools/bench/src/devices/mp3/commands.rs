//! What each command does.

use std::collections::BTreeSet;

use tockade_abi::settings::Mp3Module::{DfPlayer, Yx5300};

use super::deck::Then;
use super::frame::Frame;
use super::{Fault, LOUDEST, Mp3, Refusal, SETTLING, Wires};
use crate::model::track_number;

pub const SELECT_SOURCE: u8 = 0x09;
pub const WAKE: u8 = 0x0B;
pub const RESET: u8 = 0x0C;
pub const READY: u8 = 0x3F;

const SOURCE_CARD: u8 = 2;
const MOST_MISSING_NAMED: usize = 50;

pub fn is_query(code: u8) -> bool {
    code >= READY
}

pub fn starts_sound(code: u8) -> bool {
    matches!(code, 0x01..=0x03 | 0x08 | 0x0D | 0x0F | 0x11..=0x14 | 0x17 | 0x18 | 0x22 | 0x28)
}

impl Mp3 {
    /// Gives the answer, if the command was a query.
    pub(super) fn obey(&mut self, frame: Frame, wires: &mut Wires) -> Result<Option<u16>, Refusal> {
        let (Frame { code, value, .. }, module) = (frame, self.settings.module);
        let [high, low] = value.to_be_bytes();
        if is_query(code) {
            return self.answer(code, low, wires).map(Some);
        }
        if starts_sound(code) && self.fault == Fault::NoCard {
            return Err(Refusal::Busy);
        }
        match (code, module) {
            (0x01, _) => self.play(self.deck.beside(1), Then::Stop)?,
            (0x02, _) => self.play(self.deck.beside(-1), Then::Stop)?,
            (0x03, _) => self.play(Some(value), Then::Stop)?,
            (0x04, _) => self.volume = LOUDEST.min(self.volume + 1),
            (0x05, _) => self.volume = self.volume.saturating_sub(1),
            (0x06, _) => self.set_volume(value, wires),
            (0x07, _) => self.equaliser = low,
            (0x08, _) => self.play(Some(value), Then::Repeat)?,
            (SELECT_SOURCE, _) if low == SOURCE_CARD => {
                self.deck.stop();
                (self.asleep, self.busy_until) = (false, self.now + SETTLING);
            }
            (SELECT_SOURCE, _) => self.complain(format!("source {low} is not the card"), wires),
            (0x0A, _) => {
                self.deck.stop();
                self.asleep = true;
            }
            (WAKE, _) => self.asleep = false,
            (RESET, _) => self.restart(super::WARM_START),
            (0x0D, _) => self.deck.resume(self.now),
            (0x0E, _) => self.deck.pause(self.now),
            (0x0F, _) => {
                let outcome =
                    self.play_named(|folder, file| (folder, file) == (high, low), Then::Stop);
                outcome.inspect_err(|_| self.note_missing(track_number(high, low)))?;
            }
            (0x16, _) => self.deck.stop(),
            (0x17, Yx5300) => self.play_named(|folder, _| folder == high, Then::NextInFolder)?,
            (0x17, DfPlayer) => self.play_named(|folder, _| folder == low, Then::NextInFolder)?,
            (0x19, _) => self.deck.follow_with(if low == 0 { Then::Repeat } else { Then::Stop }),
            (0x1A, _) => self.muted = low != 0,
            (0x11, DfPlayer) if low == 0 => self.deck.follow_with(Then::Stop),
            (0x11 | 0x18, DfPlayer) => self.play(Some(1), Then::NextOnCard)?,
            (0x13, DfPlayer) if self.deck.status() != 1 => return Err(Refusal::NotPlaying),
            // These want folders or four-digit names that our cards do not have.
            (0x12..=0x14, DfPlayer) => return Err(Refusal::NotFound),
            (0x22, Yx5300) => {
                self.set_volume(high.into(), wires);
                self.play(Some(low.into()), Then::Stop)?;
            }
            (0x15, DfPlayer) | (0x18 | 0x28, Yx5300) => {}
            _ => return Err(self.unknown(code, wires)),
        }
        Ok(None)
    }

    fn answer(&mut self, code: u8, low: u8, wires: &mut Wires) -> Result<u16, Refusal> {
        Ok(match code {
            READY => self.media(),
            0x42 => self.media() << 8 | u16::from(self.deck.status()),
            0x43 => self.volume.into(),
            0x44 => self.equaliser.into(),
            0x48 | 0x4C | 0x4E | 0x4F if self.fault == Fault::NoCard => return Err(Refusal::Busy),
            0x48 => self.deck.indices(|_, _| true).count() as u16,
            0x4C => self.deck.index(),
            0x4E => match self.deck.indices(|folder, _| folder == low).count() {
                0 => return Err(Refusal::NotFound),
                files => files as u16,
            },
            0x4F => self.deck.folders().collect::<BTreeSet<_>>().len() as u16,
            _ => return Err(self.unknown(code, wires)),
        })
    }

    fn play(&mut self, index: Option<u16>, then: Then) -> Result<(), Refusal> {
        self.deck.cue(self.now, index, then).ok_or(Refusal::NoSuchIndex)
    }

    fn play_named(&mut self, wanted: impl Fn(u8, u8) -> bool, then: Then) -> Result<(), Refusal> {
        let index = self.deck.indices(wanted).next();
        self.play(index, then).or(Err(Refusal::NotFound))
    }

    /// This is no complaint, since a card that lacks a guest's tracks harms nothing.
    fn note_missing(&mut self, track: String) {
        let missing = &mut self.heard.missing;
        if !missing.contains(&track) && missing.len() < MOST_MISSING_NAMED {
            missing.push(track);
        }
    }

    fn set_volume(&mut self, volume: u16, wires: &mut Wires) {
        if volume > LOUDEST.into() {
            self.complain(format!("volume {volume} is over {LOUDEST}"), wires);
        }
        self.volume = volume.min(LOUDEST.into()) as u8;
    }

    fn unknown(&self, code: u8, wires: &mut Wires) -> Refusal {
        self.complain(format!("this module knows no command {code:02X}"), wires);
        Refusal::BadFrame
    }
}
