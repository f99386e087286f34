//! How good the routes are: 8-move A*, the same after shortcuts, and the default planner, on the same random pairs.
//!
//!     cargo bench --no-default-features --bench quality -- [DEM]...

use switchback::{
    Error, GridPoint, Limit, Moves, Planner, Result, Route, Smoothing, Terrain, Vehicle,
};

const PAIRS: usize = 40;
const SEED: u64 = 1980;
/// The most columns and rows between a pair's ends.
const APART: f64 = 400.0;

fn main() -> Result<()> {
    let mut dems: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with("--"))
        .collect();
    if dems.is_empty() {
        dems.push("dem/san_gabriel.tif".into());
    }
    let gentle = Vehicle::land()
        .with(Limit::MaxClimb, 12.0)
        .with(Limit::MaxDescent, 12.0)
        .with(Limit::MaxSideSlope, 35.0);
    println!(
        "| DEM | Vehicle | Planner | Routes found | Length | Waypoints |\n| --- | --- | --- | --- | --- | --- |"
    );
    for dem in &dems {
        let (terrain, name) = (Terrain::open(dem)?, dem.rsplit('/').next().unwrap_or(dem));
        for (title, vehicle) in [
            ("tank", Vehicle::tank()),
            ("12°, side 35°", gentle.clone()),
            ("helicopter", Vehicle::helicopter()),
        ] {
            for row in compare(&Planner::new(&terrain, vehicle))? {
                println!("| {name} | {title} | {row} |");
            }
        }
    }
    Ok(())
}

/// Lengths and waypoints are means over the pairs for which all three found a route.
fn compare(default: &Planner) -> Result<[String; 3]> {
    let eight = default
        .clone()
        .moves(Moves::Eight)
        .smoothing(Smoothing::LineOfSight);
    let (mut found, mut shared) = ([0; 3], Vec::<[Route; 3]>::new());
    for [from, to] in pairs(default.terrain()) {
        let plan = |planner: &Planner| match planner.plan(from, to) {
            Err(Error::NoRoute(_)) => Ok(None),
            result => result.map(Some),
        };
        let (coarse, best) = (plan(&eight)?, plan(default)?);
        found
            .iter_mut()
            .zip([&coarse, &coarse, &best])
            .for_each(|(count, plan)| *count += usize::from(plan.is_some()));
        shared.extend(
            coarse.zip(best).map(|(coarse, best)| {
                [coarse.raw(), coarse.route(), best.route()].map(Route::clone)
            }),
        );
    }
    let mean = |value: &dyn Fn(&[Route; 3]) -> f64| {
        shared.iter().map(value).sum::<f64>() / shared.len() as f64
    };
    Ok(
        [(0, "8-move A*"), (1, "after shortcuts"), (2, "default")].map(|(index, name)| {
            let length = mean(&|routes| routes[index].length_m() / routes[2].length_m());
            format!(
                "{name} | {} of {PAIRS} | {length:.3} | {:.0}",
                found[index],
                mean(&|routes| routes[index].len() as f64)
            )
        }),
    )
}

fn pairs(terrain: &Terrain) -> impl Iterator<Item = [GridPoint; 2]> {
    let (mut random, size) = (
        fastrand::Rng::with_seed(SEED),
        [terrain.frame().width(), terrain.frame().height()],
    );
    let any_pair = move || {
        let from = size.map(|cells| random.usize(..cells) as f64);
        [
            from,
            from.map(|cells| (cells + APART * (2.0 * random.f64() - 1.0)).round()),
        ]
        .map(|[column, row]| GridPoint::new(column, row))
    };
    let has_ground =
        |pair: &[GridPoint; 2]| pair.iter().all(|&end| terrain.slope_deg(end).is_some());
    std::iter::repeat_with(any_pair)
        .take(1000 * PAIRS)
        .filter(has_ground)
        .take(PAIRS)
}
