//! `queens list`: every solution.

use std::io::{self, Write};

use queens_solver::notation::Format;
use queens_solver::{Board, Piece};

use crate::board::{
    BoardArgs, OutputArgs, PieceArgs, Printer, explain_conflicts, stdout, write_json_columns,
};
use crate::exit::{Exit, note};

/// Lists every solution, in lexicographic order
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens list 8 --unique --format columns")]
pub(crate) struct Args {
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    piece: PieceArgs,
    /// Stop after this many
    #[arg(long, value_name = "M")]
    limit: Option<usize>,
    /// Only the first of those that are rotations and reflections of each other
    #[arg(long)]
    unique: bool,
    #[command(flatten)]
    output: OutputArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let (board, piece) = (args.board.board()?, args.piece.piece());
    let all = if args.unique { board.unique_solutions(piece) } else { board.solutions(piece) }?;
    let limit = args.limit.unwrap_or(usize::MAX);
    let mut solutions = all.take(limit).peekable();
    let has_none = limit > 0 && solutions.peek().is_none();
    if args.output.json {
        print_json(&board, piece, solutions, limit)?;
    } else {
        let mut printer = Printer::new(args.output.format.unwrap_or(Format::Grid), piece);
        solutions.try_for_each(|solution| printer.print(solution))?;
        printer.finish()?;
    }
    if has_none {
        explain_conflicts(&board, piece);
        note!("There is no solution.");
        return Ok(Exit::No);
    }
    Ok(Exit::Done)
}

/// Written as it goes, in constant memory. A list that reached its limit has no count.
fn print_json(
    board: &Board,
    piece: Piece,
    solutions: impl Iterator<Item = Board>,
    limit: usize,
) -> io::Result<()> {
    let mut out = stdout();
    write!(out, r#"{{"n":{},"piece":"{piece}","solutions":["#, board.size())?;
    let mut count = 0;
    for solution in solutions {
        out.write_all(if count > 0 { b"," } else { b"" })?;
        write_json_columns(&solution, &mut out)?;
        count += 1;
    }
    if count < limit { writeln!(out, r#"],"count":"{count}"}}"#) } else { writeln!(out, "]}}") }?;
    out.flush()
}
