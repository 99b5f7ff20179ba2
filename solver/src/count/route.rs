//! The two ways to compute a unit, so that a recheck does not repeat a mistake.

use std::fmt;
use std::str::FromStr;

/// One of two different computations that give the same value for a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Route {
    /// The faster one.
    Main,
    /// For rechecks: `prefix` takes the rows in another order, `split` swaps the roles of the even
    /// and the odd columns, and `stars` takes other stars and orders their rows differently.
    Other,
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Main => "main",
            Self::Other => "other",
        })
    }
}

/// The text names no [`Route`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no route `{0}`: use main or other")]
pub struct UnknownRoute(String);

impl FromStr for Route {
    type Err = UnknownRoute;

    fn from_str(name: &str) -> Result<Self, UnknownRoute> {
        match name {
            "main" => Ok(Self::Main),
            "other" => Ok(Self::Other),
            _ => Err(UnknownRoute(name.to_owned())),
        }
    }
}
