//! Gathers rows, numbers and squares into boards, and decides where each board ends.

use super::Parser;
use crate::board::notation::read::grid::{self, Grid};
use crate::board::notation::read::instance::{Setting, too_few_diagonals};
use crate::board::notation::read::lists::{self, Pair};
use crate::board::notation::read::row::Cell;
use crate::board::notation::read::shape::{After, Shape};
use crate::board::notation::read::words::excerpt;
use crate::board::notation::read::{Entry, Result, error, fen};

/// A board of which more may follow.
#[derive(Default)]
pub(super) enum Open {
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

impl Parser {
    pub(super) fn shape(&mut self, line: usize, text: &str, shape: Shape) -> Result<()> {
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
                pairs.push(Pair { line, values });
                Ok(())
            }
            (Shape::Coordinate(values), _) => {
                self.reopen(Open::Coordinates(vec![Pair { line, values }]))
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

    pub(super) fn row(&mut self, line: usize, cells: Vec<Cell>) -> Result<()> {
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

    pub(super) fn is_incomplete_grid(&self) -> bool {
        matches!(&self.open, Open::Grid(grid) if !grid.is_complete())
    }

    /// Whether the open list has a piece for each row of a board that can have a solution.
    pub(super) fn is_full_list(&self) -> bool {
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

    pub(super) fn after(&self) -> After {
        match &self.open {
            Open::Grid(grid) if grid.has_content() && grid.lone_ones().is_none() => After::Rows,
            Open::Columns(_, numbers) if numbers.len() > 1 => After::Numbers,
            _ => After::Other,
        }
    }

    pub(super) fn size(&self) -> Option<usize> {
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

    pub(super) fn close(&mut self) -> Result<()> {
        match std::mem::take(&mut self.open) {
            Open::Grid(grid) => {
                if let Some((line, size)) = grid.lone_ones() {
                    return self.columns(line, &vec![1; size]);
                }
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

    pub(super) fn close_instance(&mut self) -> Result<()> {
        let entry = std::mem::take(&mut self.instance).finish(self.given_size, self.diagonals)?;
        entry.map_or(Ok(()), |entry| self.queue(entry))
    }

    /// Passes on a board that is not an instance.
    pub(super) fn emit(&mut self, entry: Entry) -> Result<()> {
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
