//! Finds which method counts a problem at the least cost.

use std::time::{Duration, Instant};

use queens_solver::{Method, Plan, Route};

use super::{Forecast, Sampler};
use crate::human::{counted, ratio};

/// A cost that is known to within this share needs no more samples to be compared.
const CLOSE_ENOUGH: f64 = 0.15;

/// Costs within this factor of each other are not told apart.
const TIE: f64 = 1.15;

/// What some methods would cost. `None` where the time was too short for a sample.
pub(crate) struct Costs(Vec<(Method, Option<Forecast>)>);

impl Costs {
    /// Surveys the default plan of each other method that can count the problem of `plan`, in at
    /// most `time`. `None` if there is no other, or if the plan is a range of its own method's ids.
    pub(crate) fn of_others(plan: &Plan, sampler: Sampler, time: Duration) -> Option<Self> {
        let others = Method::ALL.iter().filter(|&&method| method != plan.method());
        let plans: Vec<Plan> =
            others.filter_map(|&method| Plan::by(method, plan.problem().clone()).ok()).collect();
        if plans.is_empty() || plan.ids().is_some() {
            return None;
        }
        let (start, mut costs) = (Instant::now(), Vec::new());
        for (done, plan) in plans.iter().enumerate() {
            let share = time.saturating_sub(start.elapsed()) / (plans.len() - done) as u32;
            costs.push((plan.method(), Self::survey(plan, sampler, share)));
        }
        Some(Self(costs))
    }

    /// A forecast that is good enough to compare. A method that fails here is only left out.
    pub(crate) fn survey(plan: &Plan, sampler: Sampler, time: Duration) -> Option<Forecast> {
        let is_enough = |Forecast { core_seconds: cost, .. }: &Forecast| {
            cost.margin.is_some_and(|margin| margin <= CLOSE_ENOUGH * cost.value)
        };
        sampler.forecast(plan, Route::Main, time, is_enough).ok().flatten()
    }

    /// Says which is cheapest of these methods and the one `in_use`, and by how much.
    pub(crate) fn verdict(&self, in_use: Method, its_forecast: Forecast) -> String {
        let others = self.0.iter().filter_map(|&(method, forecast)| Some((method, forecast?)));
        let mut ranked: Vec<_> = std::iter::once((in_use, its_forecast)).chain(others).collect();
        ranked
            .sort_by(|one, other| one.1.core_seconds.value.total_cmp(&other.1.core_seconds.value));
        let (cheapest, least) = (ranked[0].0, ranked[0].1.core_seconds.value);
        let dearer = ranked[1..].iter().map(|(method, forecast)| {
            let cost = forecast.core_seconds.value;
            if cost <= TIE * least {
                format!("{method} costs about the same")
            } else {
                format!("{method} costs about {} times as much", ratio(cost / least))
            }
        });
        let unknown = self.0.iter().filter(|(_, forecast)| forecast.is_none());
        let unknown = unknown.map(|(method, _)| format!("{method} could not be sampled in time"));
        let scope = if ranked.len() > self.0.len() { "here" } else { "that was sampled" };
        let mut verdict = format!(
            "The cheapest method {scope} is `--method {cheapest}`: {}.",
            dearer.chain(unknown).collect::<Vec<_>>().join(", and ")
        );
        let is_rough = |(_, it): &&(Method, Forecast)| it.core_seconds.margin.is_none();
        if let Some((method, forecast)) =
            ranked.iter().filter(is_rough).min_by_key(|it| it.1.samples)
        {
            verdict += &format!(
                " That is rough, with {} of {method}: `queens estimate` with more --seconds takes more.",
                counted(forecast.samples, "sample")
            );
        }
        verdict
    }
}

#[cfg(test)]
mod tests {
    use queens_ledger::Estimate;

    use super::*;

    #[test]
    fn the_verdict_names_the_cheapest_and_what_it_is_unsure_of() {
        let costing = |value: f64, margin| {
            let estimate = Estimate { value, margin };
            Forecast { total: estimate, core_seconds: estimate, draws: 40, samples: 40 }
        };
        let against = |prefix| {
            Costs(vec![(Method::Prefix, prefix)]).verdict(Method::Split, costing(10.0, Some(1.0)))
        };
        let said =
            [Some(costing(4.0, Some(1.0))), Some(costing(11.0, Some(1.0))), None].map(against);
        assert_eq!(
            said.each_ref().map(|said| said.strip_prefix("The cheapest method ").unwrap()),
            [
                "here is `--method prefix`: split costs about 2.5 times as much.",
                "here is `--method split`: prefix costs about the same.",
                "that was sampled is `--method split`: prefix could not be sampled in time.",
            ]
        );
        assert!(against(Some(costing(900.0, None))).contains("rough, with 40 samples of prefix"));
    }
}
