//! What crosses the network: the messages, their frames, and the access files that admit a peer.
//!
//! This crate is a part of the `queens` command, and its API may change in any release. The library
//! for outside use is `queens-solver`.

mod access;
mod address;
mod codec;
mod connection;
mod dial;
mod keys;
mod link;
mod message;
pub mod status;

pub use access::{Access, AccessError, Role};
pub use address::Address;
pub use codec::{Codec, MAX_FRAME_BYTES, WireError};
pub use connection::{Connection, HANDSHAKE_TIME};
pub use dial::{AccessFile, DialError, Dialer};
pub use keys::{Acceptor, Keys};
pub use link::Link;
pub use message::{
    Answer, FromWorker, MAX_DELIVERY, MAX_HOLDING, Page, Query, Reply, Request, Stake, Target,
    ToWorker,
};
