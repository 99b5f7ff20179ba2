//! The worker: [`Logic`] with no I/O of its own, the threads that compute, and [`run`], which joins
//! them to a coordinator.
//!
//! This crate is a part of the `queens` command, and its API may change in any release. The library
//! for outside use is `queens-solver`.

mod cores;
mod driver;
mod logic;
mod pool;

pub use cores::allowed_cores;
pub use driver::run;
pub use logic::{Action, Computed, Ending, Event, Logic, Settings, Task, TaskId};
pub use pool::{Pool, PoolError};
