//! Reads boards in any format, as people write them.
//!
//! `statements` cuts the input into lines, joining those within brackets. `shape` says what a line
//! looks like, and `parser` gathers lines into boards, which `grid`, `lists`, `fen` and `instance`
//! make. What could mean two things is an error, and any line passed over leaves a note.

mod brackets;
mod fen;
mod grid;
mod instance;
mod lists;
mod parser;
mod row;
mod shape;
mod statements;
mod words;

use std::fmt;
use std::io::{self, BufRead};

use parser::Parser;
use statements::Statements;

use crate::board::{Board, Piece};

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
}

impl Entry {
    fn new(board: Board, line: usize) -> Self {
        Self { board, line, piece: None, size_is_guessed: false }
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

/// The boards in a text of any [`Format`](super::Format), or in a CSPLib `.param` file.
///
/// It holds one board at a time, and ends after an error. A line that is not UTF-8 is taken as
/// Latin-1.
pub struct Reader<R> {
    statements: Statements<R>,
    parser: Parser,
    ended: bool,
    failure: Option<ReadError>,
}

impl<R> fmt::Debug for Reader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").finish_non_exhaustive()
    }
}

impl<R: BufRead> Reader<R> {
    /// Reads from `input`.
    pub fn new(input: R) -> Self {
        let (statements, parser) = (Statements::new(input), Parser::default());
        Self { statements, parser, ended: false, failure: None }
    }

    /// Sets the size for boards that state none. A board of another size is an error.
    pub fn with_size(mut self, size: Option<usize>) -> Self {
        self.parser.given_size = size;
        self
    }

    /// Blocks only the first so many of an instance's `diags`. Having fewer is an error.
    pub fn with_diagonals(mut self, count: Option<usize>) -> Self {
        self.parser.diagonals = count;
        self
    }

    /// Remarks on the text since the last call, such as a title that was passed over.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.parser.notes)
    }

    fn read_on(&mut self) -> Result<()> {
        match self.statements.next()? {
            Some((line, text)) => self.parser.statement(line, &text),
            None => {
                self.ended = true;
                self.parser.end()
            }
        }
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Entry, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.parser.ready.is_empty() && !self.ended {
            self.failure = self.read_on().err();
            self.ended |= self.failure.is_some();
        }
        self.parser.ready.pop_front().map(Ok).or_else(|| self.failure.take().map(Err))
    }
}
