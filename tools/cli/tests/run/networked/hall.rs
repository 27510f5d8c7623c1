//! Emulated boards on real Mosquitto, and the gallery that watches them.
//!
//! The boards run as fast as they can, and the broker runs in real time. On a loaded computer the
//! broker would drop a board for being slow. So slow boards are made to speak more often, and
//! whatever a drop may still have spoilt is tried again.

use std::fs::{self, File};
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use tockade_abi::map::APP_FLASH;
use tockade_bench::emulator::Emulator;
use tockade_bench::{Action, Bench, Process};
use tockade_config::Exhibit;
use tockade_gallery::view::{Details, Id, List, Summary};
use tockade_gallery::{Broker, BrokerChoice, DataFolder, Fleet, Gallery, Options};
use tockade_image::{Builder, Overrides, Toolchain};
use tockade_loader::Layout;
use tockade_remote::{Channel, Key};

static TOOLCHAIN: LazyLock<Toolchain> = LazyLock::new(|| Toolchain::find().unwrap());
static BUILDER: LazyLock<Builder> = LazyLock::new(|| Builder::new(&TOOLCHAIN));

/// Only a test that is going to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(600);
const STEP: Duration = Duration::from_millis(20);
const NAMES: [&str; 3] = ["east", "north", "west"];

/// Every test has these, and Ethernet after them, so that one kernel serves all.
pub const DEVICES: &str = "
    devices.panel  = { kind = 'hub75', port = 'E', clock = 'PC6', chain = [2, 1] }
    devices.stick  = { kind = 'analog', pin = 'PA3' }
    devices.fire   = { kind = 'button', pin = 'PF13' }
    devices.player = { kind = 'gamepad', x = 'stick', a = 'fire' }";

pub fn tab(name: &str) -> String {
    PathBuf::into_os_string(BUILDER.tab(name).unwrap()).into_string().unwrap()
}

#[derive(Default)]
pub struct Plan {
    pub boards: usize,
    pub apps: &'static [&'static str],
    pub overrides: Overrides,
    /// A port of this computer's.
    pub time_server: Option<u16>,
}

pub struct Hall<'a> {
    pub bench: Bench<'a>,
    pub boards: &'static [&'static str],
    /// The board whose stick someone is moving.
    pub visitor: Option<&'static str>,
    pub key: Key,
    pub folder: TempDir,
    /// Every board's, with its name before each line.
    pub console: String,
    pace: Pace,
    gallery: Option<Gallery>,
    broker: Option<Broker>,
}

impl Hall<'_> {
    /// The boards and the broker are on, and the gallery is still to be [opened](Self::open_gallery).
    pub fn run(plan: Plan, test: impl FnOnce(&mut Hall)) {
        let folder = TempDir::new().unwrap();
        let key = DataFolder::at(folder.path()).key().unwrap();
        let broker = Broker::start((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let (port, public) = (broker.address().port(), hex::encode(key.public()));
        let mut net = format!("kind = 'ethernet', broker = '10.0.2.2:{port}', key = '{public}'");
        net.extend(plan.time_server.map(|it| format!(", time_server = 'host.tockade.test:{it}'")));
        let apps: String = plan.apps.iter().map(|app| format!("apps.{app} = {{}}\n")).collect();
        let node = |name| {
            format!("[nodes.{name}]\nidle_s = 10{DEVICES}\ndevices.net = {{ {net} }}\n{apps}")
        };
        let boards = &NAMES[..plan.boards];
        let exhibit = Exhibit::parse("hall", &String::from_iter(boards.iter().map(node))).unwrap();

        let images = BUILDER.build(&exhibit, &plan.overrides).unwrap();
        let mut emulator = Emulator::start(&TOOLCHAIN).unwrap();
        let mut bench = Bench::new(&mut emulator, &exhibit, images).unwrap();
        bench.open_ports(&Vec::from_iter(plan.time_server.into_iter().chain([port])));
        let (visitor, console, gallery, broker) = (None, String::new(), None, Some(broker));
        let pace = Pace { mark: (Duration::ZERO, Instant::now()), excuses_until: Duration::ZERO };
        let mut hall = Hall { bench, boards, visitor, key, folder, console, pace, gallery, broker };
        test(&mut hall);
        assert_eq!(hall.bench.complaints(), []);
    }

    pub fn open_gallery(&mut self) {
        let address = self.broker.as_ref().unwrap().address().into();
        let broker = BrokerChoice::Use { address, password: None };
        let options = Options { broker, ..Options::on_loopback(self.folder.path()) };
        let gallery = self.gallery.insert(Gallery::start(options).unwrap());
        gallery.fleet().add_locator(|crash| {
            BUILDER.locate_crash(crash.app.as_deref(), crash.pc?, crash.build?, &[])
        });
        self.until_all_are_online();
    }

    /// The broker is killed, and a new one with no memory takes its port afterwards.
    pub fn without_broker(&mut self, meanwhile: impl FnOnce(&mut Self)) {
        let address = self.broker.take().unwrap().address();
        meanwhile(self);
        self.broker = Some(self.until("the broker's port", |_| Broker::start(address).ok()));
    }

    pub fn fleet(&self) -> &Fleet {
        self.gallery.as_ref().unwrap().fleet()
    }

    /// What the page is told of all the boards.
    pub fn list(&self) -> List {
        let url = self.gallery.as_ref().unwrap().url() + "api/boards";
        let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
        serde_json::from_reader(agent.get(url).call().unwrap().into_body().into_reader()).unwrap()
    }

    pub fn id(&self, board: &str) -> Id {
        self.fleet().summaries().iter().find(|it| it.node == board).expect("it has called").id
    }

    pub fn details(&self, board: &str) -> Details {
        self.fleet().board(self.id(board)).unwrap()
    }

    pub fn pass(&mut self, span: Duration) {
        let end = self.bench.now() + span;
        while self.bench.now() < end {
            if let Some(board) = self.visitor {
                let side = self.bench.now().as_secs() % 2;
                self.apply(board, Action::set("stick", 4095 * side as i32));
            }
            self.bench.advance(STEP.min(span)).unwrap();
            if self.pace.has_lagged(self.bench.now()) {
                self.nudge();
            }
        }
        for board in self.boards {
            let said = self.bench.take_console(board).unwrap();
            self.console.extend(said.lines().map(|line| format!("{board}| {line}\n")));
        }
    }

    /// A board answers even a malformed command, and the broker takes that as a sign of life.
    fn nudge(&self) {
        for fleet in self.gallery.iter().map(Gallery::fleet) {
            fleet.summaries().iter().for_each(|board| fleet.channel(board.id).publish(&[0xFF; 64]));
        }
    }

    /// Runs the boards until `look` finds something.
    #[track_caller]
    pub fn until<T>(&mut self, what: &str, mut look: impl FnMut(&mut Self) -> Option<T>) -> T {
        let began = Instant::now();
        loop {
            if let Some(found) = look(self) {
                return found;
            }
            let boards = || self.gallery.as_ref().map(|gallery| gallery.fleet().summaries());
            assert!(began.elapsed() < PATIENCE, "no {what}: {:#?}\n{}", boards(), self.console);
            self.pass(STEP);
        }
    }

    /// Runs the boards until the page shows this of one of them.
    #[track_caller]
    pub fn until_shown(&mut self, board: &str, what: &str, holds: impl Fn(&Summary) -> bool) {
        let is_in = |all: &[Summary]| all.iter().any(|it| it.node == board && holds(it));
        // The first look is the cheaper.
        self.until(what, |hall| {
            (is_in(&hall.fleet().summaries()) && is_in(&hall.list().boards)).then_some(())
        });
    }

    pub fn until_all_are_online(&mut self) {
        for board in self.boards {
            self.until_shown(board, "call", |it| it.health.is_online());
        }
    }

    #[track_caller]
    pub fn until_running(&mut self, board: &str, app: &str) {
        self.until(app, |hall| hall.is_running(board, app).then_some(()));
    }

    pub fn is_running(&mut self, board: &str, app: &str) -> bool {
        ["running", "yielded"].contains(&self.process(board, app).map_or("", |it| it.state))
    }

    pub fn process(&mut self, board: &str, app: &str) -> Option<Process> {
        self.bench.processes(board).unwrap().into_iter().find(|it| it.name == app)
    }

    pub fn app_flash(&mut self, board: &str) -> Vec<u8> {
        self.bench.read_memory(board, APP_FLASH).unwrap()
    }

    pub fn has(&mut self, board: &str, app: &str) -> bool {
        Layout::of(&self.app_flash(board)).find(app).is_some()
    }

    pub fn apply(&mut self, board: &str, action: Action) {
        self.bench.apply(board, &action).unwrap();
    }

    pub fn set_cable(&mut self, board: &str, fault: &str) {
        self.apply(board, Action::Fault { device: "net".into(), is: fault.into() });
    }

    pub fn type_in(&mut self, board: &str, line: &str) {
        self.apply(board, Action::console(format!("{line}\r")));
        self.pass(STEP);
    }

    /// Runs `tockade gallery` with these arguments, and gives whether it succeeded and all that it
    /// said. `meanwhile` is given what it has said so far.
    pub fn command(
        &mut self,
        arguments: &[&str],
        mut meanwhile: impl FnMut(&mut Self, &str),
    ) -> (bool, String) {
        let path = self.folder.path().join("said");
        let (said, mut command) =
            (File::create(&path).unwrap(), Command::new(env!("CARGO_BIN_EXE_tockade")));
        command.arg("gallery").args(arguments).arg("--data").arg(self.folder.path());
        let mut child = command.stdout(said.try_clone().unwrap()).stderr(said).spawn().unwrap();
        let read = || String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        self.until("verdict", |hall| {
            meanwhile(hall, &read());
            child.try_wait().unwrap()
        });
        (child.wait().unwrap().success(), read())
    }

    /// Repeats `attempt` until it succeeds. It may fail only while the boards run too slowly.
    #[track_caller]
    pub fn insist(&mut self, mut attempt: impl FnMut(&mut Self) -> (bool, String)) -> String {
        for _ in 0..20 {
            self.until_all_are_online();
            let began = self.bench.now();
            let (has_succeeded, said) = attempt(self);
            if has_succeeded {
                return said;
            }
            assert!(self.pace.excuses_until > began, "{said}\n{}", self.console);
            println!("Trying again, since a board may have been dropped:\n{said}");
        }
        panic!("the boards cannot stay connected\n{}", self.console)
    }

    /// A command that must succeed.
    #[track_caller]
    pub fn order(&mut self, arguments: &[&str]) -> String {
        self.insist(|hall| hall.command(arguments, |_, _| {}))
    }

    /// The product's promise: no reset, no torn frame, and no row late by more than a twentieth.
    #[track_caller]
    pub fn assert_scans_untouched(&self) {
        for node in self.bench.nodes() {
            let scan = node.scan().unwrap();
            let gap = scan.longest_gap_us as f64 * scan.refresh_hz / 1e6;
            println!("{}: the longest gap was {gap:.3} refreshes", node.name());
            assert_eq!((node.resets(), scan.torn_frames), (0, 0), "{}", self.console);
            assert!(gap <= 1.05, "{scan:?}");
        }
    }
}

/// Notices when the boards run so slowly that the broker could drop them.
struct Pace {
    /// A time on the boards' clock, and when that was.
    mark: (Duration, Instant),
    /// On the boards' clock.
    excuses_until: Duration,
}

impl Pace {
    /// A board speaks every 5 s, and is dropped after 15 s.
    const SLOW_SECOND: Duration = Duration::from_secs(2);
    const COMEBACK: Duration = Duration::from_secs(30);

    fn has_lagged(&mut self, now: Duration) -> bool {
        let has_lagged = self.mark.1.elapsed() > Self::SLOW_SECOND;
        if has_lagged {
            self.excuses_until = now + Self::COMEBACK;
        }
        if has_lagged || now >= self.mark.0 + Duration::from_secs(1) {
            self.mark = (now, Instant::now());
        }
        has_lagged
    }
}
