//! A thousand simulated boards on real Mosquitto. It prints the figures in `docs/gallery.md`
//! and `docs/gallery-actions.md`.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use jiff::{ToSpan, civil::date};
use tockade_gallery::DataFolder;
use tockade_gallery::simulated::{Board, Running, Simulation};
use tockade_gallery::view::{DayPlays, Details, Health, List};

const BOARDS: u32 = 1000;
const GAMES: [&str; 3] = ["snake", "smacman", "bubble-trouble"];
const DAYS: usize = 101;
const PLAYS_A_DAY: u32 = 40;
const CRASHES: u32 = 16;
const PATIENCE: Duration = Duration::from_secs(300);

struct Server {
    process: Child,
    page: SocketAddr,
}

#[test]
fn a_thousand_boards() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tockade"));
    command.args(["gallery", "--port", "0", "--broker-port", "0", "--no-open", "--data"]);
    let mut process = command.arg(folder.path()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(process.stdout.take().unwrap()).lines().next();
    let data = DataFolder::at(folder.path());
    let server = Server { process, page: data.server().unwrap() };
    time_until(|| server.list().broker.connected);

    let (key, began) = (data.key().unwrap().public(), Instant::now());
    let simulation = Simulation::new(server.list().broker.address.parse().unwrap());
    let boards: Vec<_> = (0..BOARDS).map(|number| simulation.add(well_used(number, key))).collect();
    let all_plays = u64::from(BOARDS * PLAYS_A_DAY) * DAYS as u64;
    time_until(|| server.count(Health::Up) == boards.len() && server.plays() == all_plays);
    println!("all up, with every count: {:.1?}", began.elapsed());
    time_until(|| server.details(&boards[999]).crashes.len() == CRASHES as usize);

    let changes = boards.iter().step_by(5).map(|board| {
        board.change(|board| board.status.volume_percent = 50);
        time_until(|| server.details(board).summary.volume_percent == 50)
    });
    println!("from a change to the API: {}", spread(changes));
    let after = format!("GET /api/boards?after={}", server.list().revision);
    for request in
        ["GET /api/boards", &after, "POST /api/plays", "GET /metrics", "GET /csv/plays.csv"]
    {
        let times = (0..20).map(|_| time_until(|| !server.ask(request).is_empty()));
        println!("{request}: {} bytes, {}", server.ask(request).len(), spread(times));
    }

    // Each cable is pulled just after the board has spoken, when the broker is slowest to miss it.
    let pulls = thread::scope(|scope| {
        let pulls = boards[..24].iter().map(|board| {
            thread::sleep(Duration::from_millis(500));
            scope.spawn(|| {
                board.change(|board| board.status.volume_percent = 20);
                time_until(|| server.details(board).summary.volume_percent == 20);
                board.change(|board| board.plugged_in = false);
                time_until(|| {
                    thread::sleep(Duration::from_millis(100));
                    server.details(board).summary.health == Health::Down
                })
            })
        });
        pulls.collect::<Vec<_>>().into_iter().map(|it| it.join().unwrap()).collect::<Vec<_>>()
    });
    println!("from a pulled cable to the API: {}", spread(pulls.iter().copied()));
    // The broker's timers set this, and not the speed of anything.
    assert!(pulls.iter().all(|&time| time < Duration::from_secs(30)));
    assert_eq!(server.count(Health::Down), pulls.len());

    let gallery = server.process.id();
    let broker = fs::read_to_string(format!("/proc/{gallery}/task/{gallery}/children")).unwrap();
    let (broker, connected_since) = (broker.trim(), server.list().broker.since);
    println!("Mosquitto's peak memory: {}", peak_memory(broker));
    assert!(Command::new("sh").args(["-c", "kill -9 $0", broker]).status().unwrap().success());
    boards.iter().for_each(|board| {
        board.change(|board| {
            board.plugged_in = true;
            board.play(GAMES[0], "2028-01-01", 1);
        });
    });
    let back = time_until(|| {
        server.list().broker.since > connected_since
            && server.count(Health::Up) == boards.len()
            && server.plays() >= all_plays + u64::from(BOARDS)
    });
    println!("all up after the broker was killed: {back:.1?}");
    let of_games: u64 = server.list().boards.iter().map(|board| board.plays).sum();
    assert_eq!([server.plays(), of_games], [all_plays + u64::from(BOARDS); 2]);

    println!("the gallery's peak memory: {}", peak_memory(&gallery.to_string()));
    let files =
        fs::read_dir(folder.path()).unwrap().map(|it| it.unwrap().metadata().unwrap().len());
    println!("the data folder: {} bytes", files.sum::<u64>());

    let mut browser = Command::new("node");
    browser.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../panel/browser/gallery-load.js"));
    browser.env("TOCKADE", env!("CARGO_BIN_EXE_tockade"));
    assert!(browser.env("GALLERY", format!("http://{}/", server.page)).status().unwrap().success());
    assert_eq!(server.count(Health::Asleep), boards.len());
}

/// With as many days and crashes as a board keeps.
fn well_used(number: u32, key: [u8; 32]) -> Board {
    let mut board =
        Board::new(number, &format!("Gallery {}, case {number}", number / 50), Some(key));
    for (day, game) in date(2027, 1, 1).series(1.day()).zip(GAMES.iter().cycle()).take(DAYS) {
        board.play(game, &day.to_string(), PLAYS_A_DAY);
    }
    (0..CRASHES).for_each(|crash| board.crash(GAMES[0], 0x0804_8000 + 2 * crash));
    let button = board.wear[0].clone();
    board.wear = vec![button; 8];
    board.wear.iter_mut().zip(1..).for_each(|(button, number)| button.name = format!("a{number}"));
    board
}

impl Server {
    fn ask(&self, request: &str) -> String {
        let (page, mut stream) = (self.page, TcpStream::connect(self.page).unwrap());
        let headers =
            format!("Host: {page}\r\nOrigin: http://{page}\r\nContent-Type: application/json");
        let body = if request.starts_with("POST") { "{}" } else { "" };
        let text = format!(
            "{request} HTTP/1.0\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(text.as_bytes()).unwrap();
        io::read_to_string(stream).unwrap().split_once("\r\n\r\n").unwrap().1.into()
    }

    fn list(&self) -> List {
        // Asking without a pause would starve the boards.
        thread::sleep(Duration::from_millis(100));
        serde_json::from_str(&self.ask("GET /api/boards")).unwrap()
    }

    fn count(&self, health: Health) -> usize {
        self.list().boards.iter().filter(|board| board.health == health).count()
    }

    fn details(&self, board: &Running) -> Details {
        serde_json::from_str(&self.ask(&format!("GET /api/boards/{}", board.id()))).unwrap()
    }

    fn plays(&self) -> u64 {
        let days: Vec<DayPlays> = serde_json::from_str(&self.ask("POST /api/plays")).unwrap();
        days.iter().map(|day| day.plays).sum()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[track_caller]
fn time_until(mut holds: impl FnMut() -> bool) -> Duration {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "it never came about");
    }
    began.elapsed()
}

fn spread(times: impl Iterator<Item = Duration>) -> String {
    let mut times: Vec<_> = times.collect();
    times.sort();
    let [least, median, most] = [0, times.len() / 2, times.len() - 1].map(|at| times[at]);
    format!("{least:.1?} to {most:.1?}, median {median:.1?}")
}

fn peak_memory(process: &str) -> String {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim().into()
}
