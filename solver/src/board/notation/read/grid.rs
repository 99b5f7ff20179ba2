//! A drawn board or a matrix, gathered a row at a time.

use std::collections::BTreeMap;

use super::row::Cell;
use super::{Entry, Result, error};
use crate::board::{Board, Piece, Square};

#[derive(Clone)]
struct Row {
    line: usize,
    cells: Vec<Cell>,
}

#[derive(Clone, Default)]
pub(super) struct Grid {
    rows: Vec<Row>,
}

/// Whether these cells may be a frame or a spreadsheet's empty line, rather than an empty row.
pub(super) fn is_filler(cells: &[Cell]) -> bool {
    cells.iter().all(|cell| matches!(cell, Cell::Blank | Cell::Dash))
}

/// Alone, such a row is a list of columns: every piece in the first.
pub(super) fn is_all_ones(cells: &[Cell]) -> bool {
    cells.iter().all(|&cell| cell == Cell::Number(1))
}

impl Grid {
    /// The line and the length of its only row, if that is all ones.
    pub(super) fn lone_ones(&self) -> Option<(usize, usize)> {
        let mut content = self.rows.iter().filter(|row| !is_filler(&row.cells));
        let only =
            content.next().filter(|row| is_all_ones(&row.cells) && content.next().is_none())?;
        Some((only.line, only.cells.len()))
    }

    pub(super) fn push(&mut self, line: usize, cells: Vec<Cell>) {
        self.rows.push(Row { line, cells });
    }

    pub(super) fn has_content(&self) -> bool {
        self.rows.iter().any(|row| !is_filler(&row.cells))
    }

    /// Whether it has as many rows as its first is wide, so that a gap after it ends it.
    pub(super) fn is_complete(&self) -> bool {
        let first = self.rows.iter().find(|row| !is_filler(&row.cells));
        // Labels and padding add a few cells. This saves tidying the grid after every row.
        let may_be = first.is_some_and(|first| first.cells.len() <= 2 * self.rows.len() + 2);
        may_be && self.clone().tidy(&mut Vec::new()).is_ok()
    }

    /// The board, or `None` if there was nothing but frames.
    pub(super) fn finish(mut self, notes: &mut Vec<String>) -> Result<Option<Entry>> {
        let size = self.rows.len();
        let is_dashes = |row: &Row| row.cells.len() == size && row.cells[0] == Cell::Dash;
        if size > 1 && self.rows.iter().all(|row| is_dashes(row) && is_filler(&row.cells)) {
            return self.entry().map(Some);
        }
        if !self.has_content() {
            return Ok(None);
        }
        self.tidy(notes)?;
        if self.is_chequered(Cell::Blocked) {
            let line = self.rows[0].line;
            notes.push(format!("line {line}: each # is taken as a blocked square, not a dark one"));
        }
        self.entry().map(Some)
    }

    fn cells(&self) -> impl Iterator<Item = Cell> {
        self.rows.iter().flat_map(|row| row.cells.iter().copied())
    }

    /// Leaves the squares alone, and checks that they make a square.
    fn tidy(&mut self, notes: &mut Vec<String>) -> Result<()> {
        self.drop_padding()?;
        self.crop_to_labels();
        self.check_widths()?;
        self.drop_labels(notes);
        let (first, height) = (&self.rows[0], self.rows.len());
        let width = first.cells.len();
        let advice = match self.rows.get(width) {
            _ if width == height => return Ok(()),
            Some(extra) => {
                format!("if another starts on line {}, put a blank line first", extra.line)
            }
            None => "are rows missing?".to_owned(),
        };
        let shape = format!("the board that starts here is {width} wide and {height} high");
        Err(error(first.line, format!("{shape}, but must be square: {advice}")))
    }

    /// Dashes and blanks are squares only where the rows with content use them so.
    fn drop_padding(&mut self) -> Result<()> {
        let content = || self.rows.iter().filter(|row| !is_filler(&row.cells));
        let count = |cell| content().flat_map(|row| &row.cells).filter(|&&c| c == cell).count();
        let uses_dashes = count(Cell::Dash) > 0;
        let uses_blanks = !uses_dashes && count(Cell::Empty) == 0 && count(Cell::Number(0)) < 2;
        let widest = content().map(|row| row.cells.len()).max().unwrap_or(0);
        self.rows.retain(|row| match row.cells.contains(&Cell::Dash) {
            _ if !is_filler(&row.cells) => true,
            true => uses_dashes && row.cells.len() <= widest,
            false => uses_blanks,
        });
        for row in self.rows.iter_mut().filter(|_| !uses_blanks) {
            let blanks = row.cells.iter().take_while(|&&cell| cell == Cell::Blank).count();
            row.cells.drain(..blanks);
            while row.cells.pop_if(|cell| *cell == Cell::Blank).is_some() {}
            if row.cells.contains(&Cell::Blank) {
                return Err(error(row.line, "a cell is empty, unlike the others: fill it in"));
            }
        }
        Ok(())
    }

    /// Where blanks are squares, only labels can tell them from a spreadsheet's margins.
    fn crop_to_labels(&mut self) {
        let label = |row: &Row| match row.cells[..] {
            [Cell::Number(label), ..] => Some(label),
            _ => None,
        };
        let content = || self.rows.iter().filter(|row| !is_filler(&row.cells));
        if content().all(|row| label(row).is_some()) && content().any(|row| label(row) > Some(1)) {
            self.rows.retain(|row| label(row).is_some());
            let width = self.rows.len() + 1;
            for row in &mut self.rows {
                while row.cells.len() > width
                    && row.cells.pop_if(|cell| *cell == Cell::Blank).is_some()
                {}
            }
        }
    }

    fn check_widths(&self) -> Result<()> {
        let mut rows_of_width = BTreeMap::new();
        self.rows.iter().for_each(|row| *rows_of_width.entry(row.cells.len()).or_insert(0) += 1);
        let usual = self.rows.iter().rev().max_by_key(|row| rows_of_width[&row.cells.len()]);
        let (width, line) = usual.map_or((0, 0), |row| (row.cells.len(), row.line));
        match self.rows.iter().find(|row| row.cells.len() != width) {
            Some(odd) => {
                let cells = odd.cells.len();
                let cause =
                    format!("this row has {cells} cells, but the one on line {line} has {width}");
                Err(error(odd.line, format!("{cause}: give every row the same length")))
            }
            None => Ok(()),
        }
    }

    /// Drops ranks or row numbers, on either side.
    fn drop_labels(&mut self, notes: &mut Vec<String>) {
        let height = self.rows.len();
        // In so small a matrix, cells can look like labels.
        if height < 3 && self.cells().all(|cell| matches!(cell, Cell::Number(0 | 1))) {
            return;
        }
        for on_left in [true, false] {
            let width = self.rows[0].cells.len();
            let at = if on_left { 0 } else { width - 1 };
            let labels_are = |label: &dyn Fn(usize) -> usize| {
                let is_label = |(place, row): (usize, &Row)| matches!(row.cells[at], Cell::Number(n) if usize::from(n) == label(place));
                width > height && self.rows.iter().enumerate().all(is_label)
            };
            let are_ranks = labels_are(&|row| height - row);
            let from_top = !are_ranks && labels_are(&|row| row + 1);
            if from_top && on_left {
                let line = self.rows[0].line;
                notes.push(format!(
                    "line {line}: the top row is labelled 1, but in square names it is {height}"
                ));
            }
            if are_ranks || from_top || labels_are(&|row| row) {
                self.rows.iter_mut().for_each(|row| _ = row.cells.remove(at));
            }
        }
    }

    /// Whether `dark` is on every square of one colour that has no piece, and on no other.
    fn is_chequered(&self, dark: Cell) -> bool {
        let size = self.rows.len();
        let unoccupied =
            || self.cells().enumerate().filter(|(_, cell)| !matches!(cell, Cell::Piece(_)));
        let fits = |colour| {
            unoccupied().all(|(at, cell)| (cell == dark) == ((at / size + at % size) % 2 == colour))
        };
        size >= 4 && (fits(0) || fits(1))
    }

    /// Whether marks such as `x` are the pieces. If they are not the empty squares, it is an error.
    fn marks_are_pieces(&self) -> Result<bool> {
        let is_mark = |cell: &Cell| matches!(cell, Cell::Mark(_));
        let Some(first) = self.rows.iter().find(|row| row.cells.iter().any(is_mark)) else {
            return Ok(false);
        };
        let has_pieces = self.cells().any(|cell| matches!(cell, Cell::Piece(_) | Cell::Number(1)));
        let has_empties = self
            .cells()
            .any(|cell| matches!(cell, Cell::Empty | Cell::Dash | Cell::Blank | Cell::Number(0)));
        let mark = self.cells().find(is_mark);
        let one_kind = self.cells().filter(is_mark).all(|cell| Some(cell) == mark);
        let one_a_row =
            self.rows.iter().all(|row| row.cells.iter().filter(|c| is_mark(c)).count() == 1);
        if one_kind && mark == Some(Cell::Mark(b'#')) && self.is_chequered(Cell::Mark(b'#')) {
            return Ok(false);
        }
        if one_kind && if has_pieces { !has_empties } else { one_a_row } {
            return Ok(!has_pieces);
        }
        let cause = "marks such as x, o and * could be pieces, blocked squares or empty ones: \
                     write Q for a piece, # for a blocked square and . for an empty one";
        Err(error(first.line, cause))
    }

    fn entry(&self) -> Result<Entry> {
        let marks_are_pieces = self.marks_are_pieces()?;
        let (mut pieces, mut blocked, mut kind) = (Vec::new(), Vec::new(), None);
        for (row, Row { line, cells }) in self.rows.iter().enumerate() {
            for (column, &cell) in cells.iter().enumerate() {
                let square = Square::new(row, column);
                match cell {
                    Cell::Piece(piece) => {
                        same_kind(&mut kind, piece, *line)?;
                        pieces.push(square);
                    }
                    Cell::Number(1) => pieces.push(square),
                    Cell::Mark(_) if marks_are_pieces => pieces.push(square),
                    Cell::Blocked => blocked.push(square),
                    Cell::Number(number @ 2..) => {
                        let cause =
                            "is not a square: write 1 or Q for a piece, and 0 or . for none";
                        return Err(error(*line, format!("{number} {cause}")));
                    }
                    _ => {}
                }
            }
        }
        let line = self.rows[0].line;
        let mut board = Board::new(self.rows.len()).map_err(|cause| error(line, cause))?;
        board
            .place(pieces)
            .and_then(|()| board.block(blocked))
            .map_err(|cause| error(line, cause))?;
        Ok(Entry { piece: kind, ..Entry::new(board, line) })
    }
}

/// Records the kind of a board's pieces, of which there may be only one.
pub(super) fn same_kind(kind: &mut Option<Piece>, piece: Piece, line: usize) -> Result<()> {
    if *kind.get_or_insert(piece) == piece {
        return Ok(());
    }
    Err(error(line, "the board has both queens and rooks: use one kind"))
}
