//! What computing a unit can give other than its value: a sample of it, or an error.

use std::sync::atomic::{AtomicBool, Ordering};

/// Why units have no values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CountError {
    /// The stop flag was raised.
    #[error("the count was stopped")]
    Stopped,
    /// A unit's value does not fit 64 bits, or a part of it does not fit a table.
    #[error("a unit has too many solutions to count: cut the board by more prefix rows")]
    Overflow,
    /// The plan has no unit with this id.
    #[error("{0:#x} is not the id of a unit of this plan")]
    NotAUnit(u64),
}

impl CountError {
    /// Fails once `stop` is raised.
    pub(super) fn check(stop: &AtomicBool) -> Result<(), Self> {
        if stop.load(Ordering::Relaxed) { Err(Self::Stopped) } else { Ok(()) }
    }
}

/// A random part of a unit. `value` × `weight` is an unbiased estimate of the unit's value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// What the part adds to the unit's value.
    pub value: u64,
    /// How many such parts the unit stands for, in value and in CPU time.
    pub weight: f64,
}

impl Sample {
    /// The sample of a unit that stands for this many mirror `images`.
    pub(super) fn times(self, images: u64) -> Result<Self, CountError> {
        Ok(Self { value: self.value.checked_mul(images).ok_or(CountError::Overflow)?, ..self })
    }
}
