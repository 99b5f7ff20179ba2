//! Workers and commands of earlier releases must keep working, since a fleet is upgraded a node at
//! a time.

use std::fmt::Debug;

use bytes::BytesMut;
use queens_protocol::{
    Answer, Codec, FIRST_WIRE_VERSION, FromWorker, Message, Reply, Request, ToWorker, WIRE_VERSION,
};
use tokio_util::codec::{Decoder, Encoder};

use crate::puppet::Puppet;
use crate::support::Sandbox;

const WORKER: &str = include_str!("../fixtures/wire-1/worker.frames");
const COMMANDS: &str = include_str!("../fixtures/wire-1/commands.frames");
const UP: &str = "> ";
const DOWN: &str = "< ";

/// The messages of one direction after its greeting, each with its bytes.
fn messages<T>(conversation: &str, direction: &str) -> Vec<(T, BytesMut)>
where
    Codec<T>: Decoder<Item = T, Error: Debug>,
{
    let frames = conversation.lines().filter_map(|line| line.strip_prefix(direction)).skip(1);
    let read = |hex: &str| {
        let byte = |at: usize| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
        let bytes: BytesMut = (0..hex.len()).step_by(2).map(byte).collect();
        (Codec::default().decode(&mut bytes.clone()).unwrap().unwrap(), bytes)
    };
    frames.map(read).collect()
}

fn encode<T>(message: T) -> BytesMut
where
    Codec<Request>: Encoder<T, Error: Debug>,
{
    let mut bytes = BytesMut::new();
    Codec::default().encode(message, &mut bytes).unwrap();
    bytes
}

#[test]
fn the_frames_of_wire_1_are_read_and_written_as_they_were() {
    for conversation in [WORKER, COMMANDS] {
        for (request, bytes) in messages::<Request>(conversation, UP) {
            assert_eq!(encode(request), bytes);
        }
        for (reply, bytes) in messages::<Reply>(conversation, DOWN) {
            // These hold JSON, which may gain fields, behind the two bytes that name the variant.
            let is_json = matches!(reply, Reply::Client(Answer::Status(_) | Answer::Job(_)));
            let compared = if is_json { 4..6 } else { 0..bytes.len() };
            assert_eq!(encode(reply)[compared.clone()], bytes[compared]);
        }
    }
}

#[test]
fn what_a_worker_of_wire_1_said_finishes_the_same_jobs() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("");
    sandbox.run("submit 6 --method split").ok();
    sandbox.run("submit 6 --prefix-rows 1").ok();
    let mut said = messages(WORKER, UP).into_iter().map(|(request, _)| match request {
        Request::Worker(message) => message,
        Request::Client(query) => panic!("a worker asked {query:?}"),
    });
    let Some(FromWorker::Join { computer, .. }) = said.next() else { panic!("it did not join") };
    let mut puppet = Puppet::connect(&sandbox, computer).welcomed();
    assert!(!puppet.fetch().is_empty(), "it is given work without a profile");
    said.filter(|message| *message != FromWorker::Leave).for_each(|message| puppet.say(message));

    let mut awaited: Vec<Reply> = messages(WORKER, DOWN).into_iter().map(|(it, _)| it).collect();
    awaited.retain(|reply| matches!(reply, Reply::Worker(ToWorker::Stored(_))));
    while !awaited.is_empty() {
        let heard = puppet.hear();
        awaited.retain(|reply| *reply != heard);
    }
    assert_eq!([sandbox.run("wait 1").ok(), sandbox.run("wait 2").ok()], ["4", "4"]);
}

#[test]
fn a_command_of_wire_1_is_not_given_the_sum_of_a_shard() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("");
    sandbox.run("submit 8").ok();
    sandbox.run("submit 9 --shard 0/2").ok();
    let is_refused = |job, version| {
        let reply = Reply::Client(Answer::Job(Box::new(sandbox.job(job))));
        matches!(reply.for_version(version), Reply::Refused(_))
    };
    assert!(is_refused(2, FIRST_WIRE_VERSION));
    assert!(!is_refused(1, FIRST_WIRE_VERSION) && !is_refused(2, WIRE_VERSION));
}
