//! Where a coordinator listens, and the address by which others find it.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use anyhow::anyhow;
use queens_coordinator::listen;
use queens_protocol::Address;
use queens_protocol::host_name;
use tokio::net::{TcpListener, lookup_host};
use tokio::time::timeout;

/// A name server that does not answer holds the start up for no longer than this.
const LOOKUP_TIME: Duration = Duration::from_secs(1);

pub(crate) fn bind(address: &Address) -> anyhow::Result<TcpListener> {
    bind_with(address, listen).map_err(|error| {
        anyhow!("cannot listen on {address}: {error}. Give another address or port; port 0 picks a free one")
    })
}

/// Listens on the first of the host's addresses that works. `[::]` means every address, also on a
/// system that has no IPv6.
fn bind_with<T>(address: &Address, listen: impl Fn(SocketAddr) -> io::Result<T>) -> io::Result<T> {
    let mut addresses: Vec<_> = address.as_str().to_socket_addrs()?.collect();
    if let Some(every) = addresses.iter().find(|address| address.ip() == Ipv6Addr::UNSPECIFIED) {
        addresses.push((Ipv4Addr::UNSPECIFIED, every.port()).into());
    }
    let mut failure = ErrorKind::AddrNotAvailable.into();
    for address in addresses {
        match listen(address) {
            Err(error) if error.kind() != ErrorKind::AddrInUse => failure = error,
            decided => return decided,
        }
    }
    Err(failure)
}

/// This host's name stands in for 0.0.0.0, which leads nowhere.
pub(crate) fn reachable(listening: SocketAddr) -> Address {
    let by_name = format!("{}:{}", host_name(), listening.port()).parse().ok();
    by_name.filter(|_| listening.ip().is_unspecified()).unwrap_or(listening.into())
}

/// Warns if [`reachable`] gives a name that other hosts are unlikely to find this one by.
pub(crate) async fn warn_if_unreachable(listening: SocketAddr) {
    if !listening.ip().is_unspecified() {
        return;
    }
    let (name, port) = (host_name(), listening.port());
    let flaw = match timeout(LOOKUP_TIME, lookup_host((name.as_str(), port))).await {
        Ok(Ok(addresses)) => {
            if addresses.into_iter().any(|address| !address.ip().is_loopback()) {
                return;
            }
            "leads only to its loopback address"
        }
        _ => "does not resolve",
    };
    tracing::warn!(
        "this host's name, {name}, {flaw} here, so other hosts may not find it through the access \
         files: give an address that they can reach with --advertise HOST:{port}"
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_wildcard_falls_back_to_ipv4_and_not_from_a_taken_port() {
        let bound = |address: &str, refusal: ErrorKind| {
            let without_ipv6 = |address: SocketAddr| match address {
                SocketAddr::V4(_) => Ok(address.to_string()),
                SocketAddr::V6(_) => Err(refusal.into()),
            };
            bind_with(&address.parse().unwrap(), without_ipv6).ok()
        };
        assert_eq!(bound("[::]:7878", ErrorKind::Unsupported).unwrap(), "0.0.0.0:7878");
        assert_eq!(bound("[::]:7878", ErrorKind::AddrInUse), None);
        assert_eq!(bound("[::1]:7878", ErrorKind::Unsupported), None);
    }
}
