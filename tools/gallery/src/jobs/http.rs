//! The requests under `/api/jobs`, which [`view`](super::view) lists.

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use tokio::task::block_in_place;

use super::view::{BackupFile, Job, Request, Upload};
use super::{Jobs, MAX_TAB_BYTES, Refusal};
use crate::view::Id;

#[derive(Deserialize)]
struct Of {
    board: Id,
}

pub fn router(jobs: Jobs) -> Router {
    Router::new()
        .route("/", get(list).post(start))
        .route("/{id}", get(job))
        .route("/{id}/cancel", post(cancel))
        .route("/uploads", post(upload).layer(DefaultBodyLimit::max(MAX_TAB_BYTES)))
        .route("/backups", get(backups))
        .route("/backups/{name}", post(backup))
        .with_state(jobs)
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self {
            Self::NoSuchJob | Self::NoSuchBackup => StatusCode::NOT_FOUND,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::CannotKeep(_) => StatusCode::INTERNAL_SERVER_ERROR,
            Self::TooManyJobs => StatusCode::TOO_MANY_REQUESTS,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        (status, self.to_string()).into_response()
    }
}

async fn list(State(jobs): State<Jobs>) -> Json<Vec<Job>> {
    Json(jobs.queue().summaries())
}

async fn start(
    State(jobs): State<Jobs>,
    Json(request): Json<Request>,
) -> Result<Json<Job>, Refusal> {
    block_in_place(|| jobs.start(request)).map(Json)
}

async fn job(State(jobs): State<Jobs>, Path(id): Path<u64>) -> Result<Json<Job>, Refusal> {
    jobs.job(id).map(Json)
}

async fn cancel(State(jobs): State<Jobs>, Path(id): Path<u64>) -> Result<Json<Job>, Refusal> {
    jobs.cancel(id).map(Json)
}

async fn upload(
    State(jobs): State<Jobs>,
    tab: Result<Bytes, BytesRejection>,
) -> Result<Json<Upload>, Refusal> {
    let tab = tab.map_err(|rejection| match rejection.status() {
        StatusCode::PAYLOAD_TOO_LARGE => Refusal::TooLarge,
        _ => Refusal::BadTab("it did not arrive whole".into()),
    })?;
    block_in_place(|| jobs.upload(&tab)).map(Json)
}

async fn backups(State(jobs): State<Jobs>, Query(of): Query<Of>) -> Json<Vec<BackupFile>> {
    Json(block_in_place(|| jobs.0.backups.list(of.board)))
}

async fn backup(State(jobs): State<Jobs>, Path(name): Path<String>) -> Result<Response, Refusal> {
    let file = block_in_place(|| jobs.0.backups.read(&name)).ok_or(Refusal::NoSuchBackup)?;
    Ok(([(header::CONTENT_DISPOSITION, "attachment")], file).into_response())
}
