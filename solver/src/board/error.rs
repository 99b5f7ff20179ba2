//! What can go wrong with a board.

use super::Square;
use crate::{CountError, PlanError};

/// Why a board cannot be made, searched or counted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BoardError {
    /// The board is past the limit of what was asked.
    #[error("a board {size} wide is too large {task}: the limit is {most}")]
    TooLarge {
        /// The board's width.
        size: usize,
        /// What was asked, in words.
        task: &'static str,
        /// The greatest width for that.
        most: usize,
    },
    /// The text is not a square's name.
    #[error("`{name}` is not a square: write its column's letter, then its rank, as in b4")]
    NotASquare {
        /// The text.
        name: String,
    },
    /// The square is not on the board.
    #[error("{square} is off the {size}×{size} board{}", corners(*.size))]
    OffBoard {
        /// The square, as it was given.
        square: String,
        /// The board's width.
        size: usize,
    },
    /// A row has the wrong length, or a cell other than 0 and 1.
    #[error("row {row} must have {size} cells, one for each row, and each 0 or 1")]
    BadRow {
        /// The row, from 0.
        row: usize,
        /// The number of rows.
        size: usize,
    },
    /// Solutions up to symmetry were asked for on a constrained board.
    #[error(
        "unique solutions are for empty boards only, because placed pieces and blocked squares \
         do not turn with the board"
    )]
    UniqueNeedsEmptyBoard,
    /// The total contradicts the counts of symmetric solutions.
    #[error(
        "{total} cannot be the number of solutions for N = {size}: with the symmetric ones it \
         does not divide into sets of 8, so verify the count"
    )]
    ImpossibleTotal {
        /// The board's width.
        size: usize,
        /// The total that was given.
        total: u128,
    },
    /// No plan can be made for counting this board.
    #[error(transparent)]
    Plan(#[from] PlanError),
    /// A unit of that plan cannot be counted.
    #[error(transparent)]
    Count(CountError),
    /// The stop flag was set before the answer was known.
    #[error("stopped before the answer was known")]
    Stopped,
}

fn corners(size: usize) -> String {
    let Some(last) = size.checked_sub(1) else { return String::new() };
    format!(", whose squares run from a1 to {}", Square::new(0, last).name(size))
}

pub(crate) fn check_size(size: usize, most: usize, task: &'static str) -> Result<(), BoardError> {
    if size > most { Err(BoardError::TooLarge { size, task, most }) } else { Ok(()) }
}
