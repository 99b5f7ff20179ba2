//! Cuts the input into statements: lines, joined while a bracket is open.

use std::io::{BufRead, ErrorKind};

use super::text::{number, trim};
use super::{Board, Result, decoration, error};

/// The longest statement, which holds the widest board as coordinates.
const MOST_BYTES: usize = 2_500_000_000;
/// The words and numbers of a flat list, other than 0. One that two reads share may count twice.
const MOST_ITEMS: usize = Board::MAX_SIZE + 1_000_000;
const MOST_DEPTH: isize = 64;

#[derive(Default)]
pub(super) struct Statements {
    line: usize,
    after_carriage_return: bool,
    /// A line that was read only to see whether it belongs to the one before.
    ahead: Option<String>,
    /// The bytes of this statement, and its bytes and items since the last closing bracket.
    counts: [usize; 3],
    pub(super) size: Option<usize>,
}

impl Statements {
    /// The next statement, and the number of its first line.
    pub(super) fn next(&mut self, input: &mut dyn BufRead) -> Result<Option<(usize, String)>> {
        self.counts = [0; 3];
        let Some(mut text) = self.next_line(input)? else { return Ok(None) };
        let (first, mut start, mut depth, mut is_label) = (self.line, 0, 0, false);
        loop {
            let (line, last) = (&text[start..], trim(&text[start..]));
            let change = |byte| b"[({".contains(&byte) as isize - b"])}".contains(&byte) as isize;
            depth += line.bytes().map(change).sum::<isize>();
            if depth > MOST_DEPTH {
                refuse!(first, "brackets nest more than {MOST_DEPTH} deep, the limit");
            }
            let name = last.strip_suffix('=').filter(|name| !name.contains('=')).map(trim);
            is_label = name.map_or(is_label && last.is_empty(), |name| !name.is_empty());
            let (is_open, may_wrap) = (depth > 0 || is_label, line.trim_end().ends_with(','));
            let is_index = last.strip_prefix("[[").and_then(|it| number(it.strip_suffix("]]")?));
            let may_go_on = is_open || may_wrap || is_index.is_some();
            self.ahead = if may_go_on { self.next_line(input)? } else { None };
            start = text.len();
            let is_indented = self.ahead.as_ref().is_some_and(|it| it.starts_with(' '));
            // A list that is wrapped after a comma goes on after a tab.
            match self.ahead.take_if(|it| is_open || may_wrap && it.starts_with('\t')) {
                Some(more) => text.extend(["\n", &more]),
                None if is_open => refuse!(first, "what starts here never ends: add its bracket"),
                // R numbers the boards of a list so, and indents each.
                None if is_index.is_some() && is_indented => break text.clear(),
                None => break,
            }
        }
        Ok(Some((first, decoration::without_wrappers(text))))
    }

    fn next_line(&mut self, input: &mut dyn BufRead) -> Result<Option<String>> {
        if self.ahead.is_some() {
            return Ok(self.ahead.take());
        }
        self.line += 1;
        let room = |size: usize| size.saturating_pow(2).saturating_add(1 << 18).saturating_mul(64);
        let limits = [MOST_BYTES, self.size.map_or(MOST_BYTES, room), MOST_ITEMS];
        let mut bytes = Vec::new();
        let ending = loop {
            let buffer = match input.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Ok([]) if bytes.is_empty() => return Ok(None),
                Ok([]) => break b'\n',
                buffer => buffer?,
            };
            let skip = usize::from(self.after_carriage_return && buffer[0] == b'\n');
            let end = buffer[skip..].iter().position(|&it| it < b' ' && it != b'\t' && it != 0x1b);
            let (taken, rest) = buffer[skip..].split_at(end.unwrap_or(buffer.len() - skip));
            let (more, ending) = (taken.len(), rest.first().copied());
            // Short statements are far from any limit, and need no closer look.
            let long = if self.counts[0] + more > 1024 { taken } else { &[] };
            let flat = long.rsplit(|byte| b"])}".contains(byte)).next().unwrap_or(long);
            let words = flat.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'.');
            let new_items = words.filter(|word| word.first() > Some(&b'0')).count();
            let [_, run, items] = if flat.len() < more { [0; 3] } else { self.counts };
            self.counts = [self.counts[0] + more + 1, run + flat.len() + 1, items + new_items];
            bytes.extend_from_slice(taken);
            input.consume(skip + more + usize::from(ending.is_some()));
            self.after_carriage_return = ending == Some(b'\r');
            if let Some(at) = (0..3).find(|&at| self.counts[at] > limits[at]) {
                let (most, unit) = (limits[at], ["bytes", "bytes", "items"][at]);
                refuse!(self.line, "this line or list is longer than the limit of {most} {unit}");
            }
            // A line of nothing but opening brackets need not be read to its end.
            if let Some(ending) = ending.or(bytes.ends_with(&[b'['; 1024]).then_some(b'\n')) {
                break ending;
            }
        };
        // A form feed, and the end-of-file mark of DOS, end a line too.
        let text = decoration::plain_line(bytes).filter(|_| b"\n\r\x0c\x1a".contains(&ending));
        let cause = "this is not plain text: save the board as UTF-8 text or CSV";
        text.map(Some).ok_or_else(|| error(self.line, cause))
    }
}
