//! Gathers statements into boards.

use std::collections::VecDeque;

use super::brackets::{self, Group, OPENERS};
use super::grid::{self, Grid};
use super::instance::{Instance, Setting, too_few_diagonals};
use super::lists::{self, Pair, not_a_board};
use super::row::{self, Cell};
use super::shape::{self, After, Shape};
use super::words::{QUOTES, excerpt, number, trim};
use super::{Entry, Result, error, fen};
use crate::board::Piece;

/// A board of which more may follow.
#[derive(Default)]
enum Open {
    #[default]
    Nothing,
    Grid(Grid),
    /// One column to a line, from this line.
    Columns(usize, Vec<u32>),
    Squares(Vec<Pair>),
    Coordinates(Vec<Pair>),
    /// Two numbers to a line: coordinates, or else boards two wide.
    Pairs(Vec<Pair>),
}

#[derive(Default)]
pub(super) struct Parser {
    pub(super) given_size: Option<usize>,
    pub(super) diagonals: Option<usize>,
    pub(super) ready: VecDeque<Entry>,
    pub(super) notes: Vec<String>,
    open: Open,
    instance: Instance,
    /// A line such as `1 2 3 4`: labels if a grid follows, and a board if not.
    held: Option<(usize, String)>,
    /// The width of a grid that has just ended, which may have such labels below it.
    last_grid: Option<usize>,
    first_column: Option<u32>,
    column_first: bool,
    piece: Option<Piece>,
}

impl Parser {
    pub(super) fn statement(&mut self, line: usize, text: &str) -> Result<()> {
        if let Some((held_line, held)) = self.held.take() {
            let is_named = held.contains(char::is_alphabetic);
            match Shape::of(line, text, After::Other) {
                Some(Shape::Row(cells)) if !grid::is_filler(&cells) => {}
                Some(Shape::Numbers(_)) if is_named => {}
                Some(Shape::Gap | Shape::Row(_)) => self.held = Some((held_line, held)),
                _ => self.text(held_line, &held)?,
            }
        }
        let Some(count) = shape::column_labels(text) else { return self.text(line, text) };
        self.close()?;
        if self.last_grid != Some(count) {
            self.held = Some((line, text.to_owned()));
        }
        Ok(())
    }

    pub(super) fn end(&mut self) -> Result<()> {
        if let Some((line, text)) = self.held.take() {
            self.text(line, &text)?;
        }
        self.close()?;
        self.close_instance()
    }

    fn text(&mut self, line: usize, text: &str) -> Result<()> {
        if let Some(shape) = Shape::of(line, text, self.after()) {
            return self.shape(line, text, shape);
        }
        let bare = trim(text);
        if bare.starts_with('<') {
            let description =
                bare.strip_prefix("<desc>").and_then(|rest| rest.strip_suffix("</desc>"));
            return description.map_or(Ok(()), |board| self.text(line, board));
        }
        let is_pair = || lists::named_pair(bare.trim_matches(['{', '}'])).is_some();
        if let Some(members) = brackets::members(line, bare).filter(|_| !is_pair()) {
            return self.object(members);
        }
        let understood = match shape::split_label(text) {
            Some((label, value)) => self.labelled(line, text, &label, value)?,
            None => self.is_list(line, bare) && self.list(line, bare).map(|()| true)?,
        };
        if understood { Ok(()) } else { self.pass_over(line, text) }
    }

    fn pass_over(&mut self, line: usize, text: &str) -> Result<()> {
        if !shape::is_prose(text) || shape::is_letting(text) {
            return Err(not_a_board(line, text));
        }
        self.notes.push(format!("line {line}: passed over {}", excerpt(text)));
        // Within a list, such a line may be a slip that would lose a piece.
        match &self.open {
            Open::Nothing => Ok(()),
            Open::Grid(_) => self.close(),
            Open::Columns(_, numbers) if numbers.len() == 1 => Ok(()),
            _ if self.is_full_list() => self.close(),
            _ => Err(not_a_board(line, text)),
        }
    }

    /// Takes `label: value` or `label = value`. False if that is only a remark.
    fn labelled(&mut self, line: usize, text: &str, label: &str, value: &str) -> Result<bool> {
        let line = line + brackets::newlines(text) - brackets::newlines(value.trim_start());
        let (name, value) = (label.strip_prefix("letting ").unwrap_or(label), trim(value));
        let is_letting = shape::is_letting(label);
        if let Some(size) = shape::size_label(name) {
            return self.sized(line, size, value).map(|()| true);
        }
        match Setting::named(name) {
            Some(Setting::Size) if !is_letting && shape::is_prose(value) => return Ok(false),
            Some(setting) => return self.set(setting, line, value).map(|()| true),
            None => {}
        }
        if name == "piece" || name == "rooks" {
            self.piece = (name == "rooks" || value.starts_with("rook")).then_some(Piece::Rook);
        }
        let value = brackets::without_index_range(value);
        let shape = Shape::of(line, value, self.after());
        let is_board = match &shape {
            Some(Shape::Numbers(numbers)) => numbers.len() > 2,
            Some(Shape::Row(cells)) => cells.len() > 1 && !grid::is_filler(cells),
            Some(Shape::Gap | Shape::PairNames { .. }) => false,
            Some(_) => true,
            None => self.is_list(line, value) || starts_with_size(value),
        };
        if !is_board {
            return Ok(false);
        }
        let is_nested = value.matches(OPENERS).nth(1).is_some();
        if ["block", "forbid", "diag"].iter().any(|word| name.contains(word))
            || is_letting && is_nested
        {
            let known = "init (pieces, from 0), blocks (from 1) or diags";
            return Err(error(line, format!("`{name}` is not a setting: use {known}")));
        }
        self.text(line, value).map(|()| true)
    }

    fn set(&mut self, setting: Setting, line: usize, value: &str) -> Result<()> {
        self.close()?;
        if self.instance.has(setting) {
            self.close_instance()?;
        }
        self.instance.set(setting, line, value)
    }

    /// Takes a board that states its own size, as in `8x8: b4 d5`.
    fn sized(&mut self, line: usize, size: usize, value: &str) -> Result<()> {
        self.close()?;
        self.close_instance()?;
        self.instance.set(Setting::Size, line, &size.to_string())?;
        match lists::column_numbers(value, true) {
            // Alone, it may be the heading of a board, and otherwise it is an empty one.
            _ if value.is_empty() => return Ok(()),
            Some(numbers) => self.emit(lists::columns(line, &numbers, &mut None)?)?,
            None => match lists::square_names(line, value) {
                Some(pairs) => self.emit(lists::squares(&pairs, Some(size))?)?,
                None => self.text(line, value).and_then(|()| self.close())?,
            },
        }
        self.close_instance()
    }

    /// Takes the members of a JSON object. Those that are not boards or settings are ignored.
    fn object(&mut self, mut members: Vec<(usize, &str)>) -> Result<()> {
        self.close()?;
        self.close_instance()?;
        members.sort_by_key(|(_, member)| member.contains(OPENERS));
        for (line, member) in members {
            let (label, value) =
                shape::split_label(member).ok_or_else(|| not_a_board(line, member))?;
            if !self.labelled(line, member, &label, value)? && value.contains(OPENERS) {
                return Err(not_a_board(line, member));
            }
            self.close()?;
        }
        self.instance.is_heading = true;
        self.close_instance()
    }

    /// Whether `text` has brackets, and the first hold a part of a board.
    fn is_list(&self, line: usize, text: &str) -> bool {
        let first = brackets::groups(line, text).next();
        let is_part = |group: &Group| match Shape::of(line, group.text, After::Other) {
            Some(Shape::Numbers(numbers)) => numbers.len() > 1 || text.starts_with(OPENERS),
            Some(Shape::Gap) => text.starts_with('['),
            shape => shape.is_some(),
        };
        match first {
            Some(Ok(group)) => is_part(&group),
            Some(Err(_)) => text.starts_with('['),
            None => false,
        }
    }

    /// Takes each innermost group as if it were a line.
    fn list(&mut self, line: usize, text: &str) -> Result<()> {
        let is_whole = text.matches(OPENERS).nth(1).is_some();
        if is_whole {
            self.close()?;
        }
        for group in brackets::groups(line, text) {
            let group = group?;
            self.group(&group, is_whole)?;
            if group.is_last {
                self.close()?;
            }
        }
        if is_whole { self.close() } else { Ok(()) }
    }

    fn group(&mut self, group: &Group, has_others: bool) -> Result<()> {
        let &Group { line, text, .. } = group;
        if let Some(rows) = quoted_rows(line, text) {
            rows.into_iter().try_for_each(|(line, cells)| self.row(line, cells))?;
            return if has_others && self.is_incomplete_grid() { Ok(()) } else { self.close() };
        }
        match Shape::of(line, trim_list(text), self.after()) {
            Some(Shape::Gap) if !has_others => {
                self.close()?;
                self.emit(lists::board_of(line, self.size().unwrap_or(0), [])?)
            }
            Some(Shape::Numbers(numbers)) if numbers.len() == 2 && group.in_parentheses => {
                self.shape(line, text, Shape::Coordinate([0, 1].map(|at| numbers[at] as usize)))
            }
            Some(Shape::Gap) | None => Err(not_a_board(line, &format!("[{text}]"))),
            Some(shape) => self.shape(line, text, shape),
        }
    }

    fn shape(&mut self, line: usize, text: &str, shape: Shape) -> Result<()> {
        let pair = |values: [usize; 2], reversed| Pair {
            line,
            values: if reversed { [values[1], values[0]] } else { values },
        };
        let size = self.size();
        match (shape, &mut self.open) {
            (Shape::Gap, _) => self.gap(),
            // Alone, it is more often an empty comment than a board.
            (Shape::Row(cells), _) if cells == [Cell::Blocked] && size != Some(1) => self.gap(),
            (Shape::Row(cells), _) => self.row(line, cells),
            (Shape::PairNames { column_first }, _) => {
                self.column_first = column_first;
                self.reopen(Open::Coordinates(Vec::new()))
            }
            (Shape::Coordinate(values), Open::Coordinates(pairs)) => {
                pairs.push(pair(values, false));
                Ok(())
            }
            (Shape::Coordinate(values), _) => {
                self.reopen(Open::Coordinates(vec![pair(values, false)]))
            }
            (Shape::Squares(one), Open::Squares(pairs)) if one.len() == 1 => {
                pairs.extend(one);
                Ok(())
            }
            (Shape::Squares(one), _) if one.len() == 1 => self.reopen(Open::Squares(one)),
            (Shape::Squares(pairs), _) => {
                self.reopen(Open::Squares(pairs)).and_then(|()| self.close())
            }
            (Shape::Fen, _) => self.close().and_then(|()| self.emit(fen::parse(line, text)?)),
            (Shape::Numbers(numbers), _) => self.numbers(line, text, numbers),
        }
    }

    fn numbers(&mut self, line: usize, text: &str, numbers: Vec<u32>) -> Result<()> {
        lists::check_no_empty_cell(line, text)?;
        let pair = |a: u32, b: u32| Pair { line, values: [a as usize, b as usize] };
        match (&numbers[..], &mut self.open) {
            (&[column], Open::Columns(_, columns)) => columns.push(column),
            (&[a, b], Open::Coordinates(pairs)) if self.column_first => pairs.push(pair(b, a)),
            (&[a, b], Open::Coordinates(pairs) | Open::Pairs(pairs)) => pairs.push(pair(a, b)),
            (_, Open::Coordinates(_) | Open::Pairs(_)) => {
                let cause =
                    "is not a pair, as those before it are: give each piece a row and a column";
                return Err(error(line, format!("{} {cause}", excerpt(text))));
            }
            ([_], _) => self.reopen(Open::Columns(line, numbers))?,
            (&[a, b], _) => self.reopen(Open::Pairs(vec![pair(a, b)]))?,
            _ => {
                self.reopen(Open::Nothing)?;
                self.columns(line, &numbers)?;
            }
        }
        Ok(())
    }

    fn columns(&mut self, line: usize, numbers: &[u32]) -> Result<()> {
        let entry = lists::columns(line, numbers, &mut self.first_column)?;
        self.emit(entry)
    }

    fn row(&mut self, line: usize, cells: Vec<Cell>) -> Result<()> {
        let is_filler = grid::is_filler(&cells);
        if is_filler {
            self.gap()?;
        }
        match &mut self.open {
            Open::Grid(grid) => grid.push(line, cells),
            Open::Columns(..) | Open::Squares(_) | Open::Coordinates(_) | Open::Pairs(_)
                if is_filler => {}
            _ => {
                let mut grid = Grid::default();
                grid.push(line, cells);
                self.reopen(Open::Grid(grid))?;
            }
        }
        Ok(())
    }

    /// A gap ends a board that is whole, and is ignored within one that is not.
    fn gap(&mut self) -> Result<()> {
        let is_whole = matches!(&self.open, Open::Grid(grid) if grid.is_complete());
        if is_whole || self.is_full_list() { self.close() } else { Ok(()) }
    }

    fn is_incomplete_grid(&self) -> bool {
        matches!(&self.open, Open::Grid(grid) if !grid.is_complete())
    }

    /// Whether the open list has a piece for each row of a board that can have a solution.
    fn is_full_list(&self) -> bool {
        let (count, largest) = match &self.open {
            Open::Columns(_, numbers) => {
                (numbers.len(), numbers.iter().max().map_or(0, |&n| n as usize))
            }
            Open::Squares(pairs) | Open::Coordinates(pairs) | Open::Pairs(pairs) => {
                (pairs.len(), lists::largest(pairs))
            }
            Open::Nothing | Open::Grid(_) => return false,
        };
        self.size().map_or(count >= 4 && largest <= count, |size| count == size)
    }

    fn after(&self) -> After {
        match &self.open {
            Open::Grid(grid) if grid.has_content() => After::Rows,
            Open::Columns(_, numbers) if numbers.len() > 1 => After::Numbers,
            _ => After::Other,
        }
    }

    fn size(&self) -> Option<usize> {
        self.instance.size.or(self.given_size)
    }

    /// Starts another board. A number that stood alone before it is its size.
    fn reopen(&mut self, open: Open) -> Result<()> {
        if let Open::Columns(line, numbers) = &self.open
            && let (line, &[size @ (2..)]) = (*line, &numbers[..])
        {
            self.open = Open::Nothing;
            self.set(Setting::Size, line, &size.to_string())?;
        }
        self.close()?;
        self.open = open;
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        match std::mem::take(&mut self.open) {
            Open::Grid(grid) => {
                let Some(entry) = grid.finish(&mut self.notes)? else { return Ok(()) };
                let size = entry.board.size();
                self.emit(entry).map(|()| self.last_grid = Some(size))
            }
            Open::Columns(line, numbers) if numbers == [0] => {
                self.emit(lists::board_of(line, 1, [])?)
            }
            Open::Columns(line, numbers) => self.columns(line, &numbers),
            Open::Squares(pairs) => self.emit(lists::squares(&pairs, self.size())?),
            Open::Pairs(pairs) if self.size().is_none_or(|size| size == 2) => self.two_wide(&pairs),
            Open::Coordinates(pairs) | Open::Pairs(pairs) if !pairs.is_empty() => {
                self.emit(lists::coordinates(&pairs, self.size())?)
            }
            _ => Ok(()),
        }
    }

    /// Takes bare pairs as a 2×2 matrix or as lists of two columns where they can be those.
    fn two_wide(&mut self, pairs: &[Pair]) -> Result<()> {
        let values = || pairs.iter().flat_map(|pair| pair.values);
        if pairs.len() == 2 && values().all(|value| value <= 1) {
            let mut grid = Grid::default();
            pairs.iter().for_each(|pair| {
                grid.push(pair.line, pair.values.map(|bit| Cell::Number(bit as u16)).into())
            });
            self.open = Open::Grid(grid);
            return self.close();
        }
        if values().all(|value| matches!(value, 1 | 2)) {
            return pairs
                .iter()
                .try_for_each(|pair| self.columns(pair.line, &pair.values.map(lists::to_column)));
        }
        self.emit(lists::coordinates(pairs, self.size())?)
    }

    fn close_instance(&mut self) -> Result<()> {
        let entry = std::mem::take(&mut self.instance).finish(self.given_size, self.diagonals)?;
        entry.map_or(Ok(()), |entry| self.queue(entry))
    }

    /// Passes on a board that is not an instance.
    fn emit(&mut self, entry: Entry) -> Result<()> {
        if let Some(wanted @ 1..) = self.diagonals {
            return Err(too_few_diagonals(entry.line, wanted, 0));
        }
        self.instance.is_heading = true;
        self.last_grid = None;
        self.queue(entry)
    }

    fn queue(&mut self, mut entry: Entry) -> Result<()> {
        let size = entry.board.size();
        if let Some(other) =
            [self.instance.size, self.given_size].into_iter().flatten().find(|&n| n != size)
        {
            let cause = format!("this board is {size} wide, but the size was given as {other}");
            return Err(error(entry.line, cause));
        }
        entry.piece = entry.piece.or(self.piece);
        self.ready.push_back(entry);
        Ok(())
    }
}

fn starts_with_size(text: &str) -> bool {
    text.split_once(':').is_some_and(|(label, _)| shape::size_label(label).is_some())
}

/// A list may end in a comma.
fn trim_list(text: &str) -> &str {
    text.trim().trim_end_matches(',')
}

/// The rows of a list such as `".Q..", "...Q"`, each with its line.
fn quoted_rows(mut line: usize, text: &str) -> Option<Vec<(usize, Vec<Cell>)>> {
    let mut rows = Vec::new();
    for (place, part) in text.split(QUOTES).enumerate() {
        if place % 2 == 1 {
            rows.push((
                line,
                row::parse(part).filter(|_| number(part).is_none_or(|_| part.len() > 2))?,
            ));
        } else if !trim(part).is_empty() {
            return None;
        }
        line += brackets::newlines(part);
    }
    rows.iter().any(|(_, cells)| cells.len() > 1).then_some(rows)
}
