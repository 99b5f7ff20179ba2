//! For `#[serde(with)]`: a field that JSON has, and that takes no bytes on the wire.
//!
//! The wire's structs are frozen, since workers of every release read them. Whatever must cross it
//! with such a field travels as JSON, in a message of its own.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Writes the value, if the format is JSON.
pub fn serialize<T: Serialize, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
    if to.is_human_readable() { value.serialize(to) } else { to.serialize_unit() }
}

/// Reads the value, if the format is JSON.
pub fn deserialize<'de, T, D>(from: D) -> Result<T, D::Error>
where
    T: Deserialize<'de> + Default,
    D: Deserializer<'de>,
{
    if from.is_human_readable() { T::deserialize(from) } else { Ok(T::default()) }
}
