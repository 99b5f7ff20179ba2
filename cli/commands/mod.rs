//! One file for each command: its arguments, and what it prints.

mod check;
mod find;
mod list;
mod tree;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Find(find::Args),
    List(list::Args),
    Check(check::Args),
    Tree(tree::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Find(args) => find::run(args),
            Self::List(args) => list::run(args),
            Self::Check(args) => check::run(args),
            Self::Tree(args) => tree::run(args),
        }
    }
}
