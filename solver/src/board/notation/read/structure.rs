//! Takes a statement apart at its labels, brackets and row separators, down to strips.

use super::gather::Gatherer;
use super::instance::{SIZE, setting, size_label};
use super::labels::{self, could_hold_piece, is_prose, not_a_board};
use super::lists::{List, Style};
use super::strip::{self, Strip};
use super::text::{CLOSERS, OPENERS, QUOTES, Text, number, trim, unbracketed, words};
use super::{Entry, Format, Piece, Result};

const MOST_IDLE_LINES: usize = 10_000_000;

impl Gatherer {
    /// Takes a statement and its line, or else the end of the input.
    pub(super) fn statement(&mut self, statement: Option<(usize, String)>) -> Result<()> {
        self.has_ended = statement.is_none();
        let Some((line, ref text)) = statement else { return self.close_instance() };
        if line > self.busy_line + MOST_IDLE_LINES {
            refuse!(line, "{MOST_IDLE_LINES} lines in a row, the limit, hold no board");
        }
        let text = Text { line, text };
        if self.read(text, false)? { Ok(()) } else { self.pass_over(text) }
    }

    fn strip(&self, text: &str, in_list: bool) -> Option<Strip> {
        Strip::of(text, in_list, self.format.or(self.other_axis.as_ref().map(|_| Format::Columns)))
    }

    /// False if `text` is no part of a board.
    fn read(&mut self, text: Text, in_list: bool) -> Result<bool> {
        let bare = text.trimmed();
        // A size may follow a label, as in `queens: 8x8: b4`.
        let mut fields = bare.text.split(':').take(2);
        if let Some(size) = fields.find(|field| size_label(field).is_some()) {
            let end = bare.text.find(size).unwrap_or(0) + size.len() + 1;
            self.sized(Text { text: size, ..bare }, bare.cut_at(end.min(bare.text.len())).1)
        } else if self.has_list(bare.text) {
            self.list(bare).map(|()| self.busy_line >= bare.line || !bare.text.contains(':'))
        } else if let Some(strip) = self.strip(text.text, in_list) {
            self.take(Text { line: bare.line, ..text }, strip).and(Ok(true))
        } else {
            labels::split(bare).map_or(Ok(false), |it| self.labelled(bare.line, &it.0, it.1))
        }
    }

    /// Takes a board that states its size, as in `8x8: b4 d5`. Alone, that may head other boards.
    fn sized(&mut self, size: Text, board @ Text { line, text }: Text) -> Result<bool> {
        if is_prose(text, None) && !self.has_list(trim(text)) && self.strip(text, true).is_none() {
            return Ok(false);
        }
        self.close_instance().and_then(|()| self.set(SIZE, size))?;
        match strip::numbers(text, true).map(|it| List::new(Style::Columns, line, it)) {
            Some(list) if list.len() == 0 => return Ok(true),
            Some(list) => self.emit(Format::Columns, list.columns(&mut { self.base })?)?,
            None if self.has_list(trim(text)) => self.list(board.trimmed())?,
            None => self.take(board, self.strip(text, true).ok_or_else(|| not_a_board(board))?)?,
        }
        self.close_instance().and(Ok(true))
    }

    /// Takes `label: value`, which has no list. False if that is only a remark.
    fn labelled(&mut self, line: usize, label: &str, value: Text) -> Result<bool> {
        let (value, of_piece) = (value.trimmed(), labels::starts_like(label, "queen rook piece"));
        let [of_rooks, of_kind] = ["rooks", "piece"].map(|it| it.eq_ignore_ascii_case(label));
        let is_rook = of_rooks || of_kind && value.text.starts_with("rook");
        self.piece = is_rook.then_some(Piece::Rook).or(self.piece.filter(|_| !of_kind));
        let is_board = |strip: &Strip| match strip {
            // MATLAB puts a value on a line of its own, where it may start a column vector.
            Strip::Numbers(it) => it.len() > 2 - usize::from(of_piece) || value.line > line,
            strip => strip.is_telling() || of_piece && matches!(strip, Strip::Places(..)),
        };
        match (setting(label), self.strip(value.text, false).filter(is_board)) {
            (Some(SIZE), _) if is_prose(value.text, None) => return Ok(false),
            (Some(setting), _) => self.set(setting, value)?,
            (_, Some(strip)) => self.label(line, label).and_then(|()| self.take(value, strip))?,
            (None, None) => return Ok(false),
        }
        Ok(true)
    }

    /// Whether `text` is an object, or any of its innermost brackets hold a part of a board.
    fn has_list(&self, text: &str) -> bool {
        let is_list = |part: &str| {
            let (lead, group) = part.split_at(part.rfind(OPENERS).unwrap_or(0));
            let inside = unbracketed(group);
            let is_value = trim(lead).is_empty() || trim(lead).ends_with([':', '=']);
            match self.strip(inside, !group.starts_with('(')) {
                _ if !group.starts_with(OPENERS) => false,
                Some(Strip::Gap) => (is_value || lead.contains(OPENERS)) && group.starts_with('['),
                Some(_) if is_value || lead.contains(OPENERS) || lead.ends_with(" be ") => true,
                Some(strip) => strip.is_telling(),
                None => labels::starts_like(inside, "fen") || self.rows(inside).is_some(),
            }
        };
        let is_object = text.starts_with('{') && text.contains(':');
        let has_bracket = OPENERS.iter().any(|&opener| text.contains(opener));
        is_object || has_bracket && text.split_inclusive(CLOSERS).any(is_list)
    }

    /// Reads what lies between each bracket and the next.
    fn list(&mut self, mut text: Text) -> Result<()> {
        // An object's last members may give the size, which is needed first.
        let object = text.text.strip_suffix('}').filter(|object| object.starts_with('{'));
        if let Some((object, at)) = object.and_then(|it| Some((it, it.rfind(CLOSERS)?))) {
            let (lists, rest) = Text { text: object, ..text }.cut_at(at + 1);
            self.members(rest).map(|()| text = lists)?;
        }
        // Several brackets are a whole, except for facts, of which more lines may follow.
        let are_facts = text.text.split_once(')').is_some_and(|(_, after)| after.starts_with('.'));
        let (is_whole, mut before) = (text.text.matches(OPENERS).count() > 1 && !are_facts, ' ');
        self.table = self.table.filter(|_| !text.text.contains('['));
        self.close_if(is_whole)?;
        for part in text.parts(|c| OPENERS.contains(&c) || CLOSERS.contains(&c)) {
            let after = part.text.chars().next_back().unwrap_or(' ');
            let inside = Text { text: unbracketed(part.text), ..part };
            if OPENERS.contains(&after) {
                let (members, lead) = inside.cut_at(inside.text.rfind([',', ';']).unwrap_or(0));
                self.members(members).and_then(|()| self.lead(lead, after))?;
            } else if OPENERS.contains(&before) {
                self.innermost(inside, before)?;
            } else {
                // A wrapper such as `array(...)` may be around a single row.
                let ends_list = after == ']' || CLOSERS.contains(&after) && !self.grid.lacks_rows();
                self.close_if(ends_list).and_then(|()| self.members(inside))?;
            }
            before = after;
        }
        (self.target, self.pair) = (None, Style::Bare);
        // What an object sets holds for it alone.
        let is_sized = object.and(self.instance.lines[SIZE]) >= Some(text.line);
        self.instance.is_heading |= is_sized;
        if is_sized { self.close_instance() } else { self.close_if(is_whole) }
    }

    /// Takes what stands before a bracket: a label, and the name of a type or a term.
    fn lead(&mut self, lead: Text, opener: char) -> Result<()> {
        let unnamed = lead.text.trim_end_matches(|c: char| c.is_alphanumeric() || "._".contains(c));
        let name = &lead.text[unnamed.len()..];
        let is_type = name.contains(char::is_uppercase) && name.contains(char::is_lowercase);
        self.pair = match opener {
            '(' if name.is_empty() => Style::Tuple,
            '(' if is_type || labels::starts_like(name, "np. array tensor") => Style::Named,
            '(' => Style::Term,
            _ => Style::Bare,
        };
        let is_label = self.pair == Style::Term || labels::suggests_blocks(name);
        let lead = Text { text: if is_label { lead.text } else { unnamed }, ..lead };
        let (line, bare) = (lead.trimmed().line, trim(lead.text).to_ascii_lowercase());
        let label = (!bare.is_empty()).then(|| labels::split(lead)).flatten().map(|it| it.0);
        match (label.as_deref().and_then(setting), label.as_deref().unwrap_or(&bare)) {
            (Some(setting), _) => self.aim_at(setting, line),
            (_, "") => Ok(()),
            (_, label) => self.aside(lead).and_then(|()| self.label(line, label)),
        }
    }

    fn innermost(&mut self, inside @ Text { line, text }: Text, opener: char) -> Result<()> {
        if text.trim().is_empty() && opener == '[' && self.target.is_none() {
            self.close().map(|()| self.busy_line = line)?;
            self.emit(Format::Columns, Entry::new(line, self.size().unwrap_or(0), [].into_iter())?)
        } else if let Some(ends) = self.rows(text) {
            self.close().map(|()| self.pair = Style::Bare)?;
            let mut rows = inside.parts(|c| ends.contains(&c));
            rows.try_for_each(|row| self.member(row.trimmed(), true)).and_then(|()| self.close())
        } else if let Some(strip) = self.strip(text, opener != '(') {
            self.take(Text { line: inside.trimmed().line, text }, strip)
        } else {
            self.members(inside)
        }
    }

    /// The characters that cut what is within brackets into rows, if it has several.
    fn rows(&self, text: &str) -> Option<&'static [char]> {
        let is_row = |first: &str| match self.strip(first, false) {
            Some(Strip::Row(_)) if number(first).is_some() => first.len() == words(text).count(),
            Some(Strip::Row(row)) => row.cells.len() > 1,
            Some(Strip::Places(style, list)) => style == Style::Square && list.len() > 2,
            Some(Strip::Gap) => first.ends_with(':') && first.contains(' '),
            strip => strip.is_some_and(|strip| strip.is_telling()),
        };
        // A long list is wrapped too, but then its numbers are larger than its lines are long.
        let is_whole = |it: Vec<u32>| (2..=it.len() as u32).contains(it.iter().max().unwrap_or(&0));
        let is_list = |it| strip::numbers(it, false).is_some_and(is_whole) && !it.ends_with(',');
        let is_plain = !text.contains(|c| QUOTES.contains(&c) || matches!(c, ';' | '|' | '\n'));
        let kinds = [&QUOTES[..], &[';', '|'], &[','], &['\n']].into_iter();
        kinds.filter(|&ends| !is_plain || ends == [',']).find(|&ends| {
            let mut rows = text.split(ends).map(trim).filter(|row| !row.is_empty());
            let first = rows.next().filter(|first| first.len() > 1 && rows.next().is_some());
            first.is_some_and(is_row) && (ends != ['\n'] || text.trim().lines().all(is_list))
        })
    }

    fn members(&mut self, text: Text) -> Result<()> {
        let mut in_string = false;
        let ends = |c| {
            in_string ^= c == '"';
            matches!(c, ',' | ';') && !in_string
        };
        text.parts(ends).try_for_each(|member| self.member(member, false))
    }

    fn member(&mut self, text: Text, is_row: bool) -> Result<()> {
        let may_hold = || is_row || labels::split(text).is_some();
        let is_taken = trim(text.text).is_empty() || may_hold() && self.read(text, true)?;
        if is_taken { Ok(()) } else { self.aside(text) }
    }

    /// Passes over words among brackets, unless they could hold a piece.
    fn aside(&self, aside @ Text { line, text }: Text) -> Result<()> {
        let (key, value) = text.split_once([':', '=']).unwrap_or_default();
        let is_indexed = trim(key).is_empty() || labels::index(key).is_some();
        let is_bare = !text.contains([':', '=']) && text.contains(char::is_numeric);
        if is_bare && !text.contains("..") && !is_prose(text, self.size()) {
            refuse!(line, "a number stands outside the inner brackets: is a bracket missing?");
        }
        let is_piece = is_indexed && !trim(value).is_empty() || could_hold_piece(text, self.size());
        if is_piece { Err(not_a_board(aside)) } else { Ok(()) }
    }
}
