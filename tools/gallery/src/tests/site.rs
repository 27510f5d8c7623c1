//! A whole gallery on real Mosquitto, with simulated boards.

use std::io::{self, Write};
use std::net::{SocketAddr, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::simulated::{Board, Running, Simulation};
use crate::view::{Details, Health, Id};
use crate::{DataFolder, Gallery, Options};

pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Site {
    pub gallery: Gallery,
    pub simulation: Simulation,
    pub folder: TempDir,
}

impl Site {
    pub fn start(adjust: impl FnOnce(&mut Options)) -> Self {
        let folder = TempDir::new().unwrap();
        let mut options = Options::on_loopback(folder.path());
        adjust(&mut options);
        let gallery = Gallery::start(options).unwrap();
        until(|| gallery.fleet().broker().connected);
        let simulation = Simulation::new(gallery.fleet().broker().address.parse().unwrap());
        Self { gallery, simulation, folder }
    }

    /// Returns once the gallery has heard all that the board has to say.
    pub fn add(&self, number: u32, exhibit: &str) -> Running {
        let key = DataFolder::at(self.folder.path()).key().unwrap();
        let mut board = Board::new(number, exhibit, Some(key.public()));
        board.status.uptime_s = 3600;
        // Otherwise the gallery would set its clock, and use up a ticket in mid-test.
        board.status.time = jiff::Timestamp::now().as_second().try_into().ok();
        let board = self.simulation.add(board);
        self.wait(board.id(), |it| it.summary.health == Health::Up && !it.wear.is_empty());
        board
    }

    #[track_caller]
    pub fn wait(&self, id: Id, holds: impl Fn(&Details) -> bool) {
        let fleet = self.gallery.fleet();
        let found = fleet.wait_for(id, PATIENCE, |board| holds(board).then_some(()));
        assert!(found.is_some(), "{:#?}", fleet.board(id));
    }

    /// As the gallery's own page would ask, unless `headers` say otherwise.
    pub fn ask(&self, request: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
        ask(self.gallery.address(), request, headers, body)
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> String {
        let (status, body) = self.ask(&format!("GET {path}"), &[], "");
        assert_eq!(status, 200, "{body}");
        body
    }
}

fn ask(server: SocketAddr, request: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
    let (host, origin) = (server.to_string(), format!("http://{server}"));
    let usual = [("Host", &*host), ("Origin", &origin), ("Content-Type", "application/json")];
    let usual = usual.iter().filter(|(name, _)| headers.iter().all(|(other, _)| other != name));
    let headers = usual.chain(headers).filter(|(_, value)| !value.is_empty());
    let headers: String = headers.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let text =
        format!("{request} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
    let mut stream = TcpStream::connect(server).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    let answer = io::read_to_string(stream).unwrap();
    (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
}

#[track_caller]
pub fn until(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "it never came about");
        thread::sleep(Duration::from_millis(10));
    }
}
