//! Forsyth–Edwards Notation, for boards of any size.

use super::grid::sign;
use super::text::{Text, number, words};
use super::{Entry, Result};
use crate::board::Square;

pub(super) fn is_fen(text: &str) -> bool {
    let (first, turn) = (words(text).next().unwrap_or_default(), words(text).nth(1));
    let (size, is_piece) = (first.split('/').count(), |c| matches!(sign(c), Some('Q' | 'R')));
    // Other numbers between slashes are a date.
    let is_empty = || first.split('/').all(|rank| number(rank) == Some(size as u32));
    let is_board = || size > 1 && (first.contains(is_piece) || is_empty());
    let is_symbol = |c| "0123456789/.pnbkPNBK".contains(c) || is_piece(c);
    (matches!(turn, Some("w" | "b" | "W" | "B")) || is_board()) && first.chars().all(is_symbol)
}

pub(super) fn parse(Text { line, text }: Text) -> Result<Entry> {
    if words(text).skip(1).any(|word| word.contains('/')) {
        refuse!(line, "write one FEN to a line, with no spaces between its ranks");
    }
    let ranks = words(text).next().unwrap_or_default().split('/');
    let (mut pieces, size) = (Vec::new(), ranks.clone().count());
    let mut entry = Entry::new(line, size)?;
    for (row, runs) in ranks.enumerate() {
        let (mut column, rank) = (0, size - row);
        for run in runs.split_inclusive(|c: char| !c.is_ascii_digit()) {
            let symbol = run.trim_start_matches(|c: char| c.is_ascii_digit());
            column += u64::from(number(&run[..run.len() - symbol.len()]).unwrap_or(0));
            let square = Square::new(row, column as usize);
            match symbol.chars().next().map_or(Some('.'), sign) {
                Some('.') => {}
                Some(sign) => entry.show(sign, line).map(|()| pieces.push(square))?,
                None => refuse!(line, "`{symbol}` is neither a queen nor a rook"),
            }
            column += u64::from(!symbol.is_empty());
        }
        if column != size as u64 {
            refuse!(line, "rank {rank} of this FEN has {column} squares, but needs {size}");
        }
    }
    entry.with(pieces)
}
