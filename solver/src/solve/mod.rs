//! Questions that one machine answers with no plan: one solution, all of them, the tree of plain
//! backtracking, rooks, and the symmetric solutions.
//!
//! ARCHITECTURE.md says why each of the searches here is needed.

pub(crate) mod fewest;
mod find;
mod matching;
mod pigeonhole;
mod restarts;
pub(crate) mod rooks;
mod shadow;
mod solutions;
mod symmetric;
mod tree;

pub use find::Found;
pub use rooks::unique_rooks;
pub use solutions::Solutions;
pub use symmetric::Symmetric;
pub use tree::{Step, Trace, Tree};
