//! Forsyth–Edwards Notation, for boards of any size.

use super::grid::{show, sign};
use super::text::{Text, number, words};
use super::{Entry, Result, Square};

pub(super) fn is_fen(text: &str) -> bool {
    let (first, turn) = (words(text).next().unwrap_or_default(), words(text).nth(1));
    let (size, is_piece) = (first.split('/').count(), |c| matches!(sign(c), Some('Q' | 'R')));
    // Other numbers between slashes are a date.
    let is_empty = || first.split('/').all(|rank| number(rank) == Some(size as u32));
    let is_board = size > 1 && (first.contains(is_piece) || is_empty());
    let is_symbol = |c| matches!(c, '.'..='9') || is_piece(c) || "pnbkPNBK".contains(c);
    (is_board || matches!(turn, Some("w" | "b" | "W" | "B"))) && first.chars().all(is_symbol)
}

pub(super) fn parse(Text { line, text }: Text) -> Result<Entry> {
    if words(text).skip(1).any(|word| word.contains('/')) {
        refuse!(line, "write one FEN to a line, with no spaces between its ranks");
    }
    let ranks = words(text).next().unwrap_or_default().split('/');
    let (mut pieces, mut piece, size) = (Vec::new(), None, ranks.clone().count());
    for (row, runs) in ranks.enumerate() {
        let (mut column, rank) = (0, size - row);
        for run in runs.split_inclusive(|c: char| !c.is_ascii_digit()) {
            let symbol = run.trim_start_matches(|c: char| c.is_ascii_digit());
            column += u64::from(number(&run[..run.len() - symbol.len()]).unwrap_or(0));
            let square = Square::new(row, column as usize);
            match symbol.chars().next().map_or(Some('.'), sign) {
                Some('.') => {}
                Some(sign) => show(sign, &mut piece, line).map(|()| pieces.push(square))?,
                None => refuse!(line, "`{symbol}` is neither a queen nor a rook"),
            }
            column += u64::from(!symbol.is_empty());
        }
        if column != size as u64 {
            refuse!(line, "rank {rank} of this FEN has {column} squares, but needs {size}");
        }
    }
    Ok(Entry { piece, ..Entry::new(line, size, pieces.into_iter())? })
}
