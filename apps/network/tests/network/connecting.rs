//! Finding the broker, losing it and finding it again, and what the console says of each.

use std::collections::BTreeSet;
use std::io::Write;

use smoltcp::wire::{EthernetFrame, EthernetProtocol, IpProtocol, Ipv4Packet, TcpPacket};
use tempfile::NamedTempFile;
use tockade_abi::driver::gallery::Settings;
use tockade_abi::manifest::Name;
use tockade_bench::Network;
use tockade_gallery_wire::message::Status;

use crate::mosquitto::{PASSWORD, USERNAME};
use crate::samples::BOARD;
use crate::world::World;

const ADDRESS: &str = "address 10.0.2.15";
const CONNECTED: &str = "connected to 10.0.2.2:PORT";
const LOST: &str = "lost the connection to 10.0.2.2:PORT";

/// What the console says in the first two minutes.
fn console_with(change: impl FnOnce(&mut Settings)) -> Vec<String> {
    let mut world = World::new(change);
    world.start_broker("");
    world.run_for(120);
    world.console()
}

/// The time, the port and the sequence number of each SYN.
fn tries(world: &World) -> Vec<(u64, u16, i32)> {
    let syn = |(time_ms, frame): &(u64, Vec<u8>)| {
        let frame = EthernetFrame::new_checked(frame).ok()?;
        let ip = Ipv4Packet::new_checked(frame.payload()).ok()?;
        let tcp = TcpPacket::new_checked(ip.payload()).ok()?;
        let is_tcp =
            (frame.ethertype(), ip.next_header()) == (EthernetProtocol::Ipv4, IpProtocol::Tcp);
        (is_tcp && tcp.syn()).then(|| (*time_ms, tcp.src_port(), tcp.seq_number().0))
    };
    world.sent.iter().filter_map(syn).collect()
}

#[test]
fn one_connection_lasts_under_the_boards_id_and_an_idle_app_rests() {
    let mut world = World::connected();
    world.rounds = 0;
    world.run_for(100);
    assert!(world.rounds < 1200, "{} rounds", world.rounds);
    assert_eq!(world.console(), [ADDRESS, CONNECTED]);
    assert_eq!(tries(&world).len(), 1);
    let log = world.broker().log();
    assert!(log.contains(&format!("as {BOARD} (p5, c1, k10)")), "{log}");
}

#[test]
fn the_broker_publishes_the_will_of_a_board_that_has_gone() {
    let mut world = World::connected();
    assert_eq!(world.broker().retained()["online"], "true");
    // This closes the broker's socket, which saves waiting out the keep-alive in real time.
    world.network = Network::new();
    assert_eq!(world.client().wait_for_message(), ("online".into(), b"false".into()));
    assert_eq!(world.broker().retained()["online"], "false");
}

#[test]
fn a_broker_that_restarts_empty_is_told_everything_again_within_30_s() {
    let mut world = World::connected();
    let before = world.broker().retained();
    for outage_s in [1, 600] {
        world.run_for(15);
        world.console();
        world.stop_broker();
        world.run_for(outage_s);
        world.start_broker("");
        world.hear_until("status");
        assert_eq!(world.broker().retained(), before);
    }
    assert_eq!(
        world.console(),
        [LOST, "the broker 10.0.2.2:PORT refuses the connection", CONNECTED]
    );
}

#[test]
fn tries_slow_down_to_a_cap_and_no_two_boards_keep_step() {
    let tries_of = |seed| {
        let mut world = World::new(|_| {});
        world.restart_app(seed);
        world.run_for(400);
        tries(&world)
    };
    let boards: Vec<_> = (0..8).map(tries_of).collect();
    let gaps_after = |nth: usize| boards.iter().map(move |it| it[nth + 1].0 - it[nth].0);
    for (nth, ceiling_ms) in
        [1000, 2000, 4000, 8000, 16_000, 20_000, 20_000].into_iter().enumerate()
    {
        let longest = gaps_after(nth).max().unwrap();
        assert!((ceiling_ms / 2..=ceiling_ms + 200).contains(&longest), "{longest} after {nth}");
    }
    let late_gaps: BTreeSet<_> = (5..20).flat_map(gaps_after).collect();
    assert!(late_gaps.len() > 60 && late_gaps.first() < Some(&2000), "{late_gaps:?}");
    assert!(late_gaps.last() <= Some(&20_200));

    let ports: BTreeSet<_> = boards.iter().flat_map(|it| &it[..4]).map(|it| it.1).collect();
    let sequences: BTreeSet<_> = boards.iter().flat_map(|it| &it[..4]).map(|it| it.2).collect();
    assert_eq!((ports.len(), sequences.len()), (32, 32));
}

#[test]
fn a_pulled_cable_is_said_once_and_the_board_is_back_as_soon_as_it_is() {
    let mut world = World::connected();
    world.board.has_link.set(false);
    world.run_for(100);
    world.board.has_link.set(true);
    world.run_for(1);
    assert_eq!(world.console(), [ADDRESS, CONNECTED, LOST, "no link", ADDRESS, CONNECTED]);
    assert_eq!(world.broker().retained()["online"], "true");
}

#[test]
fn a_cut_beyond_the_switch_is_noticed_by_the_pings() {
    let mut world = World::connected();
    world.console();
    world.is_cut_off = true;
    world.run_until(11, |world| world.console() == [LOST]);
    world.run_for(200);
    assert_eq!(world.console(), ["the broker 10.0.2.2:PORT does not answer"]);
    world.is_cut_off = false;
    world.hear_until("status");
    assert_eq!(world.broker().retained()["online"], "true");
}

#[test]
fn a_network_with_no_dhcp_is_said_once() {
    let mut world = World::new(|_| {});
    world.is_cut_off = true;
    world.run_for(100);
    assert_eq!(world.console(), ["no DHCP server answers"]);
    world.is_cut_off = false;
    world.run_until(3, |world| world.network.lease().is_some());
}

#[test]
fn a_fixed_address_needs_no_dhcp() {
    let mut world = World::new(|settings| {
        (settings.address, settings.prefix_bits) = ([10, 0, 2, 40], 24);
        (settings.broker, settings.dns) = (Name::new("host.tockade.test"), [10, 0, 2, 2]);
    });
    world.start_broker("");
    assert_eq!(world.hear_until("status").last::<Status<String>>("status").address, "10.0.2.40");
    assert_eq!(world.network.lease(), None);
}

#[test]
fn the_broker_is_found_by_its_name() {
    let named = |name| console_with(|settings| settings.broker = Name::new(name));
    assert_eq!(named("host.tockade.test"), [ADDRESS, "connected to host.tockade.test:PORT"]);
    for name in ["nowhere.test", "two..dots"] {
        assert_eq!(named(name), [ADDRESS, &format!("the broker {name}:PORT was not found by DNS")]);
    }
}

#[test]
fn a_wrong_password_is_said_once() {
    let with = |password| {
        console_with(|it| (it.username, it.password) = (Name::new(USERNAME), Name::new(password)))
    };
    assert_eq!(with(PASSWORD), [ADDRESS, CONNECTED]);
    assert_eq!(
        with("guess"),
        [ADDRESS, "the broker 10.0.2.2:PORT refuses the username or password"]
    );
}

#[test]
fn the_manuals_permissions_are_enough() {
    let mut file = NamedTempFile::new().unwrap();
    // The first line is for the test's own client, which has no username.
    file.write_all(b"topic readwrite #\npattern readwrite tockade/%c/#\n").unwrap();
    let mut world =
        World::new(|it| (it.username, it.password) = (Name::new(USERNAME), Name::new(PASSWORD)));
    world.start_broker(&format!("acl_file {}", file.path().display()));
    world.client().retain("apps/70", b"{}");
    world.hear_until("status");
    world.client().publish("command", b"heard");
    world.run_for(1);
    assert_eq!(world.kernel().commands, [b"heard"]);
    assert!(!world.broker().retained().contains_key("apps/70"));
}

#[test]
fn the_clock_does_not_go_back_when_the_kernels_count_wraps() {
    let uptime = network::Uptime::new();
    let readings = [7, u32::MAX, 5, 5, 4].map(|now_ms| uptime.extend_ms(now_ms));
    assert_eq!(readings, [7, (1 << 32) - 1, (1 << 32) + 5, (1 << 32) + 5, (2 << 32) + 4]);
}
