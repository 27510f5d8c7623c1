//! The page, and the API that [`view`](crate::view) describes.

mod door;
mod export;
mod metrics;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post};
use axum::{Extension, Json, Router, middleware};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use tockade_web::{Guard, Hosts};
use tokio::sync::Semaphore;
use tokio::task::block_in_place;

pub use self::door::Door;
use crate::fleet::{Fleet, Kept};
use crate::view::{Access, Details, Id, Selection};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/page");

/// Room to name every board.
const MAX_BODY_BYTES: usize = 128 << 10;
/// How many requests that go through every board are worked on at once. Each takes a thread and megabytes.
const MAX_SUMS: usize = 2;

/// In words for the page to show.
type Refusal = (StatusCode, String);

#[derive(Clone)]
struct Turns(Arc<Semaphore>);

impl Turns {
    /// A handler has its whole request before it takes a turn, so a slow client holds up nobody.
    async fn take<T>(&self, work: impl FnOnce() -> T) -> T {
        let _turn = self.0.acquire().await;
        block_in_place(work)
    }
}

#[derive(Deserialize)]
struct After {
    after: Option<u64>,
}

/// `names` are the host names that the page has, beside this computer's addresses.
pub fn router(fleet: Fleet, jobs: Router, door: Door, names: Vec<String>) -> Router {
    let access = door.access();
    let list = async move |State(fleet): State<Fleet>, Query(After { after }): Query<After>| {
        Json(fleet.list(after, access))
    };
    let actions = Router::new()
        .route("/api/password", post(StatusCode::NO_CONTENT))
        .route("/api/boards/{id}/dismiss", post(dismiss))
        .route("/api/boards/{id}", delete(forget))
        .nest_service("/api/jobs", jobs)
        .route_layer(middleware::from_fn_with_state(Arc::new(door), door::admit));
    let sums = Router::new()
        .route("/api/plays", post(plays).layer(DefaultBodyLimit::max(MAX_BODY_BYTES)))
        .route("/csv/{file}", get(csv))
        .route("/metrics", get(metrics))
        .layer(Extension(Turns(Arc::new(Semaphore::new(MAX_SUMS)))));
    let router = Router::new()
        .route("/api/boards", get(list))
        .route("/api/boards/{id}", get(details))
        .merge(sums)
        .merge(actions)
        .fallback(get(async |uri: Uri| tockade_web::asset(&PAGE, &uri)))
        .with_state(fleet);
    // A request for another address has come through a proxy, from anyone at all.
    let hosts =
        if access == Access::Open { Hosts::AnyLoopback } else { Hosts::AddressesAnd(names) };
    Guard { page: "The gallery", hosts }.around(router)
}

async fn details(State(fleet): State<Fleet>, Path(id): Path<Id>) -> Result<Json<Details>, Refusal> {
    let details = fleet.board(id).ok_or(refusal(Kept::NoSuchBoard))?;
    // The game may have been built on this computer since the last look.
    fleet.locate_again_on(id);
    Ok(Json(details))
}

async fn plays(
    State(fleet): State<Fleet>,
    turns: Extension<Turns>,
    Json(selection): Json<Selection>,
) -> Response {
    turns.take(|| Json(fleet.plays(&selection)).into_response()).await
}

async fn dismiss(State(fleet): State<Fleet>, Path(id): Path<Id>) -> Result<StatusCode, Refusal> {
    fleet.dismiss(id).ok_or(refusal(Kept::NoSuchBoard))?;
    Ok(StatusCode::NO_CONTENT)
}

async fn forget(State(fleet): State<Fleet>, Path(id): Path<Id>) -> Result<StatusCode, Refusal> {
    fleet.forget(id).map_err(refusal)?;
    Ok(StatusCode::NO_CONTENT)
}

async fn csv(
    State(fleet): State<Fleet>,
    turns: Extension<Turns>,
    Path(file): Path<String>,
) -> Response {
    let Some(text) = turns.take(|| export::csv(&fleet, &file)).await else {
        return (StatusCode::NOT_FOUND, "There is no such table.").into_response();
    };
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8".into()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{file}\"")),
    ];
    (headers, text).into_response()
}

async fn metrics(State(fleet): State<Fleet>, turns: Extension<Turns>) -> Response {
    let text = turns.take(|| metrics::text(&fleet)).await;
    ([(header::CONTENT_TYPE, metrics::MEDIA_TYPE)], text).into_response()
}

fn refusal(kept: Kept) -> Refusal {
    let status = match kept {
        Kept::NoSuchBoard => StatusCode::NOT_FOUND,
        Kept::NotDown => StatusCode::CONFLICT,
        Kept::NoBroker => StatusCode::SERVICE_UNAVAILABLE,
    };
    (status, kept.to_string())
}
