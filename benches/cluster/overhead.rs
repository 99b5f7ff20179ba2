//! What the network costs a real count, beside the same count on threads.

use std::io;
use std::time::{Duration, Instant};

use queens_ledger::published;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;

use crate::process::{Coordinator, Running, queens, scratch, timed};
use crate::{at_most, show};

const PAIRS: usize = 3;
const DELAY: Duration = Duration::from_millis(100);

fn seconds_to_count(size: usize, command: &mut std::process::Command) -> f64 {
    let (count, seconds) = timed(command);
    assert_eq!(count, published::count(size).unwrap().0.to_string());
    seconds
}

pub(crate) fn of_workers() -> bool {
    let time = |flags| seconds_to_count(20, &mut queens(&format!("count 20 {flags}")));
    let mut pairs = [(); PAIRS].map(|()| (time("--threads 2"), time("--workers 2 --threads 1")));
    pairs.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let (threads, workers) = pairs[PAIRS / 2];
    compare(threads, workers)
}

pub(crate) fn of_delay() -> bool {
    let threads = seconds_to_count(22, &mut queens("count 22 --threads 2"));
    let (state, runtime) = (scratch(), tokio::runtime::Runtime::new().unwrap());
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let worker = format!("worker --threads 1 --connect {}", listener.local_addr().unwrap());

    let start = Instant::now();
    let coordinator = Coordinator::start(state.path());
    runtime.spawn(proxy(listener, coordinator.access.address.to_string()));
    let _workers = [(); 2].map(|()| Running::start(&mut coordinator.command(&worker)));
    seconds_to_count(22, &mut coordinator.command("submit 22 --recheck 0 --wait"));
    compare(threads, start.elapsed().as_secs_f64())
}

fn compare(threads: f64, workers: f64) -> bool {
    show("on two threads, s", threads);
    show("on two workers, s", workers);
    at_most("ratio", workers / threads, 1.05)
}

async fn proxy(listener: TcpListener, coordinator: String) -> io::Result<()> {
    loop {
        let (near, far) = (listener.accept().await?.0, TcpStream::connect(&coordinator).await?);
        near.set_nodelay(true)?;
        far.set_nodelay(true)?;
        let ((from_near, to_near), (from_far, to_far)) = (near.into_split(), far.into_split());
        tokio::spawn(delay(from_near, to_far));
        tokio::spawn(delay(from_far, to_near));
    }
}

async fn delay(mut from: OwnedReadHalf, mut to: OwnedWriteHalf) {
    let (sender, mut under_way) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        let mut buffer = [0; 1 << 14];
        while let Ok(length @ 1..) = from.read(&mut buffer).await {
            let _ = sender.send((Instant::now() + DELAY, buffer[..length].to_vec()));
        }
    });
    while let Some((due, bytes)) = under_way.recv().await {
        tokio::time::sleep_until(due.into()).await;
        let _ = to.write_all(&bytes).await;
    }
}
