//! DIR/status.json, for login nodes that cannot reach the coordinator.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use queens_ledger::replace_file;
use queens_protocol::status::Status;
use tokio::sync::oneshot;

use crate::Hub;

const INTERVAL: Duration = Duration::from_secs(2);

/// A running coordinator's file is never this old.
pub const STALE_AFTER: Duration = Duration::from_secs(30);

/// Where the file is in a state directory.
pub fn path(state: &Path) -> PathBuf {
    state.join("status.json")
}

/// Runs `work`, and meanwhile rewrites the file whenever a job changes state, and every few seconds.
/// The last version says that the coordinator has stopped.
pub async fn keep_current_during<T>(hub: &Hub, state: &Path, work: impl Future<Output = T>) -> T {
    let (working, mut ended) = oneshot::channel::<()>();
    let work = async {
        let _working = working;
        work.await
    };
    let updates = async {
        let mut outlook = hub.outlook.clone();
        while update(hub, state, None).await {
            tokio::select! {
                _ = &mut ended => break,
                _ = tokio::time::timeout(INTERVAL, outlook.changed()) => {}
            }
        }
        update(hub, state, Some("the coordinator has stopped")).await
    };
    tokio::join!(work, updates).0
}

/// False if the scheduler is gone.
async fn update(hub: &Hub, state: &Path, warning: Option<&str>) -> bool {
    let Some(mut status) = hub.status().await else { return false };
    status.warnings.extend(warning.map(String::from));
    let path = path(state);
    // A full disk is reported by the store, whose writes matter.
    if let Ok(Err(error)) = tokio::task::spawn_blocking(move || write(&path, &status)).await {
        tracing::debug!("cannot write status.json: {error}");
    }
    true
}

fn write(path: &Path, status: &Status) -> io::Result<()> {
    replace_file(path, 0o666, |file| {
        let mut file = BufWriter::new(file);
        serde_json::to_writer(&mut file, status)?;
        writeln!(file)?;
        file.flush()
    })
}
