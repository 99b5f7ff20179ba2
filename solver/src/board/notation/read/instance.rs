//! The settings of a CSPLib `.param` file (problems 79 and 80): `n`, `init`, `blocks` and `diags`.

use super::gather::{Gatherer, NOT_A_PAIR};
use super::lists::List;
use super::text::{Text, number};
use super::{Entry, Result, error};
use crate::board::Line;

/// A setting is known by its place here. Three lists come first, and the names of the size last.
const NAMES: [&str; 7] = ["init", "blocks", "diags", "numdiags", "n", "size", "board size"];
pub(super) const SIZE: usize = 4;

pub(super) fn setting(name: &str) -> Option<usize> {
    NAMES.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|at| at.min(SIZE))
}

#[derive(Default)]
pub(super) struct Instance {
    /// The line of each setting that is made, and the lists of the first three.
    pub(super) lines: [Option<usize>; 5],
    pub(super) lists: [List; 3],
    pub(super) size: Option<usize>,
    pub(super) numdiags: Option<usize>,
    /// A size alone is an empty board, unless it turns out to be the heading of other boards.
    pub(super) is_heading: bool,
    /// The line of the last partial board, which may be meant for the blocks or to go on `init`.
    pub(super) stray: Option<usize>,
}

impl Gatherer {
    /// Starts a setting. One that is made already starts another instance.
    pub(super) fn aim_at(&mut self, setting: usize, line: usize) -> Result<()> {
        if self.instance.lines[setting].is_some() { self.close_instance() } else { self.close() }?;
        (self.instance.lines[setting], self.busy_line) = (Some(line), self.busy_line.max(line));
        self.target = Some(setting).filter(|&it| it < self.instance.lists.len());
        Ok(())
    }

    pub(super) fn set(&mut self, setting: usize, value @ Text { text, .. }: Text) -> Result<()> {
        self.aim_at(setting, value.line)?;
        let whole = text.parse().ok().or(size_label(text)).or(number(text).map(|it| it as usize));
        match (setting, whole) {
            _ if self.target.is_some() => return Err(value.refused(NOT_A_PAIR)),
            (_, None) => return Err(value.refused("must be a whole number")),
            (SIZE, _) => self.instance.size = whole,
            _ => self.instance.numdiags = whole,
        }
        Ok(())
    }

    pub(super) fn close_instance(&mut self) -> Result<()> {
        self.close()?;
        let Instance { lines, lists, size, numdiags, is_heading, stray } =
            std::mem::take(&mut self.instance);
        self.table = self.table.filter(|_| !is_heading);
        let is_board = !is_heading || lines[..SIZE].iter().any(Option::is_some);
        let Some(&line) = lines.iter().flatten().min().filter(|_| is_board) else { return Ok(()) };
        let ([placed, blocked, diagonals], listed) = (&lists, lists[2].len());
        let Some(size) = size.or(self.given_size) else {
            refuse!(line, "the size is missing: add a line such as `letting n = 8`");
        };
        if let Some(stray) = stray.filter(|&it| Some(it) >= lines[0] || lines[1..3] != [None; 2]) {
            refuse!(stray, "beside other settings, list the pieces as `init =`");
        } else if let Some(stated) = numdiags.filter(|&stated| stated != listed) {
            refuse!(line, "numdiags is {stated}, but diags lists {listed}: make them agree");
        }
        let bases = [0, 1].map(|usual| self.base.unwrap_or(usual));
        let mut entry = Entry::new(line, size, placed.squares(size, [bases[0]; 2])?.into_iter())?;
        entry.board.block(blocked.squares(size, [bases[1]; 2])?).map_err(|it| error(line, it))?;
        [entry.pieces_from, entry.blocks_from] = [0, 1].map(|it| lines[it].and(Some(bases[it])));
        let last = (2 * size).saturating_sub(2);
        for (line, pair) in diagonals.pairs().take(self.diagonals.unwrap_or(listed)) {
            entry.board.block_line(match pair.map(|value| value as usize) {
                [at, 0] if at <= last => Line::MajorDiagonal(size as isize - 1 - at as isize),
                [at, 1] if at <= last => Line::MinorDiagonal(at),
                _ => refuse!(line, "{pair:?} is not a diagonal: write [0 to {last}, 0 or 1]"),
            });
        }
        self.queue(entry, listed)
    }

    /// Passes on a board that has `listed` diagonals, if it fits what is known of it.
    pub(super) fn queue(&mut self, entry: Entry, listed: usize) -> Result<()> {
        let (size, stated) = (entry.board.size(), [self.instance.size, self.given_size]);
        if let Some(wanted) = self.diagonals.filter(|&wanted| wanted > listed) {
            refuse!(entry.line, "{wanted} diagonals are wanted, but this board lists {listed}");
        } else if let Some(other) = stated.into_iter().flatten().find(|&other| other != size) {
            refuse!(entry.line, "this board is {size} wide, but the size was given as {other}");
        }
        self.ready.push_back(Ok(Entry { piece: entry.piece.or(self.piece), ..entry }));
        Ok(())
    }
}

/// The size in a label such as `8x8`.
pub(super) fn size_label(label: &str) -> Option<usize> {
    let (rows, columns) = label.get(..label.len().min(50))?.split_once(['x', 'X'])?;
    rows.trim().parse().ok().filter(|&rows| columns.trim().parse() == Ok(rows))
}
