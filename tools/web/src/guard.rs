//! Keeps other web sites out.
//!
//! Any page in the user's browser can send requests to loopback. Its `Origin` gives it away, and
//! if it has pointed its own name at 127.0.0.1, its `Host` does.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderMap, HeaderName, HeaderValue};
use axum::http::{Method, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

const HEADERS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_FRAME_OPTIONS, "DENY"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    // The next program on this port may be another version.
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Guard {
    /// What a refusal calls the page, as in `The front panel`.
    pub page: &'static str,
    pub hosts: Hosts,
}

/// What a request may have for its `Host`.
pub enum Hosts {
    Loopback {
        port: u16,
    },
    /// `localhost` and any loopback address, on any port.
    AnyLoopback,
    /// `localhost`, these names, and any IP address, which no other site can have as its name.
    AddressesAnd(Vec<String>),
}

impl Guard {
    pub fn around(self, router: Router) -> Router {
        router.layer(middleware::from_fn_with_state(Arc::new(self), guard))
    }

    fn check(&self, method: &Method, headers: &HeaderMap) -> Result<(), String> {
        let text = |name| {
            let value = headers.get(name)?;
            Some(String::from_utf8_lossy(value.as_bytes()).to_ascii_lowercase())
        };
        let (page, host) = (self.page, text(header::HOST).unwrap_or_default());
        self.hosts.check(&host).map_err(|place| format!("{page} answers only at {place}\n"))?;
        // A proxy may give a page that others can reach its TLS.
        let may_have_tls = matches!(self.hosts, Hosts::AddressesAnd(_));
        match text(header::ORIGIN) {
            Some(origin) if origin.strip_prefix("http://") == Some(&host) => Ok(()),
            Some(origin) if may_have_tls && origin.strip_prefix("https://") == Some(&host) => {
                Ok(())
            }
            // Browsers leave it out when they fetch a page, but never when they post or open a socket.
            None if method.is_safe() && !headers.contains_key(header::UPGRADE) => Ok(()),
            _ => Err(format!("{page} takes requests only from its own page.\n")),
        }
    }
}

impl Hosts {
    /// The error says where the page does answer.
    fn check(&self, host: &str) -> Result<(), String> {
        let with_port = host.rsplit_once(':').filter(|_| !host.ends_with(']'));
        let (name, asked_port) = with_port.unwrap_or((host, "80"));
        let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
        match self {
            Self::Loopback { port } => {
                let is_ours =
                    ["127.0.0.1", "localhost"].contains(&name) && asked_port == port.to_string();
                is_ours.then_some(()).ok_or_else(|| format!("http://127.0.0.1:{port}/"))
            }
            Self::AnyLoopback => {
                let is_ours = name == "localhost" || address.is_ok_and(|it| it.is_loopback());
                is_ours.then_some(()).ok_or("this computer's loopback, until it is shared.".into())
            }
            Self::AddressesAnd(names) => {
                let is_ours = address.is_ok()
                    || name == "localhost"
                    || names.iter().any(|it| it.eq_ignore_ascii_case(name));
                is_ours.then_some(()).ok_or("an IP address, or a name given with `--name`.".into())
            }
        }
    }
}

async fn guard(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.check(request.method(), request.headers()) {
        Ok(()) => next.run(request).await,
        Err(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_answers_only_at_its_own_hosts() {
        let (own, shared) =
            (Hosts::Loopback { port: 80 }, Hosts::AddressesAnd(vec!["A.org".into()]));
        for (host, expected) in [
            ("127.0.0.1:80", [true, true]),
            ("localhost", [true, true]),
            ("localhost:81", [false, true]),
            ("192.0.2.1:80", [false, true]),
            ("[::1]", [false, true]),
            ("a.org:443", [false, true]),
            ("b.a.org", [false, false]),
            ("127.0.0.1.b.org:80", [false, false]),
            ("", [false, false]),
        ] {
            assert_eq!([own.check(host).is_ok(), shared.check(host).is_ok()], expected, "{host}");
        }
    }
}
