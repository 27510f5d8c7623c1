//! The app in the real image, beside a game, against real Mosquitto. It prints the manual's figures.

#[path = "network/mosquitto.rs"]
#[expect(dead_code, reason = "the host's tests use the rest")]
mod mosquitto;

use std::fs;
use std::net::{Ipv4Addr, UdpSocket};
use std::time::Duration;

use serde::de::DeserializeOwned;
use tockade_abi::map::NETWORK_SLOT;
use tockade_bench::emulator::Emulator;
use tockade_bench::{Action, Bench};
use tockade_config::Exhibit;
use tockade_gallery_wire::command::{self, Command, Verdict};
use tockade_gallery_wire::message::{Crash, Outcome, Status};
use tockade_image::{Builder, Overrides, Toolchain};
use tockade_loader::{App, Change};
use tockade_remote::{Channel, Heard, Key, Remote};

use self::mosquitto::{Client, Mosquitto, PASSWORD, Port, USERNAME};

const NOW: u32 = 1_809_165_600;
/// The emulator waits for the broker this often.
const STEP_MS: u64 = 5;
/// For the paths that this test does not take.
const LEAST_SPARE_STACK_BYTES: usize = 1024;
/// The start-up code's system calls leave this much at the very bottom.
const FIRST_FRAME_BYTES: usize = 32;

struct Rig<'a> {
    bench: Bench<'a>,
    client: Client,
    time_server: UdpSocket,
}

impl Rig<'_> {
    fn pass(&mut self, millis: u64) {
        for _ in 0..millis / STEP_MS {
            self.bench.advance(Duration::from_millis(STEP_MS)).unwrap();
            self.client.catch_up();
            let mut packet = [0; 48];
            if let Ok((_, board)) = self.time_server.recv_from(&mut packet) {
                packet.copy_within(40.., 24);
                packet[..2].copy_from_slice(&[0x24, 1]);
                packet[40..]
                    .copy_from_slice(&((u64::from(NOW) + 2_208_988_800) << 32).to_be_bytes());
                self.time_server.send_to(&packet, board).unwrap();
            }
        }
    }

    /// Drops the messages up to the first on such a topic that is wanted, and gives that one.
    fn hear<T: DeserializeOwned>(&mut self, topic: &str, is_wanted: impl Fn(&T) -> bool) -> T {
        for _ in 0..30_000 / STEP_MS {
            while !self.client.heard.is_empty() {
                let (name, json) = self.client.heard.remove(0);
                let message =
                    name.starts_with(topic).then(|| serde_json::from_slice(&json).unwrap());
                if let Some(message) = message.filter(&is_wanted) {
                    return message;
                }
            }
            self.pass(STEP_MS);
        }
        panic!("no {topic} in 30 s: {}", self.bench.take_console("main").unwrap())
    }

    fn apply(&mut self, action: Action) {
        self.bench.apply("main", &action).unwrap();
    }

    fn set_cable(&mut self, fault: &str) {
        self.apply(Action::Fault { device: "net".into(), is: fault.into() });
    }

    /// The game's frames a second, and the share of the time that the CPU is awake.
    fn measure(&mut self, seconds: u64) -> (u64, f64) {
        let read = |bench: &mut Bench| {
            let frames = bench.node("main").unwrap().scan().unwrap().frames_shown;
            (frames, bench.counters("main").unwrap().asleep)
        };
        let (frames, asleep) = read(&mut self.bench);
        self.pass(1000 * seconds);
        let after = read(&mut self.bench);
        ((after.0 - frames) / seconds, 1.0 - (after.1 - asleep).as_secs_f64() / seconds as f64)
    }
}

impl Channel for Rig<'_> {
    fn publish(&mut self, command: &[u8]) {
        self.client.publish("command", command);
    }

    fn receive(&mut self, wait: Duration) -> Option<Heard> {
        let deadline = self.now() + wait;
        loop {
            while !self.client.heard.is_empty() {
                let (topic, bytes) = self.client.heard.remove(0);
                return Some(match &*topic {
                    "status" => Heard::Status(serde_json::from_slice(&bytes).unwrap()),
                    "outcome" => Heard::Outcome(serde_json::from_slice(&bytes).unwrap()),
                    "loader" => Heard::Loader(bytes),
                    _ => continue,
                });
            }
            (self.now() < deadline).then(|| self.pass(STEP_MS))?;
        }
    }

    fn now(&self) -> Duration {
        self.bench.now()
    }
}

#[test]
fn a_real_image_reports_obeys_and_sets_its_clock_with_stack_to_spare() {
    let (port, key) = (Port::reserve(), Key::from_secret([7; 32]));
    let broker = Mosquitto::start(&port, "");
    let time_server = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    time_server.set_nonblocking(true).unwrap();
    let ports = [port.number(), time_server.local_addr().unwrap().port()];
    let text = format!(
        "[nodes.main.devices]
        panel = {{ kind = 'hub75', port = 'E', clock = 'PC6', chain = [2, 1] }}
        fire = {{ kind = 'button', pin = 'PF13' }}
        player = {{ kind = 'gamepad', a = 'fire' }}
        [nodes.main.devices.net]
        kind = 'ethernet'
        broker = 'host.tockade.test:{}'
        time_server = 'host.tockade.test:{}'
        username = '{USERNAME}'
        password = '{PASSWORD}'
        key = '{}'
        [nodes.main.apps.wide-demo]",
        ports[0],
        ports[1],
        hex::encode(key.public()),
    );
    let (exhibit, toolchain) = (Exhibit::parse("soak", &text).unwrap(), Toolchain::find().unwrap());
    let builder = Builder::new(&toolchain);
    let images = builder.build(&exhibit, &Overrides::default()).unwrap();
    let mut emulator = Emulator::start(&toolchain).unwrap();
    let bench = Bench::new(&mut emulator, &exhibit, images).unwrap();
    let mut rig = Rig { bench, client: broker.client(), time_server };
    rig.bench.open_ports(&ports);

    let status: Status<String> = rig.hear("status", |it: &Status<_>| it.time.is_some());
    println!("reported, with the time, {:?} after power-on", rig.bench.now());
    assert_eq!((status.app.as_deref(), &*status.address), (Some("wide-demo"), "10.0.2.15"));
    assert!(status.time.unwrap().abs_diff(NOW) <= 2);

    let board = hex::decode(&rig.client.board).unwrap().try_into().unwrap();
    let ticket = hex::decode(status.ticket).unwrap().try_into().unwrap();
    rig.publish(&key.sign(&Command { board, ticket, action: command::Action::Volume(40) }));
    assert_eq!(rig.hear::<Outcome<String>>("outcome", |_| true).verdict, Verdict::Done);
    rig.hear("status", |it: &Status<String>| it.volume_percent == 40);

    let mut share_with = |what: &str, fault, seconds| {
        rig.set_cable(fault);
        let (frames, share) = rig.measure(seconds);
        println!("{what}: {frames} frames a second, CPU share {share:.3}");
        assert_eq!(frames, 50);
        share
    };
    let connected = share_with("connected", "none", 6);
    assert!(share_with("flood", "flood", 1) < 0.3);
    assert!(share_with("long flood", "flood-long", 1) < 0.3);
    rig.set_cable("none");
    rig.apply(Action::console("stop network\r"));
    rig.pass(100);
    let (_, stopped) = rig.measure(1);
    println!("with the app stopped: CPU share {stopped:.3}");
    assert!(connected - stopped < 0.005);
    rig.apply(Action::console("start network\r"));

    rig.apply(Action::console("fault wide-demo\r"));
    let crash: Crash<String> = rig.hear("crashes/", |_| true);
    assert_eq!(
        (crash.app.as_deref(), &*crash.cause),
        (Some("wide-demo"), "forced from the console")
    );

    rig.set_cable("cable-pulled");
    rig.pass(500);
    rig.set_cable("none");
    assert_eq!(rig.hear::<Outcome<String>>("outcome", |_| true).verdict, Verdict::Done);
    rig.hear::<Status<String>>("status", |_| true);

    // A new subscriber begins with the retained status, as a channel must.
    rig.client = broker.client();
    let game = App::from_tab(&fs::read(builder.tab("smacman").unwrap()).unwrap()).unwrap();
    let started = rig.now();
    Remote::new(board, &key, &mut rig).change(Change::Install(game), |_| {}).unwrap();
    println!("installing smacman took {:?}", rig.now() - started);
    rig.pass(4000);
    assert!(broker.retained().values().any(|json| json.starts_with(r#"{"name":"smacman""#)));

    // A process's RAM is cleared when it starts, and its stack is at the bottom.
    let ram = rig.bench.read_memory("main", NETWORK_SLOT.ram).unwrap();
    let spare_bytes =
        FIRST_FRAME_BYTES + ram[FIRST_FRAME_BYTES..].iter().take_while(|&&byte| byte == 0).count();
    println!("{spare_bytes} bytes of stack were never used");
    assert!(spare_bytes >= LEAST_SPARE_STACK_BYTES);
    let processes = rig.bench.processes("main").unwrap();
    assert_eq!(processes.iter().find(|it| it.name == "network").unwrap().restarts, 0);
    assert_eq!(rig.bench.complaints(), []);
}
