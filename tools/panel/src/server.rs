//! The web server: the embedded page, the sounds and a socket for each tab, on a thread of their own.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Path, State, WebSocketUpgrade};
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use include_dir::{Dir, include_dir};
use tockade_web::{Guard, Hosts};
use tokio::runtime::Runtime;
use tokio::sync::watch;

use crate::feed::Feed;
use crate::files::{self, MAX_TAB_BYTES};
use crate::layout::Layout;
use crate::protocol::TabId;
use crate::remote::Remote;
use crate::sounds::{Address, Sounds};
use crate::tab::{MAX_MESSAGE_BYTES, Tab};

pub static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/page");

const MAX_TABS: usize = 16;
/// How long the tabs have to hear why the run ended.
const FAREWELL_TIME: Duration = Duration::from_millis(500);

/// Serves until it is dropped.
pub struct Server {
    pub feed: watch::Sender<Feed>,
    runtime: Runtime,
}

pub struct Shared {
    pub layout: Arc<Layout>,
    pub feed: watch::Sender<Feed>,
    pub remote: Remote,
    sounds: Sounds,
    tabs_opened: AtomicU64,
}

impl Server {
    pub fn start(
        listener: TcpListener,
        layout: Arc<Layout>,
        sounds: Sounds,
        remote: Remote,
    ) -> io::Result<Self> {
        let feed = watch::Sender::new(Feed::new(layout.nodes.len()));
        let shared = Shared { layout, feed: feed.clone(), remote, sounds, tabs_opened: 0.into() };
        let router = Router::new()
            .route("/link", get(link))
            .route("/sound/{node}/{folder}/{file}", get(sound))
            .route("/install/{node}/{file_name}", post(files::install))
            .route("/gif/{from_ms}", post(files::gif))
            .route("/scenario", post(files::scenario))
            .fallback(get(async |uri: Uri| tockade_web::asset(&PAGE, &uri)))
            .layer(DefaultBodyLimit::max(MAX_TAB_BYTES))
            .with_state(Arc::new(shared));
        let hosts = Hosts::Loopback { port: listener.local_addr()?.port() };
        let router = Guard { page: "The front panel", hosts }.around(router);

        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        tockade_web::serve(&runtime, listener, router)?;
        Ok(Self { feed, runtime })
    }

    pub fn close(self, farewell: &'static str) {
        self.feed.send_modify(|feed| feed.farewell = Some(farewell));
        _ = self
            .runtime
            .block_on(async { tokio::time::timeout(FAREWELL_TIME, self.feed.closed()).await });
    }
}

async fn link(State(shared): State<Arc<Shared>>, upgrade: WebSocketUpgrade) -> Response {
    let id = TabId(shared.tabs_opened.fetch_add(1, Ordering::Relaxed));
    let tab = Tab::new(id, shared.layout.clone(), shared.feed.subscribe(), shared.remote.clone());
    let admitted = shared.feed.receiver_count() <= MAX_TABS;
    upgrade
        .max_frame_size(MAX_MESSAGE_BYTES)
        .max_message_size(MAX_MESSAGE_BYTES)
        .read_buffer_size(MAX_MESSAGE_BYTES)
        .on_upgrade(move |socket| tab.serve(socket, admitted))
}

async fn sound(State(shared): State<Arc<Shared>>, Path(address): Path<Address>) -> Response {
    // A long tune would hold up every tab's pictures if it were rendered on this thread.
    match tokio::task::spawn_blocking(move || shared.sounds.file(address)).await {
        Ok(Some(file)) => {
            ([(header::CONTENT_TYPE, tockade_sound::MEDIA_TYPE)], file).into_response()
        }
        Ok(None) => StatusCode::NOT_FOUND.into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
