//! N-Queens boards, searches and counting, with no I/O.
//!
//! A [`Problem`] says which squares a queen may take. A [`Plan`] cuts it into units, each with a
//! stable id and an exact value, and the values add up to the number of solutions.

mod bits;
mod board;
mod count;
mod counter;
mod engine;
mod fewest;
mod find;
mod kernel;
pub mod notation;
#[cfg(test)]
mod oracle;
mod plan;
mod prefix;
mod problem;
mod rooks;
mod solutions;
mod split;
mod symmetric;
mod tree;

pub use board::{Board, BoardError, Conflict, Direction, Line, Piece, Square};
pub use counter::{CountError, Counter, Route, Sample, SelfTestFailed, UnknownRoute};
pub use find::Found;
pub use kernel::{Kernel, UnknownKernel, UnsupportedKernel};
pub use plan::{Fingerprint, Method, Plan, PlanError, Unit};
pub use problem::{Problem, TooWide};
pub use rooks::unique_rooks;
pub use solutions::Solutions;
pub use symmetric::Symmetric;
pub use tree::{Step, Trace, Tree};
