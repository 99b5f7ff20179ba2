//! Reaches a coordinator through an access file.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::net::{TcpStream, lookup_host};
use tokio::time::{sleep, timeout};
use tokio_rustls::rustls::{self, pki_types::ServerName};

use crate::keys::TLS_NAME;
use crate::{Access, AccessError, Address, Connection, Link, Reply, Request, WireError};

/// How long one address of a host has before the next is tried beside it (as in RFC 8305).
const HEAD_START: Duration = Duration::from_millis(250);

/// Why there is no connection.
#[derive(Debug, thiserror::Error)]
pub enum DialError {
    /// The access file cannot be used.
    #[error(transparent)]
    Access(#[from] AccessError),
    /// Nothing answers there, or not as a coordinator would.
    #[error(
        "cannot reach a coordinator at {address} ({cause}): check that `queens coordinator` is \
         running there, or give its address with --connect"
    )]
    Unreachable {
        /// Where it was sought.
        address: Address,
        /// What happened.
        cause: WireError,
    },
    /// The certificates do not match.
    #[error(
        "the access file is not for the cluster at {0}, but for another: \
         copy it again from that coordinator's state directory"
    )]
    OtherCluster(Address),
    /// The coordinator is another release.
    #[error(transparent)]
    Version(WireError),
}

impl DialError {
    /// Whether it may pass without anybody's help.
    pub fn is_passing(&self) -> bool {
        match self {
            Self::Unreachable { .. } | Self::Access(AccessError::Missing(_)) => true,
            // A shared file system can fail for a while, but not in these ways.
            Self::Access(AccessError::Io { cause, .. }) => !matches!(
                cause.kind(),
                ErrorKind::PermissionDenied | ErrorKind::IsADirectory | ErrorKind::NotADirectory
            ),
            _ => false,
        }
    }
}

/// A way to a coordinator.
#[derive(Clone, Debug)]
pub enum Dialer {
    /// Reads this access file anew for each connection, so that the coordinator can move. An
    /// address overrides the file's.
    File(PathBuf, Option<Address>),
    /// Uses access that was given in memory.
    Fixed(Access),
}

impl Dialer {
    /// Connects within `patience`, and relays to the link in the background.
    pub async fn dial(&self, patience: Duration) -> Result<Link<Request, Reply>, DialError> {
        let connection = connect(&self.access()?, patience).await?;
        let (near, far) = Link::pair();
        tokio::spawn(async move {
            if let Err(error) = connection.relay(far).await {
                tracing::debug!("the connection ended: {error}");
            }
        });
        Ok(near)
    }

    fn access(&self) -> Result<Access, AccessError> {
        match self {
            Self::Fixed(access) => Ok(access.clone()),
            Self::File(path, address) => {
                let access = Access::read(path)?;
                Ok(Access { address: address.clone().unwrap_or(access.address), ..access })
            }
        }
    }
}

async fn connect(access: &Access, patience: Duration) -> Result<Connection, DialError> {
    let attempt = async { connect_any(access, lookup_host(access.address.as_str()).await?).await };
    let outcome = timeout(patience, attempt).await;
    let address = access.address.clone();
    outcome.unwrap_or(Err(io::Error::from(ErrorKind::TimedOut).into())).map_err(|cause| match cause
    {
        WireError::Version { .. } => DialError::Version(cause),
        _ if is_refusal(&cause) => DialError::OtherCluster(address),
        _ => DialError::Unreachable { address, cause },
    })
}

/// Races the addresses, so that one that is dead or silent does not hide the others.
async fn connect_any(
    access: &Access,
    addresses: impl Iterator<Item = SocketAddr>,
) -> Result<Connection, WireError> {
    let attempt = async |(place, address)| {
        sleep(HEAD_START * place).await;
        connect_one(access, address).await
    };
    let mut attempts: FuturesUnordered<_> = (0..).zip(addresses).map(attempt).collect();
    let mut failure = io::Error::other("the host has no address").into();
    while let Some(outcome) = attempts.next().await {
        match outcome {
            Ok(connection) => return Ok(connection),
            // A coordinator's refusal says more than another address's silence.
            Err(_) if is_refusal(&failure) => {}
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

async fn connect_one(access: &Access, address: SocketAddr) -> Result<Connection, WireError> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    let name = ServerName::try_from(TLS_NAME).map_err(io::Error::other)?;
    let stream = access.connector().map_err(io::Error::other)?.connect(name, stream).await?;
    Connection::greet(stream.into()).await
}

/// Whether either side rejected the other's certificate or version.
fn is_refusal(error: &WireError) -> bool {
    let WireError::Io(error) = error else { return matches!(error, WireError::Version { .. }) };
    let tls = error.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>());
    matches!(tls, Some(rustls::Error::InvalidCertificate(_) | rustls::Error::AlertReceived(_)))
}
