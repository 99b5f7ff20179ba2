//! `queens wait`

use std::time::Duration;

use queens_protocol::status::{JobState, JobStatus};
use queens_protocol::{Query, Role};
use serde_json::json;

use crate::client::Client;
use crate::exit::{Exit, note};
use crate::human;
use crate::options::{AccessArgs, parse_duration};
use crate::runtime::{Interruptions, block_on};
use crate::total::{Total, TotalArgs};

/// Show a job's progress, then print its count
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens wait 1")]
pub(crate) struct Args {
    /// The job's id or name
    job: String,
    /// Stop waiting after this long, such as 1h, with exit code 3
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    total: TotalArgs,
    #[command(flatten)]
    access: AccessArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let job = block_on(async {
        let mut client = Client::dial(args.access.dialer(Role::Admin)?).await?;
        let job = client.job(Query::Job(args.job)).await?;
        args.total.check(&job.plan.parse()?, false)?;
        follow(client, job, args.timeout).await
    })?;
    report(&job, args.total)
}

/// The job when it is over, or when the user no longer waits.
pub(super) async fn follow(
    mut client: Client,
    mut job: JobStatus,
    timeout: Option<Duration>,
) -> anyhow::Result<JobStatus> {
    let mut interruptions = Interruptions::catch(timeout)?;
    tokio::select! {
        biased;
        followed = client.follow(&mut job, |_| None) => followed?,
        cause = interruptions.next() => note!("{cause}."),
    }
    Ok(job)
}

pub(super) fn report(job: &JobStatus, args: TotalArgs) -> anyhow::Result<Exit> {
    if let Some(total) = Total::of_job(job)? {
        return args.print(total, None);
    }
    let (id, done) = (job.id, human::percent(job.progress));
    if let Some(failure) = &job.failure {
        note!("Job {id} stopped at {done}, because {failure}. `queens resume {id}` tries again.");
        return args.print_without_count(json!(job), Exit::Error);
    }
    match job.state {
        JobState::Cancelled => {
            note!("Job {id} was cancelled at {done}: `queens resume {id}` takes it up again.")
        }
        _ => note!("Job {id} goes on, at {done}: `queens wait {id}` follows it again."),
    }
    args.print_without_count(json!(job), Exit::Incomplete)
}
