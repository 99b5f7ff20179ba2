//! An entry as bytes that can be recognised and checked without SQLite's help: a marker, a kind,
//! the body's length (16 bits), the body, and a CRC-32 of all that. Numbers are little-endian.

use queens_ledger::Record;
use queens_solver::{Plan, PlanError};

use super::StoreError;
use crate::JournalEntry;

const MARKER: u8 = 0xF5;
const PACKED_RECORD: u8 = b'R';
const JSON: u8 = b'J';
const HEAD_BYTES: usize = 4;
const CHECKSUM_BYTES: usize = 4;

pub(super) fn seal(entry: &JournalEntry) -> Vec<u8> {
    let JournalEntry::Record(record) = entry else { return seal_json(&serde_json::json!(entry)) };
    let mut bytes = vec![MARKER, PACKED_RECORD, 0, 0];
    record.pack(&mut bytes);
    close(bytes)
}

pub(super) fn seal_json(entry: &serde_json::Value) -> Vec<u8> {
    close([&[MARKER, JSON, 0, 0], entry.to_string().as_bytes()].concat())
}

fn close(mut bytes: Vec<u8>) -> Vec<u8> {
    let length =
        u16::try_from(bytes.len() - HEAD_BYTES).expect("batches, plans and labels are bounded");
    bytes[2..HEAD_BYTES].copy_from_slice(&length.to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The sound entry at the start of `bytes`, and its length. One that matches its checksum and
/// still cannot be read is of a later release, and gives an error.
pub(super) fn open(bytes: &[u8]) -> Option<(Result<JournalEntry, StoreError>, usize)> {
    let (kind, body) = unseal(bytes)?;
    let entry = match kind {
        PACKED_RECORD => Ok(JournalEntry::Record(Record::unpack(body)?)),
        _ => serde_json::from_slice(body)
            .map_err(|_| plan_error(body).map_or(StoreError::NewerEntry, StoreError::NewerPlan)),
    };
    Some((entry, HEAD_BYTES + body.len() + CHECKSUM_BYTES))
}

/// Whether a sound entry is a void, without reading it.
pub(super) fn is_void(bytes: &[u8]) -> Option<bool> {
    unseal(bytes).map(|(kind, body)| kind == JSON && body.starts_with(br#"{"void":"#))
}

fn unseal(bytes: &[u8]) -> Option<(u8, &[u8])> {
    let &[MARKER, kind @ (PACKED_RECORD | JSON), low, high] = bytes.first_chunk()? else {
        return None;
    };
    let end = HEAD_BYTES + usize::from(u16::from_le_bytes([low, high]));
    let (sealed, rest) = bytes.split_at_checked(end)?;
    let matches = crc32fast::hash(sealed).to_le_bytes() == *rest.first_chunk()?;
    matches.then_some((kind, &sealed[HEAD_BYTES..]))
}

fn plan_error(body: &[u8]) -> Option<PlanError> {
    let entry: serde_json::Value = serde_json::from_slice(body).ok()?;
    entry["job"][1]["plan"].as_str()?.parse::<Plan>().err().filter(PlanError::is_newer)
}

/// Every sound entry anywhere in `bytes`. No entry crosses a page, so this finds them in a database
/// whose structure is lost.
pub(super) fn scan(mut bytes: &[u8]) -> impl Iterator<Item = Result<JournalEntry, StoreError>> {
    std::iter::from_fn(move || {
        loop {
            bytes = &bytes[bytes.iter().position(|&byte| byte == MARKER)?..];
            let found = open(bytes);
            bytes = &bytes[found.as_ref().map_or(1, |&(_, length)| length)..];
            if let Some((entry, _)) = found {
                return Some(entry);
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use queens_ledger::ComputerId;
    use queens_protocol::JobId;

    use super::*;
    use crate::VoidReason;

    #[test]
    fn a_stored_failure_keeps_its_form() {
        let stored = seal_json(&serde_json::json!({ "failed": [3, "unit 0x2 failed"] }));
        let expected = JournalEntry::Failed(JobId(3), "unit 0x2 failed".into());
        assert_eq!(open(&stored).unwrap().0.unwrap(), expected);
    }

    #[test]
    fn a_void_is_told_from_other_entries_without_reading_it() {
        let void = seal(&JournalEntry::Void(ComputerId(1), VoidReason::Discarded));
        assert_eq!(is_void(&void), Some(true));
        assert_eq!(is_void(&seal(&JournalEntry::Cancelled(JobId(1)))), Some(false));
        assert_eq!(is_void(&void[..void.len() - 1]), None);
    }
}
