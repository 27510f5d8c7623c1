//! Deletes apps' values, for a technician or to make room, and evicts the lines of removed apps.

use tockade_abi::driver::service::{self, kind};
use tockade_abi::{Driver, ErrorCode};
use tockade_exhibit::Context;
use tockade_store::State;
use zerocopy::FromZeros;

use crate::Inner;
use crate::keys;
use crate::values::stored_bytes;

impl Inner<'_> {
    /// Deletes the next record that is due for deletion, and returns whether there may be more.
    pub fn delete_next(&mut self, context: &mut Context) -> bool {
        let Some(prefix) = &self.purge else { return self.evict_line() };
        let first = self.store.starting_with(prefix).next().map(|(key, _)| keys::join(&[key]));
        let status = match first.map(|key| self.store.put(&key, None)) {
            Some(Ok(())) => return true,
            None if self.store.state() == State::Ready => 0,
            _ => ErrorCode::Fail as u32,
        };
        self.purge = None;
        if let Some(caller) = self.purge_requester.take() {
            context.upcall(caller, Driver::Service, service::UPCALL_RESET, [status, 0, 0]);
        }
        status == 0
    }

    /// Frees a line if the ledger is nearly full. An app's values are deleted before its line.
    fn evict_line(&mut self) -> bool {
        if self.store.state() != State::Ready || !self.ledger.is_nearly_full() {
            return false;
        }
        let Some(line) = self.ledger.least_recently_used(&|_| true) else { return false };
        let values = keys::of_app(&line.entry.name, &[]);
        if line.entry.kind == kind::GAME && stored_bytes(&self.store, &values) > 0 {
            self.purge = Some(values);
            return true;
        }
        self.store.put(&line.record().0, None).map(|()| line.zero()).is_ok()
    }
}
