//! Stand-ins for boards, for tests and measurements. They publish what a board would, each on its own
//! connection to a real broker, and obey only commands whose signatures hold.

mod board;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use rumqttc::{AsyncClient, Event, EventLoop, LastWill, MqttOptions, Packet, QoS};
use tockade_gallery_wire::topic;
use tokio::runtime::Runtime;
use tokio::sync::watch;
use tokio::task::AbortHandle;
use tokio::time::{Instant, sleep, timeout_at};

pub use self::board::Board;
use crate::intake::path;
use crate::view::Id;

const KEEP_ALIVE: Duration = Duration::from_secs(10);
const STATUS_EVERY: Duration = Duration::from_secs(60);
const RETRY_AFTER: Duration = Duration::from_millis(250);
const MAX_UNSENT: usize = 64;

/// Runs boards on one thread, until it is dropped.
pub struct Simulation {
    broker: SocketAddr,
    runtime: Runtime,
}

/// Dropping it closes the board's connection, so the broker publishes its last will at once.
pub struct Running {
    board: watch::Sender<Board>,
    task: AbortHandle,
}

impl Simulation {
    pub fn new(broker: SocketAddr) -> Self {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        Self { broker, runtime: runtime.expect("a thread can be started") }
    }

    pub fn add(&self, board: Board) -> Running {
        let board = watch::Sender::new(board);
        let task = self.runtime.spawn(run(board.clone(), self.broker)).abort_handle();
        Running { board, task }
    }
}

impl Running {
    pub fn id(&self) -> Id {
        self.board.borrow().id
    }

    pub fn read(&self) -> Board {
        self.board.borrow().clone()
    }

    /// The board then publishes whatever has changed.
    pub fn change(&self, change: impl FnOnce(&mut Board)) {
        self.board.send_modify(change);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn run(board: watch::Sender<Board>, broker: SocketAddr) {
    let (id, mut cable) = (board.borrow().id, board.subscribe());
    let mut options = MqttOptions::new(id.to_string(), broker.ip().to_string(), broker.port());
    let will = LastWill::new(path(id, topic::ONLINE), "false", QoS::AtMostOnce, true);
    options.set_keep_alive(KEEP_ALIVE).set_last_will(will);
    loop {
        let (client, mut events) = AsyncClient::new(options.clone(), MAX_UNSENT);
        events.network_options.set_tcp_nodelay(true);
        _ = client.try_subscribe(path(id, topic::COMMAND), QoS::AtMostOnce);
        tokio::select! {
            biased;
            _ = cable.wait_for(|board| !board.plugged_in) => {}
            () = listen(&board, &client, &mut events) => {}
            () = report(&board, &client) => {}
        }
        // The connection stays open meanwhile, since a pulled cable tells the broker nothing.
        _ = cable.wait_for(|board| board.plugged_in).await;
        sleep(RETRY_AFTER).await;
    }
}

async fn listen(board: &watch::Sender<Board>, client: &AsyncClient, events: &mut EventLoop) {
    while let Ok(event) = events.poll().await {
        if let Event::Incoming(Packet::Publish(command)) = event {
            board.send_modify(|board| {
                let outcome = board::json(&board.obey(&command.payload));
                let path = path(board.id, topic::OUTCOME);
                _ = client.try_publish(path, QoS::AtMostOnce, false, outcome);
            });
        }
    }
}

async fn report(board: &watch::Sender<Board>, client: &AsyncClient) {
    let (id, mut changes) = (board.borrow().id, board.subscribe());
    let (mut sent, mut status_due) = (BTreeMap::<String, Vec<u8>>::new(), Instant::now());
    loop {
        if Instant::now() >= status_due {
            sent.remove(&path(id, topic::STATUS));
            status_due = Instant::now() + STATUS_EVERY;
        }
        let messages = changes.borrow_and_update().retained();
        let is_gone = |path: &&String| messages.iter().all(|(other, _)| other != *path);
        let withdrawn = sent.keys().filter(is_gone).map(|path| (path.clone(), Vec::new()));
        let changed = messages.iter().filter(|(path, payload)| sent.get(path) != Some(payload));
        for (path, payload) in changed.cloned().chain(withdrawn).collect::<Vec<_>>() {
            _ = client.publish(path, QoS::AtMostOnce, true, payload).await;
        }
        sent = messages.into_iter().collect();
        _ = timeout_at(status_due, changes.changed()).await;
    }
}
