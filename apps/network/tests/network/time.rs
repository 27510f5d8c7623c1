//! SNTP, against a time server of the test's own.

use std::net::{Ipv4Addr, UdpSocket};

use proptest::prelude::*;
use tockade_abi::manifest::Name;
use tockade_abi::time::Time;
use tockade_harness::seeded;

use crate::stand_ins::NOW_MS;
use crate::world::World;

const NOW: u32 = 1_809_165_600;
const HOUR_S: u64 = 3600;

struct Server {
    socket: UdpSocket,
    world: World,
}

impl Server {
    fn new() -> Self {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        socket.set_nonblocking(true).unwrap();
        let world = World::new(|settings| {
            settings.time_server = Name::new("host.tockade.test");
            settings.time_server_port = socket.local_addr().unwrap().port();
        });
        Self { socket, world }
    }

    /// Answers the next request with `time`, after `change`. Gives the seconds until it came.
    fn answer(&mut self, time: u32, change: impl FnOnce(&mut Vec<u8>)) -> u64 {
        let (mut request, mut asker) = ([0; 64], None);
        let waited_ms = self.world.run_until(25 * HOUR_S, |_| {
            asker = self.socket.recv_from(&mut request).ok();
            asker.is_some()
        });
        let (len, asker) = asker.unwrap();
        assert_eq!((len, request[0]), (48, 0x23));
        let seconds = (u64::from(time) + 2_208_988_800) as u32;
        let timestamp = [seconds.to_be_bytes(), [0, 0, 0, 1]].concat();
        let mut answer =
            [&[0x24, 2][..], &[0; 22], &request[40..48], &timestamp, &timestamp].concat();
        change(&mut answer);
        self.socket.send_to(&answer, asker).unwrap();
        self.world.run_for(5);
        waited_ms / 1000 + 5
    }

    fn said(&self) -> Vec<String> {
        let of_time =
            |line: &String| line.strip_prefix("the time server host.tockade.test ").map(Into::into);
        self.world.console().iter().filter_map(of_time).collect()
    }
}

#[test]
fn the_clock_is_set_at_the_start_and_then_each_hour() {
    let mut server = Server::new();
    assert!(server.answer(NOW, |_| {}) < 7);
    let late_in_the_second = |answer: &mut Vec<u8>| answer[44] = 0xC0;
    assert!((HOUR_S..HOUR_S + 10).contains(&server.answer(NOW + 3600, late_in_the_second)));
    assert_eq!(server.world.kernel().times_set, [NOW, NOW + 3601]);
    assert_eq!(server.said(), ["gives the time"]);
}

#[test]
fn with_no_time_server_named_no_datagram_follows_the_lease() {
    let mut world = World::connected();
    world.sent.clear();
    world.run_for(100);
    let is_udp = |frame: &[u8]| frame[12..14] == [8, 0] && frame[23] == 17;
    assert!(!world.sent.iter().any(|(_, frame)| is_udp(frame)));
}

#[test]
fn no_bad_answer_sets_the_clock_and_the_tries_slow_down() {
    let mut server = Server::new();
    let faults: [fn(&mut Vec<u8>); 10] = [
        |answer| answer[31] ^= 1,
        |answer| answer[0] = 0x25,
        |answer| answer[0] = 0x0C,
        |answer| answer.truncate(47),
        |answer| answer[0] |= 0xC0,
        |answer| answer[1] = 0,
        |answer| answer[1] = 16,
        |answer| answer[40..].fill(0),
        |answer| answer[40] = 0x84,
        |answer| answer[40] = 0x7F,
    ];
    let gaps = faults.map(|fault| server.answer(NOW, fault));
    assert!(gaps[1..].iter().all(|gap| (15..=925).contains(gap)), "{gaps:?}");
    assert!(gaps[1] < 25 && gaps[6..].iter().sum::<u64>() > 300, "{gaps:?}");
    server.answer(NOW, |_| {});
    assert_eq!(server.world.kernel().times_set, [NOW]);
    assert_eq!(server.said(), ["does not answer", "does not know the time", "gives the time"]);
}

#[test]
fn a_kiss_of_death_is_heeded() {
    let kiss = |code: &'static [u8]| {
        move |answer: &mut Vec<u8>| {
            (answer[0], answer[1]) = (0xE4, 0);
            answer[12..16].copy_from_slice(code);
        }
    };
    let mut server = Server::new();
    server.answer(NOW, kiss(b"RATE"));
    assert!(server.answer(NOW, kiss(b"DENY")) >= HOUR_S);
    // Rounds are the test's cost, so most of the day passes in one.
    NOW_MS.set(NOW_MS.get() + 1000 * (24 * HOUR_S - 100));
    assert!((100..120).contains(&server.answer(NOW, |_| {})));
    assert_eq!(server.said(), ["is too busy", "refuses this board", "gives the time"]);
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn any_time_of_the_century_is_read_on_either_side_of_2036(
        time in prop_oneof![Time::EARLIEST.0..=Time::LATEST.0, 2_085_978_495..=2_085_978_497_u32],
    ) {
        let mut server = Server::new();
        server.answer(time, |_| {});
        prop_assert_eq!(&server.world.kernel().times_set, &[time]);
    }
}
