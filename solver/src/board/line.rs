//! Pieces, and the lines along which they attack.

use std::fmt;

use super::Square;

/// What stands on a board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Piece {
    /// Attacks along its row, its column and both diagonals.
    #[default]
    Queen,
    /// Attacks along its row and its column.
    Rook,
}

impl Piece {
    /// The directions in which it attacks.
    pub fn directions(self) -> &'static [Direction] {
        use Direction::{Column, MajorDiagonal, MinorDiagonal, Row};
        match self {
            Self::Queen => &[Row, Column, MajorDiagonal, MinorDiagonal],
            Self::Rook => &[Row, Column],
        }
    }

    /// Whether such pieces on these two squares attack each other, whatever stands between.
    ///
    /// ```
    /// use queens_solver::{Piece, Square};
    ///
    /// assert!(Piece::Queen.attacks(Square::new(0, 0), Square::new(2, 2)));
    /// assert!(!Piece::Rook.attacks(Square::new(0, 0), Square::new(2, 2)));
    /// ```
    pub fn attacks(self, from: Square, to: Square) -> bool {
        self.line_of_attack(from, to).is_some()
    }

    pub(crate) fn line_of_attack(self, from: Square, to: Square) -> Option<Line> {
        let mut lines = self.directions().iter().map(|direction| direction.line_through(from));
        lines.find(|line| from != to && line.contains(to))
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Queen => "queen",
            Self::Rook => "rook",
        })
    }
}

/// A kind of line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Across.
    Row,
    /// Down.
    Column,
    /// Down and to the right.
    MajorDiagonal,
    /// Down and to the left.
    MinorDiagonal,
}

impl Direction {
    /// The line of this kind on which `square` lies.
    pub fn line_through(self, Square { row, column }: Square) -> Line {
        match self {
            Self::Row => Line::Row(row),
            Self::Column => Line::Column(column),
            Self::MajorDiagonal => Line::MajorDiagonal(column.wrapping_sub(row) as isize),
            Self::MinorDiagonal => Line::MinorDiagonal(column.wrapping_add(row)),
        }
    }

    /// The place, below `2 * size`, of a square's line among those of this kind.
    pub(crate) fn index(self, Square { row, column }: Square, size: usize) -> usize {
        match self {
            Self::Row => row,
            Self::Column => column,
            Self::MajorDiagonal => column + size - row,
            Self::MinorDiagonal => column + row,
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Row => "row",
            Self::Column => "column",
            Self::MajorDiagonal => "major diagonal",
            Self::MinorDiagonal => "minor diagonal",
        })
    }
}

/// One row, column or diagonal. A diagonal's number is the column in which it would cross row 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Line {
    /// From 0, at the top.
    Row(usize),
    /// From 0, on the left.
    Column(usize),
    /// The squares on which column − row has this value.
    MajorDiagonal(isize),
    /// The squares on which column + row has this value.
    MinorDiagonal(usize),
}

impl Line {
    /// Its kind.
    pub fn direction(self) -> Direction {
        match self {
            Self::Row(_) => Direction::Row,
            Self::Column(_) => Direction::Column,
            Self::MajorDiagonal(_) => Direction::MajorDiagonal,
            Self::MinorDiagonal(_) => Direction::MinorDiagonal,
        }
    }

    /// Whether `square` lies on it.
    pub fn contains(self, square: Square) -> bool {
        self.direction().line_through(square) == self
    }
}
