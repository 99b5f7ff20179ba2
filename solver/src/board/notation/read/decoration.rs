//! Removes what says nothing about a board: colours, comments, markup, indices and wrappers.

use super::grid::Row;
use super::labels::starts_like;
use super::text::{CLOSERS, OPENERS, number, trim, unbracketed, words};

/// The line without its decoration. `None` if it holds an escape code that is not for colour.
pub(super) fn plain_line(bytes: Vec<u8>) -> Option<String> {
    let mut text = String::from_utf8(bytes)
        .unwrap_or_else(|latin| latin.into_bytes().into_iter().map(char::from).collect());
    if let Some((start, codes)) = text.split_once('\x1b') {
        let after = |code| str::strip_prefix(code, ['[', '('])?.split_once(char::is_alphabetic);
        let rest = codes.split('\x1b').map(|code| Some(after(code)?.1));
        text = [Some(start)].into_iter().chain(rest).collect::<Option<_>>()?;
    }
    if !text.is_ascii() {
        text = text.chars().filter_map(plain).collect();
    }
    text.truncate(comment_start(&text));
    // Tags go, unless they name a row. Of a picture's words, only the description is the board.
    let tag = trim(&text).strip_prefix('<').filter(|tag| !tag.starts_with(char::is_numeric));
    if let Some(tags) = tag.filter(|tags| !tags.contains(" row=")) {
        let shown = tags.split('<').filter(|tag| !starts_like(tag, "text title"));
        text = shown.filter_map(|tag| tag.split_once('>')).flat_map(|it| [it.1, " "]).collect();
    } else if text.contains('>') {
        text = text.replace("-->", ":").replace("->", ":").replace("=>", ":");
    }
    // Stars in a row of squares are marks. Anywhere else they are Markdown.
    let is_row = || Row::of(text.trim_start_matches(char::is_alphabetic)).is_some();
    let is_bold = || text.matches("**").count() > 1 && (text.matches('|').count() > 2 || !is_row());
    text = if text.contains('*') && is_bold() { text.replace("**", "") } else { text };
    Some(index(&text).map(|index| text.replacen(index, " ", 1)).unwrap_or(text))
}

/// Undoes what word processors and typesetters do, and drops invisible marks.
fn plain(c: char) -> Option<char> {
    Some(match c {
        '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{fe0e}' | '\u{fe0f}' => return None,
        '“' | '”' | '„' | '‘' | '’' => '"',
        '–' | '—' | '−' => '-',
        '│' | '┃' | '║' => '|',
        '→' | '↦' | '⇒' => ':',
        '×' => 'x',
        '！'..='～' => char::from_u32(c as u32 - 0xfee0)?,
        _ if c.is_whitespace() && c != '\t' || matches!(c, '⎡'..='⎦') => ' ',
        _ => c,
    })
}

/// Essence comments start with `$`, MiniZinc's with `%`, and others with `//` or `#`.
fn comment_start(text: &str) -> usize {
    let is_wordy = |word: &str| word.contains(char::is_alphabetic) && Row::of(word).is_none();
    let starts_comment = |at: usize| match text.as_bytes()[at..] {
        [b'$' | b'%', ..] | [b'/', b'/', ..] => true,
        // A `#` is also a blocked square, and starts a spreadsheet's `#N/A`.
        [b'#', b' ' | b'#', ..] => text[at..].split(' ').nth(1).is_some_and(is_wordy),
        _ => false,
    };
    let after_space = |at: usize| matches!(text.as_bytes()[..at], [] | [b'"'] | [.., b' ' | b'\t']);
    (0..text.len()).find(|&at| starts_comment(at) && after_space(at)).unwrap_or(text.len())
}

/// R's `[1]`, `[1,]` or `[,1] [,2]`, the `1.` of a numbered list, or SymPy's spacer `[    ]`.
fn index(text: &str) -> Option<&str> {
    let (first, rest) = trim(text).split_once([' ', '\t'])?;
    let index = match (first.strip_prefix('['), words(rest).next()?) {
        (Some(_), "[") if first.starts_with("[,") => return Some(text),
        (Some(""), "]") if rest.starts_with(' ') && trim(rest) == "]" => return Some(text),
        (Some(inside), next) if !next.starts_with(['[', ':', '=']) => inside.strip_suffix(']'),
        // NumPy ends each whole number in a dot.
        (_, next) if next.contains('.') && number(next).is_some() => None,
        _ => first.strip_suffix(['.', ')']),
    };
    index?.trim_end_matches(',').parse::<u32>().ok().map(|_| first)
}

/// Drops brackets around a cell, a type or an index: `[Q][ ]`, `int64(2)`, `int(1..8)`, `q[0]`.
pub(super) fn without_wrappers(text: String) -> String {
    let has_names_or_cells = || text.contains(char::is_alphabetic) || !text.contains(',');
    let Some(outermost) = text.find(OPENERS).filter(|_| has_names_or_cells()) else { return text };
    let is_cell = |it: &str| it.split_once('[').is_some_and(|it| it.1.trim().chars().count() < 2);
    if text.matches(']').count() > 1 && trim(&text).split_terminator(']').all(is_cell) {
        return format!("{}|", trim(&text).replace(']', "").replace('[', "| "));
    }
    let mut bare = String::with_capacity(text.len());
    for part in text.split_inclusive(CLOSERS) {
        let (lead, group) = part.split_at(part.rfind(OPENERS).unwrap_or(0));
        let inside = unbracketed(group);
        let unnamed = lead.trim_end_matches(|c: char| c.is_alphanumeric() || "._".contains(c));
        let is_inner = !bare.is_empty() || lead.len() > outermost;
        let is_range = inside.split_once("..").is_some_and(|(first, _)| number(first).is_some());
        match group.chars().next().filter(|_| lead[unnamed.len()..].contains(char::is_alphabetic)) {
            Some('(') if is_inner && is_range => bare.push_str(unnamed),
            Some('(') if is_inner && words(inside).count() == 1 => bare.extend([unnamed, inside]),
            Some('[') if number(inside).is_some() => bare.extend([lead, "_", inside]),
            _ => bare.push_str(part),
        }
    }
    bare
}
