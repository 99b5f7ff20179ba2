//! Logs, which go to standard error.

use std::io::{IsTerminal, stderr};

use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use crate::exit::{NOTES, send_notes_to_log};

#[derive(clap::Args)]
#[command(next_help_heading = "Logging")]
pub(crate) struct LogArgs {
    /// Log more; repeat for more still (RUST_LOG overrides it)
    #[arg(short, long, action = clap::ArgAction::Count, global = true)]
    verbose: u8,
    /// The form of log lines
    #[arg(long, value_enum, value_name = "FORMAT", default_value = "text", global = true)]
    log_format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl LogArgs {
    /// A service logs what it does; any other command only what goes wrong.
    pub(crate) fn start(&self, is_service: bool) {
        let level = match self.verbose.saturating_add(is_service.into()) {
            0 => LevelFilter::WARN,
            1 => LevelFilter::INFO,
            2 => LevelFilter::DEBUG,
            _ => LevelFilter::TRACE,
        };
        let filter = EnvFilter::builder().with_default_directive(level.into()).from_env_lossy();
        let filter = filter.add_directive(NOTES.parse().expect("a bare target is a directive"));
        let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(stderr);
        // Reporting a failed write on the same stream would panic, as when the log's disk is full.
        let logs = logs.log_internal_errors(false);
        if self.log_format == Format::Json {
            send_notes_to_log();
            logs.json().flatten_event(true).init();
        } else {
            let colour = stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
            logs.with_ansi(colour).with_target(false).init();
        }
    }
}
