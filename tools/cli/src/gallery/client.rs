//! Requests to the gallery that is running.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use miette::{Context, IntoDiagnostic, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tockade_gallery::DataFolder;
use ureq::Agent;
use ureq::http::{Method, Request, StatusCode, header};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    agent: Agent,
    origin: String,
    password: Option<String>,
}

impl Client {
    pub fn new(folder: &DataFolder, password: Option<String>) -> miette::Result<Self> {
        // The server is on this computer, and a proxy would see the password.
        let config = Agent::config_builder().proxy(None).http_status_as_error(false);
        let agent = config.timeout_global(Some(PATIENCE)).build().into();
        Ok(Self { agent, origin: format!("http://{}", folder.server()?), password })
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> miette::Result<T> {
        decode(&self.send(Method::GET, path, &[])?)
    }

    pub fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        json: &impl Serialize,
    ) -> miette::Result<T> {
        decode(&self.send(Method::POST, path, &serde_json::to_vec(json).into_diagnostic()?)?)
    }

    pub fn upload<T: DeserializeOwned>(&self, path: &str, file: &[u8]) -> miette::Result<T> {
        // The server would refuse a wrong password in mid-file, and its reason would be lost.
        self.send(Method::POST, "/api/password", &[])?;
        decode(&self.send(Method::POST, path, file)?)
    }

    fn send(&self, method: Method, path: &str, body: &[u8]) -> miette::Result<Vec<u8>> {
        let mut request = Request::builder()
            .method(&method)
            .uri(format!("{}{path}", self.origin))
            .header(header::ORIGIN, &self.origin)
            .header(header::CONTENT_TYPE, "application/json");
        if let Some(password) = &self.password {
            let pair = BASE64_STANDARD.encode(format!(":{password}"));
            request = request.header(header::AUTHORIZATION, format!("Basic {pair}"));
        }
        let exchange = || {
            let mut response = match method {
                Method::GET => self.agent.run(request.body(())?),
                _ => self.agent.run(request.body(body)?),
            }?;
            Ok::<_, ureq::Error>((response.status(), response.body_mut().read_to_vec()?))
        };
        let lost = || format!("the gallery at {} does not answer", self.origin);
        let (status, answer) = exchange().into_diagnostic().with_context(lost)?;
        let reason = || crate::printable(String::from_utf8_lossy(&answer).trim());
        match status {
            StatusCode::UNAUTHORIZED => bail!(
                help = "give it with `--password-file FILE`, or in TOCKADE_GALLERY_PASSWORD",
                "{}",
                reason()
            ),
            _ if !status.is_success() => bail!("{}", reason()),
            _ => Ok(answer),
        }
    }
}

fn decode<T: DeserializeOwned>(answer: &[u8]) -> miette::Result<T> {
    let decoded = serde_json::from_slice(answer).into_diagnostic();
    decoded.context("cannot read the gallery's answer; is it another version of Tockade?")
}
