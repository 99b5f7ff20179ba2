//! The `queens` command.

mod board;
mod commands;
mod exit;

use std::process::ExitCode;

use clap::Parser;

/// Counts N-Queens solutions on a laptop or a cluster, and finds, lists and checks boards
#[derive(Parser)]
#[command(name = "queens", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    exit::report(Cli::parse().command.run())
}
