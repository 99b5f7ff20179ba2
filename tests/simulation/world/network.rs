//! Connections as TCP gives them: each direction keeps its order, and is silent after a loss.

use std::time::Duration;

use queens_coordinator::{Event, PeerId};
use queens_protocol::{Reply, Request, Role};

use super::{Happening, World, coordinator, worker};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Network {
    pub(crate) delay: Duration,
    /// Up to this much more delay.
    pub(crate) jitter: Duration,
    /// The chance that a message is lost, with all that follow it.
    pub(crate) loss: f64,
    /// The chance that it arrives twice.
    pub(crate) repetition: f64,
}

impl Network {
    pub(crate) fn with_delay(delay: Duration) -> Self {
        Self { delay, jitter: Duration::ZERO, loss: 0.0, repetition: 0.0 }
    }
}

#[derive(Clone, Copy, Default)]
struct Direction {
    cut: bool,
    last_arrival: Duration,
}

const UP: usize = 0;
const DOWN: usize = 1;

pub(super) struct Connection {
    /// Without one, the test itself is at the far end, and nothing is delayed or lost.
    worker: Option<usize>,
    life: u64,
    directions: [Direction; 2],
    heard: Vec<Reply>,
}

impl World {
    pub(super) fn open(&mut self, worker: Option<usize>, role: Role) -> PeerId {
        let peer = PeerId(self.connections.len() as u64);
        let (directions, heard) = Default::default();
        self.connections.push(Connection { worker, life: self.lives, directions, heard });
        self.coordinate(coordinator::Input::Event(Event::Connected(peer, role)));
        peer
    }

    /// Connects the test itself to the coordinator.
    pub(crate) fn connect(&mut self, role: Role) -> PeerId {
        self.open(None, role)
    }

    pub(crate) fn say(&mut self, peer: PeerId, request: Request) {
        self.coordinate(coordinator::Input::Event(Event::Message(peer, request)));
    }

    /// The oldest reply to the test that it has not yet taken.
    pub(crate) fn take_reply(&mut self, peer: PeerId) -> Option<Reply> {
        let heard = &mut self.connections[peer.0 as usize].heard;
        (!heard.is_empty()).then(|| heard.remove(0))
    }

    /// A worker sends a message, or with `None` closes its end.
    pub(super) fn send_up(&mut self, peer: PeerId, request: Option<Request>) {
        let life = self.connections[peer.0 as usize].life;
        self.carry(peer, UP, request, |request| {
            let event = request.map_or(Event::Disconnected(peer), |it| Event::Message(peer, it));
            Happening::Coordinator(life, coordinator::Input::Event(event))
        });
    }

    /// The coordinator sends a message, or with `None` closes its end.
    pub(super) fn send_down(&mut self, peer: PeerId, reply: Option<Reply>) {
        let connection = &mut self.connections[peer.0 as usize];
        let Some(worker) = connection.worker else { return connection.heard.extend(reply) };
        self.carry(peer, DOWN, reply, |reply| {
            Happening::Worker(worker, worker::Input::Received(peer, reply))
        });
    }

    fn carry<Message: Clone>(
        &mut self,
        peer: PeerId,
        direction: usize,
        message: Option<Message>,
        arrival: impl Fn(Option<Message>) -> Happening,
    ) {
        let earliest = self.now + self.network.delay + self.up_to(self.network.jitter);
        let connection = &mut self.connections[peer.0 as usize];
        let cut_off = connection.worker.is_some_and(|worker| self.workers[worker].cut_off);
        let direction = &mut connection.directions[direction];
        if direction.cut || cut_off || self.random.f64() < self.network.loss {
            direction.cut = true;
            return;
        }
        direction.cut = message.is_none();
        direction.last_arrival = direction.last_arrival.max(earliest);
        let delay = direction.last_arrival - self.now;
        if self.random.f64() < self.network.repetition {
            self.schedule(delay, arrival(message.clone()));
        }
        self.schedule(delay, arrival(message));
    }
}
