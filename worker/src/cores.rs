//! How many threads to start.

use std::num::NonZero;

/// The cores that this process may use. std heeds the affinity mask and the cgroup's quota. Slurm
/// need not enforce its allocation through either, so its variables are heeded too.
pub fn allowed_cores() -> usize {
    let system = std::thread::available_parallelism().map_or(1, NonZero::get);
    let variable = |name| std::env::var(name).ok()?.trim().parse::<NonZero<usize>>().ok();
    let slurm = variable("SLURM_CPUS_PER_TASK").or_else(|| variable("SLURM_CPUS_ON_NODE"));
    slurm.map_or(system, |slurm| system.min(slurm.get()))
}
