//! An authenticated connection whose two sides have agreed on the protocol version.

use std::io::{self, ErrorKind};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsStream;
use tokio_util::codec::{Framed, LengthDelimitedCodec};

use crate::Link;
use crate::codec::{Codec, Message, WireError, frames};

const GREETING: &str = "queens-protocol ";
const VERSION: u32 = 1;

/// The time that a peer has for TLS and the greeting.
pub const HANDSHAKE_TIME: Duration = Duration::from_secs(10);

/// The time to flush the last messages to a peer that may be frozen.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// A connection that is ready for messages.
#[derive(Debug)]
pub struct Connection(Framed<TlsStream<TcpStream>, LengthDelimitedCodec>);

impl Connection {
    /// Each side names its version in its first frame, in a form that no version changes.
    pub(crate) async fn greet(stream: TlsStream<TcpStream>) -> Result<Self, WireError> {
        // Thousands of connections are open at once, and most messages are small.
        let mut framed = Framed::with_capacity(stream, frames(), 1024);
        framed.send(Bytes::from(format!("{GREETING}{VERSION}"))).await?;
        let frame = framed.next().await.ok_or(io::Error::from(ErrorKind::UnexpectedEof))??;
        let version = str::from_utf8(&frame).ok().and_then(|text| text.strip_prefix(GREETING));
        match version.and_then(|version| version.parse().ok()) {
            Some(VERSION) => Ok(Self(framed)),
            Some(theirs) => Err(WireError::Version { theirs, ours: VERSION }),
            None => Err(WireError::Malformed("it is not a greeting".into())),
        }
    }

    /// Passes messages between the network and `link`, until either closes.
    pub async fn relay<Incoming: Message, Outgoing: Message>(
        self,
        link: Link<Incoming, Outgoing>,
    ) -> Result<(), WireError> {
        let Link { sender, mut receiver } = link;
        let (mut sink, mut stream) = self.0.map_codec(|_| Codec::<Incoming>::default()).split();
        let inward = async {
            while let Some(message) = stream.next().await {
                // If the link has closed, the outward half still has its last words to say.
                let _ = sender.send(message?).await;
            }
            Ok(())
        };
        let outward = async {
            while let Some(message) = receiver.recv().await {
                sink.feed(message).await?;
                if receiver.is_empty() {
                    sink.flush().await?;
                }
            }
            sink.close().await
        };
        let given_up = async {
            sender.closed().await;
            tokio::time::sleep(LAST_WORDS).await;
        };
        tokio::select! {
            ended = inward => ended,
            ended = outward => ended,
            () = given_up => Ok(()),
        }
    }
}
