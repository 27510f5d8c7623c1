//! The password for actions.
//!
//! It comes in a header of each request. There is no cookie, and the browser is never asked to
//! remember it, so another site cannot have the browser send it.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::Refusal;
use crate::Error;
use crate::view::Access;

const MIN_PASSWORD_CHARS: usize = 8;
/// After this many wrong passwords, a computer waits a second, and twice as long after each more.
const FREE_GUESSES: u32 = 5;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const FORGIVEN_AFTER: Duration = Duration::from_secs(60 * 60);
/// Any more addresses are counted as one, so having many gives few more guesses.
const MAX_GUESSERS: usize = 64;
const PROXY_HEADERS: [&str; 4] = ["forwarded", "via", "x-forwarded-for", "x-real-ip"];

pub struct Door {
    /// Digests have one length, so comparing them tells nothing of the password's.
    digest: Option<[u8; 32]>,
    is_shared: bool,
    guessers: Mutex<HashMap<Option<IpAddr>, Guesses>>,
}

#[derive(Clone, Copy)]
struct Guesses {
    wrong: u32,
    last: Instant,
}

#[derive(Clone, Copy)]
struct Client {
    address: IpAddr,
    is_behind_proxy: bool,
}

impl Client {
    /// Only a proxy on this computer is believed, and only for the address that it added last.
    fn of(peer: IpAddr, headers: &HeaderMap) -> Self {
        let list =
            headers.get_all("x-forwarded-for").iter().next_back().filter(|_| peer.is_loopback());
        let last =
            list.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        let is_behind_proxy = PROXY_HEADERS.iter().any(|&name| headers.contains_key(name));
        Self { address: last.unwrap_or(peer), is_behind_proxy }
    }

    fn is_local(self) -> bool {
        self.address.is_loopback() && !self.is_behind_proxy
    }
}

pub async fn admit(
    State(door): State<Arc<Door>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    if !request.method().is_safe() {
        let offered = request.headers().get(header::AUTHORIZATION).and_then(password);
        let client = Client::of(peer.ip(), request.headers());
        if let Err(refusal) = door.check(offered.as_deref(), client, Instant::now()) {
            return refusal.into_response();
        }
    }
    next.run(request).await
}

impl Door {
    /// A page `is_shared` if other computers can reach it.
    pub fn new(password: Option<&str>, is_shared: bool) -> Result<Self, Error> {
        if password.is_some_and(|password| password.chars().count() < MIN_PASSWORD_CHARS) {
            return Err(Error::ShortPassword(MIN_PASSWORD_CHARS));
        }
        let digest = password.map(|password| Sha256::digest(password).into());
        Ok(Self { digest, is_shared, guessers: Mutex::default() })
    }

    pub fn access(&self) -> Access {
        match self.digest {
            Some(_) => Access::Password,
            None if self.is_shared => Access::Refused,
            None => Access::Open,
        }
    }

    fn check(&self, offered: Option<&str>, from: Client, now: Instant) -> Result<(), Refusal> {
        let (digest, offered) = match (self.digest, offered) {
            (None, _) if !self.is_shared && !from.is_behind_proxy => return Ok(()),
            (None, _) => {
                let why = "Others can reach this page, so actions are refused until the gallery is \
                    started with `--password-file FILE`.";
                return Err((StatusCode::FORBIDDEN, why.into()));
            }
            (Some(_), None) => {
                return Err((
                    StatusCode::UNAUTHORIZED,
                    "This needs the gallery's password.".into(),
                ));
            }
            (Some(digest), Some(offered)) => (digest, offered),
        };

        let mut guessers = self.guessers.lock().unwrap_or_else(PoisonError::into_inner);
        guessers.retain(|_, guesses| now.duration_since(guesses.last) < FORGIVEN_AFTER);
        let is_known = guessers.contains_key(&Some(from.address));
        let has_room = is_known || from.is_local() || guessers.len() < MAX_GUESSERS;
        // A proxy that names no client must not have its guessers lock out this computer's commands.
        let is_nameless = from.is_behind_proxy && from.address.is_loopback();
        let guesser = (has_room && !is_nameless).then_some(from.address);
        let earlier = guessers.get(&guesser).copied();
        // While it waits, even the right password is refused, or the answers would give it away.
        let wait = earlier.map_or(Duration::ZERO, |guesses| guesses.wait(now));
        if !wait.is_zero() {
            let seconds = wait.as_millis().div_ceil(1000);
            let why =
                format!("There have been too many wrong passwords. Try again in {seconds} s.");
            return Err((StatusCode::TOO_MANY_REQUESTS, why));
        }
        if Sha256::digest(offered.trim())[..].ct_eq(&digest).into() {
            return Ok(());
        }
        let wrong = earlier.map_or(0, |guesses| guesses.wrong).saturating_add(1);
        guessers.insert(guesser, Guesses { wrong, last: now });
        Err((StatusCode::UNAUTHORIZED, "That is not the gallery's password.".into()))
    }
}

impl Guesses {
    fn wait(self, now: Instant) -> Duration {
        let Some(doublings) = self.wrong.checked_sub(FREE_GUESSES) else { return Duration::ZERO };
        let wait = Duration::from_secs(2_u64.saturating_pow(doublings)).min(LONGEST_WAIT);
        wait.saturating_sub(now.duration_since(self.last))
    }
}

/// From basic authentication, whose user name is passed over.
fn password(header: &HeaderValue) -> Option<String> {
    let (scheme, encoded) = header.to_str().ok()?.split_once(' ')?;
    let pair = String::from_utf8(BASE64_STANDARD.decode(encoded.trim()).ok()?).ok()?;
    let (_user, password) = pair.split_once(':')?;
    (scheme.eq_ignore_ascii_case("basic") && !password.is_empty()).then(|| password.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const RIGHT: &str = "three blind mice";

    fn status(door: &Door, offered: &str, from: u8, now: Instant) -> u16 {
        let checked =
            door.check(Some(offered), Client::of([192, 0, 2, from].into(), &HeaderMap::new()), now);
        checked.map_or_else(|(status, _)| status.as_u16(), |()| 200)
    }

    #[test]
    fn a_guesser_waits_and_others_do_not() {
        let (door, now) = (Door::new(Some(RIGHT), true).unwrap(), Instant::now());
        for _ in 0..FREE_GUESSES {
            assert_eq!(status(&door, "three blind", 1, now), 401);
        }
        assert_eq!(status(&door, RIGHT, 1, now), 429);
        assert_eq!(status(&door, RIGHT, 2, now), 200);
        assert_eq!(status(&door, RIGHT, 1, now + Duration::from_secs(1)), 200);
    }

    #[test]
    fn an_hour_allows_few_guesses_from_however_many_addresses() {
        let guesses = |addresses: u8| {
            let (door, began) = (Door::new(Some(RIGHT), true).unwrap(), Instant::now());
            let times = (0..3600).step_by(5).map(|second| began + Duration::from_secs(second));
            let tries = times.flat_map(|now| (0..addresses).map(move |from| (from, now)));
            tries.filter(|&(from, now)| status(&door, "wrong", from, now) == 401).count()
        };
        assert!((60..75).contains(&guesses(1)));
        assert!(guesses(130) < (MAX_GUESSERS + 1) * 75);
    }

    #[test]
    fn a_guesser_behind_a_proxy_locks_out_nobody_else() {
        let (door, now) = (Door::new(Some(RIGHT), true).unwrap(), Instant::now());
        let check = |offered, peer: [u8; 4], list: Option<&str>| {
            let list = list.map(|it| ("x-forwarded-for".parse().unwrap(), it.parse().unwrap()));
            door.check(Some(offered), Client::of(peer.into(), &list.into_iter().collect()), now)
                .is_ok()
        };
        let proxy = [127, 0, 0, 1];
        for list in ["192.0.2.2, 192.0.2.1", "unknown"] {
            (0..FREE_GUESSES).for_each(|_| _ = check("wrong", proxy, Some(list)));
            assert!(!check(RIGHT, proxy, Some(list)));
        }
        assert!(!check(RIGHT, [192, 0, 2, 1], Some("192.0.2.3")));
        assert!(check(RIGHT, proxy, Some("192.0.2.2")) && check(RIGHT, proxy, None));
    }

    #[test]
    fn a_short_password_is_refused() {
        assert!(matches!(Door::new(Some("1234567"), false), Err(Error::ShortPassword(8))));
    }
}
