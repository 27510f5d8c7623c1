//! Sets the board's clock from a time server, by SNTP (RFC 4330).

use core::convert::Infallible;
use core::future::pending;
use core::mem;
use core::net::SocketAddrV4;

use embassy_time::{Duration, Instant, Timer};
use tockade_abi::driver::gallery::Settings;
use tockade_abi::time::Time;
use zerocopy::big_endian::U64;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use crate::backoff::Backoff;
use crate::stack::Stack;
use crate::{Exhibit, Machine, until};

pub const PACKET_BYTES: usize = size_of::<Packet>();

const VERSION: u8 = 4;
const CLIENT_MODE: u8 = 3;
const SERVER_MODE: u8 = 4;
const LEAP_UNSYNCHRONISED: u8 = 3;
const SECONDS_FROM_1900_TO_1970: u32 = 2_208_988_800;

const PATIENCE: Duration = Duration::from_secs(4);
/// The RFC forbids asking more often than this.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(15);
const USUAL_INTERVAL: Duration = Duration::from_secs(60 * 60);
/// The RFC says to stop, but the server's name may lead to another by then.
const INTERVAL_ONCE_DENIED: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Packet {
    leap_version_mode: u8,
    stratum: u8,
    quality: [u8; 10],
    /// At stratum 0, the code of a kiss-o'-death.
    reference_id: [u8; 4],
    reference: U64,
    origin: U64,
    receive: U64,
    transmit: U64,
}

#[derive(Clone, Copy, PartialEq)]
enum Failure {
    NoSuchName,
    NoAnswer,
    Unsynchronised,
    TooOften,
    Denied,
}

pub async fn keep_time(
    stack: &Stack<'_>,
    machine: &dyn Machine,
    exhibit: &dyn Exhibit,
    settings: &Settings,
) -> Infallible {
    let host = settings.time_server.as_str();
    if host.is_empty() {
        return pending().await;
    }
    let mut backoff = Backoff::new(4, 15 * 60, stack.fork_rng());
    let mut said = "";
    loop {
        until(|| stack.address()).await;
        let outcome = ask(stack, host, settings.time_server_port).await;
        let (news, interval) = match outcome.map(|time| exhibit.set_time(time.0)) {
            Ok(Ok(())) => {
                backoff.reset();
                ("gives the time", USUAL_INTERVAL)
            }
            // The kernel limits how often the clock is set.
            Ok(Err(_)) => ("gives the time", SHORTEST_INTERVAL),
            Err(Failure::NoSuchName) => ("was not found by DNS", SHORTEST_INTERVAL),
            Err(Failure::NoAnswer) => ("does not answer", SHORTEST_INTERVAL),
            Err(Failure::Unsynchronised) => ("does not know the time", SHORTEST_INTERVAL),
            Err(Failure::TooOften) => ("is too busy", USUAL_INTERVAL),
            Err(Failure::Denied) => ("refuses this board", INTERVAL_ONCE_DENIED),
        };
        if mem::replace(&mut said, news) != news {
            machine.say(format_args!("the time server {host} {news}"));
        }
        Timer::after(interval + backoff.next_delay()).await;
    }
}

async fn ask(stack: &Stack<'_>, host: &str, port: u16) -> Result<Time, Failure> {
    let server = SocketAddrV4::new(stack.resolve(host).await.ok_or(Failure::NoSuchName)?, port);
    // The server only repeats this timestamp. A random one cannot be guessed by a forger.
    let nonce = stack.fork_rng().u64(1..);
    let request = Packet {
        leap_version_mode: VERSION << 3 | CLIENT_MODE,
        transmit: nonce.into(),
        ..Packet::new_zeroed()
    };
    let sent_at = Instant::now();
    let read = |answer: &[u8]| read(answer, nonce, sent_at.elapsed());
    let answer = stack.exchange(server, request.as_bytes(), PATIENCE, read).await;
    answer.unwrap_or(Err(Failure::NoAnswer))
}

/// `None` if this is not the answer to the request that held `nonce`.
fn read(answer: &[u8], nonce: u64, round_trip: Duration) -> Option<Result<Time, Failure>> {
    let Packet { leap_version_mode: first, stratum, reference_id, origin, transmit, .. } =
        Packet::read_from_bytes(answer).ok()?;
    let (leap, version, mode) = (first >> 6, first >> 3 & 7, first & 7);
    if mode != SERVER_MODE || !(3..=VERSION).contains(&version) || origin != nonce {
        return None;
    }
    // In 2^-32 s: half the round trip, and half a second so as to round to the nearest.
    let correction = (round_trip.as_millis() + 1000) * ((1 << 31) / 1000);
    let seconds = (transmit.get().wrapping_add(correction) >> 32) as u32;
    // NTP's seconds wrap in 2036, and this difference does not until 2106.
    let time = Time(seconds.wrapping_sub(SECONDS_FROM_1900_TO_1970));
    let is_known = transmit != 0 && (Time::EARLIEST..=Time::LATEST).contains(&time);
    Some(match (stratum, &reference_id) {
        (0, b"RATE") => Err(Failure::TooOften),
        (0, b"DENY" | b"RSTR") => Err(Failure::Denied),
        (1..=15, _) if leap != LEAP_UNSYNCHRONISED && is_known => Ok(time),
        _ => Err(Failure::Unsynchronised),
    })
}
