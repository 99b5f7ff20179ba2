//! How to reach a coordinator.

use std::env;
use std::path::PathBuf;

use anyhow::Context;
use queens_protocol::{Address, Dialer, Role};

#[derive(clap::Args)]
pub(crate) struct AccessArgs {
    /// The access file that the coordinator wrote [default: the one in ~/.local/state/queens]
    #[arg(long, value_name = "FILE", env = "QUEENS_ACCESS")]
    access: Option<PathBuf>,
    /// The coordinator's address, in place of the one in the access file
    #[arg(long, value_name = "HOST:PORT")]
    connect: Option<Address>,
}

impl AccessArgs {
    /// A state directory stands for the access file of `role` in it.
    pub(crate) fn dialer(&self, role: Role) -> anyhow::Result<Dialer> {
        let path = match &self.access {
            Some(file) if !file.is_dir() => file.clone(),
            Some(state) => state.join(role.file_name()),
            None => default_state()?.join(role.file_name()),
        };
        Ok(Dialer::File(path, self.connect.clone()))
    }
}

/// The per-user state directory, by the XDG convention.
pub(crate) fn default_state() -> anyhow::Result<PathBuf> {
    let chosen = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let base = chosen.or_else(|| Some(env::home_dir()?.join(".local/state")));
    Ok(base
        .context("there is no home directory: set HOME, or give --state or --access")?
        .join("queens"))
}
