//! Notices when the file no longer ends as this process left it.
//!
//! `cp` of an older store keeps the inode, and SQLite would go on from its cache and write pages
//! into the copy. So the last entries are read back from the file around every commit.

use rusqlite::Connection;

use super::StoreError;
use super::database::PAGE_BYTES;

/// A digest of the entries of the last commit, and of enough earlier ones to reach a page that the
/// commit did not write. A copy made at any moment before the commit shows in that page.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tail {
    last: u64,
    committed: u64,
    digest: u32,
}

impl Tail {
    /// The tail that ends at entry `last`, after a commit of so many entries.
    pub(super) fn read(
        database: &Connection,
        last: u64,
        committed: u64,
    ) -> Result<Self, StoreError> {
        let query = "SELECT number, entry FROM entries WHERE number <= ? ORDER BY number DESC";
        let mut statement = database.prepare_cached(query)?;
        let mut rows = statement.query([last])?;
        let (mut digest, mut earlier_bytes) = (0u32, 0);
        for number in (1..=last).rev() {
            // The commit's own reading may already be of a copy, which then has a gap.
            let Some(row) = rows.next()?.filter(|row| row.get(0) == Ok(number)) else {
                return Err(StoreError::Damaged(format!("entry {number} is missing")));
            };
            let entry = row.get_ref(1)?.as_blob().unwrap_or_default();
            // Each entry ends in its own checksum.
            let checksum = entry.last_chunk().copied().map_or(0, u32::from_le_bytes);
            digest = digest.rotate_left(5).wrapping_add(checksum);
            earlier_bytes += if number + committed <= last { entry.len() } else { 0 };
            if earlier_bytes > PAGE_BYTES {
                break;
            }
        }
        Ok(Self { last, committed, digest })
    }

    /// The number of the last entry.
    pub(super) fn last(self) -> u64 {
        self.last
    }

    /// Fails as damage if the file has another tail.
    pub(super) fn check(self, database: &Connection) -> Result<(), StoreError> {
        // This empties the cache, so that every page comes from the file.
        database.execute_batch("PRAGMA shrink_memory")?;
        if Self::read(database, self.last, self.committed)? != self {
            return Err(StoreError::Damaged("its last entries have changed".into()));
        }
        Ok(())
    }
}
