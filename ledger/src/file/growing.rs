//! A ledger as the journal of a running count.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::write::Encoder;
use super::{Header, Ledger, LedgerError};
use crate::atomic::beside;
use crate::{Computer, ComputerId, Entry, Journal, JournalError, Owner, Pinned};

/// A ledger file that this process alone extends.
pub struct LedgerFile {
    path: PathBuf,
    header: Header,
    owner: Owner,
    pinned: Pinned,
    tail: Option<Tail>,
}

struct Tail {
    file: File,
    length: u64,
    encoder: Encoder,
    computers: HashMap<ComputerId, Computer>,
    /// The bytes of an append that failed, kept because the encoder has moved past them.
    retry: Option<Vec<u8>>,
}

impl LedgerFile {
    /// Starts the file, or takes up one with the same header. Also gives what it holds so far.
    pub fn open(path: &Path, header: Header) -> Result<(Self, Ledger), LedgerError> {
        if path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            return Err(io::Error::other("its directory does not exist: make that first").into());
        }
        let owner = Owner::claim(&beside(path, "owner"))?;
        let ledger = sound_part(path, &header)?;
        if ledger.tally.covered_slots() == 0 {
            ledger.write_with(path, &header)?;
        }
        let pinned = Pinned::new(path)?;
        Ok((Self { path: path.to_owned(), header, owner, pinned, tail: None }, ledger))
    }

    /// Rewrites the file before it first grows. That drops a torn block and undoes any
    /// re-encoding, while a finished file is never touched.
    fn rewrite(&mut self) -> Result<Tail, LedgerError> {
        let ledger = sound_part(&self.path, &self.header)?;
        let encoder = ledger.write_with(&self.path, &self.header)?;
        self.pinned = Pinned::new(&self.path)?;
        let file = File::options().write(true).open(&self.path)?;
        let length = file.metadata()?.len();
        Ok(Tail { file, length, encoder, computers: ledger.computers, retry: None })
    }

    fn extend(&mut self, entries: &[Entry]) -> Result<(), LedgerError> {
        let tail = match self.tail.take() {
            Some(tail) => tail,
            None => self.rewrite()?,
        };
        Ok(self.tail.insert(tail).extend(entries)?)
    }
}

/// All of the file but a torn last block.
fn sound_part(path: &Path, header: &Header) -> Result<Ledger, LedgerError> {
    let fresh = || Ledger::new(header.plan.clone());
    if !path.try_exists()? {
        return Ok(fresh());
    }
    if !path.is_file() {
        return Err(io::Error::other("it is not a regular file, which resuming needs").into());
    }
    match Header::read(path).map(|found| Header { incomplete: false, ..found }) {
        Ok(found) if found == *header => {}
        Ok(found) => {
            return Err(LedgerError::Different {
                found: found.into(),
                expected: header.clone().into(),
            });
        }
        Err(LedgerError::Empty) => return Ok(fresh()),
        Err(error) => return Err(error),
    }
    let mut ledger = None;
    match Ledger::read_into(&mut ledger, path) {
        Ok(_) | Err(LedgerError::Altered { last: true, .. }) => Ok(ledger.unwrap_or_else(fresh)),
        Err(error) => Err(error),
    }
}

impl Tail {
    fn extend(&mut self, entries: &[Entry]) -> io::Result<()> {
        let bytes = self.retry.take().map_or_else(|| self.encode(entries), Ok)?;
        let written =
            self.file.write_all_at(&bytes, self.length).and_then(|()| self.file.sync_data());
        match written {
            Ok(()) => self.length += bytes.len() as u64,
            Err(_) => self.retry = Some(bytes),
        }
        written
    }

    fn encode(&mut self, entries: &[Entry]) -> io::Result<Vec<u8>> {
        for entry in entries {
            match entry {
                Entry::Computer(computer) => {
                    drop(self.computers.insert(computer.id, computer.clone()))
                }
                Entry::Record(record) => self.encoder.push(record, &self.computers),
                _ => {}
            }
        }
        self.encoder.take()
    }
}

impl Journal for LedgerFile {
    fn check(&mut self) -> Result<(), JournalError> {
        self.owner.check()?;
        self.pinned.check()
    }

    fn append(&mut self, entries: &[Entry]) -> Result<(), JournalError> {
        if !entries.iter().any(|entry| matches!(entry, Entry::Computer(_) | Entry::Record(_))) {
            return Ok(());
        }
        self.check()?;
        self.extend(entries).map_err(|error| {
            JournalError::Unwritable(format!("cannot write {}: {error}", self.path.display()))
        })?;
        self.check()
    }
}
