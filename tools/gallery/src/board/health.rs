//! Whether a board is there, and whether it needs attention.

use serde::{Deserialize, Serialize};
use tockade_gallery_wire::message::State;

use super::Board;
use crate::intake::Message;
use crate::view::{Event, Health, Reason, Time};

/// A board publishes its status at least once a minute. An emulated board's minute can be longer, so
/// this has the same margin as the keep-alive, which drops a board after three missed pings.
pub const SILENCE_S: u32 = 180;
/// How long a board has to find the broker again.
pub const COMEBACK_S: u32 = 60;
/// A broker that is told to stop first publishes every board's last will. So a will counts only if the
/// broker is still there this long after.
pub const WILL_S: u32 = 2;
/// How long a crash or an unexpected reset needs attention.
const RECENT_S: Time = 24 * 60 * 60;
/// How long a board may be in its service menu, or loading, before it needs attention.
const LEFT_OPEN_S: Time = 15 * 60;
const MAX_LATELY: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    /// Nothing has said, since the gallery reached the broker.
    #[default]
    Awaited,
    /// As `Awaited`, for a board that was there when the broker went.
    Expected,
    Online,
    /// Its last will came at this time, and is not believed yet.
    Leaving(Time),
    Offline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Absence {
    /// The broker published the board's last will.
    Disconnected,
    Silent,
    NotBack,
}

/// How often something has happened with less than a day between.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lately {
    times: u32,
    last: Time,
}

impl Board {
    pub fn is_online(&self) -> bool {
        self.presence == Presence::Online
    }

    pub(super) fn track_presence(&mut self, message: &Message, retained: bool, now: Time) {
        match (message, retained) {
            (Message::Online(false), _) => match self.presence {
                Presence::Online => (self.presence, self.silent_s) = (Presence::Leaving(now), 0),
                // The broker may have kept the will that it published as it stopped.
                Presence::Expected | Presence::Leaving(_) => {}
                Presence::Awaited | Presence::Offline => self.leave(Absence::Disconnected, None),
            },
            // A broker that restarts can bring back `true` for a board that has gone. It is believed
            // until the board has been silent for too long, and after that only the board is.
            (Message::Online(true), true) if self.record.absence != Some(Absence::Silent) => {
                self.arrive();
            }
            (_, true) | (Message::Withdrawn(_), _) => {}
            (message, false) => {
                (self.silent_s, self.record.last_seen) = (0, Some(now));
                // Until its status comes, all that is known of a board is from before it left.
                if matches!(message, Message::Status(_)) {
                    self.arrive();
                }
            }
        }
    }

    fn arrive(&mut self) {
        (self.presence, self.record.absence) = (Presence::Online, None);
    }

    /// With no time, the board left at some time after it was last heard.
    fn leave(&mut self, absence: Absence, at: Option<Time>) {
        self.presence = Presence::Offline;
        self.record.absence = Some(absence);
        if self.record.health != Health::Down {
            let since = at.or(self.record.last_seen).unwrap_or_default().max(self.record.since);
            self.enter(Health::Down, since, absence.text().into());
        }
    }

    pub fn lose_broker(&mut self) {
        self.silent_s = 0;
        self.presence = match self.presence {
            Presence::Expected | Presence::Online | Presence::Leaving(_) => Presence::Expected,
            Presence::Awaited | Presence::Offline => Presence::Awaited,
        };
    }

    /// A second has passed in which the gallery had its broker.
    pub fn listened_for_a_second(&mut self) {
        self.silent_s = self.silent_s.saturating_add(1);
        match self.presence {
            Presence::Online if self.silent_s >= SILENCE_S => self.leave(Absence::Silent, None),
            Presence::Leaving(at) if self.silent_s >= WILL_S => {
                self.leave(Absence::Disconnected, Some(at));
            }
            Presence::Awaited | Presence::Expected if self.silent_s >= COMEBACK_S => {
                self.leave(self.record.absence.unwrap_or(Absence::NotBack), None);
            }
            _ => {}
        }
    }

    pub(super) fn happened(&mut self, what: &str, times: u32, now: Time) {
        let lately = &mut self.record.lately;
        if times > 0 && (lately.len() < MAX_LATELY || lately.contains_key(what)) {
            let earlier = lately.get(what).map_or(0, |it| it.times);
            lately.insert(what.into(), Lately { times: earlier.saturating_add(times), last: now });
        }
    }

    /// Puts away the reasons that can be dismissed, until there is more to say.
    pub fn dismiss(&mut self, key: &str, now: Time) {
        self.record.lately.clear();
        let reasons = self.concerns(key, now).into_iter();
        self.record.dismissed = reasons.filter(|it| it.dismissable).map(|it| it.text).collect();
    }

    /// Works out the board's health, and records any change. `key` is the gallery's, in hex.
    pub fn assess(&mut self, key: &str, now: Time) -> (Health, Vec<Reason>) {
        self.record.lately.retain(|_, it| now - it.last < RECENT_S);
        let is_there = matches!(self.presence, Presence::Online | Presence::Leaving(_));
        if let Some(absence) = self.record.absence {
            return (Health::Down, vec![standing(absence.text())]);
        } else if !is_there || self.status().is_none() {
            return (Health::Unknown, vec![standing("waiting to hear from it")]);
        }

        let mut reasons = self.concerns(key, now);
        self.record.dismissed.retain(|text| reasons.iter().any(|it| it.text == *text));
        reasons.retain(|it| !self.record.dismissed.contains(&it.text));
        let health = match reasons[..] {
            [] if self.status().is_some_and(|it| it.state == State::Asleep) => Health::Asleep,
            [] => Health::Up,
            _ => Health::Attention,
        };
        let text = reasons.iter().map(|it| &*it.text).collect::<Vec<_>>().join("; ");
        if health != self.record.health {
            self.enter(health, now, text);
        } else if self.is_news(&text) {
            self.log(Event { at: now, health: Some(health), text });
        }
        (health, reasons)
    }

    fn enter(&mut self, health: Health, at: Time, text: String) {
        (self.record.health, self.record.since) = (health, at);
        self.log(Event { at, health: Some(health), text });
    }

    /// A count that rises is no news, or a game that keeps crashing would fill the history.
    fn is_news(&self, reasons: &str) -> bool {
        let words = |text: &str| text.replace(|it: char| it.is_ascii_digit(), "");
        let last = self.events.values().rfind(|event| event.health.is_some());
        last.is_some_and(|last| words(&last.text) != words(reasons))
    }

    fn concerns(&self, key: &str, now: Time) -> Vec<Reason> {
        let (record, mut reasons) = (&self.record, Vec::new());
        let Some(status) = &record.status else { return reasons };
        let has_lasted = now - record.state_since >= LEFT_OPEN_S;
        reasons.extend(match status.known.state {
            State::OutOfOrder => Some(standing("out of order")),
            State::InService if has_lasted => Some(standing("the service menu has been left open")),
            State::Loading if has_lasted => Some(standing("it has been loading for a long time")),
            _ if status.has_unknown_state() => Some(dismissable(format!(
                "its state is \"{}\", which only a later tockade knows",
                status.state
            ))),
            _ => None,
        });
        let faults = record.faults.iter();
        reasons.extend(faults.map(|it| standing(format!("{}: {}", it.device, it.problem))));
        let set_aside = self.apps.iter().filter(|(_, app)| app.is_installed() && app.set_aside);
        reasons.extend(set_aside.map(|(name, _)| standing(format!("{name} is set aside"))));
        let lately = record.lately.iter();
        reasons.extend(lately.map(|(what, it)| dismissable(format!("{what} {}", times(it.times)))));
        if let Some(failed @ 1..) = record.audits.as_ref().map(|audits| audits.failed_saves) {
            reasons.push(dismissable(format!("saving to flash failed {}", times(failed))));
        }
        // A board with no key at all has been set up only to be watched.
        if status.known.key.as_ref().is_some_and(|its| !its.eq_ignore_ascii_case(key)) {
            reasons.push(dismissable("it obeys another gallery's key"));
        }
        reasons
    }
}

impl Absence {
    fn text(self) -> &'static str {
        match self {
            Self::Disconnected => "it lost its power or its network",
            Self::Silent => "it has fallen silent",
            Self::NotBack => "it has not come back to the broker",
        }
    }
}

pub fn standing(text: impl Into<String>) -> Reason {
    Reason { text: text.into(), dismissable: false }
}

fn dismissable(text: impl Into<String>) -> Reason {
    Reason { text: text.into(), dismissable: true }
}

fn times(count: u32) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
}
