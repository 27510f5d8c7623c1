//! A board on the bench's network, and perhaps a broker.
//!
//! The board's time stands still while a server works, so no test depends on the computer's speed.

use std::cell::RefMut;
use std::mem;
use std::rc::Rc;
use std::time::Duration;

use embassy_futures::poll_once;
use serde::de::DeserializeOwned;
use tockade_abi::driver::gallery::Settings;
use tockade_bench::Network;
use tockade_gallery_wire::command::Verdict;

use crate::mosquitto::{Client, Mosquitto, Port};
use crate::samples;
use crate::stand_ins::{App, Board, Kernel, NOW_MS};

/// How finely the router's own timers are kept.
const SLICE_MS: u64 = 10;
/// So long after the board's last frame, the router has passed on all its bytes.
const SETTLING_MS: u64 = 300;

pub struct World {
    pub board: Rc<Board>,
    pub network: Network,
    pub port: Port,
    broker: Option<(Mosquitto, Client)>,
    app: App,
    /// The cable is cut further on, so the board still has its link.
    pub is_cut_off: bool,
    /// Each frame that the board has sent, and when.
    pub sent: Vec<(u64, Vec<u8>)>,
    pub rounds: u64,
}

impl World {
    /// Its broker has not been started.
    pub fn new(change: impl FnOnce(&mut Settings)) -> Self {
        NOW_MS.set(0);
        let (port, mut network) = (Port::reserve(), Network::new());
        let mut settings = samples::settings(port.number());
        change(&mut settings);
        network.open_ports = vec![settings.broker_port, settings.time_server_port];
        let board = Board::new(settings);
        samples::furnish(&mut board.kernel.borrow_mut());
        let (app, sent) = (board.start_app(1), Vec::new());
        Self { board, network, port, broker: None, app, is_cut_off: false, sent, rounds: 0 }
    }

    /// The board has said all that it has to say, and that has been forgotten.
    pub fn connected() -> Self {
        let mut world = Self::new(|_| {});
        world.start_broker("");
        world.hear_until("status");
        world.hear_for(1);
        world
    }

    pub fn start_broker(&mut self, settings: &str) {
        let broker = Mosquitto::start(&self.port, settings);
        let mut client = broker.client();
        client.board = samples::BOARD.into();
        self.broker = Some((broker, client));
    }

    pub fn stop_broker(&mut self) {
        self.broker = None;
    }

    pub fn broker(&self) -> &Mosquitto {
        &self.broker.as_ref().unwrap().0
    }

    pub fn client(&mut self) -> &mut Client {
        &mut self.broker.as_mut().unwrap().1
    }

    pub fn kernel(&self) -> RefMut<'_, Kernel> {
        self.board.kernel.borrow_mut()
    }

    pub fn restart_app(&mut self, seed: u64) {
        self.app = self.board.start_app(seed);
    }

    /// Takes what the console has said, with `PORT` for the broker's port.
    pub fn console(&self) -> Vec<String> {
        let port = format!(":{}", self.kernel().settings.broker_port);
        self.board.console.take().iter().map(|line| line.replace(&port, ":PORT")).collect()
    }

    /// The rest that the app last asked for, and its next round.
    pub fn step(&mut self) {
        let wake_at = NOW_MS.get() + self.board.rest_ms.get();
        while !self.carry_frames() && NOW_MS.get() < wake_at {
            NOW_MS.set(wake_at.min(NOW_MS.get() + SLICE_MS));
        }
        assert!(poll_once(self.app.as_mut()).is_pending());
        self.rounds += 1;
        self.carry_frames();
        let is_talking = self.sent.last().is_some_and(|it| NOW_MS.get() < it.0 + SETTLING_MS);
        if let Some((_, client)) = self.broker.as_mut().filter(|_| is_talking) {
            client.catch_up();
        }
    }

    /// The kernel has judged a command, and its upcall ends the app's rest.
    pub fn judge(&mut self, verdict: Verdict) {
        self.kernel().latest = Ok(samples::outcome(verdict));
        self.board.rest_ms.set(0);
    }

    /// Says whether a frame waits for the board.
    fn carry_frames(&mut self) -> bool {
        let now = Duration::from_millis(NOW_MS.get());
        let is_joined = self.board.has_link.get() && !self.is_cut_off;
        for frame in self.board.outgoing.take() {
            if is_joined {
                self.network.accept(now, &frame).ok();
            }
            self.sent.push((NOW_MS.get(), frame));
        }
        let mut incoming = self.board.incoming.borrow_mut();
        incoming.extend(self.network.poll(now).into_iter().filter(|_| is_joined));
        !incoming.is_empty()
    }

    /// Gives the milliseconds that it took.
    pub fn run_until(&mut self, limit_s: u64, mut is_done: impl FnMut(&mut Self) -> bool) -> u64 {
        let start = NOW_MS.get();
        while !is_done(self) {
            assert!(NOW_MS.get() - start <= 1000 * limit_s, "in vain: {:?}", self.console());
            self.step();
        }
        NOW_MS.get() - start
    }

    pub fn run_for(&mut self, seconds: u64) {
        let end = NOW_MS.get() + 1000 * seconds;
        self.run_until(seconds + 1, |_| NOW_MS.get() >= end);
    }

    /// Takes the messages that have come by the end of this time.
    pub fn hear_for(&mut self, seconds: u64) -> Heard {
        self.run_for(seconds);
        Heard(mem::take(&mut self.client().heard))
    }

    /// Takes the messages up to the next on this topic.
    pub fn hear_until(&mut self, topic: &str) -> Heard {
        let find = |world: &mut Self| world.client().heard.iter().position(|it| it.0 == topic);
        self.run_until(30, |world| find(world).is_some());
        let last = find(self).unwrap();
        Heard(self.client().heard.drain(..=last).collect())
    }
}

pub struct Heard(pub Vec<(String, Vec<u8>)>);

impl Heard {
    pub fn topics(&self) -> Vec<&str> {
        self.0.iter().map(|(topic, _)| topic.as_str()).collect()
    }

    pub fn on(&self, topic: &str) -> Vec<&[u8]> {
        self.0.iter().filter(|it| it.0 == topic).map(|(_, payload)| &payload[..]).collect()
    }

    pub fn last<T: DeserializeOwned>(&self, topic: &str) -> T {
        serde_json::from_slice(self.on(topic).last().expect(topic)).unwrap()
    }
}
