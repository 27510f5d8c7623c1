//! Makes the gallery a client of the loader, which serves one client at a time.
//!
//! The gallery's capsule puts requests in and takes replies out. The loader is at the other end,
//! through a [`Junction`]. `docs/loader.md` has the protocol.

mod exchange;
mod junction;

use core::cell::{Cell, RefCell};

use tockade_abi::ErrorCode;
use tockade_capsules_loader::Port;
use tockade_exhibit::Context;
use tockade_gallery_wire::command::Verdict;
use tockade_gallery_wire::tunnel::Request;

use self::exchange::Exchange;
pub use self::junction::Junction;

/// The loader's ping, which starts a session.
const PING: [u8; 2] = [0xFC, 0x01];

#[derive(Default)]
pub struct Tunnel {
    client: Cell<Client>,
    exchange: RefCell<Exchange>,
    /// A piece of a reply is ready, and the network app has not been told.
    has_news: Cell<bool>,
}

/// Who has the loader.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Client {
    #[default]
    Nobody,
    Cable,
    /// The loader has yet to read the gallery's ping.
    GalleryCalling,
    Gallery,
}

impl Tunnel {
    /// What the board gives to the loader in place of `port`.
    pub fn beside<'a, S>(&'a self, port: &'a Port<S>) -> Junction<'a, S> {
        Junction::new(self, port)
    }

    /// Takes the argument of an authentic command.
    pub fn accept(&self, argument: &[u8], context: &mut Context) -> Verdict {
        let Some(request) = Request::decode(argument) else { return Verdict::OutOfRange };
        let exchange = &mut *self.exchange.borrow_mut();
        let verdict = if exchange.is_followed_by(request.step) {
            self.go_on(exchange, request)
        } else if exchange.is_at(request.step) {
            exchange.answer_again(self.is_open());
            self.has_news.set(exchange.has_piece());
            Verdict::Done
        } else {
            self.open(exchange, request, context)
        };
        context.shared.alert_capsules();
        verdict
    }

    /// Moves the next message for the `loader` topic to `buffer`, and returns its length, or 0. The
    /// caller must then alert the capsules, since the loader may be waiting for room.
    pub fn take_piece(&self, buffer: &mut [u8]) -> Result<usize, ErrorCode> {
        self.exchange.borrow_mut().take_piece(buffer)
    }

    /// Whether a message has become ready since the last call.
    pub fn take_news(&self) -> bool {
        self.has_news.take()
    }

    fn open(&self, exchange: &mut Exchange, request: Request, context: &Context) -> Verdict {
        if request.step.number != 0 {
            return Verdict::OutOfStep;
        }
        // With no client, a load is a commit that a power cut interrupted.
        if self.client.get() != Client::Nobody || context.shared.is_loading() {
            return Verdict::Busy;
        }
        if !request.bytes.starts_with(&PING) {
            return Verdict::OutOfRange;
        }
        self.client.set(Client::GalleryCalling);
        exchange.start(request);
        Verdict::Done
    }

    fn go_on(&self, exchange: &mut Exchange, request: Request) -> Verdict {
        if exchange.is_being_answered() {
            return Verdict::Busy;
        }
        if !exchange.was_heard_as(request.heard) {
            exchange.abandon();
            return Verdict::OutOfStep;
        }
        match request.bytes {
            [] => {}
            _ if self.is_open() => exchange.start(request),
            _ => return Verdict::OutOfStep,
        }
        Verdict::Done
    }

    fn is_open(&self) -> bool {
        matches!(self.client.get(), Client::GalleryCalling | Client::Gallery)
    }
}
