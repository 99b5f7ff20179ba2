//! How many threads to start.

use std::iter::repeat_n;
use std::num::NonZero;

/// The cores that this process may use. std heeds the affinity mask and the cgroup's quota. Slurm
/// need not enforce its allocation through either, so its variables are heeded too.
pub fn allowed_cores() -> usize {
    let system = std::thread::available_parallelism().map_or(1, NonZero::get);
    slurm_share(|name| std::env::var(name).ok()).map_or(system, |share| system.min(share))
}

/// This task's CPUs. `SLURM_CPUS_ON_NODE` is for all the tasks that one `srun` starts on the node.
fn slurm_share(variable: impl Fn(&str) -> Option<String>) -> Option<usize> {
    let number = |name| variable(name)?.trim().parse::<usize>().ok();
    let cpus = |name| number(name).filter(|&cpus| cpus > 0);
    cpus("SLURM_CPUS_PER_TASK").or_else(|| {
        let (on_node, node) = (cpus("SLURM_CPUS_ON_NODE")?, number("SLURM_NODEID").unwrap_or(0));
        let layout = variable("SLURM_STEP_TASKS_PER_NODE");
        let tasks = layout.and_then(|layout| tasks_on_node(&layout, node)).unwrap_or(1);
        // The first tasks take what does not divide.
        let takes_extra = number("SLURM_LOCALID").is_some_and(|place| place < on_node % tasks);
        Some((on_node / tasks + usize::from(takes_extra)).max(1))
    })
}

/// Reads a layout such as `2(x3),1`: two tasks on each of three nodes, and one on the fourth.
fn tasks_on_node(layout: &str, node: usize) -> Option<usize> {
    let run = |text: &str| {
        let (tasks, nodes) = text.trim_end_matches(')').split_once("(x").unwrap_or((text, "1"));
        Some(repeat_n(tasks.parse::<NonZero<usize>>().ok()?.get(), nodes.parse().ok()?))
    };
    layout.trim().split(',').map_while(run).flatten().nth(node)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tasks_of_a_step_divide_their_nodes_cpus() {
        for (variables, share) in [
            ("", None),
            ("CPUS_ON_NODE=8", Some(8)),
            // A batch script is one process, however many tasks its job may start.
            ("CPUS_ON_NODE=8 NTASKS=8 TASKS_PER_NODE=8", Some(8)),
            ("CPUS_ON_NODE=8 STEP_TASKS_PER_NODE=8", Some(1)),
            ("CPUS_ON_NODE=8 STEP_TASKS_PER_NODE=2 CPUS_PER_TASK=3", Some(3)),
            ("CPUS_ON_NODE=8 STEP_TASKS_PER_NODE=4(x3),2 NODEID=2", Some(2)),
            ("CPUS_ON_NODE=8 STEP_TASKS_PER_NODE=4(x3),2 NODEID=3", Some(4)),
            ("CPUS_ON_NODE=8 STEP_TASKS_PER_NODE=3 LOCALID=1", Some(3)),
            ("CPUS_ON_NODE=8 STEP_TASKS_PER_NODE=3 LOCALID=2", Some(2)),
            ("CPUS_ON_NODE=2 STEP_TASKS_PER_NODE=8 LOCALID=7", Some(1)),
            ("CPUS_ON_NODE=8 STEP_TASKS_PER_NODE=0 CPUS_PER_TASK=0", Some(8)),
            ("CPUS_ON_NODE=8 STEP_TASKS_PER_NODE=many", Some(8)),
        ] {
            let variable = |name: &str| {
                let mut settings = variables.split(' ').filter_map(|it| it.split_once('='));
                settings.find(|(key, _)| name == format!("SLURM_{key}")).map(|(_, it)| it.into())
            };
            assert_eq!(slurm_share(variable), share, "{variables}");
        }
    }
}
