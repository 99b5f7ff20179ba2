//! `queens cancel`, and `queens resume`, which undoes it.

use queens_protocol::status::JobState;
use queens_protocol::{Query, Role};

use crate::client::Client;
use crate::exit::{Exit, note};
use crate::human;
use crate::options::AccessArgs;
use crate::runtime::block_on;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job's id or name
    job: String,
    #[command(flatten)]
    access: AccessArgs,
}

pub(crate) fn run(args: Args, query: fn(String) -> Query) -> anyhow::Result<Exit> {
    let job = block_on(async {
        Client::dial(args.access.dialer(Role::Admin)?).await?.job(query(args.job)).await
    })?;
    let (id, done) = (job.id, human::percent(job.progress));
    match job.state {
        JobState::Cancelled => {
            note!("Job {id} is cancelled at {done}. `queens resume {id}` goes on from there.")
        }
        JobState::Running => note!("Job {id} is running, at {done}."),
        JobState::Finished => note!("Job {id} is finished: `queens wait {id}` prints its count."),
    }
    Ok(Exit::Done)
}
