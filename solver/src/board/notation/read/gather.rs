//! Gathers strips into boards, and decides where each board ends.

use std::collections::VecDeque;
use std::mem::take;

use super::grid::{Grid, Row};
use super::instance::{Instance, SIZE};
use super::labels::{self, not_a_board, suggests_pieces};
use super::lists::{LAST_SHORT_FILE, List, Style};
use super::strip::Strip;
use super::text::{DELIMITERS, Text, excerpt, number, trim, words};
use super::{Board, Entry, Format, Piece, Result, Square, fen};

const MOST_NOTES: usize = 10_000;
pub(super) const NOT_A_PAIR: &str = "is not a pair: write a row and a column, as in [[1, 2]]";

#[derive(Default)]
pub(super) struct Gatherer {
    /// What the caller knows of the boards.
    pub(super) given_size: Option<usize>,
    pub(super) diagonals: Option<usize>,
    pub(super) format: Option<Format>,
    pub(super) base: Option<u32>,
    pub(super) has_ended: bool,
    pub(super) ready: VecDeque<Result<Entry>>,
    pub(super) notes: Vec<String>,
    pub(super) instance: Instance,
    pub(super) piece: Option<Piece>,
    /// The last line that held a part of a board.
    pub(super) busy_line: usize,
    /// What two numbers are, within the present brackets, and the setting that they are for.
    pub(super) pair: Style,
    pub(super) target: Option<usize>,
    /// The board of which more may follow, in one form or the other, and its label with its line.
    pub(super) grid: Grid,
    list: List,
    label: (usize, String),
    /// Where `list` is labelled as one axis, the list before it, which was labelled as the other.
    pub(super) other_axis: Option<List>,
    /// The width of a table's heading, and its first axis.
    pub(super) table: Option<(usize, usize)>,
    /// How the last board was written, and its width.
    last: Option<(Format, usize)>,
    first_column: Option<u32>,
}

impl Gatherer {
    pub(super) fn size(&self) -> Option<usize> {
        self.instance.size.or(self.given_size)
    }

    pub(super) fn take(&mut self, text @ Text { line, .. }: Text, strip: Strip) -> Result<()> {
        let is_gap = matches!(strip, Strip::Gap | Strip::Row(Row { is_filler: true, .. }));
        self.busy_line = if is_gap { self.busy_line } else { line };
        let named = || List { style: Style::Named, ..List::default() };
        match strip {
            Strip::Gap => self.gap(),
            Strip::Numbers(numbers) => self.numbers(text, numbers),
            _ if self.target.is_some() => Err(text.refused(NOT_A_PAIR)),
            Strip::Row(row) => self.row(text, row),
            Strip::Axes(first) => self.reopen(named()).map(|()| self.table = Some((2, first))),
            Strip::Places(style, list) => self.places(List::new(style, line, list)),
            Strip::Fen => self.close().and_then(|()| self.emit(Format::Fen, fen::parse(text)?)),
        }
    }

    fn row(&mut self, text: Text, row: Row) -> Result<()> {
        let is_column = self.list.width == 1 && self.list.numbers != [row.cells.len() as u32];
        let (line, size, is_headed) = (text.line, self.size(), self.list.heads().is_some());
        let is_title = matches!(self.list.numbers[..], [file, _] if file > LAST_SHORT_FILE);
        match (&*row.cells, number(trim(text.text))) {
            // A list of one number to a line can hold 100 or 101, which are rows of bits too.
            (_, Some(bits @ 100..)) if is_column => return self.numbers(text, vec![bits]),
            // Alone, these are an empty comment, and the end of a game.
            ("#", _) if self.size() != Some(1) => return self.gap(),
            ("*", _) if matches!(self.last, Some((Format::Fen, _))) => return Ok(()),
            _ if is_title && self.list.style == Style::Square => self.close()?,
            _ if row.is_filler => self.gap()?,
            _ if is_headed && row.cells.contains(|cell| cell != '1') => self.list = List::default(),
            _ if self.list.len() > 0 => self.reopen(List::default())?,
            _ => {}
        }
        let is_over = (is_headed || self.list.len() == 0) && !self.grid.push(line, row, size)?;
        self.close_if(is_over)
    }

    fn numbers(&mut self, text @ Text { line, .. }: Text, mut numbers: Vec<u32>) -> Result<()> {
        // Within a grid, they are a row with a label or a slip, unless they label its columns.
        let is_run = numbers.len() > 2 && numbers.is_sorted_by(|a, b| a + 1 == *b);
        let is_padded = self.grid.filled > 1 && self.grid.uses_blanks() && text.text.len() > 3;
        let is_row = !is_run && (is_padded || self.grid.lacks_rows());
        if let Some(row) = is_row.then(|| Row::of(text.text)).flatten() {
            return self.row(text, row);
        }
        let delimiter = DELIMITERS.into_iter().find(|&it| trim(text.text).contains(it));
        let fields = trim(text.text).split([delimiter.unwrap_or('\0')]).map(trim);
        // Dropping an empty cell would move the later pieces up a row.
        if matches!(delimiter, Some(',' | ';')) && fields.clone().any(str::is_empty) {
            refuse!(line, "a cell is empty: for no piece write a dot, as in `4x4: 2 . 1 3`");
        }
        // The rows of a table may start with an index, which its heading or a delimiter shows.
        let (count, is_named) = (numbers.len(), self.list.style == Style::Square);
        let is_indexed = |width| count == width + 1 && numbers[1..].contains(&numbers[0]);
        if let Some(width) = self.list.heads().filter(|&width| is_named || is_indexed(width)) {
            (self.list, self.table) = (List::default(), Some((width, 0)));
        }
        let is_apart = count > 3 && fields.map(|it| number(it).is_some()).eq([true, false]);
        numbers.drain(..usize::from(is_apart || self.table.is_some_and(|it| count == it.0 + 1)));
        let (count, is_columns) = (numbers.len(), self.list.style == Style::Columns);
        let is_wrapped = is_columns && self.list.is_short() && self.list.width > 1;
        let is_axis = labels::axis(&self.label.1).is_some() && self.pair == Style::Bare;
        let are_pairs = match self.format.filter(|_| self.target.is_none()) {
            Some(format) => format == Format::Coordinates && count.is_multiple_of(2),
            None => count == 2 && !is_wrapped && !is_axis,
        };
        let awaits_pair = self.list.style < Style::Square && self.list.len() > 0 && !self.is_full();
        if are_pairs {
            numbers.chunks_mut(2).for_each(|it| it.rotate_left(self.table.unwrap_or_default().1));
            return self.places(List::new(self.pair, line, numbers));
        } else if awaits_pair || self.target.is_some() {
            return Err(text.refused(NOT_A_PAIR));
        }
        let goes_on = is_wrapped || self.list.width == 1 && count == 1;
        self.add(List::new(Style::Columns, line, numbers), goes_on, self.size())
    }

    fn places(&mut self, more: List) -> Result<()> {
        if let Some(target) = self.target {
            self.instance.lists[target].append(more);
            return Ok(());
        }
        let (open, is_name) = (&self.list, more.style == Style::Square);
        let is_title = is_name && more.numbers[0] > LAST_SHORT_FILE.max(open.len() as u32 + 1);
        let are_pairs = open.style > Style::Bare && open.style.max(more.style) < Style::Square;
        let are_single = more.len() == 1 && open.len() == open.lines.len();
        let is_alike = are_pairs || open.style == more.style && self.grid.filled == 0;
        // By then it has a square twice or one off the board, unless it is of boards two wide.
        let side = open.largest.max(more.largest).min(self.size().unwrap_or(Board::MAX_SIZE)) + 1;
        let most = (more.style != Style::Bare || side > 3).then(|| side.saturating_pow(2));
        self.add(more, is_alike && are_single && !(is_title && self.is_full()), most)
    }

    /// A list with more than the `most` pieces is ended, and so refused.
    fn add(&mut self, more: List, goes_on: bool, most: Option<usize>) -> Result<()> {
        if !goes_on {
            return self.reopen(more);
        }
        self.list.append(more);
        self.close_if(self.list.len() > most.unwrap_or(usize::MAX).min(Board::MAX_SIZE) + 1)
    }

    /// Whether the open list has a piece for each row of a board that can have a solution.
    fn is_full(&self) -> bool {
        let count = self.list.len();
        self.size().map_or(count >= 4 && !self.list.is_short(), |size| count >= size)
    }

    /// A gap ends a board that is whole, unless that may be a heading or one axis of a board.
    fn gap(&mut self) -> Result<()> {
        let may_lead = || self.list.heads().is_some() || labels::axis(&self.label.1).is_some();
        let is_whole = self.is_full() && !may_lead() || self.grid.is_complete();
        self.close_if(is_whole)
    }

    pub(super) fn pass_over(&mut self, text @ Text { line, text: remark }: Text) -> Result<()> {
        let is_label = trim(remark).ends_with(':') && words(remark).nth(1).is_none();
        let is_remark = is_label || labels::is_prose(remark, self.size());
        // Within a list of one piece to a line, it may be a slip that would lose a piece.
        let has_piece = matches!(self.list.numbers[..], [..=LAST_SHORT_FILE, _] | [_, _, _, ..]);
        let is_within = has_piece && self.list.width < 3 && !self.is_full();
        if !is_remark || is_within || labels::starts_like(trim(remark), "letting") {
            return self.gap().and(Err(not_a_board(text)));
        }
        let may_go_on = self.list.is_short() || self.list.len() == 1;
        self.close_if(self.list.style != Style::Columns || !may_go_on)?;
        if labels::suggests_blocks(remark) && !remark.to_lowercase().contains("queen") {
            self.label = (line, remark.to_lowercase());
        }
        self.note(line, remark)
    }

    fn note(&mut self, line: usize, passed_over: &str) -> Result<()> {
        self.notes.truncate(MOST_NOTES);
        self.notes.push(format!("line {line}: passed over {}", excerpt(passed_over)));
        Ok(())
    }

    pub(super) fn label(&mut self, line: usize, label: &str) -> Result<()> {
        let axes = [label, &self.label.1].map(labels::axis);
        let keys = [label, &self.label.1].map(|label| labels::index(label).map(|it| it.0));
        let step = keys[0].zip(keys[1]).map(|(key, last)| key.abs_diff(last));
        let is_first = self.list.style == Style::Columns && self.other_axis.is_none();
        // `x` and `y` may also name two boards.
        let is_clear = !"xyXY".contains(label) || self.list.numbers.is_sorted();
        if labels::suggests_blocks(label) {
            return Err(labels::unknown(line, &label.to_lowercase()));
        } else if step.is_some_and(|step| step != 1) && self.grid.lacks_rows() {
            refuse!(line, "`{label}` is out of order: put the rows in order");
        } else if matches!(axes, [Some(a), Some(b)] if a != b) && is_first && is_clear {
            self.other_axis = Some(take(&mut self.list));
        } else if is_first || self.list.width > 2 || step != Some(1) && self.grid.is_complete() {
            self.reopen(List::default())?;
        }
        self.target = self.target.filter(|_| self.pair == Style::Term);
        if self.list.len() == 0 || suggests_pieces(&self.label.1) {
            self.label = (line, label.into());
        }
        Ok(())
    }

    /// Starts another list. A number that stood alone before it is a size.
    fn reopen(&mut self, list: List) -> Result<()> {
        if let (&[size @ (2..)], "") = (&self.list.numbers[..], &*self.label.1) {
            let line = take(&mut self.list).lines[0];
            self.set(SIZE, Text { line, text: &size.to_string() })?;
        }
        self.close().map(|()| self.list = list)
    }

    pub(super) fn close_if(&mut self, is_over: bool) -> Result<()> {
        if is_over { self.close() } else { Ok(()) }
    }

    pub(super) fn close(&mut self) -> Result<()> {
        let (grid, mut list) = (take(&mut self.grid), take(&mut self.list));
        if let Some((line, count)) = grid.lone_ones() {
            list = List::new(Style::Columns, line, vec![1; count]);
        } else if let Some(entry) = grid.finish(&mut self.notes)? {
            self.emit(Format::Grid, entry)?;
        }
        if let Some(other) = self.other_axis.take_if(|_| list.len() > 0 || self.has_ended) {
            let are_rows = labels::axis(&self.label.1) == Some(0);
            list = if are_rows { list.zip(&other) } else { other.zip(&list) }?;
        }
        list.take_title(self.size()).map_or(Ok(()), |(line, title)| self.note(line, &title))?;
        let is_caption = list.heads().is_some_and(|it| self.last == Some((Format::Grid, it)));
        let (size, base, is_free) = (self.size(), self.base, self.format.is_none());
        // Where they can be, bare pairs are a 2×2 matrix or lists of two columns.
        let is_narrow = list.style == Style::Bare && size.unwrap_or(2) == 2 && is_free;
        let Some(&line) = list.lines.first().filter(|_| !is_caption) else { return Ok(()) };
        // A number alone after the last board is a total, and one with a label is some figure.
        let is_total = self.has_ended && self.last.is_some_and(|(_, size)| size > 1);
        let is_figure = |number| if self.label.1.is_empty() { is_total } else { number > 1 };
        match (list.style, &list.numbers[..]) {
            (_, &[figure]) if is_figure(figure) => self.note(line, &figure.to_string()),
            (_, [0]) if base.is_none() => {
                self.emit(Format::Grid, Entry::new(line, 1, [].into_iter())?)
            }
            (_, bits @ [..2, ..2, ..2, ..2]) if is_narrow => {
                let ones = (0..4).filter(|&at| bits[at] == 1).map(|at| Square::new(at / 2, at % 2));
                self.emit(Format::Grid, Entry::new(line, 2, ones)?)
            }
            _ if is_narrow && list.largest <= 2 && list.zeros == 0 => {
                let mut each = list.pairs().map(|it| List::new(Style::Columns, it.0, it.1.into()));
                each.try_for_each(|list| self.reopen(list)).and_then(|()| self.close())
            }
            (Style::Columns, _) => {
                self.first_column = base.or(self.first_column);
                list.columns(&mut self.first_column).and_then(|it| self.emit(Format::Columns, it))
            }
            (Style::Square, _) => self.emit(Format::Squares, list.places(size, base)?),
            _ => self.emit(Format::Coordinates, list.places(size, base)?),
        }
    }

    /// Passes on a board that is not an instance. Unless it is full, its label must suit pieces.
    pub(super) fn emit(&mut self, format: Format, entry: Entry) -> Result<()> {
        let (size, (line, label)) = (entry.board.size(), take(&mut self.label));
        let pieces = entry.board.pieces().len();
        let is_clear = pieces == size || entry.piece.is_some() || entry.board.has_blocks();
        // Only a caption, such as `Alice:`, has a capital.
        if !is_clear && !label.starts_with(char::is_uppercase) && !suggests_pieces(&label) {
            return Err(labels::unknown(line, &label));
        } else if let Some(forced) = self.format.filter(|&it| it != format && pieces > 0) {
            refuse!(entry.line, "this board is in {format}, but --input-format is {forced}");
        }
        (self.instance.is_heading, self.last) = (true, Some((format, size)));
        self.instance.stray = (pieces != size).then_some(entry.line).or(self.instance.stray);
        self.queue(entry, 0)
    }
}
