//! A ledger's bytes as plain text, whatever compressed or re-encoded them.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const BUFFER_BYTES: usize = 1 << 16;

/// UTF-8 whose lines end in line feeds. A damaged gzip stream fails with `InvalidInput`.
pub(super) fn decode<'a>(input: impl Read + 'a) -> io::Result<Box<dyn BufRead + 'a>> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
    let plain: Box<dyn Read> = if input.fill_buf()?.starts_with(&GZIP_MAGIC) {
        let trimmed = BufReader::new(WithoutFinalZeros { input, zeros: 0 });
        Box::new(EndsWhereCut(MultiGzDecoder::new(trimmed)))
    } else {
        Box::new(input)
    };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain);
    let lines = LineFeeds { input: text, follows_return: false };
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, lines)))
}

/// A crash can leave zeros in place of the last bytes that were appended. Without them, the file
/// is merely cut off.
struct WithoutFinalZeros<R> {
    input: R,
    /// Those that were read, and are held back until something follows them.
    zeros: usize,
}

impl<R: BufRead> Read for WithoutFinalZeros<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let next = self.input.fill_buf()?;
            match next.iter().rposition(|&byte| byte != 0) {
                None if next.is_empty() => return Ok(0),
                None => {
                    let count = next.len();
                    self.zeros += count;
                    self.input.consume(count);
                }
                Some(last) if self.zeros == 0 => {
                    return self.input.by_ref().take(last as u64 + 1).read(buffer);
                }
                Some(_) => {
                    let count = self.zeros.min(buffer.len());
                    buffer[..count].fill(0);
                    self.zeros -= count;
                    return Ok(count);
                }
            }
        }
    }
}

/// A gzip stream that was cut off ends as a plain file would.
struct EndsWhereCut<R>(R);

impl<R: Read> Read for EndsWhereCut<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(0),
            read => read,
        }
    }
}

/// Turns each CR LF, and each CR that stands alone, into LF.
struct LineFeeds<R> {
    input: R,
    follows_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.input.read(buffer)?;
            if count == 0 || !(self.follows_return || buffer[..count].contains(&b'\r')) {
                return Ok(count);
            }
            let mut kept = 0;
            for at in 0..count {
                let byte = buffer[at];
                let follows_return = std::mem::replace(&mut self.follows_return, byte == b'\r');
                if !(follows_return && byte == b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}
