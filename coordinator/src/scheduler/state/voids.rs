//! The computers whose results no longer count.

use std::collections::HashMap;

use queens_ledger::{ComputerId, Tally};

use crate::VoidReason;

#[derive(Debug, Default)]
pub(crate) struct Voids {
    reasons: HashMap<ComputerId, VoidReason>,
    /// Oldest first.
    order: Vec<ComputerId>,
}

/// The void computers as `status` shows them.
#[derive(Debug, Default)]
pub(crate) struct VoidListing {
    /// By id.
    pub(crate) listed: Vec<(ComputerId, VoidReason)>,
    /// How many more there are for each reason, where there are any.
    pub(crate) omitted: Vec<(VoidReason, u64)>,
}

impl Voids {
    pub(super) fn insert(&mut self, id: ComputerId, reason: VoidReason) {
        if self.reasons.insert(id, reason).is_none() {
            self.order.push(id);
        }
    }

    pub(crate) fn reason(&self, id: ComputerId) -> Option<VoidReason> {
        self.reasons.get(&id).copied()
    }

    pub(crate) fn contains(&self, id: ComputerId) -> bool {
        self.reasons.contains_key(&id)
    }

    pub(crate) fn count(&self) -> usize {
        self.order.len()
    }

    /// The void computers that this tally has records of.
    pub(crate) fn among(&self, tally: &Tally) -> Vec<ComputerId> {
        tally.efforts().map(|(id, _)| id).filter(|&id| self.contains(id)).collect()
    }

    /// Lists the latest `most`. The outvoted go first, since each points to a machine to check. A
    /// discarded computer of which nothing `is_stored` never gave a result, and is left out.
    pub(super) fn listing(
        &self,
        most: usize,
        is_stored: impl Fn(ComputerId) -> bool,
    ) -> VoidListing {
        let mut listing = VoidListing::default();
        for reason in [VoidReason::Outvoted, VoidReason::Discarded] {
            let mut latest = self.order.iter().rev().copied().filter(|&id| {
                self.reasons[&id] == reason && (reason == VoidReason::Outvoted || is_stored(id))
            });
            let room = most - listing.listed.len();
            listing.listed.extend(latest.by_ref().take(room).map(|id| (id, reason)));
            listing.omitted.push((reason, latest.count() as u64));
        }
        listing.listed.sort_by_key(|&(id, _)| id);
        listing.omitted.retain(|&(_, count)| count > 0);
        listing
    }
}
