//! Gathers strips into boards, and decides where each board ends.

use super::*;

const MOST_NOTES: usize = 10_000;

impl Parser {
    pub(super) fn take(&mut self, text: &str, strip: Strip) -> Result<()> {
        match strip {
            Strip::Gap => self.gap(),
            Strip::Axes(first) => {
                self.reopen(List { style: Named, ..List::default() })?;
                self.table = Some((2, first));
                Ok(())
            }
            Strip::Row(row) => self.row(text, row),
            Strip::List(list) if list.style == Columns => self.numbers(text, list),
            Strip::List(list) => self.add(list),
            Strip::Fen => {
                self.close()?;
                self.emit(Format::Fen, fen::parse(self.line, text)?)
            }
        }
    }

    fn row(&mut self, text: &str, row: Row) -> Result<()> {
        let is_column = self.list.width == 1 && self.list.numbers != [row.cells.len() as u32];
        let is_headed = self.list.heads.is_some();
        match (&*row.cells, number(trim(text))) {
            // A list of one number to a line can hold 100 or 101, which are rows of bits too.
            (_, Some(bits @ 100..)) if is_column => {
                return self.add(List::new(Columns, self.line, vec![bits]));
            }
            // Alone, these are an empty comment, and the end of a game.
            ("#", _) if self.size() != Some(1) => return self.gap(),
            ("*", _) if matches!(self.last, Some((Format::Fen, _))) => return Ok(()),
            _ if row.is_filler => self.gap()?,
            _ if is_headed && row.cells.contains(|cell| cell != '1') => self.list = List::default(),
            _ if self.list.len() > 0 => self.reopen(List::default())?,
            _ => {}
        }

        self.busy_line = if row.is_filler { self.busy_line } else { self.line };
        let is_over = (is_headed || self.list.len() == 0)
            && !self.grid.push(Row { line: self.line, ..row })?;
        self.close_if(is_over)
    }

    /// Takes bare numbers, which may be a row, a pair or columns.
    fn numbers(&mut self, text: &str, list: List) -> Result<()> {
        // Within a grid, they are a row with a label or a slip.
        let is_padded = self.grid.filled > 1 && self.grid.uses_blanks() && text.len() > 3;
        if (is_padded || self.grid.lacks_rows())
            && let Some(row) = Row::of(text)
        {
            return self.row(text, row);
        } else if regex!(r#"[,;][\s"']*[,;]"#).is_match(trim(text)) {
            refuse!(self.line, "a cell is empty: for no piece write a dot, as in `4x4: 2 . 1 3`");
        }
        // Under a heading, a row that is one wider starts with an index.
        let (mut numbers, count) = (list.numbers, list.width);
        let is_indexed = |width| count == width + 1 && numbers[1..].contains(&numbers[0]);
        if let Some(width) =
            self.list.heads.filter(|&it| self.list.style == Squares || is_indexed(it))
        {
            self.list = List::default();
            self.table = Some((width, 0));
        }
        // A number alone is a size or a total, and ends the table.
        self.table.take_if(|_| count == 1);
        let (width, first_axis) = self.table.unwrap_or((count, 0));
        numbers.drain(..usize::from(count == width + 1));

        let are_pairs = match self.format.filter(|_| self.target.is_none()) {
            Some(format) => format == Format::Coordinates && numbers.len().is_multiple_of(2),
            None => numbers.len() == 2 && !self.list.is_wrapped(),
        };
        if are_pairs {
            numbers.chunks_mut(2).for_each(|pair| pair.rotate_left(first_axis));
        } else if self.list.style < Squares && self.list.len() > 0 && !self.is_full() {
            refuse!(self.line, "{} {NOT_A_PAIR}", excerpt(text));
        }
        self.add(List::new(if are_pairs { self.pair } else { Columns }, self.line, numbers))
    }

    /// Adds to the open list, if that is wrapped or has one piece to a line. Otherwise ends it.
    fn add(&mut self, more: List) -> Result<()> {
        let open = &self.list;
        let is_single = more.len() == 1 && open.len() == open.lines.len();
        let goes_on = match more.style {
            Columns => (open.is_wrapped() || open.width == 1) && more.width <= open.width,
            Squares => {
                is_single
                    && open.style == Squares
                    && !(more.has_title() && !open.has_title() && self.is_full())
            }
            style => is_single && open.style < Squares && (open.style > Bare || style == Bare),
        };
        self.busy_line = self.line;
        if !goes_on || self.grid.filled > 0 {
            return self.reopen(more);
        }
        self.list.append(more);
        // A longer list has a square twice or one off the board, and is ended so as to refuse it.
        let side = self.size().unwrap_or(self.list.largest).saturating_add(1);
        let most = if self.list.style == Columns { self.size() } else { side.checked_pow(2) };
        self.close_if(self.list.len() > most.unwrap_or(usize::MAX).min(Board::MAX_SIZE) + 1)
    }

    /// Whether the open list has a piece for each row of a board that can have a solution.
    fn is_full(&self) -> bool {
        let count = self.list.len();
        self.size().map_or(count >= 4 && !self.list.is_short(), |size| count >= size)
            || count == 1 && self.list.has_title()
    }

    /// A gap ends a board that is whole, unless that may be a heading or one axis of a board.
    fn gap(&mut self) -> Result<()> {
        let may_lead = || self.list.heads.is_some() || axis(&self.label).is_some();
        self.close_if(self.is_full() && !may_lead() || self.grid.is_complete())
    }

    /// Notes a remark, or refuses it if it could hold a piece.
    pub(super) fn pass_over(&mut self, remark: &str) -> Result<()> {
        // Within a list of one piece to a line, it may be a slip that would lose a piece.
        let is_within = self.list.numbers.len() > 1 && self.list.width < 3 && !self.is_full();
        if !is_prose(remark, self.size())
            || is_within
            || regex!("(?i)^letting ").is_match(trim(remark))
        {
            return self.gap().and(Err(not_a_board(self.line, remark)));
        }
        self.close_if(!self.list.is_wrapped() && self.list.numbers.len() != 1)?;
        if suggests_blocks(remark) && !remark.to_lowercase().contains("queen") {
            self.label = remark.to_lowercase();
        }
        self.note(self.line, remark);
        Ok(())
    }

    fn note(&mut self, line: usize, passed_over: &str) {
        self.notes.truncate(MOST_NOTES);
        self.notes.push(format!("line {line}: passed over {}", excerpt(passed_over)));
    }

    /// Names what follows. A label may end the open board, or make it the first of two axes.
    pub(super) fn label(&mut self, label: &str) -> Result<()> {
        let labels = [label, &*self.label];
        let [key, last] = labels.map(|it| number(it.rsplit(' ').next()?));
        let step = key.zip(last).map(|(key, last)| key.abs_diff(last));
        let is_first = matches!(self.list.style, Bare | Columns)
            && self.list.len() > 0
            && self.other_axis.is_none();
        // `x` and `y` may also name two boards.
        let is_clear = !"xyXY".contains(label) || self.list.numbers.is_sorted();
        if suggests_blocks(label) {
            return Err(labels::unknown(self.line, &label.to_lowercase()));
        } else if step > Some(1) && self.grid.lacks_rows() {
            refuse!(self.line, "`{label}` is out of order: put the rows in order");
        } else if matches!(labels.map(axis), [Some(a), Some(b)] if a != b) && is_first && is_clear {
            self.other_axis = Some(take(&mut self.list));
        } else if self.list.style == Columns
            || self.list.width > 2
            || step != Some(1) && self.grid.is_complete()
        {
            self.reopen(List::default())?;
        }
        if self.list.len() == 0 || suggests_pieces(&self.label) {
            self.label = label.into();
        }
        Ok(())
    }

    /// Starts another list. A number that stood alone before it is a size.
    pub(super) fn reopen(&mut self, list: List) -> Result<()> {
        if let (&[size @ (2..)], "") = (&self.list.numbers[..], &*self.label) {
            let line = take(&mut self.list).lines[0];
            self.set(line, SIZE, &size.to_string())?;
        }
        self.close()?;
        self.list = list;
        Ok(())
    }

    pub(super) fn close_if(&mut self, is_over: bool) -> Result<()> {
        if is_over { self.close() } else { Ok(()) }
    }

    /// Ends the open board, and decides what it is.
    pub(super) fn close(&mut self) -> Result<()> {
        let grid = take(&mut self.grid);
        let mut list = take(&mut self.list);
        if let Some(row) = grid.lone_ones() {
            list = List::new(Columns, row.line, vec![1; row.cells.len()]);
        } else if let Some(entry) = grid.finish(&mut self.notes)? {
            self.emit(Format::Grid, entry)?;
        }
        if let Some(other) = self.other_axis.take_if(|_| list.len() > 0 || self.has_ended) {
            list = other.zip(&list, axis(&self.label).unwrap_or(1))?;
        }
        if let Some((line, title)) = list.take_title(self.size()) {
            self.note(line, &title);
        }
        let Some(&line) = list.lines.first() else { return Ok(()) };
        if let Some(setting) = self.target {
            if setting >= self.instance.lists.len() || list.style >= Squares {
                refuse!(line, "this {NOT_A_PAIR}");
            }
            self.instance.lists[setting].append(list);
            self.label.clear();
            return Ok(());
        }
        let (size, base) = (self.size(), self.base);
        // Where they can be, bare pairs are a 2×2 matrix or lists of two columns.
        let is_narrow = list.style == Bare && size.unwrap_or(2) == 2 && self.format.is_none();
        let is_axis = list.len() == 1 && axis(&self.label).is_some();
        // A number alone after the last board is a total, and one with a label is some figure.
        let is_total = self.has_ended && self.last.is_some_and(|(_, size)| size > 1);
        let is_figure = |number| if self.label.is_empty() { is_total } else { number > 1 };
        let (format, entry) = match (list.style, &list.numbers[..]) {
            (_, &[figure]) if is_figure(figure) => {
                self.note(line, &figure.to_string());
                return Ok(());
            }
            (_, []) => (Format::Columns, Entry::new(line, size.unwrap_or(0), [])),
            (_, [0]) if base.is_none() => (Format::Grid, Entry::new(line, 1, [])),
            (_, bits @ [..2, ..2, ..2, ..2]) if is_narrow => {
                let ones = (0..4).filter(|&at| bits[at] == 1).map(|at| Square::new(at / 2, at % 2));
                (Format::Grid, Entry::new(line, 2, ones))
            }
            _ if is_narrow && list.largest <= 2 && (list.zeros == 0 || is_axis) => {
                let mut each = list.pairs().map(|it| List::new(Columns, it.0, it.1.into()));
                return each.try_for_each(|list| self.reopen(list)).and_then(|()| self.close());
            }
            (Columns, _) => (Format::Columns, list.columns(&mut self.first_column)),
            (Squares, _) => (Format::Squares, list.places(size, base)),
            _ => (Format::Coordinates, list.places(size, base)),
        };
        self.emit(format, entry?)
    }

    /// Passes on a board that is not an instance. Unless it is full, its label must suit pieces.
    pub(super) fn emit(&mut self, format: Format, entry: Entry) -> Result<()> {
        let size = entry.board.size();
        let line = entry.line;
        let label = take(&mut self.label);
        let pieces = entry.board.pieces().len();
        // A capital shows a caption, such as `Alice:`.
        let is_caption = label.starts_with(char::is_uppercase);
        let is_clear =
            pieces == size || entry.piece.is_some() || entry.board.has_blocks() || is_caption;
        if self.target.is_some() {
            refuse!(line, "this {NOT_A_PAIR}");
        } else if !is_clear && !suggests_pieces(&label) {
            return Err(labels::unknown(line, &label));
        } else if let Some(forced) = self.format.filter(|&it| it != format && pieces > 0) {
            refuse!(line, "this board is in {format}, but --input-format is {forced}");
        }
        self.instance.is_heading = true;
        self.last = Some((format, size));
        self.busy_line = self.busy_line.max(line);
        self.instance.stray = (pieces != size).then_some(line).or(self.instance.stray);
        self.queue(entry, 0)
    }
}
