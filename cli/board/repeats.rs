//! Whether a list has a board twice, and whether it has every solution.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use queens_solver::{Board, Piece, Solutions};

use crate::exit::note;

/// So many take 35 MB, and the chance that two of their hashes meet is 1 in 30 million.
const MOST_REMEMBERED: usize = 1_000_000;

#[derive(Default)]
pub(crate) struct Repeats {
    hasher: RandomState,
    /// The line of each board, by its hash.
    lines: HashMap<u64, usize>,
    pub(crate) count: u64,
    /// The line of the first repeat, and that of its original.
    first: Option<[usize; 2]>,
}

impl Repeats {
    pub(crate) fn add(&mut self, board: &Board, line: usize) {
        let hash = self.hasher.hash_one(board);
        if let Some(&original) = self.lines.get(&hash) {
            self.count += 1;
            self.first.get_or_insert([line, original]);
        } else if self.lines.len() < MOST_REMEMBERED {
            self.lines.insert(hash, line);
        }
    }

    pub(crate) fn report(&self, boards: u64, has_checklist: bool) {
        if let Some([line, original]) = self.first {
            note!(
                "note: {} of the {boards} boards repeat an earlier one. The first repeat is on \
                 line {line}, of the board on line {original}.",
                self.count
            );
        }
        if self.lines.len() == MOST_REMEMBERED && !has_checklist {
            note!(
                "note: only repeats of the first {MOST_REMEMBERED} boards were looked for. \
                 --complete finds any."
            );
        }
    }
}

/// Ticks a list off against all the solutions. A list in their order takes no memory.
pub(crate) struct Checklist {
    size: usize,
    later: Solutions,
    /// The first solution that has not come yet.
    missing: Option<Board>,
    /// The columns of those that came before their turn.
    early: HashSet<Box<[u8]>>,
    /// The solutions that were repeats, or of another size.
    surplus: u64,
}

impl Checklist {
    pub(crate) fn new(instance: &Board, piece: Piece) -> anyhow::Result<Self> {
        let mut later = instance.solutions(piece)?;
        let (size, missing) = (instance.size(), later.next());
        Ok(Self { size, later, missing, early: HashSet::new(), surplus: 0 })
    }

    /// Takes a solution of the instance.
    pub(crate) fn add(&mut self, solution: &Board) {
        let columns = |board: &Board| board.pieces().map(|square| square.column as u8).collect();
        let is_due = self.missing.as_ref().is_some_and(|next| next.pieces().le(solution.pieces()));
        let is_due = is_due && solution.size() == self.size;
        self.surplus += u64::from(!is_due || !self.early.insert(columns(solution)));
        while self.missing.as_ref().is_some_and(|next| self.early.remove(&columns(next))) {
            self.missing = self.later.next();
        }
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.missing.is_none() && self.surplus == 0
    }

    /// From 1.
    pub(crate) fn missing_columns(&self) -> Option<Vec<usize>> {
        Some(self.missing.as_ref()?.pieces().map(|square| square.column + 1).collect())
    }

    pub(crate) fn verdict(&self, are_all_solutions: bool) -> String {
        match self.missing_columns() {
            Some(columns) => {
                let columns = Vec::from_iter(columns.iter().map(usize::to_string)).join(" ");
                format!("Not complete: one missing solution has the columns {columns}")
            }
            None if self.is_exact() && are_all_solutions => {
                "Complete: every solution, once.".into()
            }
            None => {
                "Not exact: every solution is there, but so are repeats or other boards.".into()
            }
        }
    }
}
