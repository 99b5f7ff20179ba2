//! Lists within lists, as JSON, Python and MiniZinc write them.

use super::{Result, error};

pub(super) const OPENERS: [char; 3] = ['[', '(', '{'];
const CLOSERS: [char; 3] = [']', ')', '}'];

pub(super) fn depth_change(text: &str) -> isize {
    let change = |byte| match byte {
        b'[' | b'(' | b'{' => 1,
        b']' | b')' | b'}' => -1,
        _ => 0,
    };
    text.bytes().map(change).sum()
}

pub(super) fn newlines(text: &str) -> usize {
    text.bytes().filter(|&byte| byte == b'\n').count()
}

/// What a pair of brackets holds, where that has no brackets itself.
pub(super) struct Group<'a> {
    pub(super) line: usize,
    pub(super) text: &'a str,
    pub(super) in_parentheses: bool,
    /// Whether the list around it ends here.
    pub(super) is_last: bool,
}

/// The innermost groups of `text`, which starts on `line`. A number outside them is an error.
pub(super) fn groups(mut line: usize, mut text: &str) -> impl Iterator<Item = Result<Group<'_>>> {
    std::iter::from_fn(move || {
        let close = text.find(CLOSERS).unwrap_or(text.len());
        let open = text[..close].rfind(OPENERS).filter(|_| close < text.len());
        let outside = &text[..open.unwrap_or(close)];
        if let Some(at) = outside.find(|c: char| c.is_ascii_digit()) {
            let cause = "a number stands outside the inner brackets: is a bracket missing?";
            return Some(Err(error(line + newlines(&outside[..at]), cause)));
        }
        let Some(open) = open else {
            let before = text.get(..close + 1)?;
            line += newlines(before);
            text = &text[close + 1..];
            return Some(Ok(None));
        };
        let (inside, after) = (&text[open + 1..close], &text[close + 1..]);
        let group = Group {
            line: line + newlines(outside),
            text: inside,
            in_parentheses: text[open..].starts_with('('),
            is_last: after.trim_start_matches([' ', '\t', '\n', ',']).starts_with(CLOSERS),
        };
        (line, text) = (group.line + newlines(inside), after);
        Some(Ok(Some(group)))
    })
    .filter_map(Result::transpose)
}

/// The members of the JSON object `text`, each with its line. `None` if it is something else.
pub(super) fn members(mut line: usize, text: &str) -> Option<Vec<(usize, &str)>> {
    let inside = text.strip_prefix('{')?.strip_suffix('}').filter(|inside| inside.contains(':'))?;
    let (mut depth, mut in_string) = (0, false);
    let ends_member = |c: char| {
        in_string ^= c == '"';
        depth += isize::from(OPENERS.contains(&c)) - isize::from(CLOSERS.contains(&c));
        c == ',' && depth == 0 && !in_string
    };
    let with_line = |member| {
        let start = line + newlines(member) - newlines(str::trim_start(member));
        line += newlines(member);
        (start, member.trim())
    };
    Some(
        inside.split(ends_member).map(with_line).filter(|(_, member)| !member.is_empty()).collect(),
    )
}

/// The list in MiniZinc's `array1d(1..4, [2, 4, 1, 3])`, or else all of `text`.
pub(super) fn without_index_range(text: &str) -> &str {
    let is_array = text.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("array1d("));
    let list = || text[text.find('[')?..].strip_suffix(')').filter(|_| is_array);
    list().unwrap_or(text)
}
