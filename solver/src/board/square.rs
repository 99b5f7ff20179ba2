//! Squares, and their names in chess.

use std::fmt;

use super::BoardError;

/// A square. Row 0 is at the top, and column 0 is on the left.
///
/// Its chess name depends on the board's size, because ranks count from the bottom.
///
/// ```
/// use queens_solver::Square;
///
/// assert_eq!(Square::new(0, 0).name(8).to_string(), "a8");
/// assert_eq!(Square::from_name("aa1", 30)?, Square::new(29, 26));
/// # Ok::<(), queens_solver::BoardError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// From 0, at the top.
    pub row: usize,
    /// From 0, on the left.
    pub column: usize,
}

impl Square {
    /// The square in this row and column.
    pub fn new(row: usize, column: usize) -> Self {
        Self { row, column }
    }

    /// The square with this chess name, in either letter case, on a board `size` wide.
    pub fn from_name(name: &str, size: usize) -> Result<Self, BoardError> {
        let (file, rank) =
            file_and_rank(name).ok_or_else(|| BoardError::NotASquare { name: name.into() })?;
        if file > size || !(1..=size).contains(&rank) {
            return Err(BoardError::OffBoard { square: name.into(), size });
        }
        Ok(Self::new(size - rank, file - 1))
    }

    /// The chess name on a board `size` wide. A square off that board shows as `(row, column)`.
    pub fn name(self, size: usize) -> impl fmt::Display {
        Name { square: self, size }
    }

    pub(crate) fn is_within(self, size: usize) -> bool {
        self.row < size && self.column < size
    }
}

struct Name {
    square: Square,
    size: usize,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Square { row, column } = self.square;
        if self.square.is_within(self.size) {
            write!(f, "{}{}", FileName(column), self.size - row)
        } else {
            write!(f, "({row}, {column})")
        }
    }
}

/// The letters of a column: a to z, then aa, ab and so on.
pub(crate) struct FileName(pub(crate) usize);

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 >= 26 {
            Self(self.0 / 26 - 1).fmt(f)?;
        }
        fmt::Write::write_char(f, char::from(b'a' + (self.0 % 26) as u8))
    }
}

/// The two parts of a chess name, each from 1. Parts too large to hold are off every board.
pub(crate) fn file_and_rank(name: &str) -> Option<(usize, usize)> {
    let (letters, digits) = name.split_at(name.find(|c: char| !c.is_ascii_alphabetic())?);
    if letters.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let file = letters.bytes().fold(0usize, |file, letter| {
        file.saturating_mul(26).saturating_add(usize::from(letter.to_ascii_lowercase() - b'a') + 1)
    });
    Some((file, digits.parse().unwrap_or(usize::MAX)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_run_on_past_z_and_read_back() {
        for (column, name) in [(25, "z1"), (26, "aa1"), (51, "az1"), (701, "zz1"), (702, "aaa1")] {
            assert_eq!(Square::new(999, column).name(1000).to_string(), name);
            assert_eq!(Square::from_name(&name.to_uppercase(), 1000), Ok(Square::new(999, column)));
        }
    }

    #[test]
    fn names_too_large_for_any_number_are_off_the_board() {
        for name in ["a99999999999999999999999", "zzzzzzzzzzzzzzzzzzzzzzzzz1"] {
            assert!(matches!(Square::from_name(name, 8), Err(BoardError::OffBoard { .. })));
        }
    }
}
