//! Keeps the broker's retained messages true of the exhibit, by publishing only what has changed.
//!
//! Each connection has a new reporter, since the broker may have restarted with nothing.

use core::mem;
use core::net::Ipv4Addr;

use embassy_time::{Duration, Instant};
use tockade_abi::driver::gallery::Status;
use tockade_abi::driver::service::Entry;
use tockade_gallery_wire::{message::Audits, topic};
use zerocopy::IntoBytes;

use crate::mqtt::{Item, Link, List, Lost, Topic};
use crate::walk::Walk;
use crate::{Exhibit, json};

const STATUS_PERIOD: Duration = Duration::from_millis(200);
const SWEEP_PERIOD: Duration = Duration::from_secs(3);
/// For the messages that hold a count of seconds, which is not a change. It is under a minute.
const REFRESH_PERIOD: Duration = Duration::from_secs(54);

pub struct Reporter<'a> {
    exhibit: &'a dyn Exhibit,
    address: Ipv4Addr,
    key: &'a [u8; 32],
    look_at: Instant,
    sweep_at: Instant,
    status: Refreshed,
    audits: Refreshed,
    faults: Digest,
    /// An entry's place in the audits is its number in its list.
    places: [Place; 1 << u8::BITS],
}

/// A hash of the message that was last published. It is short so that a [`Place`] is one word.
#[derive(Clone, Copy, Default)]
struct Digest([u8; 3]);

#[derive(Clone, Copy, Default)]
struct Place {
    digest: Digest,
    /// A bit for each [`List`] in which the broker may have a message with this number.
    lists: u8,
}

struct Refreshed {
    digest: Digest,
    due_at: Instant,
}

impl<'a> Reporter<'a> {
    pub fn new(exhibit: &'a dyn Exhibit, address: Ipv4Addr, key: &'a [u8; 32]) -> Self {
        Self {
            exhibit,
            address,
            key,
            look_at: Instant::MIN,
            sweep_at: Instant::MIN,
            status: Refreshed::DUE,
            audits: Refreshed::DUE,
            faults: Digest::default(),
            places: [Place::default(); _],
        }
    }

    /// The next sweep withdraws the message, unless the exhibit has something for that topic.
    pub fn note_retained(&mut self, Item { list, number }: Item) {
        self.places[usize::from(number)].lists |= bit(list);
        self.sweep_at = Instant::MIN;
    }

    /// Publishes whatever is due.
    pub async fn report(&mut self, link: &mut Link<'_, '_, '_>) -> Result<(), Lost> {
        let now = Instant::now();
        if now < self.look_at {
            return Ok(());
        }
        self.look_at = now + STATUS_PERIOD;
        let Ok(status) = self.exhibit.status() else { return Ok(()) };
        let is_status_due = self.status.is_due(timeless(&status).as_bytes(), now);
        // The gallery judges a new game by the crashes that it has heard of when a status comes. So
        // the sweep comes after the status is read, and before it is published.
        if is_status_due || now >= self.sweep_at {
            self.sweep(link, now).await?;
        }
        if is_status_due {
            let mut write = |room: &mut [u8]| json::status(&status, self.address, self.key, room);
            link.publish(Topic::Retained(topic::STATUS), &mut write).await?;
        }
        Ok(())
    }

    /// Stops short at an entry that cannot be read now, and is then due again at the next look.
    async fn sweep(&mut self, link: &mut Link<'_, '_, '_>, now: Instant) -> Result<(), Lost> {
        self.sweep_at = now;
        let mut write = |room: &mut [u8]| {
            json::faults(self.exhibit, room).filter(|&len| self.faults.has_changed(&room[..len]))
        };
        link.publish(Topic::Retained(topic::FAULTS), &mut write).await?;

        let mut walk = Walk::new(self.exhibit);
        for (number, place) in (0..=u8::MAX).zip(&mut self.places) {
            let Ok(entry) = walk.entry_at(number.into()) else { return Ok(()) };
            if entry.is_some() || place.lists != 0 {
                place.update(number, entry.as_ref(), link).await?;
            }
        }
        self.sweep_at = now + SWEEP_PERIOD;

        let mut write = |room: &mut [u8]| {
            let len = json::write(&Audits { powered_s: 0, ..walk.audits.clone() }, room)?;
            self.audits.is_due(&room[..len], now).then(|| json::write(&walk.audits, room))?
        };
        link.publish(Topic::Retained(topic::AUDITS), &mut write).await.map(drop)
    }
}

impl Place {
    async fn update(
        &mut self,
        number: u8,
        entry: Option<&Entry>,
        link: &mut Link<'_, '_, '_>,
    ) -> Result<(), Lost> {
        let own_list = entry.and_then(json::list_of);
        if own_list.is_none() {
            self.digest = Digest::default();
        }
        let kept = mem::replace(&mut self.lists, own_list.map_or(0, bit));
        for list in List::ALL.into_iter().filter(|&it| Some(it) == own_list || kept & bit(it) != 0)
        {
            let mut write = |room: &mut [u8]| match entry.filter(|_| Some(list) == own_list) {
                Some(it) => {
                    json::item(it, room).filter(|&len| self.digest.has_changed(&room[..len]))
                }
                // An empty message withdraws the one that the broker keeps.
                None => Some(0),
            };
            link.publish(Topic::Item(Item { list, number }), &mut write).await?;
        }
        Ok(())
    }
}

impl Digest {
    /// Remembers `message`, and says whether it differs from the last.
    fn has_changed(&mut self, message: &[u8]) -> bool {
        let fnv_1a = |hash: u32, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let hash = message.iter().fold(0x811C_9DC5, fnv_1a);
        let [a, b, c, _] = (hash ^ hash >> 24).to_le_bytes();
        mem::replace(&mut self.0, [a, b, c]) != self.0
    }
}

impl Refreshed {
    const DUE: Self = Self { digest: Digest([0; _]), due_at: Instant::MIN };

    /// `timeless` is the message without its seconds. The caller must publish it if it is due.
    fn is_due(&mut self, timeless: &[u8], now: Instant) -> bool {
        let is_due = self.digest.has_changed(timeless) || now >= self.due_at;
        if is_due {
            self.due_at = now + REFRESH_PERIOD;
        }
        is_due
    }
}

/// Whether the board knows the time is still news.
fn timeless(status: &Status) -> Status {
    Status { time: status.time.min(1), uptime_s: 0, ..*status }
}

fn bit(list: List) -> u8 {
    1 << list as u8
}
