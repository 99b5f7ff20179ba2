//! One writer at a time, without file locks, which NFS and Lustre may not have or may not share.
//!
//! The writer creates an owner file exclusively and keeps changing it. Another process takes over
//! only if it can see that the owner is dead, or watches the file stay the same for a while. No
//! two clocks are ever compared.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::atomic::beside;
use crate::computer::{Label, host_name, random_id};

const BEAT: Duration = Duration::from_secs(1);
const STALE_AFTER: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(50);

/// How long a process that was just killed may take to disappear.
const DYING: Duration = Duration::from_millis(500);

/// Why this process is not the owner.
#[derive(Debug, thiserror::Error)]
pub enum OwnerError {
    /// Another process is.
    #[error("it is in use by {0}: stop that process first, or use another path")]
    Held(String),
    /// Another process took over, or the owner file was removed.
    #[error("{} no longer names this process, so another may be writing: stopping", .0.display())]
    Lost(PathBuf),
    /// The owner file cannot be used.
    #[error("cannot use {}: {cause}", .path.display())]
    Io {
        /// The owner file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

/// The first line of an owner file. The second is the heartbeat.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Holder {
    token: u64,
    host: Label,
    pid: u32,
    /// The boot and the pid namespace: where these match, a pid means the same process.
    pid_space: Option<String>,
    started: Option<String>,
}

impl Holder {
    fn here() -> Self {
        let pid = std::process::id();
        let host = Label::new(&host_name());
        Self { token: random_id().0, host, pid, pid_space: pid_space(), started: start_time(pid) }
    }

    fn parse(contents: &[u8]) -> Option<Self> {
        serde_json::from_slice(contents.split(|&byte| byte == b'\n').next()?).ok()
    }

    /// `None` where that cannot be seen from here.
    fn is_alive(&self) -> Option<bool> {
        if self.pid_space.is_none() || self.pid_space != pid_space() {
            return None;
        }
        if let Some(started) = start_time(self.pid) {
            return Some(Some(started) == self.started);
        }
        // /proc may hide another user's processes, but a signal to one is refused, not lost.
        let pid = rustix::process::Pid::from_raw(self.pid.try_into().ok()?)?;
        Some(rustix::process::test_kill_process(pid) == Err(rustix::io::Errno::PERM))
    }
}

fn pid_space() -> Option<String> {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    Some(format!("{} {}", boot.trim(), fs::read_link("/proc/self/ns/pid").ok()?.display()))
}

/// When a running process started, which tells it from a later one with its pid.
fn start_time(pid: u32) -> Option<String> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
    let (state, started) = (fields.first()?, fields.get(19)?);
    (!["Z", "X"].contains(state)).then(|| started.to_string())
}

/// The right to write, held until it is dropped.
#[derive(Debug)]
pub struct Owner {
    path: PathBuf,
    holder: Holder,
    _heartbeat: mpsc::Sender<()>,
}

impl Owner {
    /// Becomes the owner that the file at `path` names. It may wait for a heartbeat to go stale.
    pub fn claim(path: &Path) -> Result<Self, OwnerError> {
        Self::claim_after(path, STALE_AFTER)
    }

    fn claim_after(path: &Path, stale_after: Duration) -> Result<Self, OwnerError> {
        let failed = |cause| OwnerError::Io { path: path.to_owned(), cause };
        loop {
            match File::create_new(path) {
                Ok(file) => return Self::start(path, file).map_err(failed),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(failed(error)),
            }
            if let Some(abandoned) = watch(path, stale_after)? {
                evict(path, &abandoned, stale_after).map_err(failed)?;
            }
        }
    }

    fn start(path: &Path, file: File) -> io::Result<Self> {
        let holder = Holder::here();
        let line = serde_json::to_string(&holder)?;
        // Written in place at one length, so that a full disk does not stop the heartbeat.
        let beat = move |count: u64| {
            file.write_all_at(format!("{line}\n{count:020}\n").as_bytes(), 0)?;
            file.sync_data()
        };
        beat(0).inspect_err(|_| drop(fs::remove_file(path)))?;
        let (heartbeat, dropped) = mpsc::channel();
        thread::Builder::new().name("owner".into()).spawn(move || {
            let held = |_: &u64| dropped.recv_timeout(BEAT) == Err(RecvTimeoutError::Timeout);
            (1..).take_while(held).for_each(|count| drop(beat(count)));
        })?;
        Ok(Self { path: path.to_owned(), holder, _heartbeat: heartbeat })
    }

    /// Confirms that the file still names this process.
    pub fn check(&self) -> Result<(), OwnerError> {
        match read(&self.path)?.as_deref().and_then(Holder::parse) {
            Some(holder) if holder == self.holder => Ok(()),
            _ => Err(OwnerError::Lost(self.path.clone())),
        }
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        if self.check().is_ok() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Opens the file anew each time, which makes NFS fetch it.
fn read(path: &Path) -> Result<Option<Vec<u8>>, OwnerError> {
    match fs::read(path) {
        Ok(contents) => Ok(Some(contents)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(OwnerError::Io { path: path.to_owned(), cause }),
    }
}

/// Gives the file's contents once they prove abandoned, or `None` if the owner changed meanwhile.
fn watch(path: &Path, stale_after: Duration) -> Result<Option<Vec<u8>>, OwnerError> {
    let Some(first) = read(path)? else { return Ok(None) };
    let holder = Holder::parse(&first);
    let name = holder.as_ref().map_or("an unknown process".into(), |holder| {
        format!("process {} on host {}", holder.pid, holder.host)
    });
    let alive = || holder.as_ref().and_then(Holder::is_alive);
    if alive().is_none() {
        let (path, seconds) = (path.display(), stale_after.as_secs());
        tracing::warn!("{path} names {name}: watching for up to {seconds} s whether it is alive");
    }
    // A file with no holder in it is what a crash between creating and writing leaves.
    let stale_after = if first.is_empty() { stale_after / 10 } else { stale_after };
    let start = Instant::now();
    loop {
        match alive() {
            Some(false) => return Ok(Some(first)),
            Some(true) if start.elapsed() > DYING => return Err(OwnerError::Held(name)),
            None if start.elapsed() > stale_after => return Ok(Some(first)),
            _ => thread::sleep(POLL),
        }
        match read(path)? {
            Some(now) if now == first => {}
            Some(now) if Holder::parse(&now) == holder => return Err(OwnerError::Held(name)),
            _ => return Ok(None),
        }
    }
}

/// Removes the owner file if it still has those contents. A second exclusive file makes the
/// comparison and the removal one step, or two successors could each remove the other's claim.
fn evict(path: &Path, abandoned: &[u8], stale_after: Duration) -> io::Result<()> {
    let turn = beside(path, "takeover");
    let start = Instant::now();
    while let Err(error) = File::create_new(&turn) {
        if error.kind() != ErrorKind::AlreadyExists {
            return Err(error);
        }
        if start.elapsed() > stale_after / 10 {
            let _ = fs::remove_file(&turn);
            return Ok(());
        }
        thread::sleep(POLL);
    }
    let unchanged = fs::read(path).is_ok_and(|contents| contents == abandoned);
    let removed = if unchanged { fs::remove_file(path) } else { Ok(()) };
    let _ = fs::remove_file(&turn);
    removed
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEVER: Duration = Duration::from_secs(3600);

    fn leave(path: &Path, holder: &Holder, beat: u64) {
        let file = File::options().write(true).create(true).truncate(false).open(path).unwrap();
        let contents = format!("{}\n{beat:020}\n", serde_json::to_string(holder).unwrap());
        file.write_all_at(contents.as_bytes(), 0).unwrap();
    }

    fn elsewhere() -> Holder {
        Holder { host: Label::new("node7"), pid_space: Some("another".into()), ..Holder::here() }
    }

    #[test]
    fn a_live_owner_here_is_named_and_its_successor_follows_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("owner");
        let first = Owner::claim(&path).unwrap();
        let refusal = Owner::claim(&path).unwrap_err().to_string();
        assert!(refusal.contains(&format!("process {} on host", std::process::id())), "{refusal}");
        drop(first);
        Owner::claim_after(&path, NEVER).unwrap().check().unwrap();
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn of_many_successors_to_a_dead_owner_exactly_one_wins_at_once() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("owner");
        leave(&path, &Holder { started: Some("an earlier process".into()), ..Holder::here() }, 0);
        let claims: Vec<_> = thread::scope(|scope| {
            let claim = || Owner::claim_after(&path, NEVER);
            [(); 8].map(|()| scope.spawn(claim)).map(|thread| thread.join().unwrap()).into()
        });
        assert_eq!(claims.iter().flatten().count(), 1);
    }

    #[test]
    fn an_owner_elsewhere_is_respected_while_its_heart_beats() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("owner");
        let holder = elsewhere();
        leave(&path, &holder, 0);
        thread::scope(|scope| {
            let claim = scope.spawn(|| Owner::claim_after(&path, NEVER));
            (1..).take_while(|_| !claim.is_finished()).for_each(|beat| leave(&path, &holder, beat));
            assert!(claim.join().unwrap().unwrap_err().to_string().contains("on host node7"));
        });
        Owner::claim_after(&path, POLL).unwrap();
    }

    #[test]
    fn a_replaced_owner_notices_and_leaves_the_file_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("owner");
        let owner = Owner::claim(&path).unwrap();
        fs::remove_file(&path).unwrap();
        leave(&path, &elsewhere(), 0);
        assert!(matches!(owner.check(), Err(OwnerError::Lost(_))));
        drop(owner);
        assert!(path.exists());
    }
}
