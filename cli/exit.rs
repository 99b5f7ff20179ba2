//! How a command ends.

use std::io::{self, Write};
use std::process::ExitCode;

/// The exit codes, which scripts rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    /// The answer is no: conflicts, nothing to find, a mismatch.
    No = 1,
    Error = 2,
    /// Gaps, cancelled, interrupted, timed out, a partial board.
    Incomplete = 3,
}

/// Prints a line of advice on standard error. Unlike `eprintln!`, it survives a closed stream.
macro_rules! note {
    ($($words:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stderr(), $($words)*);
    }};
}
pub(crate) use note;

/// Prints a line of the result on standard output.
pub(crate) fn print(line: impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

/// Turns a command's outcome into its exit code. A closed pipe ends the program quietly.
pub(crate) fn report(outcome: anyhow::Result<Exit>) -> ExitCode {
    let exit = outcome.unwrap_or_else(|error| {
        let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
        if kind == Some(io::ErrorKind::BrokenPipe) {
            return Exit::Done;
        }
        note!("error: {error:#}");
        Exit::Error
    });
    ExitCode::from(exit as u8)
}
