//! Boards as lists: of columns, of coordinates, or of squares' names.

use std::collections::HashSet;

use super::{Entry, Result};
use crate::board::{BoardError, FileName, Square};

/// Stands in a list of columns for a row with no piece.
pub(super) const NO_PIECE: u32 = u32::MAX;
/// The file zz. A word with a later file, such as `Sheet1`, is a square only on a board that wide.
pub(super) const LAST_SHORT_FILE: u32 = 26 * 27;

/// How a list gives its pieces: `[0, 1]` or `0 1`, `(0, 1)`, `row=0, col=1`, `0: 1`, `queen(1, 2)`
/// or `1/2`, `b4`, or one number for each row. Where a list mixes ways, the later one here counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Style {
    #[default]
    Bare,
    Tuple,
    Named,
    Keyed,
    Term,
    Square,
    Columns,
}

#[derive(Default)]
pub(super) struct List {
    pub(super) style: Style,
    pub(super) numbers: Vec<u32>,
    /// The lines that it is on, and how many of its numbers are on the first.
    pub(super) lines: Vec<usize>,
    pub(super) width: usize,
    pub(super) largest: usize,
    pub(super) zeros: usize,
}

impl List {
    pub(super) fn new(style: Style, line: usize, numbers: Vec<u32>) -> Self {
        // The first file may be a title's, so only ranks tell the size.
        let telling = numbers.iter().rev().step_by(if style == Style::Square { 2 } else { 1 });
        let largest = *telling.filter(|&&it| it != NO_PIECE).max().unwrap_or(&0) as usize;
        let zeros = numbers.iter().filter(|&&number| number == 0).count();
        Self { style, lines: vec![line], width: numbers.len(), largest, zeros, numbers }
    }

    pub(super) fn append(&mut self, mut more: Self) {
        self.largest = more.numbers.iter().fold(self.largest, |most, &it| most.max(it as usize));
        (self.style, self.zeros) = (self.style.max(more.style), self.zeros + more.zeros);
        self.width = self.width.max(more.width);
        self.lines.append(&mut more.lines);
        self.numbers.append(&mut more.numbers);
    }

    pub(super) fn len(&self) -> usize {
        self.numbers.len() / if self.style == Style::Columns { 1 } else { 2 }
    }

    /// Each two numbers, with their line.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (usize, [u32; 2])> + Clone {
        self.lines.iter().copied().cycle().zip(self.numbers.as_chunks().0.iter().copied())
    }

    /// How many columns it would label, if it is a line such as `0 1 2`, `1 2 3` or `c1 c2 c3`.
    pub(super) fn heads(&self) -> Option<usize> {
        let step = if self.style == Style::Square { 2 } else { 1 };
        let first = *self.numbers.get(step - 1).filter(|&&it| it < 2 && self.lines.len() == 1)?;
        let is_label = |(label, own): (u32, &[u32])| *own == [self.numbers[0], label][2 - step..];
        let is_run = (first..).zip(self.numbers.chunks(step)).all(is_label);
        (is_run && self.style >= Style::Square && self.len() > 2).then(|| self.len())
    }

    /// Whether it has too few rows for the columns that it names, as a wrapped line does.
    pub(super) fn is_short(&self) -> bool {
        self.largest + self.zeros.min(1) > self.len()
    }

    /// The pieces that are in these rows and those `columns`.
    pub(super) fn zip(&self, columns: &Self) -> Result<Self> {
        let line = *self.lines.iter().chain(&columns.lines).min().unwrap_or(&1);
        if (self.style, self.len()) != (columns.style, columns.len()) {
            refuse!(line, "the rows and the columns do not pair up: list as many of each");
        }
        let pairs = self.numbers.iter().zip(&columns.numbers).flat_map(|(&a, &b)| [a, b]);
        Ok(Self::new(Style::Named, line, pairs.collect()))
    }

    /// Takes a title such as `Sheet1` from before squares, and the piece's letter from each `qb4`.
    pub(super) fn take_title(&mut self, size: Option<usize>) -> Option<(usize, String)> {
        let (line, first) = self.pairs().next().filter(|_| self.style == Style::Square)?;
        let widest = size.unwrap_or(self.largest.max(self.len()));
        let is_title = self.width == 2 && first[0] > LAST_SHORT_FILE.max(widest as u32);
        self.numbers.drain(..2 * usize::from(is_title));
        self.lines.drain(..usize::from(is_title));
        // The files qa to rz start at column 443.
        if widest < 443 && self.pairs().all(|(_, [file, _])| (443..443 + 2 * 26).contains(&file)) {
            self.numbers.iter_mut().step_by(2).for_each(|file| *file = (*file - 1) % 26 + 1);
        }
        is_title.then(|| (line, self.name(first)))
    }

    /// Columns count from 1, unless a 0 shows otherwise. Once a list has shown it, `base` holds it.
    pub(super) fn columns(&self, base: &mut Option<u32>) -> Result<Entry> {
        let (line, size) = (self.lines[0], self.len());
        // Lines that name each column once are one wrapped list. If not, the first has a slip.
        let repeats = || self.numbers.iter().collect::<HashSet<_>>().len() < size;
        if (2..size).contains(&self.width) && (self.is_short() || repeats()) {
            return Self::new(self.style, line, self.numbers[..self.width].into()).columns(base);
        }
        let has_last = self.numbers.contains(&(size as u32));
        if base.is_none() && self.zeros > usize::from(!has_last) {
            let advice = "give --base 0, or write a dot for no piece, as in `4x4: 2 . 1 3`";
            refuse!(line, "0 could be the first column or a row with no piece: {advice}");
        }
        *base = base.or((self.zeros > 0 || has_last).then_some(has_last.into()));
        let first = base.unwrap_or(1);
        let given = self.numbers.iter().enumerate().filter(|&(_, &number)| number != NO_PIECE);
        let squares = given.map(|(row, it)| Square::new(row, it.wrapping_sub(first) as usize));
        if let Some(square) = squares.clone().find(|square| square.column >= size) {
            let (off, advice) = (self.numbers[square.row], "see --base and --input-format");
            refuse!(line, "column {off} is off the board, which has {size} from {first}: {advice}");
        }
        Ok(Entry { pieces_from: Some(first), ..Entry::new(line, size, squares)? })
    }

    /// Coordinates count from 0, unless the style or the size shows otherwise.
    pub(super) fn places(&self, size: Option<usize>, base: Option<u32>) -> Result<Entry> {
        let (line, count) = (self.lines[0], self.len());
        let largest = *self.numbers.iter().max().unwrap_or(&0) as usize;
        let fills = largest == count && size.map_or(count >= 4, |size| size == count);
        let from_one = |axis: usize| self.pairs().all(|(_, pair)| pair[axis] > 0).into();
        let bases = match (self.style, base) {
            (Style::Square, _) => [1; 2],
            (_, Some(base)) => [base; 2],
            // Keys often count otherwise than their values.
            (Style::Keyed, _) if fills => [0, 1].map(from_one),
            _ if self.zeros > 0 => [0; 2],
            (Style::Term, _) => [1; 2],
            (style, _) if fills && (size.is_some() || style == Style::Named) => [1; 2],
            _ if size.is_none() && largest == count => {
                let advice = format!("give --base, or put a line such as `n = {count}` first");
                refuse!(line, "these coordinates could count from 1, or from 0: {advice}");
            }
            _ => [0; 2],
        };
        let width = size.unwrap_or(largest.saturating_add(1) - bases[0].max(bases[1]) as usize);
        let mut entry = Entry::new(line, width, self.squares(width, bases)?.into_iter())?;
        let (mut seen, has_repeat) = (HashSet::new(), entry.board.pieces().len() < count);
        if let Some((line, again)) = self.pairs().find(|it| has_repeat && !seen.insert(it.1)) {
            refuse!(line, "{} is listed twice: list each piece once", self.name(again));
        }
        let is_partial = count < width || self.style == Style::Term && !fills;
        entry.size_is_guessed = size.is_none() && is_partial;
        Ok(Entry { pieces_from: (self.style != Style::Square).then_some(bases[1]), ..entry })
    }

    pub(super) fn squares(&self, size: usize, bases: [u32; 2]) -> Result<Vec<Square>> {
        let square = |(line, pair): (usize, [u32; 2])| {
            let [a, b] = [0, 1].map(|axis| pair[axis].wrapping_sub(bases[axis]) as usize);
            let off = || BoardError::OffBoard { square: self.name(pair), size };
            match (self.style, a.max(b) < size) {
                (Style::Square, true) => Ok(Square::new(size - 1 - b, a)),
                (_, true) => Ok(Square::new(a, b)),
                (Style::Square, _) => refuse!(line, "{}", off()),
                _ => refuse!(line, "{}, counting from {}: see --base", off(), bases[1]),
            }
        };
        self.pairs().map(square).collect()
    }

    fn name(&self, [a, b]: [u32; 2]) -> String {
        let name = || format!("{}{b}", FileName(a as usize - 1));
        if self.style == Style::Square { name() } else { format!("[{a}, {b}]") }
    }
}
