//! Forsyth–Edwards Notation, for boards of any size.

use super::grid::same_kind;
use super::lists::board_of;
use super::row::piece_of;
use super::words::{number, words};
use super::{Entry, Result, error};
use crate::board::Square;

pub(super) fn is_fen(text: &str) -> bool {
    let mut words = words(text);
    let (Some(first), turn) = (words.next(), words.next()) else { return false };
    let has_turn = turn.is_some_and(|turn| matches!(turn, "w" | "b" | "W" | "B"));
    let is_symbol =
        |c: char| c.is_ascii_digit() || "/.pnbkPNBK".contains(c) || piece_of(c).is_some();
    // Other numbers between slashes are a date.
    let size = first.split('/').count();
    let is_board = || {
        first.contains(|c| piece_of(c).is_some())
            || first.split('/').all(|rank| number(rank) == Some(size))
    };
    first.chars().all(is_symbol) && (has_turn || size > 1 && is_board())
}

pub(super) fn parse(line: usize, text: &str) -> Result<Entry> {
    if words(text).skip(1).any(|word| word.contains('/')) {
        return Err(error(line, "write one FEN to a line, with no spaces between its ranks"));
    }
    let ranks = words(text).next().unwrap_or_default().split('/');
    let size = ranks.clone().count();
    let (mut pieces, mut kind) = (Vec::new(), None);
    for (row, rank) in ranks.enumerate() {
        let mut column = 0usize;
        for run in rank.split_inclusive(|c: char| !c.is_ascii_digit()) {
            let digits = run.trim_end_matches(|c: char| !c.is_ascii_digit());
            column = column.saturating_add(number(digits).unwrap_or(0));
            let Some(symbol) = run[digits.len()..].chars().next() else { continue };
            if symbol != '.' {
                let not_ours = || error(line, format!("`{symbol}` is neither a queen nor a rook"));
                same_kind(&mut kind, piece_of(symbol).ok_or_else(not_ours)?, line)?;
                pieces.push(Square::new(row, column));
            }
            column = column.saturating_add(1);
        }
        if column != size {
            let rank = size - row;
            let cause =
                format!("rank {rank} of this FEN has {column} squares, but there are {size} ranks");
            return Err(error(line, format!("{cause}: a board must be square")));
        }
    }
    Ok(Entry { piece: kind, ..board_of(line, size, pieces)? })
}
