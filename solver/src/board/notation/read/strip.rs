//! What a line, or the inside of a pair of brackets, holds by itself.

use super::*;

pub(super) enum Strip {
    Gap,
    /// The heading of a table of coordinates, which starts with this axis.
    Axes(usize),
    Row(Row),
    List(List),
    Fen,
}

impl Strip {
    pub(super) fn of(line: usize, text: &str, format: Option<Format>) -> Option<Self> {
        // Nothing, a bare heading, a frame with a corner or a bar, or the letters of the files.
        let gap = regex!(
            r#"(?ix) ^ ( [\ \n`]* | [a-z]?\d+:
                       | [-_|\s",;]* ([+=~:─-╿] | --\ ?\| | \|\ ?--) [-_|\s",;+=~:─-╿]*
                       | [|\s",;]* a [|\s",;]+ b ([|\s",;]+ [a-z]{0,3})* ) $"#
        );
        let is_row = |row: &Row| match format {
            Some(Format::Grid) => row.cells.len() > 1 || number(trim(text)).is_none(),
            Some(_) => row.is_filler,
            None => row.starts_a_grid() || row.cells.len() > 1 && regex!("(?i)true").is_match(text),
        };
        let list = |(style, numbers)| Self::List(List::new(style, line, numbers));
        let columns = || numbers(text).map(|numbers| list((Columns, numbers)));
        // A number above 1 in second place rules out a row, and saves a look at the rest.
        let is_list = words(text).nth(1).and_then(number) > Some(1) && format != Some(Format::Grid);
        (is_list.then(columns).flatten())
            .or_else(|| gap.is_match(text).then_some(Self::Gap))
            .or_else(|| Row::of(text).filter(is_row).map(Self::Row).or_else(columns))
            .or_else(|| fen::is_fen(text).then_some(Self::Fen))
            .or_else(|| squares(text).or_else(|| pairs(text)).map(list))
            .or_else(|| match Vec::from_iter(words(text).take(4).map(axis))[..] {
                [Some(a), Some(b)] | [None, Some(a), Some(b)] if a != b => Some(Self::Axes(a)),
                _ => None,
            })
    }

    /// Whether it is too much to be a stray number or sign, a fraction, or a word such as `int64`.
    pub(super) fn is_telling(&self) -> bool {
        match self {
            Self::Row(row) => row.cells.len() > 1 && !row.is_filler,
            Self::List(list) => {
                list.len() > 1 || list.style < Keyed || list.style == Squares && !list.has_title()
            }
            strip => matches!(strip, Self::Fen),
        }
    }
}

/// A column for each word of `text`, if each is a number or a dot.
pub(super) fn numbers(text: &str) -> Option<Vec<u32>> {
    let gap = |word| (word == ".").then_some(NO_PIECE);
    words(text).map(|word| number(word).map(|it| it.min(NO_PIECE - 1)).or(gap(word))).collect()
}

/// Names of squares, perhaps after the piece. Other words with a capital are titles: `Sheet1`.
fn squares(text: &str) -> Option<(Style, Vec<u32>)> {
    let mut list = Vec::new();
    for word in words(text) {
        let name = match word.as_bytes() {
            [b'Q' | b'R', b'a'..=b'z', b'0'..=b'9', ..] => &word[1..],
            [b'A'..=b'Z', _, b'a'..=b'z', ..] => return None,
            _ => word.trim_start_matches(['♛', '♕', '👑', '♜', '♖']),
        };
        let (file, rank) = file_and_rank(name)?;
        list.extend([file, rank].map(|it| it.try_into().unwrap_or(u32::MAX)));
    }
    Some((Squares, list))
}

/// Numbers that are paired by their names or by a link: `x=0, y=1`, `0: 1`, `q1 = 2` or `1/2`.
fn pairs(text: &str) -> Option<(Style, Vec<u32>)> {
    let text = text.to_ascii_lowercase();
    let text = regex!(r#"^\W*(queen|id)[\W\d]*(at )?(row|col)|["']"#).replace_all(&text, "$3");
    let forms = [
        (Named, regex!(r"(row|[rix])[\s:=]*(?<r>\d+)[\s,:]+(column|col|[cjy])[\s:=]*(?<c>\d+)")),
        (Named, regex!(r"(column|col|[cjy])[\s:=]*(?<c>\d+)[\s,:]+(row|[rix])[\s:=]*(?<r>\d+)")),
        (Keyed, regex!(r"(queens?|rook|row|[a-z])?[ _]?(?<r>\d+) *[:=]\s*(?<c>\d+)")),
        (Term, regex!(r"(?<r>\d+) ?[-/] ?(?<c>\d+)")),
    ];
    // `Row 1: 0100` is a row of a matrix.
    let is_row = regex!(r"^[^:]*: [01]{3,} *$").is_match(&text);
    let (style, form) =
        forms.into_iter().find(|it| !is_row && trim(&it.1.replace_all(&text, "")).is_empty())?;
    Some((style, numbers(&form.replace_all(&text, "$r $c "))?))
}
