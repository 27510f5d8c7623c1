//! Starts the module, keeps it playing what the app has asked for, and watches its health.

use core::mem;

use tockade_exhibit::Context;
use tockade_kernel::{Instant, Micros};

use super::desired::{Cue, DesiredState};
use super::frame::{Order, Report};
use super::link::{Link, Manner, QUESTION_PERIOD, SLOW_PACE};
use super::missing::MissingTracks;
use crate::health::{Health, Trouble};

/// The slowest modules take three seconds to start.
const LONGEST_BOOT: Micros = Micros::from_millis(3500);
const SETTLING: Micros = Micros::from_millis(200);
/// The time to send the command that selects the card, and to settle again.
const SELECTING: Micros = Micros::from_millis(231);
/// Until a track has had this long to start, the module's reports may be about the previous track.
const START_LAG: Micros = Micros::from_millis(350);
/// How long a mute module's effect is given, before the music comes back.
const ASSUMED_EFFECT: Micros = Micros::from_millis(1600);
/// After a reset, DFRobot's current module answers 0 until it has had this many other commands.
const PRIMING_COMMANDS: u8 = 2;
const QUESTIONS_PER_RETRIAL: u8 = 60;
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
    /// How many times in a row the module has counted no files.
    zeros: u8,
    questions: u8,
    told_of_restart: bool,
    /// The volume that the module is believed to have.
    volume: Option<u8>,
    stage: Stage,
    link: Link,
    missing: MissingTracks,
    /// The garbled bytes received since the module's last valid message.
    garbled_bytes: u32,
    health: Health,
    /// When to move on from this stage, or to ask the next question.
    due: Instant,
    /// When the last track that was asked for has had time to start, or to stop.
    started_by: Instant,
}

impl Player {
    pub fn new() -> Self {
        Self {
            unanswered: 0,
            zeros: 0,
            questions: 0,
            told_of_restart: false,
            volume: None,
            stage: Stage::Off,
            link: Link::default(),
            missing: MissingTracks::default(),
            garbled_bytes: 0,
            health: Health::new("mp3"),
            due: Instant(0),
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

        self.note_contact(report, context);
        let (now, last_order) = (context.now(), self.link.last_order);
        let was_asked =
            last_order == Some(Order::AskStatus) && self.link.sent_at >= self.started_by;
        match (self.stage, report) {
            (Booting, Booted | CardIn) => self.enter(Settling, now + SETTLING),
            (Settling | Probing, Booted | CardIn) => self.due = now + SETTLING,
            (Probing, FileCount(1..)) => {
                self.health.set(None, context);
                (self.volume, self.zeros) = (None, 0);
                // A slow clone drops the first question. The trial will correct a wrong guess.
                if self.unanswered > 1 || self.link.is_mute() {
                    self.link.manner = Manner::Slow;
                }
                self.enter(Ready(Deck::Unknown), now + QUESTION_PERIOD);
            }
            (Probing, FileCount(0)) if self.zeros < PRIMING_COMMANDS => {
                self.zeros += 1;
                self.enter(Probing, now + SLOW_PACE);
            }
            (Probing, Unable) if last_order != Some(Order::AskFileCount) => {}
            (Probing, FileCount(0) | Unable | NotFound) | (Probing | Ready(_), CardOut) => {
                self.health.set(Some(NO_CARD), context);
                self.missing.forget(context);
                self.enter(Settling, now + QUESTION_PERIOD);
            }
            (Ready(_), Booted) if !self.link.is_mute() => {
                context.shared.count("mp3 restarts", 1);
                if !mem::replace(&mut self.told_of_restart, true) {
                    context.shared.announce("mp3", "restarted by itself; check its power");
                }
                self.enter(Settling, now + SETTLING);
            }
            (Ready(_), Booted | CardIn | Unable) => self.enter(Settling, now + SETTLING),
            (Ready(_), Asleep) => self.enter(Off, now),
            (Ready(_), Garbled)
                if !matches!(last_order, Some(Order::AskStatus | Order::Repeat)) =>
            {
                self.stage = Ready(Deck::Unknown);
                (self.link.last_order, self.volume) = (None, None);
            }

            // Some clones report an end twice, so an early report only prompts a status query.
            (Ready(Deck::Playing(_)), Ended) if now < self.started_by => {
                self.due = self.started_by;
            }
            // A voice is given longer, since a slow clone's late report would cut it off.
            (Ready(Deck::Playing(Cue::Voice(_))), Ended) if now < self.started_by + SLOW_PACE => {
                self.due = self.started_by;
            }
            (Ready(Deck::Playing(cue)), Ended | Status { is_playing: false })
                if matches!(report, Ended) || was_asked =>
            {
                if report == Ended {
                    self.missing.note_found(cue.track(), context);
                }
                desired.note_ended(cue);
                self.stage = Ready(Deck::Silent);
            }
            (Ready(Deck::Playing(cue)), Status { is_playing: true }) if was_asked => {
                self.missing.note_found(cue.track(), context);
            }
            (Ready(Deck::Silent), Status { is_playing: true }) if was_asked => {
                self.stage = Ready(Deck::Unknown);
            }
            (Ready(Deck::Playing(cue)), NotFound) => {
                if self.missing.note_refusal(cue.track(), context) {
                    desired.note_missing(cue, now);
                }
                self.stage = Ready(Deck::Unknown);
            }
            _ => {}
        }
    }

    /// Learns what a report shows of the link, whatever else it says.
    fn note_contact(&mut self, report: Report, context: &mut Context) {
        let link = &mut self.link;
        if link.is_on_trial() && self.volume.is_some_and(|it| report == Report::Volume(it)) {
            (link.manner, link.last_order) = (Manner::Quick, None);
        } else if link.is_mute() && matches!(report, Report::Status { .. }) {
            (link.manner, self.volume) = (Manner::Slow, None);
            self.health.set(None, context);
        } else if !link.is_mute() && !link.is_in_touch(context.now()) {
            self.volume = None;
        }
        (link.heard_at, self.garbled_bytes) = (context.now(), 0);
        if matches!(self.stage, Stage::Ready(_)) {
            self.unanswered = 0;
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
        if now >= self.voice_deadline(desired, now) {
            desired.drop_voice();
            // If its length was only a guess, it can play on until something else is wanted.
            if let Stage::Ready(deck @ Deck::Playing(Cue::Voice(_))) = &mut self.stage {
                *deck = Deck::Silent;
            }
        }
        if now < self.link.free_at() {
            return (None, self.link.free_at());
        }
        // The module has failed its trial. If it was being hurried, it may have missed the volume.
        if self.link.is_on_trial() && self.link.manner == Manner::Quick {
            (self.link.manner, self.volume) = (Manner::Slow, None);
        }
        let order = self
            .follow_up()
            .or_else(|| self.routine(desired, context))
            .or_else(|| self.serve(desired, now));
        if order.is_none() {
            return (None, self.due.min(desired.cue(now).1).min(self.voice_deadline(desired, now)));
        }
        (self.link.last_order, self.link.sent_at) = (order, now);
        (order, self.link.free_at())
    }

    /// When a voice counts as over, if the module has not said so by then.
    fn voice_deadline(&self, desired: &DesiredState, now: Instant) -> Instant {
        let Some(voice) = desired.voice() else { return Instant::NEVER };
        match self.stage {
            Stage::Ready(Deck::Playing(Cue::Voice(_))) => {
                voice.ends_by(self.started_by, self.link.is_mute())
            }
            _ if self.health.trouble() == Some(NO_CARD) => now,
            _ => voice.starts_by,
        }
    }

    /// The command that must come straight after the last one.
    fn follow_up(&self) -> Option<Order> {
        match (self.stage, self.link.last_order) {
            (Stage::Ready(_), _) if self.link.is_trial_next() => Some(Order::AskVolume),
            // A mute module cannot say when its music ends, so it must loop by itself.
            (Stage::Ready(Deck::Playing(Cue::Music(_))), Some(Order::Play(_))) => {
                self.link.is_mute().then_some(Order::Repeat)
            }
            _ => None,
        }
    }

    /// The next command that brings the module towards the wanted track and volume.
    fn serve(&mut self, desired: &mut DesiredState, now: Instant) -> Option<Order> {
        let Stage::Ready(deck) = &mut self.stage else { return None };
        let set_volume = Order::SetVolume(desired.volume());
        let new_volume = (self.volume != Some(desired.volume())).then_some(set_volume);
        // A module that has browned out is back at full volume, and may not have said so.
        let may_be_loud = !self.link.is_mute() && !self.link.is_in_touch(now);
        let order = match (*deck, desired.cue(now).0) {
            (Deck::Silent, None) => new_volume?,
            (_, None) => {
                *deck = Deck::Silent;
                Order::Stop
            }
            (Deck::Playing(cue), Some(wanted)) if cue == wanted => new_volume?,
            _ if new_volume.is_some() || may_be_loud && !self.link.is_on_trial() => set_volume,
            _ if may_be_loud => {
                desired.drop_effect();
                return None;
            }
            (_, Some(cue)) => {
                *deck = Deck::Playing(cue);
                self.missing.note_play(cue.track());
                Order::Play(cue.track())
            }
        };
        match order {
            Order::SetVolume(volume) => self.volume = Some(volume),
            _ => self.started_by = now + START_LAG,
        }
        Some(order)
    }

    /// Start-up, and the questions that catch a lost end of track or a dead module.
    fn routine(&mut self, desired: &mut DesiredState, context: &mut Context) -> Option<Order> {
        let now = context.now();
        if now < self.due {
            return None;
        }
        if self.unanswered == MAX_UNANSWERED {
            self.give_up_asking(context);
        }
        if self.link.is_mute() && now >= self.started_by + ASSUMED_EFFECT {
            self.assume_effect_has_ended(desired);
        }
        let has_just_set = matches!(self.link.last_order, Some(Order::SetVolume(_)));
        let order = match self.stage {
            Stage::Off => {
                self.enter(Stage::Booting, now + LONGEST_BOOT);
                return Some(Order::Reset);
            }
            Stage::Booting | Stage::Settling => {
                self.enter(Stage::Probing, now + SELECTING);
                return Some(Order::SelectCard);
            }
            Stage::Probing if (1..=PRIMING_COMMANDS).contains(&self.zeros) && !has_just_set => {
                self.due = now + SLOW_PACE;
                return Some(Order::SetVolume(desired.volume()));
            }
            Stage::Probing => Order::AskFileCount,
            // Nothing shows that a mute module has browned out, so it keeps being sent its volume.
            Stage::Ready(_) if self.link.is_mute() && !has_just_set => {
                (self.volume, self.due) = (None, now + QUESTION_PERIOD);
                return None;
            }
            Stage::Ready(_) => {
                // Noise may have spoilt a quick module's trial, so give it another now and then.
                self.questions = (self.questions + 1) % QUESTIONS_PER_RETRIAL;
                if self.questions == 0 && self.link.manner == Manner::Slow {
                    self.volume = None;
                }
                Order::AskStatus
            }
        };
        (self.unanswered, self.due) = (self.unanswered + 1, now + QUESTION_PERIOD);
        Some(order)
    }

    fn assume_effect_has_ended(&mut self, desired: &mut DesiredState) {
        if let Stage::Ready(deck @ Deck::Playing(Cue::Effect(_))) = &mut self.stage {
            *deck = Deck::Silent;
            desired.drop_effect();
        }
    }

    /// A module that falls silent is reset once. If it then says nothing, it is taken to be mute.
    fn give_up_asking(&mut self, context: &mut Context) {
        let trouble = if self.garbled_bytes > MAX_GLITCHES { GARBLED } else { SILENT };
        self.health.set(Some(trouble), context);
        self.unanswered = 0;
        match self.stage {
            Stage::Ready(_) if self.link.is_mute() => {}
            Stage::Ready(_) => self.stage = Stage::Off,
            _ => (self.stage, self.link.manner) = (Stage::Ready(Deck::Unknown), Manner::Mute),
        }
    }

    fn enter(&mut self, stage: Stage, due: Instant) {
        (self.stage, self.due, self.unanswered) = (stage, due, 0);
    }
}
