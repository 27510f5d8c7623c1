//! Reads the retained messages again, a few boards at a time.
//!
//! A subscription to every board brings all their retained messages at once, and a broker silently drops
//! those that it cannot queue: by default, Mosquitto queues 1,000. A short-lived subscription to one board
//! brings that board's again. The answer to ending it comes after them, so the queue is then empty.

use std::collections::{BTreeSet, VecDeque};

use rumqttc::{AsyncClient, QoS, SubscribeFilter};
use tockade_gallery_wire::topic;

use crate::intake::{self, Topic};
use crate::view::Id;

/// A board has at most about 110 retained messages.
const BOARDS_AT_ONCE: usize = 8;

pub struct CatchUp {
    client: AsyncClient,
    /// Finds the boards that the first subscription lost altogether.
    roll_call: Option<String>,
    met: BTreeSet<Id>,
    waiting: VecDeque<Id>,
    /// The filters that have been asked for, and are to be given up when the broker has answered.
    filters: Vec<String>,
    /// How many of them the broker has yet to let go.
    unsubscribing: usize,
    /// No answer has come since the last ping was sent.
    is_unanswered: bool,
}

impl CatchUp {
    /// Is made as the subscription to every board is asked for.
    pub fn new(client: AsyncClient) -> Self {
        let roll_call = format!("{}/+/{}", topic::ROOT, topic::ONLINE);
        // Giving up a filter that was never asked for marks the end of that subscription's messages.
        let filters = vec![roll_call.clone()];
        Self {
            client,
            roll_call: Some(roll_call),
            met: BTreeSet::new(),
            waiting: VecDeque::new(),
            filters,
            unsubscribing: 0,
            is_unanswered: false,
        }
    }

    pub fn heard(&mut self, id: Id, topic: Topic, retained: bool) {
        // A board that has just connected is about to publish everything.
        let is_connecting = topic == Topic::Online && !retained;
        if self.met.insert(id) && !is_connecting {
            self.waiting.push_back(id);
            self.go_on();
        }
    }

    pub fn subscribed(&mut self) {
        self.is_unanswered = false;
        self.unsubscribe();
    }

    pub fn unsubscribed(&mut self) {
        self.is_unanswered = false;
        if self.unsubscribing == 1 {
            self.filters.clear();
        }
        self.unsubscribing = self.unsubscribing.saturating_sub(1);
        self.go_on();
    }

    pub fn pinged(&mut self) {
        self.is_unanswered = !self.filters.is_empty();
    }

    /// A broker with a full queue drops its answers too. One that a ping has overtaken is lost.
    pub fn ping_answered(&mut self) {
        match self.unsubscribing {
            _ if !self.is_unanswered => {}
            0 => self.subscribe(),
            _ => self.unsubscribe(),
        }
    }

    fn go_on(&mut self) {
        if !self.filters.is_empty() {
            return;
        }
        self.filters.extend(self.roll_call.take());
        if self.filters.is_empty() {
            let boards = self.waiting.drain(..self.waiting.len().min(BOARDS_AT_ONCE));
            self.filters.extend(boards.map(|id| intake::path(id, "#")));
        }
        if !self.filters.is_empty() {
            self.subscribe();
        }
    }

    fn subscribe(&self) {
        let filter = |path: &String| SubscribeFilter::new(path.clone(), QoS::AtMostOnce);
        _ = self.client.try_subscribe_many(self.filters.iter().map(filter));
    }

    fn unsubscribe(&mut self) {
        self.unsubscribing = self.filters.len();
        self.filters.iter().for_each(|filter| _ = self.client.try_unsubscribe(filter));
    }
}
