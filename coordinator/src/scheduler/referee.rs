//! Settles disagreements.
//!
//! Each computer has one vote per route. Two workers that differ are always a tie, so the
//! coordinator computes the unit itself, by both routes, and then counts the votes. One unit is
//! enough to void all of the loser's results, and with them its other disagreements.

use std::collections::BTreeSet;

use queens_ledger::{Batch, ComputerId, Record, VoidReason, Vote};
use queens_solver::{Fingerprint, Route};

use super::{Action, Scheduler};

#[derive(Debug, Default)]
pub(super) struct Referee {
    computing: bool,
    /// Why it no longer trusts itself. Disagreements then stay open.
    pub(super) trouble: Option<String>,
}

impl Scheduler {
    pub(super) fn settle_disputes(&mut self) {
        while !self.referee.computing
            && self.referee.trouble.is_none()
            && let Some((plan, slot)) = self.next_dispute()
        {
            self.settle(plan, slot);
        }
    }

    fn next_dispute(&self) -> Option<(Fingerprint, u64)> {
        let mut works = self.works.iter().filter(|(_, work)| work.wanted);
        works.find_map(|(&plan, work)| Some((plan, *work.tally.disputed().first()?)))
    }

    fn settle(&mut self, plan: Fingerprint, slot: u64) {
        let (work, referee) = (&self.works[&plan], self.config.referee.id);
        if self.roster.voided.contains_key(&referee) {
            return self.distrust_referee("its own results were voided".into());
        }
        let votes = work.tally.votes(slot);
        let own = |route| votes.iter().find(|vote| (vote.computer, vote.route) == (referee, route));
        match (own(Route::Main), own(Route::Other)) {
            (Some(main), Some(other)) if main.value == other.value => {
                self.count_votes(plan, slot, &votes, main.value);
            }
            (Some(_), Some(_)) => {
                self.distrust_referee(format!(
                    "its two routes differ on slot {slot} of plan {plan}"
                ));
            }
            (main, _) => {
                let route = if main.is_none() { Route::Main } else { Route::Other };
                let batch = Batch { plan, slots: slot..slot + 1, route };
                tracing::info!(
                    "workers disagree on {batch}: computing it here by the {route} route"
                );
                self.outbox.act(Action::Compute(Box::new(work.plan().clone()), batch));
                self.referee.computing = true;
            }
        }
    }

    /// The referee's value wins a tie. A majority against both of its routes may be one fault on
    /// many machines, so that settles nothing: the next coordinator adds two more votes.
    fn count_votes(&mut self, plan: Fingerprint, slot: u64, votes: &[Vote], value: u64) {
        let support = |value: u64| votes.iter().filter(|vote| vote.value == value).count();
        if votes.iter().any(|vote| support(vote.value) > support(value)) {
            return self.distrust_referee(format!("it was outvoted on slot {slot} of plan {plan}"));
        }
        let wrong = votes.iter().filter(|vote| vote.value != value);
        let losers: BTreeSet<ComputerId> = wrong.map(|vote| vote.computer).collect();
        for loser in &losers {
            tracing::warn!(
                "worker {loser} was outvoted on slot {slot} of plan {plan}, whose value is \
                 {value}: all its results will be computed again"
            );
        }
        self.void(&Vec::from_iter(losers), VoidReason::Outvoted);
    }

    pub(super) fn hear_referee(&mut self, outcome: Result<Record, String>) {
        self.referee.computing = false;
        self.introduce(&self.config.referee.clone());
        if let Err(error) =
            outcome.and_then(|record| self.accept(record).map_err(|it| it.to_string()))
        {
            self.distrust_referee(error);
        }
    }

    fn distrust_referee(&mut self, cause: String) {
        let trouble = format!(
            "the coordinator cannot settle disagreements, because {cause}: \
             restart it on another machine, or `queens discard` the workers at fault"
        );
        tracing::error!("{trouble}");
        self.referee.trouble = Some(trouble);
    }
}
