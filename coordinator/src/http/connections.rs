//! Bounds what HTTP clients can hold: a few descriptors, each for one request and a short time.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

/// These, one newcomer and the listener come out of the descriptors that the server leaves free.
const MAX_CONNECTIONS: usize = 6;

/// While a newcomer waits for room, a client has this long to ask, and this long to take its answer.
const TIME_TO_ASK: Duration = Duration::from_millis(500);
const TIME_TO_READ: Duration = Duration::from_secs(2);

/// Soon after one client had to make way, the next has far less time to ask. A crowd of silent
/// ones then cannot keep a health check waiting behind them.
const TIME_TO_ASK_IN_A_CROWD: Duration = Duration::from_millis(10);
const CROWD_MEMORY: Duration = Duration::from_millis(250);

/// Even with nobody waiting, a connection ends after this. A large status has then had time to pass.
const LIFETIME: Duration = Duration::from_secs(30);

/// No route takes a body, and this is ample for the headers that browsers and proxies add.
const MAX_REQUEST_BYTES: usize = 64 * 1024;

/// Between looks for a client that can make way.
const PAUSE: Duration = Duration::from_millis(2);

/// Accepting fails again at once while descriptors are short, which would otherwise spin.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);

pub(super) async fn accept(listener: TcpListener, routes: Router) -> Infallible {
    let mut room = Room::default();
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                room.free_a_place().await;
                room.clients.push(Client::serve(stream, routes.clone()));
            }
            Err(_) => sleep(PAUSE_AFTER_ERROR).await,
        }
    }
}

#[derive(Default)]
struct Room {
    /// Oldest first.
    clients: Vec<Client>,
    last_eviction: Option<Instant>,
}

impl Room {
    async fn free_a_place(&mut self) {
        loop {
            self.clients.retain(|client| !client.task.is_finished());
            if self.clients.len() < MAX_CONNECTIONS {
                return;
            }
            // The pause also lets a request that has arrived be read before its client is judged.
            sleep(PAUSE).await;
            if let Some(place) = self.clients.iter().position(|client| self.is_overdue(client)) {
                let Client { task, .. } = self.clients.remove(place);
                task.abort();
                let _ = task.await;
                self.last_eviction = Some(Instant::now());
            }
        }
    }

    fn is_overdue(&self, client: &Client) -> bool {
        let allowed = if client.has_asked.load(Ordering::Relaxed) {
            TIME_TO_READ
        } else if self.last_eviction.is_some_and(|at| at.elapsed() < CROWD_MEMORY) {
            TIME_TO_ASK_IN_A_CROWD
        } else {
            TIME_TO_ASK
        };
        client.since.elapsed() > allowed
    }
}

struct Client {
    since: Instant,
    has_asked: Arc<AtomicBool>,
    task: JoinHandle<()>,
}

impl Client {
    fn serve(stream: TcpStream, routes: Router) -> Self {
        let has_asked = Arc::new(AtomicBool::new(false));
        let (asked, routes) = (has_asked.clone(), TowerToHyperService::new(routes));
        let service = service_fn(move |request| {
            asked.store(true, Ordering::Relaxed);
            routes.call(request)
        });
        let connection = http1::Builder::new()
            .keep_alive(false)
            .half_close(true)
            .max_buf_size(MAX_REQUEST_BYTES)
            .serve_connection(TokioIo::new(stream), service);
        let task = tokio::spawn(async {
            if let Ok(Err(error)) = timeout(LIFETIME, connection).await {
                tracing::debug!("an HTTP request failed: {error}");
            }
        });
        Self { since: Instant::now(), has_asked, task }
    }
}
