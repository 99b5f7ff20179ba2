//! Reads boards in any format, as people and programs write them, by four rules.
//!
//! 1. Colours, comments, indices and type names are `decoration`, and are removed.
//! 2. Labels, brackets and row separators give the `structure`, and leave bare strips.
//! 3. A `strip` is a row of cells, numbers, places or a FEN. `gather` joins them into boards.
//! 4. What could mean two things, or could hold a piece and is not understood, is an error.

/// Returns the error on `$line` that has this cause.
macro_rules! refuse {
    ($line:expr, $($cause:tt)+) => { return Err(super::error($line, format!($($cause)+))) };
}

mod decoration;
mod fen;
mod gather;
mod grid;
mod instance;
mod labels;
mod lists;
mod statements;
mod strip;
mod structure;
mod text;

use std::fmt;
use std::io::{self, BufRead};

use super::Format;
use crate::board::{Board, Piece, Square};

/// A board, as it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The board.
    pub board: Board,
    /// The line on which it starts, from 1.
    pub line: usize,
    /// The piece, where the text shows one.
    pub piece: Option<Piece>,
    /// The text lists a few squares without a size, and this is the smallest board to hold them.
    pub size_is_guessed: bool,
    /// Where the text gives pieces by numbers, the number of the first column: 0 or 1.
    pub pieces_from: Option<u32>,
    /// The same for blocked squares.
    pub blocks_from: Option<u32>,
}

impl Entry {
    fn new(line: usize, size: usize, pieces: impl Iterator<Item = Square> + Clone) -> Result<Self> {
        let mut board = Board::new(size).map_err(|cause| error(line, cause))?;
        board.place(pieces).map_err(|cause| error(line, cause))?;
        let (piece, size_is_guessed, pieces_from, blocks_from) = Default::default();
        Ok(Self { board, line, piece, size_is_guessed, pieces_from, blocks_from })
    }
}

/// Why no more boards can be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The text is malformed, or could mean two things.
    #[error("line {line}: {cause}")]
    Text {
        /// From 1.
        line: usize,
        /// What is wrong there, and the way out.
        cause: String,
    },
    /// The reader failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

type Result<T, E = ReadError> = std::result::Result<T, E>;

fn error(line: usize, cause: impl fmt::Display) -> ReadError {
    ReadError::Text { line, cause: cause.to_string() }
}

/// The boards in a text of any [`Format`], or in a CSPLib `.param` file.
///
/// It holds one board at a time, and ends after an error. A line that is not UTF-8 is taken as
/// Latin-1.
pub struct Reader<R> {
    input: R,
    statements: statements::Statements,
    gatherer: gather::Gatherer,
}

impl<R> fmt::Debug for Reader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").finish_non_exhaustive()
    }
}

impl<R: BufRead> Reader<R> {
    /// Reads from `input`.
    pub fn new(input: R) -> Self {
        Self { input, statements: Default::default(), gatherer: Default::default() }
    }

    /// Sets the size for boards that state none. A board of another size is an error.
    pub fn with_size(mut self, size: Option<usize>) -> Self {
        (self.gatherer.given_size, self.statements.size) = (size, size);
        self
    }

    /// Blocks only the first so many of an instance's `diags`. Having fewer is an error.
    pub fn with_diagonals(mut self, count: Option<usize>) -> Self {
        self.gatherer.diagonals = count;
        self
    }

    /// Reads boards in this format only, as `--input-format` in the messages does.
    pub fn with_format(mut self, format: Option<Format>) -> Self {
        let alike = |format| if format == Format::Matrix { Format::Grid } else { format };
        self.gatherer.format = format.map(alike).filter(|&it| it != Format::Svg);
        self
    }

    /// Says whether rows and columns count from 0 or from 1, as `--base` in the messages does.
    pub fn with_base(mut self, base: Option<u32>) -> Self {
        self.gatherer.base = base.map(|base| base.min(1));
        self
    }

    /// Remarks on the text since the last call, such as a title that was passed over.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.gatherer.notes)
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Entry, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let gatherer = &mut self.gatherer;
        while gatherer.ready.is_empty() && !gatherer.has_ended {
            let read = self.statements.next(&mut self.input).and_then(|it| gatherer.statement(it));
            gatherer.has_ended |= read.is_err();
            gatherer.ready.extend(read.err().map(Err));
        }
        gatherer.ready.pop_front()
    }
}
