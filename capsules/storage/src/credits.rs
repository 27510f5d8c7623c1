//! Keeps the [purse](tockade_exhibit::Purse) in the coin acceptor's line, beside its audit count.
//!
//! Money cannot wait for the kernel's write debt, which a busy day keeps at its limit. So the line
//! is written on its own, and has a debt of its own, as an app has.

use core::mem;

use tockade_abi::Driver;
use tockade_abi::driver::service::{coin, kind};
use tockade_abi::manifest::Name;
use tockade_exhibit::Context;

use crate::Inner;
use crate::budget::{APP_DEBT_LIMIT, CRASH_DEBT_LIMIT};
use crate::ledger::Line;

impl<'a> Inner<'a> {
    /// The pulses that the acceptor's line says are owed.
    pub fn stored_pulses(&mut self) -> u32 {
        self.acceptor_line().map_or(0, |line| line.entry.words[coin::OWED_PULSES])
    }

    /// Call this at boot, and after a restore. A restore leaves what is owed as it was, since that
    /// belongs to the visitors at this cabinet.
    pub fn open_purse(&mut self, context: &mut Context) {
        let purse = &mut context.shared.purse;
        purse.owed = purse.owed.saturating_add(mem::take(&mut self.pulses_at_boot));
        purse.stored = self.stored_pulses();
    }

    /// The amount to write to the acceptor's line, if a write is due.
    pub fn pulses_to_store(&mut self, context: &Context) -> Option<u32> {
        let purse = context.shared.purse;
        let has_changed = purse.stored != purse.owed || self.credits != context.shared.wear.credits;
        let is_due = purse.is_overstated() || (has_changed && !purse.is_coin_arriving);
        if !is_due {
            None
        } else if self.acceptor_line()?.entry.words[coin::WRITE_DEBT] < APP_DEBT_LIMIT {
            Some(purse.owed)
        } else {
            // Nothing can be overstated after a zero, so this is the last write beyond the limit.
            purse.is_overstated().then_some(0)
        }
    }

    pub fn store_pulses(&mut self, pulses: u32, context: &mut Context) {
        self.gather_wear(context);
        (self.credits, context.shared.purse.stored) = (context.shared.wear.credits, pulses);
        let name = self.acceptor_name();
        let Some(line) = name.and_then(|name| self.ledger.named(kind::COIN, name)) else { return };
        line.set(coin::OWED_PULSES, pulses);
        // A record leaves out a debt of zero, so the debt is raised before the record is measured.
        line.add(coin::WRITE_DEBT, 1);
        line.add(coin::WRITE_DEBT, line.record_bytes() - 1);
        if line.save(&mut self.store).is_err() {
            // The line is still dirty, so a full save tries again, and reports a second failure.
            self.request_save(CRASH_DEBT_LIMIT);
        }
    }

    fn acceptor_line(&mut self) -> Option<&mut Line> {
        let name = self.acceptor_name()?;
        self.ledger.named(kind::COIN, name)
    }

    fn acceptor_name(&self) -> Option<&'a Name> {
        let role = self.manifest.roles.iter().find(|role| role.driver == Driver::Coin.number())?;
        Some(&role.name)
    }
}
