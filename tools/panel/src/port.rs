//! The far end of a node's console: its pty, or for a while an install of our own.

use std::collections::VecDeque;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use tockade_config::nucleo::CONSOLE_BAUD;
use tockade_loader::{Error, Install};

use crate::exchange::{Exchange, Turn};
use crate::live::STEP;
use crate::pty::Pty;
use crate::remote::Order;

/// What the wire carries, at ten bits a byte. A client that sends more is made to wait.
const BYTES_A_STEP: usize = CONSOLE_BAUD as usize / 10 * STEP.as_millis() as usize / 1000;

pub struct Port {
    pty: Pty,
    exchange: Exchange,
    /// If there is an install, it is of the first.
    orders: VecDeque<Order>,
    /// With the time at which it began.
    install: Option<(Install, Instant)>,
    /// Orders wait while the board is off.
    is_powered: bool,
}

/// How far an order has got.
#[derive(Clone, Copy)]
pub enum Progress {
    Queued,
    Sending {
        percent: u8,
    },
    /// The board was cut off after it had been told to commit.
    InDoubt,
}

/// An order that is over.
pub struct Finished {
    pub order: Order,
    pub outcome: Result<(), Error>,
    pub load_time: Duration,
}

impl Port {
    pub fn open() -> io::Result<Self> {
        let (exchange, orders, install) = Default::default();
        Ok(Self { pty: Pty::open()?, exchange, orders, install, is_powered: true })
    }

    pub fn path(&self) -> &Path {
        self.pty.path()
    }

    /// A swap replaces an older one of the same game that has not begun, so swaps cannot pile up.
    pub fn order(&mut self, order: Order) {
        let name = order.change.app_name();
        let mut waiting = self.orders.iter_mut().skip(self.install.is_some().into());
        match waiting.find(|old| old.is_swap() && old.change.app_name() == name) {
            Some(old) if order.is_swap() => *old = order,
            _ => self.orders.push_back(order),
        }
    }

    /// Queues a swap again, unless a later order for the same app has overtaken it.
    pub fn retry(&mut self, order: Order) {
        if self.orders.iter().all(|later| later.change.app_name() != order.change.app_name()) {
            self.orders.push_back(order);
        }
    }

    pub fn orders(&self) -> impl Iterator<Item = (&Order, Progress)> {
        self.orders.iter().enumerate().map(|(place, order)| match &self.install {
            Some((install, _)) if place == 0 && install.is_in_doubt() => (order, Progress::InDoubt),
            Some((install, _)) if place == 0 => {
                (order, Progress::Sending { percent: install.percent() })
            }
            _ => (order, Progress::Queued),
        })
    }

    /// The board has just lost power or been reset.
    pub fn interrupt(&mut self) {
        self.exchange = Exchange::default();
        self.install.iter_mut().for_each(|(install, _)| install.interrupt());
    }

    /// Takes what the board has said in the last step, and gives what to send to it.
    pub fn answer(&mut self, now: Duration, said: &[u8], is_powered: bool) -> Vec<u8> {
        self.is_powered = is_powered;
        if let Some((install, _)) = self.install.as_mut().filter(|_| is_powered) {
            let sent = install.step(said, now);
            self.pty.write(&install.take_text());
            return sent;
        }
        let sent = self.pty.read(&mut [0; BYTES_A_STEP]).to_vec();
        self.pty.write(said);
        self.exchange.follow(STEP, said, &sent);
        if is_powered && !self.is_loading() {
            let begin = |order: &Order| (Install::of(order.change.clone()), Instant::now());
            self.install = self.orders.front().map(begin);
        }
        sent
    }

    /// While it is, typing would spoil a request.
    pub fn is_loading(&self) -> bool {
        self.install.is_some() || self.exchange.turn() != Turn::Console
    }

    /// Whether to run flat out. A loader on the pty times the board's replies by the wall clock,
    /// and the board times the loader's silences by its own, so those must pass in real time.
    pub fn is_awaited(&self) -> bool {
        self.is_powered && (self.install.is_some() || self.exchange.turn() == Turn::Board)
    }

    pub fn take_finished(&mut self) -> Option<Finished> {
        let (install, began) = self.install.take_if(|(it, _)| it.verdict().is_some())?;
        let outcome = install.into_verdict()?.map(drop);
        Some(Finished { order: self.orders.pop_front()?, outcome, load_time: began.elapsed() })
    }
}
