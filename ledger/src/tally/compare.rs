//! Sets results from elsewhere beside the tally's own.

use queens_solver::Unit;

use super::{Tally, Vote};
use crate::Record;

impl Tally {
    /// Whether the tally has every vote of this record, whose units these are.
    pub fn holds(&self, record: &Record, units: &[Unit]) -> bool {
        let (computer, route) = (record.computer, record.batch.route);
        let votes = self.votes_in(record.batch.slots.clone());
        let has_vote = |(unit, &value): (&Unit, &u64)| {
            let from = votes.partition_point(|&(slot, _)| slot < unit.slot);
            let mut on_unit = votes[from..].iter().take_while(|&&(slot, _)| slot == unit.slot);
            on_unit.any(|&(_, vote)| vote == Vote { computer, route, value })
        };
        units.iter().zip(&record.values).all(has_vote)
            && record.batch.slots.clone().all(|slot| self.covered.contains(slot))
    }
}
