//! The settings of a CSPLib `.param` file (problems 79 and 80): `n`, `init`, `blocks` and `diags`.

use super::brackets::groups;
use super::lists::{Pair, board_of};
use super::shape::size_label;
use super::words::{excerpt, number, trim, words};
use super::{Entry, Result, error};
use crate::board::{Line, Square};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    Size,
    DiagonalCount,
    Placed,
    Blocked,
    Diagonals,
}

impl Setting {
    /// The setting of this lower-case name.
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "n" | "size" | "board size" => Self::Size,
            "numdiags" => Self::DiagonalCount,
            "init" => Self::Placed,
            "blocks" => Self::Blocked,
            "diags" => Self::Diagonals,
            _ => return None,
        })
    }
}

#[derive(Default)]
pub(super) struct Instance {
    /// The settings made so far, each with its line.
    settings: Vec<(Setting, usize)>,
    pub(super) size: Option<usize>,
    diagonal_count: Option<usize>,
    placed: Vec<Pair>,
    blocked: Vec<Pair>,
    diagonals: Vec<Pair>,
    /// A size alone is an empty board, unless it turns out to be the heading of other boards.
    pub(super) is_heading: bool,
}

impl Instance {
    pub(super) fn has(&self, setting: Setting) -> bool {
        self.settings.iter().any(|&(made, _)| made == setting)
    }

    pub(super) fn set(&mut self, setting: Setting, line: usize, value: &str) -> Result<()> {
        let whole = || {
            let cause = || error(line, format!("{} must be a whole number", excerpt(value)));
            number(trim(value)).ok_or_else(cause).map(Some)
        };
        match setting {
            Setting::Size => {
                self.size = size_label(value).map_or_else(whole, |size| Ok(Some(size)))?
            }
            Setting::DiagonalCount => self.diagonal_count = whole()?,
            Setting::Placed => self.placed = pairs(line, value)?,
            Setting::Blocked => self.blocked = pairs(line, value)?,
            Setting::Diagonals => self.diagonals = pairs(line, value)?,
        }
        self.settings.push((setting, line));
        Ok(())
    }

    /// The board, with only the first `diagonals` if that is given.
    pub(super) fn finish(
        self,
        size: Option<usize>,
        diagonals: Option<usize>,
    ) -> Result<Option<Entry>> {
        let line = match self.settings[..] {
            [] => return Ok(None),
            [(Setting::Size, _)] if self.is_heading => return Ok(None),
            [(_, line), ..] => line,
        };
        let no_size = || error(line, "the size is missing: add a line such as `letting n = 8`");
        let size = self.size.or(size).ok_or_else(no_size)?;
        let mut entry = board_of(line, size, squares(&self.placed, "init", 0, size)?)?;
        let blocked = squares(&self.blocked, "blocks", 1, size)?;
        entry.board.block(blocked).map_err(|cause| error(line, cause))?;
        for pair in self.chosen_diagonals(line, diagonals)? {
            entry.board.block_line(diagonal(pair, size)?);
        }
        Ok(Some(entry))
    }

    fn chosen_diagonals(&self, line: usize, wanted: Option<usize>) -> Result<&[Pair]> {
        let listed = self.diagonals.len();
        if let Some(stated) = self.diagonal_count.filter(|&stated| stated != listed) {
            let cause = format!("numdiags is {stated}, but diags lists {listed}: make them agree");
            return Err(error(line, cause));
        }
        let wanted = wanted.unwrap_or(listed);
        self.diagonals.get(..wanted).ok_or_else(|| too_few_diagonals(line, wanted, listed))
    }
}

pub(super) fn too_few_diagonals(line: usize, wanted: usize, listed: usize) -> super::ReadError {
    error(
        line,
        format!("the first {wanted} diagonals were asked for, but this board lists {listed}"),
    )
}

fn pairs(line: usize, value: &str) -> Result<Vec<Pair>> {
    let not_a_pair = |line, text| {
        error(
            line,
            format!("{} is not a pair: write a list such as [[1, 2], [3, 4]]", excerpt(text)),
        )
    };
    if !value.contains(super::brackets::OPENERS) {
        return Err(not_a_pair(line, value));
    }
    let mut pairs = Vec::new();
    for group in groups(line, value) {
        let group = group?;
        match words(group.text).map(number).collect::<Vec<_>>()[..] {
            [] => {}
            [Some(a), Some(b)] => pairs.push(Pair { line: group.line, values: [a, b] }),
            _ => return Err(not_a_pair(group.line, group.text)),
        }
    }
    Ok(pairs)
}

fn squares(pairs: &[Pair], name: &str, first: usize, size: usize) -> Result<Vec<Square>> {
    let square = |&Pair { line, values: [row, column] }: &Pair| {
        let square = Square::new(row.wrapping_sub(first), column.wrapping_sub(first));
        let cause = || {
            format!("[{row}, {column}] is off the {size}×{size} board: {name} counts from {first}")
        };
        if square.is_within(size) { Ok(square) } else { Err(error(line, cause())) }
    };
    pairs.iter().map(square).collect()
}

fn diagonal(&Pair { line, values }: &Pair, size: usize) -> Result<Line> {
    let count = (2 * size).saturating_sub(1);
    match values {
        [index, 0] if index < count => Ok(Line::MajorDiagonal(size as isize - 1 - index as isize)),
        [index, 1] if index < count => Ok(Line::MinorDiagonal(index)),
        _ => Err(error(
            line,
            format!("{values:?} is not a diagonal: write [v, 0] or [v, 1], with v below {count}"),
        )),
    }
}
