//! Starts the module, keeps it playing what the app has asked for, and watches its health.

use core::mem;

use tockade_exhibit::Context;
use tockade_kernel::{Instant, Micros};

use super::desired::{Cue, DesiredState};
use super::frame::{Order, Report};
use crate::health::{Health, Trouble};

/// The longest frame plus 20 ms of silence. Commands sent faster are lost, or reset the module.
const PACE: Micros = Micros::from_millis(31);
/// The slowest modules take three seconds to start.
const LONGEST_BOOT: Micros = Micros::from_millis(3500);
const SETTLING: Micros = Micros::from_millis(200);
/// Until a track has had this long to start, the module's reports may be about the previous track.
const START_LAG: Micros = Micros::from_millis(350);
const QUESTION_PERIOD: Micros = Micros::from_millis(1000);
const MAX_UNANSWERED: u8 = 3;
/// A module that loses its supply can garble a byte as it goes.
const MAX_GLITCHES: u32 = 1;

const NO_CARD: Trouble = Trouble("no card");
const SILENT: Trouble = Trouble("not answering");
const GARBLED: Trouble = Trouble("its bytes arrive garbled; check that its baud rate is 9600");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Off,
    /// The module is starting. Some clones never report that they have finished.
    Booting,
    /// The card is to be selected.
    Settling,
    /// The card's files are to be counted, which shows that both a module and a card are there.
    Probing,
    Ready(Deck),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Deck {
    Silent,
    /// The module may be playing a track that is no longer wanted.
    Unknown,
    Playing(Cue),
}

pub struct Player {
    unanswered: u8,
    told_of_missing: bool,
    told_of_restart: bool,
    volume: Option<u8>,
    stage: Stage,
    last_order: Option<Order>,
    /// The garbled bytes received since the module's last valid message.
    garbled_bytes: u32,
    health: Health,
    /// When to move on from this stage, or to ask the next question.
    due: Instant,
    quiet_until: Instant,
    /// When the last track that was asked for has had time to start.
    started_by: Instant,
}

impl Player {
    pub fn new() -> Self {
        Self {
            unanswered: 0,
            told_of_missing: false,
            told_of_restart: false,
            volume: None,
            stage: Stage::Off,
            last_order: None,
            garbled_bytes: 0,
            health: Health::new("mp3"),
            due: Instant(0),
            quiet_until: Instant(0),
            started_by: Instant(0),
        }
    }

    pub fn note_garbled(&mut self, bytes: u32) {
        self.garbled_bytes = self.garbled_bytes.saturating_add(bytes);
    }

    /// Makes the current track stop or start again, even if the same track is still wanted.
    pub fn invalidate_track(&mut self) {
        if let Stage::Ready(deck @ Deck::Playing(_)) = &mut self.stage {
            *deck = Deck::Unknown;
        }
    }

    pub fn hear(&mut self, report: Report, desired: &mut DesiredState, context: &mut Context) {
        use {Report::*, Stage::*};

        let now = context.now();
        let was_asked = matches!(self.last_order, Some(Order::AskStatus));
        self.garbled_bytes = 0;
        if matches!(self.stage, Ready(_)) {
            self.unanswered = 0;
        }
        match (self.stage, report) {
            (Booting, Booted | CardIn) => self.enter(Settling, now + SETTLING),
            (Settling | Probing, Booted | CardIn) => self.due = now + SETTLING,
            (Probing, FileCount(1..)) => {
                self.health.set(None, context);
                self.volume = None;
                self.enter(Ready(Deck::Unknown), now + QUESTION_PERIOD);
            }
            (Probing, Unable) if !matches!(self.last_order, Some(Order::AskFileCount)) => {}
            (Probing, FileCount(0) | Unable | NotFound) | (Probing | Ready(_), CardOut) => {
                self.health.set(Some(NO_CARD), context);
                self.told_of_missing = false;
                self.enter(Settling, now + QUESTION_PERIOD);
            }
            (Ready(_), Booted) => {
                context.shared.count("mp3 restarts", 1);
                if !mem::replace(&mut self.told_of_restart, true) {
                    context.shared.announce("mp3", "restarted by itself; check its power");
                }
                self.enter(Settling, now + SETTLING);
            }
            (Ready(_), CardIn | Unable) => self.enter(Settling, now + SETTLING),
            (Ready(_), Asleep) => self.enter(Off, now),
            (Ready(_), Garbled) if !was_asked => {
                (self.stage, self.last_order, self.volume) = (Ready(Deck::Unknown), None, None);
            }

            // Some clones report an end twice, so an early report only prompts a status query.
            (Ready(Deck::Playing(_)), Ended) if now < self.started_by => {
                self.due = self.started_by;
            }
            (Ready(Deck::Playing(cue)), Ended | Status { is_playing: false })
                if matches!(report, Ended) || was_asked =>
            {
                if let Cue::Effect(_) = cue {
                    desired.drop_effect();
                }
                self.stage = Ready(Deck::Silent);
            }
            (Ready(Deck::Silent), Status { is_playing: true }) if was_asked => {
                self.stage = Ready(Deck::Unknown);
            }
            (Ready(Deck::Playing(cue)), NotFound) => {
                context.shared.count("mp3 tracks missing", 1);
                if !mem::replace(&mut self.told_of_missing, true) {
                    context.shared.announce("mp3", "a track is not on the card");
                }
                desired.note_missing(cue, now);
                self.stage = Ready(Deck::Unknown);
            }
            _ => {}
        }
    }

    /// The order to send now, if any, and when there may next be one.
    pub fn next_order(
        &mut self,
        desired: &mut DesiredState,
        context: &mut Context,
    ) -> (Option<Order>, Instant) {
        let now = context.now();
        if !matches!(self.stage, Stage::Ready(_)) {
            // Drop the effect, since a late effect is worse than none.
            desired.drop_effect();
        }
        if now < self.quiet_until {
            return (None, self.quiet_until);
        }
        let (wanted, changes_at) = desired.cue(now);
        let order =
            self.serve(wanted, desired.volume(), now).or_else(|| self.routine(now, context));
        if order.is_none() {
            return (None, self.due.min(changes_at));
        }
        (self.last_order, self.quiet_until) = (order, now + PACE);
        (order, self.quiet_until)
    }

    /// The next command that brings the module towards the wanted track and volume.
    fn serve(&mut self, wanted: Option<Cue>, volume: u8, now: Instant) -> Option<Order> {
        let Stage::Ready(deck) = &mut self.stage else { return None };
        let set_volume = Order::SetVolume(volume);
        let new_volume = (self.volume != Some(volume)).then_some(set_volume);
        let was_just_set = matches!(self.last_order, Some(Order::SetVolume(it)) if it == volume)
            && now <= self.quiet_until + PACE;
        let order = match (*deck, wanted) {
            (Deck::Silent, None) => new_volume?,
            (_, None) => {
                *deck = Deck::Silent;
                Order::Stop
            }
            (Deck::Playing(cue), Some(wanted)) if cue == wanted => new_volume?,
            // A module that has browned out is back at full volume, and may not have said so.
            _ if !was_just_set => set_volume,
            (_, Some(cue @ (Cue::Music(track) | Cue::Effect(track)))) => {
                (*deck, self.started_by) = (Deck::Playing(cue), now + START_LAG);
                Order::Play(track)
            }
        };
        if let Order::SetVolume(volume) = order {
            self.volume = Some(volume);
        } else {
            self.due = self.due.max(now + START_LAG);
        }
        Some(order)
    }

    /// Start-up, and the questions that catch a lost end of track or a dead module.
    fn routine(&mut self, now: Instant, context: &mut Context) -> Option<Order> {
        if now < self.due {
            return None;
        }
        if self.unanswered == MAX_UNANSWERED {
            let trouble = if self.garbled_bytes > MAX_GLITCHES { GARBLED } else { SILENT };
            self.health.set(Some(trouble), context);
            self.stage = Stage::Off;
        }
        let order = match self.stage {
            Stage::Off => {
                self.enter(Stage::Booting, now + LONGEST_BOOT);
                return Some(Order::Reset);
            }
            Stage::Booting | Stage::Settling => {
                self.enter(Stage::Probing, now + PACE + SETTLING);
                return Some(Order::SelectCard);
            }
            Stage::Probing => Order::AskFileCount,
            Stage::Ready(_) => Order::AskStatus,
        };
        (self.unanswered, self.due) = (self.unanswered + 1, now + QUESTION_PERIOD);
        Some(order)
    }

    fn enter(&mut self, stage: Stage, due: Instant) {
        (self.stage, self.due, self.unanswered) = (stage, due, 0);
    }
}
