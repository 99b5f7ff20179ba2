//! Shares one status among all requests, so that no number of them can keep the scheduler busy.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Bytes;
use queens_protocol::status::Status;
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};

use super::metrics;
use crate::Hub;

/// Shorter than the time between two polls of the page, so that each of those sees news.
const FRESH_FOR: Duration = Duration::from_millis(500);

/// A scheduler answers in milliseconds, so one that takes this long is stuck.
const PATIENCE: Duration = Duration::from_secs(5);

/// One status, in the forms that are served.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) json: Bytes,
    pub(super) metrics: Bytes,
}

impl Snapshot {
    fn of(status: Status) -> Self {
        let json = serde_json::to_string(&status).expect("a status has only plain fields") + "\n";
        Self { json: json.into(), metrics: metrics::render(&status).into() }
    }
}

#[derive(Clone, Default)]
pub(super) struct Cache {
    fresh: watch::Sender<Option<Snapshot>>,
    wanted: Arc<Notify>,
}

impl Cache {
    /// A fresh snapshot, unless the scheduler is stuck or gone.
    pub(super) async fn current(&self) -> Option<Snapshot> {
        let mut fresh = self.fresh.subscribe();
        let filled = fresh.wait_for(|snapshot| {
            if snapshot.is_none() {
                self.wanted.notify_one();
            }
            snapshot.is_some()
        });
        timeout(PATIENCE, filled).await.ok()?.ok()?.clone()
    }

    /// Asks apart from any request, so that one which hangs up cannot make it start over.
    pub(super) async fn fill_on_demand(&self, hub: &Hub) -> Infallible {
        loop {
            self.wanted.notified().await;
            self.fresh.send_replace(hub.status().await.map(Snapshot::of));
            sleep(FRESH_FOR).await;
            self.fresh.send_replace(None);
        }
    }
}
