//! Joins the loader to the cable or to the gallery, whichever came first.

use core::cell::Cell;

use tockade_capsules_loader::wire::{self, Code, ESCAPE, command};
use tockade_capsules_loader::{Line, Port};
use tockade_exhibit::{Context, Exhibit};
use tockade_gallery_wire::tunnel::{IN_SERVICE, VISITOR_PLAYING};
use tockade_hil::Serial;

use super::{Client, Tunnel};

const BUSY: &[u8] = b"\r\nloader: busy with the gallery\r\n";

pub struct Junction<'a, S> {
    tunnel: &'a Tunnel,
    port: &'a Port<S>,
    objection: Cell<&'static str>,
    /// The gallery's session has ended, and the gallery's capsule has not been alerted.
    has_closed: Cell<bool>,
    /// The last byte from the cable was an `FC` that starts an escape.
    is_escaped: Cell<bool>,
    /// The cable's bytes are the payload of a request, which the console must not see.
    is_in_request: Cell<bool>,
}

impl<'a, S> Junction<'a, S> {
    pub(super) fn new(tunnel: &'a Tunnel, port: &'a Port<S>) -> Self {
        let (objection, has_closed, is_escaped, is_in_request) = Default::default();
        Self { tunnel, port, objection, has_closed, is_escaped, is_in_request }
    }
}

impl<S: Serial> Junction<'_, S> {
    /// While the gallery has the loader: keeps the console working, and turns clients away.
    fn screen(&self, byte: u8) {
        let was_escaped = self.is_escaped.get();
        self.is_escaped.set(byte == ESCAPE && !was_escaped);
        if byte == ESCAPE {
            return;
        }
        match (was_escaped, self.is_in_request.get()) {
            (true, _) if byte == command::RESET => self.is_in_request.set(true),
            (true, _) if wire::begins_exchange(byte) => self.turn_away(),
            (true, true) => {
                self.port.send(&[ESCAPE, Code::Failed as u8]);
                self.turn_away();
            }
            (false, true) => {}
            (_, false) => self.port.pass_on(byte),
        }
    }

    fn turn_away(&self) {
        self.is_in_request.set(false);
        self.port.send(BUSY);
    }
}

impl<S: Serial> Line for Junction<'_, S> {
    fn is_taken(&self) -> bool {
        matches!(self.tunnel.client.get(), Client::Cable | Client::Gallery)
    }

    fn set_taken(&self, is_taken: bool) {
        let client = match (is_taken, self.is_remote()) {
            (true, true) => Client::Gallery,
            (true, false) => Client::Cable,
            (false, true) => {
                self.tunnel.exchange.borrow_mut().close();
                self.has_closed.set(true);
                self.is_escaped.set(false);
                self.is_in_request.set(false);
                Client::Nobody
            }
            (false, false) => Client::Nobody,
        };
        self.tunnel.client.set(client);
        self.port.set_taken(client == Client::Cable);
    }

    fn room(&self) -> usize {
        if self.is_remote() { self.tunnel.exchange.borrow().room() } else { self.port.room() }
    }

    fn send(&self, bytes: &[u8]) {
        if self.is_remote() {
            self.tunnel.exchange.borrow_mut().send(bytes);
        } else {
            self.port.send(bytes);
        }
    }

    fn receive(&self) -> Option<u8> {
        if self.is_remote() {
            self.tunnel.exchange.borrow_mut().receive()
        } else {
            self.port.receive()
        }
    }

    /// None of the gallery's bytes comes here, since its first are a ping.
    fn pass_on(&self, byte: u8) {
        self.port.pass_on(byte);
    }

    fn is_remote(&self) -> bool {
        self.tunnel.is_open()
    }

    fn may_interrupt(&self, exhibit: &Exhibit) -> bool {
        self.objection.set(match self.is_remote() {
            true if exhibit.is_in_service() => IN_SERVICE,
            true if exhibit.is_visitor_playing() => VISITOR_PLAYING,
            _ => "",
        });
        self.objection().is_empty()
    }

    fn objection(&self) -> &'static str {
        self.objection.get()
    }

    fn tend(&self, is_idle: bool, context: &mut Context) {
        let mut has_news = self.has_closed.take();
        if self.is_remote() {
            has_news |= self.tunnel.exchange.borrow_mut().finish_piece(is_idle);
            while let Some(byte) = self.port.receive() {
                self.screen(byte);
            }
        }
        if has_news {
            self.tunnel.has_news.set(true);
            context.shared.alert_capsules();
        }
    }
}
