//! Takes statements apart: labels, settings, JSON objects and lists within lists.

mod gather;

use std::collections::VecDeque;

use gather::Open;

use super::brackets::{self, Group, OPENERS};
use super::instance::{Instance, Setting};
use super::lists::{self, not_a_board};
use super::row::{self, Cell};
use super::shape::{self, After, Shape};
use super::words::{QUOTES, excerpt, number, trim};
use super::{Entry, Result, error, grid};
use crate::board::Piece;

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
                Some(Shape::Row(cells)) if grid::is_all_ones(&cells) => {
                    self.text(held_line, &held)?
                }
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
        let bare = trim(text);
        if let Some(size) = shape::size_label(bare) {
            return self.sized(line, size, "");
        }
        if let Some(shape) = Shape::of(line, text, self.after()) {
            return self.shape(line, text, shape);
        }
        // Of a picture's tags, only the description holds the board.
        if bare.strip_prefix('<').is_some_and(|tag| !tag.starts_with(|c: char| c.is_ascii_digit()))
        {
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
        check_names_pieces(line, label, value)?;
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
        let head = text.split(OPENERS).next().unwrap_or_default();
        check_names_pieces(line, &head.trim().to_lowercase(), text)?;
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
                let order = if self.column_first { [1, 0] } else { [0, 1] };
                self.shape(line, text, Shape::Coordinate(order.map(|at| numbers[at] as usize)))
            }
            Some(Shape::Gap) | None => Err(not_a_board(line, &format!("[{text}]"))),
            Some(shape) => self.shape(line, text, shape),
        }
    }
}

/// Refuses a list whose label suggests that it is not one of pieces.
fn check_names_pieces(line: usize, label: &str, value: &str) -> Result<()> {
    let is_parameter = shape::is_letting(label) && value.matches(OPENERS).nth(1).is_some();
    if is_parameter || ["block", "forbid", "diag"].iter().any(|word| label.contains(word)) {
        let known = "`init =` (pieces, from 0), `blocks =` (from 1) or `diags =`";
        let name = label.strip_prefix("letting ").unwrap_or(label);
        return Err(error(line, format!("`{name}` does not start a setting: write {known}")));
    }
    Ok(())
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
