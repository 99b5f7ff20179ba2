//! The list of counting methods, and what each must provide.
//!
//! A method is a folder that exports a [`Definition`], and one line in the list below. Its [`Cut`]
//! says what the units are, and its [`Engine`] computes their values.

use std::any::Any;
use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::atomic::AtomicBool;

use super::plan::Fields;
use super::{CountError, Kernel, Plan, PlanError, Route, Sample, UnsupportedKernel};
use crate::board::Problem;

macro_rules! methods {
    ($($(#[$doc:meta])* $method:ident => $folder:ident,)*) => {
        /// How a problem is cut into units.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Method {
            $($(#[$doc])* $method,)*
        }

        impl Method {
            /// Every method that this release knows. Later releases may add to it.
            pub const ALL: &'static [Self] = &[$(Self::$method),*];

            pub(super) fn definition(self) -> &'static Definition {
                match self {
                    $(Self::$method => &super::$folder::DEFINITION,)*
                }
            }
        }
    };
}

methods! {
    /// A unit is the set of rows whose queens stand on white squares. For empty boards only.
    Split => split,
    /// A unit is a placement of the first few rows.
    Prefix => prefix,
    /// A unit is the white rows of the centre and the white even columns. For empty boards only.
    Stars => stars,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.definition().name)
    }
}

/// What the rest of the crate knows of a method.
pub(super) struct Definition {
    /// What stands after `method=` in a plan's text.
    pub(super) name: &'static str,
    /// The plan version in which its ids, its values and the order of its slots were fixed. Its
    /// plans keep that version, and so their fingerprints, when later versions are added.
    pub(super) version: u32,
    /// Makes its default plan.
    pub(super) plan: fn(Problem) -> Result<Plan, PlanError>,
    /// Makes the plan with the settings that [`Cut::settings`] wrote.
    pub(super) read: fn(Problem, Fields) -> Result<Plan, PlanError>,
    pub(super) engine: fn(Kernel) -> Result<Box<dyn Engine>, UnsupportedKernel>,
}

/// One problem's units under one method. This is a stored format.
///
/// A cut numbers its candidate ids in ascending order. That number is a rank, and the plan deals
/// ranks into slots. A candidate need not be a unit, which keeps the numbering quick.
pub(super) trait Cut: Any + fmt::Debug + Send + Sync + RefUnwindSafe {
    fn method(&self) -> Method;

    /// The fields that this method adds to a plan's text, each with a space before it.
    fn settings(&self) -> String;

    /// A rank above those of all units below `id`, and not above any other unit's.
    fn ranks_below(&self, id: u64) -> u64;

    /// The id of this rank, if it is a unit.
    fn unit(&self, rank: u64) -> Option<u64>;
}

/// One method on one kernel, with its working memory. It gets only units of that method's plans.
pub(super) trait Engine: Send {
    /// See [`Counter::values`](super::Counter::values).
    fn values(
        &mut self,
        plan: &Plan,
        route: Route,
        ids: &[u64],
        stop: &AtomicBool,
    ) -> Result<Vec<u64>, CountError>;

    /// See [`Counter::sample_by`](super::Counter::sample_by). `thinning` is at least 1.
    fn sample(
        &mut self,
        plan: &Plan,
        route: Route,
        id: u64,
        thinning: f64,
        seed: u64,
        stop: &AtomicBool,
    ) -> Result<Sample, CountError>;

    /// Makes quick counts that take the paths of large units, for the self-test.
    fn known_counts(&mut self) -> Vec<KnownCount>;
}

/// A count whose answer is known, and what this machine made of it.
pub(super) struct KnownCount {
    pub(super) case: String,
    pub(super) expected: u64,
    pub(super) counted: Result<u64, CountError>,
}
