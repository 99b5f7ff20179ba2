//! One row of a drawn board or a matrix.

use super::*;

#[derive(Default)]
pub(super) struct Row {
    /// A [`sign`] for each cell, a space for a blank one, and 2 for any number above 1.
    pub(super) cells: String,
    pub(super) largest: u32,
    pub(super) line: usize,
    /// Blanks and dashes alone may be a frame or a spreadsheet's margin, rather than an empty row.
    pub(super) is_filler: bool,
}

/// `D` is a dark square.
pub(super) fn sign(symbol: char) -> Option<char> {
    Some(match symbol.to_ascii_uppercase() {
        'Q' | '♛' | '♕' | '👑' => 'Q',
        'R' | '♜' | '♖' => 'R',
        '·' | '∙' | '⋅' | '□' | '☐' | '▢' | '◻' | '⬜' | '⭘' | '○' => '.',
        '_' => '-',
        '•' | '●' => '*',
        '■' | '◼' | '⬛' => 'D',
        sign @ ('.' | '-' | '#' | '0' | '1' | 'X' | '*' | 'O' | '+') => sign,
        _ => return None,
    })
}

/// Records the kind of piece that `sign` shows, if any. A board has only one.
pub(super) fn show(sign: char, shown: &mut Option<Piece>, line: usize) -> Result<()> {
    let piece = if sign == 'R' { Piece::Rook } else { Piece::Queen };
    if matches!(sign, 'Q' | 'R') && *shown.get_or_insert(piece) != piece {
        refuse!(line, "the board has both queens and rooks");
    }
    Ok(())
}

impl Row {
    pub(super) fn of(text: &str) -> Option<Self> {
        let (mut row, is_alone) = (Self::default(), words(text).nth(1).is_none());
        let delimiter = DELIMITERS.into_iter().find(|&it| text.contains(it)).unwrap_or('\0');
        let text = text.trim_matches([' ', '\n', '"', '\'', '`']).trim_matches('|');
        for field in text.split([delimiter]) {
            words(field).try_for_each(|word| row.push(word, is_alone))?;
            row.cells.extend(words(field).next().is_none().then_some(' '));
        }
        Some(Self { is_filler: row.cells.trim_matches([' ', '-']).is_empty(), ..row })
    }

    fn push(&mut self, word: &str, is_alone: bool) -> Option<()> {
        let value = match file_and_rank(word) {
            // `q1` names a square, and `-1` is a number.
            Some((_, 1..)) => return None,
            _ if word == "-1" => return None,
            _ if is_alone && word.trim_matches(['0', '1']).is_empty() => None,
            _ if word.eq_ignore_ascii_case("true") => Some(1),
            _ if word.eq_ignore_ascii_case("false") => Some(0),
            _ => number(word.trim_end_matches(':')),
        };
        self.largest = self.largest.max(value.unwrap_or(0));
        match value {
            Some(value) => char::from_digit(value.min(2), 10).map(|it| self.cells.push(it)),
            None => word.chars().try_for_each(|symbol| sign(symbol).map(|it| self.cells.push(it))),
        }
    }

    /// Whether it is more likely a row than a list of numbers, because it has a sign, three bits,
    /// a label before bits with two zeros, or at most a 1 among blanks.
    pub(super) fn starts_a_grid(&self) -> bool {
        regex!("[^012 ]|^ *(([01] *){3,}|2[1 ]*0[1 ]*0[01 ]*|  1 *| 1 +|1  +)?$")
            .is_match(&self.cells)
    }
}
