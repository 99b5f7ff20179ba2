//! Cuts the input into statements: lines without comments, joined while a bracket is open.

use std::io::{BufRead, ErrorKind};

use super::brackets::depth_change;
use super::words::trim;
use super::{Result, error, row};

pub(super) struct Statements<R> {
    input: R,
    line: usize,
    after_carriage_return: bool,
}

impl<R: BufRead> Statements<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input, line: 0, after_carriage_return: false }
    }

    /// The next statement, and the number of its first line.
    pub(super) fn next(&mut self) -> Result<Option<(usize, String)>> {
        let Some(mut text) = self.next_line()? else { return Ok(None) };
        let (first, mut depth) = (self.line, depth_change(&text));
        while depth > 0 || trim(&text).strip_suffix('=').is_some_and(names_a_setting) {
            let Some(more) = self.next_line()? else {
                return Err(error(first, "what starts here never ends: is a bracket missing?"));
            };
            depth += depth_change(&more);
            text.push('\n');
            text.push_str(&more);
        }
        Ok(Some((first, text)))
    }

    fn next_line(&mut self) -> Result<Option<String>> {
        self.line += 1;
        let Some(bytes) = self.next_bytes()? else { return Ok(None) };
        let mut text = String::from_utf8(bytes)
            .unwrap_or_else(|latin| latin.into_bytes().into_iter().map(char::from).collect());
        if !text.is_ascii() {
            text = text.chars().filter_map(plain).collect();
        }
        text.truncate(comment_start(&text));
        Ok(Some(text))
    }

    /// A line ends at LF, CR LF or CR.
    fn next_bytes(&mut self) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        loop {
            let buffer = match self.input.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Ok([]) => return Ok((!bytes.is_empty()).then_some(bytes)),
                buffer => buffer?,
            };
            let skip = usize::from(self.after_carriage_return && buffer[0] == b'\n');
            let rest = &buffer[skip..];
            let end = rest.iter().position(|&byte| byte < b' ' && byte != b'\t');
            let (taken, ending) = (end.unwrap_or(rest.len()), end.map(|end| rest[end]));
            bytes.extend_from_slice(&rest[..taken]);
            self.input.consume(skip + taken + usize::from(end.is_some()));
            self.after_carriage_return = ending == Some(b'\r');
            match ending {
                // A form feed, and the end-of-file mark of DOS.
                Some(b'\n' | b'\r' | 0x0c | 0x1a) => return Ok(Some(bytes)),
                Some(_) => {
                    let cause = "this is not plain text: save the board as UTF-8 text or CSV";
                    return Err(error(self.line, cause));
                }
                None => {}
            }
        }
    }
}

fn names_a_setting(text: &str) -> bool {
    !text.contains('=') && text.trim_end().ends_with(char::is_alphabetic)
}

/// Undoes what word processors do, and drops invisible marks.
fn plain(c: char) -> Option<char> {
    Some(match c {
        '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{fe0e}' | '\u{fe0f}' => return None,
        '“' | '”' | '„' | '‘' | '’' => '"',
        '–' | '—' | '−' => '-',
        '│' | '┃' | '║' => '|',
        '×' => 'x',
        '\t' => '\t',
        '！'..='～' => char::from_u32(c as u32 - 0xfee0)?,
        _ if c.is_whitespace() => ' ',
        _ => c,
    })
}

/// Essence comments start with `$`, MiniZinc's with `%`, and others with `//` or `#`.
fn comment_start(text: &str) -> usize {
    let bytes = text.as_bytes();
    let starts_comment = |at: usize| match bytes[at..] {
        [b'$' | b'%', ..] | [b'/', b'/', ..] => true,
        // A `#` is also a blocked square, and starts a spreadsheet's `#N/A`.
        [b'#', b' ' | b'#', ..] => text[at..].split(' ').nth(1).is_some_and(is_wordy),
        _ => false,
    };
    let after_space = |at: usize| matches!(bytes[..at], [] | [b'"'] | [.., b' ' | b'\t']);
    (0..bytes.len()).find(|&at| starts_comment(at) && after_space(at)).unwrap_or(bytes.len())
}

fn is_wordy(word: &str) -> bool {
    word.contains(char::is_alphabetic) && row::parse(word).is_none()
}
