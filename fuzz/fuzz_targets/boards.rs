//! No text makes the board reader panic. What it reads does not depend on how the bytes arrive,
//! is written and read back unchanged, and is refused only with a line that exists.

#![no_main]

use std::io::{BufRead, BufReader};

use queens_solver::Piece;
use queens_solver::notation::{Entry, Format, ReadError, Reader};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&flags, text)) = data.split_first() else { return };
    let outcome = read(text, flags);
    assert_eq!(read(BufReader::with_capacity(3, text), flags), outcome);
    for entry in outcome.0.iter().filter(|entry| entry.board.size() < 1000) {
        let mut written = Vec::new();
        Format::Squares.write(&entry.board, Piece::Queen, &mut written).unwrap();
        let again = Reader::new(&written[..]).with_format(Some(Format::Squares)).next();
        let again = again.unwrap().unwrap().board;
        assert!(again.size() == entry.board.size() && again.pieces().eq(entry.board.pieces()));
    }
    let lines = text.iter().filter(|&&byte| byte < b' ').count() + 1;
    let mut named = outcome.0.iter().map(|entry| entry.line).chain(outcome.1);
    assert!(named.all(|line| (1..=lines).contains(&line)));
});

/// The boards, and the line of the error that ended them. `flags` picks what the caller knows.
fn read(input: impl BufRead, flags: u8) -> (Vec<Entry>, Option<usize>) {
    let reader = Reader::new(input)
        .with_size([None, None, Some(4), Some(8)][usize::from(flags & 3)])
        .with_base([None, None, Some(0), Some(1)][usize::from(flags >> 2 & 3)])
        .with_format(Format::ALL.get(usize::from(!flags >> 4)).copied());
    let mut entries = Vec::new();
    for entry in reader {
        match entry {
            Ok(entry) => entries.push(entry),
            Err(ReadError::Text { line, .. }) => return (entries, Some(line)),
            Err(error) => panic!("{error}"),
        }
    }
    (entries, None)
}
