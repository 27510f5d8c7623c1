//! Watches and commands many exhibits through an MQTT broker.
//!
//! The link feeds each message to the [`Fleet`], which holds every board in memory. The server and
//! the jobs read the fleet, and once a second its changes are written to the history.

mod board;
mod broker;
mod chore;
mod count;
mod error;
mod fleet;
mod folder;
mod history;
mod intake;
pub mod jobs;
mod link;
mod rows;
mod server;
pub mod simulated;
#[cfg(test)]
mod tests;
pub mod view;

use std::fs::File;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use tokio::runtime::Runtime;

pub use crate::broker::Broker;
pub use crate::error::Error;
pub use crate::fleet::{BoardChannel, Fleet, Kept, MessageCounts};
pub use crate::folder::DataFolder;
pub use crate::link::{BrokerAddress, MQTT_PORT};

use crate::chore::Chore;
use crate::history::History;
use crate::jobs::Jobs;
use crate::server::Door;
use crate::view::Access;

const SECOND: Duration = Duration::from_secs(1);
const LOCATE_EVERY: Duration = Duration::from_millis(100);

pub struct Options {
    pub folder: DataFolder,
    pub broker: BrokerChoice,
    /// Port 0 stands for any free one.
    pub page: SocketAddr,
    /// The host names by which other computers reach the page.
    pub names: Vec<String>,
    /// For actions.
    pub password: Option<String>,
}

pub enum BrokerChoice {
    /// Start Mosquitto on this address. Port 0 stands for any free one.
    Start(SocketAddr),
    Use {
        address: BrokerAddress,
        password: Option<String>,
    },
}

impl Options {
    /// With a broker of its own, and free ports.
    pub fn on_loopback(folder: &Path) -> Self {
        let page = (Ipv4Addr::LOCALHOST, 0).into();
        let (folder, broker) = (DataFolder::at(folder), BrokerChoice::Start(page));
        Self { folder, broker, page, names: Vec::new(), password: None }
    }
}

/// Runs until it is dropped.
pub struct Gallery {
    fleet: Fleet,
    address: SocketAddr,
    access: Access,
    // These end in this order, so that the last save has every message and none of the ending's own.
    _announcement: File,
    runtime: Runtime,
    _job_chores: [Chore; 2],
    _chores: [Chore; 2],
    saver: Arc<Saver>,
    broker: Option<Broker>,
    _claim: File,
}

impl Gallery {
    pub fn start(options: Options) -> Result<Self, Error> {
        let Options { folder, page, names, .. } = options;
        let is_shared = !page.ip().is_loopback() || !names.is_empty();
        let door = Door::new(options.password.as_deref(), is_shared)?;
        let claim = folder.claim()?;
        let key = folder.key()?;
        let (history, boards) = History::open(&folder.history())?;
        let bound = TcpListener::bind(page).and_then(|it| Ok((reachable(it.local_addr()?), it)));
        let (address, listener) =
            bound.map_err(|source| Error::Listen { address: page, source })?;
        let (broker, broker_address, broker_password) = match options.broker {
            BrokerChoice::Use { address, password } => (None, address, password),
            BrokerChoice::Start(address) => {
                let broker = Broker::start(address)?;
                let address = broker.address().into();
                (Some(broker), address, None)
            }
        };

        let clock = || Timestamp::now().as_second();
        let fleet = Fleet::new(boards, key.public(), broker_address.to_string(), clock);
        let saver = Arc::new(Saver { fleet: fleet.clone(), history: Mutex::new(history) });
        let (locating, saving) = (fleet.clone(), saver.clone());
        let chores = [
            Chore::every(LOCATE_EVERY, move |is_wanted| locating.locate(is_wanted)),
            Chore::every(SECOND, move |_| {
                saving.fleet.tick();
                _ = saving.save();
            }),
        ];

        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        let runtime = runtime.map_err(Error::Server)?;
        runtime.spawn(link::run(fleet.clone(), broker_address, broker_password));
        let access = door.access();
        let (jobs, job_chores) = Jobs::run(fleet.clone(), key, &folder);
        let router = server::router(fleet.clone(), jobs.router(), door, names);
        tockade_web::serve(&runtime, listener, router).map_err(Error::Server)?;
        Ok(Self {
            fleet,
            address,
            access,
            _announcement: folder.announce(address)?,
            runtime,
            _job_chores: job_chores,
            _chores: chores,
            saver,
            broker,
            _claim: claim,
        })
    }

    pub fn fleet(&self) -> &Fleet {
        &self.fleet
    }

    /// Where a program on this computer can reach the page.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    pub fn access(&self) -> Access {
        self.access
    }

    /// The broker that the gallery started, if it did.
    pub fn broker(&self) -> Option<&Broker> {
        self.broker.as_ref()
    }

    /// As dropping it, but says if the history could not be saved.
    pub fn stop(self) -> Result<(), Error> {
        self.runtime.shutdown_timeout(SECOND);
        self.saver.save()
    }
}

/// Saves once more when it is dropped.
struct Saver {
    fleet: Fleet,
    history: Mutex<History>,
}

impl Saver {
    fn save(&self) -> Result<(), Error> {
        let mut history = self.history.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = history.save(self.fleet.take_unsaved());
        let cause = outcome.as_ref().err().and_then(std::error::Error::source);
        self.fleet.set_save_problem(cause.map(|it| format!("the history cannot be saved: {it}")));
        outcome
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        _ = self.save();
    }
}

/// How this computer reaches what listens on `address`.
fn reachable(address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => (Ipv4Addr::LOCALHOST, address.port()).into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => (Ipv6Addr::LOCALHOST, address.port()).into(),
        _ => address,
    }
}
