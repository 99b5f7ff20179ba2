//! `queens tree`: plain backtracking, counted or walked.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::ensure;
use num_bigint::BigUint;
use queens_solver::notation::Format;
use queens_solver::{Board, Piece, Step, Tree};
use serde_json::json;

use crate::board::{BoardArgs, OutputArgs, PieceArgs, explain_conflicts, stdout};
use crate::deadline::within;
use crate::exit::{self, Exit, note};
use crate::options::parse_duration;

/// Rough speeds, for the warning. A trace prints about N + 1 lines for each node.
const SECONDS_PER_NODE: f64 = 3e-9;
const SECONDS_PER_LINE: f64 = 3e-7;

/// Counts the nodes of plain backtracking, or walks through it step by step
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens tree 8 --trace --limit 20")]
pub(crate) struct Args {
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    piece: PieceArgs,
    /// Print each square tried, each dead end, and each solution (in --format)
    #[arg(long)]
    trace: bool,
    /// Trace only this many steps
    #[arg(long, value_name = "M")]
    limit: Option<usize>,
    /// Give up counting after this long, such as 1m
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    #[arg(conflicts_with_all = ["trace", "limit"])]
    timeout: Option<Duration>,
    #[command(flatten)]
    output: OutputArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let (board, piece) = (args.board.board()?, args.piece.piece());
    let tree = board.tree(piece)?;
    explain_conflicts(&board, piece);
    if args.trace || args.limit.is_some() {
        return trace(&tree, &board, &args).map(|()| Exit::Done);
    }
    if piece == Piece::Queen || board.is_constrained() {
        warn_if_long(tree.estimated_nodes() * SECONDS_PER_NODE, "`queens count` is far faster");
    }
    let Some(rows) = within(args.timeout, |stop| tree.nodes(stop))? else {
        note!("Timed out before the tree was counted: try a longer --timeout or a smaller board.");
        if args.output.json {
            exit::print(json!({ "n": board.size(), "piece": piece.to_string() }))?;
        }
        return Ok(Exit::Incomplete);
    };
    if args.output.json { print_json(&rows, piece) } else { print_table(&rows, piece) }?;
    Ok(Exit::Done)
}

fn warn_if_long(seconds: f64, advice: &str) {
    let units = [("years", 31_557_600.0), ("days", 86_400.0), ("hours", 3600.0), ("minutes", 60.0)];
    if let Some((unit, length)) = units.into_iter().find(|&(_, length)| seconds >= 2.0 * length) {
        let count = seconds / length;
        let count = if count < 1e4 { format!("{count:.0}") } else { format!("{count:.0e}") };
        note!("This tree will take roughly {count} {unit}. Ctrl-C stops it, and {advice}.");
    }
}

/// The ways to put one piece in each of `depth` rows, safe or not.
fn placements(size: usize, depth: usize) -> BigUint {
    BigUint::from(size).pow(depth as u32)
}

fn print_table(rows: &[BigUint], piece: Piece) -> io::Result<()> {
    let (size, total) = (rows.len(), rows.iter().sum::<BigUint>().to_string());
    let all = placements(size, size).to_string();
    let heading = format!("{size}^depth");
    let (narrow, wide) = (total.len().max("nodes".len()), all.len().max(heading.len()));
    let mut out = stdout();
    writeln!(out, "depth  row  {:>narrow$}  {heading:>wide$}", "nodes")?;
    for (depth, nodes) in (1..).zip(rows) {
        let (rank, placements) = (size + 1 - depth, placements(size, depth));
        writeln!(out, "{depth:>5}  {rank:>3}  {nodes:>narrow$}  {placements:>wide$}")?;
    }
    writeln!(
        out,
        "{total} nodes in all, beside {size}^{size} = {all} ways to put a {piece} in each row"
    )?;
    out.flush()
}

fn print_json(rows: &[BigUint], piece: Piece) -> io::Result<()> {
    exit::print(json!({
        "n": rows.len(),
        "piece": piece.to_string(),
        "nodes": rows.iter().sum::<BigUint>().to_string(),
        "rows": rows.iter().map(BigUint::to_string).collect::<Vec<_>>(),
        "n_to_the_n": placements(rows.len(), rows.len()).to_string(),
    }))
}

fn trace(tree: &Tree, board: &Board, args: &Args) -> anyhow::Result<()> {
    let (size, piece) = (board.size(), args.piece.piece());
    let format = args.output.format.unwrap_or(Format::Squares);
    ensure!(
        format != Format::Svg,
        "a trace is text: for pictures of the solutions, use `queens list`"
    );
    let limit = args.limit.unwrap_or(usize::MAX);
    let lines = (tree.estimated_nodes() * (size + 1) as f64)
        .min(args.limit.map_or(f64::MAX, |most| most as f64));
    warn_if_long(lines * SECONDS_PER_LINE, "--limit shows only its start");
    let (mut out, mut steps, mut nodes) = (stdout(), tree.trace(), 0u64);
    if args.output.json {
        write!(out, r#"{{"n":{size},"piece":"{piece}","steps":["#)?;
    }
    for (place, step) in steps.by_ref().take(limit).enumerate() {
        nodes += u64::from(matches!(step, Step::Placed(_)));
        let (depth, words) = describe(&step, size, piece, format)?;
        if args.output.json {
            write!(out, "{}{}", if place > 0 { "," } else { "" }, json!(words))?;
        } else {
            words.lines().try_for_each(|line| writeln!(out, "{:1$}{line}", "", 2 * depth))?;
        }
    }
    match (args.output.json, steps.next()) {
        (true, None) => writeln!(out, r#"],"nodes":"{nodes}"}}"#)?,
        (true, Some(_)) => writeln!(out, "]}}")?,
        (false, _) => {}
    }
    Ok(out.flush()?)
}

/// How deep a step is, and what happens there.
fn describe(
    step: &Step,
    size: usize,
    piece: Piece,
    format: Format,
) -> anyhow::Result<(usize, String)> {
    Ok(match step {
        Step::Placed(square) => (square.row, format!("{} placed", square.name(size))),
        Step::Attacked { square, by, along } => (
            square.row,
            format!("{} fails: on the {along} of {}", square.name(size), by.name(size)),
        ),
        Step::Blocked(square) => (square.row, format!("{} fails: blocked", square.name(size))),
        Step::DeadEnd(row) => (*row, format!("dead end: no square in row {} is safe", size - row)),
        Step::Removed(square) => (square.row, format!("{} taken back", square.name(size))),
        Step::Solved(solution) => {
            let mut text = Vec::new();
            format.write(solution, piece, &mut text)?;
            let gap = if format == Format::Grid { '\n' } else { ' ' };
            (size, format!("solution:{gap}{}", String::from_utf8(text)?.trim_end()))
        }
    })
}
