//! An authenticated connection whose two sides have agreed on the protocol version.

use std::io::{self, ErrorKind};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsStream;
use tokio_util::codec::{Framed, LengthDelimitedCodec};

use crate::codec::{Codec, Message, WireError, frames};
use crate::{FIRST_WIRE_VERSION, Link, WIRE_VERSION};

/// Each side's first frame is this and a number. No version changes that form.
const GREETING: &str = "queens-protocol ";

/// The time that a peer has for TLS and the greeting.
pub const HANDSHAKE_TIME: Duration = Duration::from_secs(10);

/// The time to flush the last messages to a peer that may be frozen.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// Thousands of connections are open at once, and most messages are small.
const FIRST_BUFFER_BYTES: usize = 1024;

type Frames = Framed<TlsStream<TcpStream>, LengthDelimitedCodec>;

/// A connection that is ready for messages.
#[derive(Debug)]
pub struct Connection {
    frames: Frames,
    version: u32,
}

impl Connection {
    /// The dialling side names a version, and the coordinator must answer with the same.
    pub(crate) async fn offer(
        stream: TlsStream<TcpStream>,
        version: u32,
    ) -> Result<Self, WireError> {
        let mut frames = framed(stream);
        send_version(&mut frames, version).await?;
        let theirs = receive_version(&mut frames).await?;
        Self::agreed(frames, version, theirs)
    }

    /// The coordinator answers with the peer's version if it speaks that, and else with its latest.
    pub(crate) async fn answer(stream: TlsStream<TcpStream>) -> Result<Self, WireError> {
        let mut frames = framed(stream);
        let theirs = receive_version(&mut frames).await?;
        let version = theirs.clamp(FIRST_WIRE_VERSION, WIRE_VERSION);
        send_version(&mut frames, version).await?;
        Self::agreed(frames, version, theirs)
    }

    fn agreed(frames: Frames, ours: u32, theirs: u32) -> Result<Self, WireError> {
        if theirs != ours {
            return Err(WireError::Version { theirs, ours });
        }
        Ok(Self { frames, version: ours })
    }

    /// The version that both sides speak.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Passes messages between the network and `link`, until either closes.
    pub async fn relay<Incoming: Message, Outgoing: Message>(
        self,
        link: Link<Incoming, Outgoing>,
    ) -> Result<(), WireError> {
        let Link { sender, mut receiver, .. } = link;
        let (mut sink, mut stream) =
            self.frames.map_codec(|_| Codec::<Incoming>::default()).split();
        let inward = async {
            while let Some(message) = stream.next().await {
                // If the link has closed, the outward half still has its last words to say.
                let _ = sender.send(message?).await;
            }
            Ok(())
        };
        let outward = async {
            while let Some(message) = receiver.recv().await {
                sink.feed(message.for_version(self.version)).await?;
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

fn framed(stream: TlsStream<TcpStream>) -> Frames {
    Framed::with_capacity(stream, frames(), FIRST_BUFFER_BYTES)
}

async fn send_version(frames: &mut Frames, version: u32) -> io::Result<()> {
    frames.send(Bytes::from(format!("{GREETING}{version}"))).await
}

async fn receive_version(frames: &mut Frames) -> Result<u32, WireError> {
    let frame = frames.next().await.ok_or(io::Error::from(ErrorKind::UnexpectedEof))??;
    let version = str::from_utf8(&frame).ok().and_then(|text| text.strip_prefix(GREETING));
    let version = version.and_then(|version| version.parse().ok());
    version.ok_or_else(|| WireError::Malformed("it is not a greeting".into()))
}
