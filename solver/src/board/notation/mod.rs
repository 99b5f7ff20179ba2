//! Boards as text and as pictures.
//!
//! ```
//! use queens_solver::Piece;
//! use queens_solver::notation::{Format, Reader};
//!
//! let entry = Reader::new("b4 d3 a2 c1".as_bytes()).next().unwrap()?;
//! let mut text = Vec::new();
//! Format::Columns.write(&entry.board, Piece::Queen, &mut text)?;
//! assert_eq!(text, b"2 4 1 3\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod read;
mod svg;
#[cfg(test)]
mod tests;
mod write;

pub use read::{Entry, ReadError, Reader};
pub use svg::write_svg;
pub use write::{Format, WriteError};
