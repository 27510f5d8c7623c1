//! The one-use tickets that keep a command from being obeyed twice, or late.
//!
//! A ticket is a hash of a count and a seed that is random at each boot. The count alone would not
//! repeat, but a forger could then have the gallery sign for a ticket that is days away.

use sha2::{Digest, Sha512};
use tockade_gallery_wire::command::Ticket;
use tockade_hil::Entropy;
use tockade_kernel::{Instant, Micros};
use zerocopy::IntoBytes;

/// A command that someone has held back is good for no longer than this.
const LIFETIME: Micros = Micros::from_millis(5 * 60 * 1000);
/// A few milliseconds' worth. A word takes about a microsecond.
const MAX_POLLS: usize = 20_000;

pub struct Tickets {
    seed: [u32; 8],
    count: u64,
    current: Ticket,
    expiry: Instant,
}

impl Tickets {
    /// For use at boot, since it waits for the generator. `None` if that is broken.
    ///
    /// Each of the board's `boots` counts from another place, in case the generator repeats itself.
    pub fn new(entropy: &mut dyn Entropy, boots: u32) -> Option<Self> {
        let mut words = (0..MAX_POLLS).filter_map(|_| entropy.take_word());
        let count = u64::from(boots) << 32;
        let mut tickets = Self { seed: [0; _], count, current: [0; _], expiry: Instant(0) };
        for word in &mut tickets.seed {
            *word = words.next()?;
        }
        tickets.replace(Instant(0));
        Some(tickets)
    }

    pub fn current(&self) -> Ticket {
        self.current
    }

    // Out of line, so that the hash's state is not on the stack under a signature's check.
    #[inline(never)]
    pub fn replace(&mut self, now: Instant) {
        (self.count, self.expiry) = (self.count + 1, now + LIFETIME);
        let mut hash = Sha512::new();
        hash.update(self.seed.as_bytes());
        hash.update(self.count.as_bytes());
        self.current.copy_from_slice(&hash.finalize()[..size_of::<Ticket>()]);
    }

    /// Returns when to be called again.
    pub fn replace_if_expired(&mut self, now: Instant) -> Instant {
        if now >= self.expiry {
            self.replace(now);
        }
        self.expiry
    }
}
