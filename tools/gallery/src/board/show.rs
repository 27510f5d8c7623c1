//! A board as the API shows it.

use std::cmp::Reverse;

use super::health::standing;
use super::{App, Board, Crash};
use crate::view::{self, DayPlays, Details, Health, Id, Summary, Time};

/// More than a board has slots for. It keeps the list small whatever a board claims.
const MAX_GAMES: usize = 16;

impl Board {
    /// `key` is the gallery's, in hex. `no_broker_since` is `None` while the gallery has its broker.
    pub fn summary(
        &mut self,
        id: Id,
        key: &str,
        no_broker_since: Option<Time>,
        now: Time,
    ) -> Summary {
        let (health, reasons, since) = match no_broker_since {
            Some(since) => (Health::Unknown, vec![standing("the gallery has no broker")], since),
            None => match self.assess(key, now) {
                (Health::Unknown, reasons) => {
                    (Health::Unknown, reasons, self.record.last_seen.unwrap_or(self.record.since))
                }
                (health, reasons) => (health, reasons, self.record.since),
            },
        };
        let status = self.status();
        let games = self.apps.iter().filter(|(_, app)| app.game);
        let installed = games.clone().filter(|(_, app)| app.is_installed()).take(MAX_GAMES);
        let hidden = installed.clone().filter(|(_, app)| app.hidden);
        let its_key = status.and_then(|it| it.key.as_ref());
        Summary {
            id,
            exhibit: status.map(|it| it.exhibit.clone()).unwrap_or_default(),
            node: status.map(|it| it.node.clone()).unwrap_or_default(),
            health,
            since,
            reasons,
            state: self.record.status.as_ref().map(|it| it.state.clone()).unwrap_or_default(),
            app: status.and_then(|it| it.app.clone()),
            visitor_playing: health.is_online() && status.is_some_and(|it| it.visitor_playing),
            volume_percent: status.map_or(0, |it| it.volume_percent),
            brightness_percent: status.map_or(0, |it| it.brightness_percent),
            obeys: its_key.is_some_and(|its| its.eq_ignore_ascii_case(key)),
            games: installed.map(|(name, _)| name.clone()).collect(),
            hidden: hidden.map(|(name, _)| name.clone()).collect(),
            plays: games.fold(0, |sum, (_, app)| app.plays.total.saturating_add(sum)),
            latest_day: self.days().next_back(),
        }
    }

    pub fn details(&self, summary: Summary) -> Details {
        let (record, status) = (&self.record, self.status());
        let audits = record.audits.clone().unwrap_or_default();
        let mut crashes: Vec<_> = self.crashes.values().map(Crash::show).collect();
        crashes.sort_by_key(|crash| Reverse((crash.heard, crash.number)));
        let wear = self.wear.values().map(|row| view::Wear {
            name: row.name.clone(),
            kind: row.kind.clone(),
            count: row.count.total,
            installed: row.installed && row.slot.is_some(),
        });
        Details {
            summary,
            firmware: status.map(|it| it.firmware.clone()).unwrap_or_default(),
            address: status.map(|it| it.address.clone()).unwrap_or_default(),
            first_seen: record.first_seen,
            last_seen: record.last_seen,
            time: status.and_then(|it| it.time),
            uptime_s: status.map_or(0, |it| it.uptime_s),
            powered_s: audits.powered_s,
            boots: audits.boots,
            crash_total: record.crashes.total,
            apps: self.apps.iter().map(|(name, app)| app.show(name)).collect(),
            scores: self.scores.values().cloned().collect(),
            wear: wear.collect(),
            crashes,
            history: self.events.values().rev().cloned().collect(),
        }
    }

    /// The earliest is first.
    pub fn days(&self) -> impl DoubleEndedIterator<Item = DayPlays> {
        let days = self.days.iter().map(|(&date, count)| DayPlays { date, plays: count.total });
        days.filter(|day| day.plays > 0)
    }
}

impl App {
    pub(super) fn is_installed(&self) -> bool {
        self.installed && self.slot.is_some()
    }

    fn show(&self, name: &str) -> view::App {
        view::App {
            name: name.into(),
            plays: self.plays.total,
            abandoned: self.abandoned.total,
            crashes: self.crashes.total,
            game: self.game,
            installed: self.is_installed(),
            hidden: self.hidden,
            set_aside: self.is_installed() && self.set_aside,
        }
    }
}

impl Crash {
    pub(super) fn show(&self) -> view::Crash {
        let latest = &self.latest;
        view::Crash {
            number: latest.number,
            app: latest.app.clone(),
            cause: latest.cause.clone(),
            times: self.times.total,
            boot: latest.boot,
            uptime_s: latest.uptime_s,
            time: latest.time,
            heard: self.heard,
            pc: latest.pc,
            address: latest.address,
            build: latest.build,
            source: self.source.clone(),
        }
    }
}
