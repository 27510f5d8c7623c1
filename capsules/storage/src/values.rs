//! Tock's key-value driver.

use core::task::Poll;

use tockade_abi::driver::key_value::{
    ADD, ALLOW_FOUND, ALLOW_KEY, ALLOW_VALUE, COLLECT_GARBAGE, DELETE, GET, MAX_KEY_BYTES,
    MAX_VALUE_BYTES, QUOTA_BYTES, SET, SLOW_REQUEST_MS, UPCALL_DONE, UPDATE,
};
use tockade_abi::driver::service::{board, flag, game, kind};
use tockade_abi::{Driver, ErrorCode};
use tockade_exhibit::{Apps, Context};
use tockade_kernel::{Activity, Command, Instant, Micros, ProcessId};
use tockade_store::{Error, State, Store, record_bytes};

use crate::Inner;
use crate::budget::{APP_DEBT_LIMIT, APP_DEBT_STEP, LEAST_KEY_BYTES, POOL_BYTES};
use crate::keys::{self, APP_VALUE};
use crate::ledger::{Line, fill};

const _: () = assert!(
    2 + tockade_abi::manifest::Name::MAX_BYTES + MAX_KEY_BYTES <= tockade_store::MAX_KEY_BYTES
);

impl Inner<'_> {
    pub fn take_request(&mut self, command: Command, context: &Context) -> Result<(), ErrorCode> {
        if !matches!(command.number, GET..=COLLECT_GARBAGE) {
            return Err(ErrorCode::NoSupport);
        }
        let request = self.requests.get_mut(command.caller.index()).ok_or(ErrorCode::Fail)?;
        if request.is_some_and(|(caller, _)| context.is_alive(caller)) {
            return Err(ErrorCode::Busy);
        }
        *request = Some((command.caller, command.number));
        if context.shared.foreground() == Some(command.caller) {
            self.rest_at = context.now() + Micros::from_millis(SLOW_REQUEST_MS);
        }
        Ok(())
    }

    /// A game that is blocked until an erase ends cannot shut the gate that it has just opened.
    pub fn rest_a_blocked_game(&mut self, now: Instant, context: &mut Context) {
        if now >= self.rest_at {
            self.rest_at = Instant::NEVER;
            let blocked =
                Activity::YieldedFor { driver: Driver::KeyValue.number(), slot: UPCALL_DONE };
            let game = context.shared.foreground().and_then(|id| context.process(id));
            if game.is_some_and(|game| game.activity() == blocked) {
                context.shared.rest_actuators();
            }
        }
    }

    /// Serves the pending requests, and returns whether any is still waiting for room.
    pub fn serve_requests(&mut self, context: &mut Context) -> bool {
        let mut any_waits = false;
        for index in 0..self.requests.len() {
            let request = self.requests[index].take();
            let Some((caller, number)) = request.filter(|(it, _)| context.is_alive(*it)) else {
                continue;
            };
            let mut len = 0;
            let outcome = match self.serve(caller, number, &mut len, context) {
                Ok(Poll::Pending) => {
                    (self.requests[index], any_waits) = (request, true);
                    continue;
                }
                outcome => outcome.map(drop),
            };
            if matches!(number, SET | ADD | UPDATE) {
                self.report_write(caller, outcome, context);
            }
            let status = outcome.map_or_else(|error| error as u32, |()| 0);
            context.upcall(caller, Driver::KeyValue, UPCALL_DONE, [status, len, 0]);
        }
        any_waits
    }

    /// Tells the console and the audits when an app's writes begin to be lost, and when that ends.
    fn report_write(
        &mut self,
        caller: ProcessId,
        outcome: Result<(), ErrorCode>,
        context: &mut Context,
    ) {
        let news = match outcome {
            Ok(()) => "saving again",
            Err(ErrorCode::Busy) => "cannot save: it has written too much lately",
            Err(ErrorCode::NoMemory) => "cannot save: its share of the store is full",
            Err(ErrorCode::Fail) => "cannot save: the store has failed",
            // The request made no sense, which is for the app to deal with.
            Err(_) => return,
        };
        let Some(app) =
            Apps::new(context, self.control).get(caller.index()).and_then(|it| self.app_line(it))
        else {
            return;
        };
        if core::mem::replace(&mut app.cannot_save, outcome.is_err()) != outcome.is_err() {
            app.entry.flags ^= flag::CANNOT_SAVE;
            self.ledger.board().add(board::FAILED_SAVES, outcome.is_err().into());
            context.shared.announce_for_app(caller, news);
        }
    }

    /// Serves one request from the buffers as they are now, and keeps no hold on them afterwards.
    fn serve(
        &mut self,
        caller: ProcessId,
        number: u32,
        found_len: &mut u32,
        context: &mut Context,
    ) -> Result<Poll<()>, ErrorCode> {
        let app = Apps::new(context, self.control)
            .get(caller.index())
            .ok_or(ErrorCode::Fail)?
            .status()
            .name;
        let key = match context.read_only(caller, Driver::KeyValue, ALLOW_KEY) {
            _ if number == COLLECT_GARBAGE => return Ok(Poll::Ready(())),
            _ if self.store.state() == State::Newer => return Err(ErrorCode::Fail),
            [] => return Err(ErrorCode::Invalid),
            key if key.len() > MAX_KEY_BYTES => return Err(ErrorCode::Size),
            key => keys::of_app(&app, key),
        };
        let old = match (number, self.store.get(&key)) {
            (GET | DELETE | UPDATE, None) | (ADD, Some(_)) => return Err(ErrorCode::NoSupport),
            (GET, Some(value)) => {
                let buffer = context.read_write(caller, Driver::KeyValue, ALLOW_FOUND);
                fill(buffer, value);
                *found_len = value.len() as u32;
                return (value.len() <= buffer.len())
                    .then_some(Poll::Ready(()))
                    .ok_or(ErrorCode::Size);
            }
            (_, old) => old.map_or(0, |old| cost(&key, old)),
        };

        let value =
            (number != DELETE).then(|| context.read_only(caller, Driver::KeyValue, ALLOW_VALUE));
        let new = value.map_or(0, |value| cost(&key, value));
        let outgrows = |prefix: &[u8], limit| {
            new > old && stored_bytes(&self.store, prefix) + new > limit + old
        };
        if value.is_some_and(|value| value.len() > MAX_VALUE_BYTES) {
            return Err(ErrorCode::Size);
        } else if outgrows(&keys::of_app(&app, &[]), QUOTA_BYTES) {
            return Err(ErrorCode::NoMemory);
        }
        let pool_is_full = outgrows(&[APP_VALUE], POOL_BYTES) && self.store.state() == State::Ready;
        let bytes = record_bytes(key.len(), value.map_or(0, <[u8]>::len)) as u32;
        let line = self.ledger.named(kind::GAME, &app).ok_or(ErrorCode::Busy)?;
        let is_covered = line.since_boot >= bytes;
        if !is_covered && line.entry.words[game::WRITE_DEBT] >= APP_DEBT_LIMIT {
            return Err(ErrorCode::Busy);
        } else if self.purge.is_some() || self.store.state() == State::Full {
            return Ok(Poll::Pending);
        } else if pool_is_full {
            return self.purge_removed_app().then_some(Poll::Pending).ok_or(ErrorCode::NoMemory);
        } else if !is_covered {
            // Storing the debt may fill the store, so the app's write waits for the next round.
            return raise_debt(line, &mut self.store)
                .map(|()| Poll::Pending)
                .or(Err(ErrorCode::Fail));
        }

        // A write that fails wears the flash too.
        line.since_boot -= bytes;
        self.store.put(&key, value).map_err(|error| match error {
            Error::NoRoom => ErrorCode::NoMemory,
            _ => ErrorCode::Fail,
        })?;
        if let Some(process) = Apps::new(context, self.control).get(caller.index()) {
            self.count(process, game::PLAYS, 0);
        }
        Ok(Poll::Ready(()))
    }

    /// Begins deleting the values of a removed app. Returns false if no removed app has any.
    fn purge_removed_app(&mut self) -> bool {
        let store = &self.store;
        let app = self.ledger.least_recently_used(&|it| {
            stored_bytes(store, &keys::of_app(&it.name, &[])) > 0 && it.kind == kind::GAME
        });
        self.purge = app.map(|app| keys::of_app(&app.entry.name, &[]));
        self.purge.is_some()
    }
}

/// Raises an app's debt by one step, and stores the debt before the app writes. However often the
/// board resets, the stored debt therefore covers everything that the app has written.
fn raise_debt(app: &mut Line, store: &mut Store) -> Result<(), Error> {
    if store.state() != State::Ready {
        return Err(Error::NotReady);
    }
    app.add(game::WRITE_DEBT, APP_DEBT_STEP);
    app.add(game::WRITE_DEBT, app.record_bytes());
    let saved = app.save(store);
    match saved {
        Ok(()) => app.since_boot += APP_DEBT_STEP,
        Err(_) => app.subtract(game::WRITE_DEBT, APP_DEBT_STEP),
    }
    saved
}

fn cost(key: &[u8], value: &[u8]) -> usize {
    record_bytes(key.len(), value.len()).max(LEAST_KEY_BYTES)
}

pub fn stored_bytes(store: &Store, prefix: &[u8]) -> usize {
    store.starting_with(prefix).map(|(key, value)| cost(key, value)).sum()
}
