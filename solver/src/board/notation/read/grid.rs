//! A drawn board or a matrix, gathered a row at a time.

use std::sync::OnceLock;

use super::*;

/// A grid 10,000 wide, with its labels and frames.
const MOST_CELLS: usize = 400_000_000;
/// Some rows too many are read, so that the error can give the whole shape.
const SLACK: usize = 16;
const SIGNS: &str = "write Q or 1 for a piece, . or 0 for an empty square and # for a blocked one";
/// Signs that people use for pieces, for empty squares and for blocked ones.
const MARKS: [char; 5] = ['X', '*', 'O', '+', 'D'];

#[derive(Default)]
pub(super) struct Grid {
    rows: Vec<Row>,
    cells: usize,
    /// Of the rows that are no filler: how many, the widest with a dash, and their empty squares.
    pub(super) filled: usize,
    dashed: usize,
    empties: usize,
    /// Whether it is square, if that was asked since the last row.
    is_complete: OnceLock<bool>,
}

impl Grid {
    /// False once the rows are far too many for their length.
    pub(super) fn push(&mut self, row: Row) -> Result<bool> {
        if !row.is_filler {
            self.filled += 1;
            self.dashed = self.dashed.max(row.cells.find('-').map_or(0, |_| row.cells.len()));
            self.empties +=
                row.cells.matches('0').count() + 2 * usize::from(row.cells.contains(['.', '-']));
        } else if self.rows.len() - self.filled > 2 * row.cells.len() + SLACK {
            return Ok(true);
        }
        self.cells += row.cells.len();
        self.is_complete.take();
        if self.cells > MOST_CELLS {
            refuse!(row.line, "a grid has at most {MOST_CELLS} cells: list the columns instead");
        }
        self.rows.push(row);
        Ok(self.filled.pow(2) <= SLACK * self.cells)
    }

    /// Its only row, if that is all ones, and so a list of columns.
    pub(super) fn lone_ones(&self) -> Option<&Row> {
        let mut rows = self.rows.iter().take_while(|_| self.filled == 1);
        rows.find(|row| row.cells.trim_matches('1').is_empty())
    }

    /// Whether blank cells are its empty squares. A single 0 may be a label.
    pub(super) fn uses_blanks(&self) -> bool {
        self.empties < 2
    }

    /// Whether numbers that follow are its next row. One row such as `0 Q` is half a board.
    pub(super) fn lacks_rows(&self) -> bool {
        let is_half = self.filled == 1 && self.uses_blanks();
        self.filled > 0 && self.lone_ones().is_none() && (is_half || !self.is_complete())
    }

    pub(super) fn is_complete(&self) -> bool {
        let is_square = |rows: Vec<(_, &str)>| rows.iter().all(|it| it.1.len() == rows.len());
        // Rows that are far wider than they are many need no closer look, unless they are padded.
        let height = self.rows.len();
        let may_be = !self.uses_blanks() || self.cells <= 2 * (height * height + height);
        self.filled > 0
            && may_be
            && *self.is_complete.get_or_init(|| is_square(self.squares(&mut vec![])))
    }

    /// The rows without frames, margins and labels. Dashes and blanks are squares only where the
    /// filled rows use them so, and labelled rows show where a spreadsheet's margins start.
    fn squares(&self, notes: &mut Vec<String>) -> Vec<(&Row, &str)> {
        let firsts = self.rows.iter().filter(|row| !row.is_filler).map(|row| &row.cells[..1]);
        let has_labels = firsts.clone().min() >= Some("0") && firsts.max() == Some("2");
        let kept = self.rows.iter().filter(|row| match row.is_filler {
            false => true,
            _ if has_labels => false,
            _ if row.cells.contains('-') => self.filled == 0 || row.cells.len() <= self.dashed,
            _ => self.uses_blanks(),
        });
        let mut rows = Vec::from_iter(kept.map(|row| (row, &*row.cells)));
        let height = rows.len();
        for (_, cells) in rows.iter_mut().filter(|_| has_labels || !self.uses_blanks()) {
            let blanks_end = if self.uses_blanks() { cells.len().min(height + 1) } else { 0 };
            *cells = cells[..cells.trim_end().len().max(blanks_end)].trim_start();
        }
        // In a matrix two wide, cells can look like labels.
        let is_tiny = height < 3 && rows.iter().all(|it| it.1.trim_matches(['0', '1']).is_empty());
        for left in [1, 0].into_iter().filter(|_| !is_tiny) {
            let label = |(row, cells): &(&Row, &str)| {
                let edge = if left == 1 { cells.chars().next() } else { cells.chars().next_back() };
                let digit = edge?.to_digit(3).filter(|_| cells.len() > height)?;
                Some(if digit == 2 { row.largest } else { digit } as usize)
            };
            let labels = || rows.iter().map_while(label);
            let from_top = labels().eq(1..=height);
            if from_top && left == 1 && height > 1 {
                let remark = "the top row is labelled 1, but in square names it is";
                notes.push(format!("line {}: {remark} {height}", rows[0].0.line));
            }
            if from_top || labels().eq(0..height) || labels().eq((1..=height).rev()) {
                rows.iter_mut().for_each(|it| it.1 = &it.1[left..it.1.len() + left - 1]);
            }
        }
        rows
    }

    /// The board, or `None` if there was nothing but frames.
    pub(super) fn finish(&self, notes: &mut Vec<String>) -> Result<Option<Entry>> {
        let rows = self.squares(notes);
        let is_dashes = |it: &(_, &str)| it.1.len() == rows.len() && it.1.starts_with('-');
        if self.filled == 0 && (rows.len() < 2 || !rows.iter().all(is_dashes)) {
            return Ok(None);
        }
        let line = rows[0].0.line;
        let all = String::from_iter(rows.iter().map(|it| it.1));
        let mut widths = Vec::from_iter(rows.iter().map(|(_, cells)| cells.len()));
        let width = *widths.select_nth_unstable(rows.len() / 2).1;
        let height = rows.len();
        let size = all.len().isqrt();
        if let Some((odd, cells)) = rows.iter().find(|(_, cells)| cells.len() != width) {
            refuse!(odd.line, "this row has {} cells, but others have {width}", cells.len());
        } else if size > 3 && (width, all.matches(['Q', 'R', '1']).count()) == (size * size, size) {
            notes.push(format!("line {line}: these squares are taken row by row, {size} to a row"));
        } else if width != height {
            let advice = "add rows, or put a blank line between boards";
            refuse!(line, "the board that starts here is {width} wide and {height} high: {advice}");
        } else if is_chequered(&all, '#', size) {
            notes.push(format!("line {line}: each # is taken as a blocked square, not a dark one"));
        }
        let (mut pieces, mut blocked, mut piece) = (vec![], vec![], None);
        let marks = marks_are_pieces(&all, size);
        for (at, cell) in all.char_indices().filter(|(_, cell)| !matches!(cell, '.' | '-' | '0')) {
            let square = Square::new(at / size, at % size);
            let line = rows[at / width].0.line;
            show(cell, &mut piece, line)?;
            match (cell, marks) {
                (' ', _) if self.uses_blanks() => {}
                (' ', _) => refuse!(line, "a cell is empty, unlike the others: fill it in"),
                ('2', _) => refuse!(line, "2 is not a square, nor is any larger number: {SIGNS}"),
                ('#', _) => blocked.push(square),
                ('Q' | 'R' | '1', _) | (_, Some(true)) => pieces.push(square),
                (_, Some(false)) => {}
                _ => refuse!(line, "marks such as x, o and * could mean several things: {SIGNS}"),
            }
        }
        let mut entry = Entry { piece, ..Entry::new(line, size, pieces)? };
        entry.board.block(blocked).map_err(|cause| error(line, cause)).and(Ok(Some(entry)))
    }
}

/// Whether `dark` is on every square of one colour that has no piece, and on no other.
fn is_chequered(cells: &str, dark: char, size: usize) -> bool {
    let free = cells.char_indices().filter(|(_, cell)| !"QR".contains(*cell));
    let colours = free.map(|(at, cell)| (usize::from(cell == dark) + at / size + at % size) % 2);
    size >= 4 && cells.contains(dark) && colours.clone().min() == colours.max()
}

/// True if marks such as `x` are the pieces, false if they are the empty squares.
fn marks_are_pieces(cells: &str, size: usize) -> Option<bool> {
    let mark = cells.chars().find(|cell| MARKS.contains(cell))?;
    match cells.contains(['Q', 'R', '1']) {
        _ if cells.contains(|cell| cell != mark && MARKS.contains(&cell)) => None,
        _ if mark == 'D' && is_chequered(cells, mark, size) => Some(false),
        true => (!cells.contains(['.', '-', ' ', '0'])).then_some(false),
        false => cells.match_indices(mark).map(|(at, _)| at / size).eq(0..size).then_some(true),
    }
}
