//! The gallery and real Mosquitto.

use std::fs;
use std::net::{SocketAddr, TcpListener};
use std::process::Command;

use rumqttc::{Client, Event, MqttOptions, Packet, QoS};
use tempfile::TempDir;
use tockade_gallery_wire::command::{Action, Command as Order, Verdict};
use tockade_gallery_wire::message::{Fault, MAX_BYTES, Wear};
use tockade_remote::{Channel, Heard, Key};

use super::site::{PATIENCE, Site, until};
use crate::board::health::COMEBACK_S;
use crate::simulated::Board;
use crate::view::Health;
use crate::{Broker, BrokerChoice, DataFolder, Error, Gallery, Kept, Options};

fn any_port() -> SocketAddr {
    ([127, 0, 0, 1], 0).into()
}

fn using(broker: &Broker) -> BrokerChoice {
    BrokerChoice::Use { address: broker.address().into(), password: None }
}

#[test]
fn a_broker_that_dies_is_started_again_and_no_count_is_lost_or_doubled() {
    let site = Site::start(|_| {});
    let (stays, goes) = (site.add(1, "Foyer"), site.add(2, "Hall"));
    stays.change(|board| board.play("snake", "2027-05-01", 5));
    site.wait(stays.id(), |board| board.summary.plays == 5);

    goes.change(|board| board.plugged_in = false);
    let process = site.gallery.broker().unwrap().process_id().to_string();
    assert!(Command::new("sh").args(["-c", "kill -9 $0", &process]).status().unwrap().success());
    until(|| site.gallery.broker().unwrap().process_id().to_string() != process);
    stays.change(|board| board.play("snake", "2027-05-01", 2));
    site.wait(stays.id(), |it| it.summary.health == Health::Up && it.summary.plays >= 7);
    site.wait(stays.id(), |it| it.summary.latest_day.is_some_and(|day| day.plays >= 7));
    let fleet = site.gallery.fleet();
    let summary = fleet.summary(stays.id()).unwrap();
    assert_eq!((summary.plays, summary.latest_day.unwrap().plays), (7, 7));

    assert_ne!(fleet.summary(goes.id()).unwrap().health, Health::Up);
    (0..COMEBACK_S).for_each(|_| fleet.tick());
    assert_eq!(fleet.summary(goes.id()).unwrap().health, Health::Down);
    goes.change(|board| board.plugged_in = true);
    site.wait(goes.id(), |board| board.summary.health == Health::Up);
}

#[test]
fn a_gallery_that_restarts_takes_up_where_it_left_off() {
    let broker = Broker::start(any_port()).unwrap();
    let site = Site::start(|options| options.broker = using(&broker));
    let board = site.add(1, "Foyer");
    board.change(|board| board.play("snake", "2027-05-01", 5));
    site.wait(board.id(), |board| board.summary.plays == 5);
    let since = site.gallery.fleet().summary(board.id()).unwrap().since;

    let folder = DataFolder::at(site.folder.path());
    let options = || Options { broker: using(&broker), ..Options::on_loopback(folder.path()) };
    assert!(matches!(Gallery::start(options()), Err(Error::Running { .. })));
    assert_eq!(folder.server().unwrap(), site.gallery.address());
    site.gallery.stop().unwrap();
    until(|| folder.server().is_err());

    board.change(|board| board.play("snake", "2027-05-02", 2));
    let site = Site { gallery: until_started(options), ..site };
    site.wait(board.id(), |board| board.summary.health == Health::Up && board.summary.plays >= 7);
    let summary = site.gallery.fleet().summary(board.id()).unwrap();
    assert_eq!((summary.plays, summary.since), (7, since));
}

/// A child that another test is starting holds the folder's lock until it has loaded its program.
fn until_started(options: impl Fn() -> Options) -> Gallery {
    let mut gallery = None;
    until(|| {
        gallery = Gallery::start(options()).ok();
        gallery.is_some()
    });
    gallery.unwrap()
}

#[test]
fn a_board_obeys_only_the_gallerys_signature_and_only_once() {
    let site = Site::start(|_| {});
    let board = site.add(1, "Foyer");
    let mut channel = site.gallery.fleet().channel(board.id());
    let Some(Heard::Status(status)) = channel.receive(PATIENCE) else { panic!() };
    let ticket = hex::FromHex::from_hex(status.ticket).unwrap();
    let order = Order { board: board.id().0, ticket, action: Action::Sleep };
    let mut verdict = |key: &Key| {
        channel.publish(&key.sign(&order));
        loop {
            if let Heard::Outcome(outcome) = channel.receive(PATIENCE).unwrap() {
                return outcome.verdict;
            }
        }
    };
    let key = DataFolder::at(site.folder.path()).key().unwrap();
    assert_eq!(verdict(&Key::from_secret([1; 32])), Verdict::BadSignature);
    assert_eq!([verdict(&key), verdict(&key)], [Verdict::Done, Verdict::StaleTicket]);
    site.wait(board.id(), |board| board.summary.health == Health::Asleep);
}

#[test]
fn a_forgotten_board_is_cleared_from_the_broker() {
    let site = Site::start(|_| {});
    let (board, fleet) = (site.add(1, "Foyer"), site.gallery.fleet());
    let (id, topics) = (board.id(), board.read().retained().len());
    assert_eq!(fleet.forget(id), Err(Kept::NotDown));
    drop(board);
    site.wait(id, |board| board.summary.health == Health::Down);

    let port = site.gallery.broker().unwrap().address().port();
    let (client, mut connection) = Client::new(MqttOptions::new("test", "127.0.0.1", port), 8);
    client.subscribe("#", QoS::AtMostOnce).unwrap();
    let mut messages = connection.iter().filter_map(|event| match event.unwrap() {
        Event::Incoming(Packet::Publish(message)) => Some(message),
        _ => None,
    });
    let mut kept: Vec<_> = messages.by_ref().take(topics).map(|message| message.topic).collect();
    assert_eq!(site.ask(&format!("DELETE /api/boards/{id}"), &[], "").0, 204);
    while !kept.is_empty() {
        let message = messages.next().unwrap();
        assert!(message.payload.is_empty());
        kept.retain(|topic| *topic != message.topic);
    }
    // By the time that this board is heard, so has all the clearing been.
    let other = site.add(2, "Hall");
    assert_eq!(fleet.ids(), [other.id()]);
}

#[test]
fn a_huge_retained_message_does_not_keep_the_gallery_off_its_broker() {
    let broker = Broker::with_settings(any_port(), "max_packet_size 2000000").unwrap();
    let mut options = MqttOptions::new("test", "127.0.0.1", broker.address().port());
    options.set_max_packet_size(1 << 21, 1 << 21);
    let (client, mut connection) = Client::new(options, 8);
    let topic = format!("tockade/{}/status", "ab".repeat(12));
    client.publish(topic, QoS::AtLeastOnce, true, vec![b' '; 1 << 20]).unwrap();
    connection.iter().find(|it| matches!(it.as_ref().unwrap(), Event::Incoming(Packet::PubAck(_))));

    let site = Site::start(|options| options.broker = using(&broker));
    site.add(1, "Foyer");
    assert!(site.gallery.fleet().messages().malformed > 0);
}

/// The messages are padded, so that they overflow loopback's buffers as well as Mosquitto's usual queue.
#[test]
fn a_broker_that_cannot_queue_every_retained_message_hides_none() {
    const PARTS: usize = 40;
    let broker = Broker::with_settings(any_port(), "max_queued_messages 1000").unwrap();
    let options = MqttOptions::new("test", "127.0.0.1", broker.address().port());
    let (client, mut connection) = Client::new(options, 1 << 14);
    let boards: Vec<_> = (0..200)
        .map(|number| {
            let mut board = Board::new(number, "Foyer", None);
            board.faults.push(Fault { device: "mp3".into(), problem: "no card".into() });
            board.wear = (0..PARTS)
                .map(|it| Wear { name: it.to_string(), ..board.wear[0].clone() })
                .collect();
            for (topic, mut payload) in board.retained() {
                payload.resize(MAX_BYTES, b' ');
                client.publish(topic, QoS::AtMostOnce, true, payload).unwrap();
            }
            board.id
        })
        .collect();
    client.publish("done", QoS::AtLeastOnce, false, []).unwrap();
    connection.iter().find(|it| matches!(it.as_ref().unwrap(), Event::Incoming(Packet::PubAck(_))));

    let site = Site::start(|options| options.broker = using(&broker));
    for id in boards {
        site.wait(id, |it| {
            it.wear.len() == PARTS && it.summary.reasons.iter().any(|it| it.text == "mp3: no card")
        });
    }
}

#[test]
fn the_museums_broker_is_given_its_password() {
    // Mosquitto reads the file as another user, if the tests are run as root.
    let file = tempfile::Builder::new().make(|path| fs::write(path, "")).unwrap();
    let mosquitto = tockade_image::mosquitto().unwrap();
    let tool =
        std::path::Path::new(mosquitto.get_program()).with_file_name("../bin/mosquitto_passwd");
    let made = Command::new(tool).arg("-b").arg(file.path()).args(["me", "sesame"]).output();
    assert!(made.unwrap().status.success());
    fs::set_permissions(file.path(), std::os::unix::fs::PermissionsExt::from_mode(0o644)).unwrap();
    let settings = format!("allow_anonymous false\npassword_file {}", file.path().display());
    let broker = Broker::with_settings(any_port(), &settings).unwrap();

    let answer = |password: &str| {
        let folder = TempDir::new().unwrap();
        let address = format!("me@{}", broker.address()).parse().unwrap();
        let broker = BrokerChoice::Use { address, password: Some(password.into()) };
        let gallery = Gallery::start(Options { broker, ..Options::on_loopback(folder.path()) });
        let fleet = gallery.as_ref().unwrap().fleet();
        let is_refused = || fleet.broker().problem.is_some_and(|it| it.contains("password"));
        until(|| fleet.broker().connected || is_refused());
        fleet.broker().connected
    };
    assert_eq!([answer("barley"), answer("sesame")], [false, true]);
}

#[test]
fn a_port_in_use_is_named() {
    let (taken, folder) = (TcpListener::bind(any_port()).unwrap(), TempDir::new().unwrap());
    let address = taken.local_addr().unwrap();
    let error = Broker::start(address).err().unwrap();
    assert_eq!(error.to_string(), format!("cannot start a broker on {address}"));
    let error = Gallery::start(Options { page: address, ..Options::on_loopback(folder.path()) });
    assert_eq!(error.err().unwrap().to_string(), format!("cannot serve the page on {address}"));
}
