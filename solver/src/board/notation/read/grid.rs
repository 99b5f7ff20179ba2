//! A drawn board or a matrix, gathered a row at a time.

use super::text::{DELIMITERS, QUOTES, number, words};
use super::{Entry, Piece, Result, Square, error};

/// A grid 10,000 wide, with its labels and frames.
const MOST_CELLS: usize = 400_000_000;
/// A few rows too many are read, so that the error can give the whole shape.
const SLACK: usize = 16;
const SIGNS: &str = "write Q or 1 for a piece, . or 0 for an empty square and # for a blocked one";
/// Signs that people use for pieces, for empty squares and for blocked ones. `D` is a dark square.
const MARKS: [char; 5] = ['X', '*', 'O', '+', 'D'];

#[derive(Default)]
pub(super) struct Row {
    /// A [`sign`] for each cell, a space for a blank one, and 2 for any number above 1.
    pub(super) cells: String,
    largest: u16,
    /// Blanks and dashes alone may be a frame or a spreadsheet's margin, rather than an empty row.
    pub(super) is_filler: bool,
}

pub(super) fn sign(symbol: char) -> Option<char> {
    Some(match symbol.to_ascii_uppercase() {
        'Q' | '♛' | '♕' | '👑' => 'Q',
        'R' | '♜' | '♖' => 'R',
        '·' | '∙' | '⋅' | '□' | '☐' | '▢' | '◻' | '⬜' | '⭘' | '○' => '.',
        '_' => '-',
        '•' | '●' => '*',
        '■' | '◼' | '⬛' => 'D',
        sign @ ('.' | '-' | '#' | '0' | '1' | 'X' | '*' | 'O' | '+') => sign,
        _ => return None,
    })
}

/// Records the kind of piece that `sign` shows, if any. A board has only one.
pub(super) fn show(sign: char, shown: &mut Option<Piece>, line: usize) -> Result<()> {
    let piece = (sign == 'Q').then_some(Piece::Queen).or((sign == 'R').then_some(Piece::Rook));
    let is_one = piece.is_none_or(|piece| *shown.get_or_insert(piece) == piece);
    is_one.then_some(()).ok_or_else(|| error(line, "the board has both queens and rooks"))
}

impl Row {
    pub(super) fn of(text: &str) -> Option<Self> {
        let (mut row, is_alone) = (Self::default(), words(text).nth(1).is_none());
        let delimiter = DELIMITERS.into_iter().find(|&it| text.contains(it)).unwrap_or('\0');
        let text = text.trim_matches(|c| c == ' ' || c == '\n' || QUOTES.contains(&c));
        let text = if delimiter == '|' { text.trim_matches('|') } else { text };
        for field in text.split([delimiter]) {
            words(field).try_for_each(|word| row.push(word, is_alone))?;
            row.cells.extend(words(field).next().is_none().then_some(' '));
        }
        Some(Self { is_filler: row.cells.trim_matches([' ', '-']).is_empty(), ..row })
    }

    fn push(&mut self, word: &str, is_alone: bool) -> Option<()> {
        let value = match word.trim_start_matches(char::is_alphabetic) {
            "" | "." | "0" | "1" if word.len() == 1 => None,
            _ if is_alone && word.trim_matches(['0', '1']).is_empty() => None,
            _ if word.eq_ignore_ascii_case("true") => Some(1),
            _ if word.eq_ignore_ascii_case("false") => Some(0),
            // `q1` names a square, and the others are counts.
            rank if rank != word && rank.starts_with('1') || word == "-1" => return None,
            _ if word.strip_suffix('+').and_then(number).is_some() => return None,
            _ => number(word.trim_end_matches(':')),
        };
        self.largest = self.largest.max(value.unwrap_or(0).try_into().ok()?);
        match value {
            Some(value) => char::from_digit(value.min(2), 10).map(|it| self.cells.push(it)),
            None => word.chars().try_for_each(|symbol| sign(symbol).map(|it| self.cells.push(it))),
        }
    }

    /// Whether it is more likely a row of a board than a list of numbers.
    pub(super) fn starts_a_grid(&self) -> bool {
        let count = |sign| self.cells.bytes().filter(|&cell| cell == sign).count();
        let [zeros, ones, larger, blanks] = b"012 ".map(count);
        let (digits, is_labelled) = (zeros + ones + larger, self.cells.trim().starts_with('2'));
        let is_matrix = digits > 2 && (larger == 0 || larger == 1 && is_labelled && zeros > 1);
        let is_drawn = digits == 0 || digits + blanks < self.cells.len();
        is_drawn || is_matrix || (ones, digits) == (1, 1) && blanks > 1
    }
}

#[derive(Default)]
pub(super) struct Grid {
    /// Each with its line.
    rows: Vec<(usize, Row)>,
    cells: usize,
    /// Of the rows that are no filler: how many, the widest, and their signs for an empty square.
    pub(super) filled: usize,
    widest: usize,
    has_dashes: bool,
    empties: usize,
    /// Whether it is square, if that was asked since the last row.
    is_complete: Option<bool>,
}

impl Grid {
    /// False once the rows are too many for their width, or for the `size`.
    pub(super) fn push(&mut self, line: usize, row: Row, size: Option<usize>) -> Result<bool> {
        if !row.is_filler {
            (self.filled, self.widest) = (self.filled + 1, self.widest.max(row.cells.len()));
            self.has_dashes |= row.cells.contains('-');
            self.empties += 2 * row.cells.contains('.') as usize + row.cells.matches(['0']).count();
        } else if self.rows.len() - self.filled > 2 * row.cells.len() + SLACK {
            return Ok(true);
        }
        (self.cells, self.is_complete) = (self.cells + row.cells.len(), None);
        self.rows.push((line, row));
        if self.cells > MOST_CELLS {
            refuse!(line, "a grid has at most {MOST_CELLS} cells: list the columns instead");
        }
        Ok(self.filled <= self.widest.min(size.unwrap_or(usize::MAX)) + SLACK)
    }

    /// The line and length of its only row, if that is all ones, and so a list of columns.
    pub(super) fn lone_ones(&self) -> Option<(usize, usize)> {
        let mut rows = self.rows.iter().take_while(|_| self.filled == 1);
        rows.find(|it| it.1.cells.bytes().all(|cell| cell == b'1')).map(|it| (it.0, self.widest))
    }

    /// Whether blank cells are its empty squares, because it has no other sign for them.
    pub(super) fn uses_blanks(&self) -> bool {
        !self.has_dashes && self.empties < 2
    }

    /// Whether numbers that follow are its next row. Two cells are half a board.
    pub(super) fn lacks_rows(&mut self) -> bool {
        self.filled > 0 && self.lone_ones().is_none() && (self.cells == 2 || !self.is_complete())
    }

    pub(super) fn is_complete(&mut self) -> bool {
        // Rows far too short for their number need no second look.
        let may_be = self.rows.len().pow(2) <= SLACK * (self.cells + SLACK);
        let is_square = |rows: Vec<(_, &str)>| rows.iter().all(|it| it.1.len() == rows.len());
        let look = || self.filled > 0 && may_be && is_square(self.squares(&mut Vec::new()));
        *self.is_complete.insert(self.is_complete.unwrap_or_else(look))
    }

    /// The rows without frames, margins and labels. Dashes and blanks are squares only where the
    /// filled rows use them so, and labelled rows show where a spreadsheet's margins start.
    fn squares(&self, notes: &mut Vec<String>) -> Vec<(usize, &str)> {
        let firsts = self.rows.iter().filter(|it| !it.1.is_filler).map(|it| &it.1.cells[..1]);
        let has_labels = firsts.clone().min() >= Some("0") && firsts.max() == Some("2");
        let is_kept = |(_, row): &&(_, Row)| match row.is_filler && row.cells.contains('-') {
            true => self.filled == 0 || self.has_dashes && row.cells.len() <= self.widest,
            false => !row.is_filler || self.uses_blanks(),
        };
        let kept = self.rows.iter().filter(is_kept).filter(|it| !has_labels || !it.1.is_filler);
        let mut rows: Vec<_> = kept.clone().map(|(line, row)| (*line, &*row.cells)).collect();
        let height = rows.len();
        for (_, cells) in rows.iter_mut().filter(|_| has_labels || !self.uses_blanks()) {
            let blanks_end = if self.uses_blanks() { cells.len().min(height + 1) } else { 0 };
            *cells = cells[..cells.trim_end().len().max(blanks_end)].trim_start();
        }
        // In a matrix two wide, cells can look like labels.
        let is_tiny = height < 3 && rows.iter().all(|it| it.1.trim_matches(['0', '1']).is_empty());
        for on_left in [true, false].into_iter().filter(|_| !is_tiny) {
            let label = |((_, cells), (_, row)): (&(_, &str), &(_, Row))| {
                let edge = if on_left { cells.chars().next() } else { cells.chars().next_back() };
                let digit = edge?.to_digit(3).filter(|_| cells.len() > height)?;
                Some(if digit == 2 { row.largest.into() } else { digit as usize })
            };
            let labels: Vec<_> = rows.iter().zip(kept.clone()).map_while(label).collect();
            let are = |run: &mut dyn Iterator<Item = usize>| run.eq(labels.iter().copied());
            let from_top = are(&mut (1..=height));
            if from_top && on_left && height > 1 {
                let remark = "the top row is labelled 1, but in square names it is";
                notes.push(format!("line {}: {remark} {height}", rows[0].0));
            }
            if from_top || are(&mut (0..height)) || are(&mut (1..=height).rev()) {
                let skipped = usize::from(on_left);
                rows.iter_mut().for_each(|it| it.1 = &it.1[skipped..it.1.len() + skipped - 1]);
            }
        }
        rows
    }

    /// The board, or `None` if there was nothing but frames.
    pub(super) fn finish(&self, notes: &mut Vec<String>) -> Result<Option<Entry>> {
        let mut rows = self.squares(notes);
        let is_dashes = |it: &(_, &str)| it.1.len() == rows.len() && it.1.starts_with('-');
        if self.filled == 0 && (rows.len() < 2 || !rows.iter().all(is_dashes)) {
            return Ok(None);
        }
        // One row of N² squares with N pieces is a whole board.
        let (line, cells, side) = (rows[0].0, rows[0].1, rows[0].1.len().isqrt());
        let pieces = cells.matches(['Q', 'R', '1']).count();
        if side > 3 && (rows.len(), cells.len(), pieces) == (1, side * side, side) {
            notes.push(format!("line {line}: these squares are taken row by row, {side} to a row"));
            rows = (0..side).map(|row| (line, &cells[row * side..][..side])).collect();
        }
        let mut widths: Vec<_> = rows.iter().map(|&(line, cells)| (cells.len(), line)).collect();
        let (width, usual) = *widths.select_nth_unstable(rows.len() / 2).1;
        let (height, advice) = (rows.len(), "add rows, or put a blank line between boards");
        if let Some(&(odd, cells)) = rows.iter().find(|(_, cells)| cells.len() != width) {
            refuse!(odd, "this row has {} cells, but line {usual} has {width}", cells.len());
        } else if width != height {
            refuse!(line, "the board that starts here is {width} wide and {height} high: {advice}");
        }
        let all: String = rows.iter().map(|(_, cells)| *cells).collect();
        if is_chequered(&all, '#') {
            notes.push(format!("line {line}: each # is taken as a blocked square, not a dark one"));
        }
        let (mut pieces, mut blocked, mut piece) = (vec![], vec![], None);
        let marks = marks_are_pieces(&all, height);
        for (at, cell) in all.char_indices().filter(|(_, cell)| !matches!(cell, '.' | '-' | '0')) {
            let (square, line) = (Square::new(at / height, at % height), rows[at / height].0);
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
        let mut entry = Entry { piece, ..Entry::new(line, height, pieces.into_iter())? };
        entry.board.block(blocked).map_err(|cause| error(line, cause)).and(Ok(Some(entry)))
    }
}

/// Whether `dark` is on every square of one colour that has no piece, and on no other.
fn is_chequered(cells: &str, dark: char) -> bool {
    let size = cells.len().isqrt();
    let free = cells.char_indices().filter(|(_, cell)| !"QR".contains(*cell));
    let colours = free.map(|(at, cell)| (usize::from(cell == dark) + at / size + at % size) % 2);
    size >= 4 && cells.contains(dark) && colours.clone().min() == colours.max()
}

/// True if marks such as `x` are the pieces, false if they are the empty squares.
fn marks_are_pieces(cells: &str, size: usize) -> Option<bool> {
    let mark = cells.chars().find(|cell| MARKS.contains(cell))?;
    let rows_marked = cells.match_indices(mark).map(|(at, _)| at / size);
    match cells.contains(['Q', 'R', '1']) {
        _ if cells.contains(|cell| cell != mark && MARKS.contains(&cell)) => None,
        _ if mark == 'D' && is_chequered(cells, mark) => Some(false),
        true => (!cells.contains(['.', '-', ' ', '0'])).then_some(false),
        false => rows_marked.eq(0..size).then_some(true),
    }
}
