//! The store: an append-only list of entries in SQLite, in the state directory.
//!
//! It must work on NFS and Lustre. So it uses a rollback journal, which needs no shared memory, and
//! takes no file locks: the owner file keeps a second process out.

mod envelope;
mod replay;
#[cfg(test)]
mod tests;

use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use queens_ledger::{Entry, Journal, JournalError, Owner, OwnerError, Pinned, replace_file};
use replay::{replay, salvage};
use rusqlite::{Connection, ErrorCode, OpenFlags, params};

use crate::Scheduler;

const FILE_NAME: &str = "store.sqlite";
const APPLICATION_ID: u32 = u32::from_be_bytes(*b"8QNS");
const SCHEMA_VERSION: u32 = 1;

/// `spares` repeats the jobs and the voids on another page, because losing one of those would make
/// sound records useless or unsound ones count. `head` shows when entries are missing at the end.
const SCHEMA: &str = "
    PRAGMA page_size = 16384;
    CREATE TABLE head (entries INTEGER NOT NULL);
    CREATE TABLE spares (number INTEGER PRIMARY KEY, entry BLOB NOT NULL);
    CREATE TABLE entries (number INTEGER PRIMARY KEY, entry BLOB NOT NULL);
    INSERT INTO head VALUES (0);
";

/// Why a state directory cannot be used. The caller names it.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Another process has it.
    #[error(transparent)]
    Owner(#[from] OwnerError),
    /// It has no store.
    #[error(
        "it has no {FILE_NAME}: give the directory that the coordinator or the count had as --state"
    )]
    Missing,
    /// A later release wrote it.
    #[error(
        "{FILE_NAME} has schema version {0}, which is newer than this queens reads \
         ({SCHEMA_VERSION}): upgrade queens"
    )]
    Newer(u32),
    /// It is not as it was written.
    #[error(
        "{FILE_NAME} is damaged ({0}). Keep its sound records with `queens export JOB --state DIR \
         --out FILE`, then go on in a new directory with `queens submit N --from FILE`"
    )]
    Damaged(String),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{
            CannotOpen, DiskFull, OutOfMemory, PermissionDenied, ReadOnly, SystemIoFailure,
        };
        match error.sqlite_error_code() {
            Some(
                CannotOpen | DiskFull | OutOfMemory | PermissionDenied | ReadOnly | SystemIoFailure,
            ) => Self::Io(io::Error::other(error)),
            _ => Self::Damaged(error.to_string()),
        }
    }
}

/// A state directory's entries, which this process alone may touch.
pub struct Store {
    path: PathBuf,
    /// Closed after any failure, so that the next attempt starts from what is on disk.
    database: Option<Connection>,
    entries: u64,
    owner: Owner,
    pinned: Pinned,
}

impl Store {
    /// Takes the directory, which is made if need be, and restores its entries to `scheduler`.
    pub fn open(state: &Path, scheduler: &mut Scheduler) -> Result<Self, StoreError> {
        if state.is_file() {
            return Err(io::Error::other("it is a file, and --state takes a directory").into());
        }
        fs::create_dir_all(state)?;
        let (owner, path) = (claim(state)?, state.join(FILE_NAME));
        if !path.try_exists()? {
            create(&path)?;
        }
        let (database, entries) = load(&path, scheduler)?;
        Ok(Self { pinned: Pinned::new(&path)?, path, database: Some(database), entries, owner })
    }

    /// Restores a stopped coordinator's entries to a new scheduler. If the store is damaged, that
    /// has every entry that is still sound, and the damage comes with it.
    pub fn read(
        state: &Path,
        new_scheduler: impl Fn() -> Scheduler,
    ) -> Result<(Scheduler, Option<String>), StoreError> {
        let path = state.join(FILE_NAME);
        if !path.try_exists()? {
            return Err(StoreError::Missing);
        }
        // Reading may finish an interrupted rollback, so it needs the owner's rights.
        let _owner = claim(state)?;
        let mut scheduler = new_scheduler();
        match load(&path, &mut scheduler) {
            Ok(_) => Ok((scheduler, None)),
            Err(StoreError::Damaged(damage)) => {
                scheduler = new_scheduler();
                salvage(&fs::read(path)?, &mut scheduler);
                Ok((scheduler, Some(damage)))
            }
            Err(error) => Err(error),
        }
    }

    fn insert(&mut self, entries: &[Entry]) -> rusqlite::Result<()> {
        let mut database = self.database.take().map_or_else(|| connect(&self.path), Ok)?;
        let transaction = database.transaction()?;
        // A commit that reported failure may have succeeded, so a retry replaces.
        for (number, entry) in (self.entries + 1..).zip(entries) {
            let row = params![number, envelope::seal(entry)];
            transaction.prepare_cached("REPLACE INTO entries VALUES (?, ?)")?.execute(row)?;
            if is_vital(entry) {
                transaction.prepare_cached("REPLACE INTO spares VALUES (?, ?)")?.execute(row)?;
            }
        }
        let count = self.entries + entries.len() as u64;
        transaction.prepare_cached("UPDATE head SET entries = ?")?.execute([count])?;
        transaction.commit()?;
        self.database = Some(database);
        Ok(())
    }
}

impl Journal for Store {
    fn check(&mut self) -> Result<(), JournalError> {
        let checked =
            self.owner.check().map_err(JournalError::from).and_then(|()| self.pinned.check());
        if let Err(JournalError::Replaced(_)) = checked {
            // Closing would delete the rollback journal, which is now the successor's.
            std::mem::forget(self.database.take());
        }
        checked
    }

    fn append(&mut self, entries: &[Entry]) -> Result<(), JournalError> {
        self.check()?;
        self.insert(entries).map_err(|error| {
            JournalError::Unwritable(format!("cannot write {}: {error}", self.path.display()))
        })?;
        self.check()?;
        self.entries += entries.len() as u64;
        Ok(())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let _ = self.check();
    }
}

fn claim(state: &Path) -> Result<Owner, OwnerError> {
    Owner::claim(&state.join("owner"))
}

fn is_vital(entry: &Entry) -> bool {
    matches!(entry, Entry::Job(..) | Entry::Void(..))
}

/// The file appears whole, so one without a schema is always damaged and never new.
fn create(path: &Path) -> Result<(), StoreError> {
    let database = Connection::open_in_memory()?;
    database.execute_batch(SCHEMA)?;
    database.pragma_update(None, "application_id", APPLICATION_ID)?;
    database.pragma_update(None, "user_version", SCHEMA_VERSION)?;
    let image = database.serialize(rusqlite::MAIN_DB)?;
    Ok(replace_file(path, 0o666, |file| io::Write::write_all(file, &image))?)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    // An absolute path cannot be mistaken for a `file:` URI.
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let database = Connection::open_with_flags_and_vfs(path, flags, "unix-none")?;
    database.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL;")?;
    Ok(database)
}

/// Connects, restores every entry, and gives their number too.
fn load(path: &Path, scheduler: &mut Scheduler) -> Result<(Connection, u64), StoreError> {
    let database = connect(path)?;
    let is_ours =
        database.pragma_query_value(None, "application_id", |row| row.get(0)) == Ok(APPLICATION_ID);
    match database
        .pragma_query_value(None, "user_version", |row| row.get::<_, u16>(0))
        .map(u32::from)
    {
        Ok(SCHEMA_VERSION) if is_ours && has_writable_format(path)? => {}
        Ok(newer) if is_ours && newer > SCHEMA_VERSION => return Err(StoreError::Newer(newer)),
        Err(error) if error.sqlite_error_code().is_some() => return Err(error.into()),
        _ => return Err(StoreError::Damaged("its header is wrong".into())),
    }
    let entries = replay(&database, scheduler)?;
    Ok((database, entries))
}

/// With another value in byte 18, SQLite reads the file and then refuses every write.
fn has_writable_format(path: &Path) -> io::Result<bool> {
    let mut format = [0];
    fs::File::open(path)?.read_exact_at(&mut format, 18)?;
    Ok(format[0] <= 2)
}
