//! The files that pass between the page and the run: an app in, and a GIF or a scenario out.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use tockade_loader::App;
use tokio::sync::oneshot;
use tokio::task::spawn_blocking;

use crate::protocol::Request;
use crate::server::Shared;

/// Twice what an app that fills the flash would need, if it were linked for every slot.
pub const MAX_TAB_BYTES: usize = 4 << 20;

/// In words for the page to show.
type Refusal = (StatusCode, String);

fn stopped<E>(_: E) -> Refusal {
    (StatusCode::SERVICE_UNAVAILABLE, "The exhibit was stopped.".into())
}

/// Answers when the board has given its verdict.
pub async fn install(
    State(shared): State<Arc<Shared>>,
    Path((node, file_name)): Path<(usize, String)>,
    tab: Result<Bytes, BytesRejection>,
) -> Result<(), Refusal> {
    let refusal =
        |status, reason: &str| (status, format!("{file_name} is not installed: {reason}."));
    let unfit = |reason: &str| refusal(StatusCode::UNPROCESSABLE_ENTITY, reason);
    if node >= shared.layout.nodes.len() {
        return Err(refusal(StatusCode::NOT_FOUND, "there is no such node"));
    }
    let tab = tab.map_err(|rejection| match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            refusal(status, &format!("a TAB is at most {} MiB", MAX_TAB_BYTES >> 20))
        }
        status => refusal(status, "it did not arrive whole"),
    })?;
    let is_tbf = file_name.to_ascii_lowercase().ends_with(".tbf");
    let read = if is_tbf { App::from_tbf } else { App::from_tab };
    let app = spawn_blocking(move || read(&tab)).await.map_err(stopped)?;
    let app = app.map_err(|error| unfit(&error.reason()))?;
    let outcome = shared.remote.install(node, app).await.map_err(stopped)?;
    outcome.map_err(|message| (StatusCode::UNPROCESSABLE_ENTITY, message))
}

pub async fn gif(
    State(shared): State<Arc<Shared>>,
    Path(from_ms): Path<u64>,
) -> Result<Response, Refusal> {
    let film = shared.feed.borrow().film.clone();
    let gif = spawn_blocking(move || film.gif(Duration::from_millis(from_ms))).await;
    match gif.map_err(stopped)? {
        Some(gif) => Ok(([(header::CONTENT_TYPE, "image/gif")], gif).into_response()),
        None => Err((StatusCode::NOT_FOUND, "Those pictures are no longer kept.".into())),
    }
}

pub async fn scenario(State(shared): State<Arc<Shared>>) -> Result<Response, Refusal> {
    let (sender, receiver) = oneshot::channel();
    shared.remote.send(Request::Scenario(sender));
    let text = receiver.await.map_err(stopped)?;
    Ok(([(header::CONTENT_TYPE, "application/toml")], text).into_response())
}
