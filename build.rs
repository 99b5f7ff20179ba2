//! Gives the build its commit, where that is known, for `--version` and for ledgers.

use std::fs;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let commit = from_package().or_else(from_git);
    let suffix = commit.map_or(String::new(), |commit| format!(" {commit:.10}"));
    println!("cargo::rustc-env=QUEENS_BUILD={}{suffix}", env!("CARGO_PKG_VERSION"));
}

/// `cargo package` notes the commit in the package.
fn from_package() -> Option<String> {
    let note = fs::read_to_string(".cargo_vcs_info.json").ok()?;
    Some(note.split_once("\"sha1\"")?.1.split('"').nth(1)?.to_owned())
}

/// Only this project's own repository counts, and not one that a copy happens to lie in.
fn from_git() -> Option<String> {
    let git = |arguments: &[&str]| {
        let output = Command::new("git").args(arguments).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    Path::new(".git").exists().then_some(())?;
    let moves =
        git(&["rev-parse", "--git-path", "logs/HEAD"]).filter(|log| Path::new(log).exists());
    moves.inspect(|log| println!("cargo::rerun-if-changed={log}"));
    git(&["rev-parse", "HEAD"])
}
