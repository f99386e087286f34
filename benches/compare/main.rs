//! Times Switchback beside petgraph and the pathfinding crate, on the same random pairs.
//! Exact queries run on one thread, and the batch on two. Smoothing uses the threads that `RAYON_NUM_THREADS` allows.
//!
//!     cargo bench --no-default-features -- [DEM]...

mod peers;

use std::time::Instant;

use peers::Stored;
use rayon::prelude::*;
use switchback::{Error, GridPoint, Moves, Planner, Result, Smoothing, Terrain, Vehicle};

const PAIRS: usize = 21;
const BATCH: usize = 1000;
/// How much of a batch petgraph is given, in queries times cells of the DEM.
const PEER_CELL_QUERIES: usize = 200_000_000;
const SEED: u64 = 1980;

type Pair = [GridPoint; 2];

fn main() -> Result<()> {
    let mut dems: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with("--"))
        .collect();
    if dems.is_empty() {
        dems.push("dem/san_gabriel.tif".into());
    }
    dems.iter().try_for_each(|dem| compare(dem))
}

fn compare(dem: &str) -> Result<()> {
    let terrain = Terrain::open(dem)?;
    terrain.statistics()?;
    let exact = || {
        Planner::new(&terrain, Vehicle::tank())
            .moves(Moves::Eight)
            .smoothing(Smoothing::Off)
    };
    let warm = exact();
    let pairs = pairs_with_routes(&warm, PAIRS)?;
    println!("\n{dem}: tank, {PAIRS} random pairs that have an 8-move route\n");
    println!("| Work | Ours | Peer | Theirs | Times faster |\n| --- | --- | --- | --- | --- |");

    let (stored, building_s) = timed(|| Stored::build(&exact()));
    let stored = stored?;
    let one_thread = pool(1)?;
    let (costs, ours) = one_thread.install(|| each(&pairs, |pair| raw_cost(&warm, pair)));
    let (their_costs, petgraph) = each(&pairs, |pair| stored.petgraph(pair));
    assert_equal(&costs, &their_costs, "petgraph");
    row(
        "Exact 8-move query, warm, mean",
        mean(&ours),
        "petgraph",
        mean(&petgraph),
    );

    let flat = stored.flatten();
    let (their_costs, theirs) = each(&pairs, |pair| stored.pathfinding(&flat, pair));
    assert_equal(&costs, &their_costs, "pathfinding");
    row(
        "Exact 8-move query, warm, mean",
        mean(&ours),
        "pathfinding",
        mean(&theirs),
    );

    let (prepared, preparing_s) = timed(|| warm.clone().prepared());
    let prepared = prepared?;
    let (prepared_costs, quick) =
        one_thread.install(|| each(&pairs, |pair| raw_cost(&prepared, pair)));
    assert_equal(&costs, &prepared_costs, "a prepared planner");
    row(
        &format!("The same, prepared in {preparing_s:.1} s"),
        mean(&quick),
        "petgraph",
        mean(&petgraph),
    );
    row(
        "The same, prepared",
        mean(&quick),
        "pathfinding",
        mean(&theirs),
    );
    drop((flat, prepared, warm));

    let (cold_costs, cold) =
        one_thread.install(|| each(&pairs, |pair| raw_cost(&exact().cache_bytes(0), pair)));
    assert_equal(&costs, &cold_costs, "a new planner");
    row(
        "Loaded DEM to first route, mean",
        mean(&cold),
        "petgraph, built first",
        building_s + mean(&petgraph),
    );

    for vehicle in [Vehicle::tank(), Vehicle::helicopter()] {
        let planner = Planner::new(&terrain, vehicle);
        for state in ["first pass", "warm", "prepared"]
            .into_iter()
            .take(if planner.vehicle().flies() { 1 } else { 3 })
        {
            let planner = if state == "prepared" {
                planner.clone().prepared()?
            } else {
                planner.clone()
            };
            let (plans, seconds) = each(&pairs, |[from, to]| planner.plan(from, to));
            let plans = plans.into_iter().collect::<Result<Vec<_>>>()?;
            let smoothing: Vec<f64> = plans
                .iter()
                .map(|plan| plan.smoothing_time().as_secs_f64())
                .collect();
            let name = planner.vehicle().name();
            let work = format!(
                "Default planner, {name}, {state}, median ({:.1} ms smoothing)",
                1e3 * median(&smoothing)
            );
            row(
                &work,
                median(&seconds),
                "petgraph, 8-move land",
                median(&petgraph),
            );
        }
    }
    batch(&terrain, &stored)
}

/// Random pairs as they come, with a route or without. petgraph is timed on the first few and scaled up.
fn batch(terrain: &Terrain, stored: &Stored) -> Result<()> {
    let has_ground = |pair: &Pair| pair.iter().all(|&end| terrain.slope_deg(end).is_some());
    let pairs: Vec<_> = random_pairs(terrain)
        .filter(has_ground)
        .take(BATCH)
        .collect();
    let two_threads = pool(2)?;
    let (costs, ours_s) = timed(|| {
        two_threads.install(|| {
            let planner = Planner::new(terrain, Vehicle::tank())
                .moves(Moves::Eight)
                .smoothing(Smoothing::Off)
                .prepared()?;
            Ok::<Vec<_>, Error>(
                pairs
                    .par_iter()
                    .map(|&pair| raw_cost(&planner, pair))
                    .collect(),
            )
        })
    });
    let costs = costs?;
    let sampled = (PEER_CELL_QUERIES / (terrain.frame().width() * terrain.frame().height()))
        .clamp(20, BATCH)
        .min(pairs.len());
    let (their_costs, theirs) = each(&pairs[..sampled], |pair| stored.petgraph(pair));
    assert_equal(&costs[..sampled], &their_costs, "petgraph");
    let work = format!(
        "{} queries ({} with a route), 2 threads, preparation counted",
        pairs.len(),
        costs.iter().flatten().count()
    );
    row(
        &work,
        ours_s,
        &format!("petgraph, scaled from {sampled}"),
        mean(&theirs) * pairs.len() as f64,
    );
    Ok(())
}

fn pool(threads: usize) -> Result<rayon::ThreadPool> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(|cause| Error::setting("threads", cause))
}

fn random_pairs(terrain: &Terrain) -> impl Iterator<Item = Pair> {
    let (frame, mut random) = (terrain.frame(), fastrand::Rng::with_seed(SEED));
    let mut cell = move || {
        GridPoint::new(
            random.usize(..frame.width()) as f64,
            random.usize(..frame.height()) as f64,
        )
    };
    std::iter::repeat_with(move || [cell(), cell()]).take(200 * BATCH)
}

/// Random cells, of which the pairs with no route are passed over.
fn pairs_with_routes(planner: &Planner, count: usize) -> Result<Vec<Pair>> {
    let mut pairs = Vec::new();
    for [from, to] in random_pairs(planner.terrain()) {
        match planner.plan(from, to) {
            Ok(_) => pairs.push([from, to]),
            Err(Error::NoRoute(_) | Error::Setting { .. }) => {}
            Err(other) => return Err(other),
        }
        if pairs.len() == count {
            return Ok(pairs);
        }
    }
    Err(Error::setting(
        "DEM",
        "too few random pairs have a route for a tank",
    ))
}

fn raw_cost(planner: &Planner, [from, to]: Pair) -> Option<f64> {
    planner.plan(from, to).ok().map(|plan| plan.raw().cost())
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64())
}

/// Each pair's answer, and the seconds that it took.
fn each<T>(pairs: &[Pair], query: impl Fn(Pair) -> T) -> (Vec<T>, Vec<f64>) {
    pairs.iter().map(|&pair| timed(|| query(pair))).unzip()
}

fn assert_equal(ours: &[Option<f64>], theirs: &[Option<f64>], peer: &str) {
    for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
        let agree = ours.zip(*theirs).map_or(ours == theirs, |(ours, theirs)| {
            (ours - theirs).abs() <= 1e-4 * ours
        });
        assert!(
            agree,
            "pair {index} costs {ours:?}, and {theirs:?} by {peer}"
        );
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}

fn row(work: &str, ours_s: f64, peer: &str, theirs_s: f64) {
    println!(
        "| {work} | {:.1} ms | {peer} | {:.1} ms | {:.1} |",
        ours_s * 1e3,
        theirs_s * 1e3,
        theirs_s / ours_s
    );
}
