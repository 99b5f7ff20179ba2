//! For `#[serde(with)]`: stores a plan's fingerprint as its number.

use queens_solver::Fingerprint;
use serde::{Deserialize, Deserializer, Serializer};

/// Writes the fingerprint's number.
pub fn serialize<S: Serializer>(plan: &Fingerprint, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_u64(plan.to_bits())
}

/// Reads a fingerprint from its number.
pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Fingerprint, D::Error> {
    u64::deserialize(from).map(Fingerprint::from_bits)
}
