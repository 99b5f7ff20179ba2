//! One file for each command: its arguments, and what it prints.

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self {}
    }
}
