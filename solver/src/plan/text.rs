//! A plan as one line of text: the form that is stored, sent and fingerprinted.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::{Cut, Plan, PlanError, Prefixes, check_width};
use crate::problem::Problem;

/// Stands for the meaning of ids and values, and for the order of the slots.
const VERSION: u32 = 1;

/// The first 64 bits of the SHA-256 of a plan's text, shown as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub(super) fn of(plan: &Plan) -> Self {
        let digest = Sha256::digest(plan.to_string());
        Self(digest[..8].iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    /// The inverse of [`Fingerprint::to_bits`].
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The fingerprint as a number, for storing.
    pub fn to_bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "version={VERSION} n={} method={}", self.problem.size(), self.method())?;
        if let Some(rows) = self.prefix_rows() {
            let rows: Vec<_> = rows.iter().map(usize::to_string).collect();
            write!(f, " rows={}", rows.join(","))?;
        }
        if self.problem.is_constrained() {
            let masks: Vec<_> = self.problem.rows().iter().map(|row| format!("{row:x}")).collect();
            write!(f, " open={}", masks.join(","))?;
        }
        if let Some(ids) = &self.ids {
            write!(f, " units={}..{}", ids.start, ids.end)?;
        }
        Ok(())
    }
}

impl FromStr for Plan {
    type Err = PlanError;

    fn from_str(text: &str) -> Result<Self, PlanError> {
        let field = |name: &str| {
            text.split(' ').find_map(|field| field.strip_prefix(name)?.strip_prefix('='))
        };
        let required = |name| field(name).ok_or(PlanError::Malformed);
        let version = number(required("version")?.parse())?;
        if version > VERSION {
            return Err(PlanError::Newer(version));
        }
        let problem = match field("open") {
            Some(masks) => Problem::from_rows(list(masks, |mask| u64::from_str_radix(mask, 16))?),
            None => Problem::empty(number(required("n")?.parse())?),
        }?;
        let mut plan = match field("rows") {
            Some(rows) => {
                check_width(&problem)?;
                let prefixes = Prefixes::of_rows(&problem, list(rows, str::parse)?)?;
                Self::deal(problem, Cut::Prefix(prefixes), None)
            }
            None => Self::split(problem)?,
        };
        if let Some(ids) = field("units") {
            let (start, end) = ids.split_once("..").ok_or(PlanError::Malformed)?;
            plan = plan.with_ids(number(start.parse())?..number(end.parse())?);
        }
        // One spelling for each plan: no stray, repeated or contradictory field gets through.
        if plan.to_string() == text { Ok(plan) } else { Err(PlanError::Malformed) }
    }
}

fn number<T>(parsed: Result<T, ParseIntError>) -> Result<T, PlanError> {
    parsed.map_err(|_| PlanError::Malformed)
}

fn list<T>(text: &str, parse: fn(&str) -> Result<T, ParseIntError>) -> Result<Vec<T>, PlanError> {
    number(text.split_terminator(',').map(parse).collect())
}
