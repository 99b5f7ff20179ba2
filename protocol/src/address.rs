//! Where a coordinator is.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

/// A host's name or address, and a port. The name is resolved at each connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address(String);

impl Address {
    /// The text, as a resolver takes it.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The port, if the host's name is that of the host on which this runs.
    pub(crate) fn port_on_this_host(&self) -> Option<u16> {
        let (host, port) = self.0.rsplit_once(':')?;
        port.parse().ok().filter(|_| host.eq_ignore_ascii_case(&host_name()))
    }

    /// The same, with `port` in place of a port 0.
    pub fn or_port(self, port: u16) -> Self {
        self.0.strip_suffix(":0").map_or(self.clone(), |host| Self(format!("{host}:{port}")))
    }
}

impl From<SocketAddr> for Address {
    fn from(address: SocketAddr) -> Self {
        Self(address.to_string())
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_host = |host: &str| {
            !host.is_empty()
                && host.chars().all(|char| char.is_alphanumeric() || "-._".contains(char))
        };
        let named = |(host, port): (&str, &str)| is_host(host) && port.parse::<u16>().is_ok();
        if text.parse::<SocketAddr>().is_ok() || text.split_once(':').is_some_and(named) {
            return Ok(Self(text.into()));
        }
        Err("an address is HOST:PORT, such as node1:7878, 10.0.0.5:7878 or [::1]:7878")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// This machine's name.
pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
