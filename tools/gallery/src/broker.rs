//! Mosquitto, for a gallery that has no broker of its own.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::chore::Chore;
use crate::{Error, reachable};

/// Runs Mosquitto with enough files for every board, beside a shell that ends it when standard input
/// closes. That happens however the gallery ends, even by SIGKILL.
const LAUNCH: &str = r#"
    ulimit -S -n 4096 2>/dev/null || ulimit -S -n "$(ulimit -H -n)"
    exec 3<&0
    (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
    exec "$0" -c "$1" </dev/null 3<&-
"#;

/// Nothing is kept on disk, since each board publishes all that it has whenever it connects. The queue
/// must hold every retained message at once, for a client that has just subscribed.
const SETTINGS: &str = "
allow_anonymous true
persistence false
max_connections 4000
max_packet_size 4096
max_queued_messages 500000
memory_limit 536870912
set_tcp_nodelay true
connection_messages false
log_timestamp false
log_dest stderr
";

const CHECK_EVERY: Duration = Duration::from_millis(250);
/// Another program may take a free port between its being chosen and Mosquitto's starting.
const TRIES_FOR_A_FREE_PORT: usize = 5;

/// Runs until it is dropped, and is started again if it dies.
pub struct Broker {
    address: SocketAddr,
    _keeper: Chore,
    running: Arc<Mutex<Mosquitto>>,
}

impl Broker {
    /// Port 0 stands for any free one. The broker is listening when this returns.
    pub fn start(address: SocketAddr) -> Result<Self, Error> {
        Self::with_settings(address, "")
    }

    /// `more` is added to Mosquitto's configuration.
    pub(crate) fn with_settings(wanted: SocketAddr, more: &str) -> Result<Self, Error> {
        let program = tockade_image::mosquitto()?.get_program().to_owned();
        let mut tries = if wanted.port() == 0 { TRIES_FOR_A_FREE_PORT } else { 1 };
        let (address, settings, running) = loop {
            let probe = TcpListener::bind(wanted).and_then(|probe| probe.local_addr());
            let address = probe.map_err(|source| Error::BrokerPort { address: wanted, source })?;
            let settings =
                format!("listener {} {}{SETTINGS}{more}\n", address.port(), address.ip());
            tries -= 1;
            match Mosquitto::start(&program, &settings) {
                Ok(running) => break (address, settings, running),
                Err(error) if tries == 0 => return Err(Error::Broker(error)),
                Err(_) => {}
            }
        };
        let running = Arc::new(Mutex::new(running));
        let kept = running.clone();
        let keeper = Chore::every(CHECK_EVERY, move |_| {
            let mut running = kept.lock().unwrap_or_else(PoisonError::into_inner);
            // Until this works, the page says that there is no broker.
            if running.has_ended()
                && let Ok(next) = Mosquitto::start(&program, &settings)
            {
                *running = next;
            }
        });
        Ok(Self { address, _keeper: keeper, running })
    }

    /// It changes when the broker is started again.
    pub fn process_id(&self) -> u32 {
        self.running.lock().unwrap_or_else(PoisonError::into_inner).0.id()
    }

    pub fn listening_on(&self) -> SocketAddr {
        self.address
    }

    /// Where a program on this computer can reach it.
    pub fn address(&self) -> SocketAddr {
        reachable(self.address)
    }
}

struct Mosquitto(Child);

impl Mosquitto {
    fn start(program: &OsString, settings: &str) -> io::Result<Self> {
        let mut file = NamedTempFile::new()?;
        file.write_all(settings.as_bytes())?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", LAUNCH]).arg(program).arg(file.path());
        // The environment may hold passwords. The group is what `kill 0` ends.
        shell.env_clear().process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut running = Self(shell.spawn()?);

        let mut log = BufReader::new(running.0.stderr.take().expect("it was piped"));
        let mut said = String::new();
        while log.read_line(&mut said)? > 0 {
            if said.ends_with(" running\n") {
                thread::spawn(move || io::copy(&mut log, &mut io::sink()));
                return Ok(running);
            }
        }
        Err(io::Error::other(said.trim().to_owned()))
    }

    fn has_ended(&mut self) -> bool {
        !matches!(self.0.try_wait(), Ok(None))
    }
}

impl Drop for Mosquitto {
    fn drop(&mut self) {
        // This closes its standard input first.
        _ = self.0.wait();
    }
}
