//! Boards as lists: of columns, of coordinates, or of squares' names.

use std::collections::HashSet;

use super::*;

/// Stands in a list of columns for a row with no piece.
pub(super) const NO_PIECE: u32 = u32::MAX;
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
    Squares,
    Columns,
}

#[derive(Default)]
pub(super) struct List {
    pub(super) style: Style,
    pub(super) numbers: Vec<u32>,
    /// The lines that it is on, and how many numbers the longest has.
    pub(super) lines: Vec<usize>,
    pub(super) width: usize,
    pub(super) largest: usize,
    pub(super) zeros: usize,
    /// How many columns it would label, if it is a line such as `0 1 2`, `1 2 3` or `c1 c2 c3`.
    pub(super) heads: Option<usize>,
}

impl List {
    pub(super) fn new(style: Style, line: usize, numbers: Vec<u32>) -> Self {
        let largest = *numbers.iter().filter(|&&it| it != NO_PIECE).max().unwrap_or(&0) as usize;
        let zeros = numbers.iter().filter(|&&number| number == 0).count();
        let step = if style == Squares { 2 } else { 1 };
        let is_label = |(label, own): (u32, &[u32])| *own == [numbers[0], label][2 - step..];
        let is_run = |first| (first..).zip(numbers.chunks(step)).all(is_label);
        let heads = Some(numbers.len() / step)
            .filter(|&count| count > 2 && style >= Squares && (is_run(0) || is_run(1)));
        Self { style, lines: vec![line], width: numbers.len(), largest, zeros, heads, numbers }
    }

    pub(super) fn append(&mut self, mut more: Self) {
        self.largest = self.largest.max(more.largest);
        self.width = self.width.max(more.width);
        self.style = self.style.max(more.style);
        self.zeros += more.zeros;
        self.heads = None;
        self.lines.append(&mut more.lines);
        self.numbers.append(&mut more.numbers);
    }

    pub(super) fn len(&self) -> usize {
        self.numbers.len() / if self.style == Columns { 1 } else { 2 }
    }

    /// Each two numbers, with their line.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (usize, [u32; 2])> {
        self.lines.iter().copied().cycle().zip(self.numbers.as_chunks().0.iter().copied())
    }

    /// Whether it has too few rows for the columns that it names, as a wrapped line does.
    pub(super) fn is_short(&self) -> bool {
        self.largest + self.zeros.min(1) > self.len()
    }

    /// Whether more columns may follow on the next line.
    pub(super) fn is_wrapped(&self) -> bool {
        self.style == Columns && self.width > 1 && self.is_short()
    }

    /// Whether it starts with a word such as `test1`, which is a square only past the file zz.
    pub(super) fn has_title(&self) -> bool {
        self.style == Squares && self.width == 2 && self.numbers[0] > 26 * 27
    }

    /// The pairs that its numbers make with those of `other`, which are the `axis` of each.
    pub(super) fn zip(&self, other: &Self, axis: usize) -> Result<Self> {
        if self.numbers.len() != other.numbers.len() {
            refuse!(self.lines[0], "the rows and the columns do not pair up: list as many of each");
        }
        let pairs =
            self.numbers.iter().zip(&other.numbers).flat_map(|(&a, &b)| [[b, a], [a, b]][axis]);
        Ok(Self::new(Named, self.lines[0], pairs.collect()))
    }

    /// Takes a title such as `test1` from before squares, and the piece's letter from each `qb4`.
    pub(super) fn take_title(&mut self, size: Option<usize>) -> Option<(usize, String)> {
        let (line, first) = self.pairs().next().filter(|_| self.style == Squares)?;
        let widest =
            size.unwrap_or(self.pairs().fold(self.len(), |most, it| most.max(it.1[1] as usize)));
        let is_title = self.has_title() && first[0] as usize > widest;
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
        let line = self.lines[0];
        let size = self.len();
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
            let off = self.numbers[square.row];
            let advice = "see --base and --input-format";
            refuse!(line, "column {off} is off the board, which has {size} from {first}: {advice}");
        }
        Ok(Entry { pieces_from: Some(first), ..Entry::new(line, size, squares)? })
    }

    /// Coordinates count from 0, unless the style or the size shows otherwise.
    pub(super) fn places(&self, size: Option<usize>, base: Option<u32>) -> Result<Entry> {
        let line = self.lines[0];
        let count = self.len();
        let largest = *self.numbers.iter().max().unwrap_or(&0) as usize;
        let fills = largest == count && size.map_or(count >= 4, |size| size == count);
        let from_one = |axis: usize| self.pairs().all(|(_, pair)| pair[axis] > 0).into();
        let bases = match (self.style, base) {
            (Squares, _) => [1; 2],
            (_, Some(base)) => [base; 2],
            // Keys often count otherwise than their values.
            (Keyed, _) if fills => [0, 1].map(from_one),
            _ if self.zeros > 0 => [0; 2],
            (Term, _) => [1; 2],
            (style, _) if fills && (size.is_some() || style == Named) => [1; 2],
            _ if size.is_none() && largest == count => {
                let advice = format!("give --base, or put a line such as `n = {count}` first");
                refuse!(line, "these coordinates could count from 1, or from 0: {advice}");
            }
            _ => [0; 2],
        };
        let width = size.unwrap_or(largest + 1 - bases[0].max(bases[1]) as usize);
        let mut entry = Entry::new(line, width, self.squares(width, bases)?)?;
        let mut seen = HashSet::new();
        let has_repeat = entry.board.pieces().len() < count;
        if let Some((line, again)) = self.pairs().find(|it| has_repeat && !seen.insert(it.1)) {
            refuse!(line, "{} is listed twice: list each piece once", self.name(again));
        }
        let is_partial = count < width || self.style == Term && !fills;
        entry.size_is_guessed = size.is_none() && is_partial;
        Ok(Entry { pieces_from: (self.style != Squares).then_some(bases[1]), ..entry })
    }

    pub(super) fn squares(&self, size: usize, bases: [u32; 2]) -> Result<Vec<Square>> {
        let square = |(line, pair): (usize, [u32; 2])| {
            let [a, b] = [0, 1].map(|axis| pair[axis].wrapping_sub(bases[axis]) as usize);
            let off = || BoardError::OffBoard { square: self.name(pair), size };
            match (self.style, a.max(b) < size) {
                (Squares, true) => Ok(Square::new(size - 1 - b, a)),
                (_, true) => Ok(Square::new(a, b)),
                (Squares, _) => refuse!(line, "{}", off()),
                _ => refuse!(line, "{}, counting from {}: see --base", off(), bases[1]),
            }
        };
        self.pairs().map(square).collect()
    }

    fn name(&self, [a, b]: [u32; 2]) -> String {
        if self.style == Squares {
            format!("{}{b}", FileName(a as usize - 1))
        } else {
            format!("[{a}, {b}]")
        }
    }
}
