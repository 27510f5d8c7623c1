//! A real broker, and a client of it that shares no code with the app's.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use socket2::{Domain, Socket, Type};
use tempfile::TempDir;

pub const USERNAME: &str = "exhibit";
pub const PASSWORD: &str = "open sesame";
const PATIENCE: Duration = Duration::from_secs(60);

/// A port that refuses connections, and that no other test is given.
pub struct Port(Socket);

impl Port {
    pub fn reserve() -> Self {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        // Mosquitto sets this too, so it can listen on the port.
        socket.set_reuse_address(true).unwrap();
        socket.bind(&SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into()).unwrap();
        Self(socket)
    }

    pub fn number(&self) -> u16 {
        self.0.local_addr().unwrap().as_socket().unwrap().port()
    }
}

pub struct Mosquitto {
    process: Child,
    folder: TempDir,
    port: u16,
}

impl Mosquitto {
    /// `settings` are more lines for its file.
    pub fn start(port: &Port, settings: &str) -> Self {
        let (port, folder) = (port.number(), TempDir::new().unwrap());
        let mut command = tockade_image::mosquitto().unwrap();
        let tool = Path::new(command.get_program()).with_file_name("../bin/mosquitto_passwd");
        let mut add_user = Command::new(tool);
        add_user.args(["-b", "-c", "users", USERNAME, PASSWORD]).current_dir(&folder);
        assert!(add_user.status().unwrap().success());

        let listener = format!("listener {port} 127.0.0.1\nset_tcp_nodelay true\nuser root");
        let file = format!("{listener}\nallow_anonymous true\npassword_file users\n{settings}\n");
        fs::write(folder.path().join("conf"), file).unwrap();
        let log = fs::File::create(folder.path().join("log")).unwrap();
        command.args(["-c", "conf"]).current_dir(&folder).stdout(Stdio::null()).stderr(log);
        Self { process: command.spawn().unwrap(), folder, port }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    /// It has subscribed to every board's topics.
    pub fn client(&self) -> Client {
        let started = Instant::now();
        let stream = loop {
            match TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)) {
                Ok(stream) => break stream,
                Err(error) => assert!(started.elapsed() < PATIENCE, "{error}: {}", self.log()),
            }
            thread::sleep(Duration::from_millis(5));
        };
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut client = Client { stream, board: String::new(), heard: Vec::new() };
        client.send(0x10, &[&string("MQTT"), &[4, 2, 0, 0], &string("")]);
        client.send(0x82, &[&[0, 1], &string("tockade/#"), &[0]]);
        client.catch_up();
        client
    }

    /// What a new subscriber is given.
    pub fn retained(&self) -> BTreeMap<String, String> {
        let heard = self.client().heard.into_iter();
        heard.map(|(topic, payload)| (topic, String::from_utf8(payload).unwrap())).collect()
    }
}

impl Drop for Mosquitto {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

/// It speaks MQTT 3.1.1, and its topics are the parts that follow the board's id.
pub struct Client {
    stream: TcpStream,
    /// The one that was last heard from.
    pub board: String,
    pub heard: Vec<(String, Vec<u8>)>,
}

impl Client {
    pub fn publish(&mut self, topic: &str, payload: &[u8]) {
        self.send(0x30, &[&string(&full_name(&self.board, topic)), payload]);
        self.catch_up();
    }

    pub fn retain(&mut self, topic: &str, payload: &[u8]) {
        self.send(0x31, &[&string(&full_name(&self.board, topic)), payload]);
        self.catch_up();
    }

    /// Returns once Mosquitto has dealt with all that the board has sent. It has one thread, and
    /// reads a packet from each client in turn, so it has when a few pings bring nothing else.
    pub fn catch_up(&mut self) {
        let mut quiet_pings = 0;
        while quiet_pings < 3 {
            let before = self.heard.len();
            self.ping();
            quiet_pings = if self.heard.len() == before { quiet_pings + 1 } else { 0 };
        }
    }

    /// In real time.
    pub fn wait_for_message(&mut self) -> (String, Vec<u8>) {
        let started = Instant::now();
        while self.heard.is_empty() {
            assert!(started.elapsed() < PATIENCE);
            self.ping();
        }
        self.heard.remove(0)
    }

    /// Reads up to the answer.
    fn ping(&mut self) {
        self.send(0xC0, &[]);
        loop {
            let (kind, body) = self.read_packet();
            match (kind >> 4, &body[..]) {
                (3, &[high, low, ref rest @ ..]) => {
                    let (topic, payload) = rest.split_at(u16::from_be_bytes([high, low]).into());
                    let topic = str::from_utf8(topic).unwrap().strip_prefix("tockade/").unwrap();
                    let (board, topic) = topic.split_once('/').unwrap();
                    self.board = board.into();
                    self.heard.push((topic.into(), payload.into()));
                }
                (13, _) => return,
                _ => {}
            }
        }
    }

    fn send(&mut self, kind: u8, parts: &[&[u8]]) {
        self.stream.write_all(&packet(kind, parts)).unwrap();
    }

    fn read_packet(&mut self) -> (u8, Vec<u8>) {
        let mut read = |len| {
            let mut bytes = vec![0; len];
            self.stream.read_exact(&mut bytes).map(|()| bytes).unwrap()
        };
        let (kind, mut len) = (read(1)[0], 0);
        for shift in [0, 7, 14, 21] {
            let byte = read(1)[0];
            len |= usize::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                break;
            }
        }
        (kind, read(len))
    }
}

pub fn packet(kind: u8, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    let (mut header, mut len) = (vec![kind], body.len());
    while len >= 0x80 {
        header.push(len as u8 | 0x80);
        len >>= 7;
    }
    [header, vec![len as u8], body].concat()
}

pub fn string(text: &str) -> Vec<u8> {
    [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat()
}

pub fn full_name(board: &str, topic: &str) -> String {
    format!("tockade/{board}/{topic}")
}
