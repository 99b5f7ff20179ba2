//! Pieces that attack each other, or stand where they may not.

use std::fmt;

use super::{Board, Direction, FileName, Line, Piece, Square};

/// Two or more pieces on one line, or one on a blocked square. `Display` names them as in chess.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    line: Option<Line>,
    squares: Vec<Square>,
    size: usize,
}

impl Conflict {
    /// The line that the pieces share. `None` for a piece on a blocked square.
    pub fn line(&self) -> Option<Line> {
        self.line
    }

    /// Where the pieces stand, from the top left.
    pub fn squares(&self) -> &[Square] {
        &self.squares
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(Line::Row(row)) => write!(f, "row {}", self.size - row),
            Some(Line::Column(column)) => write!(f, "column {}", FileName(column)),
            Some(diagonal) => write!(f, "{}", diagonal.direction()),
            None => write!(f, "blocked square"),
        }?;
        for (place, square) in self.squares.iter().enumerate() {
            write!(f, "{} {}", if place == 0 { ':' } else { ',' }, square.name(self.size))?;
        }
        Ok(())
    }
}

impl Board {
    /// Every conflict: in rows, columns, major and minor diagonals, then on blocked squares.
    ///
    /// ```
    /// use queens_solver::{Board, Piece};
    ///
    /// let board = Board::from_rows(&[[1, 0, 0], [0, 0, 0], [1, 0, 1]])?;
    /// let named: Vec<_> = board.conflicts(Piece::Queen).map(|c| c.to_string()).collect();
    /// assert_eq!(named, ["row 1: a1, c1", "column a: a3, a1", "major diagonal: a3, c1"]);
    /// # Ok::<(), queens_solver::BoardError>(())
    /// ```
    pub fn conflicts(&self, piece: Piece) -> impl Iterator<Item = Conflict> {
        let on_lines = piece.directions().iter().flat_map(|&way| self.conflicts_along(way));
        let on_blocked = self.pieces().filter(|&square| self.is_blocked(square));
        on_lines.chain(on_blocked.map(|square| Conflict {
            line: None,
            squares: vec![square],
            size: self.size,
        }))
    }

    /// Whether two or more pieces stand on this line.
    ///
    /// ```
    /// use queens_solver::{Board, Direction, Line, Piece};
    ///
    /// let board = Board::from_rows(&[[0, 1, 0], [0, 0, 1], [0, 0, 0]])?;
    /// assert!(board.has_conflict_on(Line::MajorDiagonal(1)));
    /// assert!(!board.has_conflict_on(Line::Row(0)));
    /// assert!(board.has_conflict_along(Direction::MajorDiagonal));
    /// assert!(!board.has_conflict_along(Direction::Column));
    /// assert!(board.has_conflict(Piece::Queen));
    /// assert!(!board.has_conflict(Piece::Rook));
    /// # Ok::<(), queens_solver::BoardError>(())
    /// ```
    pub fn has_conflict_on(&self, line: Line) -> bool {
        self.pieces().filter(|&square| line.contains(square)).nth(1).is_some()
    }

    /// Whether two or more pieces stand on any one line of this kind.
    pub fn has_conflict_along(&self, direction: Direction) -> bool {
        !self.shared_lines(direction).is_empty()
    }

    /// Whether there is any conflict at all, if the pieces are of this kind.
    pub fn has_conflict(&self, piece: Piece) -> bool {
        self.conflicts(piece).next().is_some()
    }

    /// Whether there is a piece for every row, and no conflict.
    pub fn is_solution(&self, piece: Piece) -> bool {
        self.pieces().len() == self.size && !self.has_conflict(piece)
    }

    /// The sorted indices of the lines with more than one piece.
    fn shared_lines(&self, direction: Direction) -> Vec<usize> {
        let mut seen = vec![0u64; self.size / 32 + 1];
        let mut shared = Vec::new();
        for index in self.pieces().map(|square| direction.index(square, self.size)) {
            if seen[index / 64] >> (index % 64) & 1 == 1 {
                shared.push(index);
            }
            seen[index / 64] |= 1 << (index % 64);
        }
        shared.sort_unstable();
        shared.dedup();
        shared
    }

    fn conflicts_along(&self, direction: Direction) -> impl Iterator<Item = Conflict> {
        let shared = self.shared_lines(direction);
        let mut groups = vec![Vec::new(); shared.len()];
        for square in self.pieces() {
            if let Ok(group) = shared.binary_search(&direction.index(square, self.size)) {
                groups[group].push(square);
            }
        }
        groups.into_iter().map(move |squares| Conflict {
            line: Some(direction.line_through(squares[0])),
            squares,
            size: self.size,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::board::oracle::{pieces, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn two_pieces_are_in_one_conflict_exactly_if_they_attack(
            size in 1..70usize, spots in prop::collection::vec(any::<(u8, u8)>(), 0..12), piece in pieces(),
        ) {
            let mut board = Board::new(size).unwrap();
            for (row, column) in spots {
                board.toggle(Square::new(row as usize % size, column as usize % size)).unwrap();
            }
            let conflicts: Vec<_> = board.conflicts(piece).collect();
            prop_assert!(conflicts.iter().all(|found| board.has_conflict_on(found.line().unwrap())), "seed 1");
            for (a, b) in board.pieces().flat_map(|a| board.pieces().map(move |b| (a, b))).filter(|(a, b)| a < b) {
                let (down, across) = (a.row.abs_diff(b.row), a.column.abs_diff(b.column));
                let attack = down == 0 || across == 0 || piece == Piece::Queen && down == across;
                let shared = conflicts.iter().filter(|found| [a, b].iter().all(|at| found.squares().contains(at)));
                prop_assert_eq!((shared.count(), piece.attacks(a, b)), (attack.into(), attack), "seed 1");
            }
        }
    }
}
