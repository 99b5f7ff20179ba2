//! How to compute.

use queens_solver::{Counter, Kernel};
use queens_worker::allowed_cores;

const MAX_THREADS: usize = 4096;

#[derive(clap::Args, Clone, Copy)]
pub(crate) struct ComputeArgs {
    /// Compute threads in each process [default: all the cores that it may use]
    #[arg(long, value_name = "T", value_parser = count_between(1, MAX_THREADS), allow_negative_numbers = true)]
    pub(crate) threads: Option<usize>,
    /// The vector back end: auto, avx512, avx2, neon or portable
    #[arg(long, default_value = "auto", value_parser = parse_kernel)]
    pub(crate) kernel: Kernel,
}

impl ComputeArgs {
    pub(crate) fn threads(&self) -> usize {
        self.threads.unwrap_or_else(allowed_cores)
    }

    /// The threads of all the processes of `--workers` together.
    pub(crate) fn threads_of(&self, workers: Option<usize>) -> usize {
        self.threads.map_or_else(allowed_cores, |each| each * workers.unwrap_or(1))
    }
}

fn parse_kernel(text: &str) -> anyhow::Result<Kernel> {
    let kernel = if text == "auto" { Kernel::best() } else { text.parse()? };
    Ok(Counter::new(kernel)?.kernel())
}

pub(crate) fn count_between(
    least: usize,
    most: usize,
) -> impl Fn(&str) -> Result<usize, String> + Clone {
    move |text| {
        let count = text.parse().ok().filter(|count| (least..=most).contains(count));
        count.ok_or(format!("give a whole number from {least} to {most}"))
    }
}
