//! Pictures of boards. Pieces are shapes rather than glyphs, so they need no font.

use std::io::{self, Write};

use super::{Format, WriteError, write};
use crate::board::{Board, Conflict, FileName, Piece, Square};

const SQUARE: usize = 60;
const MARGIN: usize = 36;
/// The picture's size on screen, at most. It scales without loss.
const MOST_PIXELS: usize = 1600;

const LIGHT: &str = "#f0d9b5";
const DARK: &str = "#b58863";
const INK: &str = "#22252b";
const RED: &str = "#d7191c";

const QUEEN: &str = concat!(
    r#"<path d="M17 42 10 19 20 31 20 13 27 29 30 11 33 29 40 13 40 31 50 19 43 42Z"/>"#,
    r#"<circle cx="10" cy="18" r="3"/><circle cx="20" cy="12" r="3"/>"#,
    r#"<circle cx="30" cy="10" r="3"/><circle cx="40" cy="12" r="3"/>"#,
    r#"<circle cx="50" cy="18" r="3"/><path d="M17 42H43V47H17Z"/>"#,
    r#"<rect x="13" y="47" width="34" height="6" rx="2"/>"#,
);
const ROOK: &str = concat!(
    r#"<path d="M16 9H22V14H27V9H33V14H38V9H44V19L39 24H21L16 19Z"/>"#,
    r#"<path d="M21 24H39L41 42H19Z"/><path d="M17 42H43V47H17Z"/>"#,
    r#"<rect x="13" y="47" width="34" height="6" rx="2"/>"#,
);

/// Writes one SVG picture of these boards, in rows, with their conflicts drawn in red.
pub fn write_svg(boards: &[Board], piece: Piece, out: &mut impl Write) -> Result<(), WriteError> {
    let widest = boards.iter().map(Board::size).max().unwrap_or(0);
    Format::Svg.check_size(widest)?;
    let side = widest * SQUARE + 2 * MARGIN;
    let across = (1..).find(|across| across * across >= boards.len()).unwrap_or(1);
    start(across * side, boards.len().div_ceil(across).max(1) * side, piece, out)?;
    for (place, board) in boards.iter().enumerate() {
        let (x, y) = (place % across * side + MARGIN, place / across * side + MARGIN);
        writeln!(out, r#"<g transform="translate({x} {y})">"#)?;
        // For screen readers, and for reading the picture back.
        write!(out, "<desc>{piece}s: ")?;
        write::squares(board, out)?;
        writeln!(out, "</desc>")?;
        squares(board, out)?;
        labels(board.size(), out)?;
        board.conflicts(piece).try_for_each(|conflict| mark(&conflict, out))?;
        board.pieces().try_for_each(|square| put("piece", square, out))?;
        writeln!(out, "</g>")?;
    }
    Ok(writeln!(out, "</svg>")?)
}

fn start(width: usize, height: usize, piece: Piece, out: &mut impl Write) -> io::Result<()> {
    let [shown_width, shown_height] = [width, height].map(|n| n * width.min(MOST_PIXELS) / width);
    let shape = if piece == Piece::Queen { QUEEN } else { ROOK };
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{shown_width}" height="{shown_height}" viewBox="0 0 {width} {height}">
<defs>
<g id="piece" fill="{INK}" stroke="#fff" stroke-width="1.2" stroke-linejoin="round">{shape}</g>
<g id="blocked"><rect width="{SQUARE}" height="{SQUARE}" fill="#6b7078"/><path d="M20 20 40 40M40 20 20 40" stroke="#c9ccd1" stroke-width="3" stroke-linecap="round"/></g>
<circle id="clash" cx="30" cy="30" r="28" fill="#ffd9d6" stroke="{RED}" stroke-width="3"/>
</defs>
<rect width="{width}" height="{height}" fill="#fff"/>"##
    )
}

fn squares(board: &Board, out: &mut impl Write) -> io::Result<()> {
    let (size, side) = (board.size(), board.size() * SQUARE);
    let all = || (0..size).flat_map(|row| (0..size).map(move |column| Square::new(row, column)));
    writeln!(out, r#"<rect width="{side}" height="{side}" fill="{LIGHT}"/>"#)?;
    write!(out, r#"<path fill="{DARK}" d=""#)?;
    // As in chess, a1 is dark.
    for square in all().filter(|square| (size - square.row + square.column) % 2 == 1) {
        let (x, y) = corner(square);
        write!(out, "M{x} {y}h{SQUARE}v{SQUARE}h-{SQUARE}z")?;
    }
    writeln!(out, r#""/>"#)?;
    all().filter(|&at| board.is_blocked(at)).try_for_each(|at| put("blocked", at, out))?;
    writeln!(
        out,
        r#"<rect width="{side}" height="{side}" fill="none" stroke="{INK}" stroke-width="2"/>"#
    )
}

fn labels(size: usize, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        r#"<g font-family="sans-serif" font-size="18" text-anchor="middle" fill="{INK}">"#
    )?;
    for line in 0..size {
        let (middle, below) = (line * SQUARE + SQUARE / 2, size * SQUARE + 24);
        writeln!(out, r#"<text x="{middle}" y="{below}">{}</text>"#, FileName(line))?;
        writeln!(out, r#"<text x="-18" y="{}">{}</text>"#, middle + 6, size - line)?;
    }
    writeln!(out, "</g>")
}

fn mark(conflict: &Conflict, out: &mut impl Write) -> io::Result<()> {
    write!(out, r#"<polyline fill="none" stroke="{RED}" stroke-width="6" points=""#)?;
    for (x, y) in conflict.squares().iter().copied().map(corner) {
        write!(out, "{},{} ", x + SQUARE / 2, y + SQUARE / 2)?;
    }
    writeln!(out, r#""><title>{conflict}</title></polyline>"#)?;
    conflict.squares().iter().try_for_each(|&square| put("clash", square, out))
}

fn put(shape: &str, square: Square, out: &mut impl Write) -> io::Result<()> {
    let (x, y) = corner(square);
    writeln!(out, r##"<use xlink:href="#{shape}" x="{x}" y="{y}"/>"##)
}

fn corner(square: Square) -> (usize, usize) {
    (square.column * SQUARE, square.row * SQUARE)
}
