//! The two checks of a total that compute nothing: its congruence, and the published count.

use std::fmt;

use queens_ledger::published;
use queens_solver::Plan;
use serde_json::{Value, json};

/// What the board's symmetries demand of Q(N) modulo 8, and what a total leaves.
#[derive(Clone, Copy)]
pub(crate) struct Congruence {
    demanded: u8,
    found: u8,
}

impl Congruence {
    /// Only the whole count of an empty board has one.
    pub(crate) fn of(plan: &Plan, total: u128) -> Option<Self> {
        let demanded = published::whole_board(plan).and_then(published::residue)?;
        Some(Self { demanded, found: (total % 8) as u8 })
    }

    pub(crate) fn holds(self) -> bool {
        self.found == self.demanded
    }

    pub(crate) fn to_json(self) -> Value {
        json!({ "modulus": 8, "demanded": self.demanded, "found": self.found, "holds": self.holds() })
    }
}

impl fmt::Display for Congruence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the total is {} modulo 8, ", self.found)?;
        if self.holds() {
            return f.write_str("as the board's symmetries demand");
        }
        write!(f, "but the board's symmetries demand {}", self.demanded)
    }
}

/// A total beside the published one.
#[derive(Clone, Copy)]
pub(crate) enum Published {
    /// The count is of a constrained board, or of some units only.
    NotComparable,
    /// Nobody has published Q of this size.
    Unknown(usize),
    Known {
        size: usize,
        count: u128,
        source: &'static str,
        matches: bool,
    },
}

impl Published {
    pub(crate) fn of(plan: &Plan, total: u128) -> Self {
        let Some(size) = published::whole_board(plan) else { return Self::NotComparable };
        let Some((count, source)) = published::count(size) else { return Self::Unknown(size) };
        Self::Known { size, count, source, matches: count == total }
    }

    pub(crate) fn differs(self) -> bool {
        matches!(self, Self::Known { matches: false, .. })
    }

    pub(crate) fn to_json(self) -> Option<Value> {
        let Self::Known { count, source, matches, .. } = self else { return None };
        Some(json!({ "count": count.to_string(), "source": source, "matches": matches }))
    }
}

impl fmt::Display for Published {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotComparable => {
                f.write_str("none applies, as this is not the whole of an empty board")
            }
            Self::Unknown(size) => write!(f, "this release knows of none for Q({size})"),
            Self::Known { size, count, source, matches } => {
                let verdict = if *matches {
                    "which the total equals"
                } else {
                    "which the total does NOT equal"
                };
                write!(f, "the published Q({size}) is {count} ({source}), {verdict}")
            }
        }
    }
}
