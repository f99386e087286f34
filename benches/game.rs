//! A game's work on a map of 1024 x 1024 cells: 300 units, a crater in every frame, and queries in slices.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use switchback::sim::{Follower, Landscape};
use switchback::{
    Edit, GridPoint, Limit, Planner, Result, Search, Step, StepCost, Terrain, Trip, Vehicle, Window,
};

const SIDE: usize = 1024;
const UNITS: usize = 300;
/// A unit's goal is up to so many cells away along each axis.
const ERRAND_CELLS: i32 = 150;
const FRAMES: usize = 1800;
const FRAME_S: f64 = 1.0 / 60.0;
const SLICE: Duration = Duration::from_micros(500);
const SLICES_A_FRAME: usize = 8;

fn main() -> Result<()> {
    // On cells of 2 m a tank's tolerance spans a whole cell, which is the slowest case.
    for cell_m in [10.0, 2.0] {
        println!("\n{SIDE} x {SIDE} cells of {cell_m} m");
        let landscape = Landscape::new(26)
            .size(SIDE, SIDE)
            .cell_m(cell_m)
            .relief_m(90.0 * cell_m);
        let terrain = landscape.generate()?.terrain().clone();
        game(&terrain)?;
        replans(&terrain)?;
        slices(&terrain)?;
        custom_costs(&terrain)?;
        next_steps(&terrain)?;
    }
    Ok(())
}

/// Milliseconds.
#[derive(Default)]
struct Times(Vec<f64>);

impl Times {
    fn of<Output>(&mut self, work: impl FnOnce() -> Output) -> Output {
        let began = Instant::now();
        let output = black_box(work());
        self.0.push(began.elapsed().as_secs_f64() * 1e3);
        output
    }

    fn at(&mut self, share: f64) -> f64 {
        self.0.sort_by(f64::total_cmp);
        self.0[((self.0.len() - 1) as f64 * share).round() as usize]
    }

    fn total(&self) -> f64 {
        self.0.iter().sum()
    }

    fn show(&mut self, what: &str) {
        let [median, most, worst] = [0.5, 0.99, 1.0].map(|share| self.at(share));
        println!(
            "{what:32} {:7} times: median {median:.3} ms, 99% {most:.3} ms, worst {worst:.3} ms",
            self.0.len()
        );
    }
}

fn tanks(terrain: &Terrain) -> Planner {
    Planner::new(terrain, Vehicle::tank()).on_the_callers_thread()
}

fn anywhere(rng: &mut Rng) -> GridPoint {
    GridPoint::new(rng.usize(8..SIDE - 8) as f64, rng.usize(8..SIDE - 8) as f64)
}

/// Trips that have a route.
fn trips(planner: &Planner, count: usize) -> Vec<Trip> {
    let mut rng = Rng::with_seed(1);
    let trips = std::iter::repeat_with(|| Trip::new(anywhere(&mut rng), anywhere(&mut rng)));
    trips
        .filter(|trip| planner.search(trip).and_then(Search::finish).is_ok())
        .take(count)
        .collect()
}

fn crater(terrain: &Terrain, at: GridPoint) -> Edit {
    let window = Window::new(at.column as usize - 2, at.row as usize - 2, 5, 5);
    let floor_m =
        terrain.height_m(at).unwrap_or_default() as f32 - 1.5 * terrain.frame().cell_m()[0] as f32;
    Edit::Heights(window, vec![floor_m; 25])
}

/// A table of factors that a cost looks up.
fn mud() -> impl StepCost {
    let factor = |cell: usize| {
        if (cell % SIDE / 40 + cell / SIDE / 40).is_multiple_of(7) {
            1.5
        } else {
            1.0
        }
    };
    table((0..SIDE * SIDE).map(factor).collect())
}

fn table(factors: Arc<[f32]>) -> impl StepCost {
    let cost = move |step: &Step| {
        let cell = (step.at.row + 0.5) as usize * SIDE + (step.at.column + 0.5) as usize;
        step.length_m() * f64::from(factors[cell])
    };
    cost.at_least_per_m(1.0)
}

fn game(terrain: &Terrain) -> Result<()> {
    let (mut planner, mut rng) = (tanks(terrain), Rng::with_seed(2));
    let mut unit = || {
        let at = anywhere(&mut rng);
        let [column, row] = [at.column, at.row].map(|it| {
            (it + f64::from(rng.i32(-ERRAND_CELLS..=ERRAND_CELLS))).clamp(8.0, SIDE as f64 - 8.0)
        });
        (
            Follower::new(at, 0.0, 0.0, 90.0),
            GridPoint::new(column, row),
        )
    };
    let mut units = Vec::from_iter((0..UNITS).map(|_| unit()));
    let mut waiting = std::collections::VecDeque::from_iter(0..UNITS);
    let mut searching: Option<(usize, Search)> = None;
    let [mut frames, mut edits, mut asking] = <[Times; 3]>::default();
    let (mut found, mut broken) = (0, 0);
    for _ in 0..FRAMES {
        let edit = crater(planner.terrain(), anywhere(&mut rng));
        frames.of(|| -> Result<()> {
            let change = edits.of(|| planner.edit(&edit))?;
            asking.of(|| -> Result<()> {
                for (index, (follower, _)) in units
                    .iter_mut()
                    .enumerate()
                    .filter(|(_, it)| !it.0.has_arrived())
                {
                    if planner.is_broken_by(&change, &follower.way_ahead(terrain.frame()))? {
                        follower.halt();
                        waiting.push_back(index);
                        broken += 1;
                    }
                }
                Ok(())
            })?;
            for _ in 0..SLICES_A_FRAME {
                if let Some(index) = searching.is_none().then(|| waiting.pop_front()).flatten() {
                    let (follower, goal) = &units[index];
                    searching = planner
                        .search(&Trip::new(follower.at(), *goal))
                        .ok()
                        .map(|it| (index, it));
                }
                let Some((index, search)) = searching.take_if(|(_, search)| search.run_for(SLICE))
                else {
                    continue;
                };
                match search.finish() {
                    // Craters have fallen since the search began.
                    Ok(plan) if planner.check(plan.route().points())?.is_empty() => {
                        units[index].0.follow(plan.route())?;
                        found += 1;
                    }
                    Ok(_) => waiting.push_back(index),
                    Err(_) => {}
                }
            }
            for (follower, _) in &mut units {
                follower.advance(&planner, FRAME_S, f64::INFINITY);
            }
            Ok(())
        })?;
    }
    println!(
        "{UNITS} units, a crater a frame: {found} routes found, {broken} broken, {} units waiting",
        waiting.len()
    );
    frames.show("a frame, with 4 ms of slices");
    edits.show("an edit");
    asking.show("asking which routes it broke");
    Ok(())
}

fn replans(terrain: &Terrain) -> Result<()> {
    let mut planner = tanks(terrain);
    let [mut same, mut edited] = <[Times; 2]>::default();
    for trip in trips(&planner, 20) {
        let plan = |planner: &Planner| planner.search(&trip)?.finish();
        let line = plan(&planner)?.route().profile();
        let corners = [[8.0, 8.0], [8.0, 1015.0], [1015.0, 8.0], [1015.0, 1015.0]]
            .map(|[column, row]| GridPoint::new(column, row));
        let away_m = |at: &GridPoint| {
            line.iter()
                .map(|it| terrain.frame().distance_m(it.at, *at))
                .fold(f64::MAX, f64::min)
        };
        let far = corners
            .into_iter()
            .max_by(|a, b| away_m(a).total_cmp(&away_m(b)))
            .unwrap_or(corners[0]);
        same.of(|| plan(&planner))?;
        planner.edit(&crater(planner.terrain(), far))?;
        edited.of(|| plan(&planner))?;
    }
    println!(
        "a replan after a distant edit takes {:.2} times as long as with none",
        edited.total() / same.total()
    );
    Ok(())
}

/// Each query starts with a new planner, so its slices build their edges too.
fn slices(terrain: &Terrain) -> Result<()> {
    let trips = trips(&tanks(terrain), 6);
    let mut all = Times::default();
    let mut sliced =
        |what: &str, work: &dyn Fn(&Trip, &mut Times) -> Result<()>, count: usize| -> Result<()> {
            let mut times = Times::default();
            trips
                .iter()
                .take(count)
                .try_for_each(|trip| work(trip, &mut times))?;
            times.show(&format!("a slice of {what}"));
            all.0.extend(times.0);
            Ok(())
        };
    let search = |planner: Planner, trip: &Trip, times: &mut Times| {
        let mut search = times.of(|| planner.search(trip))?;
        while !times.of(|| search.run_for(SLICE)) {}
        times.of(|| search.finish().is_ok());
        Ok(())
    };
    let with = |vehicle: Vehicle| tanks(terrain).with_vehicle(vehicle);
    sliced(
        "a plan",
        &|trip, times| search(tanks(terrain), trip, times),
        6,
    )?;
    sliced(
        "a custom cost",
        &|trip, times| search(tanks(terrain).custom_cost(mud()), trip, times),
        6,
    )?;
    let wary = Vehicle::tank()
        .with(Limit::MaxSideSlope, 10.0)
        .with(Limit::MaxClimb, 12.0);
    sliced(
        "a snapped plan",
        &|trip, times| search(with(wary.clone()).snap_m(100.0), trip, times),
        6,
    )?;
    let wide = Vehicle::tank().with(Limit::TurnRadius, 10.0);
    sliced(
        "a turn radius",
        &|trip, times| search(with(wide.clone()), trip, times),
        6,
    )?;
    sliced(
        "a flight",
        &|trip, times| search(with(Vehicle::helicopter()), trip, times),
        6,
    )?;
    let landmarks = |trip: &Trip, times: &mut Times| {
        let mut preparing = tanks(terrain).prepared_in_slices();
        while !times.of(|| preparing.run_for(SLICE)) {}
        let mut planner = preparing.finish()?;
        planner.edit(&crater(terrain, GridPoint::new(500.0, 500.0)))?;
        search(planner, trip, times)
    };
    sliced("landmarks", &landmarks, 1)?;
    let reach = |_: &Trip, times: &mut Times| {
        let mut reach = tanks(terrain)
            .reach_to_any_in_slices(&[GridPoint::new(512.0, 512.0).into()], f64::INFINITY)?;
        while !times.of(|| reach.run_for(SLICE)) {}
        reach.finish().map(drop)
    };
    sliced("a reach", &reach, 1)?;
    all.show("any slice of 0.5 ms");
    Ok(())
}

/// A table of ones asks for the same route as a plain plan, so the work is the same.
fn custom_costs(terrain: &Terrain) -> Result<()> {
    let trips = trips(&tanks(terrain), 8);
    let ones = || table(vec![1.0; SIDE * SIDE].into());
    let planners = [
        ("plain", tanks(terrain)),
        ("a table of ones", tanks(terrain).custom_cost(ones())),
        (
            "the same, fixed",
            tanks(terrain).custom_cost(ones().fixed()),
        ),
        ("a table of mud", tanks(terrain).custom_cost(mud())),
        ("the same, fixed", tanks(terrain).custom_cost(mud().fixed())),
    ];
    let mut plain_ms = None;
    for (what, planner) in planners {
        let [mut cold, mut warm] = <[Times; 2]>::default();
        for trip in &trips {
            let fresh = planner.clone().with_vehicle(Vehicle::tank());
            cold.of(|| fresh.search(trip)?.finish())?;
            warm.of(|| fresh.search(trip)?.finish())?;
        }
        let [cold_ms, warm_ms] = [cold, warm].map(|times| times.total() / trips.len() as f64);
        let [plain_cold_ms, plain_warm_ms] = *plain_ms.get_or_insert([cold_ms, warm_ms]);
        let [cold_times, warm_times] = [cold_ms / plain_cold_ms, warm_ms / plain_warm_ms];
        println!(
            "{what:16} first plan {cold_ms:.1} ms ({cold_times:.1} times), again {warm_ms:.1} ms ({warm_times:.1} times)"
        );
    }
    Ok(())
}

fn next_steps(terrain: &Terrain) -> Result<()> {
    const ASKS: usize = 20_000;
    let reach = tanks(terrain).reach_to(GridPoint::new(512.0, 512.0), f64::INFINITY)?;
    let mut rng = Rng::with_seed(3);
    let centres = Vec::from_iter((0..ASKS).map(|_| anywhere(&mut rng)));
    let between = Vec::from_iter(
        centres
            .iter()
            .map(|at| GridPoint::new(at.column + rng.f64(), at.row + rng.f64())),
    );
    let mut on_the_way = Vec::new();
    for &at in &centres {
        let halfway =
            |to: GridPoint| GridPoint::new(at.column.midpoint(to.column), at.row.midpoint(to.row));
        on_the_way.extend(
            reach
                .next_step(at, 0.0)?
                .map(|step| (halfway(step.to), step.heading_deg)),
        );
    }
    let show = |what: &str, count: usize, ask: &dyn Fn(usize) -> bool| {
        let mut times = Times::default();
        times.of(|| (0..count).filter(|&index| ask(index)).count());
        println!("{what:32} {:.2} µs", times.total() * 1e3 / count as f64);
    };
    show("cost_at a cell's centre", ASKS, &|it| {
        reach.cost_at(centres[it]).is_some()
    });
    show("cost_at between centres", ASKS, &|it| {
        reach.cost_at(between[it]).is_some()
    });
    show("next_step on its way", on_the_way.len(), &|it| {
        reach.next_step(on_the_way[it].0, on_the_way[it].1).is_ok()
    });
    show("next_step from anywhere", ASKS, &|it| {
        reach.next_step(between[it], 0.0).is_ok()
    });
    Ok(())
}
