//! Bounds what HTTP clients can hold: a few descriptors, each for one request and a short time.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout, timeout_at};

/// These, one newcomer and the listener come out of the descriptors that the server leaves free.
const MAX_CONNECTIONS: usize = 6;

/// When a newcomer finds no room, the oldest connection makes way once it is this old. Silent
/// clients then cannot keep a health check out.
const GRACE: Duration = Duration::from_millis(250);

const LIFETIME: Duration = Duration::from_secs(30);
const MAX_REQUEST_BYTES: usize = 64 * 1024;
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);

pub(super) async fn accept(listener: TcpListener, routes: Router) -> Infallible {
    let mut open: VecDeque<(Instant, JoinHandle<()>)> = VecDeque::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(PAUSE_AFTER_ERROR).await;
            continue;
        };
        open.retain(|(_, task)| !task.is_finished());
        if open.len() == MAX_CONNECTIONS
            && let Some((since, mut oldest)) = open.pop_front()
            && timeout_at(since + GRACE, &mut oldest).await.is_err()
        {
            oldest.abort();
            let _ = oldest.await;
        }
        open.push_back((Instant::now(), tokio::spawn(answer(stream, routes.clone()))));
    }
}

async fn answer(stream: TcpStream, routes: Router) {
    let connection = http1::Builder::new()
        .keep_alive(false)
        .half_close(true)
        .max_buf_size(MAX_REQUEST_BYTES)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes));
    if let Ok(Err(error)) = timeout(LIFETIME, connection).await {
        tracing::debug!("an HTTP request failed: {error}");
    }
}
