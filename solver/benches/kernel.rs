//! Times a fixed, fair sample of units by each method on each back end:
//! `cargo bench -p queens-solver --bench kernel`.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use queens_solver::{Counter, Kernel, Plan, PlanError, Problem, Route};

fn first_ids(plan: &Plan, units: usize) -> Vec<u64> {
    plan.units(0..plan.slots()).take(units).map(|unit| unit.id).collect()
}

/// Each unit does 1/`thinning` of its work, so that the largest boards take moments too.
fn bench(criterion: &mut Criterion, plan: &Plan, units: usize, thinning: Option<f64>) {
    let name = format!("{}/{}", plan.method(), plan.problem().size());
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    let (ids, stop) = (first_ids(plan, units), &AtomicBool::new(false));
    for kernel in Kernel::available() {
        let mut counter = Counter::new(kernel).expect("the kernel is available");
        group.bench_function(kernel.to_string(), |bencher| match thinning {
            None => bencher.iter(|| counter.values(plan, Route::Main, &ids, stop)),
            Some(thinning) => bencher.iter(|| {
                ids.iter()
                    .map(|&id| counter.sample(plan, id, thinning, id, stop))
                    .collect::<Vec<_>>()
            }),
        });
    }
    group.finish();
}

fn main() -> Result<(), PlanError> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    for (size, units, thinning) in [(19, 500, None), (24, 10, None), (28, 6, Some(60.0))] {
        bench(&mut criterion, &Plan::split(Problem::empty(size)?)?, units, thinning);
    }
    for (size, units) in [(26, 10), (30, 2)] {
        bench(
            &mut criterion,
            &Plan::stars(Problem::empty(size)?, None)?,
            units,
            Some(f64::INFINITY),
        );
    }
    for (size, rows) in [(16, 4), (20, 6)] {
        bench(&mut criterion, &Plan::prefix(Problem::empty(size)?, Some(rows))?, 200, None);
    }
    criterion.final_summary();
    Ok(())
}
