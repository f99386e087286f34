//! `batch`.

use std::io::Read;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use clap::Args;
use nalgebra::Point2;
use serde_json::{Map, Value};

use super::batch_files::{BatchFiles, RowEncoder};
use super::flags::{DemFlags, SearchFlags, VehicleFlags};
use super::print::{self, Printer};
use super::progress::{self, Progress};
use super::{Status, failure, in_order};
use crate::export::csv::queries::{Queries, Query};
use crate::{Error, Frame, Location, Plan, Planner, Result, Stopped, export, text};

/// Preparing pays once the queries' squared lengths, in cells, add up to this many terrains.
const TERRAINS_WORTH_PREPARING: f64 = 40.0;

#[derive(Args)]
pub(super) struct Batch {
    #[command(flatten)]
    dem: DemFlags,
    /// A CSV file with the columns id,from_lat,from_lon,to_lat,to_lon or id,from_x,from_y,to_x,to_y; - is standard input
    #[arg(value_name = "QUERIES.csv")]
    queries: PathBuf,
    /// Write the routes as .geojson, or their figures as .csv, and print the lines only with --json. May be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// How many rows to plan at once [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Plan only every Nth row, starting at row K (from 1)
    #[arg(long, value_name = "K/N", value_parser = shard, default_value = "1/1")]
    shard: (usize, usize),
    /// Search the whole terrain first, to speed up each land query [default: when the file is worth it]
    #[arg(long, value_name = "yes|no", value_parser = ["yes", "no"], hide_possible_values = true)]
    prepare: Option<String>,
    #[command(flatten)]
    vehicle: VehicleFlags,
    #[command(flatten)]
    search: SearchFlags,
}

impl Batch {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        let (name, text) = self.read()?;
        let terrain = self.dem.open(printer, || {
            ends_in(&text).map_err(|problem| Error::file(name, problem))
        })?;
        let queries = Queries::new(&text, terrain.frame().crs().is_some())
            .map_err(|problem| Error::file(name, problem))?;
        let mut files = BatchFiles::create(&self.output, terrain.frame())?;
        let memory_bytes = self.search.memory.bytes();
        // A quarter of the memory is for the cache of edges, which the searches' limit does not count.
        let cache_bytes = (memory_bytes / 4).min(1 << 30);
        let planner = self.search.apply(self.vehicle.planner(&terrain)?)?;
        let planner = planner
            .cache_bytes(cache_bytes)
            .max_memory_bytes(memory_bytes);
        progress::during("preparing", || validate(&planner))?;
        let is_worth_it = || {
            progress::during("reading the rows", || {
                is_worth_preparing(&queries, planner.terrain().frame())
            })
        };
        let planner = if self
            .prepare
            .as_deref()
            .map_or_else(is_worth_it, |answer| answer == "yes")
        {
            match progress::during("preparing", || planner.clone().prepared()) {
                Err(Error::Stopped(Stopped::Memory(_))) => planner,
                prepared => prepared?,
            }
        } else {
            planner
        };

        let rows = || queries.rows().skip(self.shard.0 - 1).step_by(self.shard.1);
        let (count, cores) = (
            progress::during("reading the rows", || rows().count()),
            std::thread::available_parallelism().map_or(1, NonZero::get),
        );
        let threads = self.threads.map_or(cores, usize::from).min(count.max(1));
        let planners = Planners {
            beside_others: planner
                .clone()
                .max_memory_bytes((memory_bytes - cache_bytes) / threads),
            alone: planner,
            turn: RwLock::default(),
        };
        let (bar, mut counts) = (Progress::bar("rows", count as u64), [0_u64; 4]);
        let encoder = files.encoder();
        let deliver = |answer: Answer| {
            counts[answer.status as usize] += 1;
            if let Err(error) = files.add(&answer.in_files) {
                super::exit_now(super::report(&error, printer));
            }
            if self.output.is_empty() || printer.wants_json {
                print::line(answer.line);
            }
            if self.output.is_empty() && print::has_no_reader() {
                super::exit_now(Status::Done);
            }
            bar.advance();
        };
        in_order::map(
            rows(),
            threads,
            |query| planners.answer(query, name, &encoder),
            deliver,
        )?;
        drop(bar);
        files.keep(printer)?;
        let ([routed, refused, bad, stopped], rows) =
            (counts, if count == 1 { "row" } else { "rows" });
        printer.note(format!(
            "{count} {rows}: {routed} routed, {refused} with no route, {stopped} stopped, {bad} bad"
        ));
        Ok(Status::Done)
    }

    /// The table's name in messages, and its text.
    fn read(&self) -> Result<(&Path, String)> {
        if self.queries != Path::new("-") {
            return Ok((&self.queries, text::read_text(&self.queries)?));
        }
        let (name, mut bytes) = (Path::new("standard input"), Vec::new());
        let mut input = std::io::stdin().take(text::LARGEST_BYTES + 1);
        input
            .read_to_end(&mut bytes)
            .map_err(|cause| Error::unreadable(name, &cause))?;
        if input.limit() == 0 {
            return Err(Error::file(
                name,
                "is over 1 GiB. Split it into several batches",
            ));
        }
        Ok((name, text::decode(&bytes)))
    }
}

/// The starts and goals of the sound rows, in degrees if the table has those.
fn ends_in(text: &str) -> Result<Vec<Location>, String> {
    let queries = Queries::new(text, true)?;
    Ok(queries.rows().flat_map(|row| row.ends).flatten().collect())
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

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(k, n)| Some((k.trim().parse().ok()?, n.trim().parse().ok()?)));
    numbers
        .filter(|&(k, n)| (1..=n).contains(&k))
        .ok_or("write K/N with K from 1 to N, such as 2/8")
}

/// What became of a row.
struct Answer {
    status: Status,
    line: String,
    /// Its text in each output file.
    in_files: Vec<String>,
}

/// One planner under two memory limits: a thread's share, and the whole.
struct Planners {
    beside_others: Planner,
    alone: Planner,
    turn: RwLock<()>,
}

impl Planners {
    /// A row that outgrows its share runs again alone, so that its answer does not depend on the number of threads.
    fn plan(&self, [from, to]: [Location; 2]) -> Result<Plan> {
        let turn = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        let plan = self.beside_others.plan(from, to);
        drop(turn);
        if !matches!(plan, Err(Error::Stopped(Stopped::Memory(_)))) {
            return plan;
        }
        let _turn = self.turn.write().unwrap_or_else(PoisonError::into_inner);
        self.alone.plan(from, to)
    }

    fn answer(&self, query: Query, file: &Path, encoder: &RowEncoder) -> Answer {
        let plan = query
            .ends
            .map_err(|problem| Error::file(file, problem))
            .and_then(|ends| self.plan(ends));
        // A row has no flags to blame.
        let plan = plan.map_err(|error| match error {
            Error::Setting { setting, problem } if is_an_end(&setting) => {
                Error::setting(&setting[2..], problem)
            }
            other => other,
        });
        let in_files = encoder.encode(&query.id, &plan);
        let (status, result) = plan.map_or_else(
            |error| failure(&error),
            |plan| (Status::Done, export::json::plan(&plan)),
        );
        let mut line = Map::from_iter([("id".to_owned(), query.id.into())]);
        if let Value::Object(fields) = result {
            line.extend(fields);
        }
        Answer {
            status,
            line: Value::Object(line).to_string(),
            in_files,
        }
    }
}

/// A bad flag fails the batch once, and not each of its rows.
fn validate(planner: &Planner) -> Result<()> {
    // Off the DEM, so that no ground is read or downloaded for it.
    let nowhere = crate::GridPoint::new(-1.0, -1.0);
    match planner.search(&crate::Trip::new(nowhere, nowhere)) {
        Err(Error::Setting { setting, .. }) if is_an_end(&setting) => Ok(()),
        Err(Error::NoRoute(_)) | Ok(_) => Ok(()),
        Err(error) => Err(error),
    }
}

fn is_an_end(setting: &str) -> bool {
    matches!(setting, "--from" | "--to")
}
