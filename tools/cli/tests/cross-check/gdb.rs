//! A real GDB debugs a game under `tockade run --gdb`.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;

use crate::run::{Run, signal, tockade};

const GAME: &str = r#"#![cfg_attr(target_os = "none", no_std, no_main)]
use tockade_sdk::{Canvas, Game, Input, Random, rgb};
tockade_sdk::game!(Tally);
struct Tally { score: i32, depth: u32 }
impl Game for Tally {
    fn new(_: Random) -> Self { Self { score: 0, depth: 0 } }
    fn update(&mut self, _: &Input) {
        let bonus = double(21);
        self.score += bonus;
        assert!(self.score > 0);
        dive(self.depth);
    }
    fn draw(&self, canvas: &mut Canvas) { canvas.centred_text(2, rgb(0xFFFFFF), self.score); }
}
fn double(points: i32) -> i32 {
    points * 2
}
fn dive(depth: u32) -> u32 { if depth == 0 { 0 } else { dive(depth - 1) + 1 } }
"#;

/// Only a test that is going to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
const DONE: &str = "<done>";

struct Gdb {
    child: Child,
    lines: Receiver<String>,
}

impl Gdb {
    /// Pastes a command into a shell.
    fn start(command: &str) -> Self {
        let (output, input) = io::pipe().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec {command} -nx -quiet")]).stdin(Stdio::piped());
        let child = shell.stdout(input.try_clone().unwrap()).stderr(input).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let mut printed = BufReader::new(output).lines().map_while(Result::ok);
        thread::spawn(move || printed.try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    fn send(&mut self, command: &str) {
        let sent = writeln!(self.child.stdin.as_ref().unwrap(), "{command}\necho \\n{DONE}\\n");
        sent.expect("this test needs gdb-multiarch, which `make cross-check` installs");
    }

    /// Waits for the command that was sent to end, and checks what it printed.
    #[track_caller]
    fn expect(&mut self, wanted: &[&str]) {
        let lines = std::iter::from_fn(|| self.lines.recv_timeout(PATIENCE).ok());
        let printed = Vec::from_iter(lines.take_while(|line| line != DONE)).join("\n");
        for text in wanted {
            assert!(printed.contains(text), "GDB did not print `{text}`, but:\n{printed}");
        }
    }

    #[track_caller]
    fn ask(&mut self, command: &str, wanted: &[&str]) {
        self.send(command);
        self.expect(wanted);
    }
}

impl Drop for Gdb {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Its name needs quotes in a shell.
fn home_with_game() -> TempDir {
    let home = tempfile::Builder::new().prefix("Ada's games ").tempdir().unwrap();
    assert!(tockade(&home).args(["new", "tally"]).output().unwrap().status.success());
    fs::write(home.path().join("tally/src/main.rs"), GAME).unwrap();
    home
}

fn debug(home: &TempDir, port: u16) -> Command {
    let mut command = tockade(home);
    command.current_dir(home.path().join("tally"));
    command.args(["run", "arcade", "--no-open", "--gdb", "--gdb-port", &port.to_string()]);
    command
}

/// Waits for the page to say that the exhibit is stopped, and gives the board's time.
fn stopped(run: &Run, banner: &str) -> u64 {
    run.tab().until_banner(banner);
    run.tab().until("status", |_| true)["now_ms"].as_u64().unwrap()
}

fn until_running(run: &Run) {
    run.tab().until("banners", |it| !it.to_string().contains("stopped"));
}

#[test]
fn gdb_stops_a_game_and_its_clock_and_follows_it_through_crashes_and_a_swap() {
    let home = home_with_game();
    let mut run = Run::start(debug(&home, 0).arg("--watch"));
    let command = run.news.iter().find_map(|line| line.split_once("another terminal: "));
    let command = command.unwrap().1.to_owned();
    let attach = command.rsplit('\'').nth(1).unwrap();
    assert!(attach.starts_with("target remote 127.0.0.1:"), "{command}");

    let mut gdb = Gdb::start(&command);
    gdb.ask("break update", &["src/main.rs, line 8"]);
    gdb.ask("continue", &["Breakpoint 1, tally::{impl#0}::update"]);
    gdb.ask("set var self.score = 100", &[]);
    gdb.ask("step", &["tally::double (points=21)"]);
    gdb.ask("backtrace", &["#1 ", "update", "src/main.rs:8", "tockade_main"]);
    gdb.ask("pipe backtrace | tail -n 1", &["in tockade_start"]);
    gdb.ask("finish", &["42"]);
    gdb.ask("until 10", &["assert!"]);
    gdb.ask("print (self.score + bonus)", &["= 184"]);
    gdb.ask("print tally::double(4)", &["= 8"]);
    gdb.ask("continue", &["Breakpoint 1,"]);
    gdb.ask("print self.score", &["= 142"]);

    // This wait is longer than the watchdog or the heartbeat allows. A second GDB is turned away.
    let before_ms = stopped(&run, "Stopped in GDB, at src/main.rs:8");
    thread::sleep(Duration::from_secs(3));
    Gdb::start(&command).ask("backtrace", &["No stack"]);
    gdb.ask("continue", &["Breakpoint 1,"]);
    gdb.ask("print self.score", &["= 184"]);
    let passed_ms = stopped(&run, "Stopped in GDB") - before_ms;
    assert!(passed_ms < 500, "{passed_ms} ms passed on the board");

    // A step goes over the system calls and the interrupts of a whole frame.
    gdb.ask("delete", &[]);
    gdb.ask("stepi 3000", &[]);
    gdb.ask("backtrace", &["tockade_main"]);
    gdb.send("continue");
    until_running(&run);
    signal("INT", gdb.child.id().into());
    gdb.expect(&["SIGINT"]);
    gdb.ask("backtrace", &["tockade_main"]);

    gdb.ask("break update", &[]);
    gdb.ask("detach", &["detached"]);
    until_running(&run);
    let node = &run.tab().until("status", |_| true)["nodes"][0];
    assert_eq!([&node["resets"], &node["processes"][0]["faults"]], [&json!(0); 2]);
    gdb.ask(attach, &[]);

    for (damage, signal, innermost) in
        [("score = -999", "SIGABRT", "src/main.rs:10"), ("depth = 99999", "SIGSEGV", "tally::dive")]
    {
        gdb.ask("continue", &["Breakpoint 2,"]);
        gdb.ask(&format!("set var self.{damage}"), &[]);
        gdb.ask("continue", &[signal]);
        gdb.ask("backtrace 6", &[innermost]);
        stopped(&run, "as tally crashes");
    }

    // The swap moves `update`, both in the file and in flash.
    gdb.ask("disable", &[]);
    gdb.send("continue");
    let saved = format!("\n{}", GAME.replace("points * 2", "points * points - points"));
    fs::write(home.path().join("tally/src/main.rs"), saved).unwrap();
    gdb.expect(&["tally has been replaced", attach]);
    gdb.ask(attach, &[]);
    gdb.ask("enable", &[]);
    gdb.ask("continue", &["Breakpoint 2,", "src/main.rs:9"]);
    gdb.ask("print tally::double(4)", &["= 12"]);

    stopped(&run, "Stopped in GDB");
    signal("INT", -run.id());
    assert!(run.end().0.success());
    let mut kept = fs::read_dir(home.path().join("tockade")).into_iter().flatten();
    assert!(kept.all(|it| !it.unwrap().path().join("main.flash").exists()), "flash was kept");
}

#[test]
fn a_missing_device_is_not_taken_for_a_lack_of_room() {
    let home = home_with_game();
    let game = GAME.replace(
        "impl Game for Tally {",
        "tockade_sdk::devices! { struct Inputs { lid: tockade_sdk::devices::Switch } struct Outputs {} }
        impl Game<Canvas, Inputs> for Tally {",
    );
    fs::write(home.path().join("tally/src/main.rs"), game.replace("&Input)", "&Input<Inputs>)"))
        .unwrap();
    let output = debug(&home, 0).args(["--port", "0"]).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(said.contains("needs `lid`") && !said.contains("unoptimised"), "{said}");
}

#[test]
fn a_port_that_is_in_use_is_named() {
    let (home, taken) = (home_with_game(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
    let port = taken.local_addr().unwrap().port();
    let output = debug(&home, port).args(["--port", "0"]).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success());
    assert!(said.contains(&format!("GDB on port {port}")) && said.contains("--gdb-port"), "{said}");
}
