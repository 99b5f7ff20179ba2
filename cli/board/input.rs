//! Boards from a file or standard input, in UTF-8 or UTF-16.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::Context;
use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use queens_solver::notation::{Entry, Reader};

use crate::exit::note;

/// A file with a title over each of its boards would bury the result.
const MOST_NOTES: usize = 5;

/// The boards of one file. `Display` gives its name.
pub(crate) struct Input {
    name: String,
    reader: Reader<BufReader<Box<dyn Read>>>,
    notes: usize,
}

impl Input {
    pub(crate) fn open(
        path: &Path,
        size: Option<usize>,
        diagonals: Option<usize>,
    ) -> anyhow::Result<Self> {
        let (name, text) = if path == Path::new("-") {
            ("standard input".to_owned(), decoded(io::stdin().lock()))
        } else {
            (path.display().to_string(), File::open(path).and_then(decoded))
        };
        let text =
            BufReader::with_capacity(1 << 16, text.with_context(|| format!("cannot read {name}"))?);
        Ok(Self {
            name,
            reader: Reader::new(text).with_size(size).with_diagonals(diagonals),
            notes: 0,
        })
    }

    /// The first board. Having none is an error.
    pub(crate) fn first(&mut self) -> anyhow::Result<Entry> {
        self.next()?.with_context(|| {
            format!("{self} holds no board: write a grid of Q and ., or columns such as `2 4 1 3`")
        })
    }

    pub(crate) fn next(&mut self) -> anyhow::Result<Option<Entry>> {
        let entry = self.reader.next().transpose();
        for remark in self.reader.take_notes() {
            self.notes += 1;
            if self.notes <= MOST_NOTES {
                note!("note: {self}: {remark}");
            } else if self.notes == MOST_NOTES + 1 {
                note!("note: {self}: further notes are left out");
            }
        }
        entry.with_context(|| self.name.clone())
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// UTF-16 shows itself by a byte-order mark, or by the zero half of its first character.
fn decoded(mut bytes: impl Read + 'static) -> io::Result<Box<dyn Read>> {
    let mut start = Vec::new();
    bytes.by_ref().take(2).read_to_end(&mut start)?;
    let encoding = match start[..] {
        [0xff, 0xfe] | [_, 0] => Some(UTF_16LE),
        [0xfe, 0xff] | [0, _] => Some(UTF_16BE),
        _ => None,
    };
    let bytes = Cursor::new(start).chain(bytes);
    Ok(match encoding {
        Some(_) => Box::new(DecodeReaderBytesBuilder::new().encoding(encoding).build(bytes)),
        None => Box::new(bytes),
    })
}
