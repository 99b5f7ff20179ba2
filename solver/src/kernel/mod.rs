//! The vector search that both methods run, and the instruction sets that it runs on.

mod choice;
mod lanes;
mod search;

pub(crate) use choice::WithLanes;
pub use choice::{Kernel, UnknownKernel, UnsupportedKernel};
pub(crate) use lanes::{Lanes, Word, count_true, load, nonzero};
pub(crate) use search::{Attack, Boards, Rows, Search};
