//! Lets the loader's client read the whole store, and replace it.

use core::task::Poll;

use tockade_capsules_loader::StoredData;
use tockade_exhibit::Context;
use tockade_hil::FlashError;
use zerocopy::FromZeros;

use crate::Storage;
use crate::saving::{NO_DEBT_LIMIT, Saving};
use crate::tally::Roster;

impl StoredData for Storage<'_> {
    fn save(&self) -> Poll<()> {
        self.0.borrow_mut().poll_full_save(NO_DEBT_LIMIT)
    }

    fn byte(&self, offset: usize, is_imported: bool) -> u8 {
        let store = &self.0.borrow().store;
        let half = if is_imported { store.spare_half() } else { store.active_half() };
        half.get(offset).copied().unwrap_or_default()
    }

    fn import(&self, offset: usize, bytes: &[u8]) -> Poll<Result<(), FlashError>> {
        self.0.borrow_mut().store.import(offset, bytes).map_err(|_| FlashError)
    }

    fn receipt(&self) -> u32 {
        self.0.borrow().store.receipt()
    }

    fn adopt(&self, receipt: u32, context: &mut Context) -> Result<(), FlashError> {
        let inner = &mut *self.0.borrow_mut();
        inner.store.adopt(receipt).map_err(|_| FlashError)?;

        inner.set_trouble(None, context);

        // Whatever is in RAM belongs to the old data, and must not be saved over the new.
        inner.ledger.zero();
        inner.ledger.load(&inner.store);
        inner.roster = Roster::load(&mut inner.store, inner.ledger);
        (inner.saving, inner.purge) = (Saving::default(), None);
        context.shared.wear.presses.fill(0);
        context.shared.wear.moves.fill(0);
        (context.shared.wear.credits, inner.credits) = (0, 0);
        // As at boot, the next service applies the settings and hides the hidden games.
        inner.generation = None;
        Ok(())
    }
}
