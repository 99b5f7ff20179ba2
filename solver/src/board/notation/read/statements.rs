//! Cuts the input into statements: lines, joined while a bracket is open or a name lacks its value.

use super::*;

/// The longest statement, which holds the widest board as coordinates.
const MOST_BYTES: usize = 2_500_000_000;
const MOST_WORDS: usize = Board::MAX_SIZE + 1_000_000;
const UNITS: [&str; 3] = ["bytes", "bytes", "items"];
const MOST_DEPTH: usize = 64;
const TOO_DEEP: &str = "brackets nest more than 64 deep, the limit";

#[derive(Default)]
pub(super) struct Statements {
    pub(super) size: Option<usize>,
    line: usize,
    last_byte: u8,
    /// The statement's bytes so far, and its bytes and words since the last closing bracket.
    counts: [usize; 3],
}

impl Statements {
    /// The next statement, and the number of its first line.
    pub(super) fn next(&mut self, input: &mut impl BufRead) -> Result<Option<(usize, String)>> {
        self.counts = [0; 3];
        let Some(mut text) = self.next_line(input)? else { return Ok(None) };
        let (first, mut start, mut depth, mut lacks_value) = (self.line, 0, 0, false);
        loop {
            let line = text[start..].trim();
            for c in line.chars() {
                depth = nest(depth, c);
                if depth > MOST_DEPTH {
                    refuse!(first, "{TOO_DEEP}");
                }
            }
            // R heads each item of a list with its number, as in `[[1]]`.
            let is_name =
                || regex!(r#"([^=,;\s"]\s*=[,;\s"]*|^letting .* be|^\[\[\d+]])$"#).is_match(line);
            lacks_value = if line.is_empty() { lacks_value } else { depth == 0 && is_name() };
            start = text.len();
            match if depth > 0 || lacks_value { self.next_line(input)? } else { None } {
                Some(more) => text.extend(["\n", &more]),
                None if depth > 0 => refuse!(first, "what starts here never ends: add its bracket"),
                None => return Ok(Some((first, decoration::without_wrappers(text)))),
            }
        }
    }

    fn next_line(&mut self, input: &mut impl BufRead) -> Result<Option<String>> {
        self.line += 1;
        let room = |size: usize| 64 * size.min(8_000).pow(2) + (16 << 20);
        let limits = [MOST_BYTES, self.size.map_or(MOST_BYTES, room), MOST_WORDS];
        let mut bytes = Vec::new();
        for byte in io::Read::bytes(input) {
            let (byte, [all, flat, words]) = (byte?, self.counts);
            let last = std::mem::replace(&mut self.last_byte, byte);
            let ends_word = byte == b'\n' || last > b'/' && byte < b'.';
            self.counts = match byte {
                b']' | b')' | b'}' => [all + 1, 0, 0],
                _ => [all + 1, flat + 1, words + usize::from(ends_word)],
            };
            if all % 1024 == 0
                && let Some(at) = (0..3).find(|&at| self.counts[at] > limits[at])
            {
                refuse!(self.line, "this is longer than the limit of {} {}", limits[at], UNITS[at]);
            }
            match byte {
                b'\n' if last == b'\r' => {}
                // A form feed, and the end-of-file mark of DOS, end a line too.
                b'\n' | b'\r' | 0x0c | 0x1a => return Ok(Some(decoration::plain_line(bytes))),
                // It is too deep already, so the rest need not be read.
                b'[' | b'(' | b'{' if bytes.ends_with(&[byte; MOST_DEPTH]) => {
                    refuse!(self.line, "{TOO_DEEP}")
                }
                b'\t' | 0x1b | b' '.. => bytes.push(byte),
                _ => refuse!(self.line, "this is not plain text: save the board as UTF-8"),
            }
        }
        Ok((!bytes.is_empty()).then(|| decoration::plain_line(bytes)))
    }
}
