//! Ethernet on the real image: a game plays while `net-echo` uses the network beside it.

use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use serde_json::Value;
use tockade_bench::{Action, Bench};
use tockade_config::Exhibit;
use tockade_image::Overrides;

use crate::rig::{BUILDER, emulator, play, scratch};

/// Its last table is that of `net-echo`, which connects to nothing unless it is given a `port`.
const EXHIBIT: &str = include_str!("../../../panel/browser/ethernet.toml");

struct Rig<'a> {
    bench: Bench<'a>,
    server: TcpListener,
}

impl Rig<'_> {
    fn run(test: impl FnOnce(&mut Rig)) {
        let server = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        server.set_nonblocking(true).unwrap();
        let text = format!("{EXHIBIT}settings.port = {}", server.local_addr().unwrap().port());
        let exhibit = Exhibit::parse("ethernet", &text).unwrap();
        let images = BUILDER.build(&exhibit, &Overrides::default()).unwrap();
        let mut emulator = emulator();
        let mut rig = Rig { bench: Bench::new(&mut emulator, &exhibit, images).unwrap(), server };
        rig.bench.open_ports(&[rig.server.local_addr().unwrap().port()]);
        test(&mut rig);

        assert_eq!(rig.bench.complaints(), []);
        let node = rig.bench.node("main").unwrap();
        let scan = node.scan().unwrap();
        assert_eq!((node.resets(), scan.torn_frames), (0, 0));
        assert!(scan.longest_gap_us as f64 <= 1.05e6 / scan.refresh_hz, "{scan:?}");
    }

    fn pass(&mut self, millis: u64) {
        self.bench.advance(Duration::from_millis(millis)).unwrap();
    }

    fn fail(&mut self, fault: &str) {
        self.bench
            .apply("main", &Action::Fault { device: "net".into(), is: fault.into() })
            .unwrap();
    }

    fn reading(&self, key: &str) -> Value {
        self.bench.node("main").unwrap().device("net").unwrap().readings()[key].clone()
    }

    /// Runs the board until `attempt` no longer has to wait.
    fn until<T>(&mut self, mut attempt: impl FnMut(&TcpListener) -> std::io::Result<T>) -> T {
        for _ in 0..500 {
            match attempt(&self.server) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.pass(20),
                outcome => return outcome.unwrap(),
            }
        }
        panic!("nothing in 10 s: {}", self.bench.take_console("main").unwrap())
    }

    fn accept(&mut self) -> TcpStream {
        let (stream, _) = self.until(TcpListener::accept);
        stream.set_nonblocking(true).unwrap();
        stream
    }

    fn assert_echoes(&mut self, stream: &mut TcpStream) {
        let bytes: Vec<u8> = (0..5000_u32).map(|index| (index % 251) as u8).collect();
        stream.write_all(&bytes).unwrap();
        let (mut back, mut len) = (vec![0; bytes.len()], 0);
        while len < back.len() {
            let more = self.until(|_| stream.read(&mut back[len..]));
            assert!(more > 0, "it closed after {len} bytes");
            len += more;
        }
        assert!(back == bytes);
    }
}

#[test]
fn a_board_reaches_a_server_and_again_after_its_cable_is_moved_to_an_old_hub() {
    Rig::run(|rig| {
        let mut first = rig.accept();
        rig.assert_echoes(&mut first);
        assert_eq!([rig.reading("link_mbit"), rig.reading("refused")], [100, 0]);
        assert!(rig.bench.take_console("main").unwrap().contains("net-echo: address 10.0.2.15/24"));

        rig.fail("cable-pulled");
        rig.pass(300);
        assert_eq!(rig.reading("link_mbit"), 0);
        rig.fail("old-hub");
        let mut second = rig.accept();
        rig.assert_echoes(&mut second);
        assert_eq!(rig.reading("link_mbit"), 10);
    });
}

#[test]
fn a_board_whose_phy_is_dead_boots_and_says_so_and_joins_the_network_once_it_is_mended() {
    std::fs::write(scratch().join("ethernet.toml"), EXHIBIT).unwrap();
    let main = play(
        "exhibit = 'ethernet.toml'
        until_ms = 7600
        steps = [
          { at_ms = 0, fault = 'net', is = 'no-clock' },
          { at_ms = 200, expect_process = 'net-echo', state = 'yielded', restarts = 0 },
          { at_ms = 5400, expect_console = 'ethernet: the PHY gives no clock' },
          { at_ms = 5400, fault = 'net', is = 'none' },
          { at_ms = 7600, expect_console = 'ethernet: working again' },
          { at_ms = 7600, expect_reading = 'net', reading = 'address', is = '10.0.2.15' },
        ]",
    );
    assert_eq!(main.resets, 0);
}
