//! Starts the module, keeps it playing what is wished for, and watches its health.

use core::mem;

use tockade_kernel::{Instant, Micros, System};

use super::frame::{Order, Report};
use super::wishes::{Cue, Wishes};

/// The longest frame, and 20 ms of quiet. Quicker orders are lost, or reset the module.
const PACE: Micros = Micros::from_millis(31);
/// The slowest take three seconds from cold.
const LONGEST_BOOT: Micros = Micros::from_millis(3500);
const SETTLING: Micros = Micros::from_millis(200);
/// Until a track has had this long to start, news may be of the one before it.
const START_LAG: Micros = Micros::from_millis(350);
const QUESTION_PERIOD: Micros = Micros::from_millis(1000);
const MOST_UNANSWERED: u8 = 3;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Off,
    /// Not every clone says when this is over.
    Booting,
    /// The card is to be selected.
    Settling,
    /// Its files are to be counted, which shows that there is both a module and a card.
    Probing,
    Ready(Deck),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Deck {
    Silent,
    /// It may be playing something that nobody wants any longer.
    Unknown,
    Playing {
        cue: Cue,
        since: Instant,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Health {
    #[default]
    Well,
    NoCard,
    Dead,
}

#[derive(Default)]
pub struct Player {
    stage: Stage,
    health: Health,
    /// When to move on from this stage, or to ask the next question.
    due: Instant,
    last_order: Option<Order>,
    quiet_until: Instant,
    volume: Option<u8>,
    unanswered: u8,
    told_of_missing: bool,
    told_of_restart: bool,
}

impl Player {
    /// Whatever is playing must stop or start afresh, even if the same track is wished for.
    pub fn disown_track(&mut self) {
        if let Stage::Ready(deck @ Deck::Playing { .. }) = &mut self.stage {
            *deck = Deck::Unknown;
        }
    }

    pub fn hear(&mut self, report: Report, wishes: &mut Wishes, system: &mut System) {
        use {Report::*, Stage::*};

        let now = system.now();
        let was_asked = self.last_order == Some(Order::AskStatus);
        if matches!(self.stage, Ready(_)) {
            self.unanswered = 0;
        }
        match (self.stage, report) {
            (Booting, Booted | CardIn) => self.enter(Settling, now + SETTLING),
            (Settling | Probing, Booted | CardIn) => self.due = now + SETTLING,
            (Probing, FileCount(1..)) => {
                self.set_health(Health::Well, system);
                self.volume = None;
                self.enter(Ready(Deck::Unknown), now + QUESTION_PERIOD);
            }
            (Probing, Unable) if self.last_order != Some(Order::AskFileCount) => {}
            (Probing, FileCount(0) | Unable | NotFound) | (Probing | Ready(_), CardOut) => {
                self.set_health(Health::NoCard, system);
                self.told_of_missing = false;
                self.enter(Settling, now + QUESTION_PERIOD);
            }
            (Ready(_), Booted) => {
                system.count("mp3 restarts", 1);
                if !mem::replace(&mut self.told_of_restart, true) {
                    system.announce("mp3", "restarted by itself; check its power");
                }
                self.enter(Settling, now + SETTLING);
            }
            (Ready(_), CardIn | Unable) => self.enter(Settling, now + SETTLING),
            (Ready(_), Asleep) => self.enter(Off, now),
            (Ready(_), Garbled) if !was_asked => {
                (self.stage, self.last_order, self.volume) = (Ready(Deck::Unknown), None, None);
            }

            // Some clones say it twice, so an early end is only a reason to ask.
            (Ready(Deck::Playing { since, .. }), Ended) if now < since + START_LAG => {
                self.due = since + START_LAG;
            }
            (Ready(Deck::Playing { cue, .. }), Ended | Status { is_playing: false })
                if report == Ended || was_asked =>
            {
                if let Cue::Effect(_) = cue {
                    wishes.drop_effect();
                }
                self.stage = Ready(Deck::Silent);
            }
            (Ready(Deck::Silent), Status { is_playing: true }) if was_asked => {
                self.stage = Ready(Deck::Unknown);
            }
            (Ready(Deck::Playing { cue, .. }), NotFound) => {
                system.count("mp3 tracks missing", 1);
                if !mem::replace(&mut self.told_of_missing, true) {
                    system.announce("mp3", "a track is not on the card");
                }
                wishes.note_missing(cue, now);
                self.stage = Ready(Deck::Unknown);
            }
            _ => {}
        }
    }

    /// The order to send now, if any. Asks to be woken for the next.
    pub fn next_order(&mut self, wishes: &mut Wishes, system: &mut System) -> Option<Order> {
        let now = system.now();
        if !matches!(self.stage, Stage::Ready(_)) {
            // An effect is for the moment; late is worse than never.
            wishes.drop_effect();
        }
        if now < self.quiet_until {
            system.wake_at(self.quiet_until);
            return None;
        }
        let order = self.serve(wishes, system).or_else(|| self.routine(system));
        if order.is_some() {
            (self.last_order, self.quiet_until) = (order, now + PACE);
        }
        system.wake_at(if order.is_some() { self.quiet_until } else { self.due });
        order
    }

    /// The next step towards what is wished for.
    fn serve(&mut self, wishes: &mut Wishes, system: &mut System) -> Option<Order> {
        let Stage::Ready(deck) = &mut self.stage else { return None };
        let now = system.now();
        let (wanted, changes_at) = wishes.cue(now);
        system.wake_at(changes_at);
        let set_volume = Order::SetVolume(wishes.volume());
        let new_volume = (self.volume != Some(wishes.volume())).then_some(set_volume);
        let order = match (*deck, wanted) {
            (Deck::Silent, None) => new_volume?,
            (_, None) => {
                *deck = Deck::Silent;
                Order::Stop
            }
            (Deck::Playing { cue, .. }, Some(wanted)) if cue == wanted => new_volume?,
            // A module that has browned out is back at full volume, and may not have said so.
            _ if self.last_order != Some(set_volume) || now > self.quiet_until + PACE => set_volume,
            (_, Some(cue @ (Cue::Music(track) | Cue::Effect(track)))) => {
                *deck = Deck::Playing { cue, since: now };
                Order::Play(track)
            }
        };
        if order == set_volume {
            self.volume = Some(wishes.volume());
        } else {
            self.due = self.due.max(now + START_LAG);
        }
        Some(order)
    }

    /// Start-up, and the questions that catch a lost end of track or a dead module.
    fn routine(&mut self, system: &mut System) -> Option<Order> {
        let now = system.now();
        if now < self.due {
            return None;
        }
        if self.unanswered == MOST_UNANSWERED {
            self.set_health(Health::Dead, system);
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

    fn set_health(&mut self, health: Health, system: &mut System) {
        if mem::replace(&mut self.health, health) != health {
            let news = match health {
                Health::Well => "working again",
                Health::NoCard => "no card",
                Health::Dead => "not answering",
            };
            system.announce("mp3", news);
        }
    }
}
