//! An entry as bytes that can be recognised and checked without SQLite's help: a marker, a kind,
//! the body's length (16 bits), the body, and a CRC-32 of all that. Numbers are little-endian.

use queens_ledger::{Entry, Record};

const MARKER: u8 = 0xF5;
const PACKED_RECORD: u8 = b'R';
const JSON: u8 = b'J';
const HEAD_BYTES: usize = 4;
const CHECKSUM_BYTES: usize = 4;

pub(super) fn seal(entry: &Entry) -> Vec<u8> {
    let mut bytes = vec![MARKER, PACKED_RECORD, 0, 0];
    match entry {
        Entry::Record(record) => record.pack(&mut bytes),
        _ => {
            bytes[1] = JSON;
            bytes.extend(serde_json::json!(entry).to_string().into_bytes());
        }
    }
    let length =
        u16::try_from(bytes.len() - HEAD_BYTES).expect("batches, plans and labels are bounded");
    bytes[2..HEAD_BYTES].copy_from_slice(&length.to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The sound entry at the start of `bytes`, and its length.
pub(super) fn open(bytes: &[u8]) -> Option<(Entry, usize)> {
    let &[MARKER, kind @ (PACKED_RECORD | JSON), low, high] = bytes.first_chunk()? else {
        return None;
    };
    let end = HEAD_BYTES + usize::from(u16::from_le_bytes([low, high]));
    let (sealed, rest) = bytes.split_at_checked(end)?;
    if crc32fast::hash(sealed).to_le_bytes() != *rest.first_chunk()? {
        return None;
    }
    let body = &sealed[HEAD_BYTES..];
    let entry = match kind {
        PACKED_RECORD => Entry::Record(Record::unpack(body)?),
        _ => serde_json::from_slice(body).ok()?,
    };
    Some((entry, end + CHECKSUM_BYTES))
}

/// Every sound entry anywhere in `bytes`. No entry crosses a page, so this finds them in a database
/// whose structure is lost.
pub(super) fn scan(mut bytes: &[u8]) -> impl Iterator<Item = Entry> {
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
