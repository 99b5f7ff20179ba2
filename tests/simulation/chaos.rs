//! Random faults, then a world that heals and must give every exact total.

use std::panic::catch_unwind;
use std::time::Duration;

use queens_ledger::{JobId, JobSpec, Label, Share};
use queens_protocol::status::JobState;
use queens_protocol::{Query, Request, Role, Target};
use queens_worker::Ending;

use crate::stage::{millis, seconds};
use crate::world::{Machine, Network, Setup, World, units};

const SEEDS: &str = "QUEENS_SIMULATION_SEEDS";
const USUAL_SEEDS: u64 = 300;
const FAULTS: usize = 40;
const HOSTS: [&str; 3] = ["a", "b", "c"];

#[test]
fn every_seed_heals_to_the_exact_totals() {
    let asked = std::env::var(SEEDS).unwrap_or(USUAL_SEEDS.to_string());
    let (first, end) = asked.split_once("..").unwrap_or(("0", &asked));
    let number = |text: &str| text.parse().unwrap_or_else(|_| panic!("{SEEDS} is COUNT or A..B"));
    for seed in number(first)..number(end) {
        assert!(
            catch_unwind(|| Chaos::new(seed).run()).is_ok(),
            "seed {seed} failed. Run it again with: \
             {SEEDS}={seed}..{} cargo test --test simulation chaos",
            seed + 1
        );
    }
}

#[test]
fn a_seed_always_gives_the_same_history() {
    let history = || Chaos::new(7).run().audit.disk;
    assert_eq!(history(), history());
}

struct Chaos {
    world: World,
    has_liars: bool,
}

impl Chaos {
    fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let slowest = random.choice([30, 1000, 4000]).unwrap();
        let setup = Setup {
            seed: random.u64(..),
            worker_timeout: seconds(8),
            write_time: millis(random.choice([1, 200, 2000]).unwrap()),
            cost: Box::new(move |id| millis(fastrand::Rng::with_seed(id).u64(..slowest))),
            ..Setup::with_units_of(Duration::ZERO)
        };
        Self { world: World::new(setup), has_liars: random.bool() }
    }

    fn run(mut self) -> World {
        self.submit();
        (0..self.world.random.usize(1..4)).for_each(|_| self.start_worker());
        for _ in 0..FAULTS {
            let pause = self.pick([millis(10), seconds(1), seconds(6)]);
            let pause = self.world.up_to(pause);
            self.world.run_for(pause);
            self.strike();
        }
        self.heal();
        self.finish_every_job();
        self.assert_no_worker_gave_up();
        self.world.restart_coordinator();
        self.world
    }

    fn pick<T, const N: usize>(&mut self, options: [T; N]) -> T {
        self.world.random.choice(options).unwrap()
    }

    fn strike(&mut self) {
        let worker = self.world.random.usize(..self.world.workers.len());
        let job = self.world.random.u32(1..4).to_string();
        match self.world.random.u8(..26) {
            0..=2 => self.start_worker(),
            3 => self.world.kill_worker(worker),
            4 => self.world.stop_worker(worker),
            5 => self.world.freeze_worker(worker),
            6 => self.world.workers[worker].cut_off = true,
            7 => self.world.kill_coordinator(),
            8..=9 => self.world.restart_coordinator(),
            10 => self.world.freeze_coordinator(),
            11 => self.world.disk_is_full = true,
            12..=13 => self.spoil_network(),
            14..=15 => self.submit(),
            16 => self.command(Query::Cancel(job)),
            17..=18 => self.command(Query::Resume(job)),
            19 => self.discard(worker),
            20..=22 => self.heal_coordinator(),
            _ => self.heal(),
        }
    }

    fn start_worker(&mut self) {
        // No two wrong values agree, so a recheck by anybody must catch a liar.
        let error = 2 * self.world.workers.len() as u64 + 1;
        let errors =
            self.pick([[0, 0], [0, 0], [0, 0], [error, 0], [0, error], [error, error + 1]]);
        let machine = Machine {
            host: self.pick(HOSTS),
            threads: self.pick([1, 2, 7]),
            speed: self.pick([0.2, 1.0, 3.0]),
            errors: if self.has_liars { errors } else { [0, 0] },
        };
        self.world.start_worker(machine);
    }

    fn spoil_network(&mut self) {
        self.world.network = Network {
            delay: millis(self.pick([1, 100])),
            jitter: millis(self.pick([0, 500, 5000])),
            loss: self.pick([0.0, 0.01, 0.1]),
            repetition: self.pick([0.0, 0.2]),
        };
    }

    fn submit(&mut self) {
        let plan = match self.world.random.u8(..4) {
            0 => units::split(self.pick([1, 7, 11])),
            1 => units::split(10),
            2 => units::prefix(8, 2),
            _ => units::prefix(9, 3).with_ids(100..250),
        };
        let least = if self.has_liars { 1e-9 } else { 0.0 };
        let recheck = Share::of(self.pick([least, least, 0.05, 0.5]));
        let spec = Box::new(JobSpec { plan, name: None, recheck });
        self.command(Query::Submit { spec, stopped: false });
    }

    fn discard(&mut self, worker: usize) {
        let host = Target::Host(Label::new(self.pick(HOSTS)));
        let target = self.pick([host, Target::Worker(self.world.workers[worker].id)]);
        self.command(Query::Discard { target, confirmed: true });
    }

    /// The audit checks the answer, if one ever comes.
    fn command(&mut self, query: Query) {
        let peer = self.world.connect(Role::Admin);
        self.world.say(peer, Request::Client(query));
    }

    fn heal_coordinator(&mut self) {
        self.world.disk_is_full = false;
        self.world.start_coordinator();
        self.world.thaw_coordinator();
    }

    fn heal(&mut self) {
        self.heal_coordinator();
        self.world.network = Network::with_delay(millis(1));
        for worker in 0..self.world.workers.len() {
            self.world.workers[worker].cut_off = false;
            self.world.thaw_worker(worker);
        }
    }

    fn finish_every_job(&mut self) {
        let world = &mut self.world;
        // A command is refused until a failed write has been tried again.
        world.run_for(seconds(4));
        world.submit(&units::split(8), Share::of(0.1));
        let jobs = world.scheduler().job_states().len() as u32;
        (1..=jobs).for_each(|job| drop(world.ask(Query::Resume(job.to_string()))));
        world.run_until("every job is finished", |world| {
            // A spare worker would repeat a stuck batch, and so hide it.
            if world.workers.iter().all(|worker| worker.ended.is_some()) {
                world.start_worker(Machine { threads: 4, ..Machine::default() });
            }
            world.audit.states.iter().all(|&state| state == JobState::Finished)
        });
        (1..=jobs).for_each(|job| drop(world.finish(JobId(job))));
    }

    /// Nobody has to restart a worker, unless it was at fault.
    fn assert_no_worker_gave_up(&self) {
        for worker in &self.world.workers {
            if let Some(Ending::Failed(why)) = &worker.ending {
                assert!(why.contains("its results are void"), "{why}");
                assert!(why.contains("discarded") || worker.machine.errors != [0, 0], "{why}");
            }
        }
    }
}
