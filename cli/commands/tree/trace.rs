//! The steps of the search: as sentences, as boards, and as JSON.

use std::io::{self, Write};

use queens_solver::notation::Format;
use queens_solver::{Board, Piece, Square, Step, Tree};
use serde_json::{Value, json};

use crate::board::stdout;

pub(super) struct Walk<'a> {
    pub(super) tree: &'a Tree,
    pub(super) board: &'a Board,
    pub(super) piece: Piece,
    /// How to write a solution.
    pub(super) format: Format,
    pub(super) limit: usize,
}

impl Walk<'_> {
    /// Shows `visit` each step, with the pieces that the search has down after it.
    fn each(
        &self,
        mut visit: impl FnMut(&Step, &[Square]) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut placed = Vec::new();
        self.tree.trace().take(self.limit).try_for_each(|step| {
            match step {
                Step::Placed(square) => placed.push(square),
                Step::Removed(square) => placed.truncate(square.row),
                _ => {}
            }
            visit(&step, &placed)
        })
    }

    pub(super) fn print(&self, draws: bool) -> anyhow::Result<()> {
        let mut out = stdout();
        self.each(|step, placed| {
            let indent = "  ".repeat(self.depth(step));
            self.sentence(step)?.lines().try_for_each(|line| writeln!(out, "{indent}{line}"))?;
            let is_drawn = matches!(step, Step::Solved(_)) && self.format == Format::Grid;
            if draws && !is_drawn {
                self.draw(step, placed, &indent, &mut out)?;
            }
            Ok(())
        })?;
        Ok(out.flush()?)
    }

    /// The search is walked once for each list, so that neither is held in memory.
    pub(super) fn print_json(&self) -> anyhow::Result<()> {
        let (mut out, mut steps, mut nodes) = (stdout(), 0, 0u64);
        write!(out, r#"{{"n":{},"piece":"{}","steps":["#, self.board.size(), self.piece)?;
        self.each(|step, _| {
            write!(out, "{}{}", if steps > 0 { "," } else { "" }, json!(self.sentence(step)?))?;
            (steps, nodes) = (steps + 1, nodes + u64::from(matches!(step, Step::Placed(_))));
            Ok(())
        })?;
        let mut separator = "";
        write!(out, r#"],"events":["#)?;
        self.each(|step, placed| {
            Ok(write!(
                out,
                "{}{}",
                std::mem::replace(&mut separator, ","),
                self.event(step, placed)
            )?)
        })?;
        match self.tree.trace().nth(steps) {
            None => writeln!(out, r#"],"nodes":"{nodes}"}}"#)?,
            Some(_) => writeln!(out, "]}}")?,
        }
        Ok(out.flush()?)
    }

    fn name(&self, square: &Square) -> String {
        square.name(self.board.size()).to_string()
    }

    fn depth(&self, step: &Step) -> usize {
        match step {
            Step::Placed(square) | Step::Blocked(square) | Step::Removed(square) => square.row,
            Step::Attacked { square, .. } => square.row,
            Step::DeadEnd(row) => *row,
            Step::Solved(solution) => solution.size(),
        }
    }

    fn sentence(&self, step: &Step) -> anyhow::Result<String> {
        Ok(match step {
            Step::Placed(square) => format!("{} placed", self.name(square)),
            Step::Attacked { square, by, along } => {
                format!("{} fails: on the {along} of {}", self.name(square), self.name(by))
            }
            Step::Blocked(square) => format!("{} fails: blocked", self.name(square)),
            Step::DeadEnd(row) => {
                format!("dead end: no square in row {} is safe", self.board.size() - row)
            }
            Step::Removed(square) => format!("{} taken back", self.name(square)),
            Step::Solved(solution) => {
                let mut text = Vec::new();
                self.format.write(solution, self.piece, &mut text)?;
                let gap = if self.format == Format::Grid { '\n' } else { ' ' };
                format!("solution:{gap}{}", String::from_utf8(text)?.trim_end())
            }
        })
    }

    fn event(&self, step: &Step, placed: &[Square]) -> Value {
        let mut event = match step {
            Step::Placed(square) => json!({ "kind": "placed", "square": self.name(square) }),
            Step::Attacked { square, by, along } => json!({
                "kind": "attacked",
                "square": self.name(square),
                "by": self.name(by),
                "along": along.to_string(),
            }),
            Step::Blocked(square) => json!({ "kind": "blocked", "square": self.name(square) }),
            Step::DeadEnd(_) => json!({ "kind": "dead end" }),
            Step::Removed(square) => json!({ "kind": "removed", "square": self.name(square) }),
            Step::Solved(_) => json!({ "kind": "solved" }),
        };
        event["depth"] = self.depth(step).into();
        event["columns"] = placed.iter().map(|square| square.column + 1).collect();
        event
    }

    /// An `x` marks the square that has just failed.
    fn draw(
        &self,
        step: &Step,
        placed: &[Square],
        indent: &str,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let sign = |at| match *step {
            Step::Attacked { square, .. } | Step::Blocked(square) if square == at => "x",
            _ if placed.get(at.row) == Some(&at) || self.board.has_piece(at) => {
                if self.piece == Piece::Queen { "Q" } else { "R" }
            }
            _ if self.board.is_blocked(at) => "#",
            _ => ".",
        };
        let size = self.board.size();
        (0..size).try_for_each(|row| {
            let signs: Vec<_> = (0..size).map(|column| sign(Square::new(row, column))).collect();
            writeln!(out, "{indent}| {}", signs.join(" "))
        })
    }
}
