//! Many trips on several threads, under one limit of memory.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{PoisonError, RwLock};

use nalgebra::Point2;

use super::batch_files::BatchFiles;
use super::fields::{Request, missing};
use super::in_order;
use super::input::Shard;
use super::outcome::{Answer, Outcome, Status};
use super::results::{Row, Tally};
use super::runner::{Progress, Run, Runner};
use crate::error::{Error, Result};
use crate::io::export::csv::queries::{Queries, Query};
use crate::message::Setting;
use crate::{Frame, Planner, Stopped};

/// Preparing pays once the queries' squared lengths, in cells, add up to this many terrains.
const TERRAINS_WORTH_PREPARING: f64 = 40.0;
/// The cache of edges may take one part in so many of the memory. A search's own limit does not count it.
const CACHE_PART: usize = 4;
const MOST_CACHE_BYTES: usize = 1 << 30;

impl Tally {
    /// How many rows there were.
    pub fn rows(&self) -> u64 {
        self.routed + self.no_route + self.stopped + self.bad
    }

    fn count(&mut self, row: &Row) {
        *match row.plan.as_ref().map_err(Status::of_error) {
            Ok(_) => &mut self.routed,
            Err(Status::NoRoute | Status::Breach) => &mut self.no_route,
            Err(Status::Stopped) => &mut self.stopped,
            Err(_) => &mut self.bad,
        } += 1;
    }
}

/// A limit of memory that several threads divide.
struct SharedMemory {
    all_bytes: usize,
    threads: usize,
    turn: RwLock<()>,
}

impl SharedMemory {
    fn new(request: &Request, jobs: usize) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            all_bytes: request.memory_bytes(),
            threads: request.threads.unwrap_or(cores).min(jobs).max(1),
            turn: RwLock::default(),
        }
    }

    fn cache_bytes(&self) -> usize {
        (self.all_bytes / CACHE_PART).min(MOST_CACHE_BYTES)
    }

    /// Does work within a thread's share of bytes. Work that outgrows it runs again alone, with all of them, so that
    /// its answer does not depend on the number of threads.
    fn run<Done>(
        &self,
        work: impl Fn(usize) -> Done,
        error_of: fn(&Done) -> Option<&Error>,
    ) -> Done {
        let turn = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        let done = work((self.all_bytes - self.cache_bytes()) / self.threads);
        drop(turn);
        if !matches!(error_of(&done), Some(Error::Stopped(Stopped::Memory(_)))) {
            return done;
        }
        let _turn = self.turn.write().unwrap_or_else(PoisonError::into_inner);
        work(self.all_bytes)
    }
}

impl Runner {
    /// Runs some requests at once, and gives their outcomes in order. They divide the memory of the first, and run on
    /// `threads` threads or else one a core. It pays most where this runner keeps a planner.
    pub fn run_all(&self, requests: &[Request], threads: Option<usize>) -> Result<Vec<Outcome>> {
        let mut shared = requests.first().cloned().unwrap_or_default();
        shared.threads = threads;
        let memory = SharedMemory::new(&shared, requests.len());
        let quiet = self.clone().without_progress();
        let run = |request: &Request| {
            let within = |bytes| {
                let mut request = request.clone();
                request.max_memory_bytes = request.task.takes(Setting::MaxMemory).then_some(bytes);
                quiet.run(&request)
            };
            memory.run(within, |outcome| outcome.answer.as_ref().err())
        };
        let mut outcomes = Vec::new();
        in_order::map(requests.iter(), memory.threads, run, |outcome| {
            outcomes.push(outcome);
            let (done, total) = (outcomes.len() as u64, requests.len() as u64);
            self.watcher.progress(Progress::Counting {
                things: "trips",
                done,
                total,
            });
            self.carry_on()
        })?;
        Ok(outcomes)
    }

    fn carry_on(&self) -> Result<()> {
        match self.cancel.is_cancelled() {
            true => Err(Error::Stopped(Stopped::Cancelled)),
            false => Ok(()),
        }
    }
}

impl Run<'_> {
    pub fn batch(&self) -> Result<Answer> {
        let file = self
            .request
            .trips
            .as_ref()
            .ok_or_else(|| missing(Setting::Trips))?;
        let text = self.rereadable(file)?.text()?;
        let dem = self.dem()?;
        let queries = Queries::new(&text, dem.frame().crs().is_some());
        let queries = queries.map_err(|problem| Error::file(file.name(), problem))?;
        let mut files = BatchFiles::create(&self.request.output, dem.frame())?;

        let Shard { number, of } = self.request.shard.unwrap_or(Shard { number: 1, of: 1 });
        let rows = || {
            queries
                .rows()
                .skip(number.saturating_sub(1))
                .step_by(of.max(1))
        };
        self.doing("reading the rows");
        let total = rows().count();
        let memory = SharedMemory::new(self.request, total);
        let planner = self.planner_for_batch(&queries, &memory)?;

        let encoder = files.encoder();
        let answer = |query| {
            let row = plan_row(&planner, &memory, query, file.name());
            (encoder.encode(&row), row)
        };
        let mut tally = Tally::default();
        in_order::map(rows(), memory.threads, answer, |(in_files, row)| {
            tally.count(&row);
            files.add(&in_files)?;
            if self.runner.watcher.row(&row) == ControlFlow::Break(()) {
                return Err(Error::Stopped(Stopped::Cancelled));
            }
            let (done, total) = (tally.rows(), total as u64);
            self.progress(Progress::Counting {
                things: "rows",
                done,
                total,
            });
            self.runner.carry_on()
        })?;
        tally.files = files.keep()?;
        Ok(Answer::Batch(tally))
    }

    fn planner_for_batch(&self, queries: &Queries, memory: &SharedMemory) -> Result<Planner> {
        let planner = self.planner()?.cache_bytes(memory.cache_bytes());
        self.doing("preparing");
        // A bad setting fails the batch once, and not each of its rows.
        planner.validate()?;
        let is_worth_it = || is_worth_preparing(queries, planner.terrain().frame());
        if !self.request.prepare.unwrap_or_else(is_worth_it) {
            return Ok(planner);
        }
        match planner.clone().prepared() {
            Err(Error::Stopped(Stopped::Memory(_))) => Ok(planner),
            prepared => prepared,
        }
    }
}

fn plan_row(planner: &Planner, memory: &SharedMemory, query: Query, file: &Path) -> Row {
    let ends = query.ends.map_err(|problem| Error::file(file, problem));
    let plan = ends.and_then(|[from, to]| {
        let within = |bytes| planner.clone().max_memory_bytes(bytes).plan(from, to);
        memory.run(within, |plan| plan.as_ref().err())
    });
    if let Ok(plan) = &plan {
        // Measured here, on a worker, and not on the one thread that delivers the rows.
        let _ = (plan.raw().measures(), plan.route().measures());
    }
    Row { id: query.id, plan }
}

/// Judges the whole file, so that its shards agree.
fn is_worth_preparing(queries: &Queries, frame: &Frame) -> bool {
    let mut squared_cells = queries.rows().filter_map(|query| {
        let [from, to] = query
            .ends
            .ok()?
            .map(|at| frame.locate(at).ok().map(Point2::from));
        Some((to? - from?).norm_squared())
    });
    let mut left = TERRAINS_WORTH_PREPARING * frame.width() as f64 * frame.height() as f64;
    squared_cells.any(|cells| {
        left -= cells;
        left < 0.0
    })
}
