//! Takes a statement apart at its labels, brackets and row separators, down to strips.

use super::*;

const MOST_IDLE_LINES: usize = 10_000_000;

impl Parser {
    /// Takes a statement and its line, or else the end of the input.
    pub(super) fn statement(&mut self, statement: Option<(usize, String)>) -> Result<()> {
        self.has_ended = statement.is_none();
        let Some((line, text)) = statement else { return self.close_instance() };
        if line > self.busy_line + MOST_IDLE_LINES {
            refuse!(line, "{MOST_IDLE_LINES} lines in a row, the limit, hold no board");
        }
        self.line = line + lines_before(&text, text.trim_start());
        self.read(&text, true)
    }

    /// Where a second axis or the row of a table is due, bits are numbers.
    fn strip(&self, text: &str) -> Option<Strip> {
        let is_due = self.other_axis.is_some() || self.table.is_some() && words(text).count() == 3;
        Strip::of(self.line, text, self.format.or(is_due.then_some(Format::Columns)))
    }

    pub(super) fn size(&self) -> Option<usize> {
        self.instance.size.or(self.given_size)
    }

    /// Reads a whole line, or else what stands between brackets and separators.
    fn read(&mut self, text: &str, is_line: bool) -> Result<()> {
        let (line, bare) = (self.line, trim(text));
        let skip = if is_line { Self::pass_over } else { Self::aside };
        // Outside brackets, this is more often a score, a fraction or a time than a pair.
        let is_figure = || regex!(r"^\d+[-/:]\d+$").is_match(bare);
        if let Some((size, board)) = split_size(bare).filter(|it| split_size(it.1).is_none()) {
            self.sized(size, board)
        } else if self.has_list(bare) {
            self.lists(bare)?;
            // An object with no board in it is a remark.
            if self.busy_line < line && bare.starts_with('{') { skip(self, bare) } else { Ok(()) }
        } else if let Some(strip) = self.strip(text).filter(|it| it.is_telling() || !is_figure()) {
            // A line such as `1 2 3 4` ends a grid, and labels its columns if it is as wide.
            if is_line
                && self.list.len() == 0
                && let Strip::List(List { heads: Some(width), .. }) = strip
            {
                self.close()?;
                if self.last == Some((Format::Grid, width)) {
                    return Ok(());
                }
            }
            self.take(text, strip)
        } else {
            labels::split(bare)
                .and_then(|(label, value)| self.labelled(&label, value))
                .unwrap_or_else(|| skip(self, text))
        }
    }

    /// Takes a board that states its size, as in `8x8: b4 d5`. Alone, that may head other boards.
    fn sized(&mut self, size: &str, board: &str) -> Result<()> {
        self.close_instance()?;
        self.set(self.line, SIZE, size)?;
        match strip::numbers(board).map(|it| List::new(Columns, self.line, it)) {
            _ if board.is_empty() => return Ok(()),
            Some(list) => self.emit(Format::Columns, list.columns(&mut { self.base })?)?,
            None => self.read(board, true)?,
        }
        self.instance.is_heading = true;
        self.close_instance()
    }

    /// Takes `label: value`, which has no brackets. `None` if that is only a remark.
    fn labelled(&mut self, label: &str, value: &str) -> Option<Result<()>> {
        let (name, bare) = (label.to_lowercase(), trim(value));
        if name == "piece" || name == "rooks" {
            self.piece = (name == "rooks" || bare.starts_with("rook")).then_some(Piece::Rook);
        }
        // MATLAB puts a value on a line of its own, where it may start a column vector.
        let lines = lines_before(value, value.trim_start());
        self.line += lines;
        if let Some(setting) = setting(label) {
            return (setting != SIZE || !is_prose(bare, None))
                .then(|| self.set(self.line, setting, bare));
        }
        let strip = self.strip(bare).filter(|strip| match strip {
            Strip::List(list) if list.style == Columns => {
                list.len() + usize::from(name.starts_with("queen")) > 2 || lines > 0
            }
            // A count, a score or a time can look like a row of bits.
            strip => {
                strip.is_telling()
                    && (name.ends_with(char::is_numeric)
                        || !regex!(r"^\d{1,9}(\+|[-.]\d+)?$").is_match(bare))
            }
        })?;
        Some(self.label(label).and_then(|()| self.take(bare, strip)))
    }

    /// Whether `text` is an object, or any of its innermost brackets hold a part of a board.
    fn has_list(&self, text: &str) -> bool {
        let is_value = |lead| regex!(r#"(?i)(^|[:=\[({]| be)[\s"]*$"#).is_match(lead);
        let is_part = |(lead, inside)| match self.strip(inside) {
            Some(strip) => strip.is_telling() || is_value(lead),
            None => self.separators(inside).is_some(),
        };
        regex!(r"(?is)^(\{.*:|\[fen )").is_match(text)
            || has_bracket(text)
                && text.split(CLOSERS).filter_map(|part| part.rsplit_once(OPENERS)).any(is_part)
    }

    /// Reads a statement that has brackets.
    fn lists(&mut self, text: &str) -> Result<()> {
        // Several brackets are a whole, except for facts, of which more lines may follow.
        let is_whole = text.matches(OPENERS).nth(1).is_some() && !text.contains(").");
        let line = self.line;
        self.table.take_if(|_| text.contains('['));
        self.close_if(is_whole)?;
        self.items(text, false)?;
        self.pair = Bare;
        // What an object sets holds for it alone.
        if text.starts_with('{') && self.instance.lines[SIZE] >= Some(line) {
            self.instance.is_heading = true;
            self.close_instance()?;
        }
        self.close_if(is_whole)
    }

    /// Reads the items of a list. In an object, those that may give the size come first.
    fn items(&mut self, text: &str, is_object: bool) -> Result<()> {
        let (mut depth, mut in_string) = (0, false);
        let ends = |c| {
            depth = nest(depth, c);
            in_string ^= c == '"';
            depth == 0 && (CLOSERS.contains(&c) || matches!(c, ',' | ';') && !in_string)
        };
        let mut items = Vec::from_iter(parts(self.line, text, ends));
        items.sort_by_key(|(_, item)| is_object && has_bracket(item));
        for (line, item) in items {
            self.line = line;
            match item.find(OPENERS) {
                Some(at) => self.group(item, at)?,
                None if item.contains([':', '=', '/']) => self.read(trim(item), false)?,
                None => self.aside(item)?,
            }
        }
        Ok(())
    }

    /// Reads an item that has its first bracket `at` this place, after a label or a name.
    fn group(&mut self, item: &str, at: usize) -> Result<()> {
        let lead = &item[..at];
        let opener = &item[at..=at];
        let unnamed = lead.trim_end_matches(|c: char| c.is_alphanumeric() || "._".contains(c));
        let name = &lead[unnamed.len()..];
        self.pair = match opener {
            "(" if name.is_empty() || regex!("[A-Z][a-z]|(?i)array|tensor").is_match(name) => Tuple,
            "(" => Term,
            _ => Bare,
        };
        // The name of a type says nothing, but that of a term is a label.
        let lead = trim(if self.pair == Term || suggests_blocks(name) { lead } else { unnamed });
        let text = item[at + 1..].trim_start();
        let (line, label) = (self.line, labels::split(lead).map(|(label, _)| label));
        self.line += lines_before(item, text);

        if let Some(setting) = label.as_deref().and_then(setting) {
            self.start(line, setting)?;
            self.target = Some(setting);
            self.inside(text, opener)?;
            return self.close().map(|()| self.target = None);
        } else if !lead.is_empty() {
            self.aside(lead)?;
            self.label(&label.unwrap_or(lead.to_lowercase()))?;
        }
        self.inside(text, opener)
    }

    /// Reads what follows an opening bracket, up to its closing one.
    fn inside(&mut self, text: &str, opener: &str) -> Result<()> {
        let text = text.strip_suffix(CLOSERS).unwrap_or(text);
        // Rows of cells are no axis, so the list that awaits one is a board by itself.
        if let Some(list) =
            self.other_axis.take_if(|_| opener == "[" && text.starts_with(['[', '"']))
        {
            self.reopen(list)?;
            self.close()?;
        }
        let is_flat = !has_bracket(text);
        if text.is_empty() && opener == "[" {
            self.reopen(List::new(Bare, self.line, vec![]))?;
        } else if is_flat && let Some(ends) = self.separators(text) {
            self.close()?;
            for (line, row) in parts(self.line, text, |c| ends.contains(c)) {
                self.line = line;
                self.read(trim(row), false)?;
            }
        } else if is_flat && let Some(strip) = self.strip(text) {
            return self.take(text, strip);
        } else {
            self.items(text, opener == "{")?;
        }
        self.close()
    }

    /// The characters that cut what is within brackets into rows, if it has several.
    fn separators(&self, text: &str) -> Option<&'static str> {
        let is_row = |first: &str, is_line: bool| match self.strip(first) {
            // A long list is wrapped too, but then its numbers are larger than its lines are long.
            Some(Strip::List(list)) => {
                list.len() > 1
                    && list.style >= Squares
                    && !(is_line && (list.is_short() || text.contains(",\n")))
            }
            Some(Strip::Row(_)) if number(first).is_some() => first.len() == words(text).count(),
            Some(Strip::Row(row)) => row.cells.len() > 1 && !is_line,
            strip => matches!(strip, Some(Strip::Fen)),
        };
        ["\"'`", ";|", ",", "\n"].into_iter().find(|&ends| {
            let mut rows = text.split(|c| ends.contains(c)).map(trim).filter(|row| !row.is_empty());
            let first = rows.next().filter(|it| it.len() > 2 || number(it).is_none());
            first.is_some_and(|first| rows.next().is_some() && is_row(first, ends == "\n"))
        })
    }

    /// Passes over words among brackets, unless they could hold a piece.
    fn aside(&mut self, text: &str) -> Result<()> {
        if regex!(r"^[^:=]*\d[^:=]*$").is_match(text) && !is_prose(text, self.size()) {
            refuse!(self.line, "a number stands outside the inner brackets: is a bracket missing?");
        }
        let is_indexed = regex!(r#"^([A-Za-z]?_?\d+["']?)?\s*[:=]\s*\S"#).is_match(trim(text));
        if is_indexed || labels::could_hold_piece(text, self.size()) {
            return Err(not_a_board(self.line, text));
        }
        Ok(())
    }
}

/// The parts of `text` that have words, each with its line, where `text` starts on `line`.
fn parts(
    mut line: usize,
    text: &str,
    ends: impl FnMut(char) -> bool,
) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive(ends).filter_map(move |part| {
        let start = part.trim_start();
        let first = line + lines_before(part, start);
        line += lines_before(part, "");
        words(part).next().and(Some((first, start)))
    })
}

/// How many lines of `text` end before `rest`, which is its tail.
fn lines_before(text: &str, rest: &str) -> usize {
    text[..text.len() - rest.len()].bytes().filter(|&byte| byte == b'\n').count()
}
