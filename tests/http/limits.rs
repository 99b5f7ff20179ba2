//! What HTTP clients cannot take from the coordinator.

use std::io::{ErrorKind, Read};
use std::net::TcpStream;

use crate::site::Site;
use crate::support::{published, until};

const MAX_CONNECTIONS: usize = 6;

fn is_open(mut stream: &TcpStream) -> bool {
    stream.set_nonblocking(true).unwrap();
    stream.read(&mut [0]).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}

#[test]
fn a_crowd_of_silent_and_slow_clients_keeps_few_descriptors_and_shuts_nobody_out() {
    let site = Site::start();
    let beginnings = ["", "GET /status.json HTTP/1.1\r\nHost: que"];
    let crowd: Vec<_> = beginnings.iter().cycle().take(120).map(|words| site.say(words)).collect();
    assert_eq!(site.get("/healthz"), "ok\n");
    // The last few were there when the check came, so they have not just run out of time.
    let open = crowd.iter().filter(|stream| is_open(stream)).count();
    assert!((1..=MAX_CONNECTIONS).contains(&open), "{open} are open");
    let _worker = site.sandbox.worker("");
    assert_eq!(site.sandbox.run("submit 9 --wait").ok(), published(9));
}

#[test]
fn more_clients_than_there_is_room_for_all_get_their_answer() {
    let site = Site::start();
    std::thread::scope(|threads| {
        for _ in 0..4 * MAX_CONNECTIONS {
            threads.spawn(|| (0..5).for_each(|_| assert_eq!(site.get("/healthz"), "ok\n")));
        }
    });
}

#[test]
fn the_scheduler_is_asked_at_most_twice_a_second() {
    let site = Site::start();
    let mut asked_at = Vec::new();
    until("the status has changed twice", || {
        asked_at.push(site.status().uptime_seconds);
        asked_at.dedup();
        asked_at.len() == 3
    });
    assert!(asked_at.windows(2).all(|pair| pair[1] - pair[0] >= 0.5), "{asked_at:?}");
}
