//! No bytes make the frame decoder panic, and what it reads does not depend on how they arrive.

#![no_main]

use bytes::{BufMut, BytesMut};
use queens_protocol::{Codec, Reply, Request};
use tokio_util::codec::{Decoder, Encoder};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&chunk, bytes)) = data.split_first() else { return };
    // A mutation seldom keeps a length prefix true, so the bytes also go into a frame of their own.
    let mut frame = BytesMut::new();
    frame.put_u32(bytes.len() as u32);
    frame.put_slice(bytes);
    for stream in [bytes, &frame] {
        let pieces = || stream.chunks(usize::from(chunk) + 1);
        assert_eq!(decode::<Reply>(pieces()), decode([stream]));
        let (requests, failed) = decode::<Request>(pieces());
        requests.iter().for_each(assert_reads_back);
        assert_eq!((requests, failed), decode([stream]));
    }
});

/// The messages, and whether an error ended them.
fn decode<'a, T>(chunks: impl IntoIterator<Item = &'a [u8]>) -> (Vec<T>, bool)
where
    Codec<T>: Decoder<Item = T>,
{
    let (mut codec, mut input, mut messages) = (Codec::default(), BytesMut::new(), Vec::new());
    for chunk in chunks {
        input.put_slice(chunk);
        while let Some(decoded) = codec.decode(&mut input).transpose() {
            let Ok(message) = decoded else { return (messages, true) };
            messages.push(message);
        }
    }
    (messages, false)
}

fn assert_reads_back(request: &Request) {
    let mut bytes = BytesMut::new();
    // Spelling out the control codes in labels can take a request past its frame.
    if Codec::<Reply>::default().encode(request.clone(), &mut bytes).is_ok() {
        assert_eq!(decode([&bytes[..]]), (vec![request.clone()], false));
    }
}
