//! A running `tockade run`, and a stand-in for one of its tabs.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

pub const TOCKADE: &str = env!("CARGO_BIN_EXE_tockade");
/// Only a test that is going to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// The command, with all that it keeps and announces in `home`.
pub fn tockade(home: &TempDir) -> Command {
    let mut command = Command::new(TOCKADE);
    command
        .current_dir(home)
        .env("XDG_STATE_HOME", home.path())
        .env("XDG_RUNTIME_DIR", home.path());
    command
}

pub fn run_arcade(home: &TempDir) -> Command {
    let mut command = tockade(home);
    command.args(["run", "arcade"]);
    command
}

pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(1));
    }
}

/// A negative `target` is a process group.
pub fn signal(name: &str, target: i64) {
    let status = Command::new("kill").args(["-s", name, "--", &target.to_string()]).status();
    assert!(status.unwrap().success());
}

/// Every process on the machine, with its parent.
fn processes() -> Vec<(i64, i64)> {
    let listing = Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output().unwrap();
    let listing = String::from_utf8(listing.stdout).unwrap();
    let ids: Vec<i64> = listing.split_whitespace().map(|id| id.parse().unwrap()).collect();
    ids.chunks(2).map(|pair| (pair[0], pair[1])).collect()
}

pub fn children_of(parent: i64) -> Vec<i64> {
    processes().into_iter().filter(|&(_, its)| its == parent).map(|(id, _)| id).collect()
}

pub struct Run {
    child: Child,
    pub port: u16,
    /// What it said after its address: where the consoles are, and the flash.
    pub news: Vec<String>,
}

impl Run {
    /// Starts it as a shell starts a job, in a process group of its own, and waits for its address.
    pub fn start(command: &mut Command) -> Self {
        command.args(["--port", "0"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut run =
            Self { child: command.process_group(0).spawn().unwrap(), port: 0, news: Vec::new() };
        let mut lines =
            BufReader::new(run.child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let line = lines.next().unwrap_or_default();
        let Some((_, rest)) = line.split_once("http://127.0.0.1:") else {
            panic!("it did not start: {}", run.end().1);
        };
        run.port = rest.split_once('/').unwrap().0.parse().unwrap();
        while !run.news.last().is_some_and(|line| line.starts_with("Flash")) {
            run.news.push(lines.next().unwrap());
        }
        run
    }

    pub fn id(&self) -> i64 {
        self.child.id().into()
    }

    /// Waits until Renode is its only child.
    pub fn renode(&self) -> i64 {
        wait_for("one child", || {
            let children = children_of(self.id());
            (children.len() == 1).then(|| children[0])
        })
    }

    /// Waits for it to end, and gives its status and all that it said on the way.
    pub fn end(&mut self) -> (ExitStatus, String) {
        let status = wait_for("the end of the run", || self.child.try_wait().unwrap());
        let mut said = String::new();
        self.child.stderr.take().unwrap().read_to_string(&mut said).unwrap();
        (status, said)
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    /// Posts as its own page would, and gives the status and the body of the answer.
    pub fn post(&self, path: &str, body: &[u8]) -> (u16, String) {
        self.post_with(&format!("Origin: http://127.0.0.1:{}", self.port), path, body)
    }

    pub fn post_with(&self, header: &str, path: &str, body: &[u8]) -> (u16, String) {
        let (mut wire, port, len) = (Wire(self.connect()), self.port, body.len());
        let head = format!(
            "POST {path} HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\n{header}\r\nContent-Length: {len}\r\n\r\n"
        );
        wire.write_all(&[head.as_bytes(), body].concat()).unwrap();
        let mut answer = Vec::new();
        // A refusal is followed by a reset, if the body was left unread.
        _ = wire.read_to_end(&mut answer);
        let answer = String::from_utf8(answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    pub fn tab(&self) -> Tab {
        let host = format!("127.0.0.1:{}", self.port);
        let mut request = format!("ws://{host}/link").into_client_request().unwrap();
        request.headers_mut().insert("origin", format!("http://{host}").parse().unwrap());
        Tab(tungstenite::client(request, Wire(self.connect())).unwrap().0)
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub fn assert_gone(id: i64) {
    assert!(processes().iter().all(|&(other, _)| other != id), "process {id} was left behind");
}

/// Ignores failures to write, so that the server's last words can be read after it has hung up.
struct Wire(TcpStream);

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).or(Ok(bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Tab(WebSocket<Wire>);

impl Tab {
    pub fn send(&mut self, message: impl ToString) {
        self.0.send(Message::text(message.to_string())).unwrap();
    }

    /// Reads up to an update of this type that `wanted` accepts.
    pub fn until(&mut self, kind: &str, mut wanted: impl FnMut(&Value) -> bool) -> Value {
        self.until_any(kind, |update| update["type"] == kind && wanted(update))
    }

    pub fn until_any(&mut self, what: &str, mut wanted: impl FnMut(&Value) -> bool) -> Value {
        wait_for(what, || match self.0.read().unwrap() {
            Message::Text(text) => Some(serde_json::from_str(&text).unwrap()).filter(&mut wanted),
            Message::Close(frame) => panic!("closed while waiting for {what}: {frame:?}"),
            _ => None,
        })
    }

    /// Waits for a banner that holds `wanted`, and gives the text of all that are then shown.
    pub fn until_banner(&mut self, wanted: &str) -> String {
        let has_it = |it: &Value| it["type"] == "banners" && it.to_string().contains(wanted);
        self.until_any(wanted, has_it).to_string()
    }

    /// The main node's console, from where this tab had got to, once it holds `wanted`.
    pub fn until_printed(&mut self, wanted: &str) -> String {
        let mut printed = String::new();
        self.until("console", |update| {
            printed += update["text"].as_str().unwrap();
            printed.contains(wanted)
        });
        printed
    }

    pub fn until_level(&mut self, input: &str, level: u16) {
        self.until("levels", |update| update["nodes"][0][input] == level);
    }

    /// Reads to the end, and gives the server's reason for it.
    pub fn closing_reason(mut self) -> String {
        wait_for("the socket to close", || match self.0.read().unwrap() {
            Message::Close(frame) => Some(frame.unwrap().reason.to_string()),
            _ => None,
        })
    }
}
