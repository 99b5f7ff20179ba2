//! The coordinator: a [`Scheduler`] with no I/O of its own, the [`Hub`] that drives it, the
//! [`Store`] that it writes to, and the server that lets peers in.
//!
//! This crate is a part of the `queens` command, and its API may change in any release. The library
//! for outside use is `queens-solver`.

// Only rustdoc is told, since a hidden item would escape the lint that asks for its comment.
#![cfg_attr(doc, doc(hidden))]

mod http;
mod hub;
mod journal;
mod scheduler;
mod server;
pub mod status_file;
mod store;

pub use http::serve_http;
pub use hub::Hub;
pub use journal::{Journal, JournalEntry, VoidReason};
pub use scheduler::{
    Action, Config, Event, Focus, Inconsistent, PeerId, Refold, Refolded, Scheduler,
};
pub use server::{listen, serve};
pub use store::{Store, StoreError};
